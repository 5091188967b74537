import type { Kind } from '../kinds.ts';
import type { ConfigMap, EndpointSlice, Namespace, Secret, Service } from './core.ts';
import type { BackendTLSPolicy, Gateway, GatewayClass, ListenerSet, ReferenceGrant } from './gateway.ts';
import type { Ingress, IngressClass, IngressClassParameters } from './ingress.ts';
import type {
  KongClusterPlugin,
  KongConsumer,
  KongLicense,
  KongPlugin,
  KongUpstreamPolicy,
  KongVault,
} from './kong.ts';
import type { GRPCRoute, HTTPRoute, StreamRoute } from './routes.ts';

export type * from './base.ts';
export type * from './core.ts';
export type * from './gateway.ts';
export type * from './ingress.ts';
export type * from './kong.ts';
export type * from './routes.ts';

export type ClusterObject =
  | Namespace
  | Service
  | EndpointSlice
  | Secret
  | ConfigMap
  | Ingress
  | IngressClass
  | IngressClassParameters
  | GatewayClass
  | Gateway
  | ListenerSet
  | BackendTLSPolicy
  | ReferenceGrant
  | StreamRoute
  | HTTPRoute
  | GRPCRoute
  | KongPlugin
  | KongClusterPlugin
  | KongConsumer
  | KongUpstreamPolicy
  | KongVault
  | KongLicense;

export type ObjectOf<K extends Kind> = Extract<ClusterObject, { kind: K }>;
