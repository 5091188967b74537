import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { effectOfHold } from '../../src/query/wording.ts';
import { BUILD } from '../../src/runtime/index.ts';
import { Scene } from '../simulator/scene.ts';
import { World } from '../simulator/world.ts';
import { closedPort } from '../adapters/kong/support.ts';
import { answer, expectHolds, settled, stage } from '../scenarios/stage.ts';
import { gateway, ingress, plugin, route, service } from '../support/manifests.ts';
import { journalBytes, playStory } from './story.ts';
import { lockstep, removeFolders, stored } from './terminal.ts';

afterAll(removeFolders);

describe('from a journal', () => {
  let path: string;
  beforeAll(async () => {
    path = stored(await journalBytes((await playStory()).leader, { build: BUILD }));
  });
  const explain = (object: string, at: string, ...args: string[]) =>
    lockstep('explain', object, '--journal', path, '--at', at, ...args);

  it('goes from the edit through the rejection to the retained version and the nodes', async () => {
    const { status, stdout } = await explain('HTTPRoute/shop/pay', '00:00:07');
    const inOrder = [
      'T00:00:04.\\d+Z  HTTPRoute shop/pay was edited \\(generation 2\\)',
      'Kong on kong-1 rejected revision \\d+ because of HTTPRoute shop/pay: paths: is not to my liking',
      'So HTTPRoute shop/pay is held back, and generation 1 still serves',
      'kong-1 runs revision \\d+, with generation 1 of it',
      'What to fix\n  Change HTTPRoute shop/pay so that Kong accepts it',
    ];
    expect(stdout).toMatch(new RegExp(inOrder.join('[^]*')));
    expect(status).toBe(0);
  });

  it('leads from a route that answers 500 to the plugin at fault, and back', async () => {
    expect((await explain('httproute/shop/cart', '00:00:11', '--json')).json()).toMatchObject({
      verdict: expect.stringMatching(/answer 500: KongPlugin shop\/keys: config.misspelt/),
      fixes: [expect.stringContaining('Change KongPlugin shop/keys')],
      dependsOn: expect.arrayContaining([{ key: 'KongPlugin/shop/keys', state: 'closed' }]),
      nodes: [{ name: 'kong-1', serves: 'closed' }],
    });
    const culprit = (await explain('kongplugins/shop/keys', '00:00:11', '--json')).json();
    expect(culprit.holdsBack).toEqual(['HTTPRoute/shop/cart']);
  });

  it.each([
    ['HTTPRoute/shop/pay', '1', 'loading'],
    ['HTTPRoute/shop/pay', '00:00:03', 'serving'],
    ['HTTPRoute/shop/pay', '00:00:07', 'retained'],
    ['HTTPRoute/shop/cart', '00:00:07', 'unknown'],
    ['HTTPRoute/shop/cart', '00:00:15', 'serving'],
    ['HTTPRoute/shop/search', '00:00:17', 'pending'],
    ['Gateway/shop/edge', '00:00:15', 'serving'],
    ['GatewayClass/kong', '00:00:15', 'in-use'],
    ['EndpointSlice/kong/kong-1', '00:00:15', 'in-use'],
    ['KongPlugin/shop/quota', '00:00:15', 'unused'],
  ])('finds %s at %s %s, with nothing missing', async (object, at, standing) => {
    const explanation = (await explain(object, at, '--json')).json();
    expect(explanation.standing).toBe(standing);
    expect(explanation.dependsOn.filter(({ state }) => state === 'missing')).toEqual([]);
  });

  it("names a route's Gateway and backend, and no other route", async () => {
    const keys = (await explain('HTTPRoute/shop/pay', '00:00:15', '--json')).json().dependsOn.map(({ key }) => key);
    expect(keys).toEqual(expect.arrayContaining(['Gateway/shop/edge', 'Service/shop/green']));
    expect(keys.filter((key) => key.startsWith('HTTPRoute'))).toEqual([]);
  });
});

it('a daemon gives the answer that its journal does, and a standby names the leader', async () => {
  const { world, cluster, daemon } = await stage({ objects: [route('shop')] });
  const standby = await world.addReplica();
  await standby.ready();
  cluster.apply([plugin('limit', 'rate-limiting', { config: { minuet: 5 } }), route('new', { plugins: 'limit' })]);
  await expectHolds(daemon, { 'HTTPRoute/default/new': 'closed', 'KongPlugin/default/limit': 'closed' });
  const explain = async (...args: string[]) =>
    (await lockstep('explain', 'HTTPRoute/default/new', '--json', ...args)).json();

  const live = await explain('--url', daemon.urls.inspector!);
  expect(live).toMatchObject({ standing: 'closed', verdict: expect.stringContaining('minuet') });
  expect(live.standby).toBeUndefined();
  const download = stored((await daemon.get('/api/journal')).body);
  const { verdict, chain, fixes } = live;
  expect(await explain('--journal', download)).toMatchObject({ verdict, chain, fixes });
  expect((await explain('--url', standby.urls.inspector!)).standby).toMatchObject({ leader: daemon.settings.identity });

  const elsewhere = await lockstep('explain', 'HTTPRoute/default/new', '--url', daemon.urls.probes!);
  expect(elsewhere).toMatchObject({ status: 2, stderr: expect.stringContaining("Lockstep's inspector port?") });
  expect((await daemon.get('/api/explain/Pod/a/b')).status).toBe(400);
});

it('a sidecar that does not lead speaks for its own Kong', async () => {
  const setup = { mode: 'sidecar', flavor: 'expressions', gated: false, fallback: 'retain', vetLimit: 0 } as const;
  const scene = new Scene(1, { ...setup, catchAll: false, brake: false });
  const world = new World(scene);
  const leader = world.addReplica(world.addPod(0).node);
  await scene.pass(1000);
  const follower = world.addReplica(world.addPod(0).node);
  await scene.pass(1000);
  for (const replica of world.replicas) replica.kill();
  const path = stored(await journalBytes(follower, { build: BUILD }));
  const { stdout } = await lockstep('explain', 'Gateway/shop/edge', '--journal', path);
  expect(stdout).toContain(`its own gateways only. The leader is ${leader.settings.identity}`);
});

it('tells why requests fail, and what an object lost, though it is not held back itself', async () => {
  const limit = (name: string, config: object) => plugin(name, 'rate-limiting', { config });
  const { world, cluster, daemon } = await stage({
    objects: [
      gateway({ 'gone.test': 'gone' }),
      limit('limit', { minute: 500 }),
      route('limited', { plugins: 'limit' }),
      service('doomed'),
      route('cart', { backend: 'doomed' }),
      ingress('lost', { paths: { '/lost': 'doomed' } }),
      ingress('shut', { annotations: { plugins: 'absent' } }),
    ],
  });
  const explain = async (object: string) =>
    (await lockstep('explain', object, '--json', '--url', daemon.urls.inspector!)).json();
  const chainOf = async (object: string): Promise<string[]> => (await explain(object)).chain.map(({ text }) => text);
  const expected = { 'Ingress/default/shut': 'closed', 'KongPlugin/default/limit': 'retained' };
  cluster.remove('Service', 'default', 'doomed');
  cluster.apply(limit('limit', { minute: 1, typo: 1 }));
  await expectHolds(daemon, expected);

  for (const [object, path, status] of [
    ['HTTPRoute/default/cart', '/cart', 500],
    ['Ingress/default/lost', '/lost', 503],
    ['Ingress/default/shut', '/shut', 500],
  ] as const) {
    expect(await answer(world, path)).toBe(status);
    expect((await explain(object)).verdict).toContain(`answer ${status}`);
  }
  expect((await chainOf('HTTPRoute/default/cart'))[0]).toBe('Service default/doomed was deleted');
  expect((await explain('Gateway/default/edge')).fixes).toEqual([expect.stringMatching(/^Create .*default\/gone/)]);

  // Another plugin is refused in the same words, the first is edited in vain, and only then does a route name it.
  cluster.apply([limit('twin', { minute: 1, typo: 1 }), route('twin', { plugins: 'twin' })]);
  await expectHolds(daemon, { ...expected, 'KongPlugin/default/twin': 'closed', 'HTTPRoute/default/twin': 'closed' });
  cluster.apply(limit('limit', { minute: 2, typo: 1 }));
  await expect.poll(() => daemon.core.object('KongPlugin/default/limit')?.generation).toBe(3);
  await settled(daemon);
  expect(await chainOf('HTTPRoute/default/limited')).toEqual([
    'KongPlugin default/limit was edited (generation 2)',
    expect.stringContaining('config.typo: unknown field'),
    'So KongPlugin default/limit is held back, and generation 1 still serves',
    'KongPlugin default/limit was edited (generation 3), and the hold remains',
    expect.stringContaining('kong-1 runs revision'),
  ]);
  const { chain } = await explain('HTTPRoute/default/limited');
  const times = chain.flatMap(({ at }) => at ?? []);
  expect(times).toEqual(times.toSorted((a, b) => a - b));

  cluster.apply(route('late', { plugins: 'twin' }));
  await expect.poll(async () => (await explain('HTTPRoute/default/late')).standing).toBe('closed');
  const refusalOf = async (object: string) => (await explain(object)).chain.find(({ text }) => text.includes('typo'));
  expect(await refusalOf('HTTPRoute/default/late')).toEqual(await refusalOf('KongPlugin/default/twin'));
});

it.each([
  ['TCPRoute', 'connections are dropped'],
  ['GRPCRoute', 'answer UNAVAILABLE'],
] as const)('says that a closed %s gives no 500', (kind, effect) => {
  const key = `${kind}/a/b` as const;
  expect(effectOfHold({ key, state: 'closed', faults: [{ culprit: key, kind: 'invalid', message: '' }] })).toContain(
    effect,
  );
});

it.each([
  [['HTTPRoute/shop'], 'write HTTPRoute/NAMESPACE/NAME'],
  [['GatewayClass/a/b'], 'write GatewayClass/NAME'],
  [['HTTPRoute/a/b', '--at', '5'], 'need --journal'],
  [['HTTPRoute/a/b'], 'no daemon answers at'],
])('refuses %j', async (args, problem) => {
  const { status, stderr } = await lockstep('explain', ...args, '--url', (await closedPort()).url);
  expect(stderr).toContain(problem);
  expect(status).toBe(2);
});
