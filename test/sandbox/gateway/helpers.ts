import { once } from 'node:events';
import http, { type IncomingHttpHeaders, type IncomingMessage, type RequestListener } from 'node:http';
import https from 'node:https';
import type { AddressInfo } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, onTestFinished } from 'vitest';
import { uuid5 } from '../../../src/model/digest.ts';
import { KONG_UUID_NAMESPACE } from '../../../src/model/router-id.ts';
import { INSTANT_TIMING, startGateway, type GatewayOptions } from '../../../src/sandbox/gateway/index.ts';

export interface Answer {
  status: number;
  headers: IncomingHttpHeaders;
  /** Parsed if it is JSON. */
  body: any;
}

export interface CallOptions extends https.RequestOptions {
  body?: string;
}

/** One request on a connection of its own. */
export async function call(url: string, { body, ...options }: CallOptions = {}): Promise<Answer> {
  const request = (url.startsWith('https') ? https : http).request(url, { agent: false, ...options }).end(body);
  const [response] = (await once(request, 'response')) as [IncomingMessage];
  const { statusCode: status = 0, headers } = response;
  const received = await text(response);
  return {
    status,
    headers,
    body: headers['content-type']?.includes('json') && received ? JSON.parse(received) : received,
  };
}

export const uuidOf = (name: string) => uuid5(KONG_UUID_NAMESPACE, name);

export const declarative = (tables: object) => JSON.stringify({ _format_version: '3.0', ...tables });

export function post({ adminUrl }: { adminUrl: string }, tables: object, query = '', options: CallOptions = {}) {
  const headers = { 'content-type': 'text/yaml', 'transfer-encoding': 'chunked' };
  return call(`${adminUrl}/config${query}`, { method: 'POST', headers, body: declarative(tables), ...options });
}

/** Stops with the test, and takes no time over a config unless told to. */
export async function fakeKong(options: GatewayOptions = {}) {
  const gateway = await startGateway({ timing: INSTANT_TIMING, ...options });
  onTestFinished(() => gateway.close());
  return gateway;
}

/** Posts a config with a marker route, and waits until that answers. */
export async function serve(gateway: { adminUrl: string; proxyUrl: string }, tables: Record<string, any>) {
  const message = uuidOf(JSON.stringify(tables));
  const { status, body } = await post(gateway, {
    ...tables,
    routes: [
      ...(tables['routes'] ?? []),
      { name: 'marker', hosts: ['marker.invalid'], methods: ['GET'], paths: ['~/marker$'] },
    ],
    plugins: [...(tables['plugins'] ?? []), { name: 'request-termination', route: 'marker', config: { message } }],
  });
  expect(status, JSON.stringify(body)).toBe(201);
  const marker = async () => (await call(`${gateway.proxyUrl}/marker`, { headers: { host: 'marker.invalid' } })).body;
  await expect.poll(marker, { timeout: 30_000, interval: 10 }).toEqual({ message });
}

/** Unless given a handler, it answers with what it received. */
export async function backend(name = 'a', handler?: RequestListener) {
  const echo: RequestListener = (request, response) => {
    const { url: path, headers, method, socket } = request;
    response.setHeader('content-type', 'application/json').setHeader('x-backend-header', 'from-backend');
    void text(request).then((body) =>
      response.end(
        JSON.stringify({ backend: name, method, path, host: headers.host, headers, body, from: socket.remotePort }),
      ),
    );
  };
  const server = http.createServer(handler ?? echo).listen(0, '127.0.0.1');
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, 'listening');
  const { port } = server.address() as AddressInfo;
  return { port, target: `127.0.0.1:${port}`, service: { name: 'svc', host: '127.0.0.1', port } };
}
