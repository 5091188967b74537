import { execFileSync } from 'node:child_process';
import { beforeAll, describe, expect, it, onTestFinished, vi } from 'vitest';
import {
  condition,
  deployBackend,
  deployGateways,
  gateway,
  gatewayClass,
  hostPort,
  manyRoutes,
  READINESS_GATE,
  request,
  startCluster,
  startEcho,
  startTraffic,
  waitFor,
  type Cluster,
  type Gateways,
  type Pod,
} from './harness/index.ts';
import { Metrics } from './harness/metrics.ts';
import { program } from './harness/prerequisites.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: [] });
});

const EMPTY_HASH = '0'.repeat(32);
const configMap = (name: string) => ({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { name } });

/** Does a controller's job by hand: routes everything to an echo server, and waits until that is served. */
async function configure(on: Cluster, gateways: Gateways, pod: Pod): Promise<void> {
  const { address, port } = await startEcho(on);
  const body = JSON.stringify({
    _format_version: '3.0',
    services: [{ name: 'echo', host: 'echo' }],
    routes: [{ name: 'all', service: 'echo', paths: ['/'] }],
    upstreams: [{ name: 'echo' }],
    targets: [{ upstream: 'echo', target: hostPort(address, port) }],
  });
  const headers = { 'content-type': 'text/yaml' };
  expect(await gateways.admin(pod, '/config', { method: 'POST', headers, body })).toMatchObject({ status: 201 });
  await waitFor('the route', async () => (await gateways.proxy(pod, '/')).status === 200);
}

describe('the network', () => {
  it('has no route out', () => {
    const routes = JSON.parse(execFileSync(program('ip'), ['-json', 'route', 'show', 'table', 'all']).toString());
    expect(new Set(routes.map((route: { dev: string }) => route.dev))).toEqual(new Set(['lo']));
    expect(routes.map((route: { dst: string }) => route.dst)).not.toContain('default');
  });

  it('is the only place where a cluster starts', async () => {
    vi.stubEnv('LOCKSTEP_CLUSTER_RUN', undefined);
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(startCluster()).rejects.toThrow('npm run test:cluster');
  });
});

describe('pods', () => {
  it('turn Ready only when both the probe and the gate allow it', async () => {
    const release = cluster.pods.holdStart();
    const gateways = await deployGateways(cluster, { mutualTls: true });
    const pod = gateways.pod();
    const status = (type: string) => condition(pod.object, type)?.['status'];
    const setGate = (value: string) => {
      const patch = { status: { conditions: [{ type: READINESS_GATE, status: value }] } };
      return cluster.api.patch('Pod', pod.name, patch, { type: 'strategic-merge', subresource: 'status' });
    };

    await cluster.api.waitFor('Pod', pod.name, (object) => object['status'].podIP === pod.address);
    await expect(gateways.hash(pod)).rejects.toThrow('ECONNREFUSED');
    release();
    await gateways.waitListening();
    expect(status('ContainersReady')).toBe('False');
    const verified = { ca: gateways.ca.cert, servername: 'pod.kong-admin.default.svc' };
    expect((await gateways.admin(pod, '/status', verified)).status).toBe(200);
    const anonymous = await request(pod.url(8444, '/status', 'https')).catch(() => undefined);
    expect(anonymous?.status).not.toBe(200);

    await configure(cluster, gateways, pod);
    await expect.poll(() => status('ContainersReady')).toBe('True');
    expect(pod.ready).toBe(false);
    await setGate('True');
    await gateways.waitReady();

    const traffic = await startTraffic(cluster);
    await waitFor('traffic', () => traffic.report.backends['echo']);
    await setGate('False');
    await waitFor('the pod to leave the Service', () => traffic.report.errors['no endpoints']);
    await expect.poll(() => pod.ready).toBe(false);
    await setGate('True');
    await traffic.stop();

    pod.container().freeze();
    await expect(gateways.admin(pod, '/status', { timeoutMs: 300 })).rejects.toThrow('aborted');
    pod.container().thaw();

    await pod.container().restart();
    await gateways.waitListening();
    expect(await gateways.hash(pod)).toBe(EMPTY_HASH);
    await expect.poll(() => pod.object['status'].containerStatuses[0].restartCount).toBe(1);
    expect([status(READINESS_GATE), status('Ready')]).toEqual(['True', 'False']);

    const { exited } = pod.container().process;
    await gateways.scale(0);
    await gateways.waitReady();
    expect((await exited).signal).not.toBe('SIGKILL');
    await expect(gateways.hash(pod)).rejects.toThrow('ECONNREFUSED');
  });

  it('are replaced in a rollout without dropping a request', async () => {
    const backend = await deployBackend(cluster, { replicas: 2 });
    const before = backend.pods();
    await waitFor('both endpoints', async () => {
      const [slice] = await cluster.api.list('EndpointSlice', { labelSelector: 'kubernetes.io/service-name=echo' });
      return slice?.['endpoints'].filter((endpoint: any) => endpoint.conditions.ready).length === 2;
    });
    const traffic = await startTraffic(cluster, { service: 'echo', port: 'http', path: '/?delay=100' });
    await traffic.waitForMore(10);
    const after = await backend.rollout();
    const report = await traffic.stop();

    expect(report.failures).toEqual([]);
    expect(Object.keys(report.backends)).toHaveLength(4);
    expect(Object.keys(report.backends).sort()).toEqual([...before, ...after].map((pod) => pod.name).sort());
    await backend.remove();
  });

  it('that vanish show up as failed requests', async () => {
    const backend = await deployBackend(cluster, { name: 'doomed' });
    const traffic = await startTraffic(cluster, { service: 'doomed', port: 'http' });
    await backend.pod().kill();
    await waitFor('refusals', () => traffic.report.errors['ECONNREFUSED']);
    expect((await traffic.stop()).failed).toBeGreaterThan(0);
    await backend.remove();
  });

  it('work with IPv6 alone', async () => {
    const v6 = await startCluster({ crds: [], ipv6: true });
    onTestFinished(() => v6.stop());
    const gateways = await deployGateways(v6, { gate: false });
    await gateways.waitListening();
    await configure(v6, gateways, gateways.pod());
    await gateways.waitReady();
    const traffic = await startTraffic(v6);
    await waitFor('traffic', () => traffic.report.backends['echo']);
    expect(gateways.pod().object['status'].podIP).toMatch(/^fd00:/);
  });
});

describe('the control plane', () => {
  it('takes CRDs late, and routes in bulk', async () => {
    await expect(cluster.api.list('HTTPRoute')).rejects.toThrow('does not serve HTTPRoute');
    await cluster.installCrds(['gatewayclasses', 'gateways', 'httproutes']);
    const objects = [gatewayClass(), gateway(), ...manyRoutes(20, await startEcho(cluster))];
    await cluster.api.createAll(objects);
    expect(await cluster.api.list('HTTPRoute')).toHaveLength(20);
    await cluster.api.deleteAll(objects);
    expect(await cluster.kubectl(['get', 'httproutes', '-o', 'name'])).toBe('');
  });

  it('holds a ServiceAccount to its rules, and counts its writes', async () => {
    const rules = [{ apiGroups: [''], resources: ['configmaps'], verbs: ['create'] }];
    const account = await cluster.serviceAccount({ name: 'writer', rules });
    const kubectl = (...args: string[]) => cluster.kubectl(['--kubeconfig', account.kubeconfig, ...args]);
    await kubectl('create', 'configmap', 'written');
    await expect(kubectl('get', 'configmaps')).rejects.toThrow('Forbidden');
    await expect.poll(() => cluster.writes(account)).toEqual({ configmaps: 1 });
  });

  it('can be reached through a proxy that fails, throttles, delays and stalls', async () => {
    const proxy = await cluster.faultProxy();
    const path = '/api/v1/namespaces/default/configmaps';
    const headers = { authorization: `Bearer ${cluster.lockstep.token}` };
    const list = async (timeoutMs?: number) => (await request(proxy.url + path, { headers, timeoutMs })).status;
    const lists = ({ verb, resource }: { verb: string; resource: string }) =>
      verb === 'list' && resource === 'configmaps';

    let end = proxy.fail(lists, 503);
    expect(await list()).toBe(503);
    end();
    end = proxy.throttle(lists);
    expect(await list()).toBe(429);
    end();
    end = proxy.stall(lists);
    await expect(list(500)).rejects.toThrow('aborted');
    end();
    end = proxy.delay(lists, 600_000);
    const delayed = list();
    await expect(list(500)).rejects.toThrow('aborted');
    end();
    expect(await delayed).toBe(200);

    expect(await cluster.kubectl(['--kubeconfig', proxy.kubeconfig, 'get', '--raw', path])).toContain('ConfigMapList');
    expect(proxy.requests.slice(0, 2)).toMatchObject([{ namespace: 'default', status: 503 }, { status: 429 }]);
  });

  it('keeps its objects and our watches across a restart of the API server', async () => {
    const { objects } = await cluster.api.watch('ConfigMap', { namespace: 'default' });
    await cluster.api.create(configMap('before'));
    await cluster.stopApiServer();
    await expect(cluster.api.list('ConfigMap')).rejects.toThrow(/ECONN|hang up|EPIPE/);
    await cluster.startApiServer();
    await cluster.api.apply(configMap('after'));
    const names = () => [...objects.values()].map((object) => object.metadata.name);
    await expect.poll(names).toEqual(expect.arrayContaining(['before', 'after']));
  });
});

it('sums metrics by label, and refuses a name that is not there', () => {
  const metrics = new Metrics('# TYPE idle counter\npushes{ok="true",pod="a\\"}"} 2\npushes{ok="false"} 3\n');
  expect([metrics.sum('pushes'), metrics.sum('pushes', { pod: 'a"}' }), metrics.sum('idle')]).toEqual([5, 2, 0]);
  expect(() => metrics.sum('push')).toThrow('No metric is called push');
});
