import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import type { IncomingHttpHeaders, ServerResponse } from 'node:http';
import { createSecureServer } from 'node:http2';
import { createServer } from 'node:https';
import type { AddressInfo, Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { createKubernetesCluster, type KubernetesOptions } from '../../../src/adapters/kubernetes/index.ts';
import { makeCertificate } from '../../support/certificates.ts';

export interface Seen {
  method: string;
  path: string;
  query: Record<string, string>;
  headers: IncomingHttpHeaders;
  body: string;
}

export interface ClientOptions extends Partial<KubernetesOptions> {
  user?: object;
  cluster?: object;
}

const certificate = await makeCertificate({ names: ['127.0.0.1'] });

export function scratchFolder() {
  const dir = mkdtempSync(join(tmpdir(), 'lockstep-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  const write = (name: string, content: string) => {
    writeFileSync(join(dir, name), content);
    return join(dir, name);
  };
  return { dir, write };
}

export function kubeconfigText(cluster: object, user: object = {}): string {
  return JSON.stringify({
    'current-context': 'x',
    contexts: [{ name: 'x', context: { cluster: 'c', user: 'u' } }],
    clusters: [{ name: 'c', cluster }],
    users: [{ name: 'u', user }],
  });
}

export function reply(response: ServerResponse, code: number, body: unknown = {}, headers = {}): void {
  response.writeHead(code, { 'content-type': 'application/json', ...headers }).end(JSON.stringify(body));
}

export function page(names: string[], metadata: object = {}) {
  return { items: names.map((name) => ({ metadata: { name } })), metadata: { resourceVersion: '7', ...metadata } };
}

/** An HTTPS server on loopback that answers as the test says, and ends with it. */
export async function mockServer(
  answer: (request: Seen, response: ServerResponse) => unknown,
  { http2 = false, settings = {} } = {},
) {
  const requests: Seen[] = [];
  const counts = { connections: 0 };
  const server = (http2 ? createSecureServer : createServer)(
    { ...certificate, allowHTTP1: true, settings },
    async (request, response) => {
      const { pathname: path, searchParams } = new URL(request.url ?? '', 'https://127.0.0.1');
      const { method = '', headers } = request;
      const seen = { method, path, query: Object.fromEntries(searchParams), headers, body: await text(request) };
      requests.push(seen);
      await answer(seen, response);
    },
  );
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => (counts.connections = sockets.add(socket).size));
  const cut = () => sockets.forEach((socket) => socket.destroy());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const stop = () => {
    server.close();
    cut();
  };
  onTestFinished(stop);

  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const folder = scratchFolder();
  folder.write('ca.crt', certificate.cert);
  const kubeconfig = ({ user, cluster }: ClientOptions = {}) =>
    folder.write('config', kubeconfigText({ server: url, 'certificate-authority': 'ca.crt', ...cluster }, user));
  const client = (options: ClientOptions = {}) => {
    const port = createKubernetesCluster({ kubeconfig: kubeconfig(options), qps: 100, burst: 300, ...options });
    onTestFinished(() => port.close());
    return port;
  };
  return { url, requests, counts, folder, kubeconfig, client, cut, stop };
}
