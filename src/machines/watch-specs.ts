import { KINDS } from '../model/kinds.ts';
import type { Kind } from '../model/kinds.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import { sortedUnique } from '../model/order.ts';
import type { WatchSpec } from '../model/requests.ts';
import type { Settings } from '../model/settings.ts';

/** Everything that must be watched, given the settings. */
export function watchSpecs(settings: Settings): WatchSpec[] {
  return [...settings.kinds.flatMap((kind) => objectWatches(kind, settings)), ...fleetWatches(settings)];
}

function objectWatches(kind: Kind, { namespaces, publishService, secretLabelSelector }: Settings): WatchSpec[] {
  const narrowing =
    kind === 'Secret' ? { metadataOnly: true, ...(secretLabelSelector && { labelSelector: secretLabelSelector }) } : {};
  const scope = { resource: kind, ...narrowing };
  if (namespaces.length === 0 || !KINDS[kind].namespaced) return [{ id: kind, feeds: 'objects', scope }];
  const publishing = publishService?.split('/').slice(0, 1) ?? [];
  return sortedUnique([...namespaces, ...publishing]).map((namespace) => ({
    id: `${kind}/${namespace}`,
    feeds: 'objects',
    scope: { ...scope, namespace },
  }));
}

function fleetWatches({ fleet, ledger }: Settings): WatchSpec[] {
  const specs: WatchSpec[] = [];
  if ('discovery' in fleet) {
    const { namespace, name } = fleet.discovery;
    const scope = {
      resource: 'EndpointSlice',
      namespace,
      labelSelector: `kubernetes.io/service-name=${name}`,
    } as const;
    specs.push({ id: 'gateways', feeds: 'members', fleet: DEFAULT_FLEET, scope });
  }
  for (const resource of ledger ? (['ConfigMap', 'Secret'] as const) : []) {
    specs.push({ id: `ledger/${resource}`, feeds: 'ledger', fleet: DEFAULT_FLEET, scope: { resource, ...ledger } });
  }
  return specs;
}
