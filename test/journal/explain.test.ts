import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { BUILD } from '../../src/runtime/index.ts';
import { closedPort } from '../adapters/kong/support.ts';
import { expectHolds, stage } from '../scenarios/stage.ts';
import { plugin, route } from '../support/manifests.ts';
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
