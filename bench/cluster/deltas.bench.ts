// How long changes take to serve under traffic: with the companion plugin, without it, and with KIC.
import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { deployGateways, sleep, startTraffic, type Gateways } from '../../test/cluster/harness/index.ts';
import { operate, route } from '../../test/cluster/support/index.ts';
import { needRealKong } from '../../test/support/needs.ts';
import { kindsOfChange, type Change } from './changes.ts';
import { CONTENDERS, start, statusWritten, stop, type Contender } from './contenders.ts';
import { Estate } from './estate.ts';
import { expectWithin, percentile, record, samples } from './results.ts';
import { servedAt } from './serving.ts';

const SMALL = 1000;
const DELTA_SAMPLES = 100;
const ROLLBACKS = 10;
const REQUESTS_PER_SECOND = 100;
const [CHURN_PER_SECOND, CHURN_SECONDS] = [20, 20];
const KIC_TICK_MS = 3000;

let estate: Estate;
let kinds: Record<string, () => Change>;
const smallMedians: Record<string, number> = {};

beforeAll(async () => {
  estate = await Estate.start();
  kinds = await kindsOfChange(estate);
});

const measureOf = (kind: string, rank = 50) => `${kind} until it serves, ${estate.size} routes, p${rank}, ms`;

/** One pod with two workers, and its controller, for the length of a test. */
async function serve(contender: Contender, companion: boolean): Promise<Gateways> {
  const { cluster } = estate;
  const env = {
    KONG_PROXY_LISTEN: '0.0.0.0:8000 reuseport, 0.0.0.0:8443 ssl reuseport',
    KONG_NGINX_ADMIN_CLIENT_MAX_BODY_SIZE: '128m',
    KONG_NGINX_ADMIN_CLIENT_BODY_BUFFER_SIZE: '128m',
    KONG_LMDB_MAP_SIZE: '1024m',
  };
  const gateways = await deployGateways(cluster, {
    flavor: 'expressions',
    companion,
    gate: false,
    preStopSeconds: 0,
    env,
  });
  await gateways.waitListening();
  const controller = await start(contender, cluster);
  onTestFinished(async () => {
    await stop(controller);
    await gateways.remove();
  });
  await servedAt(
    'the last route',
    async () => (await gateways.proxy(gateways.pod(), `/${estate.lastRoute}`)).status === 200,
    200,
  );
  await statusWritten(cluster);
  return gateways;
}

function traffic() {
  // These routes' endpoints are never changed.
  const path = (index: number) => `/route-${(index * 37) % Estate.STEADY_ROUTES}`;
  return startTraffic(estate.cluster, { path, perSecond: REQUESTS_PER_SECOND, maxSeconds: 3600 });
}

async function timeOf(change: Change, gateways: Gateways, intervalMs: number): Promise<number> {
  expect(await change.isServed(gateways)).toBe(false);
  await change.apply();
  const since = performance.now();
  return (await servedAt('the change', () => change.isServed(gateways), intervalMs)) - since;
}

async function latencyWhile(work: () => Promise<unknown>): Promise<number> {
  const requests = await traffic();
  await work();
  const { tookMs, failures } = await requests.stop();
  expect.soft(failures).toEqual([]);
  return percentile(tookMs, 0.99);
}

async function churn(): Promise<void> {
  const since = performance.now();
  for (let turn = 1; turn <= CHURN_PER_SECOND * CHURN_SECONDS; turn++) {
    await (turn % 4 === 0 ? kinds['A guarded route']!() : estate.endpointChange()).apply();
    await sleep(Math.max(0, since + (1000 * turn) / CHURN_PER_SECOND - performance.now()));
  }
  record('Changes a second', { lockstep: (1000 * CHURN_PER_SECOND * CHURN_SECONDS) / (performance.now() - since) });
}

describe.each([SMALL, 10_000])('at %i routes', (size) => {
  beforeAll(() => estate.growTo(size));

  it('with the plugin', async (context) => {
    needRealKong(context);
    const gateways = await serve('lockstep', true);
    const requests = await traffic();
    for (const [kind, next] of Object.entries(kinds)) {
      const taken = await samples(DELTA_SAMPLES, () => sleep(100).then(() => timeOf(next(), gateways, 2)));
      for (const rank of [50, 99]) record(measureOf(kind, rank), { lockstep: percentile(taken, rank / 100) });
      smallMedians[kind] ??= percentile(taken, 0.5);
      expectWithin(measureOf(kind), () => Math.min(50, 1.5 * smallMedians[kind]!));
      expectWithin(measureOf(kind, 99), () => 150);
    }
    expect.soft((await requests.stop()).failures).toEqual([]);
    if (size === SMALL) return;

    const measure = `Proxy latency at ${CHURN_PER_SECOND} changes a second, ${size} routes, p99, ms`;
    record(measure, {
      idle: await latencyWhile(() => sleep(CHURN_SECONDS * 1000)),
      lockstep: await latencyWhile(churn),
    });
    expectWithin(measure, ({ idle }) => idle! + 5);
  });

  it.runIf(size === SMALL)('a rollback', async (context) => {
    needRealKong(context);
    const { cluster } = estate;
    const gateways = await serve('lockstep', true);
    const pointAt = (backend: string) => cluster.api.apply(route('moving', { backends: [backend] }));
    const answers = (status: number) => async () => (await gateways.proxy(gateways.pod(), '/moving')).status === status;
    const requests = await traffic();
    const taken = await samples(ROLLBACKS, async () => {
      const good = new Date().toISOString();
      await pointAt('no-such-service');
      await servedAt('the wrong route', answers(500), 10);
      await sleep(1500);
      const since = performance.now();
      await operate(cluster, 'rollback', `--to=${good}`);
      const tookMs = performance.now() - since;
      expect(await answers(200)()).toBe(true);
      await pointAt('moving');
      await operate(cluster, 'resume');
      await sleep(500);
      return tookMs;
    });
    const measure = `From the start of lockstep rollback to its end, ${size} routes, ms`;
    record(measure, { median: percentile(taken, 0.5), lockstep: percentile(taken, 1) });
    expectWithin(measure, () => 1000);
    expect((await requests.stop()).failures).toEqual([]);
  });

  it.for(CONTENDERS)('by whole posts from %s', async (contender, context) => {
    needRealKong(context);
    const gateways = await serve(contender, false);
    const requests = await traffic();
    const count = size === SMALL ? 3 : 1;
    for (const [kind, next] of Object.entries(kinds)) {
      // The rest lets Kong finish rebuilding, and spreads the samples evenly over KIC's tick.
      const rest = (index: number) => sleep(size + (KIC_TICK_MS * (index + 0.5)) / count);
      const taken = await samples(count, (index) => rest(index).then(() => timeOf(next(), gateways, 20)));
      record(measureOf(kind), { [contender === 'kic' ? 'kic' : 'stock']: percentile(taken, 0.5) });
      if (size === SMALL) expectWithin(measureOf(kind), ({ kic }) => kic! / 50);
    }
    const failed = `Failed requests during whole posts, ${size} routes`;
    record(failed, { [contender]: (await requests.stop()).failures.length });
    expectWithin(failed, () => 0);
  });
});
