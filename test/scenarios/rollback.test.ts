import { describe, expect, it } from 'vitest';
import { historyLines } from '../../src/cli/brake/text.ts';
import { makeCertificate } from '../support/certificates.ts';
import { sliceFor, until, type Replica } from '../support/daemon.ts';
import { consumerWithKey, createdNow, gateway, plugin, route, secret, times, tlsSecret } from '../support/manifests.ts';
import { Operator } from '../support/operator.ts';
import { answer, historySaved, holds, savedText, settled, stage, type StageOptions } from './stage.ts';

const expectSoon = <T>(read: () => T) => expect.poll(read, { timeout: 30_000 });

const OBJECTS = [
  route('api'),
  route('old'),
  route('shop', { plugins: 'auth' }),
  plugin('auth', 'key-auth'),
  ...consumerWithKey('alice', 'first-key'),
];

const globalAuth = (fields: object) => ({
  ...plugin('everywhere', 'key-auth', fields),
  kind: 'KongClusterPlugin',
  metadata: { name: 'everywhere', labels: { global: 'true' }, annotations: { 'kubernetes.io/ingress.class': 'kong' } },
});

async function start({ objects = [], ...options }: StageOptions = {}) {
  const staged = await stage({ ...options, objects: [...OBJECTS, ...objects] });
  const operator = new Operator(staged.cluster.port('operator'));
  const answers = () => Promise.all(['/api', '/new', '/old'].map((path) => answer(staged.world, path)));
  /** An edit, a creation and a deletion. */
  async function goWrong(): Promise<void> {
    staged.cluster.apply([route('api', { backend: 'other' }), route('new')]);
    staged.cluster.remove('HTTPRoute', 'default', 'old');
    await expectSoon(answers).toEqual(WRONG);
  }
  return { ...staged, operator, answers, goWrong, good: await operator.now() };
}

const GOOD = ['web', 404, 'web'];
const WRONG = ['other', 'web', 404];

describe('a rollback', () => {
  it('serves the objects as they were by the time it returns, and writes to none of them', async () => {
    const { world, cluster, operator, answers, goWrong, good } = await start();
    await goWrong();
    expect(await operator.rollback(good, { dryRun: true })).toMatch(/^Would roll back everything/);
    expect(await answers()).toEqual(WRONG);

    const said = await operator.rollback(good, { reason: 'api is down' });
    expect(await answers()).toEqual(GOOD);
    expect(said.split('\n').slice(1, -1)).toEqual([
      'HTTPRoute default/api changes',
      '  spec.rules[0].backendRefs[0].name: other -> web',
      'HTTPRoute default/new is not served',
      'HTTPRoute default/old is served',
    ]);
    const api = () => cluster.read('HTTPRoute', 'default', 'api') as any;
    expect(api().spec.rules[0].backendRefs[0].name).toBe('other');
    await expectSoon(() => api().status.parents[0].conditions).toContainEqual(
      expect.objectContaining({
        type: 'Programmed',
        status: 'Unknown',
        observedGeneration: 2,
        message: expect.stringMatching(/held by a rollback since .*: api is down$/),
      }),
    );

    cluster.apply(sliceFor('default', 'web', await world.addBackend('moved')));
    await expectSoon(() => answer(world, '/api')).toBe('moved');
    await operator.resume();
    await expectSoon(answers).toEqual(['other', 'moved', 404]);
    await expectSoon(() => JSON.stringify(api().status)).toContain('ConfiguredInGateway');
  });

  it('of one object leaves the others, and lets its fix through when that is resumed', async () => {
    const { cluster, operator, answers, goWrong, good } = await start();
    await goWrong();
    const api = { objects: ['HTTPRoute/default/api'] } as const;
    await operator.rollback(good, api);
    expect(await answers()).toEqual(['web', 'web', 404]);
    cluster.apply([route('old'), route('api', { path: '/new/api' })]);
    await expectSoon(answers).toEqual(['web', 'web', 'web']);
    await operator.resume(api);
    await expectSoon(answers).toEqual([404, 'web', 'web']);
  });

  it.for(['a restart', 'a failover'])('keeps a revoked key revoked, and outlives %s with no push', async (event) => {
    const { world, cluster, daemon, operator, answers, goWrong, good } = await start();
    const standby = event === 'a failover' ? await world.addReplica() : undefined;
    await standby?.ready();
    cluster.apply(secret('alice-key', { key: 'second-key' }, 'key-auth'));
    await goWrong();
    await operator.rollback(good);
    const keys = () => Promise.all(['first-key', 'second-key'].map((apikey) => answer(world, '/shop', { apikey })));
    expect(await keys()).toEqual([401, 'web']);

    await daemon.stop();
    cluster.remove('HTTPRoute', 'default', 'bystander');
    const next = standby ?? (await world.addReplica());
    await until('it to lead', () => next.view().leadership.leading);
    await settled(next);
    expect(next.requests('post')).toEqual([]);
    expect([...(await answers()), await answer(world, '/bystander')]).toEqual([...GOOD, 'web']);

    cluster.remove('KongConsumer', 'default', 'alice');
    await expectSoon(keys).toEqual([401, 401]);
    expect(savedText(world)).not.toMatch(/first-key|second-key/);
  });

  it('is possible just after a restart, over edits that no replica saw', async () => {
    const { world, cluster, daemon, operator, answers, good } = await start();
    cluster.apply(route('api', { backend: 'other' }));
    await expectSoon(() => answer(world, '/api')).toBe('other');
    await historySaved(daemon);
    await daemon.stop();
    cluster.apply(createdNow(route('new')));
    cluster.remove('HTTPRoute', 'default', 'old');
    await world.addReplica();
    await expectSoon(answers).toEqual(WRONG);
    await operator.rollback(good);
    expect(await answers()).toEqual(GOOD);
  });

  it('renews a certificate, and keeps one whose Secret is deleted', async () => {
    const pairs = await Promise.all(times(2, () => makeCertificate({ names: ['a.test'] })));
    const { world, cluster, daemon, operator, good } = await start({
      objects: [gateway({ 'a.test': 'pair' }), tlsSecret('pair', pairs[0]!)],
    });
    const inUse = ({ core }) => core.object('Secret/default/pair');
    await operator.rollback(good);
    cluster.apply(tlsSecret('pair', pairs[1]!));
    const { resourceVersion } = cluster.read('Secret', 'default', 'pair')!.metadata;
    await expectSoon(() => inUse(daemon)).toMatchObject({ version: resourceVersion, content: {} });
    await historySaved(daemon);
    expect(savedText(world)).not.toContain('PRIVATE KEY');

    cluster.remove('Secret', 'default', 'pair');
    await expectSoon(() => daemon.view().pause?.heldEdits).toEqual(['Secret/default/pair']);
    await historySaved(daemon);
    const next = await daemon.restart();
    await settled(next);
    expect(inUse(next)).toMatchObject({ version: resourceVersion });
    expect(next.requests('post')).toEqual([]);
    await operator.resume();
    await expectSoon(() => savedText(world)).not.toContain('PRIVATE KEY');
  });

  it.for([
    ['its annotation', [route('api', { plugins: 'auth' })], '*/api'],
    ['a new route beneath it', [route('admin', { path: '/api/admin', plugins: 'auth' })], '*/api/admin'],
    ['a plugin of another type', [plugin('auth', 'basic-auth')], '*/shop'],
  ] as const)('is refused if it takes off a guard that came by %s', async ([, edits, request]) => {
    const { cluster, daemon, operator, good } = await start();
    cluster.apply([...edits]);
    await expectSoon(async () => (await operator.history()).total).toBe(1);
    await expect(operator.rollback(good)).rejects.toThrow(
      new RegExp(`takes \\w+-auth off \\${request}: --allow-unguarded`),
    );
    expect(daemon.view().pause).toBeUndefined();
    expect(await operator.rollback(good, { allowUnguarded: true })).toContain(`${request} no longer needs`);
    expect(daemon.view().pause?.heldEdits).toHaveLength(1);
  });

  it.for([
    ['a route', [route('api', { plugins: 'auth' })], [route('api', { plugins: 'auth,typo', path: '/v2' })]],
    [
      'a global plugin',
      [globalAuth({})],
      [globalAuth({ configFrom: { secretKeyRef: { namespace: 'kong', name: 'none', key: 'a' } } })],
    ],
  ] as const)('is refused if it takes off the guard of %s that fallback retains', async ([, guarding, breaking]) => {
    const { world, cluster, daemon, operator, good } = await start();
    cluster.apply([...guarding]);
    await expectSoon(() => answer(world, '/api')).toBe(401);
    await settled(daemon);
    cluster.apply([...breaking]);
    await expectSoon(() => Object.values(holds(daemon))).toContain('retained');
    await expect(operator.rollback(good)).rejects.toThrow('takes key-auth off');
  });

  it('is refused if it takes a guard off a consumer', async () => {
    const ban = (disabled: boolean) => plugin('ban', 'request-termination', { disabled, config: { status_code: 403 } });
    const [alice] = consumerWithKey('alice', 'first-key').filter(({ kind }) => kind === 'KongConsumer') as any[];
    alice.metadata.annotations = { ...alice.metadata.annotations, 'konghq.com/plugins': 'ban' };
    const { world, cluster, operator, good } = await start({ objects: [ban(true), alice] });
    cluster.apply(ban(false));
    await expectSoon(() => answer(world, '/shop', { apikey: 'first-key' })).toBe(403);
    await expect(operator.rollback(good)).rejects.toThrow('takes request-termination off KongConsumer default/alice');
  });

  it('to a moment during an earlier one does not bring back what that one undid', async () => {
    const { cluster, operator, answers, goWrong, good } = await start();
    await goWrong();
    await operator.rollback(good, { objects: ['HTTPRoute/default/api'] });
    const later = await operator.now();
    cluster.apply(route('old'));
    await expectSoon(answers).toEqual(['web', 'web', 'web']);
    await operator.rollback(later);
    expect(await answers()).toEqual(['web', 'web', 404]);
  });

  it("has every key of a plugin's Secret that came into use after a restart", async () => {
    const settings = (name: string) => secret('settings', { a: '{}', b: JSON.stringify({ key_names: [name] }) });
    const using = (name: string, key: string) =>
      plugin(name, 'key-auth', { configFrom: { secretKeyRef: { name: 'settings', key } } });
    const { world, cluster, daemon, operator } = await start({ objects: [settings('good'), using('auth', 'a')] });
    await historySaved(daemon);
    let leader = await daemon.restart();
    await historySaved(leader);
    cluster.apply([using('second', 'b'), route('api', { plugins: 'second' })]);
    await expectSoon(() => answer(world, '/api', { good: 'first-key' })).toBe('web');
    const good = await operator.now();
    cluster.apply(settings('wrong'));
    await expectSoon(() => answer(world, '/api', { good: 'first-key' })).toBe(401);
    await historySaved(leader);
    leader = await leader.restart();
    await operator.rollback(good);
    expect(await answer(world, '/api', { good: 'first-key' })).toBe('web');
  });

  it('waits for the workers of a node that describes itself only after the order', async () => {
    const { world, daemon, operator, answers, goWrong, good } = await start();
    await goWrong();
    await historySaved(daemon);
    await daemon.stop();
    let mayConfirm = false;
    const after =
      (holds: () => boolean, call) =>
      (...args) =>
        until('the call to be let through', holds).then(() => call(...args));
    const next: Replica = await world.addReplica({
      wrapKong: (port) =>
        Object.assign(port, {
          describe: after(() => world.replicas.at(-1)?.view().pause !== undefined, port.describe.bind(port)),
          confirm: after(() => mayConfirm || next.requests('post').length === 0, port.confirm.bind(port)),
        }),
    });
    let returned = false;
    const rolling = operator.rollback(good).then(() => (returned = true));
    await until('a push', () => next.requests('confirm').length > 0);
    for (const _ of times(3, String)) await operator.history();
    expect(returned).toBe(false);
    mayConfirm = true;
    await rolling;
    expect(await answers()).toEqual(GOOD);
  });

  it('saves a page again that someone deletes, and holds edits still if all are lost', async () => {
    const { world, cluster, daemon, operator, answers, goWrong, good } = await start();
    await goWrong();
    await operator.rollback(good);
    cluster.remove('Secret', 'kong', 'lockstep-brake');
    await expectSoon(() => savedText(world)).toContain('HTTPRoute/default/old');
    await operator.rollback(await operator.now());
    await daemon.stop();
    cluster.remove('Secret', 'kong', 'lockstep-brake');
    const next = await world.addReplica();
    await expectSoon(answers).toEqual(WRONG);
    await historySaved(next);
    cluster.apply(route('old'));
    await expectSoon(() => next.view().pause?.heldEdits).toEqual(['HTTPRoute/default/old']);
  });

  it("is not refused for a guard's earlier settings, or for requests that it leaves without a route", async () => {
    const { world, cluster, operator, good } = await start();
    cluster.apply([
      plugin('auth', 'key-auth', { config: { key_names: ['token'] } }),
      route('new', { plugins: 'auth' }),
    ]);
    await expectSoon(() => answer(world, '/shop', { token: 'first-key' })).toBe('web');
    await operator.rollback(good);
    expect([await answer(world, '/shop', { apikey: 'first-key' }), await answer(world, '/new')]).toEqual(['web', 404]);
  });

  it('is refused beyond the history, and for an object that never was', async () => {
    const { daemon, operator, good } = await start();
    await expect(operator.rollback({ ageMs: 600_000 })).rejects.toThrow(/beyond the history: it begins at \d{4}/);
    await expect(operator.rollback({ number: 99 })).rejects.toThrow('there is no change 99');
    await expect(operator.rollback({ at: Date.now() + 60_000 })).rejects.toThrow('yet to come');
    await expect(operator.rollback(good, { objects: ['HTTPRoute/default/typo'] })).rejects.toThrow('default/typo');
    expect(daemon.view().pause).toBeUndefined();
  });

  it('is not limited to what one Secret holds', async () => {
    const noise = (): string => times(400, () => crypto.randomUUID()).join('');
    const large = (text: string) =>
      times(150, (i) => plugin(`large-${i}`, 'cors', { config: { headers: [text + noise()] } }));
    const { cluster, daemon, operator, good } = await start({ objects: large('before') });
    cluster.apply(large('after'));
    await expectSoon(async () => (await operator.history()).total).toBe(150);
    await operator.rollback(good);
    await historySaved(daemon);
    const next = await daemon.restart();
    await settled(next);
    expect(next.view().pause?.heldEdits).toHaveLength(150);
    expect(next.view().weaknesses).toEqual([]);
    const pages = cluster.all('Secret').flatMap((one: any) => one.data?.['history.json.gz'] ?? []);
    expect(Buffer.from(pages.join(''), 'utf8').length).toBeGreaterThan(2 * 2 ** 20);
  });
});

it('the history names the object, the fields, the writer and when each version served', async () => {
  const { world, cluster, daemon, operator } = await start({ objects: [route('blog', { hostnames: ['blog.test'] })] });
  const written = (object, manager: string) => {
    const managedFields = [
      { manager, time: '2026-01-02T00:00:00Z' },
      { manager: 'earlier', time: '2026-01-01T00:00:00Z' },
      { manager: 'lockstep', time: '2026-01-03T00:00:00Z', subresource: 'status' },
    ];
    return { ...object, metadata: { ...object.metadata, managedFields } };
  };
  for (const [backend, manager] of [
    ['other', 'helm'],
    ['web', 'kubectl-edit'],
  ] as const) {
    cluster.apply(written(route('blog', { hostnames: ['blog.test'], backend }), manager));
    await expectSoon(() => answer(world, '/blog', { host: 'blog.test' })).toBe(backend);
    await settled(daemon);
  }
  cluster.apply([
    route('blog', { hostnames: ['blog.test'], match: { headers: [{ name: 'token', value: 'hush' }] } }),
    route('news', { hostnames: ['news.test'] }),
    plugin('auth', 'key-auth', { config: { realm: 'hush' } }),
  ]);
  await expectSoon(async () => (await operator.history()).total).toBe(5);

  const { changes } = await operator.history({ objects: ['HTTPRoute/default/blog'] });
  const [, newer, older] = changes;
  expect(newer).toMatchObject({
    manager: 'kubectl-edit',
    fields: ['spec.rules[0].backendRefs[0].name: other -> web'],
  });
  expect(older).toMatchObject({ manager: 'helm', inEffect: false, servedUntil: newer!.servedAt });
  expect(older!.servedAt).toBeGreaterThanOrEqual(older!.at);

  const names = async (filter) => (await operator.history(filter)).changes.map(({ key }) => key.split('/')[2]).sort();
  // The plugin is on a route for every host.
  expect(await names({ host: 'news.test' })).toEqual(['auth', 'news']);
  expect(await names({ namespaces: ['elsewhere'] })).toEqual([]);
  const text = historyLines(await operator.history(), {
    type: 'history',
    namespaces: ['default'],
    objects: [],
    limit: 9,
  }).join('\n');
  expect(text).toMatch(/^1 {2}\S+Z {2}HTTPRoute default\/blog edited by helm \(served from \d\d:\d\d:\d\d to /m);
  expect(text).not.toContain('hush');
  expect(text).toMatch(/lockstep rollback --to 4 --namespace default$/);
});
