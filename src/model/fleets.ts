import { objectKey } from './keys.ts';
import type { ObjectKey } from './keys.ts';
import type { ClusterObject, Gateway, GatewayClass } from './objects/index.ts';
import type { TranslationSettings } from './translation.ts';

/** On a GatewayClass: `shared`, `dedicated` for a fleet to each Gateway, or `provisioned` for Lockstep to make that too. */
export const FLEET_ANNOTATION = 'lockstep.internal/fleet';

/** On the Services in front of a dedicated fleet, from which their EndpointSlices inherit it. */
export const GATEWAY_LABEL = 'gateway.networking.k8s.io/gateway-name';

export const LONGEST_LABEL_VALUE = 63;

export const DEFAULT_ADMIN_PORT_NAMES = ['admin-tls', 'kong-admin-tls'];

export type Tenancy = 'shared' | 'dedicated';

export type LookUp = (key: ObjectKey) => ClusterObject | undefined;

/** A misspelt value counts as `dedicated`, so that it cannot move a tenant onto the shared fleet. */
export function tenancyOfClass({ annotations }: GatewayClass): Tenancy {
  return (annotations[FLEET_ANNOTATION] ?? 'shared') === 'shared' ? 'shared' : 'dedicated';
}

export function isProvisioned(
  { annotations }: GatewayClass,
  settings: Pick<TranslationSettings, 'provisioning'>,
): boolean {
  return annotations[FLEET_ANNOTATION] === 'provisioned' && settings.provisioning !== undefined;
}

/** What sort of fleet serves a Gateway. Nothing when it is not this installation's. */
export function tenancyOf(
  gateway: Gateway,
  lookUp: LookUp,
  { controllerName, onlyGateway }: Pick<TranslationSettings, 'controllerName' | 'onlyGateway'>,
): Tenancy | undefined {
  if (onlyGateway && onlyGateway !== `${gateway.namespace}/${gateway.name}`) return undefined;
  const found = lookUp(objectKey('GatewayClass', '', gateway.gatewayClassName));
  return found?.kind === 'GatewayClass' && found.controllerName === controllerName ? tenancyOfClass(found) : undefined;
}

export function ownTenancy({ dedicated }: Pick<TranslationSettings, 'dedicated'>): Tenancy {
  return dedicated ? 'dedicated' : 'shared';
}

/** A namespace has no dot, so no two Gateways share a name, and none has the shared fleet's. */
export function dedicatedFleetName({ namespace, name }: { namespace: string; name: string }): string {
  return `${name}.${namespace}`;
}

/** The Gateway of a dedicated fleet. */
export function dedicatedGateway({ dedicated }: Pick<TranslationSettings, 'dedicated'>): ObjectKey | undefined {
  return dedicated && objectKey('Gateway', dedicated.namespace, dedicated.name);
}
