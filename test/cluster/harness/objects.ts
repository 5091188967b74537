// Builders for the objects most tests need. Each returns plain JSON that a test may change before sending it.
import { isIPv6 } from 'node:net';
import type { KubeObject } from './api.ts';

export const CONTROLLER_NAME = 'konghq.com/kic-gateway-controller';
const GATEWAY_API = 'gateway.networking.k8s.io/v1';

export interface Named {
  name: string;
  namespace?: string;
  annotations?: Record<string, string>;
}

function metadata({ name, namespace = 'default', annotations }: Named): KubeObject['metadata'] {
  return { name, namespace, ...(annotations && { annotations }) };
}

export function namespace(name: string): KubeObject {
  return { apiVersion: 'v1', kind: 'Namespace', metadata: { name } };
}

export function secret(options: Named & { data: Record<string, string>; type?: string }): KubeObject {
  const { data, type = 'Opaque' } = options;
  return { apiVersion: 'v1', kind: 'Secret', metadata: metadata(options), type, stringData: data };
}

export function tlsSecret({ cert, key, ...named }: Named & { cert: string; key: string }): KubeObject {
  return secret({ ...named, type: 'kubernetes.io/tls', data: { 'tls.crt': cert, 'tls.key': key } });
}

export function gatewayClass({ name = 'kong', controllerName = CONTROLLER_NAME } = {}): KubeObject {
  return {
    apiVersion: GATEWAY_API,
    kind: 'GatewayClass',
    metadata: { name, annotations: { 'konghq.com/gatewayclass-unmanaged': 'true' } },
    spec: { controllerName },
  };
}

/** By default `default/kong`, with one HTTP listener on port 80 that is open to all namespaces. */
export function gateway({
  className = 'kong',
  listeners = [{ name: 'http', protocol: 'HTTP', port: 80, allowedRoutes: { namespaces: { from: 'All' } } }],
  ...named
}: Partial<Named> & { className?: string; listeners?: object[] } = {}): KubeObject {
  return {
    apiVersion: GATEWAY_API,
    kind: 'Gateway',
    metadata: metadata({ name: 'kong', ...named }),
    spec: { gatewayClassName: className, listeners },
  };
}

export interface RouteOptions extends Named {
  /** A prefix. `/NAME` by default. */
  path?: string;
  /** Services on port 80, by name or as backendRefs. By default the one called as the route is. */
  backends?: (string | object)[];
  /** In place of `path` and `backends`. */
  rules?: object[];
  hostnames?: string[];
  parentRefs?: object[];
}

export function httpRoute(options: RouteOptions): KubeObject {
  const { name, path = `/${name}`, backends = [name], hostnames } = options;
  const backendRefs = backends.map((each) => ({ port: 80, ...(typeof each === 'string' ? { name: each } : each) }));
  return {
    apiVersion: GATEWAY_API,
    kind: 'HTTPRoute',
    metadata: metadata(options),
    spec: {
      parentRefs: options.parentRefs ?? [{ name: 'kong', namespace: 'default' }],
      ...(hostnames && { hostnames }),
      rules: options.rules ?? [{ matches: [{ path: { type: 'PathPrefix', value: path } }], backendRefs }],
    },
  };
}

export function service(options: Named & { spec: object }): KubeObject {
  return { apiVersion: 'v1', kind: 'Service', metadata: metadata(options), spec: options.spec };
}

export interface Endpoint {
  address: string;
  port: number;
}

/** The hand-made slice of the Service with the same name. All endpoints take the first one's port. */
export function endpointSlice(options: Named & { endpoints: [Endpoint, ...Endpoint[]] }): KubeObject {
  const [{ address, port }] = options.endpoints;
  return {
    apiVersion: 'discovery.k8s.io/v1',
    kind: 'EndpointSlice',
    metadata: { ...metadata(options), labels: { 'kubernetes.io/service-name': options.name } },
    addressType: isIPv6(address) ? 'IPv6' : 'IPv4',
    ports: [{ name: 'http', port }],
    endpoints: options.endpoints.map((each) => ({ addresses: [each.address], conditions: { ready: true } })),
  };
}

/** A Service on port 80 with no pods, and a slice that points it at `backend`. */
export function serviceFor(backend: Endpoint, named: Named): KubeObject[] {
  // Headless, as allocating a cluster address is the slow part of creating a Service.
  const spec = { clusterIP: 'None', ports: [{ name: 'http', port: 80, targetPort: backend.port }] };
  return [service({ ...named, spec }), endpointSlice({ ...named, endpoints: [backend] })];
}

/** Routes `route-0`, `route-1`... on the paths `/route-0`..., each after its own Service and slice. */
export function manyRoutes(
  count: number,
  backend: Endpoint,
  { prefix = 'route', namespace = 'default' } = {},
): KubeObject[] {
  return Array.from({ length: count }, (_, index) => ({ name: `${prefix}-${index}`, namespace })).flatMap((named) => [
    ...serviceFor(backend, named),
    httpRoute(named),
  ]);
}
