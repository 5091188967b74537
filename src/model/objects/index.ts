import type { Kind } from '../kinds.ts';
import type { EndpointSlice, IngressClass, Namespace, Secret, Service } from './core.ts';
import type { Gateway, GatewayClass, ReferenceGrant } from './gateway.ts';
import type { KongClusterPlugin, KongConsumer, KongPlugin } from './kong.ts';
import type { GRPCRoute, HTTPRoute } from './routes.ts';

export type * from './base.ts';
export type * from './core.ts';
export type * from './gateway.ts';
export type * from './kong.ts';
export type * from './routes.ts';

export type ClusterObject =
  | Namespace
  | Service
  | EndpointSlice
  | Secret
  | IngressClass
  | GatewayClass
  | Gateway
  | ReferenceGrant
  | HTTPRoute
  | GRPCRoute
  | KongPlugin
  | KongClusterPlugin
  | KongConsumer;

export type ObjectOf<K extends Kind> = Extract<ClusterObject, { kind: K }>;
