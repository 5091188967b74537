import { once } from 'node:events';
import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import type { TLSSocket } from 'node:tls';
import { describe, expect, it, onTestFinished } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { makeCertificate } from '../support/certificates.ts';
import { sliceFor, until } from '../support/daemon.ts';
import type { World } from '../support/daemon.ts';
import type { TestGateway } from '../support/gateway.ts';
import {
  annotated,
  authority,
  consumerWithKey,
  gateway,
  ingress,
  plugin,
  route,
  rule,
  service,
  tlsSecret,
  upstreamPolicy,
  vault,
} from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { visit } from '../support/visit.ts';
import { expectHolds, settled, stage } from './stage.ts';

const FLAVORS = ['traditional', 'traditional_compatible', 'expressions'] as const;
const CHALLENGE = '/.well-known/acme-challenge';
const SPECIFIC = 'ImplementationSpecific';

const nodeOf = (world: World) => world.pods[0]?.gateway as unknown as TestGateway;

/** The backend and the path it was sent, or else the status and any location. */
async function outcome(world: World, line: string, headers?: Record<string, string>): Promise<string> {
  const { status, body, headers: answered } = await visit(nodeOf(world), line, headers);
  const { backend, path } = status === 200 ? JSON.parse(body) : {};
  return backend ? `${backend} ${path}` : [status, answered.location].join(' ').trim();
}

async function expectOutcomes(world: World, expected: Record<string, string>): Promise<void> {
  const found: Record<string, string> = {};
  for (const line of Object.keys(expected)) found[line] = await outcome(world, line);
  expect(found).toEqual(expected);
}

describe.each(FLAVORS)('under %s', (flavor) => {
  it("a host several labels below a wildcard listener is shown that listener's certificate", async () => {
    const pair = await makeCertificate({ names: ['*.store.test', 'a.b.store.test', '*.c.store.test'] });
    const hostnames = ['a.store.test', 'a.b.store.test', '*.c.store.test'];
    const objects = [tlsSecret('tls', pair), gateway({ '*.store.test': 'tls' }), route('shop', { hostnames })];
    const { world } = await stage({ flavor, objects });
    for (const host of hostnames) {
      const answer = await visit(nodeOf(world), `https://${host.replace('*', 'x')}/shop`);
      expect(answer, host).toMatchObject({ status: 200, certificate: '*.store.test' });
    }
  });

  it("strip-path takes off the rule's best match, also where its paths have to outrank another route", async (context) => {
    needRealKong(context);
    const matches = [{ path: { value: '/' } }, { path: { type: 'Exact', value: '/ab' } }];
    // Kong settles a tie by route id, so there are several.
    const hosts = ['a', 'b', 'c', 'd', 'e', 'f'].map((name) => `${name}.test`);
    const stripped = hosts.map((host) => route(host, { hostnames: [host], rules: [{ ...rule({}), matches }] }));
    const objects = [
      ...stripped.map((one) => annotated(one, { 'konghq.com/strip-path': 'true' })),
      ingress('team', { host: '*.test', paths: { '/ab': 'other' }, annotations: { 'headers.x-team': 'one' } }),
      ...hosts.map((host) => ingress(`rest.${host}`, { host, paths: { [`${SPECIFIC} /`]: 'other', '/a': 'other' } })),
      ingress('plain', { host: '*.test', paths: { '/ab': 'other' } }),
    ];
    const { world } = await stage({ flavor, objects });
    await expectOutcomes(world, Object.fromEntries(hosts.map((host) => [`http://${host}/ab`, 'web /'])));
  });

  it('each path type matches what it should, and the most specific path wins', async () => {
    const host = 'a.test';
    const objects = [
      ingress('site', { host, paths: { '/': 'web', '/static/images': 'web', '/foo': 'web', 'Exact /a.b': 'web' } }),
      ingress('api', {
        host,
        paths: { '/api': 'other', 'Exact /foo': 'other', [`${SPECIFIC} /char`]: 'other', '/caf%C3%A9': 'other' },
      }),
      ingress('pattern', { host, paths: { [`${SPECIFIC} /~/v\\d+/items$`]: 'other' } }),
      ingress('strict', { host: 'strict.test', paths: { 'Exact /a.b': 'web', '/c/': 'web', '/gone': 'absent' } }),
      ingress('wild', { host: '*.a.test', paths: { '/': 'web' } }),
      ingress('rest', { paths: {}, defaultBackend: 'other' }),
    ];
    const { world } = await stage({ flavor, objects });
    await expectOutcomes(world, {
      'http://a.test/': 'web /',
      'http://a.test/api': 'other /api',
      'http://a.test/api/v1?x=1': 'other /api/v1?x=1',
      'http://a.test/apiary': 'web /apiary',
      'http://a.test/foo': 'other /foo',
      'http://a.test/foo/': 'web /foo/',
      'http://a.test/charm': 'other /charm',
      'http://a.test/caf%C3%A9/menu': 'other /caf%C3%A9/menu',
      'http://a.test/v12/items': 'other /v12/items',
      'http://a.test/v12/items/1': 'web /v12/items/1',
      'https://a.test/api': 'other /api',
      'http://strict.test/a.b': 'web /a.b',
      'http://strict.test/axb': 'other /axb',
      'http://strict.test/a.b/': 'other /a.b/',
      'http://strict.test/c': 'web /c',
      'http://strict.test/gone': '503',
      'http://b.a.test/api': 'web /api',
      'http://unknown.test/x': 'other /x',
      'http://unknown.test/bystander': 'web /bystander',
    });
  });

  it('annotations narrow a route and change what the backend is sent', async () => {
    const at = (name: string, annotations: Record<string, string>, path = '/app') =>
      ingress(name, { host: `${name}.test`, paths: { [path]: 'web' }, annotations });
    const stripped = route('stripped', { hostnames: ['gateway.test'], path: '/app' });
    const objects = [
      at('strip', { 'strip-path': 'true' }),
      at('alias', { 'host-aliases': 'also.test' }),
      at('methods', { methods: 'POST,PUT', 'headers.x-version': 'one,two', snis: 'methods.test' }),
      at('secure', { protocols: 'https' }),
      at('forced', { 'ingress.kubernetes.io/force-ssl-redirect': 'true' }),
      at('moved', { rewrite: '/elsewhere' }),
      { ...stripped, metadata: { ...stripped.metadata, annotations: { 'konghq.com/strip-path': 'true' } } },
    ];
    const { world, daemon } = await stage({ flavor, objects, flags: { 'feature-gates': 'RewriteURIs=true' } });
    await expectHolds(daemon, {});
    await expectOutcomes(world, {
      'http://strip.test/app/x': 'web /x',
      'http://strip.test/app': 'web /',
      'http://gateway.test/app/x': 'web /x',
      'http://also.test/app': 'web /app',
      'POST https://methods.test/app': '404',
      'http://secure.test/app': '426',
      'https://secure.test/app': 'web /app',
      'http://forced.test/app?x=1': '302 https://forced.test/app?x=1',
      'http://moved.test/app/x': 'web /elsewhere',
    });
    expect(await outcome(world, 'PUT https://methods.test/app', { 'x-version': 'two' })).toBe('web /app');
    expect(await outcome(world, 'https://methods.test/app', { 'x-version': 'two' })).toBe('404');
  });

  it("cert-manager's challenge wins beside closed, HTTPS-only and greedy routes, and its Secret then serves", async () => {
    const https = { protocols: 'https', 'https-redirect-status-code': '308' };
    const solver = (host: string, type: string) =>
      ingress(`solver-${host}`, { host, paths: { [`${type} ${CHALLENGE}/one`]: 'other' } });
    const rivals: Record<string, Parameters<typeof ingress>[1]> = {
      'https.test': { paths: { '/': 'web' }, annotations: https, tls: 'issued' },
      'closed.test': { paths: { [`${SPECIFIC} /~/.*`]: 'web' }, annotations: { plugins: 'absent' } },
      'greedy.test': {
        paths: { [`${SPECIFIC} /~/.*`]: 'web' },
        annotations: { 'regex-priority': '100', methods: 'GET' },
      },
      'named.test': {
        paths: { [`${CHALLENGE}/one/`]: 'absent', '/': 'web' },
        annotations: { ...https, snis: 'named.test' },
      },
    };
    const hosts = Object.keys(rivals);
    const viaGateway = {
      ...rule({ backend: 'other' }),
      matches: [{ path: { type: 'Exact', value: `${CHALLENGE}/two` } }],
    };
    const objects = [
      ...Object.entries(rivals).map(([host, options]) => ingress(`site-${host}`, { host, ...options })),
      ...hosts.map((host, index) => solver(host, index % 2 ? 'Exact' : SPECIFIC)),
      route('solver', { hostnames: hosts, rules: [viaGateway] }),
      ingress('edited', {
        host: 'edited.test',
        paths: { [`Exact ${CHALLENGE}/one`]: 'other', '/': 'web' },
        annotations: https,
      }),
    ];
    const { world, cluster, daemon } = await stage({ flavor, objects });
    const challenges = [...hosts.flatMap((host) => [`${host} one`, `${host} two`]), 'edited.test one'];
    await expectOutcomes(world, {
      ...Object.fromEntries(
        challenges
          .map((each) => each.split(' '))
          .map(([host, token]) => [`http://${host}${CHALLENGE}/${token}`, `other ${CHALLENGE}/${token}`]),
      ),
      'http://https.test/': '308 https://https.test/',
      'https://https.test/': 'web /',
      'http://closed.test/': '500',
      'http://edited.test/': '308 https://edited.test/',
    });

    const shown = async () => (await visit(nodeOf(world), 'https://https.test/')).certificate;
    expect(await shown()).not.toBe('https.test');
    expect(daemon.notes('warning').map(({ warning }) => warning.culprit)).toContain('Secret/default/issued');
    cluster.apply(tlsSecret('issued', await makeCertificate({ names: ['https.test'] })));
    await until('the certificate', async () => (await shown()) === 'https.test');
  });

  it('key-auth on an Ingress or on its Service lets in only consumers', async () => {
    const objects = [
      plugin('auth', 'key-auth'),
      ...consumerWithKey('alice', 'open-sesame'),
      ingress('shop', { annotations: { plugins: 'auth' } }),
      ingress('admin', { paths: { '/admin': 'other' } }),
      service('other', { 'konghq.com/plugins': 'auth' }),
    ];
    const { world } = await stage({ flavor, objects });
    for (const [path, backend] of Object.entries({ '/shop': 'web', '/admin': 'other' })) {
      const asked = ['', 'wrong', 'open-sesame'].map((apikey) => outcome(world, `http://a.test${path}`, { apikey }));
      expect(await Promise.all(asked)).toEqual(['401', '401', `${backend} ${path}`]);
    }
  });
});

describe('faults seen in the field', () => {
  it('two Ingresses on one Service, of which one rewrites, settle and keep apart (F10, F16)', async () => {
    const sparse = ingress('sparse');
    const objects = [
      ingress('plain'),
      ingress('moved', { annotations: { rewrite: '/elsewhere' } }),
      { ...sparse, spec: { ingressClassName: 'kong', rules: [{ host: 'a.test' }, {}], tls: [{}] } },
    ];
    const { world, daemon } = await stage({ objects, flags: { 'feature-gates': 'RewriteURIs=true' } });
    await expectHolds(daemon, {});
    await expectOutcomes(world, { 'http://a.test/plain': 'web /plain', 'http://a.test/moved': 'web /elsewhere' });
    const restarted = await daemon.restart();
    await settled(restarted);
    expect(restarted.requests('post')).toEqual([]);
  });

  it('the older Ingress keeps a TLS host, a bad renewal affects nobody, and deletion promotes (F13, F15)', async () => {
    const [ours, theirs, renewed] = await Promise.all(
      ['ours', 'theirs', 'renewed'].map((name) => makeCertificate({ names: [name] })),
    );
    const objects = [
      tlsSecret('a/tls', ours),
      ingress('a/shop', { host: 'a.test', paths: {}, tls: 'tls' }),
      tlsSecret('b/tls', theirs),
      ingress('b/shop', { host: 'a.test', paths: {}, tls: 'tls' }),
    ];
    const { world, cluster, daemon } = await stage({ objects });
    const shown = async () => (await visit(nodeOf(world), 'https://a.test/')).certificate;
    expect(await shown()).toBe('ours');
    expect(daemon.notes('warning')).toMatchObject([{ key: 'Ingress/b/shop', warning: { kind: 'conflict' } }]);

    cluster.apply(tlsSecret('a/tls', { cert: renewed.cert, key: ours.key }));
    await expectHolds(daemon, { 'Secret/a/tls': 'retained' });
    expect(await shown()).toBe('ours');
    cluster.remove('Ingress', 'a', 'shop');
    await until('the other certificate', async () => (await shown()) === 'theirs');
    expect(daemon.notes('push-rejected')).toEqual([]);
  });
});

describe('status', () => {
  it('an Ingress shows the addresses once it serves, keeps them in fallback, and then stays quiet', async () => {
    const flags = { 'publish-status-address': '127.0.0.9,edge.test' };
    const objects = [
      ingress('shop', { host: 'a.test', tls: 'absent' }),
      ingress('closed', { annotations: { plugins: 'absent' } }),
    ];
    const { cluster, daemon } = await stage({ objects, flags });
    const statusOf = (name: string) => cluster.read('Ingress', 'default', name)?.['status'];
    const published = { loadBalancer: { ingress: [{ ip: '127.0.0.9' }, { hostname: 'edge.test' }] } };
    await expect.poll(() => statusOf('shop'), { timeout: 30_000 }).toEqual(published);

    cluster.apply(ingress('shop', { annotations: { protocols: 'smtp' } }));
    await expectHolds(daemon, { 'Ingress/default/shop': 'retained', 'Ingress/default/closed': 'closed' });
    expect(statusOf('shop')).toEqual(published);
    expect(statusOf('closed') ?? {}).toEqual({});
    expect(daemon.requests('write-status').filter(({ key }) => key.startsWith('Ingress/'))).toHaveLength(1);
    await until('an Event on it', () =>
      daemon
        .requests('record-event')
        .some(({ subject, message }) => subject.name === 'shop' && message.includes('smtp')),
    );
  });

  it("a policy lists the Services that use it, beside another controller's entry; a vault is Programmed", async () => {
    const foreign = { ancestorRef: { name: 'theirs' }, controllerName: 'other.test/controller', conditions: [] };
    const policy: RawObject = { ...upstreamPolicy('tuned', { slots: 100 }), status: { ancestors: [foreign] } };
    const objects = [
      policy,
      service('web', { 'konghq.com/upstream-policy': 'tuned' }),
      vault('env', { backend: 'env', prefix: 'shop' }),
    ];
    const { cluster } = await stage({ objects });
    const statusOf = (...address: Parameters<typeof cluster.read>) => cluster.read(...address)?.['status'];
    const [accepted, programmed] = ['Accepted', 'Programmed'].map((type) => ({ type, status: 'True' }));
    const ours = { ancestorRef: { group: '', kind: 'Service', name: 'web' }, conditions: [accepted, programmed] };
    const patience = { timeout: 30_000 };
    await expect.poll(() => statusOf('KongVault', '', 'env'), patience).toMatchObject({ conditions: [programmed] });
    await expect
      .poll(() => statusOf('KongUpstreamPolicy', 'default', 'tuned'), patience)
      .toMatchObject({ ancestors: [foreign, ours] });
    cluster.apply(service('web'));
    await expect
      .poll(() => statusOf('KongUpstreamPolicy', 'default', 'tuned'), patience)
      .toEqual({ ancestors: [foreign] });
  });
});

it('a client certificate outlives the last route that needs it by one push', async () => {
  const tls = { 'konghq.com/protocol': 'https', 'konghq.com/client-cert': 'client' };
  const objects = [tlsSecret('client', await makeCertificate({ names: ['kong'] })), service('other', tls)];
  const { world, cluster, daemon } = await stage({
    objects: [...objects, ingress('shop', { paths: { '/shop': 'other' } })],
  });
  cluster.remove('Ingress', 'default', 'shop');
  await world.answers('/shop', 404);
  await expectHolds(daemon, {});
  expect(daemon.notes('push-rejected')).toEqual([]);
});

it('real Kong verifies a backend, shows it a client certificate, and fills in the groups of a rewrite', async (context) => {
  needRealKong(context);
  const [ca, stranger] = await Promise.all(
    ['ca', 'stranger'].map((name) => makeCertificate({ names: [name], ca: true })),
  );
  const [server, client] = await Promise.all(
    ['a.test', 'kong'].map((name) => makeCertificate({ names: [name], issuer: ca })),
  );
  const backend = createServer({ ...server, ca: ca.cert, requestCert: true }, ({ socket, url }, response) => {
    const caller = (socket as TLSSocket).getPeerCertificate().subject.CN;
    response.end(JSON.stringify({ backend: `called by ${String(caller)}`, path: url }));
  });
  await once(backend.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => backend.close().closeAllConnections());

  const trusting = (name: string) => [
    service(name, {
      'konghq.com/protocol': 'https',
      'konghq.com/client-cert': 'client',
      'konghq.com/tls-verify': 'true',
      'konghq.com/ca-certificates-configmaps': name,
    }),
    sliceFor('default', name, backend.address() as AddressInfo),
    authority('ConfigMap', name, (name === 'right' ? ca : stranger).cert, crypto.randomUUID()),
    ingress(name, { paths: { [`${SPECIFIC} /~/${name}/(\\w+)`]: name }, annotations: { rewrite: '/v2/$1' } }),
  ];
  const objects = [tlsSecret('client', client), ...trusting('right'), ...trusting('wrong')];
  const { world } = await stage({ objects, flavor: 'traditional', flags: { 'feature-gates': 'RewriteURIs=true' } });
  await expectOutcomes(world, {
    'http://a.test/wrong/items': '502',
    'http://a.test/right/items': 'called by kong /v2/items',
  });
});
