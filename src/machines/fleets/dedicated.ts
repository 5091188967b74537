import { digestOf } from '../../model/digest.ts';
import { DEFAULT_ADMIN_PORT_NAMES } from '../../model/fleets.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Settings } from '../../model/settings.ts';
import type { Dedication } from '../../model/translation.ts';

/** Their entities apply to a whole proxy, and no route of a dedicated fleet can ask for one. */
const SHARED_FLEET_ONLY: readonly string[] = ['Ingress', 'KongVault', 'KongLicense'];

/** The settings of the fleet that serves one Gateway, given those of the installation. */
export function dedicatedSettings(
  settings: Settings,
  { namespace, name }: Omit<Dedication, 'adminPortNames'>,
): Settings {
  const { ledger, adminPortNames: portNames = DEFAULT_ADMIN_PORT_NAMES } = settings;
  return {
    ...settings,
    dedicated: { namespace, name, adminPortNames: portNames },
    onlyGateway: `${namespace}/${name}`,
    publishService: undefined,
    publishAddresses: [],
    publishServiceUdp: undefined,
    publishAddressesUdp: [],
    fleet: { discovery: { namespace, name, portNames, byGatewayLabel: true } },
    // It lies beside the shared ledger, out of the tenant's reach.
    ledger: ledger && { ...ledger, name: `${ledger.name}-${digestOf([namespace, name]).slice(0, 12)}` },
  };
}

/** False for what surely has no bearing on that Gateway. The fleet never sees such an object, so it costs it nothing. */
export function concerns(gateway: Dedication, object: ClusterObject): boolean {
  const isIt = (namespace: string, name: string): boolean => namespace === gateway.namespace && name === gateway.name;
  if (object.kind === 'Gateway') return isIt(object.namespace, object.name);
  if (object.kind === 'ListenerSet') {
    return object.defect !== undefined || isIt(object.parentRef.namespace || object.namespace, object.parentRef.name);
  }
  if (!('parentRefs' in object)) return !SHARED_FLEET_ONLY.includes(object.kind);
  return (
    object.defect !== undefined ||
    object.parentRefs.some((ref) => ref.kind !== 'Gateway' || isIt(ref.namespace || object.namespace, ref.name))
  );
}
