// How long a change takes to serve on stock Kong, against the floor: a bare POST of the bytes that Lockstep sends.
import { connect } from 'node:net';
import { beforeAll, describe, it } from 'vitest';
import { deployGateways, httpRoute, sleep, usesRealKong, waitFor } from '../../test/cluster/harness/index.ts';
import type { Gateways, Pod } from '../../test/cluster/harness/index.ts';
import { CONTENDERS, start, statusWritten, stop } from './contenders.ts';
import { Estate } from './estate.ts';
import { expectWithin, percentile, record, samples } from './results.ts';
import { servedAt } from './serving.ts';
import { Sink, type Post } from './sink.ts';

const ROUTE_SAMPLES = 9;
const GATEWAY_SAMPLES = 5;
const KIC_TICK_MS = 3000;
const ON = usesRealKong ? '' : ' (stand-in)';

let estate: Estate;
let gateways: Gateways;
beforeAll(async () => {
  estate = await Estate.start();
  gateways = await deployGateways(estate.cluster, { preStopSeconds: 0 });
});

function serves(pod: Pod, route: string): Promise<number> {
  return servedAt(route, async () => (await gateways.proxy(pod, `/${route}`)).status === 200);
}

async function post(pod: Pod, { query, type, body }: Post): Promise<void> {
  const options = { method: 'POST', headers: { 'content-type': type }, body: body.toString() };
  const taken = async () => (await gateways.admin(pod, `/config${query}`, options)).status < 400;
  await waitFor('the post to be taken', taken, { intervalMs: 10 });
}

async function floorOf(pod: Pod, captured: Post, route: string): Promise<number> {
  const since = performance.now();
  const [, at] = await Promise.all([post(pod, captured), serves(pod, route)]);
  return at - since;
}

/** What Lockstep posts at first, and after each of these routes is created. */
async function capture(routes: string[]): Promise<[Post, ...Post[]]> {
  const { cluster } = estate;
  const [pod] = await gateways.waitListening();
  const sink = await Sink.start(cluster, (await gateways.admin(pod!, '/')).json());
  const first = sink.next(estate.lastRoute);
  const controller = await start('lockstep', cluster, [sink.url]);
  const posts: [Post, ...Post[]] = [await first];
  for (const name of routes) {
    posts.push((await Promise.all([sink.next(name), cluster.api.create(httpRoute({ name }))]))[0]);
  }
  await stop(controller);
  await cluster.api.deleteAll(routes.map((name) => httpRoute({ name })));
  return posts;
}

/** Replaces the one pod, and resolves when the new one's admin port first takes a connection. */
async function newPod(): Promise<Pod> {
  await gateways.scale(0);
  await gateways.waitReady();
  await gateways.scale(1);
  const [pod] = await gateways.waitForPods();
  const listens = () =>
    new Promise((resolve) => {
      const socket = connect(8444, pod!.address, () => resolve(socket.destroy())).on('error', () => resolve(false));
    });
  await waitFor('the new pod to listen', listens, { intervalMs: 10 });
  return pod!;
}

/** Lets Kong finish rebuilding, and spreads the samples evenly over KIC's tick. */
const rest = (index: number, count: number) => sleep(1000 + estate.size + (KIC_TICK_MS * index) / count);

describe.each([100, 1000])('at %i routes', (size) => {
  const routes = Array.from({ length: ROUTE_SAMPLES }, (_, index) => `added-${size}-${index}`);
  let posts: [Post, ...Post[]];
  beforeAll(async () => {
    await estate.growTo(size);
    await estate.cluster.api.createAll(routes.flatMap((name) => estate.backendOf(name)));
    posts = await capture(routes);
  });

  it('a route is created', async () => {
    const { cluster } = estate;
    const measure = `Route created until it serves, ${size} routes, ms${ON}`;
    const pod = gateways.pod();
    await floorOf(pod, posts[0], estate.lastRoute);
    const floor = await samples(ROUTE_SAMPLES, async (index) => {
      await rest(0, 1);
      return floorOf(pod, posts[index + 1]!, routes[index]!);
    });
    record(measure, { floor: percentile(floor, 0.5) });

    for (const contender of CONTENDERS) {
      const controller = await start(contender, cluster);
      await waitFor('its first push', async () => (await gateways.proxy(pod, `/${routes[0]}`)).status === 404);
      await statusWritten(cluster);
      const taken = await samples(ROUTE_SAMPLES, async (index) => {
        await rest(index, ROUTE_SAMPLES);
        const name = routes[index]!;
        await cluster.api.create(httpRoute({ name }));
        const since = performance.now();
        return (await serves(pod, name)) - since;
      });
      record(measure, { [contender]: percentile(taken, 0.5) });
      await stop(controller);
      await cluster.api.deleteAll(routes.map((name) => httpRoute({ name })));
    }
    expectWithin(measure, (figures) => 1.1 * figures['floor']! + 100);
  });

  it.runIf(size === 1000)('a gateway starts', async () => {
    const measure = `New gateway listening until it serves, ${size} routes, ms${ON}`;
    const floor = await samples(GATEWAY_SAMPLES, async () => floorOf(await newPod(), posts[0], estate.lastRoute));
    record(measure, { floor: percentile(floor, 0.5) });

    for (const contender of CONTENDERS) {
      const controller = await start(contender, estate.cluster);
      await statusWritten(estate.cluster);
      const taken = await samples(GATEWAY_SAMPLES, async () => {
        const pod = await newPod();
        const since = performance.now();
        return (await serves(pod, estate.lastRoute)) - since;
      });
      record(measure, { [contender]: percentile(taken, 0.5) });
      await stop(controller);
    }
    expectWithin(measure, (figures) => figures['floor']! + 500);
  });
});
