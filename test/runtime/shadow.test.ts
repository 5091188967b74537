import { describe, expect, it } from 'vitest';
import { alternativesOf, spell } from '../../src/model/expression.ts';
import { normalizeRoutes } from '../../src/runtime/shadow/normalize.ts';
import { ROUTER_FLAVORS } from '../../src/sandbox/gateway/options.ts';
import { lockstep } from '../journal/terminal.ts';
import { request, until, World, type Replica } from '../support/daemon.ts';
import { consumerWithKey, FOUNDATION, ingress, plugin, route, rule } from '../support/manifests.ts';

const limit = (minute: number) => plugin('limit', 'rate-limiting', { config: { minute, policy: 'local' } });
const token = (value: string) => plugin('token', 'request-transformer', { config: { add: { headers: [value] } } });

const CALLS = {
  ...route('calls').spec,
  hostnames: ['calls.test'],
  rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
};

async function reportOnce(shadow: Replica, counts: object) {
  const read = async () => JSON.parse((await shadow.get('/api/shadow')).body);
  await expect.poll(read, { timeout: 30_000 }).toMatchObject({ counts });
  return read();
}

describe('--shadow', () => {
  it.each([
    ['traditional', ['http'], ['http', 'https']],
    ['traditional_compatible', ['grpc'], ['grpc', 'grpcs']],
    ['traditional', ['https'], ['https']],
    ['expressions', ['http'], ['http']],
  ] as const)('knows that under %s a route for %j takes %j', (flavor, protocols, taken) => {
    const [read] = normalizeRoutes({ routes: [{ id: 'one', paths: ['/'], protocols }] }, new Map(), flavor);
    expect(read?.traits['protocols']).toEqual(taken);
  });

  it.each(ROUTER_FLAVORS)(
    'tells what would become of each route that a %s router serves, and changes nothing',
    async (flavor) => {
      const world = new World();
      await Promise.all([world.addBackend('web'), world.addBackend('other')]);
      world.cluster.apply([
        ...FOUNDATION,
        ...consumerWithKey('till', 'hunter1'),
        plugin('auth', 'key-auth'),
        limit(5),
        token('token:hunter2'),
        route('same', { plugins: 'auth', hostnames: ['shop.test'] }),
        route('limited', { plugins: 'limit,token' }),
        { ...route('calls'), kind: 'GRPCRoute', spec: CALLS },
        ...['moved', 'guarded', 'dropped'].map((name) => route(name)),
      ]);
      const { gateway } = await world.addTestPod({ flavor });
      const incumbent = await world.addReplica();
      await world.answers('/dropped', 200);
      await world.podsReady();
      await incumbent.stop();
      const hash = async () => JSON.parse((await request(`${gateway.statusUrl}/status`)).body).configuration_hash;
      const served = await hash();

      const shadow = await world.addReplica({ flags: { shadow: 'true' } });
      await shadow.ready();
      await reportOnce(shadow, { added: 0, changed: 0, closed: 0, removed: 0, unchanged: 5 });

      world.cluster.apply([
        limit(6),
        token('token:hunter3'),
        route('moved', { backend: 'other' }),
        route('guarded', { plugins: 'typo' }),
        route('fresh'),
      ]);
      world.cluster.remove('HTTPRoute', 'default', 'dropped');
      const report = await reportOnce(shadow, { added: 1, changed: 2, closed: 1, removed: 1, unchanged: 1 });
      expect(report.routes).toMatchObject([
        { change: 'removed', object: 'HTTPRoute/default/dropped' },
        { change: 'added', object: 'HTTPRoute/default/fresh' },
        { change: 'closed', object: 'HTTPRoute/default/guarded', why: expect.stringContaining('typo') },
        {
          change: 'changed',
          differences: [
            { what: 'plugin rate-limiting: config.minute' },
            { what: 'plugin request-transformer: config.add' },
          ],
        },
        { change: 'changed', object: 'HTTPRoute/default/moved', differences: [{ what: 'targets' }] },
      ]);
      await until('the log line', () => shadow.logs.some(({ msg }) => /guarded.* would be closed: .*typo/.test(msg)));

      const metrics = (await shadow.get('/metrics')).body;
      expect(metrics).toContain('lockstep_shadow_routes{change="changed"} 2');
      expect(metrics).not.toMatch(/^ingress_controller_configuration_push_count/m);
      expect(JSON.stringify([report, shadow.logs])).not.toContain('hunter');
      expect(await hash()).toBe(served);
      expect(world.cluster.writes.filter(({ client }) => client === shadow.name)).toEqual([]);
    },
  );

  it.each([['status'], ['trace', 'shop.test/open'], ['explain', 'HTTPRoute/default/open']])(
    'has %s say that a shadow answers',
    async (...command) => {
      const world = new World();
      world.cluster.apply([...FOUNDATION, route('open')]);
      await world.addTestPod({ flavor: 'expressions' });
      const shadow = await world.addReplica({ flags: { shadow: 'true' } });
      await shadow.ready();
      const { stderr } = await lockstep(...command, `--url=${shadow.urls.inspector}`);
      expect(stderr).toMatch(/^This is a shadow: it pushes nothing/);
    },
  );

  it('names each input that would close because it asks for a guard', async () => {
    const world = new World();
    await world.addBackend('web');
    world.cluster.apply([...FOUNDATION, plugin('auth', 'key-auth'), route('open')]);
    await world.addTestPod({ flavor: 'expressions' });
    const incumbent = await world.addReplica();
    await world.podsReady();
    await incumbent.stop();

    const query = { match: { queryParams: [{ type: 'Exact', name: 'debug-mode', value: 'on' }] } };
    world.cluster.apply([
      ingress('a', { annotations: { plugins: 'auth', methods: 'GET POST' } }),
      ingress('b', { annotations: { plugins: 'auth' }, paths: { 'ImplementationSpecific /~/b/(?!health)': 'web' } }),
      ingress('c', { annotations: { 'nginx.ingress.kubernetes.io/auth-type': 'basic' } }),
      ingress('d', { annotations: { plugin: 'auth' } }),
      route('e', { plugins: 'auth', rules: [rule({ path: '/e', ...query })] }),
    ]);
    const { routes } = await reportOnce(await world.addReplica({ flags: { shadow: 'true' } }), { closed: 5 });
    expect(routes.map(({ why }) => why)).toEqual(
      ['methods', 'look-around', 'auth-type', 'konghq.com/plugin]', 'debug-mode'].map((cause) =>
        expect.stringContaining(cause),
      ),
    );
  });

  it('says why there is no comparison, and opens no readiness gate', async () => {
    const world = new World();
    world.cluster.apply([...FOUNDATION, route('shop')]);
    const shadow = await world.addReplica({ flags: { shadow: 'true' } });
    await until('a reason', async () => (await shadow.get('/api/shadow')).body.includes('no gateway answers'));
    const pod = await world.addPod();
    await reportOnce(shadow, { unchanged: 0, removed: 0 });
    expect(pod.ready).toBe(false);
    expect(world.cluster.writes.filter(({ client }) => client === shadow.name)).toEqual([]);
  });

  it('tells expressions apart by what they match, not by how they are written', () => {
    const meaning = (expression: string) => spell(alternativesOf(expression));
    const plain = meaning('http.host == "a.test" && (http.path == "/a" || http.path ^= "/a/")');
    expect(meaning('((http.path ^= r#"/a/"#) || (http.path == "/a")) && (lower(http.host) == "a.test")')).toEqual(
      plain,
    );
    expect(meaning('(http.host == "a.test" && http.path == "/a") || http.path ^= "/a/"')).not.toEqual(plain);
  });
});
