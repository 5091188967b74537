import { once } from 'node:events';
import { createServer, type Server } from 'node:https';
import { selfSigned } from '../../../src/sandbox/gateway/self-signed.ts';
import type { Pod } from './pod.ts';

export const KUBELET_PORT = 10_250;

/** The kubelet's endpoint behind `pods/log`. It gives all that a container has printed, as lines carry no time here. */
export async function serveLogs(address: string, pods: () => Pod[]): Promise<Server> {
  const server = createServer(selfSigned(), ({ url = '' }, response) => {
    const [, namespace, name, container] = /^\/containerLogs\/([^/]+)\/([^/]+)\/([^/?]+)/.exec(url) ?? [];
    const pod = pods().find((each) => each.name === name && each.object.metadata.namespace === namespace);
    try {
      if (!pod) throw new Error(`There is no pod ${namespace}/${name}`);
      const { process } = pod.container(container);
      response.end(process.stdout() + process.stderr());
    } catch (error) {
      response.writeHead(404).end(String(error));
    }
  });
  await once(server.listen(KUBELET_PORT, address), 'listening');
  return server;
}
