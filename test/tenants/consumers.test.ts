import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { sliceFor, startBackend, type Backend } from '../../src/sandbox/demo/backend.ts';
import { request } from '../../src/sandbox/demo/request.ts';
import { INSTANT_TIMING, startGateway, type EmbeddedGateway } from '../../src/sandbox/gateway/index.ts';
import { clusterPlugin, consumer, consumerWithKey, ingress, plugin } from '../support/manifests.ts';
import { route, secret, service } from '../support/manifests.ts';
import { admitting, NAMESPACES, Platform, type PlatformOptions } from './platform.ts';

let gateway: EmbeddedGateway;
let backend: Backend;
beforeAll(async () => {
  gateway = await startGateway({ routerFlavor: 'expressions', timing: INSTANT_TIMING });
  backend = await startBackend('web');
});
afterAll(() => Promise.all([gateway.close(), backend.close()]));

/** A consumer whose name, key and password are those of its namespace. */
function member(namespace: string, { group = '', plugins = '' } = {}): RawObject[] {
  return [
    secret(`${namespace}/key`, { key: namespace }, 'key-auth'),
    secret(`${namespace}/login`, { username: namespace, password: namespace }, 'basic-auth'),
    ...(group ? [secret(`${namespace}/group`, { group }, 'acl')] : []),
    consumer(`${namespace}/${namespace}`, { plugins, credentials: ['key', 'login', ...(group ? ['group'] : [])] }),
  ];
}

const EVERYONE = NAMESPACES.flatMap((namespace) => member(namespace));
const AUTH = plugin('red/auth', 'key-auth');
const SHOP = [AUTH, route('red/shop', { plugins: 'auth' })];

function platformWith(objects: RawObject[], options?: PlatformOptions): Platform {
  const ports = [{ name: 'http', port: 80, targetPort: backend.port }];
  const backends = NAMESPACES.flatMap((namespace) => [
    { ...service(`${namespace}/web`), spec: { ports } },
    sliceFor(namespace, 'web', backend),
  ]);
  return new Platform([...backends, ...objects], options);
}

/** The answer to each namespace's consumer. */
async function replies(platform: Platform, path = '/shop') {
  const posted = await fetch(`${gateway.adminUrl}/config`, {
    method: 'POST',
    headers: { 'content-type': 'text/yaml' },
    body: JSON.stringify(platform.document),
  });
  expect(posted.status, await posted.text()).toBe(201);
  return Promise.all(
    NAMESPACES.map(async (apikey) => {
      const authorization = `Basic ${btoa(`${apikey}:${apikey}`)}`;
      return { namespace: apikey, ...(await request(gateway.proxyUrl + path, { apikey, authorization })) };
    }),
  );
}

/** The namespaces whose consumer gets in. The rest must get 401 or 403. */
async function letIn(platform: Platform, path?: string): Promise<string[]> {
  const all = await replies(platform, path);
  expect(all.filter(({ status }) => ![200, 401, 403].includes(status))).toEqual([]);
  return all.filter(({ status }) => status === 200).map(({ namespace }) => namespace);
}

describe("a route lets in its own namespace's consumers and the platform's", () => {
  it.each([
    ['by key', SHOP],
    ['by password', [plugin('red/auth', 'basic-auth'), route('red/shop', { plugins: 'auth' })]],
    ['through an ExtensionRef', [AUTH, route('red/shop', { extension: 'auth' })]],
    ['as an Ingress', [AUTH, ingress('red/shop', { annotations: { plugins: 'auth' } })]],
    ["by the platform's plugin", [clusterPlugin('auth', 'key-auth'), route('red/shop', { plugins: 'auth' })]],
    ['by a global plugin', [clusterPlugin('auth', 'key-auth', {}, true), route('red/shop')]],
    ["by its Service's plugin", [AUTH, service('red/web', { 'konghq.com/plugins': 'auth' }), route('red/shop')]],
  ])('%s', async (_, objects) => {
    expect(await letIn(platformWith([...EVERYONE, ...objects]))).toEqual(['kong', 'red']);
  });

  it('and those of further trusted namespaces', async () => {
    const platform = platformWith([...EVERYONE, ...SHOP], { trustedNamespaces: ['green', 'kong'] });
    expect(await letIn(platform)).toEqual(['kong', 'red', 'green']);
  });

  it("and no tenant's, when it is the platform's", async () => {
    const objects = [...EVERYONE, plugin('kong/auth', 'key-auth'), route('kong/shop', { plugins: 'auth' })];
    expect(await letIn(platformWith(objects))).toEqual(['kong']);
  });

  it("and everyone's, when all are trusted", async () => {
    expect(await letIn(platformWith([...EVERYONE, ...SHOP], { trustedNamespaces: undefined }))).toEqual(NAMESPACES);
  });

  it('and not a stranger who arrives later', async () => {
    const platform = platformWith([...member('red'), ...SHOP]).apply(...member('blue'));
    expect(await letIn(platform)).toEqual(['red']);
  });

  it('and not a stranger whose consumer is tagged as one of its own', async () => {
    const [key, login, blue] = member('blue') as [RawObject, RawObject, RawObject];
    const annotations = { 'kubernetes.io/ingress.class': 'kong', 'konghq.com/tags': 'k8s-namespace:red' };
    const posing = { ...blue, metadata: { ...blue.metadata, annotations } };
    expect(await letIn(platformWith([...member('red'), key, login, posing, ...SHOP]))).toEqual(['red']);
  });
});

describe('a ReferenceGrant', () => {
  it('admits the consumers of a namespace until it is revoked', async () => {
    const platform = platformWith([...EVERYONE, ...SHOP, admitting('red', 'blue')]);
    expect(await letIn(platform)).toEqual(['kong', 'red', 'blue']);
    expect(await letIn(platform.apply(admitting('red', 'green')))).toEqual(['kong', 'red', 'green']);
    expect(await letIn(platform.remove('ReferenceGrant/red/guests'))).toEqual(['kong', 'red']);
  });

  it('admits them only on the route that it names', async () => {
    const grant = admitting('red', 'blue', { name: 'shop' });
    const platform = platformWith([...EVERYONE, ...SHOP, route('red/books', { plugins: 'auth' }), grant]);
    expect(await letIn(platform, '/shop')).toContain('blue');
    expect(await letIn(platform, '/books')).not.toContain('blue');
  });

  it.each([
    ["is in the guest's namespace", admitting('blue', 'blue')],
    ['goes the other way', admitting('blue', 'red')],
    ['is for another kind of route', admitting('red', 'blue', { kind: 'GRPCRoute' })],
    ['is for Services', admitting('red', 'blue', { group: '', kind: 'Service' })],
    ['is from routes', admitting('red', 'blue', {}, { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute' })],
  ])('admits nobody if it %s', async (_, grant) => {
    expect(await letIn(platformWith([...EVERYONE, ...SHOP, grant]))).toEqual(['kong', 'red']);
  });

  it('is not passed on by the guest', async () => {
    const grants = [admitting('red', 'blue'), admitting('blue', 'green')];
    expect(await letIn(platformWith([...EVERYONE, ...SHOP, ...grants]))).toEqual(['kong', 'red', 'blue']);
  });
});

describe('ACL groups', () => {
  const guardedBy = (fields: object) => [
    AUTH,
    plugin('red/acl', 'acl', fields),
    route('red/shop', { plugins: 'auth,acl' }),
  ];
  const ALLOW = { config: { allow: ['staff'] } };
  const STAFF = [...['red', 'blue', 'green'].flatMap((one) => member(one, { group: 'staff' })), ...member('kong')];

  it('count only where their consumer does', async () => {
    const platform = platformWith([...STAFF, ...guardedBy(ALLOW)]);
    expect(await letIn(platform)).toEqual(['red']);
    expect(await letIn(platform.apply(admitting('red', 'blue')))).toEqual(['red', 'blue']);
    expect(await letIn(platform.apply(...member('kong', { group: 'staff' })))).toEqual(['kong', 'red', 'blue']);
    expect(await letIn(platform.apply(...member('blue', { group: 'visitors' })))).toEqual(['kong', 'red']);
  });

  it('are still denied, as are strangers who are in none', async () => {
    const objects = [
      ...EVERYONE,
      ...member('kong', { group: 'banned' }),
      ...guardedBy({ config: { deny: ['banned'] } }),
    ];
    expect(await letIn(platformWith(objects))).toEqual(['red']);
  });

  it('hold under a global acl plugin', async () => {
    expect(await letIn(platformWith([...STAFF, ...SHOP, clusterPlugin('acl', 'acl', ALLOW, true)]))).toEqual(['red']);
  });

  it('close the route when they come from a Secret and there is no Lua to keep strangers out', () => {
    const acl = guardedBy({ configFrom: { secretKeyRef: { name: 'acl', key: 'config' } } });
    const platform = platformWith([...STAFF, ...acl, secret('red/acl', { config: 'allow: [staff]' })]);
    expect(platform.answers('a.test/shop')).toEqual([500]);
    expect(platform.told('HTTPRoute/red/shop')).toContain('KongPlugin red/acl');
  });

  it.each([
    ['a route with no acl', SHOP],
    ['a route with one', guardedBy(ALLOW)],
  ])('cannot be forged from the names that Lockstep puts on %s', async (_, objects) => {
    const platform = platformWith([...STAFF, ...objects]);
    const lists = platform.bodies('plugins').filter(({ name }) => name === 'acl');
    const names = lists.flatMap(({ config }) => (config as { allow: string[] }).allow);
    expect(names).not.toEqual([]);
    for (const group of names.flatMap((name) => [name, ` ${name}`, `../${name}`, `x,${name}`]))
      expect(await letIn(platform.apply(...member('blue', { group }))), group).not.toContain('blue');
  });
});

describe("a consumer's plugin", () => {
  const stamp = (reference: string) =>
    plugin(reference, 'response-transformer', { config: { add: { headers: [`x-stamp:${reference}`] } } });
  const stamps = async (platform: Platform, path?: string) =>
    Object.fromEntries((await replies(platform, path)).map((one) => [one.namespace, one.headers['x-stamp']]));
  const objects = [
    ...EVERYONE,
    ...['blue', 'kong'].flatMap((one) => [stamp(`${one}/own`), ...member(one, { plugins: 'own' })]),
    AUTH,
    stamp('red/usual'),
    route('red/shop', { plugins: 'auth,usual' }),
    plugin('blue/auth', 'key-auth'),
    route('blue/home', { plugins: 'auth' }),
  ];

  it("takes the place of a route's only where the consumer counts", async () => {
    const platform = platformWith(objects);
    expect(await stamps(platform)).toMatchObject({ red: 'red/usual', blue: 'red/usual', kong: 'kong/own' });
    expect(await stamps(platform, '/home')).toMatchObject({ blue: 'blue/own', red: undefined });
    expect(await stamps(platform.apply(admitting('red', 'blue')))).toMatchObject({ blue: 'blue/own' });
    expect(await stamps(platform.remove('ReferenceGrant/red/guests'))).toMatchObject({ blue: 'red/usual' });
  });

  it("does not answer for a stranger on another's route", async () => {
    const ending = plugin('blue/own', 'request-termination', { config: { status_code: 200 } });
    expect(await letIn(platformWith([...objects, ending]))).toEqual(['kong', 'red']);
  });
});

describe('the check', () => {
  const typesIn = (platform: Platform) => platform.bodies('plugins').map(({ name }) => name);

  it.each([
    ['has no authentication', [...EVERYONE, route('red/shop')], []],
    ["has only its own and the platform's consumers", [...member('red'), ...member('kong'), ...SHOP], ['key-auth']],
    ['admits all who have a key', [...member('blue'), ...SHOP, admitting('red', 'blue')], ['key-auth']],
    [
      'takes a kind of credential that no stranger has',
      [
        ...consumerWithKey('blue/till', 'key'),
        plugin('red/auth', 'basic-auth'),
        route('red/shop', { plugins: 'auth' }),
      ],
      ['basic-auth'],
    ],
  ])('costs nothing on a route that %s', (_, objects, types) => {
    const platform = new Platform(objects, { lua: true });
    expect(typesIn(platform)).toEqual(types);
    expect(platform.bodies('acls')).toEqual([]);
  });

  it.each([
    ['jwt', { key: 'issuer', secret: 'secret' }],
    ['hmac-auth', { username: 'till', secret: 'secret' }],
    ['oauth2', { name: 'till', client_id: 'till', client_secret: 'secret' }],
  ])('comes and goes with a stranger who has a credential for %s', (type, fields) => {
    const platform = new Platform([plugin('red/auth', type), route('red/shop', { plugins: 'auth' })]);
    platform.apply(secret('blue/till-key', fields, type), consumer('blue/till'));
    expect(typesIn(platform)).toEqual(expect.arrayContaining([type, 'acl']));
    expect(typesIn(platform.remove('KongConsumer/blue/till'))).toEqual([type]);
  });

  it('leaves a route open to callers without a key, if its own anonymous consumer takes them', async () => {
    const open = plugin('red/auth', 'key-auth', { config: { anonymous: 'red', key_names: ['absent'] } });
    expect(await letIn(platformWith([...EVERYONE, ...SHOP, open]))).toEqual(NAMESPACES);
  });
});
