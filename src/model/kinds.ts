export interface KindInfo {
  readonly group: string;
  /** Most preferred first: the first that the cluster serves is watched. */
  readonly versions: readonly string[];
  readonly plural: string;
  readonly namespaced: boolean;
  /** Defined by a CRD, which may be missing or arrive late. */
  readonly custom: boolean;
}

export const GATEWAY_GROUP = 'gateway.networking.k8s.io';
export const KONG_GROUP = 'configuration.konghq.com';
/** On a Secret, it gives the type of the credential in it. */
export const CREDENTIAL_LABEL = 'konghq.com/credential';

function builtIn(group: string, plural: string, namespaced = true): KindInfo {
  return { group, versions: ['v1'], plural, namespaced, custom: false };
}

function custom(group: string, plural: string, versions: readonly string[], namespaced = true): KindInfo {
  return { group, versions, plural, namespaced, custom: true };
}

/** The kinds that configuration is made from. */
export const KINDS = {
  Namespace: builtIn('', 'namespaces', false),
  Service: builtIn('', 'services'),
  EndpointSlice: builtIn('discovery.k8s.io', 'endpointslices'),
  Secret: builtIn('', 'secrets'),
  ConfigMap: builtIn('', 'configmaps'),
  Ingress: builtIn('networking.k8s.io', 'ingresses'),
  IngressClass: builtIn('networking.k8s.io', 'ingressclasses', false),
  GatewayClass: custom(GATEWAY_GROUP, 'gatewayclasses', ['v1', 'v1beta1'], false),
  Gateway: custom(GATEWAY_GROUP, 'gateways', ['v1', 'v1beta1']),
  HTTPRoute: custom(GATEWAY_GROUP, 'httproutes', ['v1', 'v1beta1']),
  GRPCRoute: custom(GATEWAY_GROUP, 'grpcroutes', ['v1', 'v1alpha2']),
  TCPRoute: custom(GATEWAY_GROUP, 'tcproutes', ['v1', 'v1alpha2']),
  TLSRoute: custom(GATEWAY_GROUP, 'tlsroutes', ['v1', 'v1alpha3', 'v1alpha2']),
  UDPRoute: custom(GATEWAY_GROUP, 'udproutes', ['v1', 'v1alpha2']),
  ListenerSet: custom(GATEWAY_GROUP, 'listenersets', ['v1']),
  BackendTLSPolicy: custom(GATEWAY_GROUP, 'backendtlspolicies', ['v1', 'v1alpha3']),
  ReferenceGrant: custom(GATEWAY_GROUP, 'referencegrants', ['v1', 'v1beta1']),
  KongPlugin: custom(KONG_GROUP, 'kongplugins', ['v1']),
  KongClusterPlugin: custom(KONG_GROUP, 'kongclusterplugins', ['v1'], false),
  KongConsumer: custom(KONG_GROUP, 'kongconsumers', ['v1']),
  KongUpstreamPolicy: custom(KONG_GROUP, 'kongupstreampolicies', ['v1beta1']),
  KongVault: custom(KONG_GROUP, 'kongvaults', ['v1alpha1'], false),
  KongLicense: custom(KONG_GROUP, 'konglicenses', ['v1alpha1'], false),
  IngressClassParameters: custom(KONG_GROUP, 'ingressclassparameterses', ['v1alpha1']),
} as const satisfies Record<string, KindInfo>;

export type Kind = keyof typeof KINDS;

/** Every kind that Lockstep reads or writes. */
export const RESOURCES = {
  ...KINDS,
  Event: builtIn('', 'events'),
  Pod: builtIn('', 'pods'),
  Lease: builtIn('coordination.k8s.io', 'leases'),
  Deployment: builtIn('apps', 'deployments'),
  NetworkPolicy: builtIn('networking.k8s.io', 'networkpolicies'),
  PodDisruptionBudget: builtIn('policy', 'poddisruptionbudgets'),
  ValidatingWebhookConfiguration: builtIn('admissionregistration.k8s.io', 'validatingwebhookconfigurations', false),
} as const satisfies Record<string, KindInfo>;

export type Resource = keyof typeof RESOURCES;

export const ALL_KINDS = Object.keys(KINDS) as Kind[];

export function isKind(name: string): name is Kind {
  return Object.hasOwn(KINDS, name);
}

export const STREAM_KINDS = ['TCPRoute', 'TLSRoute', 'UDPRoute'] as const;

export function isStreamKind(kind: Kind): boolean {
  return STREAM_KINDS.some((stream) => stream === kind);
}

export function apiVersionOf(resource: Resource, version = RESOURCES[resource].versions[0] ?? 'v1'): string {
  const { group } = RESOURCES[resource];
  return group ? `${group}/${version}` : version;
}
