// Lockstep configures Kong and starts none. This does what an operator would: one Kong pod and Service for each Gateway.
import { BUILDING_BLOCKS } from '../../src/model/plan.ts';
import { envList } from '../cluster/harness/deployment.ts';
import { READINESS_GATE, refOf, sleep, type Cluster, type KubeObject } from '../cluster/harness/index.ts';
import { makeCertificate } from '../support/certificates.ts';

interface Listener {
  port: number;
  protocol: string;
}

const LABEL = 'gateway.networking.k8s.io/gateway-name';
const PROXY_FLAGS: Record<string, string> = { HTTP: 'http2', HTTPS: 'http2 ssl' };
const STREAM_FLAGS: Record<string, string> = { TCP: '', TLS: 'ssl', UDP: 'udp' };
/** Where Lockstep reads the marker, even if the Gateway has only stream listeners. */
const MARKER_PORT = 8000;

const transportOf = ({ protocol }: Listener): string => (protocol === 'UDP' ? 'UDP' : 'TCP');

/** One for each port, which the first listener to name it decides. */
function portsOf(gateway: KubeObject, sets: KubeObject[]): Listener[] {
  const own = sets.filter(({ spec: { parentRef }, metadata }) => {
    return `${parentRef.namespace ?? metadata.namespace}/${parentRef.name}` === refOf(gateway);
  });
  const all: Listener[] = [gateway, ...own].flatMap(({ spec }) => spec.listeners);
  const known = all.filter(({ protocol }) => protocol in PROXY_FLAGS || protocol in STREAM_FLAGS);
  return known
    .filter((one) => one === known.find((other) => other.port === one.port && transportOf(other) === transportOf(one)))
    .map(({ port, protocol }) => ({ port, protocol }));
}

function listen(ports: Listener[], flags: Record<string, string>): string[] {
  return ports.flatMap(({ port, protocol }) => (protocol in flags ? `0.0.0.0:${port} ${flags[protocol]}`.trim() : []));
}

export async function provideFleets(cluster: Cluster, flavor: string): Promise<void> {
  const { api } = cluster;
  const pair = await makeCertificate({ names: ['kong.test'] });
  const [cert, key] = [cluster.file('kong.crt', pair.cert), cluster.file('kong.key', pair.key)];
  const common = {
    KONG_ROUTER_FLAVOR: flavor,
    KONG_NGINX_WORKER_PROCESSES: '1',
    // Kong starts sooner with fewer.
    KONG_PLUGINS: BUILDING_BLOCKS.join(),
    KONG_PROXY_STREAM_ACCESS_LOG: 'off',
    KONG_PROXY_STREAM_ERROR_LOG: '/dev/stderr',
    KONG_STATUS_LISTEN: 'off',
    KONG_SSL_CERT: cert,
    KONG_SSL_CERT_KEY: key,
    KONG_ADMIN_SSL_CERT: cert,
    KONG_ADMIN_SSL_CERT_KEY: key,
  };
  let started = 0;

  /** There is no kube-proxy, so the pod listens on the listeners' own ports and its address is the load balancer's. */
  async function start(gateway: KubeObject, ports: Listener[]): Promise<KubeObject[]> {
    const name = `kong-${started++}`;
    const { namespace } = gateway.metadata;
    const env = {
      ...common,
      KONG_PROXY_LISTEN: [`0.0.0.0:${MARKER_PORT}`, ...listen(ports, PROXY_FLAGS)].join(', '),
      KONG_STREAM_LISTEN: listen(ports, STREAM_FLAGS).join(', ') || 'off',
    };
    const listening = ports.map((one, index) => ({ name: `p${index}`, port: one.port, protocol: transportOf(one) }));
    const objects = await api.createAll([
      {
        apiVersion: 'v1',
        kind: 'Pod',
        metadata: { name, namespace, labels: { app: name } },
        spec: {
          containers: [{ name: 'kong', image: 'kong', env: envList(env) }],
          readinessGates: [{ conditionType: READINESS_GATE }],
        },
      },
      {
        apiVersion: 'v1',
        kind: 'Service',
        metadata: { name, namespace, labels: { [LABEL]: gateway.metadata.name } },
        spec: {
          type: 'LoadBalancer',
          allocateLoadBalancerNodePorts: false,
          selector: { app: name },
          ports: [{ name: 'kong-admin-tls', port: 8444 }, ...listening],
        },
      },
    ]);
    const status = { loadBalancer: { ingress: [{ ip: (await cluster.pods.get(name, namespace)).address }] } };
    await api.patch('Service', `${namespace}/${name}`, { status }, { subresource: 'status' });
    return objects;
  }

  async function stop(objects: KubeObject[]): Promise<void> {
    for (const object of objects) await api.delete(String(object.kind), refOf(object), { gracePeriodSeconds: 0 });
  }

  const [gateways, sets] = [await api.watch('Gateway'), await api.watch('ListenerSet')];
  const running = new Map<string, KubeObject[]>();

  /** Kong's ports are fixed when it starts, so a Gateway whose ports change gets another. */
  async function reconcile(): Promise<void> {
    const wanted = new Map(
      [...gateways.objects.values()].map((gateway) => {
        const ports = portsOf(gateway, [...sets.objects.values()]);
        return [JSON.stringify([gateway.metadata['uid'], ports]), { gateway, ports }];
      }),
    );
    for (const [id, objects] of running) {
      if (wanted.has(id)) continue;
      await stop(objects);
      running.delete(id);
    }
    for (const [id, { gateway, ports }] of wanted) if (!running.has(id)) running.set(id, await start(gateway, ports));
  }

  const ended = new AbortController();
  const done = (async () => {
    for (; !ended.signal.aborted; await sleep(250)) {
      await reconcile().catch((error: unknown) => console.error('Could not provide a fleet', error));
    }
  })();
  cluster.cleanups.add(() => {
    ended.abort();
    return done;
  });
}
