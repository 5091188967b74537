// A provisioned fleet is a dedicated one whose pods and Services Lockstep makes itself.
import type { Resource } from './kinds.ts';
import type { Gateway } from './objects/index.ts';
import type { Transport } from './routing-model.ts';
import type { Json } from './sealed.ts';

export const PROVISIONED_KINDS = [
  'Secret',
  'ConfigMap',
  'NetworkPolicy',
  'Deployment',
  'Service',
  'PodDisruptionBudget',
] as const satisfies readonly Resource[];

/** On every provisioned object. Its value tells installations apart. */
export const PROVISIONER_LABEL = 'lockstep.internal/provisioned-by';

/** On the pods of a Deployment. It changes when they must start again, to read new certificates. */
export const RESTART_ANNOTATION = 'lockstep.internal/certificates';

/** The key in a ConfigMap that a `parametersRef` names. */
export const PARAMETERS_KEY = 'lockstep.yaml';

/** Kong listens on its listeners' own ports, so these lie where few listeners do. */
export const OWN_PORTS = { marker: 18_000, status: 18_100, admin: 18_444 } as const;

const UDP_OFFSET = 20_000;
const LAST_PORT = 65_535;

/** Kong's own port for a listener's. Its router confuses TCP and UDP on one port, so those for UDP are moved. */
export function kongPortOf(port: number, transport: Transport): number {
  return transport === 'UDP' ? ((port + UDP_OFFSET - 1) % LAST_PORT) + 1 : port;
}

export interface ProvisioningSettings {
  /** The controller's, from which alone the Admin APIs may be reached. */
  readonly namespace: string;
  /** The value of `PROVISIONER_LABEL`. */
  readonly installation: string;
  /** Of the companion plugin's files. A new version replaces the pods. */
  readonly pluginDigest: string;
}

type Quantities = Readonly<Partial<Record<'cpu' | 'memory', string>>>;

/** What a Gateway's owner may set. None of it gives a pod a privilege. */
export interface GatewayParameters {
  /** With null, an autoscaler decides. */
  readonly replicas: number | null;
  readonly workers: number;
  readonly resources: { readonly requests?: Quantities; readonly limits?: Quantities };
  readonly serviceType: 'LoadBalancer' | 'NodePort' | 'ClusterIP';
  readonly externalTrafficPolicy: 'Cluster' | 'Local';
  readonly logLevel: 'debug' | 'info' | 'notice' | 'warn' | 'error';
  readonly drainSeconds: number;
  readonly finishSeconds: number;
}

/** What only a GatewayClass may set. */
export interface ClassParameters {
  readonly image: string;
  readonly companionPlugin: boolean;
  readonly fixedUser: boolean;
  readonly ipv6: boolean;
  /** Kong's settings, by their names in kong.conf. */
  readonly config: Readonly<Record<string, string>>;
  /** An annotation with a prefix can give a pod a network, a role or a sidecar, so it goes on pods only with one of these. */
  readonly podAnnotationPrefixes: readonly string[];
  /** Fields for the pods' spec and the proxy Service's, where Lockstep sets none. */
  readonly podSpec: Readonly<Record<string, Json>>;
  readonly serviceSpec: Readonly<Record<string, Json>>;
}

export type FleetParameters = GatewayParameters & ClassParameters;

export const DEFAULT_CLASS_PARAMETERS: ClassParameters = {
  image: 'kong:3.9',
  companionPlugin: true,
  fixedUser: true,
  ipv6: false,
  config: {},
  podAnnotationPrefixes: ['prometheus.io'],
  podSpec: {},
  serviceSpec: {},
};

export const DEFAULT_PARAMETERS: FleetParameters = {
  ...DEFAULT_CLASS_PARAMETERS,
  replicas: 2,
  workers: 2,
  resources: { requests: { cpu: '500m', memory: '512Mi' } },
  serviceType: 'LoadBalancer',
  externalTrafficPolicy: 'Cluster',
  logLevel: 'notice',
  drainSeconds: 15,
  finishSeconds: 45,
};

/** The Gateway that owns a fleet's objects. */
export interface Owner extends Pick<Gateway, 'apiVersion' | 'namespace' | 'name' | 'uid'> {
  /** The name of those objects. */
  readonly objectName: string;
}

export interface FleetPort {
  readonly port: number;
  readonly transport: Transport;
  /** Kong's own port. */
  readonly target: number;
  readonly family: 'http' | 'https' | 'tcp' | 'tls' | 'udp';
}

/** What a Gateway asks of its pods and Services. */
export interface Infrastructure {
  readonly ports: readonly FleetPort[];
  readonly address?: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly annotations: Readonly<Record<string, string>>;
  readonly parameters: FleetParameters;
}

/** A provisioned object has changed. With no `version`, it is gone or no longer that fleet's. */
export interface ProvisionedChange {
  readonly fleet: string;
  /** `Kind/name`. */
  readonly key: string;
  readonly version?: string;
}
