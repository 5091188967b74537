import { describe, expect, it } from 'vitest';
import { ALL_KINDS } from '../../src/model/kinds.ts';
import type { Kind } from '../../src/model/kinds.ts';
import { makeCertificate } from '../support/certificates.ts';
import { sliceFor, until } from '../support/daemon.ts';
import {
  authority,
  clusterPlugin,
  consumer,
  consumerWithKey,
  gateway,
  GATEWAY_CLASS,
  ingress,
  plugin,
  route,
  rule,
  secret,
  service,
  tlsSecret,
  upstreamPolicy,
  vault,
} from '../support/manifests.ts';
import { answer, culprits, emptyStage, expectFlow, expectHolds, settled, stage } from './stage.ts';
import type { Stage } from './stage.ts';

const BAD_REGEX = '~/(unclosed';
const goodLimit = plugin('limit', 'rate-limiting', { config: { minute: 1000, policy: 'local' } });
const badLimit = plugin('limit', 'rate-limiting', { config: { minute: 'five' } });
const auth = plugin('auth', 'key-auth');
const badAuth = plugin('auth', 'key-auth', { config: { key_names: 7 } });
const catchAll = route('catch-all', { path: '/', backend: 'other' });
const fromSecret = plugin('auth', 'key-auth', { configFrom: { secretKeyRef: { name: 'auth', key: 'config' } } });

describe('an object with an earlier accepted version', () => {
  it("serves that version with today's endpoints, until it is mended (F12, F18, F19)", async () => {
    const staged = await stage({ objects: [route('shop', { plugins: 'limit' }), goodLimit] });
    const { world, cluster, daemon } = staged;
    cluster.apply(badLimit);
    await expectHolds(daemon, { 'KongPlugin/default/limit': 'retained' });
    expect((await world.ask('/shop'))[0]?.headers['x-ratelimit-limit-minute']).toBe('1000');
    await expectFlow(staged);

    const posts = daemon.requests('post').length;
    cluster.apply(sliceFor('default', 'web', await world.addBackend('moved')));
    await until('the new endpoint', async () => (await answer(world, '/shop')) === 'moved');
    await settled(daemon);
    expect(daemon.requests('post')).toHaveLength(posts + 1);
    expect(daemon.notes('push-rejected')).toEqual([]);

    cluster.apply(goodLimit);
    await expectHolds(daemon, {});
    expect(daemon.fleet().isolating).toBe('nominal');
  });

  it('is closed instead under --fallback=exclude', async () => {
    const { world, cluster, daemon } = await stage({
      objects: [route('shop', { plugins: 'limit' }), goodLimit],
      flags: { fallback: 'exclude' },
    });
    cluster.apply(badLimit);
    await expectHolds(daemon, { 'KongPlugin/default/limit': 'closed', 'HTTPRoute/default/shop': 'closed' });
    expect(await answer(world, '/shop')).toBe(500);
  });

  it('is closed when that version lacks a guard now asked for', async () => {
    const { world, cluster, daemon } = await stage({ objects: [route('shop'), badAuth] });
    cluster.apply(route('shop', { plugins: 'auth' }));
    await expectHolds(daemon, { 'KongPlugin/default/auth': 'closed', 'HTTPRoute/default/shop': 'closed' });
    expect(await answer(world, '/shop')).toBe(500);
  });

  it('is closed when one more of its matches now asks for the guard', async () => {
    const rules = (extension?: string) => [rule({ path: '/a', extension: 'auth' }), rule({ path: '/b', extension })];
    const { world, cluster, daemon } = await stage({ objects: [route('shop', { rules: rules() }), auth] });
    cluster.apply(route('shop', { rules: [...rules('auth'), rule({ path: BAD_REGEX })] }));
    await expectHolds(daemon, { 'HTTPRoute/default/shop': 'closed' });
    expect(await answer(world, '/b')).not.toBe('web');
  });

  it('is not brought back once it was deleted', async () => {
    const { world, cluster, daemon } = await stage({ objects: [route('shop')] });
    cluster.remove('HTTPRoute', 'default', 'shop');
    cluster.apply(route('shop', { path: BAD_REGEX }));
    await expectHolds(daemon, { 'HTTPRoute/default/shop': 'closed' });
    expect(await answer(world, '/shop')).toBe(404);
  });

  it('does not keep a replaced credential', async () => {
    const { world, cluster, daemon } = await stage({
      objects: [route('shop', { plugins: 'auth' }), auth, ...consumerWithKey('alice', 'old')],
    });
    expect(await answer(world, '/shop', { apikey: 'old' })).toBe('web');
    cluster.apply(secret('alice-key', { kee: 'new' }, 'key-auth'));
    await world.answers('/shop', 401, { apikey: 'old' });
    expect(culprits(daemon)).toEqual(['Secret/default/alice-key']);
  });
});

describe('a route with no earlier version', () => {
  it.each(['32', '0'])('is closed, so that traffic cannot slip to a broader route (--vet-limit=%s)', async (limit) => {
    const staged = await stage({ objects: [catchAll], flags: { 'vet-limit': limit } });
    staged.cluster.apply([route('shop', { plugins: 'auth' }), badAuth]);
    await expectHolds(staged.daemon, { 'KongPlugin/default/auth': 'closed', 'HTTPRoute/default/shop': 'closed' });
    expect(await answer(staged.world, '/shop')).toBe(500);
    expect(staged.daemon.notes('push-rejected')).toHaveLength(limit === '0' ? 1 : 0);
    expect(staged.daemon.fleet().holds[0]?.faults).toMatchObject([
      { culprit: 'KongPlugin/default/auth', field: 'config.key_names' },
    ]);
  });

  it.each(['expressions', 'traditional'] as const)(
    'drops only the match that is itself invalid (%s)',
    async (flavor) => {
      const objects = [catchAll, route('shop', { rules: [rule({ path: '/shop' }), rule({ path: '~/a{2,1}' })] })];
      const { world, daemon } = await stage({ objects, flavor });
      await expectHolds(daemon, { 'HTTPRoute/default/shop': 'closed' });
      expect(await answer(world, '/shop')).not.toBe('other');
      expect(await answer(world, '/aa')).toBe('other');
    },
  );

  it('only loses a broken logging plugin', async () => {
    const { world, daemon } = await stage({ objects: [route('shop', { plugins: 'log' }), plugin('log', 'http-log')] });
    await expectHolds(daemon, { 'KongPlugin/default/log': 'closed' });
    expect(await answer(world, '/shop')).toBe('web');
  });
});

describe('a missing plugin or Secret (F17)', () => {
  const objects = [catchAll, route('shop', { plugins: 'auth' }), fromSecret, secret('auth', { config: '{}' })];

  it.each(['KongPlugin', 'Secret'] as const)(
    'leaves what was served for the settle time, then closes: %s',
    async (kind) => {
      const { world, cluster, daemon } = await stage({ objects, flags: { 'settle-time': '2s' } });
      cluster.remove(kind, 'default', 'auth');
      const seen = new Set();
      await until('the route to close', async () => seen.add(await answer(world, '/shop')).has(500));
      seen.delete(503);
      expect([...seen]).toEqual([401, 500]);
      cluster.apply(objects);
      await expectHolds(daemon, {});
      expect(await answer(world, '/shop')).toBe(401);
    },
  );

  it('keeps a new route out until then', async () => {
    const { world, cluster, daemon } = await stage();
    cluster.apply(route('shop', { plugins: 'auth' }));
    await expectHolds(daemon, { 'HTTPRoute/default/shop': 'waiting' });
    expect(await answer(world, '/shop')).toBe(404);
  });

  it('closes at once on a fresh start', async () => {
    const { world } = await stage({ objects: objects.slice(0, 2) });
    expect(await answer(world, '/shop')).toBe(500);
  });

  it('is ignored with --on-missing-plugin=ignore', async () => {
    const { world } = await stage({ objects: objects.slice(0, 2), flags: { 'on-missing-plugin': 'ignore' } });
    expect(await answer(world, '/shop')).toBe('web');
  });
});

describe('consumers', () => {
  const objects = [route('shop', { plugins: 'auth' }), auth, ...consumerWithKey('alice', 'first')];

  it.each([
    ['name', consumerWithKey('rival/alice', 'second'), 'second'],
    ['key', consumerWithKey('rival/bob', 'first'), 'first'],
  ])('with one %s: the older keeps working, and deleting it promotes the newer (F13)', async (_, rival, key) => {
    const { world, cluster, daemon } = await stage({
      objects: [...objects, ...rival],
      flags: { 'trusted-namespaces': 'rival' },
    });
    expect(await answer(world, '/shop', { apikey: 'first' })).toBe('web');
    expect(await answer(world, '/shop', { apikey: 'second' })).toBe(401);
    expect(
      [...daemon.notes('held').map(({ hold }) => hold.key), ...daemon.notes('warning').map((note) => note.key)].join(),
    ).toMatch(/^(\w+\/rival\/[\w-]+,?)+$/);
    cluster.remove('KongConsumer', 'default', 'alice');
    await until('the deletion', () => !daemon.core.object('KongConsumer/default/alice'));
    await expectHolds(daemon, {});
    expect(await answer(world, '/shop', { apikey: key })).toBe('web');
    expect(daemon.notes('push-rejected')).toEqual([]);
  });

  it('lose their credentials with a broken guard', async () => {
    const fence = plugin('fence', 'ip-restriction', { config: { allow: ['nonsense'] } });
    const { world } = await stage({
      objects: [...objects, fence, ...consumerWithKey('bob', 'second', { plugins: 'fence' })],
    });
    expect(await answer(world, '/shop', { apikey: 'second' })).toBe(401);
    expect(await answer(world, '/shop', { apikey: 'first' })).toBe('web');
  });
});

describe('a broken global plugin', () => {
  const good = clusterPlugin('gate', 'key-auth', {}, true);
  const bad = clusterPlugin('gate', 'key-auth', { config: { key_names: 7 } }, true);

  it('that was never in effect is left out with a warning, also after a restart', async () => {
    const staged = await stage();
    staged.cluster.apply(bad);
    await expectHolds(staged.daemon, { 'KongClusterPlugin//gate': 'closed' });
    expect(
      staged.daemon.logs.some(
        ({ level, msg }) => level !== 'info' && level !== 'debug' && String(msg).includes('gate'),
      ),
    ).toBe(true);
    await until('the ledger', () =>
      JSON.stringify(staged.cluster.read('ConfigMap', 'kong', 'lockstep-ledger')).includes('key_names'),
    );
    await expectFlow({ ...staged, daemon: await staged.daemon.restart() });
  });

  it('that was in effect is retained, even under --fallback=exclude', async () => {
    const { world, cluster, daemon } = await stage({ objects: [good], flags: { fallback: 'exclude' } });
    cluster.apply(bad);
    await expectHolds(daemon, { 'KongClusterPlugin//gate': 'retained' });
    expect(await answer(world, '/bystander')).toBe(401);
  });

  it('of unknown history holds pushes, until it is mended', async () => {
    const world = await emptyStage([bad]);
    const pod = await world.addTestPod({ flavor: 'expressions' });
    const daemon = await world.addReplica();
    await until('pushes to be held', () => daemon.fleet().pushesHeld?.includes('KongClusterPlugin gate'));
    await daemon.ready();
    expect(daemon.notes('pushed')).toEqual([]);
    expect(pod.ready).toBe(false);
    world.cluster.apply(good);
    await world.answers('/bystander', 401);
  });
});

describe('every kind', () => {
  const misshapen = (object, fields) => ({ ...object, ...fields });
  const grant = (spec) => ({
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind: 'ReferenceGrant',
    metadata: { namespace: 'far', name: 'grant' },
    spec,
  });
  const call = (method) =>
    route('calls', {
      kind: 'GRPCRoute',
      parent: 'grpc',
      rules: [{ matches: [{ method }], backendRefs: [{ name: 'web', port: 80 }] }],
    });

  const ofGatewayApi = (kind, name, spec) => ({
    apiVersion: 'gateway.networking.k8s.io/v1',
    kind,
    metadata: { namespace: 'default', name },
    spec,
  });
  /** The route first serves, and then is edited so that it cannot be read. */
  const streamCase =
    (kind, listener) =>
    async ({ cluster, daemon }: Stage) => {
      const listeners = [{ name: 'stream', port: 9000, ...listener }];
      const spec = { parentRefs: [{ name: 'streams' }], hostnames: ['a.test'] };
      cluster.apply([
        ofGatewayApi('Gateway', 'streams', { gatewayClassName: 'kong', listeners }),
        ofGatewayApi(kind, 'stream', { ...spec, rules: [{ backendRefs: [{ name: 'web', port: 80 }] }] }),
      ]);
      await until('it to arrive', () => daemon.core.object(`${kind as Kind}/default/stream`));
      await settled(daemon);
      cluster.apply(ofGatewayApi(kind, 'stream', { ...spec, rules: 7 }));
      await expectHolds(daemon, { [`${kind}/default/stream`]: 'retained' });
    };

  /** Breaks an object of the kind, and checks what that alone comes to. */
  const cases: Record<Kind, (staged: Stage) => Promise<void>> = {
    async HTTPRoute({ cluster, daemon, world }) {
      cluster.apply(route('bystander', { path: BAD_REGEX }));
      await expectHolds(daemon, { 'HTTPRoute/default/bystander': 'retained' });
      expect(await answer(world, '/bystander')).toBe('web');
    },
    async GRPCRoute({ cluster, daemon }) {
      const listeners = [{ name: 'grpc', port: 80, protocol: 'HTTP', hostname: 'grpc.test' }];
      cluster.apply(
        misshapen(gateway(), {
          metadata: { namespace: 'default', name: 'grpc' },
          spec: { gatewayClassName: 'kong', listeners },
        }),
      );
      cluster.apply(call({ type: 'RegularExpression', service: '(unclosed' }));
      await expectHolds(daemon, { 'GRPCRoute/default/calls': 'closed' });
    },
    TCPRoute: streamCase('TCPRoute', { protocol: 'TCP' }),
    TLSRoute: streamCase('TLSRoute', { protocol: 'TLS', tls: { mode: 'Passthrough' } }),
    UDPRoute: streamCase('UDPRoute', { protocol: 'UDP' }),
    async BackendTLSPolicy({ cluster, daemon, world }) {
      const validation = { hostname: 'other.test', caCertificateRefs: [{ kind: 'ConfigMap', name: 'absent' }] };
      cluster.apply([
        ofGatewayApi('BackendTLSPolicy', 'other', { targetRefs: [{ kind: 'Service', name: 'other' }], validation }),
        route('shop', { backend: 'other' }),
      ]);
      await expectHolds(daemon, { 'BackendTLSPolicy/default/other': 'closed' });
      expect(await answer(world, '/shop')).toBe(500);
    },
    async ListenerSet({ cluster, daemon }) {
      const edge = gateway();
      const twice = { name: 'twice', port: 80, protocol: 'HTTP', hostname: 'set.test' };
      cluster.apply([
        misshapen(edge, { spec: { ...edge.spec, allowedListeners: { namespaces: { from: 'Same' } } } }),
        ofGatewayApi('ListenerSet', 'set', { parentRef: { name: 'edge' }, listeners: [twice, twice] }),
      ]);
      await expectHolds(daemon, { 'ListenerSet/default/set': 'closed' });
    },
    async Service({ cluster, daemon, world }) {
      cluster.apply([service('odd', { 'konghq.com/plugins': 'auth' }), badAuth, route('shop', { backend: 'odd' })]);
      await expectHolds(daemon, {
        'KongPlugin/default/auth': 'closed',
        'Service/default/odd': 'closed',
        'HTTPRoute/default/shop': 'closed',
      });
      expect(await answer(world, '/shop')).toBe(500);
    },
    async EndpointSlice({ cluster, world }) {
      cluster.apply([
        sliceFor('default', 'other', { address: 'not an address', port: 80 }),
        route('shop', { backend: 'other' }),
      ]);
      await world.answers('/shop', 503);
    },
    async Secret({ cluster, daemon }) {
      const [one, another] = await Promise.all([
        makeCertificate({ names: ['a.test'] }),
        makeCertificate({ names: ['a.test'] }),
      ]);
      cluster.apply([gateway({ 'a.test': 'tls' }), tlsSecret('tls', { cert: one.cert, key: another.key })]);
      await expectHolds(daemon, { 'Secret/default/tls': 'closed' });
    },
    async KongPlugin({ cluster, daemon }) {
      cluster.apply([plugin('typo', 'no-such-plugin'), route('shop', { extension: 'typo' })]);
      await expectHolds(daemon, { 'KongPlugin/default/typo': 'closed', 'HTTPRoute/default/shop': 'closed' });
    },
    async KongClusterPlugin({ cluster, daemon }) {
      cluster.apply([clusterPlugin('typo', 'no-such-plugin'), route('shop', { plugins: 'typo' })]);
      await expectHolds(daemon, { 'KongClusterPlugin//typo': 'closed', 'HTTPRoute/default/shop': 'closed' });
    },
    async KongConsumer({ cluster, daemon }) {
      cluster.apply(consumer('nameless', { username: undefined, credentials: [] }));
      await expectHolds(daemon, { 'KongConsumer/default/nameless': 'closed' });
    },
    async Gateway({ cluster, daemon }) {
      cluster.apply(misshapen(gateway(), { spec: { gatewayClassName: 'kong', listeners: 7 } }));
      await expectHolds(daemon, { 'Gateway/default/edge': 'retained' });
    },
    async GatewayClass({ cluster, daemon }) {
      cluster.apply(misshapen(GATEWAY_CLASS, { metadata: { name: 'odd' }, spec: { controllerName: 7 } }));
      await until('it to be refused', () => daemon.core.object('GatewayClass//odd')?.defect);
    },
    async ReferenceGrant({ cluster, world }) {
      await world.addBackend('remote', 'far');
      const far = { ...rule({ path: '/shop' }), backendRefs: [{ namespace: 'far', name: 'remote', port: 80 }] };
      cluster.apply([grant({ from: 7, to: [{ group: '', kind: 'Service' }] }), route('shop', { rules: [far] })]);
      await world.answers('/shop', 500);
    },
    async Namespace({ cluster, daemon }) {
      cluster.apply({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: 'odd', labels: 7 } });
      await until('it to be seen', () => daemon.core.object('Namespace//odd'));
    },
    async Ingress({ cluster, daemon, world }) {
      const paths = {
        '/shop': 'web',
        'ImplementationSpecific /~/a{2,1}': 'web',
        'ImplementationSpecific /~/z+': 'web',
      };
      cluster.apply([catchAll, ingress('shop', { paths })]);
      await expectHolds(daemon, { 'Ingress/default/shop': 'closed' });
      const answers = await Promise.all(['/shop', '/zz', '/aa'].map((path) => answer(world, path)));
      expect(answers).toEqual([500, 500, 'other']);
    },
    async IngressClassParameters({ cluster, daemon, world }) {
      const [apiGroup, kind] = ['configuration.konghq.com', 'IngressClassParameters'];
      const metadata = { namespace: 'default', name: 'odd' };
      const spec = { parameters: { apiGroup, kind, ...metadata } };
      cluster.apply([
        { apiVersion: `${apiGroup}/v1alpha1`, kind, metadata, spec: { serviceUpstream: 7 } },
        { apiVersion: 'networking.k8s.io/v1', kind: 'IngressClass', metadata: { name: 'kong' }, spec },
        ingress('shop'),
      ]);
      await world.answers('/shop', 200);
      expect(daemon.notes('warning').at(-1)?.warning.message).toContain('spec.serviceUpstream');
    },
    async ConfigMap({ cluster, daemon }) {
      cluster.apply(authority('ConfigMap', 'root', 'garbage', crypto.randomUUID()));
      await expectHolds(daemon, { 'ConfigMap/default/root': 'closed' });
    },
    async KongUpstreamPolicy({ cluster, daemon, world }) {
      cluster.apply([service('web', { 'konghq.com/upstream-policy': 'few' }), upstreamPolicy('few', { slots: 1 })]);
      await expectHolds(daemon, { 'KongUpstreamPolicy/default/few': 'closed' });
      expect(await answer(world, '/bystander')).toBe('web');
    },
    async KongVault({ cluster, daemon }) {
      cluster.apply(vault('typo', { backend: 'no-such-vault', prefix: 'typo' }));
      await expectHolds(daemon, { 'KongVault//typo': 'closed' });
    },
    async KongLicense({ cluster, daemon }) {
      cluster.apply({
        apiVersion: 'configuration.konghq.com/v1alpha1',
        kind: 'KongLicense',
        metadata: { name: 'empty' },
      });
      await expectHolds(daemon, { 'KongLicense//empty': 'closed' });
    },
    async IngressClass({ cluster, daemon }) {
      cluster.apply({
        apiVersion: 'networking.k8s.io/v1',
        kind: 'IngressClass',
        metadata: { name: 'kong' },
        spec: { controller: 7 },
      });
      await until('it to be refused', () => daemon.core.object('IngressClass//kong')?.defect);
    },
  };

  it.each(ALL_KINDS)('a broken %s holds back nobody else', async (kind) => {
    expect(cases, 'each kind needs a fallback case').toHaveProperty(kind);
    const staged = await stage({ flags: { 'enable-controller-gwapi-listenerset': true } });
    await cases[kind](staged);
    await expectFlow(staged);
  });
});
