// What the companion plugin costs Kong: in each request, and in memory after many deltas.
import { readFileSync } from 'node:fs';
import { Agent } from 'node:http';
import { expect, it } from 'vitest';
import { never, withFragments } from '../../test/adapters/kong/support.ts';
import { request, sleep } from '../../test/cluster/harness/index.ts';
import { backend, TestNode } from '../../test/kong-plugin/node.ts';
import { consumer, manyRoutes, route, service } from '../../test/kong-plugin/entities.ts';
import { times } from '../../test/support/manifests.ts';
import { needRealKong } from '../../test/support/needs.ts';
import { expectWithin, percentile, record, samples } from './results.ts';

const ROUTES = 1000;
const [PAIRS, ROUNDS, CONNECTIONS, REQUESTS_EACH] = [6, 9, 8, 500];
const DELTAS = 100_000;
/** Longer than a removed upstream's balancer stays. */
const REST_MS = 70_000;

const estate = (target: string) => [...manyRoutes(ROUTES, target), ...consumer('ann')];

/** The sum over the node's workers of a figure in one of their files under /proc. */
async function ofWorkers(node: TestNode, file: string, figure: RegExp): Promise<number> {
  const pids: number[] = (await node.get('/'))['pids'].workers;
  return pids.reduce((sum, pid) => sum + Number(figure.exec(readFileSync(`/proc/${pid}/${file}`, 'utf8'))![1]), 0);
}

/** Sends requests to all routes. Gives how many Kong serves in a second of its CPU time. */
async function throughput(node: TestNode): Promise<number> {
  const cpuSeconds = async () => (await ofWorkers(node, 'schedstat', /(\d+)/)) / 1e9;
  const options = { agent: new Agent({ keepAlive: true }), headers: { host: 'a.test', apikey: 'ann-key' } };
  const send = async (index: number) =>
    (await request(`${node.gateway.proxyUrl}/bulk/${index % ROUTES}/`, options)).status;
  const before = await cpuSeconds();
  const statuses = await Promise.all(
    times(CONNECTIONS, (connection) => samples(REQUESTS_EACH, (index) => send(connection * REQUESTS_EACH + index))),
  );
  options.agent.destroy();
  expect(new Set(statuses.flat())).toEqual(new Set([200]));
  return (CONNECTIONS * REQUESTS_EACH) / ((await cpuSeconds()) - before);
}

it('throughput', async (context) => {
  needRealKong(context);
  const entities = estate(await backend('web'));
  const taken = { stock: [] as number[], lockstep: [] as number[] };
  // Two starts of the same Kong differ in speed, so there are several of each, and they take turns.
  for (let pair = 0; pair < PAIRS; pair++) {
    const nodes = { stock: await TestNode.start({ companion: false }), lockstep: await TestNode.start() };
    await nodes.stock.postWhole(entities);
    await nodes.lockstep.delta(entities);
    for (let round = 0; round < ROUNDS; round++) {
      for (const name of ['stock', 'lockstep'] as const) taken[name].push(await throughput(nodes[name]));
    }
    await Promise.all(Object.values(nodes).map(({ gateway }) => gateway.stop()));
  }
  const measure = "Requests for a second of Kong's CPU";
  const [stock, lockstep] = [percentile(taken.stock, 0.5), percentile(taken.lockstep, 0.5)];
  record(measure, { stock, lockstep });
  expect(lockstep).toBeGreaterThan(0.98 * stock);
});

it('memory', async (context) => {
  needRealKong(context);
  const target = await backend('web');
  const entities = estate(target);
  const used = await TestNode.start();
  await used.delta(entities);
  await throughput(used);

  // Ids, names, addresses and keys never repeat, so whatever Kong keeps for one adds up.
  const address = (turn: number) => `127.${1 + (turn >> 16)}.${(turn >> 8) & 255}.${turn & 255}:80`;
  const kinds = [
    (turn: number) => route(`added-${turn}`, `/added/${turn}`, 'bulk-0', { 'key-auth': {} }),
    (turn: number) => service('moving', address(turn)),
    (turn: number) => consumer(`holder-${turn}`),
    (turn: number) => service(`brief-${turn}`, address(turn)),
  ];
  for (let turn = 0; turn < DELTAS; turn++) {
    const { base } = used;
    const changed = { [`kind ${turn % kinds.length}`]: kinds[turn % kinds.length]!(turn) };
    const plan = { ...base!.plan, config: withFragments(base!.plan.config, changed) };
    const result = await used.admin.delta(used.address, plan, { base }, never);
    expect(result).toMatchObject({ serving: true });
    used.base = { plan, hash: result.rendering.hash };
  }
  await used.delta(entities);

  const fresh = await TestNode.start();
  await fresh.postWhole(entities);
  await sleep(REST_MS);
  const megabytes = async (node: TestNode, rounds: number) => {
    await samples(rounds, () => throughput(node));
    return (await ofWorkers(node, 'smaps_rollup', /^Pss: +(\d+)/m)) / 1000;
  };
  const measure = `Kong's memory after ${DELTAS} deltas, MB`;
  record(`${measure}, early`, { fresh: await megabytes(fresh, 3), lockstep: await megabytes(used, 3) });
  // A worker grows under traffic until its collector has been through a whole cycle, whatever it was sent before.
  record(measure, { fresh: await megabytes(fresh, 20), lockstep: await megabytes(used, 20) });
  expectWithin(measure, (figures) => 1.1 * figures['fresh']!);
});
