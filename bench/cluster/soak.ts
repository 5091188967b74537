// Half an hour of everything at once: traffic, churn of routes and pods, broken objects, and a failing control plane.
import { expect, it } from 'vitest';
import * as harness from '../../test/cluster/harness/index.ts';
import { sleep, waitFor, type Controller } from '../../test/cluster/harness/index.ts';
import { plugin } from '../../test/cluster/support/objects.ts';
import { Estate } from './estate.ts';
import { percentile, record } from './results.ts';

const MINUTES = Number(process.env['LOCKSTEP_SOAK']);
const HEALTHY_ROUTES = 100;
const CHURNED_ROUTES = 20;
const ARGS = ['--settle-time=5s', '--journal-memory-mib=8'];
const MB = 1e6;

const leads = async (controller: Controller) => (await controller.metrics()).sum('lockstep_leader') === 1;

it(`soaks for ${MINUTES} minutes`, async () => {
  const estate = await Estate.start();
  const { cluster } = estate;
  const { api } = cluster;
  await estate.growTo(HEALTHY_ROUTES);
  const moving = await harness.deployBackend(cluster, { name: 'moving', replicas: 2, preStopSeconds: 25 });
  await api.create(harness.httpRoute({ name: 'moving' }));
  const gateways = await harness.deployGateways(cluster, { replicas: 2, flavor: 'expressions', preStopSeconds: 10 });

  const launch = async (args: string[] = []): Promise<Controller> => {
    const controller = await harness.startController(cluster, { args: [...ARGS, ...args] });
    await controller.waitReady();
    return controller;
  };
  const replicas = [await launch(), await launch()];
  await gateways.waitReady();
  const path = (index: number) => (index % 10 === 0 ? '/moving' : `/route-${(index * 37) % HEALTHY_ROUTES}`);
  const traffic = await harness.startTraffic(cluster, { path, perSecond: 20, maxSeconds: 60 * MINUTES + 600 });

  const start = performance.now();
  const progress = (): number => (performance.now() - start) / (60_000 * MINUTES);
  const done: Record<string, number> = {};
  /** A call that fails, as when the API server is away, is not counted. */
  const every = async (seconds: number, name: string, act: (turn: number) => Promise<unknown>, until = 1) => {
    for (let turn = 0; progress() + seconds / (60 * MINUTES) < until; turn++) {
      await sleep(seconds * 1000);
      await act(turn).then(
        () => (done[name] = (done[name] ?? 0) + 1),
        () => {},
      );
    }
  };

  const churnRoute = (turn: number) => {
    const name = `churn-${turn % CHURNED_ROUTES}`;
    if (turn % 7 === 6) return api.delete('HTTPRoute', name);
    const annotations = turn % 3 === 0 ? { 'konghq.com/plugins': `auth-${turn % 2}` } : undefined;
    return api.apply(
      harness.httpRoute({ name, path: `/${name}/${turn}`, backends: [`route-${turn % HEALTHY_ROUTES}`], annotations }),
    );
  };
  const breakPlugin = (turn: number) => {
    const name = `auth-${turn % 2}`;
    if (turn % 5 === 4) return api.delete('KongPlugin', name);
    return api.apply(plugin(name, 'key-auth', { key_names: turn % 3 === 1 ? turn : [`key${turn}`] }));
  };
  const killLeader = async () => {
    const place = (await Promise.all(replicas.map(leads))).indexOf(true);
    if (place < 0) throw new Error('Nobody leads');
    await replicas[place]!.stop('SIGKILL');
    replicas[place] = await launch();
  };
  const memory = new Map<Controller, { progress: number; rss: number }[]>();
  const weigh = async () => {
    for (const each of replicas.filter(({ process }) => !process.exit))
      memory.set(each, [...(memory.get(each) ?? []), { progress: progress(), rss: each.memory().rss }]);
  };

  // Leaders are killed in the first half only, so that the last two replicas live long enough to show a leak.
  await Promise.all([
    every(4, 'route changes', churnRoute),
    every(15, 'plugin changes', breakPlugin),
    every(120, 'backend rollouts', () => moving.startRollout()),
    every(200, 'gateway rollouts', () => gateways.startRollout()),
    every(330, 'API server restarts', () => cluster.restartApiServer()),
    every(170, 'killed leaders', killLeader, 0.4),
    every(5, 'memory samples', weigh),
  ]);

  await api.applyAll([0, 1].map((index) => plugin(`auth-${index}`, 'key-auth')));
  await api.apply(harness.httpRoute({ name: 'last', backends: ['route-0'] }));
  await moving.waitReady();
  const pods = await gateways.waitReady();
  await gateways.waitForPods(
    'to serve the last route',
    async (pod) => (await gateways.proxy(pod, '/last')).status === 200,
  );
  const { completed, failed, failures } = await traffic.stop();
  await sleep(10_000);
  const hashes = await Promise.all(pods.map((pod) => gateways.hash(pod)));
  const crashes = replicas.filter(({ process }) => process.exit);

  // A new controller with no ledger, and a new node, must come to the same bytes.
  await Promise.all(replicas.map((each) => each.stop()));
  const fresh = await harness.deployGateways(cluster, { name: 'fresh', flavor: 'expressions' });
  await launch(['--kong-admin-svc=default/fresh-admin', '--election-id=fresh']);
  const [freshPod] = await fresh.waitReady();
  const freshHash = await waitFor('its hash', () => fresh.hash(freshPod!));

  const medianBetween = (each: Controller, from: number, to: number): number =>
    percentile(
      memory.get(each)!.flatMap((sample) => (sample.progress >= from && sample.progress < to ? sample.rss : [])),
      0.5,
    ) / MB;
  const growth = replicas.map((each) => [medianBetween(each, 0.55, 0.7), medianBetween(each, 0.85, 1)] as const);
  record(`Soak of ${MINUTES} minutes${harness.usesRealKong ? '' : ' (stand-in)'}`, { failed, ...done });
  process.stdout.write(`${completed} requests; memory in MB, earlier and later: ${JSON.stringify(growth)}\n`);
  expect(failures).toEqual([]);
  expect(crashes).toEqual([]);
  expect(hashes).toEqual(pods.map(() => freshHash));
  for (const [earlier, later] of growth) expect(later).toBeLessThan(earlier * 1.1);
});
