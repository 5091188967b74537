import type { Cluster } from './cluster.ts';
import { Deployment } from './deployment.ts';
import { ECHO_PORT, listenEcho, type EchoServer } from './echo.ts';
import { service } from './objects.ts';

/** Echo pods behind a Service of the same name on port 80. Resolves once they are Ready. */
export async function deployBackend(
  cluster: Cluster,
  { name = 'echo', namespace = 'default', replicas = 1, preStopSeconds = 2 } = {},
): Promise<Deployment> {
  const container = {
    name: 'echo',
    image: 'echo',
    ports: [{ name: 'http', containerPort: ECHO_PORT }],
    lifecycle: { preStop: { sleep: { seconds: preStopSeconds } } },
  };
  const spec = { selector: { app: name }, ports: [{ name: 'http', port: 80, targetPort: 'http' }] };
  const services = [service({ name, namespace, spec })];
  const backend = new Deployment(cluster, {
    name,
    namespace,
    replicas,
    services,
    podSpec: { containers: [container] },
  });
  await backend.create();
  await backend.waitReady();
  return backend;
}

/** An echo server with no pod, for hand-made EndpointSlices. It gives `name` as its pod. */
export async function startEcho(cluster: Cluster, name = 'echo'): Promise<EchoServer> {
  const server = await listenEcho(name, cluster.newAddress());
  cluster.cleanups.add(() => server.close(true));
  return server;
}
