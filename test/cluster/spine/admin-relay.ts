import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import { createServer } from 'node:https';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { request, type Gateways } from '../harness/index.ts';

export const ADMIN_PORT = 8444;
const MOVED_PORT = 8445;

/** Kong's variables that leave the Admin API's usual port to a relay. */
export const BEHIND_RELAY = { KONG_ADMIN_LISTEN: `0.0.0.0:${MOVED_PORT} ssl` };

export interface AdminRelay {
  /** While `holding`, each config that has arrived whole waits here, as a function that passes it on. */
  held: (() => Promise<void>)[];
  holding: boolean;
  /** Cuts every open connection. */
  drop(): void;
}

/** Stands before the first pod's Admin API, to stop a push after it is sent. Freezing Kong stops it at the handshake. */
export async function relayAdmin(gateways: Gateways): Promise<AdminRelay> {
  const pod = gateways.pod();
  const handle = async (incoming: IncomingMessage, response: ServerResponse): Promise<void> => {
    const { method, url = '/', headers } = incoming;
    const sent = { method, headers: { 'content-type': headers['content-type'] ?? '' }, body: await text(incoming) };
    const passOn = async (): Promise<void> => {
      const reply = await request(pod.url(MOVED_PORT, url, 'https'), sent);
      response.writeHead(reply.status, { 'content-type': 'application/json' }).end(reply.body);
    };
    if (relay.holding && method === 'POST' && url.startsWith('/config')) relay.held.push(passOn);
    else await passOn();
  };
  const { cert, key } = gateways.client;
  const server = createServer({ cert, key }, (incoming, response) => {
    handle(incoming, response).catch(() => response.destroy());
  });
  const relay: AdminRelay = { held: [], holding: false, drop: () => server.closeAllConnections() };
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(ADMIN_PORT, pod.address), 'listening');
  return relay;
}
