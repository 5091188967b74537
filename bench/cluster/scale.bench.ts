// What the controller itself costs. Its gateways are sinks, so Kong's own time is in none of these figures.
import { beforeAll, expect, it } from 'vitest';
import { service, sleep, startController } from '../../test/cluster/harness/index.ts';
import type { Process } from '../../test/cluster/harness/process.ts';
import { timed } from '../../test/cluster/support/index.ts';
import { CONTENDERS, cpuDuring, cpuSeconds, start, statusWritten, stop, type Contender } from './contenders.ts';
import { Estate } from './estate.ts';
import { expectWithin, percentile, record, samples } from './results.ts';
import { Sink } from './sink.ts';

const MB = 1e6;
const CHURN_SECONDS = 30;
/** Once work ends, V8 shrinks its heap and KIC drains its queues. Neither is a cost of being idle. */
const WIND_DOWN_SECONDS = 30;
const IDLE_SECONDS = 30;
const REVISIONS_FOR_FLEET = 5;
/** The shorter of the chart's two, and the controller's default. */
const [PROBE_TIMEOUT_MS, RENEW_DEADLINE_MS] = [5000, 10_000];

let estate: Estate;
beforeAll(async () => {
  estate = await Estate.start();
  const ports = [{ name: 'kong-proxy', port: 80, targetPort: 8001 }];
  await estate.cluster.api.create(service({ name: 'kong-proxy', spec: { ports } }));
});

interface Running {
  controller: Process;
  sinks: Sink[];
  /** From the start of the process until the start of the first post with every route. */
  startMs: number;
  configBytes: number;
}

async function run(contender: Contender, gateways = 1): Promise<Running> {
  const sinks = await Promise.all(Array.from({ length: gateways }, () => Sink.start(estate.cluster)));
  const isWhole = `/${estate.lastRoute}`;
  const pushes = Promise.all(
    sinks.map(async (sink) => sink.next(isWhole).then(({ startedAt, body }) => ({ startedAt, bytes: body.length }))),
  );
  const controller = await start(
    contender,
    estate.cluster,
    sinks.map(({ url }) => url),
  );
  const since = performance.now();
  const [first] = await pushes;
  return { controller, sinks, startMs: first!.startedAt - since, configBytes: first!.bytes };
}

/** From the API server's answer to the change until the post with it starts to arrive. */
async function changeEndpoint({ sinks }: Running): Promise<number> {
  const { address, apply } = estate.endpointChange();
  const posts = Promise.all(sinks.map((sink) => sink.next(address).then(({ startedAt }) => startedAt)));
  await apply();
  const since = performance.now();
  return Math.max(0, (await posts)[0]! - since);
}

const ownShareAt = (size: number, rank: number) =>
  `Endpoint change until the push starts, ${size} routes, p${rank}, ms`;

/** Gives the median. */
async function ownShare(running: Running): Promise<number> {
  const taken = await samples(100, () => sleep(250).then(() => changeEndpoint(running)));
  for (const rank of [50, 99]) record(ownShareAt(estate.size, rank), { lockstep: percentile(taken, rank / 100) });
  return percentile(taken, 0.5);
}

let smallMedian = NaN;

it('at 1,000 routes', async () => {
  await estate.growTo(1000);
  const peaks: number[] = [];
  let configBytes = 0;
  for (const gateways of [1, 100]) {
    const running = await run('lockstep', gateways);
    await statusWritten(estate.cluster);
    const before = cpuSeconds(running.controller);
    await samples(REVISIONS_FOR_FLEET, () => sleep(1000).then(() => changeEndpoint(running)));
    await sleep(1000);
    configBytes = running.configBytes;
    peaks.push(running.controller.memory().peakRss);
    record(`With ${gateways} gateways, 1000 routes`, {
      'config, MB': configBytes / MB,
      'peak memory, MB': peaks.at(-1)! / MB,
      'CPU for a revision, ms': (1000 * (cpuSeconds(running.controller) - before)) / REVISIONS_FOR_FLEET,
    });
    if (gateways === 1) smallMedian = await ownShare(running);
    await stop(running.controller);
  }
  expect.soft((peaks[1]! - peaks[0]!) / 99, 'memory for each further gateway').toBeLessThan(configBytes / 2);
});

it('at 5,000 routes', async () => {
  const busy = 'CPU at one endpoint change a second, 5000 routes, % of a core';
  const idle = 'CPU when idle, 5000 routes, % of a core';
  const change = () => Promise.all([estate.endpointChange().apply(), sleep(1000)]).then(() => 0);
  await estate.growTo(5000);
  for (const contender of CONTENDERS) {
    const { controller } = await run(contender);
    await statusWritten(estate.cluster);
    record(busy, { [contender]: await cpuDuring(controller, () => samples(CHURN_SECONDS, change)) });
    await sleep(WIND_DOWN_SECONDS * 1000);
    record(idle, { [contender]: await cpuDuring(controller, () => sleep(IDLE_SECONDS * 1000)) });
    await stop(controller);
  }
  expectWithin(busy, (figures) => figures['kic']! / 10);
  expectWithin(idle, () => 1);
});

it('answers probes and renews its Lease while it starts with 10,000 routes', async () => {
  await estate.growTo(10_000);
  const { cluster } = estate;
  const sink = await Sink.start(cluster);
  await cluster.api.deleteAll(await cluster.api.list('Lease', { namespace: 'default' }));
  const renewals: number[] = [];
  const leases = await cluster.api.watch('Lease', { namespace: 'default' }, () => renewals.push(performance.now()));
  let pushed = false;
  void sink.next(`/${estate.lastRoute}`).then(() => (pushed = true));
  const controller = await startController(cluster, { args: [`--kong-admin-url=${sink.url}`] });
  await controller.waitLive();
  const probes: number[] = [];
  for (; !pushed; await sleep(50)) probes.push(await timed(() => controller.healthz()));
  renewals.push(performance.now());
  leases.stop();
  await stop(controller.process);

  const [probe, lease] = [
    'Slowest probe in the first compile, 10000 routes, ms',
    'Longest wait for a renewal of the Lease in it, ms',
  ];
  record(probe, { lockstep: Math.max(...probes) });
  record(lease, { lockstep: Math.max(...renewals.slice(1).map((at, index) => at - renewals[index]!)) });
  expectWithin(probe, () => PROBE_TIMEOUT_MS);
  expectWithin(lease, () => RENEW_DEADLINE_MS);
});

it('at 10,000 routes', async () => {
  const [startUp, memory] = ['Start until the first push, 10000 routes, ms', 'Peak memory, 10000 routes, MB'];
  await estate.growTo(10_000);
  for (const contender of CONTENDERS) {
    const running = await run(contender);
    record(startUp, { [contender]: running.startMs });
    if (contender === 'lockstep') {
      await statusWritten(estate.cluster);
      await ownShare(running);
    } else await samples(5, () => changeEndpoint(running));
    record(memory, { [contender]: running.controller.memory().peakRss / MB });
    await stop(running.controller);
  }
  expectWithin(ownShareAt(10_000, 50), () => 25);
  expectWithin(ownShareAt(10_000, 50), () => 3 * smallMedian);
  expectWithin(ownShareAt(10_000, 99), () => 100);
  expectWithin(startUp, (figures) => Number(figures['kic']));
  expectWithin(memory, (figures) => Math.min(400, figures['kic'] ?? Infinity));
});
