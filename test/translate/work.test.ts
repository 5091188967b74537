import { afterEach, expect, test, vi } from 'vitest';
import { Tracker } from '../../src/model/derive/tracker.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { readObject } from '../../src/streams/index.ts';
import { COMPILE_SETTINGS, CompileBench, entitiesOf } from '../support/compile.ts';
import { ingress } from '../support/manifests.ts';
import { Registry } from './scene.ts';

afterEach(() => vi.restoreAllMocks());

const gatewayClass = {
  kind: 'GatewayClass',
  metadata: { name: 'kong' },
  spec: { controllerName: COMPILE_SETTINGS.controllerName },
};
const service = { kind: 'Service', metadata: { name: 'web' }, spec: { ports: [{ port: 80 }] } };

function gateway(name: string, gatewayClassName: string, listener: object): RawObject {
  return {
    kind: 'Gateway',
    metadata: { name },
    spec: { gatewayClassName, listeners: [{ name: 'only', ...listener }] },
  };
}

function route(name: string, { path = '/', kind = 'HTTPRoute', parent = 'edge', plugins = 'auth' } = {}): RawObject {
  const matches = kind === 'HTTPRoute' ? [{ path: { value: path } }] : [];
  const rules = [{ matches, backendRefs: [{ name: 'web', port: 80 }] }];
  const metadata = { name, annotations: { 'konghq.com/plugins': plugins } };
  return { kind, metadata, spec: { parentRefs: [{ name: parent }], hostnames: [`${name}.test`], rules } };
}

function site(name: string, path = '/'): RawObject {
  return ingress(name, { host: `${name}.test`, paths: { [path]: 'web' }, annotations: { plugins: 'auth' } });
}

function slice(address: string): RawObject {
  const metadata = { name: 'web', labels: { 'kubernetes.io/service-name': 'web' } };
  return {
    kind: 'EndpointSlice',
    metadata,
    addressType: 'IPv4',
    ports: [{ port: 8080 }],
    endpoints: [{ addresses: [address] }],
  };
}

/** The derivations that one change runs, in a cluster whose routes all share a listener, a Service and a plugin. */
function workFor(routes: number, change: RawObject): string[] {
  const registry = new Registry();
  const plugin = { kind: 'KongPlugin', metadata: { name: 'auth' }, plugin: 'key-auth' };
  const manifests = [
    gatewayClass,
    gateway('edge', 'kong', { port: 80, protocol: 'HTTP' }),
    service,
    slice('127.0.0.1'),
    plugin,
  ];
  const all = [
    ...manifests,
    ...Array.from({ length: routes }, (_, index) => [route(`r${index}`), site(`i${index}`)]).flat(),
  ];
  const bench = new CompileBench().apply(...all.map((manifest) => registry.admit(manifest)));
  bench.compile();
  bench.accept().compile();

  const run = vi.spyOn(Tracker.prototype, 'run');
  bench.apply(registry.admit(change)).compile();
  const names = run.mock.calls.map(([family]) => family.name);
  run.mockRestore();
  return names;
}

test.each([
  ['an edited route', route('r0', { path: '/moved' })],
  ['a new route', route('new')],
  ['an edited Ingress', site('i0', '/moved')],
  ['a new Ingress', site('new')],
  ['the first GRPCRoute', route('rpc', { kind: 'GRPCRoute' })],
  ['a moved endpoint', slice('127.0.0.2')],
])('%s costs the same among 5 routes and 100', (_, change) => {
  const work = workFor(5, change);
  expect(work).not.toEqual([]);
  expect(workFor(100, change)).toEqual(work);
});

test('a moved endpoint touches no route', () => {
  expect(workFor(5, slice('127.0.0.2')).filter((name) => name.includes('route'))).toEqual([]);
});

test('only the Secrets that something served needs are asked for, and one being fetched is no mistake', () => {
  const https = (name: string) => ({ port: 443, protocol: 'HTTPS', tls: { certificateRefs: [{ name }] } });
  const plugin = (name: string) => ({
    kind: 'KongPlugin',
    metadata: { name },
    plugin: 'key-auth',
    configFrom: { secretKeyRef: { name, key: 'k' } },
  });
  const consumer = (name: string) => ({
    kind: 'KongConsumer',
    metadata: { name, annotations: { 'kubernetes.io/ingress.class': name } },
    username: name,
    credentials: [`${name}-key`],
  });
  const bench = new CompileBench().apply(
    gatewayClass,
    service,
    gateway('edge', 'kong', { ...https('our-cert'), hostname: 'ours.test' }),
    gateway('theirs', 'other', https('their-cert')),
    ...['auth', 'unused', 'their-auth', 'unattached-auth'].map(plugin),
    route('ours'),
    route('theirs', { parent: 'theirs', plugins: 'their-auth' }),
    route('unattached', { plugins: 'unattached-auth' }),
    consumer('kong'),
    consumer('other'),
  );
  const needed = ['Secret/default/auth', 'Secret/default/kong-key', 'Secret/default/our-cert'] as const;
  for (const key of needed) {
    const manifest = { kind: 'Secret', metadata: { name: key.slice('Secret/default/'.length) } };
    bench.compiler.store.set(key, readObject(manifest, bench.vault, { metadataOnly: true }));
  }
  const entities = Object.values(bench.compile()).flatMap(entitiesOf);

  expect([...bench.compiler.overlay.secrets.entries()].map(([key]) => key).sort()).toEqual(needed);
  expect(entities.map(({ section, body }) => [section, body['service'] ?? body['config']])).toEqual([
    ['routes', undefined],
    ['consumers', undefined],
    ['plugins', expect.objectContaining({ status_code: 500 })],
  ]);
  expect([...bench.verdicts.values()].flatMap(({ warnings }) => warnings)).toEqual([]);
});
