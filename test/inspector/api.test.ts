import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fastify } from 'fastify';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { buildInspector } from '../../scripts/build-inspector.mjs';
import { ReplaySource, inspectorRoutes } from '../../src/inspector/index.ts';
import { failure } from '../../src/model/failure.ts';
import { expectHolds, settled } from '../scenarios/stage.ts';
import { until } from '../support/daemon.ts';
import { consumerWithKey, ingress, plugin, route, secret, times } from '../support/manifests.ts';
import { addTenant, api, limit, shop } from './support.ts';

const assets = mkdtempSync(join(tmpdir(), 'inspector-'));
beforeAll(() => buildInspector(assets));
afterAll(() => rmSync(assets, { recursive: true }));

const fatesOf = ({ radius }) => Object.fromEntries(radius.nodes.map(({ id, fate }) => [id, fate]));

describe('the present', () => {
  it('gives a verdict that follows holds, failing watches and a lost gateway', async () => {
    const { cluster, daemon, pod, breakLimit } = await shop();
    const verdict = async () => (await api(daemon, 'overview')).verdict;
    const serving = () => `1 of 1 gateway serves revision ${daemon.fleet().revision}`;
    expect(await verdict()).toEqual({ tone: 'good', text: serving() });

    await breakLimit();
    expect(await verdict()).toEqual({ tone: 'warn', text: `${serving()}; 1 object held back` });

    cluster.intercept = ({ resource }) => (resource === 'HTTPRoute' ? failure('forbidden', 'no') : undefined);
    cluster.cutWatches('HTTPRoute');
    await until('the failing watch', async () => /1 of \d+ watches failing/.test((await verdict()).text));

    await pod.remove();
    await until('the empty fleet', async () => (await verdict()).text.startsWith('There are no gateways'));
    expect((await verdict()).tone).toBe('bad');
  });

  it('alarms on an empty shared fleet only while a Gateway needs it', async () => {
    const { world, cluster, daemon, pod } = await shop();
    const verdict = () => expect.poll(async () => (await api(daemon, 'overview')).verdict, { timeout: 30_000 });
    await addTenant(world, 'red');
    await verdict().toEqual({ tone: 'good', text: '2 of 2 gateways in 2 fleets are up to date' });
    await pod.remove();
    await verdict().toEqual({ tone: 'bad', text: expect.stringContaining('no gateways in the shared fleet') });
    cluster.remove('Gateway', 'default', 'edge');
    await verdict().toEqual({ tone: 'good', text: expect.stringContaining('1 of 1 gateway serves') });
  });

  it('does not alarm on a standby, which pushes nothing', async () => {
    const { world } = await shop();
    const standby = await world.addReplica();
    await standby.ready();
    await expect
      .poll(async () => (await api(standby, 'overview')).verdict, { timeout: 10_000 })
      .toEqual({
        tone: 'good',
        text: expect.stringContaining('standby'),
      });
  });

  it('draws the routes that a guard without its Secret closes, and folds those that are alike', async () => {
    const auth = plugin('auth', 'key-auth', { configFrom: { secretKeyRef: { name: 'settings', key: 'config' } } });
    const routes = times(10, (i) => route(`guarded-${i}`, { plugins: 'auth' }));
    const { daemon } = await shop({}, [auth, ...routes]);
    const { culprits, radius } = await api(daemon, 'fallback');
    expect(culprits.items).toMatchObject([{ key: 'KongPlugin/default/auth', fate: 'dropped' }]);
    expect(radius.dependants).toEqual({ closed: 10 });
    expect(radius.edges).toContainEqual({ from: 'KongPlugin/default/auth', to: 'HTTPRoute/default/guarded-0' });
    expect(radius.nodes.filter(({ key }) => key?.startsWith('HTTPRoute'))).toHaveLength(6);
    expect(radius.nodes.filter(({ key }) => !key)).toMatchObject([{ fate: 'closed', folded: 4 }]);
  });

  it('finds an object by words, and tells its story', async () => {
    const { daemon, breakLimit } = await shop();
    await breakLimit();
    expect(await api(daemon, 'objects?q=route+CART')).toEqual({
      total: 1,
      items: [{ key: 'HTTPRoute/default/cart', fate: 'serving' }],
      page: 0,
      size: 50,
    });
    expect((await api(daemon, 'objects')).items[0]).toEqual({ key: 'KongPlugin/default/limit', fate: 'retained' });
    const cart = await api(daemon, 'object?key=HTTPRoute/default/cart');
    expect(cart.conditions).toContainEqual(expect.objectContaining({ type: 'Accepted', status: 'True' }));
    expect(cart.entities.items.map(({ section }) => section)).toEqual(expect.arrayContaining(['routes', 'plugins']));
    expect(cart.dependsOn).toContainEqual({ key: 'KongPlugin/default/limit', state: 'retained' });
  });

  it("finds a route by its path, host, plugin's type or Kong route's name", async () => {
    const { daemon } = await shop({}, [
      route('a', { path: '/billing/v2', hostnames: ['pay.shop.test'] }),
      ingress('b', { host: 'blog.test', paths: { '/posts': 'web' } }),
    ]);
    const found = async (q: string) =>
      (await api(daemon, `objects?q=${encodeURIComponent(q)}`)).items.map(({ key }) => key);
    const { entities } = await api(daemon, 'object?key=HTTPRoute/default/a');
    const { name } = entities.items.find(({ section }) => section === 'routes');
    for (const q of ['/billing', 'PAY.shop.test', name]) expect(await found(q), q).toEqual(['HTTPRoute/default/a']);
    for (const q of ['/posts', 'blog.test']) expect(await found(q), q).toEqual(['Ingress/default/b']);
    expect(await found('rate-limiting')).toEqual([
      'HTTPRoute/default/cart',
      'HTTPRoute/default/checkout',
      'KongPlugin/default/limit',
    ]);
  });

  it('finds what a URL leads to, the route that takes it first', async () => {
    const { daemon } = await shop({}, [route('all', { path: '/', backend: 'other' })]);
    for (const url of ['http://shop.test/cart/7?x=1', 'shop.test/cart/7']) {
      const { items } = await api(daemon, `objects?q=${encodeURIComponent(url)}`);
      expect(items.map(({ key }) => key)).toEqual([
        'HTTPRoute/default/cart',
        'HTTPRoute/default/all',
        'KongPlugin/default/limit',
        'Service/default/web',
      ]);
    }
    expect((await api(daemon, 'objects?q=http://')).total).toBe(0);
  });

  it('reaches every dependant, failing route and match through its pages', async () => {
    const routes = times(70, (i) => route(`guarded-${i}`, { plugins: 'auth' }));
    const { daemon } = await shop({}, [plugin('auth', 'key-auth', { config: { typo: 1 } }), ...routes]);
    const { nodes } = (await api(daemon, 'fallback')).radius;
    const unfold = encodeURIComponent(nodes.find(({ folded }) => folded).id);
    const keysIn = async (pageAt: (page: number) => Promise<{ items: { key: string }[] }>) =>
      [...(await pageAt(0)).items, ...(await pageAt(1)).items].map(({ key }) => key).sort();
    const all = routes.map(({ metadata }) => `HTTPRoute/default/${metadata.name}`).sort();
    const folded = await keysIn(
      async (page) => (await api(daemon, `fallback?unfold=${unfold}&unfoldPage=${page}`)).radius.unfolded,
    );
    expect(folded).toEqual(all.filter((key) => !nodes.some(({ id }) => id === key)));
    expect(await keysIn((page) => api(daemon, `failing?page=${page}`))).toEqual(all);
    expect(await keysIn((page) => api(daemon, `objects?q=guarded&page=${page}`))).toEqual(all);
  });

  it('names what is wrong with a question', async () => {
    const { daemon } = await shop({ assets });
    for (const [path, status, error] of [
      ['overview?at=yesterday', 400, '"at" must be a time'],
      ['overview?at=1&at=2', 400, '"at" must be a time'],
      ['object?key=cart', 400, '"key" must be Kind/namespace/name'],
      ['diff?from=1', 400, '"to" must be the number of a revision'],
      ['actor?name=nobody', 404, 'no actor nobody'],
      ['overview?at=1', 404, 'goes back only to'],
      ['diff?from=1&to=999', 404, 'Revision 999'],
    ] as const) {
      const reply = await daemon.get(`/api/${path}`);
      expect([reply.status, JSON.parse(reply.body).error], path).toEqual([status, expect.stringContaining(error)]);
    }
  });
});

describe('the past', () => {
  it('is replayed by a running daemon, with a timeline and a diff of two revisions', async () => {
    const { cluster, daemon, breakLimit } = await shop({ assets });
    const first = daemon.fleet().revision;
    await breakLimit();
    const broken = await api(daemon, 'overview');
    await until('time to pass', () => Date.now() > broken.at + 5);
    cluster.apply([limit({ minute: 7 }), route('search')]);
    await expectHolds(daemon, {});

    expect((await api(daemon, `overview?at=${broken.at}`)).verdict).toEqual(broken.verdict);
    expect(fatesOf(await api(daemon, `fallback?at=${broken.at}`))).toEqual({
      'KongPlugin/default/limit': 'retained',
      'HTTPRoute/default/cart': 'serving',
      'HTTPRoute/default/checkout': 'serving',
    });
    expect((await api(daemon, 'fallback')).culprits.total).toBe(0);

    const { lanes } = await api(daemon, 'timeline');
    expect(lanes.items.map(({ gateway }) => gateway)).toEqual([undefined, 'kong-1']);
    expect(lanes.items[0].marks).toContainEqual(expect.objectContaining({ kind: 'rejection' }));
    expect(lanes.items[1].marks).toContainEqual(expect.objectContaining({ kind: 'push' }));
    expect(lanes.items[1].spans.at(-1).state).toBe('serving');

    const { changes } = await api(daemon, `diff?from=${first}&to=${daemon.fleet().revision}`);
    expect(changes.items).toEqual(
      expect.arrayContaining([
        expect.objectContaining({ change: 'added', section: 'routes', owner: 'HTTPRoute/default/search' }),
        expect.objectContaining({ change: 'changed', fields: [{ path: 'config.minute', before: 500, after: 7 }] }),
      ]),
    );
  });

  it('says what to do when its thread cannot run, and the daemon goes on', async () => {
    const { daemon, world, cluster } = await shop({ assets: join(assets, 'nowhere') });
    const reply = await daemon.get(`/api/overview?at=${Date.now() - 1}`);
    expect(reply).toMatchObject({ status: 503, body: expect.stringContaining('lockstep replay --ui') });
    cluster.apply(route('later'));
    await world.answers('/later', 200);
  });
});

it('holds no secret in any answer, present or past', async () => {
  const [key, setting] = ['consumer-key-d41d8', 'header-value-9e107'];
  const fromSecret = { configFrom: { secretKeyRef: { name: 'settings', key: 'config' } } };
  const { daemon, breakLimit } = await shop({ assets }, [
    ...consumerWithKey('till', key),
    secret('settings', { config: JSON.stringify({ add: { headers: [`x-token:${setting}`] } }) }),
    plugin('stamp', 'request-transformer', fromSecret),
    route('stamped', { plugins: 'stamp' }),
  ]);
  await breakLimit({ minute: 'inline-value-3c59d' });
  await settled(daemon);
  const paths = [
    'overview?',
    'fallback?',
    'failing?',
    'timeline?',
    `diff?from=1&to=${daemon.fleet().revision}`,
    ...(await api(daemon, 'actors')).map(({ name }) => `actor?name=${encodeURIComponent(name)}`),
    ...(await api(daemon, 'objects')).items.map((object) => `object?key=${object.key}`),
  ];
  const at = Date.now() - 1;
  let said = '';
  for (const path of paths)
    for (const when of ['', `&at=${at}`]) said += JSON.stringify(await api(daemon, path + when));
  expect(said).toContain('keyauth_credentials');
  expect(said).toContain('request-transformer');
  for (const value of [key, setting, 'inline-value-3c59d']) {
    expect(said).not.toContain(value);
    expect(said).not.toContain(btoa(value));
  }
});

it('has every one of its routes in docs/inspector.md', async () => {
  const { daemon } = await shop();
  const app = fastify();
  const urls = new Set<string>();
  app.addHook('onRoute', ({ url }) => void urls.add(url));
  const demo = { actions: {}, requests: () => ({ good: 0, failed: 0 }), occupied: () => undefined };
  inspectorRoutes(app, { source: new ReplaySource(daemon.journal.recorder.recording()), assets, demo });
  daemon.journal.routes(app);
  await app.ready();
  const page = readFileSync(join(import.meta.dirname, '../../docs/inspector.md'), 'utf8');
  const routes = [...urls].filter((url) => url.startsWith('/api/')).map((url) => url.replace(/[:*].*/, ''));
  expect(routes).toContain('/api/overview');
  expect(routes.filter((url) => !new RegExp(`${url}[^a-z]`).test(page))).toEqual([]);
});
