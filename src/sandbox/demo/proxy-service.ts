import { once } from 'node:events';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { pipeline } from 'node:stream';
import type { GatewayPod } from './pods.ts';

export interface ProxyService {
  readonly url: string;
  close(): void;
}

/** Plays the Service in front of the proxy ports: one address that outlasts the pods. */
export async function openProxyService(pickPod: () => GatewayPod | undefined): Promise<ProxyService> {
  const clients = new Set<Socket>();
  const server = createServer((client) => {
    const pod = pickPod();
    if (!pod) return void client.destroy();
    const { hostname, port } = new URL(pod.gateway.proxyUrl);
    clients.add(client);
    pipeline(client, connect(Number(port), hostname), client, () => clients.delete(client));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    close() {
      server.close();
      for (const client of clients) client.destroy();
    },
  };
}
