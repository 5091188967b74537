// A varied set of manifests such as a user of KIC has, and the requests that tell how it is served.
import { makeCertificate } from '../../support/certificates.ts';
import {
  authority,
  clusterPlugin,
  consumerWithKey,
  ingress,
  plugin,
  secret,
  consumer,
  upstreamPolicy,
  vault,
} from '../../support/manifests.ts';
import {
  gateway,
  gatewayClass,
  httpRoute,
  namespace,
  serviceFor,
  startEcho,
  tlsSecret,
  type Cluster,
  type KubeObject,
} from '../harness/index.ts';

const SPECIFIC = 'ImplementationSpecific';

const SERVICES: Record<string, Record<string, string>> = {
  web: {},
  api: { 'konghq.com/retries': '2', 'konghq.com/read-timeout': '9000', 'konghq.com/tags': 'team-api' },
  inner: { 'konghq.com/path': '/inner', 'konghq.com/host-header': 'inner.test' },
  admin: { 'konghq.com/plugins': 'auth' },
  hashed: { 'konghq.com/upstream-policy': 'by-header' },
  canary: {},
  routed: {},
};

const at = (name: string, annotations: Record<string, string>, paths: Record<string, string> = { '/app': 'web' }) =>
  ingress(name, { host: `${name}.test`, paths, annotations });

function ingresses(): object[] {
  const byName = ingress('by-name', { host: 'by-name.test', paths: { '/': 'web' } });
  return [
    ingress('shop', {
      host: 'shop.test',
      tls: 'shop',
      paths: { '/cart': 'web', '/help': 'web', 'Exact /a.b': 'web', '/api/v1': 'api', '/admin': 'admin' },
    }),
    at('patterns', { 'regex-priority': '3' }, { [`${SPECIFIC} /~/v\\d+/items$`]: 'api', [`${SPECIFIC} /char`]: 'web' }),
    ingress('wild', { host: '*.wild.test', paths: { '/': 'web' } }),
    ingress('anywhere', { paths: { '/anywhere': 'api' } }),
    ingress('rest', { paths: {}, defaultBackend: 'canary' }),
    ingress('team/shop', { host: 'team.test', paths: { '/': 'web' }, annotations: { plugins: 'stamp' } }),
    JSON.parse(JSON.stringify(byName).replace('{"number":80}', '{"name":"http"}')),
    at('strip', { 'strip-path': 'true', 'request-buffering': 'false', tags: 'one,two' }),
    at('inner', { 'preserve-host': 'false' }, { '/app': 'inner' }),
    at('alias', { 'host-aliases': 'also.test' }),
    at('methods', { methods: 'POST,PUT' }),
    at('stable', {}),
    ingress('canary', {
      host: 'stable.test',
      paths: { '/app': 'canary' },
      annotations: { 'headers.x-canary': 'yes,true' },
    }),
    at('secure', { protocols: 'https', 'https-redirect-status-code': '308' }),
    at('forced', { 'ingress.kubernetes.io/force-ssl-redirect': 'true' }),
    at('moved', { rewrite: '/v2/$1' }, { [`${SPECIFIC} /~/old/(.*)`]: 'web' }),
    at('guarded', { plugins: 'auth,limit' }),
    at('basic', { plugins: 'basic' }),
    at('hashed', {}, { '/': 'hashed' }),
    at('lost', {}, { '/': 'absent' }),
    at('unguarded', { plugins: 'absent' }),
  ];
}

function routes(): KubeObject[] {
  const to = (name: string, weight?: number) => ({ name, port: 80, weight });
  const path = (value: string, type = 'PathPrefix') => ({ path: { type, value } });
  const stamp = {
    type: 'RequestHeaderModifier',
    requestHeaderModifier: { add: [{ name: 'x-stamp', value: 'filter' }] },
  };
  const route = (name: string, rules: object[], annotations?: Record<string, string>) =>
    httpRoute({ name, hostnames: [`${name}.route.test`], rules, annotations });
  return [
    route('site', [
      { matches: [path('/a'), path('/b', 'Exact')], backendRefs: [to('web')] },
      { matches: [path('/api')], backendRefs: [to('api')] },
      { matches: [path('/stamped')], filters: [stamp], backendRefs: [to('web')] },
    ]),
    route('strip', [{ matches: [path('/app')], backendRefs: [to('web')] }], { 'konghq.com/strip-path': 'true' }),
    route('guarded', [{ matches: [path('/')], backendRefs: [to('web')] }], { 'konghq.com/plugins': 'auth' }),
    route('alone', [{ matches: [path('/')], backendRefs: [to('routed')] }]),
    route('split', [{ matches: [path('/')], backendRefs: [to('web', 1), to('canary', 0)] }]),
  ];
}

export async function applyEstate(cluster: Cluster): Promise<void> {
  const [pair, ca] = await Promise.all([
    makeCertificate({ names: ['shop.test'] }),
    makeCertificate({ names: ['ca'], ca: true }),
  ]);
  const backends = await Promise.all(
    Object.entries(SERVICES).map(async ([name, annotations]) =>
      serviceFor(await startEcho(cluster, name), { name, annotations }),
    ),
  );
  await cluster.api.applyAll([namespace('team'), gatewayClass(), gateway()]);
  await cluster.api.applyAll([
    ...backends.flat(),
    ...serviceFor(await startEcho(cluster, 'team/web'), { name: 'web', namespace: 'team' }),
    tlsSecret({ name: 'shop', ...pair }),
    authority('Secret', 'ca', ca.cert, '11111111-1111-4111-8111-111111111111'),
    upstreamPolicy('by-header', { algorithm: 'consistent-hashing', hashOn: { header: 'x_user' } }),
    vault('settings', { backend: 'env', prefix: 'settings', config: { prefix: 'SHOP_' } }),
    plugin('auth', 'key-auth'),
    plugin('basic', 'basic-auth'),
    plugin('limit', 'rate-limiting', { config: { hour: 10_000_000, policy: 'local' }, instance_name: 'limit' }),
    plugin('team/stamp', 'request-transformer', { config: { add: { headers: ['x-stamp:plugin'] } } }),
    plugin('vip', 'request-transformer', { config: { add: { headers: ['x-stamp:vip'] } } }),
    clusterPlugin('sizes', 'request-size-limiting', { config: { allowed_payload_size: 8 } }, true),
    ...consumerWithKey('alice', 'key-of-alice'),
    ...consumerWithKey('bob', 'key-of-bob', { plugins: 'vip', custom_id: 'b' }),
    secret('carol-key', { username: 'carol', password: 'made-up' }, 'basic-auth'),
    consumer('carol'),
    ...ingresses(),
    ...routes(),
  ] as KubeObject[]);
}

/** `[METHOD ]URL[ name=value]`, and what it comes to under KIC: the backend and its path, or else the status. */
export const REQUESTS: Record<string, string> = {
  'http://shop.test/cart': 'web /cart',
  'http://shop.test/cart/1?x=y': 'web /cart/1?x=y',
  'http://shop.test/cartoon': 'canary /cartoon',
  'http://shop.test/help/': 'web /help/',
  'http://shop.test/a.b': 'web /a.b',
  'http://shop.test/a.b/': 'canary /a.b/',
  'http://shop.test/api/v1/users': 'api /api/v1/users',
  'https://shop.test/cart': 'web /cart',
  'http://shop.test/admin': '401',
  'http://shop.test/admin apikey=key-of-alice': 'admin /admin',
  'http://patterns.test/v2/items': 'api /v2/items',
  'http://patterns.test/v2/items/1': 'canary /v2/items/1',
  'http://patterns.test/charm': 'web /charm',
  'http://a.wild.test/x': 'web /x',
  'http://a.b.wild.test/x': 'web /x',
  'http://wild.test/x': 'canary /x',
  'http://unknown.test/anywhere/x': 'api /anywhere/x',
  'http://team.test/x': 'team/web /x',
  'http://by-name.test/x': 'web /x',
  'http://strip.test/app/x': 'web /x',
  'http://strip.test/app': 'web /',
  'http://inner.test/app/x': 'inner /inner/app/x',
  'http://alias.test/app': 'web /app',
  'http://also.test/app': 'web /app',
  'PUT http://methods.test/app': 'web /app',
  'http://methods.test/app': 'canary /app',
  'http://stable.test/app': 'web /app',
  'http://stable.test/app x-canary=true': 'canary /app',
  'http://secure.test/app': '308',
  'https://secure.test/app': 'web /app',
  'http://forced.test/app': '302',
  'http://moved.test/old/a/b': 'web /v2/a/b',
  'http://guarded.test/app': '401',
  'http://guarded.test/app apikey=wrong': '401',
  'http://guarded.test/app apikey=key-of-alice': 'web /app',
  'http://guarded.test/app apikey=key-of-bob': 'web /app',
  'http://basic.test/app': '401',
  [`http://basic.test/app authorization=Basic ${btoa('carol:made-up')}`]: 'web /app',
  'http://hashed.test/ x_user=ann': 'hashed /',
  'http://lost.test/': '503',
  'http://site.route.test/a/x': 'web /a/x',
  'http://site.route.test/b': 'web /b',
  'http://site.route.test/b/x': 'canary /b/x',
  'http://site.route.test/api': 'api /api',
  'http://site.route.test/stamped': 'web /stamped',
  'http://strip.route.test/app/x': 'web /x',
  'http://guarded.route.test/': '401',
  'http://guarded.route.test/ apikey=key-of-bob': 'web /',
  'http://alone.route.test/': 'routed /',
  'http://split.route.test/': 'web /',
};

/** Those that Lockstep answers differently on purpose. */
export const DIFFERING_REQUESTS: Record<string, string> = {
  // A route whose plugin is missing is closed, where KIC serves it without.
  'http://unguarded.test/app': '500',
  // A dot in a path is a dot. Under the traditional flavors KIC lets it match any character.
  'http://shop.test/axb': 'canary /axb',
};
