import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { KeyPair } from '../support/certificates.ts';

export const NAMESPACE = 'shop';
export const OTHER_NAMESPACE = 'blog';
export const CONTROLLER_NAME = 'konghq.com/kic-gateway-controller';
export const BRAKE = { namespace: 'kong', name: 'lockstep-brake' };
export const PLUGINS_ANNOTATION = 'konghq.com/plugins';
export const TAGS_ANNOTATION = 'konghq.com/tags';
export const METHODS_ANNOTATION = 'konghq.com/methods';

/** In every value that must not reach the core. */
export const PLANTED_SECRET = 'hushhushhush';

/** Who can tell that a version is broken: our own checks, Kong by naming it, or only Kong's refusal of the whole. */
export const FLAWS = ['local', 'named', 'unnamed'] as const;
export type Flaw = (typeof FLAWS)[number];

/** Each version is tagged with these. The tags reach Kong, so an answer tells which version gave it. */
export interface Stamp {
  readonly edit: number;
  readonly flaw?: Flaw;
}

export const ROUTE_KINDS = ['HTTPRoute', 'Ingress'] as const;
export type RouteKind = (typeof ROUTE_KINDS)[number];

/** What can narrow a prefix. Only `expressions` can say `query`, only `traditional` `look-ahead`, and none `dashed-query`. */
export const NARROWINGS = {
  HTTPRoute: ['exact', 'method', 'query', 'dashed-query'],
  Ingress: ['exact', 'look-ahead'],
} as const;
export type Narrowing = (typeof NARROWINGS)[RouteKind][number];

export interface Rule {
  readonly path: string;
  readonly narrowing?: Narrowing;
  readonly backend: string;
  /** Only on an HTTPRoute. */
  readonly plugin?: string;
}

export interface RouteSpec {
  /** An HTTPRoute unless given. */
  readonly kind?: RouteKind;
  readonly namespace?: string;
  /** Unless given, the route has a host to itself. */
  readonly hosts?: readonly string[];
  readonly plugins: readonly string[];
  readonly rules: readonly Rule[];
  /** Only on an Ingress: the annotation's text. */
  readonly methods?: string;
  /** Only on an Ingress: its hosts ask for the certificate. */
  readonly tls?: boolean;
}

/** These two are never edited. */
export const ANCHOR = 'anchor';
export const CATCH_ALL = 'lobby';

export const PATHS = ['/', '/a', '/a/deep', '/b'];
export const TLS_HOST = 'pay.test';
export const CERTIFICATE = 'certificate';

/** Each Service's namespace. */
export const BACKENDS: Readonly<Record<string, string>> = {
  blue: NAMESPACE,
  green: NAMESPACE,
  red: NAMESPACE,
  [CATCH_ALL]: NAMESPACE,
  ink: OTHER_NAMESPACE,
  press: OTHER_NAMESPACE,
};

export const SERVICE_GUARD = 'badge';
export const CONSUMER_GUARD = 'leash';
export const GLOBAL_PLUGIN = 'fence';
/** Each consumer's own rate limit. */
export const CONSUMERS: Readonly<Record<string, string>> = { alice: 'silver', bob: 'bronze' };

/** A consumer of the other namespace, who comes and goes, and the grant that admits it. */
export const STRANGER = 'mallory';
export const GRANT = 'guests';

export const namespaceOf = (consumer: string): string => (consumer === STRANGER ? OTHER_NAMESPACE : NAMESPACE);

interface PluginSpec {
  readonly type: string;
  readonly guard: boolean;
  readonly namespace?: string;
  /** Its configuration is in the Secret of the same name. */
  readonly secret?: true;
  readonly config: object;
}

const LIMIT = { type: 'rate-limiting', guard: false, config: { minute: 5, error_message: PLANTED_SECRET } };
/** Guards that do the same may stand for each other, so no two here do. */
const keysIn = (header: string): PluginSpec => ({
  type: 'key-auth',
  guard: true,
  config: { realm: PLANTED_SECRET, key_names: [header] },
});

/** By name. Routes, Services, consumers and the global scope have guards of different types, so none displaces another. */
export const PLUGINS: Readonly<Record<string, PluginSpec>> = {
  keys: keysIn('key'),
  lock: { ...keysIn('lock'), secret: true },
  pass: { ...keysIn('pass'), namespace: OTHER_NAMESPACE },
  office: { type: 'ip-restriction', guard: true, secret: true, config: { deny: ['::1'], message: PLANTED_SECRET } },
  quota: LIMIT,
  silver: LIMIT,
  bronze: LIMIT,
  [SERVICE_GUARD]: { type: 'basic-auth', guard: true, config: { realm: PLANTED_SECRET } },
  [CONSUMER_GUARD]: { type: 'request-size-limiting', guard: true, config: { allowed_payload_size: 1 } },
  [GLOBAL_PLUGIN]: { type: 'acl', guard: true, namespace: '', config: { deny: [PLANTED_SECRET] } },
};

const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const KONG_API = 'configuration.konghq.com/v1';
const OUR_CLASS = { 'kubernetes.io/ingress.class': 'kong' };
const BACKEND_NAMES = Object.keys(BACKENDS);

export const addressOf = (backend: string, pod: number): string => `127.1.${BACKEND_NAMES.indexOf(backend)}.${pod}`;
export const backendAt = (address: string): string | undefined => BACKEND_NAMES[Number(address.split('.')[2])];
export const keyFor = (edit: number): string => `${PLANTED_SECRET}-${edit}`;

/** Kong's tags cannot hold a slash, which our own checks know. */
export const flawTag = (flaw: Flaw): string => (flaw === 'local' ? 'flaw/local' : `flaw-${flaw}`);

function metadata(
  name: string,
  { edit, flaw }: Stamp,
  more: object = {},
  namespace = NAMESPACE,
): RawObject['metadata'] {
  const tags = [`edit-${edit}`, ...(flaw ? [flawTag(flaw)] : [])].join();
  return { ...(namespace && { namespace }), name, annotations: { [TAGS_ANNOTATION]: tags, ...more } };
}

const naming = (plugins: readonly string[]): object =>
  plugins.length > 0 ? { [PLUGINS_ANNOTATION]: plugins.join() } : {};

export function gateway(tls: boolean): RawObject[] {
  const https = { name: 'https', port: 443, protocol: 'HTTPS', tls: { certificateRefs: [{ name: CERTIFICATE }] } };
  const listeners = [{ name: 'http', port: 80, protocol: 'HTTP' }, ...(tls ? [https] : [])];
  return [
    {
      apiVersion: GATEWAY_API,
      kind: 'GatewayClass',
      metadata: { name: 'kong', annotations: { 'konghq.com/gatewayclass-unmanaged': 'true' } },
      spec: { controllerName: CONTROLLER_NAME },
    },
    {
      apiVersion: GATEWAY_API,
      kind: 'Gateway',
      metadata: { namespace: NAMESPACE, name: 'edge' },
      spec: {
        gatewayClassName: 'kong',
        listeners: listeners.map((listener) => ({ ...listener, allowedRoutes: { namespaces: { from: 'All' } } })),
      },
    },
  ];
}

export function service(name: string, plugins: readonly string[], stamp: Stamp): RawObject {
  const spec = { ports: [{ name: 'http', port: 80 }] };
  return { apiVersion: 'v1', kind: 'Service', metadata: metadata(name, stamp, naming(plugins), BACKENDS[name]), spec };
}

export function endpoints(backend: string, stamp: Stamp): RawObject {
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { namespace: BACKENDS[backend], name: backend, labels: { 'kubernetes.io/service-name': backend } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080, protocol: 'TCP' }],
    endpoints: [{ addresses: [addressOf(backend, stamp.edit % 255)], conditions: { ready: true } }],
  };
}

function httpRule({ path, narrowing, backend, plugin: name }: Rule): object {
  const query = { query: 'debug', 'dashed-query': 'debug-mode' }[narrowing as string];
  const match = {
    path: { type: narrowing === 'exact' ? 'Exact' : 'PathPrefix', value: path },
    ...(narrowing === 'method' && { method: 'POST' }),
    ...(query && { queryParams: [{ type: 'Exact', name: query, value: '1' }] }),
  };
  const extensionRef = { group: 'configuration.konghq.com', kind: 'KongPlugin', name };
  const filters = name ? [{ type: 'ExtensionRef', extensionRef }] : [];
  return { matches: [match], backendRefs: [{ name: backend, port: 80 }], filters };
}

function ingressPath({ path, narrowing, backend }: Rule): object {
  const match =
    narrowing === 'look-ahead'
      ? { pathType: 'ImplementationSpecific', path: `/~${path.replace(/\/?$/, '/')}(?!health)` }
      : { pathType: narrowing === 'exact' ? 'Exact' : 'Prefix', path };
  return { ...match, backend: { service: { name: backend, port: { number: 80 } } } };
}

export function route(name: string, spec: RouteSpec, stamp: Stamp): RawObject {
  const { kind = 'HTTPRoute', namespace, hosts = [`${name}.test`], plugins, rules, methods, tls } = spec;
  const annotations = { ...naming(plugins), ...(methods && { [METHODS_ANNOTATION]: methods }) };
  const common = { kind, metadata: metadata(name, stamp, annotations, namespace) };
  if (kind === 'HTTPRoute') {
    const parentRefs = [{ namespace: NAMESPACE, name: 'edge' }];
    return { ...common, apiVersion: GATEWAY_API, spec: { parentRefs, hostnames: hosts, rules: rules.map(httpRule) } };
  }
  const http = { paths: rules.map(ingressPath) };
  return {
    ...common,
    apiVersion: 'networking.k8s.io/v1',
    spec: {
      ingressClassName: 'kong',
      rules: hosts.length > 0 ? hosts.map((host) => ({ host, http })) : [{ http }],
      ...(tls && hosts.length > 0 && { tls: [{ hosts, secretName: CERTIFICATE }] }),
    },
  };
}

function configOf(name: string, { flaw }: Stamp): object {
  return { ...PLUGINS[name]?.config, ...(flaw === 'named' && { misspelt: PLANTED_SECRET }) };
}

export function plugin(name: string, stamp: Stamp): RawObject {
  const { type, secret, namespace } = PLUGINS[name] ?? {};
  const source = secret ? { configFrom: { secretKeyRef: { name, key: 'config' } } } : { config: configOf(name, stamp) };
  const common = { apiVersion: KONG_API, plugin: type, ...source };
  if (name !== GLOBAL_PLUGIN) return { ...common, kind: 'KongPlugin', metadata: metadata(name, stamp, {}, namespace) };
  const global = { ...metadata(name, stamp, OUR_CLASS, namespace), labels: { global: 'true' } };
  return { ...common, kind: 'KongClusterPlugin', metadata: global };
}

function secret(name: string, stamp: Stamp, stringData: object, labels: object = {}): RawObject {
  const annotations = { note: PLANTED_SECRET, 'kubectl.kubernetes.io/last-applied-configuration': PLANTED_SECRET };
  return {
    apiVersion: 'v1',
    kind: 'Secret',
    metadata: { ...metadata(name, stamp, annotations, namespaceOf(name)), labels },
    stringData,
  };
}

export function pluginSecret(name: string, stamp: Stamp): RawObject {
  const config = JSON.stringify(configOf(name, stamp)).replaceAll(PLANTED_SECRET, keyFor(stamp.edit));
  return secret(name, stamp, { config: stamp.flaw === 'local' ? `{${config}` : config });
}

export function certificate({ cert, key }: KeyPair, stamp: Stamp): RawObject {
  return { ...secret(CERTIFICATE, stamp, { 'tls.crt': cert, 'tls.key': key }), type: 'kubernetes.io/tls' };
}

export function credential(name: string, stamp: Stamp): RawObject {
  return secret(name, stamp, { key: keyFor(stamp.edit) }, { 'konghq.com/credential': 'key-auth' });
}

export function consumer(name: string, plugins: readonly string[], stamp: Stamp): RawObject {
  const common = { apiVersion: KONG_API, kind: 'KongConsumer', username: name, credentials: [name] };
  return { ...common, metadata: metadata(name, stamp, { ...OUR_CLASS, ...naming(plugins) }, namespaceOf(name)) };
}

export function grant(stamp: Stamp): RawObject {
  const from = [{ group: 'configuration.konghq.com', kind: 'KongConsumer', namespace: OTHER_NAMESPACE }];
  const to = [
    { group: 'gateway.networking.k8s.io', kind: 'HTTPRoute' },
    { group: 'networking.k8s.io', kind: 'Ingress' },
  ];
  return { apiVersion: GATEWAY_API, kind: 'ReferenceGrant', metadata: metadata(GRANT, stamp), spec: { from, to } };
}
