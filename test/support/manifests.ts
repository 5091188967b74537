import type { RawObject } from '../../src/model/ports/cluster.ts';

const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const KONG_API = 'configuration.konghq.com/v1';
const OUR_CLASS = { 'kubernetes.io/ingress.class': 'kong' };

/** `name` or `namespace/name`. */
function named(reference: string): { namespace: string; name: string } {
  const [name = '', namespace = 'default'] = reference.split('/').reverse();
  return { namespace, name };
}

function naming(plugins: string | undefined): Record<string, string> {
  return plugins ? { 'konghq.com/plugins': plugins } : {};
}

export const GATEWAY_CLASS: RawObject = {
  apiVersion: GATEWAY_API,
  kind: 'GatewayClass',
  metadata: { name: 'kong', annotations: { 'konghq.com/gatewayclass-unmanaged': 'true' } },
  spec: { controllerName: 'konghq.com/kic-gateway-controller' },
};

/** With a plain listener, and one with TLS for each `host: secret`. */
export function gateway(certificates: Record<string, string> = {}): RawObject {
  const allowedRoutes = { namespaces: { from: 'All' } };
  const secure = Object.entries(certificates).map(([hostname, name], i) => ({
    name: `https-${i}`,
    port: 443,
    protocol: 'HTTPS',
    hostname,
    allowedRoutes,
    tls: { certificateRefs: [{ name }] },
  }));
  return {
    apiVersion: GATEWAY_API,
    kind: 'Gateway',
    metadata: named('edge'),
    spec: {
      gatewayClassName: 'kong',
      listeners: [{ name: 'http', port: 80, protocol: 'HTTP', allowedRoutes }, ...secure],
    },
  };
}

export const FOUNDATION = [GATEWAY_CLASS, gateway()];

export interface RuleOptions {
  /** A prefix, or with a leading `~` a regex. */
  path?: string;
  backend?: string;
  extension?: string;
  match?: object;
}

export function rule({ path = '/', backend = 'web', extension, match }: RuleOptions): object {
  const type = path.startsWith('~') ? 'RegularExpression' : 'PathPrefix';
  const extensionRef = { group: 'configuration.konghq.com', kind: 'KongPlugin', name: extension };
  return {
    matches: [{ path: { type, value: path.replace(/^~/, '') }, ...match }],
    backendRefs: [{ name: backend, port: 80 }],
    filters: extension ? [{ type: 'ExtensionRef', extensionRef }] : [],
  };
}

export interface RouteOptions extends RuleOptions {
  plugins?: string;
  rules?: object[];
  hostnames?: string[];
  kind?: string;
  parent?: string;
}

/** Unless told otherwise it sends `/<name>` to the Service `web`. */
export function route(
  reference: string,
  { plugins, rules, hostnames, kind = 'HTTPRoute', parent = 'edge', ...only }: RouteOptions = {},
): RawObject {
  const metadata = { ...named(reference), annotations: naming(plugins) };
  return {
    apiVersion: GATEWAY_API,
    kind,
    metadata,
    spec: {
      parentRefs: [named(parent)],
      hostnames,
      rules: rules ?? [rule({ path: `/${metadata.name}`, ...only })],
    },
  };
}

/** A cluster in memory has a clock of its own, and this gives an object the real one's time. */
export function createdNow(object: RawObject): RawObject {
  return { ...object, metadata: { ...object.metadata, creationTimestamp: new Date().toISOString() } };
}

export interface IngressOptions {
  host?: string;
  /** From `PathType path`, or the path alone for a Prefix, to the Service. Unless given, `/<name>` to `web`. */
  paths?: Record<string, string>;
  /** Those without a prefix get Kong's. */
  annotations?: Record<string, string>;
  /** The Secret with the certificate for `host`. */
  tls?: string;
  defaultBackend?: string;
}

export function ingress(reference: string, options: IngressOptions = {}): RawObject {
  const { name, namespace } = named(reference);
  const { host, paths = { [`/${name}`]: 'web' }, annotations = {}, tls, defaultBackend } = options;
  const backendOf = (service: string) => ({ service: { name: service, port: { number: 80 } } });
  const written = Object.entries(paths).map(([text, service]) => {
    const [path, pathType = 'Prefix'] = text.split(' ').reverse();
    return { path, pathType, backend: backendOf(service) };
  });
  const prefixed = Object.entries(annotations).map(([key, value]) => [
    key.includes('/') ? key : `konghq.com/${key}`,
    value,
  ]);
  return {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'Ingress',
    metadata: { name, namespace, annotations: Object.fromEntries(prefixed) },
    spec: {
      ingressClassName: 'kong',
      rules: written.length > 0 ? [{ host, http: { paths: written } }] : undefined,
      tls: tls && [{ hosts: [host], secretName: tls }],
      defaultBackend: defaultBackend && backendOf(defaultBackend),
    },
  };
}

export function upstreamPolicy(reference: string, spec: object): RawObject {
  return { apiVersion: `${KONG_API}beta1`, kind: 'KongUpstreamPolicy', metadata: named(reference), spec };
}

export function vault(name: string, spec: object): RawObject {
  return { apiVersion: `${KONG_API}alpha1`, kind: 'KongVault', metadata: { name, annotations: OUR_CLASS }, spec };
}

/** A CA certificate in a Secret or a ConfigMap, with the labels that have it served. */
export function authority(kind: 'Secret' | 'ConfigMap', reference: string, cert: string, id: string): RawObject {
  const labels = { 'konghq.com/ca-cert': 'true', 'konghq.com/configmap': 'true' };
  const metadata = { ...named(reference), labels };
  return { apiVersion: 'v1', kind, metadata, [kind === 'Secret' ? 'stringData' : 'data']: { id, cert } };
}

export function service(reference: string, annotations: Record<string, string> = {}): RawObject {
  const metadata = { ...named(reference), annotations };
  return { apiVersion: 'v1', kind: 'Service', metadata, spec: { ports: [{ name: 'http', port: 80 }] } };
}

export function plugin(reference: string, type: string, fields: object = {}): RawObject {
  return { apiVersion: KONG_API, kind: 'KongPlugin', metadata: named(reference), plugin: type, ...fields };
}

export function clusterPlugin(name: string, type: string, fields: object = {}, global = false): RawObject {
  const metadata = { name, annotations: OUR_CLASS, labels: global ? { global: 'true' } : {} };
  return { apiVersion: KONG_API, kind: 'KongClusterPlugin', metadata, plugin: type, ...fields };
}

export function secret(reference: string, stringData: Record<string, string>, credential?: string): RawObject {
  const labels = credential ? { 'konghq.com/credential': credential } : {};
  return { apiVersion: 'v1', kind: 'Secret', metadata: { ...named(reference), labels }, stringData };
}

export function tlsSecret(reference: string, { cert, key }: { cert: string; key: string }): RawObject {
  return { ...secret(reference, { 'tls.crt': cert, 'tls.key': key }), type: 'kubernetes.io/tls' };
}

/** A consumer named like the object, with the credential `<name>-key`. */
export function consumer(
  reference: string,
  { plugins, ...fields }: { plugins?: string } & Record<string, unknown> = {},
): RawObject {
  const metadata = { ...named(reference), annotations: { ...OUR_CLASS, ...naming(plugins) } };
  const credentials = [`${metadata.name}-key`];
  return { apiVersion: KONG_API, kind: 'KongConsumer', metadata, username: metadata.name, credentials, ...fields };
}

export function consumerWithKey(
  reference: string,
  key: string,
  fields: Parameters<typeof consumer>[1] = {},
): RawObject[] {
  return [secret(`${reference}-key`, { key }, 'key-auth'), consumer(reference, fields)];
}

export function annotated<T extends RawObject>(object: T, annotations: Record<string, string>): T {
  const own = object.metadata['annotations'] as object | undefined;
  return { ...object, metadata: { ...object.metadata, annotations: { ...own, ...annotations } } };
}

/** Ready endpoints on loopback, for the ports `p1` and so on of the Service that `withPorts` makes. */
export function endpointSlice(reference: string, serviceName: string, count: number, ports = 1): RawObject {
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { ...named(reference), labels: { 'kubernetes.io/service-name': serviceName } },
    addressType: 'IPv4',
    ports: times(ports, (i) => ({ name: `p${i + 1}`, port: 20_000 + i, protocol: 'TCP' })),
    endpoints: times(count, (i) => ({ addresses: [`127.9.${i >> 7}.${1 + (i & 127)}`], conditions: { ready: true } })),
  };
}

export function withPorts(object: RawObject, count: number): RawObject {
  return { ...object, spec: { clusterIP: 'None', ports: times(count, (i) => ({ name: `p${i + 1}`, port: i + 1 })) } };
}

export function times<T>(count: number, make: (index: number) => T): T[] {
  return Array.from({ length: count }, (_, index) => make(index));
}
