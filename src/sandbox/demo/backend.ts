import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import type { RawObject } from '../../model/ports/cluster.ts';

export interface Backend {
  readonly address: string;
  readonly port: number;
  close(): Promise<void>;
}

const LOOPBACK = '127.0.0.1';

/** Answers every request with its own name and the path, as JSON. */
export async function startBackend(name: string): Promise<Backend> {
  const server = createServer((request, response) => {
    response.setHeader('content-type', 'application/json');
    response.end(`${JSON.stringify({ backend: name, path: request.url })}\n`);
  });
  await once(server.listen(0, LOOPBACK), 'listening');
  return {
    address: LOOPBACK,
    port: (server.address() as AddressInfo).port,
    async close() {
      const closed = once(server.close(), 'close');
      server.closeAllConnections();
      await closed;
    },
  };
}

/** What Kubernetes would make for a Service whose port `http` leads to this backend. */
export function sliceFor(namespace: string, service: string, { address, port }: Omit<Backend, 'close'>): RawObject {
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { namespace, name: service, labels: { 'kubernetes.io/service-name': service } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port, protocol: 'TCP' }],
    endpoints: [{ addresses: [address], conditions: { ready: true } }],
  };
}
