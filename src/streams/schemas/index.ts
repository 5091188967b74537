import type { Kind } from '../../model/kinds.ts';
import type { FieldsSchema } from './common.ts';
import { endpointSlice, service } from './core.ts';
import { backendTlsPolicy, gateway, gatewayClass, listenerSet, referenceGrant } from './gateway.ts';
import { ingress, ingressClass, ingressClassParameters } from './ingress.ts';
import { kongClusterPlugin, kongConsumer, kongLicense, kongPlugin, kongVault } from './kong.ts';
import { grpcRoute, httpRoute, portRoute, tlsRoute } from './routes.ts';
import { kongUpstreamPolicy } from './upstream-policy.ts';

export const SCHEMAS: { readonly [K in Exclude<Kind, 'Namespace' | 'Secret' | 'ConfigMap'>]: FieldsSchema<K> } = {
  Service: service,
  EndpointSlice: endpointSlice,
  Ingress: ingress,
  IngressClass: ingressClass,
  IngressClassParameters: ingressClassParameters,
  GatewayClass: gatewayClass,
  Gateway: gateway,
  ReferenceGrant: referenceGrant,
  ListenerSet: listenerSet,
  BackendTLSPolicy: backendTlsPolicy,
  TCPRoute: portRoute,
  TLSRoute: tlsRoute,
  UDPRoute: portRoute,
  HTTPRoute: httpRoute,
  GRPCRoute: grpcRoute,
  KongPlugin: kongPlugin,
  KongClusterPlugin: kongClusterPlugin,
  KongConsumer: kongConsumer,
  KongUpstreamPolicy: kongUpstreamPolicy,
  KongVault: kongVault,
  KongLicense: kongLicense,
};
