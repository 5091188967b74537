// Seeded generators of objects that the API server accepts, at or near the limits of their CRDs and of etcd.
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { Dice } from '../../test/simulator/dice.ts';
import {
  annotated,
  consumer,
  endpointSlice,
  ingress,
  plugin,
  route,
  secret,
  service,
  times,
  upstreamPolicy,
  withPorts,
} from '../../test/support/manifests.ts';

export const TENANT = 'blog';
export const SHARED_HOST = 'shared.test';

/** `given` is harmless, and is there before the one `object` comes. */
export interface Attack {
  readonly given?: readonly RawObject[];
  readonly object: RawObject;
}

const NAME = `${TENANT}/hostile`;
const METHODS = ['GET', 'POST', 'PUT', 'DELETE', 'PATCH', 'HEAD', 'OPTIONS'];
const AUTH = plugin(`${TENANT}/auth`, 'key-auth');

/** As often the limit itself as anything up to it, since a limit of ours may lie anywhere below. */
const upTo = (dice: Dice, most: number): number =>
  dice.chance(0.3) ? most : Math.round(Math.exp((Math.log(most) * dice.between(300, 1000)) / 1000));

function hostsOf(dice: Dice, most: number): string[] {
  const own = times(upTo(dice, most), (i) => `h${i}.blog.test`);
  return dice.pick([[], ['*.test'], [SHARED_HOST], own, own, [SHARED_HOST, '*.test', ...own].slice(0, most)]);
}

function pathsOf(dice: Dice): (i: number) => string {
  const depth = upTo(dice, 500);
  return dice.pick([
    () => '/',
    (i: number) => `/p${i}`,
    (i: number) => (i % 2 ? `/p${i}` : '/'),
    (i: number) => `/r${i}/x`,
    (i: number) => '/a'.repeat(1 + (i % 500)),
    (i: number) => `/${i}${'/a'.repeat(depth)}`,
  ]);
}

function patternOf(dice: Dice): (i: number) => string {
  const count = upTo(dice, 1000);
  return dice.pick([
    (i: number) => `/.*${i}`,
    (i: number) => `/p${i}/[a-z]+`,
    (i: number) => `/${i}/\\w{${count}}`,
    (i: number) => `/(a{${count}}){100}${i}`,
  ]);
}

function matchesOf(dice: Dice): (i: number) => object {
  const [path, pattern] = [pathsOf(dice), patternOf(dice)];
  const [headers, length, names] = [upTo(dice, 16), dice.pick([1, 1, 400]), upTo(dice, 128)];
  const [ofHeaders, ofMethods, ofPatterns, ofQueries] = times(4, () => dice.pick([0, 0, 0.1, 0.5, 1])) as [
    number,
    number,
    number,
    number,
  ];
  const values = (i: number) =>
    times(Math.min(headers, names), (j) => ({
      type: ofPatterns === 0.5 ? 'RegularExpression' : 'Exact',
      name: `x${(i + j) % names}`,
      value: `${i}`.padEnd(length, 'v'),
    }));
  return (i) => ({
    path: dice.chance(ofPatterns)
      ? { type: 'RegularExpression', value: pattern(i) }
      : { type: dice.pick(['PathPrefix', 'PathPrefix', 'Exact']), value: path(i) },
    ...(dice.chance(ofHeaders) && { headers: values(i) }),
    ...(dice.chance(ofMethods) && { method: dice.pick(METHODS) }),
    ...(dice.chance(ofQueries / 4) && { queryParams: values(i) }),
  });
}

function annotationsOf(dice: Dice): Record<string, string> {
  const list = (count: number, item: (i: number) => string) => times(upTo(dice, count), item).join();
  const all: Record<string, string>[] = [
    { 'konghq.com/host-aliases': list(10_000, (i) => `a${i}.test`) },
    {
      'konghq.com/methods': list(
        10_000,
        (i) => `M${i.toString(26).replaceAll(/./g, (c) => String.fromCharCode(65 + parseInt(c, 26)))}`,
      ),
    },
    { 'konghq.com/snis': list(10_000, (i) => `s${i}.test`) },
    { 'konghq.com/tags': list(20_000, (i) => `t${i}`) },
    { 'konghq.com/plugins': list(20_000, (i) => `p${i}`) },
    { 'konghq.com/headers.x': list(20_000, (i) => `v${i}`) },
    Object.fromEntries(times(upTo(dice, 5000), (i) => [`konghq.com/headers.x${i}`, 'v'])),
    Object.fromEntries(times(upTo(dice, 5000), (i) => [`konghq.com/unknown${i}`, 'v'])),
  ];
  return { ...(dice.chance(0.5) && { 'konghq.com/plugins': 'auth' }), ...(dice.chance(0.3) && dice.pick(all)) };
}

function httpRoute(dice: Dice, parent: string): Attack {
  const [match, total] = [matchesOf(dice), upTo(dice, 128)];
  const count = Math.min(total, dice.pick([2, 16]));
  const set = times(dice.pick([0, 0, 16]), (i) => ({ name: `x${i}`, value: 'v'.repeat(dice.pick([1, 4096])) }));
  const backends = dice.pick([1, 1, 16]);
  const rules = times(count, (rule) => ({
    matches: times(Math.floor(total / count), (i) => match(i * count + rule)),
    backendRefs: times(backends, (i) => ({ name: 'web', port: backends > 1 ? 1 + rule * 16 + i : 80 })),
    filters: set.length > 0 ? [{ type: 'RequestHeaderModifier', requestHeaderModifier: { set } }] : [],
  }));
  return {
    given: [AUTH],
    object: annotated(route(NAME, { parent, hostnames: hostsOf(dice, 16), rules }), annotationsOf(dice)),
  };
}

function largeIngress(dice: Dice): Attack {
  const [path, pattern] = [pathsOf(dice), patternOf(dice)];
  const hosts = hostsOf(dice, 2000);
  const each = Math.max(1, Math.floor(upTo(dice, 8000) / Math.max(1, hosts.length)));
  const [patterns, backends] = [dice.chance(0.25), dice.pick([1, 1, 256, 8000])];
  const backend = (i: number) => ({
    service:
      backends > 1
        ? { name: dice.chance(0.5) ? 'web' : `s${i}`, port: { number: 1 + (i % backends) } }
        : { name: 'web', port: { number: 80 } },
  });
  let room = 1_200_000;
  const paths = () =>
    times(each, (i) => ({
      pathType: patterns ? 'ImplementationSpecific' : 'Prefix',
      path: patterns ? `/~${pattern(i)}` : path(i),
      backend: backend(i),
    })).filter((one, i) => (room -= one.path.length + 110) > 0 || i === 0);
  const rules = (hosts.length > 0 ? hosts : [undefined]).map((host) => ({ host, http: { paths: paths() } }));
  const base = annotated(ingress(NAME), annotationsOf(dice));
  return {
    given: [AUTH],
    object: { ...base, spec: { ingressClassName: 'kong', rules: rules.slice(0, room < 0 ? 200 : undefined) } },
  };
}

function configOf(dice: Dice): [string, object] {
  const count = upTo(dice, 60_000);
  return dice.pick<[string, object]>([
    ['ip-restriction', { allow: times(count, (i) => `10.${i >> 8}.${i & 255}.0/24`) }],
    ['ip-restriction', { allow: times(count, (i) => `10.${i >> 8}.${i & 255}.0-24`) }],
    ['request-termination', { body: '$('.repeat(count * 8) }],
    ['request-transformer', { add: { headers: times(count, (i) => `x${i}:$(headers.a)`) } }],
    ['cors', Object.fromEntries(times(count, (i) => [`f${i}`, i]))],
    ['bot-detection', { deny: times(Math.ceil(count / 4), (i) => `(${i}|a+)+`) }],
  ]);
}

/** The routes that name the plugin `hostile`, which is harmless so far. */
function users(dice: Dice, parent: string): RawObject[] {
  const matches = times(upTo(dice, 30), (i) => ({ path: { type: 'PathPrefix', value: `/p${i}` } }));
  const rules = [{ matches, backendRefs: [{ name: 'web', port: 80 }] }];
  const all = times(upTo(dice, 10), (i) =>
    route(`${TENANT}/user-${i}`, { parent, hostnames: [`u${i}.test`], rules, plugins: 'hostile' }),
  );
  return [plugin(NAME, 'cors'), ...all];
}

function largePlugin(dice: Dice, parent: string): Attack {
  const [type, config] = configOf(dice);
  return { given: users(dice, parent).slice(1), object: plugin(NAME, type, { config }) };
}

function largeSecret(dice: Dice, parent: string): Attack {
  const count = upTo(dice, 60_000);
  const data = dice.pick<Record<string, string>>([
    { config: times(count, (i) => `f${i}: ${i}`).join('\n') },
    { config: `origins:\n${times(count, (i) => `- o${i}`).join('\n')}` },
    { config: JSON.stringify({ origins: times(count, (i) => `o${i}`) }) },
    { config: '['.repeat(count * 8) },
    { config: '{}', ...Object.fromEntries(times(count, (i) => [`k${i}`, `a: b${i}`])) },
  ]);
  const reading = plugin(NAME, 'cors', { configFrom: { secretKeyRef: { name: 'hostile', key: 'config' } } });
  return {
    given: [...users(dice, parent).slice(1), secret(NAME, { config: '{}' }), reading],
    object: secret(NAME, data),
  };
}

function largeConsumer(dice: Dice): Attack {
  const fields = dice.pick([
    { credentials: times(upTo(dice, 100_000), (i) => `c${i}`) },
    { username: 'u'.repeat(upTo(dice, 1_000_000)) },
  ]);
  return { given: [AUTH], object: annotated(consumer(NAME, fields), dice.chance(0.3) ? annotationsOf(dice) : {}) };
}

function largeService(dice: Dice, parent: string): Attack {
  const length = upTo(dice, 200_000);
  const annotations = dice.pick([
    { 'konghq.com/path': '/a'.repeat(length / 2 + 1) },
    { 'konghq.com/host-header': 'h'.repeat(length) },
    { 'konghq.com/ca-certificates-secrets': times(length / 10 + 1, (i) => `c${i}`).join() },
    annotationsOf(dice),
  ]);
  const ports = times(upTo(dice, 10_000), (i) => ({ name: i === 79 ? 'http' : `p${i}`, port: 1 + i })).concat({
    name: 'last',
    port: 60_000,
  });
  return {
    given: [AUTH, ...users(dice, parent)],
    object: { ...service(`${TENANT}/web`, annotations), spec: { clusterIP: 'None', ports } },
  };
}

function largePolicy(dice: Dice, parent: string): Attack {
  const headers = Object.fromEntries(times(upTo(dice, 50_000), (i) => [`x${i}`, ['v']]));
  const given = [...users(dice, parent), service(`${TENANT}/web`, { 'konghq.com/upstream-policy': 'hostile' })];
  return { given, object: upstreamPolicy(NAME, { slots: 65_536, healthchecks: { active: { headers } } }) };
}

function largeGateway(dice: Dice): Attack {
  const [ports, host] = [
    dice.chance(0.5),
    dice.pick([(i: number) => `r${i}.test`, (i: number) => `*.${'a.'.repeat(i)}test`, () => undefined]),
  ];
  const listeners = times(upTo(dice, 64), (i) => ({
    name: `l${i}`,
    protocol: 'HTTP',
    port: ports || !host(0) ? 1000 + i : 80,
    hostname: host(i),
  }));
  const metadata = { namespace: TENANT, name: 'hostile' };
  return {
    object: {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'Gateway',
      metadata,
      spec: { gatewayClassName: 'kong', listeners },
    },
  };
}

function grpcRoute(dice: Dice, parent: string): Attack {
  const [match, total] = [matchesOf(dice), upTo(dice, 128)];
  const method = dice.pick([
    (i: number) => ({ service: `s${i}`, method: 'm' }),
    (i: number) => ({ method: `m${i}` }),
    (i: number) => ({ type: 'RegularExpression', service: `.*${i}`, method: '.+' }),
    () => undefined,
  ]);
  const matchOf = (i: number) => ({ method: method(i), headers: (match(i) as { headers?: object[] }).headers });
  const rules = times(Math.min(total, 16), (rule) => ({
    matches: times(Math.ceil(total / 16), (i) => matchOf(i * 16 + rule)),
    backendRefs: [{ name: 'web', port: 80 }],
  }));
  const made = route(NAME, { kind: 'GRPCRoute', parent, hostnames: hostsOf(dice, 16), rules });
  return { given: [AUTH], object: annotated(made, annotationsOf(dice)) };
}

/** Either of the two that multiply each other comes last: a Service's endpoints, or the route to its many ports. */
function manyTargets(dice: Dice, parent: string): Attack {
  const [ports, width] = [upTo(dice, 100), dice.pick([1, 16])];
  const annotations = dice.pick<Record<string, string>>([{}, { 'konghq.com/protocol': 'https' }]);
  const rules = times(16, (rule) => ({
    matches: [{ path: { type: 'PathPrefix', value: `/p${rule}` } }],
    backendRefs: times(Math.min(width, ports), (i) => ({ name: 'hostile', port: 1 + ((rule * 7 + i) % ports) })),
  }));
  // No request goes to these. The API server takes no loopback address for an endpoint.
  const slice = JSON.stringify(endpointSlice(NAME, 'hostile', upTo(dice, 1000), ports)).replaceAll('127.9.', '198.18.');
  const pair = [JSON.parse(slice), route(NAME, { parent, hostnames: ['h.blog.test'], rules })];
  const [first, object] = dice.chance(0.5) ? pair : pair.reverse();
  return { given: [withPorts(service(NAME, annotations), ports), first], object };
}

export const GENERATORS: Readonly<Record<string, (dice: Dice, parent: string) => Attack>> = {
  HTTPRoute: httpRoute,
  GRPCRoute: grpcRoute,
  EndpointSlice: manyTargets,
  Ingress: largeIngress,
  KongPlugin: largePlugin,
  Secret: largeSecret,
  KongConsumer: largeConsumer,
  Service: largeService,
  KongUpstreamPolicy: largePolicy,
  Gateway: largeGateway,
};

/** Routes have the most ways to be costly, so they come up most. */
export function attackFor(dice: Dice, parent: string): Attack {
  const kind = dice.pick([
    ...Object.keys(GENERATORS),
    'HTTPRoute',
    'HTTPRoute',
    'HTTPRoute',
    'HTTPRoute',
    'Ingress',
    'Ingress',
  ]);
  return GENERATORS[kind]!(dice, parent);
}

/** Another tenant's routes: half on hosts of their own, and half by path on one that is shared. */
export function bystanders(count: number, parent: string): RawObject[] {
  return times(count, (i) => {
    const place = i % 2 ? { hostnames: [SHARED_HOST], path: `/r${i}` } : { hostnames: [`r${i}.test`], path: '/' };
    return route(`shop/r${i}`, { parent, ...place, ...(i % 10 < 2 && { plugins: 'auth' }) });
  }).concat(plugin('shop/auth', 'key-auth'));
}
