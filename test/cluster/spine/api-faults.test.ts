import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  gateway,
  gatewayClass,
  httpRoute,
  namespace,
  serviceFor,
  sleep,
  startCluster,
  startEcho,
  waitFor,
  type Cluster,
  type Controller,
  type FaultProxy,
  type KubeObject,
  type ProxiedRequest,
} from '../harness/index.ts';
import {
  applyForTest,
  complaints,
  FULL_SIZE,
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

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: [] });
  await cluster.api.createAll(serviceFor(await startEcho(cluster), { name: 'shop' }));
});

const shop = (annotations?: Record<string, string>) => [
  gatewayClass(),
  gateway(),
  httpRoute({ name: 'shop', annotations }),
];

const reloads = async (controller: Controller) =>
  (await controller.metrics()).sum('lockstep_pushes_total', { outcome: 'loaded' });

const staleness = async (controller: Controller, labels = {}) =>
  (await controller.metrics()).sum('lockstep_watch_stale_seconds', labels);

describe('a cluster without CRDs', () => {
  it('F30: serves each kind once it is installed, and permits nothing while there is no ReferenceGrant', async () => {
    const gateways = await gatewaysForTest(cluster);
    const controller = await launchController(cluster);
    await controller.waitReady();
    const pods = await gateways.waitReady();

    await cluster.installCrds(['gatewayclasses', 'gateways', 'httproutes']);
    await cluster.api.create(namespace('billing'));
    await applyForTest(cluster, [
      ...shop(),
      ...serviceFor(await startEcho(cluster, 'invoices'), { name: 'invoices', namespace: 'billing' }),
      httpRoute({ name: 'invoices', backends: [{ name: 'invoices', namespace: 'billing' }] }),
    ]);
    const routesServedMs = await timed(() => served(pods, '/shop', 200));
    await routeCondition(cluster, 'shop', 'Programmed', 'True');
    expect(await routeCondition(cluster, 'invoices', 'ResolvedRefs', 'False')).toMatchObject({
      reason: 'RefNotPermitted',
    });
    await served(pods, '/invoices', 500);

    const traffic = await trafficForTest(cluster, { path: '/shop' });
    await cluster.installCrds(['referencegrants']);
    const spec = {
      from: [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute', namespace: 'default' }],
      to: [{ group: '', kind: 'Service' }],
    };
    const metadata = { name: 'routes', namespace: 'billing' };
    await applyForTest(cluster, [
      { apiVersion: 'gateway.networking.k8s.io/v1beta1', kind: 'ReferenceGrant', metadata, spec },
    ]);
    const grantServedMs = await timed(() => served(pods, '/invoices', 'invoices'));
    await routeCondition(cluster, 'invoices', 'ResolvedRefs', 'True');

    const report = await traffic.stop();
    printFigures({ routesServedMs, grantServedMs, ...trafficFigures(report) });
    expect(report.failures).toEqual([]);
  });
});

describe('with its CRDs', () => {
  beforeAll(() => cluster.installCrds(['gatewayclasses', 'gateways', 'httproutes', 'kongplugins']));

  it('F6: reloads no gateway on a restart, whichever list is held back', async () => {
    const plugin: KubeObject = {
      apiVersion: 'configuration.konghq.com/v1',
      kind: 'KongPlugin',
      metadata: { name: 'traced' },
      plugin: 'correlation-id',
    };
    await applyForTest(cluster, [...shop({ 'konghq.com/plugins': 'traced' }), plugin, ...(await tlsGateway())]);
    const proxy = await cluster.faultProxy();
    const start = () =>
      launchController(cluster, { kubeconfig: proxy.kubeconfig, env: { CONTROLLER_ELECTION_ID: 'same' } });
    const gateways = await gatewaysForTest(cluster, { replicas: 2 });
    let controller = await start();
    const pods = await gateways.waitReady();
    await waitForCertificate(gateways.pod(), TLS_HOST);
    const hashes = () => Promise.all(pods.map((pod) => gateways.hash(pod)));
    const before = await hashes();
    const traffic = await trafficForTest(cluster, { path: '/shop', perSecond: 20 });

    const everyOne = (resource: string) => (request: ProxiedRequest) =>
      request.verb === 'list' && request.resource === resource && !request.url.includes('Selector=');
    const holds = [
      // Longer than the 5 s that KIC waits before its first push.
      { match: everyOne('httproutes'), ms: FULL_SIZE ? 60_000 : 6000 },
      ...['gateways', 'endpointslices', 'kongplugins', 'secrets'].map((kind) => ({ match: everyOne(kind), ms: 500 })),
      { match: ({ url }: ProxiedRequest) => url.includes('shop-tls'), ms: 500 },
    ];
    for (const { match, ms } of holds) {
      await controller.stop();
      const seen = proxy.requests.length;
      const release = proxy.delay(match, 600_000);
      controller = await start();
      await waitFor('the held list', () => proxy.requests.slice(seen).some(match));
      await sleep(ms);
      expect((await controller.healthz()).status).toBe(200);
      expect((await controller.readyz()).status).toBe(500);
      expect(await hashes()).toEqual(before);
      expect(JSON.stringify(controller.logs())).not.toContain('Leading');

      release();
      await expect.poll(async () => (await controller.metrics()).sum('lockstep_gateway_confirmed')).toBe(pods.length);
      expect(await reloads(controller)).toBe(0);
      expect(await hashes()).toEqual(before);
    }
    const report = await traffic.stop();
    printFigures({ restarts: holds.length, longestHoldMs: holds[0]?.ms, ...trafficFigures(report) });
    expect(report.failures).toEqual([]);
  });

  /** One gateway that serves one route under traffic. */
  async function serveShop(proxy?: FaultProxy) {
    await applyForTest(cluster, shop());
    const gateways = await gatewaysForTest(cluster);
    const controller = await launchController(cluster, { kubeconfig: proxy?.kubeconfig });
    const pods = await gateways.waitReady();
    const traffic = await trafficForTest(cluster, { path: '/shop', perSecond: 20 });
    return { gateways, controller, pods, traffic };
  }

  it('F7: removes nothing while lists fail, and then applies a real deletion of the last route', async () => {
    const proxy = await cluster.faultProxy();
    const { gateways, controller, pods, traffic } = await serveShop(proxy);
    const hash = await gateways.hash(gateways.pod());
    const reloadsBefore = await reloads(controller);
    const isWatch = ({ verb }: ProxiedRequest) => verb === 'watch';
    const isListOrDiscovery = ({ verb, resource }: ProxiedRequest) => verb === 'list' || resource === '';

    // 410 makes every watch list again. A 404 is what a starting API server says of custom kinds.
    const endExpiry = proxy.fail(isWatch, 410);
    let endFailure = (): void => {};
    for (const status of [404, 403, 503]) {
      endFailure();
      endFailure = proxy.fail(isListOrDiscovery, status);
      proxy.disconnect(isWatch);
      await waitFor(`a list of routes to get ${status}`, () =>
        proxy.requests.some((request) => request.resource === 'httproutes' && request.status === status),
      );
      await traffic.waitForMore(5);
    }
    expect(await staleness(controller, { watch: 'HTTPRoute' })).toBeGreaterThan(0);
    expect(complaints(controller)).toContainEqual(expect.stringContaining('Watch HTTPRoute is failing'));
    await cluster.api.delete('HTTPRoute', 'shop');
    await traffic.waitForMore(10);
    const report = await traffic.stop();
    expect(report.failures).toEqual([]);
    expect(await gateways.hash(gateways.pod())).toBe(hash);
    expect(await reloads(controller)).toBe(reloadsBefore);

    endExpiry();
    endFailure();
    printFigures({ ...trafficFigures(report), catchUpMs: await timed(() => served(pods, '/shop', 404)) });
    await expect.poll(() => staleness(controller)).toBe(0);
    await gateways.waitReady();
  });

  it('F7: removes nothing across a restart of the API server, and then takes changes again', async () => {
    const { controller, pods, traffic } = await serveShop();
    const reloadsBefore = await reloads(controller);

    await cluster.stopApiServer();
    let restarting: Promise<void> | undefined;
    const restart = () => (restarting ??= cluster.startApiServer());
    onTestFinished(restart);
    await expect.poll(() => staleness(controller, { watch: 'HTTPRoute' })).toBeGreaterThan(1);
    expect((await controller.healthz()).status).toBe(200);
    await restart();
    const freshAgainMs = await timed(() => expect.poll(() => staleness(controller)).toBe(0));
    await expect.poll(async () => (await controller.metrics()).sum('lockstep_leader')).toBe(1);
    await traffic.waitForMore(10);
    const report = await traffic.stop();
    expect(report.failures).toEqual([]);
    expect(await reloads(controller)).toBe(reloadsBefore);

    await cluster.api.delete('HTTPRoute', 'shop');
    const deletionMs = await timed(() => served(pods, '/shop', 404));
    printFigures({ ...trafficFigures(report), freshAgainMs, deletionMs });
  });
});
