import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { ingress } from '../../support/manifests.ts';
import {
  condition,
  deployBackend,
  gateway,
  gatewayClass,
  httpRoute,
  READINESS_GATE,
  startCluster,
  waitFor,
  type Cluster,
} from '../harness/index.ts';
import {
  applyForTest,
  complaints,
  EMPTY_HASH,
  gatewaysForTest,
  launchController,
  printFigures,
  routeCondition,
  served,
  timed,
  TLS_HOST,
  tlsGateway,
  trafficFigures,
  trafficForTest,
  waitForCertificate,
} from '../support/index.ts';
import { FOR_THE_GATE, IN_OWN_NAMESPACE, NOT_GRANTED, ON_CLUSTER_KINDS, ON_NAMESPACED_KINDS } from './kic-rbac.ts';

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster();
  await deployBackend(cluster);
});

const shop = () => [gatewayClass(), gateway(), httpRoute({ name: 'shop', backends: ['echo'] })];

describe('a fresh install', () => {
  it('serves a route applied with kubectl through three gateways that started out not Ready', async () => {
    const gateways = await gatewaysForTest(cluster, { replicas: 3 });
    const pods = await gateways.waitListening();
    expect(pods.map((pod) => pod.ready)).toEqual([false, false, false]);
    expect(await Promise.all(pods.map((pod) => gateways.hash(pod)))).toEqual([EMPTY_HASH, EMPTY_HASH, EMPTY_HASH]);

    const manifests = shop().map((object) => stringify(object));
    onTestFinished(() => cluster.api.deleteAll(shop()));
    await cluster.kubectl(['apply', '--validate=false', '-f', '-'], manifests.join('---\n'));
    const controller = await launchController(cluster);
    const startToReadyMs = await timed(() => gateways.waitReady());

    // Ready is a promise, so the first request to each pod gets no second chance.
    for (const pod of pods)
      expect((await gateways.proxy(pod, '/shop/cart')).json()).toMatchObject({ url: '/shop/cart' });
    const traffic = await trafficForTest(cluster, { path: '/shop' });
    await waitFor('requests to all three', () => Object.keys(traffic.report.targets).length === 3);
    await traffic.waitForMore(30);
    const report = await traffic.stop();
    printFigures({ ...trafficFigures(report), startToReadyMs });
    expect(report.failures).toEqual([]);
    expect(new Set(await Promise.all(pods.map((pod) => gateways.hash(pod)))).size).toBe(1);
    await routeCondition(cluster, 'shop', 'Programmed', 'True');
    expect(complaints(controller)).toEqual([]);
  });

  it('F2: waits when there is no gateway, and turns three Ready when there is no route', async () => {
    const controller = await launchController(cluster);
    await controller.waitReady();
    expect(await cluster.api.list('HTTPRoute')).toEqual([]);

    const gateways = await gatewaysForTest(cluster, { replicas: 3 });
    for (const pod of await gateways.waitReady()) {
      expect(condition(pod.object, READINESS_GATE)).toMatchObject({ status: 'True' });
      expect((await gateways.proxy(pod, '/')).status).toBe(404);
    }
    expect((await controller.healthz()).status).toBe(200);
    expect(complaints(controller)).toEqual([]);
  });
});

describe('SIGTERM', () => {
  it('exits 0, gives up the Lease and leaves the gateways serving', async () => {
    await applyForTest(cluster, shop());
    const gateways = await gatewaysForTest(cluster);
    const controller = await launchController(cluster, { env: { CONTROLLER_ELECTION_ID: 'leaving' } });
    await gateways.waitReady();
    const holder = async () => (await cluster.api.get('Lease', 'leaving'))['spec'].holderIdentity;
    expect(await holder()).toBeTruthy();

    printFigures({ exitMs: await timed(() => controller.stop('SIGTERM')) });
    expect(await controller.exited).toEqual({ code: 0, signal: null });
    expect(await holder()).toBeFalsy();
    expect(complaints(controller)).toEqual([]);
    expect((await gateways.proxy(gateways.pod(), '/shop')).status).toBe(200);
    expect(gateways.pod().ready).toBe(true);
  });

  it('exits 0 while the API server does not answer', async () => {
    const proxy = await cluster.faultProxy();
    const controller = await launchController(cluster, { kubeconfig: proxy.kubeconfig });
    await controller.waitForLog(/Leading/);
    proxy.stall(() => true);
    printFigures({ exitMs: await timed(() => controller.stop('SIGTERM')) });
    expect(await controller.exited).toEqual({ code: 0, signal: null });
  });
});

describe("under the rights of KIC's chart", () => {
  const everywhere = { rules: [...ON_CLUSTER_KINDS, ...ON_NAMESPACED_KINDS], namespaceRules: IN_OWN_NAMESPACE };
  const inOneNamespace = { rules: ON_CLUSTER_KINDS, namespaceRules: [...ON_NAMESPACED_KINDS, ...IN_OWN_NAMESPACE] };

  it.each([
    { scope: 'every namespace', rights: everywhere, args: [] },
    { scope: 'one namespace', rights: inOneNamespace, args: ['--watch-namespace=default'] },
  ])('serves routes and certificates and writes status in $scope, with no call refused', async ({ rights, args }) => {
    await applyForTest(cluster, [...shop(), ...(await tlsGateway())]);
    const proxy = await cluster.faultProxy(await cluster.serviceAccount({ name: 'kic', ...rights }));
    const gateways = await gatewaysForTest(cluster, { gate: false, flavor: 'traditional' });
    const controller = await launchController(cluster, { kubeconfig: proxy.kubeconfig, args });
    await controller.waitReady();

    await served(await gateways.waitReady(), '/shop', 200);
    await waitForCertificate(gateways.pod(), TLS_HOST);
    await routeCondition(cluster, 'shop', 'Programmed', 'True');
    await cluster.api.waitFor('GatewayClass', 'kong', (object) => condition(object, 'Accepted')?.['status'] === 'True');
    await cluster.api.waitFor('Gateway', 'kong', (object) => condition(object, 'Accepted')?.['status'] === 'True');
    expect(await controller.stop()).toEqual({ code: 0, signal: null });
    expect(proxy.requests.filter(({ status, resource }) => status === 403 && !NOT_GRANTED.includes(resource))).toEqual(
      [],
    );
    expect(complaints(controller)).toEqual([expect.stringContaining('has no readiness gate')]);
  });

  it('serves an Ingress with no ClusterRole at all', async () => {
    await applyForTest(cluster, [ingress('shop', { paths: { '/shop': 'echo' } })]);
    const { kubeconfig } = await cluster.serviceAccount({ name: 'confined', ...inOneNamespace, rules: [] });
    const gateways = await gatewaysForTest(cluster, { gate: false });
    const off = ['gwapi-gateway', 'ingress-class-networkingv1', 'kongclusterplugin', 'kong-vault', 'kong-license'];
    const args = ['--watch-namespace=default', ...off.map((name) => `--enable-controller-${name}=false`)];
    const controller = await launchController(cluster, { kubeconfig, args });
    await served(await gateways.waitReady(), '/shop', 200);
    expect((await controller.metrics()).sum('lockstep_promise_weakened', { id: 'namespaces-forbidden' })).toBe(1);
  });

  it('names the one right that the readiness gate needs, and opens it given that right', async () => {
    const { kubeconfig } = await cluster.serviceAccount({ name: 'kic', ...everywhere });
    const gateways = await gatewaysForTest(cluster);
    const denied = await launchController(cluster, { kubeconfig });
    const warning = await denied.waitForLog((line) => line['id'] === 'gate-forbidden');
    expect(warning['remedy']).toContain('pods/status');
    expect((await denied.metrics()).sum('lockstep_promise_weakened', { id: 'gate-forbidden' })).toBe(1);
    expect(gateways.pod().ready).toBe(false);
    await denied.stop();

    await cluster.serviceAccount({ name: 'kic', ...everywhere, namespaceRules: [...IN_OWN_NAMESPACE, FOR_THE_GATE] });
    const allowed = await launchController(cluster, { kubeconfig });
    await gateways.waitReady();
    expect(complaints(allowed)).toEqual([]);
  });
});
