import type { RawObject } from '../../src/model/ports/cluster.ts';

export const NAMESPACE = 'shop';
export const CONTROLLER_NAME = 'konghq.com/kic-gateway-controller';
export const BRAKE = { namespace: 'kong', name: 'lockstep-brake' };
export const PLUGINS_ANNOTATION = 'konghq.com/plugins';
export const TAGS_ANNOTATION = 'konghq.com/tags';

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

export interface Rule {
  readonly path: string;
  readonly backend: string;
  readonly plugin?: string;
}

export interface RouteSpec {
  readonly plugins: readonly string[];
  readonly rules: readonly Rule[];
}

/** Each has a host to itself. The anchor and the catch-all are never edited. */
export const EDITED_ROUTES = ['cart', 'pay', 'search'];
export const ANCHOR = 'anchor';
export const CATCH_ALL = 'lobby';
export const PATHS = ['/a', '/a/deep', '/b', '/c'];

export const BACKENDS = ['blue', 'green', 'red', 'vault', CATCH_ALL];
export const GUARDED_BACKEND = { name: 'vault', plugin: 'badge' };

export const GLOBAL_PLUGIN = 'fence';
export const CONSUMER = 'alice';

/** By name. One with `secret` has its configuration in the Secret of the same name. */
export const PLUGINS: Readonly<Record<string, { type: string; guard: boolean; secret?: true; config: object }>> = {
  keys: { type: 'key-auth', guard: true, config: { realm: PLANTED_SECRET } },
  office: { type: 'ip-restriction', guard: true, secret: true, config: { deny: ['::1'], message: PLANTED_SECRET } },
  quota: { type: 'rate-limiting', guard: false, config: { minute: 5, error_message: PLANTED_SECRET } },
  badge: { type: 'basic-auth', guard: true, config: { realm: PLANTED_SECRET } },
  lock: { type: 'key-auth', guard: true, secret: true, config: { realm: PLANTED_SECRET } },
  [GLOBAL_PLUGIN]: { type: 'acl', guard: true, config: { deny: [PLANTED_SECRET] } },
};

const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const KONG_API = 'configuration.konghq.com/v1';
const OUR_CLASS = { 'kubernetes.io/ingress.class': 'kong' };

export const hostOf = (route: string): string => `${route}.test`;
export const addressOf = (backend: string, pod: number): string => `127.1.${BACKENDS.indexOf(backend)}.${pod}`;
export const backendAt = (address: string): string | undefined => BACKENDS[Number(address.split('.')[2])];

/** Kong's tags cannot hold a slash, which our own checks know. */
export const flawTag = (flaw: Flaw): string => (flaw === 'local' ? 'flaw/local' : `flaw-${flaw}`);

function metadata(name: string, { edit, flaw }: Stamp, annotations: object = {}): RawObject['metadata'] {
  const tags = [`edit-${edit}`, ...(flaw ? [flawTag(flaw)] : [])].join();
  return { namespace: NAMESPACE, name, annotations: { [TAGS_ANNOTATION]: tags, ...annotations } };
}

export const FOUNDATION: readonly RawObject[] = [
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
    spec: { gatewayClassName: 'kong', listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
  },
  ...BACKENDS.map((name) => ({
    apiVersion: 'v1',
    kind: 'Service',
    metadata: {
      namespace: NAMESPACE,
      name,
      annotations: name === GUARDED_BACKEND.name ? { [PLUGINS_ANNOTATION]: GUARDED_BACKEND.plugin } : {},
    },
    spec: { ports: [{ name: 'http', port: 80 }] },
  })),
];

export function endpoints(backend: string, stamp: Stamp): RawObject {
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { namespace: NAMESPACE, name: backend, labels: { 'kubernetes.io/service-name': backend } },
    addressType: 'IPv4',
    ports: [{ name: 'http', port: 8080, protocol: 'TCP' }],
    endpoints: [{ addresses: [addressOf(backend, stamp.edit % 255)], conditions: { ready: true } }],
  };
}

export function route(name: string, { plugins, rules }: RouteSpec, stamp: Stamp): RawObject {
  const extension = (plugin: string): object => ({
    type: 'ExtensionRef',
    extensionRef: { group: 'configuration.konghq.com', kind: 'KongPlugin', name: plugin },
  });
  return {
    apiVersion: GATEWAY_API,
    kind: 'HTTPRoute',
    metadata: metadata(name, stamp, plugins.length > 0 ? { [PLUGINS_ANNOTATION]: plugins.join() } : {}),
    spec: {
      parentRefs: [{ name: 'edge' }],
      hostnames: name === CATCH_ALL ? [] : [hostOf(name)],
      rules: rules.map(({ path, backend, plugin }) => ({
        matches: [{ path: { type: 'PathPrefix', value: path } }],
        backendRefs: [{ name: backend, port: 80 }],
        filters: plugin ? [extension(plugin)] : [],
      })),
    },
  };
}

function configOf(name: string, { flaw }: Stamp): object {
  return { ...PLUGINS[name]?.config, ...(flaw === 'named' && { misspelt: PLANTED_SECRET }) };
}

export function plugin(name: string, stamp: Stamp): RawObject {
  const { type, secret } = PLUGINS[name] ?? {};
  const source = secret ? { configFrom: { secretKeyRef: { name, key: 'config' } } } : { config: configOf(name, stamp) };
  const common = { apiVersion: KONG_API, plugin: type, ...source };
  if (name !== GLOBAL_PLUGIN) return { ...common, kind: 'KongPlugin', metadata: metadata(name, stamp) };
  const global = { ...metadata(name, stamp, OUR_CLASS), labels: { global: 'true' } };
  return { ...common, kind: 'KongClusterPlugin', metadata: global };
}

function secret(name: string, stamp: Stamp, stringData: object, labels: object = {}): RawObject {
  const annotations = { note: PLANTED_SECRET, 'kubectl.kubernetes.io/last-applied-configuration': PLANTED_SECRET };
  return { apiVersion: 'v1', kind: 'Secret', metadata: { ...metadata(name, stamp, annotations), labels }, stringData };
}

export function pluginSecret(name: string, stamp: Stamp): RawObject {
  const config = JSON.stringify(configOf(name, stamp)).replaceAll(PLANTED_SECRET, `${PLANTED_SECRET}-${stamp.edit}`);
  return secret(name, stamp, { config: stamp.flaw === 'local' ? `{${config}` : config });
}

export function credential(stamp: Stamp): RawObject {
  return secret(CONSUMER, stamp, { key: `${PLANTED_SECRET}-${stamp.edit}` }, { 'konghq.com/credential': 'key-auth' });
}

export function consumer(stamp: Stamp): RawObject {
  const fields = { username: CONSUMER, credentials: [CONSUMER] };
  return { apiVersion: KONG_API, kind: 'KongConsumer', metadata: metadata(CONSUMER, stamp, OUR_CLASS), ...fields };
}
