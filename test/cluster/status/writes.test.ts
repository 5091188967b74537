import { beforeAll, describe, expect, it } from 'vitest';
import {
  gateway,
  sleep,
  waitFor,
  type Cluster,
  type Controller,
  type FaultProxy,
  type Gateways,
  type Identity,
  type KubeObject,
  type ProxiedRequest,
} from '../harness/index.ts';
import {
  applyForTest,
  clusterPlugin,
  conditionIn,
  consumer,
  controllerForTest,
  isProgrammed,
  KEY_HOLDER,
  parentsOf,
  plugin,
  printFigures,
  route,
  routeCondition,
  settled,
  startStack,
  times,
  warningsOn,
  writesDuring,
} from '../support/index.ts';

const STATUS_OF = {
  'gateway.networking.k8s.io': ['gatewayclasses', 'gateways', 'httproutes', 'grpcroutes'],
  'configuration.konghq.com': ['kongplugins', 'kongclusterplugins', 'kongconsumers'],
};

let cluster: Cluster;
let gateways: Gateways;
/** Every controller here may update status, and may not patch it. */
let account: Identity;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ gate: false }));
  account = await cluster.serviceAccount({
    name: 'update-only',
    rules: [
      { apiGroups: ['*'], resources: ['*'], verbs: ['get', 'list', 'watch'] },
      { apiGroups: [''], resources: ['events'], verbs: ['create', 'patch'] },
      ...Object.entries(STATUS_OF).map(([group, kinds]) => ({
        apiGroups: [group],
        resources: kinds.map((kind) => `${kind}/status`),
        verbs: ['update'],
      })),
    ],
    namespaceRules: [
      {
        apiGroups: ['', 'coordination.k8s.io'],
        resources: ['configmaps', 'secrets', 'leases'],
        verbs: ['create', 'update'],
      },
    ],
  });
});

async function start(args: string[] = []): Promise<{ controller: Controller; proxy: FaultProxy }> {
  const proxy = await cluster.faultProxy(account);
  const controller = await controllerForTest(cluster, { args, kubeconfig: proxy.kubeconfig });
  await gateways.waitReady();
  await settled(controller, gateways);
  return { controller, proxy };
}

async function attachedRoutes(name: string): Promise<number[]> {
  return (await cluster.api.get('Gateway', name))['status'].listeners.map((listener: any) => listener.attachedRoutes);
}

it('status is written on every kind with update alone', async () => {
  const grpc = route('grpc', { hostnames: ['grpc.test'], rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] });
  await applyForTest(cluster, [
    ...KEY_HOLDER,
    plugin('auth', 'key-auth'),
    clusterPlugin('trace', 'correlation-id'),
    route('http', { hostnames: ['http.test'], plugins: 'auth,trace' }),
    { ...grpc, kind: 'GRPCRoute' },
  ]);
  const { proxy } = await start();

  const says = (type: string) => (object: KubeObject) => conditionIn(object['status'], type)?.['status'] === 'True';
  await cluster.api.waitFor('GatewayClass', 'kong', says('Accepted'));
  await cluster.api.waitFor('HTTPRoute', 'http', isProgrammed);
  await cluster.api.waitFor('GRPCRoute', 'grpc', isProgrammed);
  const others = { Gateway: 'kong', KongPlugin: 'auth', KongClusterPlugin: 'trace', KongConsumer: 'holder' };
  for (const [kind, name] of Object.entries(others)) await cluster.api.waitFor(kind, name, says('Programmed'));

  const writes = proxy.requests.filter(({ resource }) => resource.endsWith('/status'));
  expect(new Set(writes.map(({ verb }) => verb))).toEqual(new Set(['update']));
  expect(writes.filter(({ status }) => status === 403)).toEqual([]);
});

it('a status write leaves labels and annotations with their owner, so server-side apply can still prune them', async () => {
  const plain = route('applied');
  const metadata = { ...plain.metadata, labels: { team: 'red' }, annotations: { note: 'temporary' } };
  await applyForTest(cluster, [{ ...plain, metadata }]);
  await start();
  await cluster.api.waitFor('HTTPRoute', 'applied', isProgrammed);

  const { labels, annotations } = (await cluster.api.apply(plain)).metadata;
  expect({ labels, annotations }).toEqual({});
});

it('creating then deleting 1,000 routes takes at most 2 writes on each and fewer than 70 on the Gateway (F25)', async () => {
  const { controller, proxy } = await start();
  const routes = times(1000, (index) => route(`route-${index}`));
  const startedAt = Date.now();

  await cluster.api.createAll(routes);
  await expect.poll(() => attachedRoutes('kong'), { timeout: 120_000 }).toEqual([1000]);
  await settled(controller, gateways);
  await waitFor('every route', async () => (await cluster.api.list('HTTPRoute')).every(isProgrammed), {
    intervalMs: 1000,
  });
  await cluster.api.deleteAll(routes);
  await expect.poll(() => attachedRoutes('kong')).toEqual([0]);
  await settled(controller, gateways);

  const writesOn = (kind: string): ProxiedRequest[] =>
    proxy.requests.filter(({ resource, time }) => resource === `${kind}/status` && time >= startedAt);
  const perRoute = new Map<string | undefined, number>();
  for (const { name } of writesOn('httproutes')) perRoute.set(name, (perRoute.get(name) ?? 0) + 1);
  const figures = {
    routeWrites: writesOn('httproutes').length,
    mostOnOneRoute: Math.max(...perRoute.values()),
    gatewayWrites: writesOn('gateways').length,
    seconds: (Date.now() - startedAt) / 1000,
  };
  printFigures(figures);
  expect(perRoute.size).toBe(1000);
  expect(figures.mostOnOneRoute).toBeLessThanOrEqual(2);
  expect(figures.gatewayWrites).toBeLessThan(70);
  expect(figures.gatewayWrites).toBeLessThanOrEqual(Math.ceil(figures.seconds));
});

it('a Gateway whose count keeps changing is written at most once a second (F25)', async () => {
  const { proxy } = await start();
  const startedAt = Date.now();
  for (let index = 0; index < 30; index++) {
    await applyForTest(cluster, [route(`trickle-${index}`)]);
    await sleep(100);
  }
  await expect.poll(() => attachedRoutes('kong')).toEqual([30]);

  // A request can only arrive later than it was sent, so write N is at least N seconds after the first change.
  const writes = proxy.requests.filter(({ resource, time }) => resource === 'gateways/status' && time >= startedAt);
  expect(writes.length).toBeGreaterThan(1);
  for (const [index, { time }] of writes.entries()) expect(time - startedAt).toBeGreaterThanOrEqual(index * 1000);
});

it('a consumer whose Secret stays missing is logged and recorded once per change (F25)', async () => {
  const { controller } = await start(['--settle-time=0s', '--log-level=debug']);
  const linesAbout = (secret: string) => controller.logs().filter(({ msg }) => msg.includes(secret));
  await applyForTest(cluster, [consumer('forgetful', ['absent-key'])]);
  await controller.waitForLog(/absent-key/);

  for (const name of ['one', 'two', 'three']) {
    await applyForTest(cluster, [route(name)]);
    await routeCondition(cluster, name, 'Programmed', 'True');
  }
  await settled(controller, gateways);
  expect(await writesDuring(cluster, undefined, account)).toEqual({});
  expect(linesAbout('absent-key')).toHaveLength(1);
  expect(await warningsOn(cluster, 'KongConsumer', 'forgetful')).toMatchObject([{ count: 1 }]);

  await cluster.api.apply(consumer('forgetful', ['another-key']));
  await controller.waitForLog(/another-key/);
  expect([linesAbout('absent-key').length, linesAbout('another-key').length]).toEqual([1, 1]);
});

describe('with 12 listeners and 120 routes that each name the Gateway three times', () => {
  const listeners = times(12, (index) => ({
    name: `l${index}`,
    protocol: 'HTTP',
    port: 80,
    hostname: `h${index}.test`,
  }));
  const wide = (index: number, path?: string): KubeObject =>
    route(`wide-${index}`, {
      path,
      parentRefs: [0, 1, 2].map((step) => ({ name: 'wide', sectionName: `l${(index + step) % 12}` })),
    });
  const routes = times(120, (index) => wide(index));

  it('counts are exact, transition times stand, and settled status is not written again (F20)', async () => {
    await applyForTest(cluster, [gateway({ name: 'wide', listeners }), ...routes]);
    const { controller } = await start();
    await waitFor('every route', async () => (await cluster.api.list('HTTPRoute')).every(isProgrammed));
    await expect.poll(() => attachedRoutes('wide')).toEqual(times(12, () => 30));
    await settled(controller, gateways);
    const restart = () => controller.stop().then(() => start());
    expect(await writesDuring(cluster, restart, account)).toEqual({});

    const transitions = (holders: any[], types: string[]) =>
      holders.flatMap((holder) => types.map((type) => conditionIn(holder, type)?.['lastTransitionTime'] ?? 'none'));
    const ofRoute = (object: KubeObject) => transitions(parentsOf(object), ['Accepted', 'ResolvedRefs']);
    const ofGateway = ({ status }: KubeObject) =>
      transitions([status, ...status.listeners], ['Accepted', 'Programmed']);
    const [routeBefore, gatewayBefore] = [
      await cluster.api.get('HTTPRoute', 'wide-0'),
      await cluster.api.get('Gateway', 'wide'),
    ];
    expect([...ofRoute(routeBefore), ...ofGateway(gatewayBefore)]).not.toContain('none');

    await cluster.api.apply(wide(0, '/edited'));
    expect(ofRoute(await cluster.api.waitFor('HTTPRoute', 'wide-0', isProgrammed))).toEqual(ofRoute(routeBefore));
    await cluster.api.apply(route('wide-0', { parentRefs: wide(0)['spec'].parentRefs, backends: ['absent'] }));
    const unresolved = await routeCondition(cluster, 'wide-0', 'ResolvedRefs', 'False');
    expect(ofRoute(routeBefore)).not.toContain(unresolved['lastTransitionTime']);

    await cluster.api.deleteAll(routes);
    await expect.poll(() => attachedRoutes('wide')).toEqual(times(12, () => 0));
    expect(ofGateway(await cluster.api.get('Gateway', 'wide'))).toEqual(ofGateway(gatewayBefore));
  });
});

it('conflicts are retried with growing pauses, and hold up no other route (F20)', async () => {
  const { proxy } = await start();
  const onContested = ({ resource, name }: ProxiedRequest) => resource === 'httproutes/status' && name === 'contested';
  const end = proxy.fail(onContested, 409);
  await applyForTest(cluster, [route('contested'), route('bystander')]);
  await routeCondition(cluster, 'bystander', 'Programmed', 'True');
  await waitFor('five tries', () => proxy.requests.filter(onContested).length >= 5);
  end();
  await routeCondition(cluster, 'contested', 'Programmed', 'True');

  const tries = proxy.requests.filter(onContested).map(({ time }) => time);
  const pausesMs = tries.slice(1, 5).map((time, index) => time - (tries[index] ?? 0));
  printFigures({ pausesMs });
  // Lower bounds, which a busy machine cannot break.
  for (const [index, pause] of pausesMs.entries()) expect(pause).toBeGreaterThan(200 * 2 ** index);
});
