import { once } from 'node:events';
import { createServer } from 'node:http';

export const ECHO_PORT = 8080;

export interface EchoServer {
  address: string;
  port: number;
  /** Lets requests in flight finish, unless `abruptly`. */
  close(abruptly?: boolean): Promise<void>;
}

/** A backend that answers `{ pod, method, url, headers }`, after `?delay=` milliseconds if asked. */
export async function listenEcho(pod: string, address: string, port = ECHO_PORT): Promise<EchoServer> {
  // Closing idle connections would race with a gateway reusing them, and look like a dropped request.
  const server = createServer({ keepAliveTimeout: 0 }, (request, response) => {
    const { method, url = '/', headers } = request;
    const answer = (): void => {
      if (!server.listening) response.setHeader('connection', 'close');
      response.setHeader('content-type', 'application/json').end(JSON.stringify({ pod, method, url, headers }));
    };
    const delay = Number(/[?&]delay=(\d+)/.exec(url)?.[1] ?? 0);
    request.resume().on('end', () => (delay ? setTimeout(answer, delay).unref() : answer()));
  });
  await once(server.listen(port, address), 'listening');
  const closed = once(server, 'close');
  const close = async (abruptly = false): Promise<void> => {
    if (server.listening) server.close();
    if (abruptly) server.closeAllConnections();
    await closed;
  };
  return { address, port, close };
}
