import { PLUGINS_ANNOTATION } from '../../model/guard-annotations.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isStreamKind, KONG_GROUP } from '../../model/kinds.ts';
import type { BackendReference, RouteFilter } from '../../model/objects/index.ts';
import type { Problem } from '../conditions.ts';
import { INSTALL_COMPANION } from '../extensions.ts';
import { listAnnotation } from '../origin.ts';
import { PLUGINS_FIELD } from '../plugins/catalog.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import { portOf } from '../services.ts';
import type { Route } from './attachment.ts';

export interface Target {
  readonly service: ObjectKey;
  readonly port: number;
  readonly portName: string;
  /** Whether its `appProtocol` asks for TLS. */
  readonly tls: boolean;
  /** Whether an HTTPRoute must speak HTTP/2 to it. */
  readonly h2c: boolean;
}

export type ServiceReference = Omit<BackendReference, 'weight' | 'filters'>;

export type Unresolved = Problem & { readonly field: string };

const TLS_PROTOCOLS = ['https', 'grpcs', 'kubernetes.io/wss'];

const H2C = 'kubernetes.io/h2c';

const FOREIGN_PROTOCOLS: Partial<Record<Route['kind'], readonly string[]>> = {
  HTTPRoute: ['grpc', 'grpcs'],
  GRPCRoute: ['kubernetes.io/ws', 'kubernetes.io/wss'],
};

/** The grant comes first, so that the answer is the same whether or not the target exists. */
export function resolveBackend(
  { store, mayRefer, extensions }: RoutingDeps,
  route: Route,
  reference: ServiceReference,
): Target | Problem {
  const { group, kind, namespace = route.namespace, name, port } = reference;
  if (group !== '' || kind !== 'Service') return { reason: 'InvalidKind', message: 'a backend must be a Service' };
  const target = { kind, namespace, name } as const;
  const key = keyOf(target);
  const refuse = (reason: string, what: string): Problem => ({ reason, message: `${describeKey(key)} ${what}` });
  if (!mayRefer(route, target)) {
    return { reason: 'RefNotPermitted', message: `no ReferenceGrant allows the use of ${describeKey(key)}` };
  }

  const service = store.all('Service').get(key);
  if (!service) return refuse('BackendNotFound', 'does not exist');
  if (port === undefined) return refuse('BackendNotFound', 'is named without a port');
  const transport = route.kind === 'UDPRoute' ? 'UDP' : 'TCP';
  const found = portOf(service.ports, port, transport);
  // A Service that could not be read is a fault of its own, not a wrong reference. An external one has any port.
  if (!found && !service.defect && service.type !== 'ExternalName')
    return refuse('BackendNotFound', `has no ${transport} port ${port}`);
  const appProtocol = found?.appProtocol?.toLowerCase() ?? '';
  if (FOREIGN_PROTOCOLS[route.kind]?.includes(appProtocol) && !service.annotations['konghq.com/protocol']) {
    return refuse('UnsupportedProtocol', `has the appProtocol ${appProtocol}, which ${route.kind}s cannot use`);
  }
  const annotated = service.annotations['konghq.com/protocol'] ?? '';
  const h2c = route.kind === 'HTTPRoute' && appProtocol === H2C && !annotated;
  if (h2c && extensions() !== 'all')
    return refuse('UnsupportedProtocol', `has the appProtocol ${H2C}, which Kong cannot speak: ${INSTALL_COMPANION}`);
  if (!isStreamKind(route.kind) && ['tcp', 'tls', 'udp'].includes(annotated)) {
    return refuse(
      'UnsupportedProtocol',
      `is annotated with the protocol ${annotated}, which ${route.kind}s cannot use`,
    );
  }
  return { service: key, port, portName: found?.name ?? '', tls: TLS_PROTOCOLS.includes(appProtocol), h2c };
}

/** A rule's backends and mirrors, each after its field. */
export function serviceReferences({ backendRefs, filters }: Route['rules'][number]): [string, ServiceReference][] {
  return [
    ...backendRefs.map((reference, index): [string, ServiceReference] => [`backendRefs[${index}]`, reference]),
    ...filters.flatMap(({ type, requestMirror }, index): [string, ServiceReference][] =>
      type === 'RequestMirror' && requestMirror
        ? [[`filters[${index}].requestMirror.backendRef`, requestMirror.backendRef]]
        : [],
    ),
  ];
}

/** The plugin's name for each `ExtensionRef` of a rule, or why it names none. */
export function extensionsOf(filters: readonly RouteFilter[]): (string | Problem)[] {
  return filters
    .filter(({ type }) => type === 'ExtensionRef')
    .map(({ extensionRef }) =>
      extensionRef?.group === KONG_GROUP && extensionRef.kind === 'KongPlugin'
        ? extensionRef.name
        : { reason: 'InvalidKind', message: `an ExtensionRef must be a KongPlugin of the group ${KONG_GROUP}` },
    );
}

/** Checks only that objects exist, so it works for an unattached route without drafting anything. */
export function unresolvedReferences(
  deps: RoutingDeps,
  route: Route,
): { backends: Unresolved[]; plugins: Unresolved[] } {
  function checkPlugin(field: string, reference: string | Problem): Unresolved[] {
    if (typeof reference !== 'string') return [{ ...reference, field }];
    const location = deps.catalog.locate(route, reference);
    if (location.found !== undefined) return [];
    return [
      { reason: location.kind === 'missing' ? 'BackendNotFound' : 'RefNotPermitted', message: location.message, field },
    ];
  }
  return {
    backends: route.rules.flatMap((rule, index) =>
      serviceReferences(rule).flatMap(([field, reference]) => {
        const target = resolveBackend(deps, route, reference);
        return 'reason' in target ? [{ ...target, field: `spec.rules[${index}].${field}` }] : [];
      }),
    ),
    plugins: [
      ...listAnnotation(route, PLUGINS_ANNOTATION).flatMap((reference) => checkPlugin(PLUGINS_FIELD, reference)),
      ...route.rules.flatMap(({ filters }, rule) =>
        extensionsOf(filters).flatMap((reference) => checkPlugin(`spec.rules[${rule}].filters`, reference)),
      ),
    ],
  };
}
