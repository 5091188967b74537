// The protocol, on real Kong if there is one and otherwise on the fake.
import { describe, expect, it } from 'vitest';
import { adminFor, answer, entity, idOf, never, serve, vault } from '../adapters/kong/support.ts';
import { needRealKong } from '../support/needs.ts';
import { consumer, manyRoutes, route, service } from './entities.ts';
import { backend, TestNode } from './node.ts';

async function shop() {
  const [node, target] = await Promise.all([TestNode.start(), backend('shop')]);
  const entities = [
    ...service('shop', target),
    ...route('pay', '/pay', 'shop', { 'key-auth': {} }),
    ...consumer('ann'),
  ];
  await node.delta(entities);
  return { node, target, entities };
}

it('configures an empty node, and then sends only what changes', async () => {
  const { node, target, entities } = await shop();
  const large = [...entities, ...manyRoutes(700, target)];
  const [first, second] = [await node.delta(large), await node.delta([...large, ...route('new', '/new', 'shop')])];

  expect(first.rendering.bytes).toBeGreaterThan(512 * 1024);
  expect(second.rendering.bytes).toBeLessThan(2048);
  expect(await node.hash()).toBe(node.admin.render(node.base!.plan).hash);
  expect(await node.answers('http://a.test/new')).toEqual(['shop /new']);
  expect(await node.answers('http://a.test/bulk/699/')).toEqual(['shop /bulk/699/']);
  expect(await node.answers('http://a.test/bulk/696/')).toEqual(['401']);
  expect((await fetch(`${node.gateway.statusUrl}/status/ready`)).status).toBe(200);
});

it('lets a new leader find the difference by asking the node', async () => {
  const { node, target, entities } = await shop();
  const large = [...entities, ...manyRoutes(20, target)];
  await node.delta(large);

  const { rendering } = await node.delta([...large.slice(0, -1), ...route('new', '/new', 'shop')], {});

  expect(rendering.bytes).toBeLessThan(2048);
  expect(await node.answers('http://a.test/new')).toEqual(['shop /new']);
  expect(await node.answers('http://a.test/bulk/19/')).toEqual(['404']);
});

it('changes only the targets of a configuration that was read back, and gives it a hash of its own', async () => {
  const { node, entities } = await shop();
  const moved = service('shop', await backend('moved'));

  await node.delta(moved, { targetsOnly: true });

  expect(await node.answers('http://a.test/pay')).toEqual(['401']);
  expect(await node.answers('http://a.test/pay', { apikey: 'ann-key' })).toEqual(['moved /pay']);
  expect(await node.hash()).not.toBe(node.admin.render(node.base!.plan).hash);
  await node.delta(entities);
  expect(await node.answers('http://a.test/pay', { apikey: 'ann-key' })).toEqual(['shop /pay']);
});

it('refuses a delta whole, names the entity, and tells no secret', async () => {
  const { node, entities } = await shop();
  const hash = await node.hash();
  const key = vault.seal('ann-key');
  const cases = {
    field: route('bad', '/bad', 'shop', { 'rate-limiting': { minute: 'often' } }),
    unknown: route('odd', '/odd', 'shop', { 'no-such-plugin': {} }),
    duplicate: [entity('keyauth_credentials', 'second', { consumer: idOf('ann'), key })],
    dangling: route('lost', '/lost', 'nowhere'),
  };

  for (const [name, added] of Object.entries(cases)) {
    const result = await node.tryDelta([...entities, ...route('fine', '/fine', 'shop'), ...added]);
    const { section, body } = added.at(-1)!;
    expect(result, name).toMatchObject({ verdict: 'rejected', objections: [{ entity: { section, id: body.id } }] });
    expect(JSON.stringify(result)).not.toContain('ann-key');
  }
  const orphaned = await node.tryDelta(entities.filter(({ section }) => section !== 'services'));
  expect(orphaned).toMatchObject({ objections: [{ entity: { section: 'routes', id: idOf('pay') } }] });
  expect(await node.hash()).toBe(hash);
  expect(await node.answers('http://a.test/fine')).toEqual(['404']);
});

it('applies one of two deltas on the same base, and takes a repeated one as done', async () => {
  const { node, entities } = await shop();
  const { base } = node;
  const plans = ['left', 'right'].map((name) => node.planOf([...entities, ...route(name, `/${name}`, 'shop')]));
  const send = (index: number) => adminFor().delta(node.address, plans[index]!, { base }, never);

  const results = await Promise.all([send(0), send(1)]);

  const winner = results.findIndex(({ ok }) => ok);
  expect(results[1 - winner]).toMatchObject({ ok: false, reason: 'conflict' });
  expect(await send(winner)).toMatchObject({ verdict: 'loaded', serving: true });
  const served = [await node.answers('http://a.test/left'), await node.answers('http://a.test/right')];
  expect(served).toEqual(winner === 0 ? [['shop /left'], ['404']] : [['404'], ['shop /right']]);
});

it("replaces someone else's whole configuration by a delta", async () => {
  const { node, entities } = await shop();
  await node.postWhole([...service('theirs', await backend('theirs')), ...route('open', '/', 'theirs')]);

  expect(await node.tryDelta(entities.slice(0, -1))).toMatchObject({ ok: false, reason: 'conflict' });
  await node.delta(entities, {});

  expect(await node.answers('http://a.test/pay')).toEqual(['401']);
  expect(await node.answers('http://a.test/pay', { apikey: 'ann-key' })).toEqual(['shop /pay']);
  expect(await node.answers('http://a.test/')).toEqual(['404']);
});

it.for([
  [503, { ok: false }],
  [404, { ok: true, facts: { whyNoDeltas: expect.stringContaining('protocol 1') } }],
] as const)('tells a passing error from another plugin: %i', async ([status, described]) => {
  const root = {
    version: '3.9.3',
    configuration: { database: 'off' },
    plugins: { available_on_server: { lockstep: {} } },
  };
  const node = await serve((request, response) =>
    (request.url === '/' ? answer(200, root) : answer(status, {}))(request, response),
  );
  expect(await adminFor().describe({ url: node.url }, never)).toMatchObject(described);
});

describe('on real Kong', () => {
  it('has routes on the Admin API alone, and refuses another protocol or a malformed body', async (context) => {
    needRealKong(context);
    const { gateway } = (await shop()).node;
    const post = async (path: string, body: unknown) => {
      const options = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(body) };
      return (await fetch(gateway.adminUrl + path, options)).status;
    };

    for (const url of [gateway.statusUrl, gateway.proxyUrl]) expect((await fetch(`${url}/lockstep`)).status).toBe(404);
    expect(await post('/lockstep/2/delta', { base: '', hash: '', changes: [] })).toBe(501);
    expect(await post('/lockstep/1/delta', { base: '', hash: '', changes: [{ id: 1 }] })).toBe(422);
    expect(await post('/schemas/plugins/validate', { name: 'lockstep' })).toBe(400);
  });

  it("runs Lockstep's filters under untrusted_lua=off, and no other code", async (context) => {
    needRealKong(context);
    const [node, target] = await Promise.all([TestNode.start({ untrustedLua: 'off' }), backend('shop')]);
    const running = (name: string, code: string) =>
      route(name, `/${name}`, 'shop', { 'post-function': { access: [code] } });
    await node.delta([
      ...service('shop', target),
      ...running('ours', 'lockstep.respond[==[{"status":418}]==]'),
      ...running('code', 'return kong.response.exit(418)'),
      ...running('both', 'lockstep.respond[==[{"status":418}]==] lockstep.respond[==[{}]==]'),
    ]);

    expect(node.facts.profile).toMatchObject({ lua: false, hasFilters: true, takesDeltas: true });
    expect(await node.ask('http://a.test/ours')).toBe('418');
    for (const path of ['code', 'both']) expect(await node.ask(`http://a.test/${path}`).catch(() => '500')).toBe('500');
  });

  it('keeps a key for as long as a whole post would', async (context) => {
    needRealKong(context);
    const { node, entities } = await shop();
    const keyed = (key: string, ttl: number) => entity('keyauth_credentials', key, { consumer: idOf('ann'), key, ttl });
    const all = [...entities, keyed('brief', 3600), keyed('endless', 0)];
    const answers = () => Promise.all(['brief', 'endless'].map((apikey) => node.ask('http://a.test/pay', { apikey })));

    await node.delta(all);
    const byDelta = await answers();
    await node.postWhole([...all, ...route('other', '/other', 'shop')]);

    expect(byDelta).toEqual(await answers());
  });
});

it('leaves no DNS record of an address that is gone', async (context) => {
  needRealKong(context);
  const node = await TestNode.start({ workers: 1, untrustedLua: 'on' });
  const listKeys = `
    local keys = require("kong.plugins.lockstep.internals").dns_cache():get_keys()
    return kong.response.exit(200, table.concat(keys, " "))`;
  const records = route('records', '/records', 'shop', { 'pre-function': { access: [listKeys] } });
  for (const target of ['127.9.0.1:80', '[::1]:80', '127.9.0.2:80'])
    await node.delta([...service('shop', target), ...records]);

  const keys = (await node.ask('http://a.test/records')).split(' ');
  expect(keys.filter((key) => /127\.9\.|\[/.test(key)).sort()).toEqual(['127.9.0.2', '1:127.9.0.2']);
});
