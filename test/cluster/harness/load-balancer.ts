// In place of a cloud's load balancers and kube-proxy: an address for each Service of that type, which forwards to its pods.
import { createSocket } from 'node:dgram';
import { connect, createServer } from 'node:net';
import type { KubeObject } from './api.ts';
import type { Cluster } from './cluster.ts';
import { newAddress } from './network.ts';
import { sleep } from './wait.ts';

type Target = () => { host: string; port: number } | undefined;

const PERIOD_MS = 100;

/** Gives what ends it. Connections that are open go on. */
function forwardTcp(address: string, port: number, target: Target): () => void {
  const server = createServer({ allowHalfOpen: true, noDelay: true }, (outer) => {
    const chosen = target();
    if (!chosen) return void outer.resetAndDestroy();
    const inner = connect({ ...chosen, allowHalfOpen: true, noDelay: true });
    outer.on('error', () => inner.destroy()).pipe(inner);
    inner.on('error', () => outer.resetAndDestroy()).pipe(outer);
  });
  server.listen(port, address);
  return () => server.close();
}

/** One answer for each datagram. */
function forwardUdp(address: string, port: number, target: Target): () => void {
  const outer = createSocket('udp4', (datagram, caller) => {
    const chosen = target();
    if (!chosen) return;
    const inner = createSocket({ type: 'udp4', signal: AbortSignal.timeout(5000) });
    inner.once('message', (answer) => isOpen && outer.send(answer, caller.port, caller.address));
    inner.on('error', () => {}).send(datagram, chosen.port, chosen.host);
  });
  let isOpen = true;
  outer.bind(port, address);
  return () => {
    isOpen = false;
    outer.close();
  };
}

/** A Service gets the `loadBalancerIP` that it asks for only if that is among the `pool`. */
export async function startLoadBalancers({ api, cleanups }: Cluster, pool: readonly string[] = []): Promise<void> {
  const [services, slices] = [await api.watch('Service'), await api.watch('EndpointSlice')];
  const addresses = new Map<string, string>();
  const forwards = new Map<string, () => void>();
  let turn = 0;

  function targetOf({ metadata: { namespace, name } }: KubeObject, portName: string): ReturnType<Target> {
    const targets = [...slices.objects.values()].flatMap(({ metadata, ports, endpoints }) => {
      const isOwn = metadata.namespace === namespace && metadata['labels']?.['kubernetes.io/service-name'] === name;
      const port = isOwn && ports?.find((one) => one.name === portName)?.port;
      const ready = port ? (endpoints ?? []).filter(({ conditions }) => conditions.ready) : [];
      return ready.map(({ addresses: [host] }) => ({ host, port }));
    });
    return targets[turn++ % targets.length];
  }

  async function reconcile(): Promise<void> {
    const wanted = new Map<string, () => () => void>();
    for (const service of [...services.objects.values()].filter(({ spec }) => spec.type === 'LoadBalancer')) {
      const { uid, namespace, name } = service.metadata;
      const { loadBalancerIP: asked, ports } = service['spec'];
      if (!addresses.has(uid)) addresses.set(uid, newAddress(false));
      const ip = asked ? pool.find((one) => one === asked) : addresses.get(uid);
      for (const { port, protocol, name: portName } of ip ? ports : []) {
        const forward = protocol === 'UDP' ? forwardUdp : forwardTcp;
        wanted.set(`${ip} ${port} ${protocol}`, () => forward(ip!, port, () => targetOf(service, portName)));
      }
      if (service['status']?.loadBalancer?.ingress?.[0]?.ip === ip) continue;
      const status = { loadBalancer: { ingress: ip ? [{ ip }] : null } };
      // It may have just been deleted.
      await api.patch('Service', `${namespace}/${name}`, { status }, { subresource: 'status' }).catch(() => {});
    }
    for (const [id, end] of forwards) if (!wanted.has(id) && forwards.delete(id)) end();
    for (const [id, start] of wanted) if (!forwards.has(id)) forwards.set(id, start());
  }

  const ended = new AbortController();
  const done = (async () => {
    for (; !ended.signal.aborted; await sleep(PERIOD_MS)) await reconcile();
    for (const end of forwards.values()) end();
  })();
  cleanups.add(() => {
    ended.abort();
    return done;
  });
}
