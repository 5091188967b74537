import { beforeAll, describe, expect, it } from 'vitest';
import {
  gateway,
  gatewayClass,
  httpRoute,
  manyRoutes,
  serviceFor,
  startCluster,
  startEcho,
  usesRealKong,
  waitFor,
  type Cluster,
  type Gateways,
  type TrafficReport,
} from '../harness/index.ts';
import {
  applyForTest,
  complaints,
  flavorsAtScale,
  fleetOf,
  gatewaysForTest,
  launchController,
  printFigures,
  settled,
  trafficFigures,
  trafficForTest,
} from '../support/index.ts';

const ROUTES = 1000;
// A stride that shares no factor with the count visits every route, and early and late ones alike.
const anyRoute = (index: number): string => `/route-${(index * 387) % ROUTES}`;
// Writing it would cost more than the rest of a test, and has no bearing on traffic.
const NO_STATUS = { args: ['--update-status=false'] };

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: ['gatewayclasses', 'gateways', 'httproutes'] });
  await cluster.api.createAll([gatewayClass(), gateway(), ...manyRoutes(ROUTES, await startEcho(cluster))]);
});

describe('replacing three gateway pods at 1,000 routes and 50 requests/s', () => {
  // The stand-in is several times quicker under `traditional`.
  const fleet = { replicas: 3, flavor: usesRealKong ? 'expressions' : 'traditional' } as const;

  async function rollUnderTraffic(gateways: Gateways): Promise<TrafficReport> {
    const before = await gateways.waitReady();
    const traffic = await trafficForTest(cluster, { path: anyRoute, perSecond: 50 });
    await waitFor('requests to every old pod', () => before.every((pod) => traffic.report.targets[pod.name]));
    const start = performance.now();
    const after = await gateways.rollout();
    const rolloutMs = Math.round(performance.now() - start);
    await waitFor('requests to every new pod', () => after.every((pod) => traffic.report.targets[pod.name]));
    const report = await traffic.stop();
    printFigures({ ...trafficFigures(report), rolloutMs });
    expect(Object.keys(report.targets)).toHaveLength(2 * fleet.replicas);
    return report;
  }

  it('F1: fails no request with discovery and the readiness gate', async () => {
    const gateways = await gatewaysForTest(cluster, fleet);
    const controller = await launchController(cluster, NO_STATUS);
    expect((await rollUnderTraffic(gateways)).failures).toEqual([]);
    expect(complaints(controller)).toEqual([]);
  });

  it('F1: fails no request with one sidecar per Kong', async () => {
    const gateways = await gatewaysForTest(cluster, { ...fleet, sidecar: NO_STATUS });
    expect((await rollUnderTraffic(gateways)).failures).toEqual([]);
  });

  it('F1, the control: answers 404 when pods rely on /status/ready alone', async () => {
    const gateways = await gatewaysForTest(cluster, { ...fleet, gate: false });
    const controller = await launchController(cluster, NO_STATUS);
    await gateways.waitReady();
    // The first pods have the same window, which must not be taken for that of a rollout.
    await expect.poll(async () => (await controller.metrics()).sum('lockstep_gateway_confirmed')).toBe(fleet.replicas);

    // The window is a fraction of a second for each pod, so one rollout can slip between the requests.
    let notFound = 0;
    for (let round = 0; round < 8 && notFound === 0; round++) {
      notFound = (await rollUnderTraffic(gateways)).statuses[404] ?? 0;
    }
    expect(notFound).toBeGreaterThan(0);
  });
});

describe('a live route among 1,000 others', () => {
  it.each(flavorsAtScale('expressions', 'traditional_compatible', 'traditional'))(
    'drops no request as a weighted backend is added and takes over, under %s',
    async (flavor) => {
      const split = (weights: Record<string, number>) =>
        httpRoute({ name: 'split', backends: Object.entries(weights).map(([name, weight]) => ({ name, weight })) });
      const backend = async (name: string) => serviceFor(await startEcho(cluster, name), { name });
      await applyForTest(cluster, [...(await backend('stable')), ...(await backend('canary')), split({ stable: 1 })]);
      const gateways = await gatewaysForTest(cluster, { flavor });
      const controller = await launchController(cluster, NO_STATUS);
      await gateways.waitReady();
      const traffic = await trafficForTest(cluster, { path: '/split', perSecond: 50 });
      const answersFrom = (name: string): number => traffic.report.backends[name] ?? 0;
      const change = async (weights: Record<string, number>): Promise<void> => {
        const { revision = 0 } = await fleetOf(controller);
        await cluster.api.apply(split(weights));
        await expect.poll(async () => (await fleetOf(controller)).revision).toBeGreaterThan(revision);
        await settled(controller, gateways);
        await traffic.waitForMore(30);
      };
      /** Which backends answer the next 60 requests. */
      const answering = async (): Promise<string[]> => {
        const before = { ...traffic.report.backends };
        await traffic.waitForMore(60);
        return ['stable', 'canary'].filter((name) => answersFrom(name) > (before[name] ?? 0));
      };

      expect(await answering()).toEqual(['stable']);
      await change({ stable: 1, canary: 1 });
      expect(await answering()).toEqual(['stable', 'canary']);
      await change({ canary: 1 });
      await expect.poll(answering).toEqual(['canary']);

      const report = await traffic.stop();
      printFigures({ ...trafficFigures(report), ...report.backends });
      expect(report.failures).toEqual([]);
    },
  );
});
