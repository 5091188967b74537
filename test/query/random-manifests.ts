// Seeded manifests whose routes overlap a great deal, edits to them, and requests that come near them.
import type { AskedRequest } from '../../src/query/index.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { Dice } from '../simulator/dice.ts';
import type { KeyPair } from '../support/certificates.ts';
import * as make from '../support/manifests.ts';

const NAMESPACES = ['shop', 'blog'];
const SERVICES = ['red', 'green', 'keyed', 'based', 'idle'];
export const BACKENDS = NAMESPACES.flatMap((namespace) => SERVICES.map((name) => `${namespace}/${name}`));
export const CREDENTIALS = { 'key-auth': 'apikey: open', 'basic-auth': `authorization: Basic ${btoa('all:open')}` };

const HOSTS = ['a.test', 'a.test', 'b.test', 'x.w.test', '*.w.test', '*.test', ''];
const PATHS = ['/', '/a', '/a', '/a/b', '/b', '/ab', '/v1.0', '/a/b/c'];
const PATTERNS = ['/a/[0-9]+', '/[ab]/b$', '/v[0-9]\\.0/(x|y)', '/.*\\.png$'];
const SEGMENTS = [
  'a',
  'a',
  'b',
  'b',
  'c',
  'ab',
  'x',
  '12',
  'v1.0',
  'v2.0',
  'i.png',
  '%61',
  'a%2Fb',
  'caf%C3%A9',
  'a%20b',
  '',
];
const PLUGINS = ['keys', 'keys', 'basic', 'stamp', 'stop', 'lost'];

const maybe = <T>(dice: Dice, chance: number, value: () => T): T | undefined =>
  dice.chance(chance) ? value() : undefined;
const some = <T>(dice: Dice, most: number, value: () => T): T[] => make.times(dice.between(1, most), value);
const pluginsOf = (dice: Dice): string | undefined =>
  maybe(dice, 0.4, () => [...new Set(some(dice, 2, () => dice.pick(PLUGINS)))].join());
const serviceOf = (dice: Dice): string => dice.pick([...SERVICES, 'red', 'red', 'green', 'green', 'absent']);

function matchOf(dice: Dice): object {
  const type = dice.pick(['PathPrefix', 'PathPrefix', 'PathPrefix', 'Exact', 'RegularExpression']);
  const header = () =>
    dice.chance(0.7)
      ? { name: dice.pick(['x-env', 'x-user']), value: dice.pick(['one', 'two']) }
      : { name: 'x-env', type: 'RegularExpression', value: '^t.o$' };
  return {
    path: { type, value: dice.pick(type === 'RegularExpression' ? PATTERNS : PATHS) },
    method: maybe(dice, 0.15, () => dice.pick(['GET', 'POST'])),
    headers: maybe(dice, 0.2, () => [header()]),
    queryParams: maybe(dice, 0.07, () => [{ name: 'q', value: dice.pick(['1', '2']) }]),
  };
}

function ruleOf(dice: Dice, splits: boolean): object {
  const prefixed = { path: { type: 'PathPrefix', value: dice.pick(PATHS) } };
  const prefix = { type: 'ReplacePrefixMatch', replacePrefixMatch: dice.pick(['/', '/new', '/new/']) };
  const full = { type: 'ReplaceFullPath', replaceFullPath: '/whole' };
  const path = dice.pick([prefix, prefix, full, undefined]);
  const matches = path === prefix ? [prefixed] : some(dice, 2, () => matchOf(dice));
  if (dice.chance(0.12)) {
    const requestRedirect = {
      path,
      statusCode: dice.pick([301, 302]),
      scheme: maybe(dice, 0.5, () => 'https'),
      hostname: maybe(dice, 0.5, () => 'to.test'),
    };
    return { matches, filters: [{ type: 'RequestRedirect', requestRedirect }] };
  }
  const modifier = dice.pick([
    { set: [{ name: 'x-set', value: 'v' }] },
    { remove: ['x-user'] },
    { add: [{ name: 'x-env', value: 'more' }] },
  ]);
  const filters = [
    maybe(dice, 0.35, () => ({
      type: 'URLRewrite',
      urlRewrite: { path, hostname: maybe(dice, path ? 0.3 : 1, () => 'inner.test') },
    })),
    maybe(dice, 0.2, () => ({ type: 'RequestHeaderModifier', requestHeaderModifier: modifier })),
    maybe(dice, 0.1, () => ({
      type: 'ExtensionRef',
      extensionRef: { group: 'configuration.konghq.com', kind: 'KongPlugin', name: dice.pick(['keys', 'basic']) },
    })),
  ].filter(Boolean);
  const names = new Set(some(dice, splits && dice.chance(0.2) ? 3 : 1, () => serviceOf(dice)));
  return { matches, filters, backendRefs: [...names].map((name) => ({ name, port: 80 })) };
}

function routeOf(dice: Dice, reference: string, splits: boolean): RawObject {
  const host = dice.pick(HOSTS);
  const plugins = pluginsOf(dice);
  if (dice.chance(0.65)) {
    const hostnames = [...new Set([host, maybe(dice, 0.2, () => dice.pick(HOSTS))])].filter(Boolean) as string[];
    const route = make.route(reference, { hostnames, plugins, rules: some(dice, 3, () => ruleOf(dice, splits)) });
    const parent = {
      namespace: 'default',
      name: 'edge',
      sectionName: maybe(dice, 0.15, () => dice.pick(['http', 'https-0'])),
    };
    return { ...route, spec: { ...(route['spec'] as object), parentRefs: [parent] } };
  }
  const pathOf = (): string =>
    dice.pick([
      dice.pick(PATHS),
      `Exact ${dice.pick(PATHS)}`,
      `ImplementationSpecific ${dice.pick(PATHS)}`,
      `ImplementationSpecific /~${dice.pick(PATTERNS)}`,
    ]);
  const annotations = {
    plugins,
    'strip-path': maybe(dice, 0.3, () => 'true'),
    'preserve-host': maybe(dice, 0.1, () => 'false'),
    methods: maybe(dice, 0.1, () => 'GET,PUT'),
    'headers.x-env': maybe(dice, 0.1, () => 'one,two'),
    'host-aliases': maybe(dice, 0.1, () => 'a.*'),
    ...maybe(dice, 0.1, () => ({ methods: 'GET,PUT', 'headers.x-env': 'one,two' })),
    ...maybe(dice, 0.15, () => ({ protocols: 'https', 'https-redirect-status-code': dice.pick(['301', '426']) })),
  };
  return make.ingress(reference, {
    host: host || undefined,
    paths: Object.fromEntries(some(dice, 3, () => [pathOf(), serviceOf(dice)])),
    annotations: Object.fromEntries(Object.entries(annotations).filter(([, value]) => value)) as Record<string, string>,
    defaultBackend: maybe(dice, 0.05, () => 'green'),
  });
}

export interface Drawn {
  readonly routes: readonly RawObject[];
  readonly globalGuard: boolean;
}

function aged(dice: Dice, splits: boolean, name: string): RawObject {
  const route = routeOf(dice, `${dice.pick(NAMESPACES)}/${name}`, splits);
  return { ...route, metadata: { ...route.metadata, creationTimestamp: `2025-01-0${dice.between(1, 4)}T00:00:00Z` } };
}

/** Without `splits`, a request always fares the same. */
export function draw(dice: Dice, splits: boolean): Drawn {
  return {
    routes: make.times(dice.between(2, 9), (index) => aged(dice, splits, `r${index}`)),
    globalGuard: dice.chance(0.1),
  };
}

export function edit(dice: Dice, { routes, globalGuard }: Drawn): Drawn {
  const changed = (route: RawObject): RawObject[] => {
    const { metadata } = route;
    const rules = (route['spec'] as { rules: object[] }).rules;
    const withRules = (all: object[]): RawObject => ({ ...route, spec: { ...(route['spec'] as object), rules: all } });
    return dice.pick<() => RawObject[]>([
      () => [],
      () => [route, aged(dice, false, `${metadata.name}-new`)],
      () => [{ ...route, metadata: { ...metadata, name: `z-${metadata.name}` } }],
      () => [{ ...route, metadata: { ...metadata, namespace: metadata.namespace === 'shop' ? 'blog' : 'shop' } }],
      () => [make.annotated(route, { 'konghq.com/plugins': pluginsOf(dice) ?? 'stamp' })],
      () => [
        route['kind'] === 'Ingress'
          ? make.annotated(route, { 'konghq.com/strip-path': dice.pick(['true', 'false']) })
          : withRules([ruleOf(dice, false), ...rules.slice(1)]),
      ],
    ])();
  };
  const picked = some(dice, 2, () => dice.pick(routes));
  return {
    routes: routes.flatMap((route) => (picked.includes(route) ? changed(route) : route)),
    globalGuard: globalGuard !== dice.chance(0.05),
  };
}

/** The consumer in `platform` has both `CREDENTIALS`, and counts everywhere if that namespace is trusted. */
export function manifestsOf(
  { routes, globalGuard }: Drawn,
  certificate: KeyPair,
  portOf: (backend: string) => number,
): RawObject[] {
  const annotations: Record<string, Record<string, string>> = {
    keyed: { 'konghq.com/plugins': 'keys' },
    based: { 'konghq.com/path': '/base' },
  };
  const slice = (backend: string): RawObject => ({
    ...make.endpointSlice(backend, backend.replace(/.*\//, ''), 0),
    ports: [{ name: 'http', port: portOf(backend), protocol: 'TCP' }],
    endpoints: backend.endsWith('idle') ? [] : [{ addresses: ['127.0.0.1'], conditions: { ready: true } }],
  });
  return JSON.parse(
    JSON.stringify([
      make.GATEWAY_CLASS,
      make.gateway({ '*.test': 'tls' }),
      make.tlsSecret('tls', certificate),
      make.secret('platform/key', { key: 'open' }, 'key-auth'),
      make.secret('platform/basic', { username: 'all', password: 'open' }, 'basic-auth'),
      make.consumer('platform/all', { credentials: ['key', 'basic'] }),
      ...make.consumerWithKey('blog/reader', 'reader'),
      ...BACKENDS.flatMap((backend) => [
        make.service(backend, annotations[backend.replace(/.*\//, '')]),
        slice(backend),
      ]),
      ...NAMESPACES.flatMap((namespace) => [
        make.plugin(`${namespace}/keys`, 'key-auth'),
        make.plugin(`${namespace}/basic`, 'basic-auth'),
        make.plugin(`${namespace}/stamp`, 'response-transformer', { config: { add: { headers: ['x-stamp:yes'] } } }),
        make.plugin(`${namespace}/stop`, 'request-termination', { config: { status_code: 418 } }),
      ]),
      ...(globalGuard ? [make.clusterPlugin('everyone', 'basic-auth', {}, true)] : []),
      ...routes,
    ]),
  );
}

export function requestOf(dice: Dice): AskedRequest {
  const host = dice.pick([
    'a.test',
    'a.test',
    'a.test',
    'b.test',
    'x.w.test',
    'y.w.test',
    'z.y.w.test',
    'c.test',
    'a.org',
    'other.org',
  ]);
  const path = dice.chance(0.5)
    ? dice.pick(PATHS) + dice.pick(['', '', '/', `/${dice.pick(SEGMENTS)}`])
    : `/${some(dice, 3, () => dice.pick(SEGMENTS)).join('/')}`;
  const headers = ['x-env', 'x-user'].flatMap(
    (name) => maybe(dice, 0.35, () => `${name}: ${dice.pick(['one', 'two', 'TWO', 'too', 'no'])}`) ?? [],
  );
  return {
    url: `${dice.pick(['http', 'https'])}://${host}${path}${dice.pick(['', '', '', '?q=1', '?q=2&r=a%20b'])}`,
    method: dice.pick(['GET', 'GET', 'POST', 'PUT']),
    headers,
  };
}
