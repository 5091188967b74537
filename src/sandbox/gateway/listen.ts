import { once } from 'node:events';
import { createServer as createHttpServer, type IncomingMessage, type ServerResponse } from 'node:http';
import { createServer as createHttpsServer } from 'node:https';
import { createServer, type AddressInfo, type Socket } from 'node:net';
import type { TlsOptions } from 'node:tls';
import { json, send, UNEXPECTED } from './http.ts';
import type { Listener } from './options.ts';
import { skipProxyHeader } from './proxy-protocol.ts';

export type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void> | void;

export interface OpenListener extends Listener {
  dropConnections(): void;
  close(): Promise<void>;
}

/** nginx's own default. */
const KEEP_ALIVE_MS = 75_000;

export async function listen(listener: Listener, tls: () => TlsOptions, handler: Handler): Promise<OpenListener> {
  const http = listener.tls ? createHttpsServer(tls()) : createHttpServer();
  http.keepAliveTimeout = KEEP_ALIVE_MS;
  http.on('request', (request: IncomingMessage, response: ServerResponse) => {
    Promise.resolve()
      .then(() => handler(request, response))
      .catch(() => (response.headersSent ? response.destroy() : send(response, json(500, UNEXPECTED))));
  });

  const sockets = new Set<Socket>();
  const server = createServer({ noDelay: true }, (socket) => {
    sockets.add(socket);
    socket.on('close', () => sockets.delete(socket)).on('error', () => socket.destroy());
    const serve = () => http.emit('connection', socket);
    if (listener.proxyProtocol) skipProxyHeader(socket, serve);
    else serve();
  });
  await once(server.listen({ host: listener.host, port: listener.port, ipv6Only: true }), 'listening');

  const dropConnections = () => sockets.forEach((socket) => socket.destroy());
  return {
    ...listener,
    port: (server.address() as AddressInfo).port,
    dropConnections,
    close: () =>
      new Promise((resolve) => {
        server.close(() => resolve());
        dropConnections();
      }),
  };
}
