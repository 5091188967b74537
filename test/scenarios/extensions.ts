// A stage for the features that only the companion plugin has, and so only real Kong can show.
import { once } from 'node:events';
import { createServer, type IncomingHttpHeaders, type ServerResponse } from 'node:http';
import { connect } from 'node:http2';
import { createServer as createSecureServer, type ServerOptions } from 'node:https';
import type { AddressInfo, Server } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { onTestFinished } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { sliceFor, type World } from '../support/daemon.ts';
import { service } from '../support/manifests.ts';

export interface Seen {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
  serverName?: unknown;
}

export async function publish({ cluster }: World, name: string, server: Server): Promise<void> {
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  cluster.apply([service(name), sliceFor('default', name, server.address() as AddressInfo)]);
}

/** A backend behind the Service `name`. Returns the list to which it adds each request. */
export async function recorder(
  world: World,
  name: string,
  { tls, answer }: { tls?: ServerOptions; answer?: (response: ServerResponse, seen: Seen[]) => void } = {},
): Promise<Seen[]> {
  const seen: Seen[] = [];
  const server = tls ? createSecureServer(tls) : createServer();
  server.on('request', async (request, response) => {
    const { method = '', url = '', headers, socket } = request;
    const body = Buffer.concat(await request.toArray()).toString();
    seen.push({ method, url, headers, body, serverName: (socket as TLSSocket).servername });
    if (answer) answer(response, seen);
    else response.end(name);
  });
  onTestFinished(() => server.closeAllConnections());
  await publish(world, name, server);
  return seen;
}

/** Sends a request over HTTP/2, with no length for its body, and gives the text of the answer. */
export async function askByHttp2(port: number | undefined, path: string, body?: string): Promise<string> {
  const session = connect(`http://127.0.0.1:${port}`);
  onTestFinished(() => session.destroy());
  const stream = session.request({ ':path': path, ':method': body ? 'POST' : 'GET' }, { endStream: !body });
  if (body) stream.end(body);
  return Buffer.concat(await stream.toArray()).toString();
}

export function caBundle(name: string, cert: string, namespace = 'default'): RawObject {
  const metadata = { namespace, name, labels: { 'konghq.com/configmap': 'true' } };
  return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'ca.crt': cert } };
}

/** It trusts the ConfigMap `ca`. */
export function tlsPolicy(name: string, hostname: string, subjectAltNames?: object[]): RawObject {
  const caCertificateRefs = [{ group: '', kind: 'ConfigMap', name: 'ca' }];
  return {
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'BackendTLSPolicy',
    metadata: { namespace: 'default', name },
    spec: {
      targetRefs: [{ group: '', kind: 'Service', name }],
      validation: { hostname, caCertificateRefs, subjectAltNames },
    },
  };
}

export function statusOf({ cluster }: World, kind: 'HTTPRoute' | 'Gateway', name: string): string {
  return JSON.stringify(cluster.read(kind, 'default', name)?.['status'] ?? '');
}
