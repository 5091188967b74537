import type { ClientRequest } from 'node:http';

/** Calls back once the request has a usable connection. A request that fails before then was surely not sent. */
export function onConnected(request: ClientRequest, callback: () => void): void {
  request.once('socket', (socket) => {
    const secure = 'encrypted' in socket;
    if (request.reusedSocket || (!secure && !socket.connecting)) callback();
    else socket.once(secure ? 'secureConnect' : 'connect', callback);
  });
}
