// What a request sees while deltas are applied, and while the node is in trouble. All on real Kong.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { beforeEach, expect, it, onTestFinished } from 'vitest';
import type { Entity } from '../../src/model/plan.ts';
import { ROUTER_FLAVORS } from '../../src/sandbox/gateway/options.ts';
import { adminFor, never } from '../adapters/kong/support.ts';
import type { TestGatewayOptions } from '../support/gateway.ts';
import { needRealKong } from '../support/needs.ts';
import { consumer, manyRoutes, route, service } from './entities.ts';
import { backend, TestNode } from './node.ts';

const PAY = 'http://a.test/pay';
const PATIENCE = { timeout: 30_000 };

beforeEach((context) => void needRealKong(context));

/** A guarded route above an open one. Each version has new ids for the route, its plugin, its service and its upstream. */
async function shop(options?: Partial<TestGatewayOptions>) {
  const [node, open, guarded] = await Promise.all([TestNode.start(options), backend('open'), backend('guarded')]);
  const version = (number: number, ...more: Entity[][]): Entity[] => [
    ...service('open', open),
    ...route('all', '/', 'open'),
    ...service(`pay-${number}`, guarded),
    ...route(`pay-${number}`, '/pay', `pay-${number}`, { 'key-auth': {} }),
    ...consumer('ann', `key-${number}`),
    ...more.flat(),
  ];
  await node.delta(version(0));

  /** As the controller does, it asks the node again after a failure. */
  async function converge(entities: Entity[]): Promise<void> {
    if ('serving' in (await node.tryDelta(entities))) return;
    await expect.poll(() => node.tryDelta(entities, {}), PATIENCE).toMatchObject({ serving: true });
  }

  async function expectServing(number: number): Promise<void> {
    expect(await node.answers(PAY, { apikey: `key-${number}` })).toEqual(['guarded /pay']);
    expect(await node.answers(PAY, { apikey: `key-${number - 1}` })).toEqual(['401']);
    expect((await node.describe()).whyNoDeltas).toBeUndefined();
  }

  async function walk(from: number, to: number): Promise<void> {
    for (let number = from; number <= to; number++) await converge(version(number));
  }
  return { node, open, guarded, version, converge, walk, expectServing };
}

const answered = (answers: string[]): string[] => answers.filter((answer) => answer !== 'no answer');

it.for(ROUTER_FLAVORS)('no request passes a guard or fails while a route is renamed, under %s', async (flavor) => {
  const { node, walk, expectServing } = await shop({ flavor });
  expect(await node.answersDuring(() => walk(1, 60), PAY)).toEqual(['401']);
  expect(await node.answersDuring(() => walk(61, 90), 'http://a.test/')).toEqual(['open /']);
  await expectServing(90);
});

it('a key never meets a route that it is not meant for, however long the workers take to switch', async () => {
  const { node, guarded } = await shop();
  const unchecked = [...service('pay', guarded), ...route('pay', '/pay', 'pay', { 'key-auth': {} })];
  const checked = (name: string) => [
    ...service('pay', guarded),
    ...route('pay', '/pay', 'pay', { 'key-auth': {}, acl: { allow: ['staff'] } }),
    ...consumer(name),
    ...manyRoutes(600, guarded),
  ];
  await node.delta(unchecked);

  for (const name of ['eve', 'mallory']) {
    const seen = new Set<string>();
    const done = new AbortController();
    const work = node.delta(checked(name)).then(() => node.delta(unchecked));
    void work.finally(() => done.abort());
    while (!done.signal.aborted) {
      // Stands for a key that no worker has cached.
      await fetch(`${node.gateway.adminUrl}/cache`, { method: 'DELETE' });
      seen.add(await node.ask(PAY, { apikey: `${name}-key` }));
    }
    await work;
    expect([...seen].sort()).toEqual(['401', '403']);
  }
});

it('a request in flight keeps its plugins and its upstream', async () => {
  const { node, guarded, version } = await shop();
  const waits = { access: ['ngx.sleep(1)'] };
  await node.delta(
    version(0, service('slow', guarded), route('slow', '/slow', 'slow', { 'pre-function': waits, 'key-auth': {} })),
  );

  const asked = [node.ask('http://a.test/slow'), node.ask('http://a.test/slow', { apikey: 'key-0' })];
  await sleep(300);
  await node.delta(version(0));

  expect(await Promise.all(asked)).toEqual(['401', 'guarded /slow']);
});

it('a name that does not resolve holds up no other change, and its upstream follows later ones', async () => {
  const silent = createSocket('udp4').bind(0, '127.0.0.1');
  await once(silent, 'listening');
  onTestFinished(() => void silent.close());
  const { node, open, version, expectServing } = await shop({
    env: { KONG_DNS_RESOLVER: `127.0.0.1:${silent.address().port}`, RES_OPTIONS: 'timeout:1 attempts:3' },
  });
  const named = (number: number, target: string) =>
    version(number, service('named', target), route('named', '/named', 'named'));

  await node.delta(named(1, 'silent.test:80'));
  await node.delta(named(2, 'quiet.test:80'));
  await expectServing(2);
  await node.delta(named(2, open));
  await expect.poll(() => node.answers('http://a.test/named'), PATIENCE).toEqual(['open /named']);
  await node.delta(named(2, open.replace('127.0.0.1', 'localhost')));
  expect(await node.answers('http://a.test/named')).toEqual(['open /named']);
});

it('loses and opens nothing when workers are killed', async () => {
  const { node, walk, expectServing } = await shop({ streams: true });
  async function killing(): Promise<void> {
    for (const round of [0, 1, 2, 3]) {
      const { workers } = (await node.get('/'))['pids'];
      await Promise.all([
        walk(round * 10 + 1, round * 10 + 10),
        sleep(15).then(() => process.kill(workers[round % 2], 'SIGKILL')),
      ]);
    }
  }
  expect(answered(await node.answersDuring(killing, PAY))).toEqual(['401']);
  await expectServing(40);
});

it('loses and opens nothing across kong reload and a restart', async () => {
  const { node, version, converge, walk, expectServing } = await shop();
  let number = 0;
  async function reloading(): Promise<void> {
    const done = new AbortController();
    const reload = node.gateway.kong!('reload').then(() => sleep(1500));
    void reload.finally(() => done.abort());
    while (!done.signal.aborted) await converge(version(++number));
    await reload;
  }
  expect(answered(await node.answersDuring(reloading, PAY))).toEqual(['401']);
  await expectServing(number);

  await node.gateway.kong!('restart');
  await expect.poll(() => node.ask(PAY), PATIENCE).toBe('401');
  await expectServing(number);
  await walk(number + 1, number + 2);
  await expectServing(number + 2);
});

it('goes on when every shared dictionary is full', async () => {
  const { node, version, walk, expectServing } = await shop({ untrustedLua: 'on', env: { KONG_MEM_CACHE_SIZE: '1m' } });
  const fill = `for name, dict in pairs(ngx.shared) do
    if name ~= "kong_locks" then
      for size = 4096, 1, -64 do
        local i = 0
        repeat i = i + 1 until not dict:safe_set(size .. ":" .. i, string.rep("x", size))
      end
    end
  end`;
  await node.delta(version(0, route('fill', '/fill', 'open', { 'pre-function': { access: [fill] } })));
  expect(await node.ask('http://a.test/fill')).toBe('open /fill');

  expect(await node.answersDuring(() => walk(1, 20), PAY)).toEqual(['401']);
  await expectServing(20);
});

it('a delta that times out lands on its base or not at all', async () => {
  const { node, open, version, converge, expectServing } = await shop();
  const [slow, { base }] = [node.planOf(version(1, manyRoutes(300, open))), node];
  async function overtaking(): Promise<void> {
    const late = await adminFor({ postTimeoutMs: 20 }).delta(node.address, slow, { base }, never);
    expect(late).toMatchObject({ ok: false });
    await converge(version(2));
    await sleep(1500);
  }
  expect(await node.answersDuring(overtaking, PAY)).toEqual(['401']);
  await expectServing(2);
});

it('two leaders at once leave the node with one whole version', async () => {
  const { node, version, converge, expectServing } = await shop();
  async function lead(first: number): Promise<void> {
    const admin = adminFor();
    for (let number = first; number < 60; number += 2)
      await admin.delta(node.address, node.planOf(version(number)), {}, never);
  }
  expect(await node.answersDuring(() => Promise.all([lead(1), lead(2)]), PAY)).toEqual(['401']);
  const hash = await node.hash();
  await expectServing(
    Array.from({ length: 60 }).findIndex((_, number) => node.admin.render(node.planOf(version(number))).hash === hash),
  );
  await converge(version(60));
  await expectServing(60);
});

it("recovers from someone else's posts in the middle of deltas", async () => {
  const { node, open, version, converge, walk, expectServing } = await shop({ streams: true });
  async function post(): Promise<void> {
    for (const size of [50, 0, 80])
      await node.admin.post(node.address, node.planOf(version(0, manyRoutes(size, open))), { flatten: true }, never);
  }
  await Promise.all([post(), walk(1, 30)]);
  await converge(version(31));

  await expectServing(31);
  expect(await node.answers('http://a.test/bulk/0/')).toEqual(['open /bulk/0/']);
});

it('says why it takes no deltas, and then takes whole posts', async () => {
  const { node, version, expectServing } = await shop({ untrustedLua: 'on' });
  const sabotage = `local router = require("kong.runloop.handler")._get_updated_router().router
    function router.remove_matcher() router.remove_matcher = nil error("once") end`;
  await node.delta(version(0, route('break', '/break', 'open', { 'pre-function': { access: [sabotage] } })));
  await node.ask('http://a.test/break');

  expect(await node.tryDelta(version(1))).toMatchObject({ ok: false, reason: 'absent' });
  const { profile, whyNoDeltas } = await node.describe();
  expect([profile.takesDeltas, profile.hasFilters, whyNoDeltas]).toEqual([
    undefined,
    true,
    expect.stringContaining('a worker failed'),
  ]);
  await node.postWhole(version(2));
  expect(await node.answers(PAY, { apikey: 'key-2' })).toEqual(['guarded /pay']);

  await node.gateway.kong!('restart');
  await expect.poll(() => node.ask(PAY), PATIENCE).toBe('401');
  await expectServing(2);
});
