// Seeded sets of manifests that KIC accepts, each with a namespace and hosts of its own, and requests for them.
import { Dice } from '../../simulator/dice.ts';
import { consumer, ingress, plugin, secret, times } from '../../support/manifests.ts';
import { httpRoute, namespace, serviceFor, type Endpoint, type KubeObject } from '../harness/index.ts';

export const BACKENDS = ['red', 'green', 'blue'] as const;

const PATHS = ['/', '/a', '/a/', '/a/b', '/ab', '/c'];
const ASKED = ['/', '/a', '/a/', '/a/b', '/a/b/c', '/ab', '/abc', '/c', '/c/12', '/c/x%20y', '/A', '/a//b', '/z'];
const REQUESTS_EACH = 30;

const ON_SERVICES: Record<string, string[]> = {
  path: ['/inner', '/inner/'],
  'host-header': ['inner.test'],
  retries: ['0'],
  plugins: ['cors', 'keys', 'stamp'],
};

const ON_ROUTES: Record<string, string[]> = {
  'strip-path': ['true', 'true', 'false'],
  'preserve-host': ['false', 'true'],
  'path-handling': ['v0', 'v1'],
  'request-buffering': ['false'],
};

const ON_INGRESSES: Record<string, string[]> = {
  ...ON_ROUTES,
  methods: ['POST', 'GET,OPTIONS', 'get'],
  'headers.x-team': ['one', 'one,two'],
  protocols: ['https', 'http,https'],
  'https-redirect-status-code': ['301', '308'],
  'ingress.kubernetes.io/force-ssl-redirect': ['true'],
  'regex-priority': ['2'],
};

const PLUGINS: Record<string, [type: string, config: object]> = {
  keys: ['key-auth', { hide_credentials: true }],
  basic: ['basic-auth', {}],
  staff: ['acl', { allow: ['staff'] }],
  fence: ['ip-restriction', { deny: ['0.0.0.0/0'] }],
  cors: ['cors', { origins: ['https://app.test'], credentials: true }],
  stamp: ['request-transformer', { add: { headers: ['x-stamp:plugin'], querystring: ['by:plugin'] } }],
  seal: ['response-transformer', { add: { headers: ['x-seal:plugin'] } }],
  teapot: ['request-termination', { status_code: 418 }],
  limit: ['rate-limiting', { year: 100_000, policy: 'local' }],
};
/** Only consumers name it. */
const VIP = { add: { headers: ['x-seal:vip'] } };

export interface Request {
  line: string;
  headers: Record<string, string>;
}

export interface RandomSet {
  name: string;
  objects: KubeObject[];
  requests: Request[];
}

export function randomSet(seed: number, backends: Record<string, Endpoint>): RandomSet {
  const dice = new Dice(seed);
  const name = `s${seed}`;
  const hosts = [`a.${name}.test`, `a.${name}.test`, `b.${name}.test`, `*.${name}.test`];
  const some = <T>(most: number, make: (index: number) => T): T[] => times(dice.between(1, most), make);
  const maybe = (probability: number, make: () => object): object => (dice.chance(probability) ? make() : {});
  const annotations = (choices: Record<string, string[]>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(choices)
        .filter(() => dice.chance(0.13))
        .map(([key, values]) => [key.includes('/') ? key : `konghq.com/${key}`, dice.pick(values)]),
    );
  const plugins = () =>
    maybe(0.5, () => {
      const named = new Set(some(2, () => dice.pick(['keys', 'keys', ...Object.keys(PLUGINS)])));
      return { 'konghq.com/plugins': [...named].join() };
    });

  function randomIngress(index: number): object {
    const pathOf = (): string =>
      dice.chance(0.12)
        ? 'ImplementationSpecific /~/c/(\\d+)$'
        : `${dice.pick(['Prefix', 'Prefix', 'Exact', 'ImplementationSpecific'])} ${dice.pick(PATHS)}`;
    const paths = Object.fromEntries(some(3, () => [pathOf(), dice.pick(BACKENDS)]));
    const rewrites = Object.keys(paths).every((path) => path.includes('~'));
    const all = {
      ...annotations(ON_INGRESSES),
      ...plugins(),
      ...maybe(0.1, () => ({ 'konghq.com/host-aliases': `alias.${name}.test` })),
      ...(rewrites && { 'konghq.com/rewrite': '/item/$1' }),
    };
    return ingress(`${name}/in${index}`, { host: dice.pick(hosts), paths, annotations: all });
  }

  function randomRule(): object {
    const matches = some(2, () => ({
      path: dice.chance(0.1)
        ? { type: 'RegularExpression', value: '/c/\\d+$' }
        : { type: dice.pick(['PathPrefix', 'PathPrefix', 'Exact']), value: dice.pick(PATHS) },
      ...maybe(0.15, () => ({ method: dice.pick(['GET', 'POST']) })),
      ...maybe(0.15, () => ({ headers: [{ name: 'x-team', value: 'one' }] })),
    }));
    const changes = (header: string) => ({ [dice.pick(['set', 'add'])]: [{ name: header, value: 'filter' }] });
    const byPrefix = matches.length === 1 && matches[0].path.type === 'PathPrefix';
    const path = byPrefix
      ? { type: 'ReplacePrefixMatch', replacePrefixMatch: dice.pick(['/', '/new']) }
      : { type: 'ReplaceFullPath', replaceFullPath: '/full' };
    const filter = dice.pick([
      { type: 'RequestHeaderModifier', requestHeaderModifier: changes(dice.pick(['x-team', 'x-other'])) },
      { type: 'RequestHeaderModifier', requestHeaderModifier: { remove: ['x-team'] } },
      { type: 'ResponseHeaderModifier', responseHeaderModifier: changes('x-answer') },
      { type: 'URLRewrite', urlRewrite: { path } },
      { type: 'URLRewrite', urlRewrite: { hostname: 'rewritten.test' } },
      { type: 'RequestRedirect', requestRedirect: { hostname: 'moved.test', statusCode: dice.pick([301, 302]) } },
      { type: 'ExtensionRef', extensionRef: { group: 'configuration.konghq.com', kind: 'KongPlugin', name: 'signed' } },
    ]);
    // With a plugin, Kong refuses what KIC makes of a redirect that has two matches.
    const filters = dice.chance(0.4) && (filter.type !== 'RequestRedirect' || matches.length === 1) ? [filter] : [];
    const redirects = filters[0]?.type === 'RequestRedirect';
    return { matches, filters, backendRefs: redirects ? [] : [{ name: dice.pick(BACKENDS), port: 80 }] };
  }

  function randomRoute(index: number): object {
    const hostnames = [...new Set(some(2, () => dice.pick(hosts)))];
    const all = { ...annotations(ON_ROUTES), ...plugins() };
    return httpRoute({ name: `hr${index}`, namespace: name, hostnames, annotations: all, rules: some(3, randomRule) });
  }

  function randomRequest(): Request {
    const host = `${dice.pick(['a', 'a', 'a', 'b', 'b', 'alias', 'x.y'])}.${name}.test`;
    const target = dice.pick(ASKED) + dice.pick(['', '', '?q=1']);
    const caller = dice.pick([{}, { apikey: `ann-${name}` }, { apikey: `bo-${name}` }, { apikey: 'wrong' }]);
    return {
      line: `${dice.pick(['GET', 'GET', 'GET', 'POST', 'OPTIONS'])} ${dice.pick(['http', 'http', 'https'])}://${host}${target}`,
      headers: {
        ...caller,
        ...maybe(0.3, () => ({ authorization: `Basic ${btoa(`ann-${name}:made-up`)}` })),
        ...maybe(0.4, () => ({ 'x-team': dice.pick(['one', 'two', 'ONE']) })),
        ...maybe(0.3, () => ({ origin: 'https://app.test', 'access-control-request-method': 'GET' })),
      },
    };
  }

  const objects = [
    namespace(name),
    ...BACKENDS.flatMap((one) =>
      serviceFor(backends[one], { name: one, namespace: name, annotations: annotations(ON_SERVICES) }),
    ),
    ...Object.entries(PLUGINS).map(([one, [type, config]]) => plugin(`${name}/${one}`, type, { config })),
    // Only filters name it. Kong refuses what KIC makes of a plugin that an annotation names too.
    plugin(`${name}/signed`, 'hmac-auth'),
    plugin(`${name}/vip`, 'response-transformer', { config: VIP }),
    secret(`${name}/ann-key`, { key: `ann-${name}` }, 'key-auth'),
    secret(`${name}/ann-password`, { username: `ann-${name}`, password: 'made-up' }, 'basic-auth'),
    secret(`${name}/ann-group`, { group: 'staff' }, 'acl'),
    secret(`${name}/bo-key`, { key: `bo-${name}` }, 'key-auth'),
    consumer(`${name}/ann`, { username: `ann-${name}`, credentials: ['ann-key', 'ann-password', 'ann-group'] }),
    consumer(`${name}/bo`, {
      username: `bo-${name}`,
      custom_id: `id-${name}`,
      credentials: ['bo-key'],
      plugins: dice.pick([undefined, 'vip', 'limit']),
    }),
    ...times(dice.between(0, 3), randomIngress),
    ...times(dice.between(0, 2), randomRoute),
  ];
  return { name, objects: objects as KubeObject[], requests: times(REQUESTS_EACH, randomRequest) };
}
