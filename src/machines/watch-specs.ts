import { GATEWAY_LABEL, LONGEST_LABEL_VALUE } from '../model/fleets.ts';
import { KINDS } from '../model/kinds.ts';
import type { Kind } from '../model/kinds.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import { sortedUnique } from '../model/order.ts';
import { PROVISIONED_KINDS, PROVISIONER_LABEL } from '../model/provisioning.ts';
import type { WatchSpec } from '../model/requests.ts';
import { OWN_LABELS } from '../model/settings.ts';
import type { Settings } from '../model/settings.ts';

/** Everything that must be watched from the start. */
export function watchSpecs(settings: Settings): WatchSpec[] {
  return [
    ...settings.kinds.flatMap((kind) => objectWatches(kind, settings)),
    ...fleetWatches(DEFAULT_FLEET, settings),
    ...brakeWatches(settings),
    ...provisionedWatches(settings),
  ];
}

function objectWatches(kind: Kind, settings: Settings): WatchSpec[] {
  const { namespaces, publishService } = settings;
  const selectors: Partial<Record<Kind, string>> = {
    Secret: settings.secretLabelSelector,
    ConfigMap: settings.configMapLabelSelector,
  };
  const labelSelector = selectors[kind];
  const scope = {
    resource: kind,
    ...(kind === 'Secret' && { metadataOnly: true }),
    ...(labelSelector && { labelSelector }),
  };
  // An installation that is confined to some namespaces may have no ClusterRole.
  if (kind === 'Namespace' && namespaces.length > 0) return [{ id: kind, feeds: 'objects', scope, optional: true }];
  if (namespaces.length === 0 || !KINDS[kind].namespaced) return [{ id: kind, feeds: 'objects', scope }];
  const publishing = publishService?.split('/').slice(0, 1) ?? [];
  return sortedUnique([...namespaces, ...publishing]).map((namespace) => ({
    id: `${kind}/${namespace}`,
    feeds: 'objects',
    scope: { ...scope, namespace },
  }));
}

export function fleetWatches(fleet: string, settings: Settings): WatchSpec[] {
  const { ledger, brake, pod } = settings;
  const discovery = 'discovery' in settings.fleet ? settings.fleet.discovery : undefined;
  const specs: WatchSpec[] = [];
  const add = (id: string, spec: Omit<WatchSpec, 'id' | 'fleet'>): void =>
    void specs.push({ id: fleet === DEFAULT_FLEET ? id : `${fleet}/${id}`, fleet, ...spec });

  // No Service can be labelled with a longer name, and the API server would refuse the selector.
  if (discovery && discovery.name.length <= LONGEST_LABEL_VALUE) {
    const labelSelector = `${discovery.byGatewayLabel ? GATEWAY_LABEL : 'kubernetes.io/service-name'}=${discovery.name}`;
    const scope = { resource: 'EndpointSlice', namespace: discovery.namespace, labelSelector } as const;
    add('gateways', { feeds: 'members', discovery, scope });
  }
  // A sidecar's Kong is in the controller's own pod.
  const pods = discovery ? { namespace: discovery.namespace } : pod;
  if (brake && pods) add('pods', { feeds: 'left-alone', scope: { resource: 'Pod', metadataOnly: true, ...pods } });
  for (const resource of ledger ? (['ConfigMap', 'Secret'] as const) : []) {
    add(`ledger/${resource}`, { feeds: 'ledger', scope: { resource, ...ledger } });
  }
  return specs;
}

function brakeWatches({ brake }: Settings): WatchSpec[] {
  if (!brake) return [];
  const labelSelector = Object.entries(OWN_LABELS).flat().join('=');
  return [
    { id: 'brake/ConfigMap', feeds: 'brake', scope: { resource: 'ConfigMap', ...brake } },
    { id: 'brake/Secret', feeds: 'history', scope: { resource: 'Secret', namespace: brake.namespace, labelSelector } },
  ];
}

function provisionedWatches({ provisioning, namespaces }: Settings): WatchSpec[] {
  if (!provisioning) return [];
  const selection = { labelSelector: `${PROVISIONER_LABEL}=${provisioning.installation}`, metadataOnly: true };
  return PROVISIONED_KINDS.flatMap((resource) =>
    (namespaces.length > 0 ? namespaces : ['']).map((namespace) => ({
      id: `provisioned/${resource}${namespace && `/${namespace}`}`,
      feeds: 'provisioned',
      scope: { resource, ...selection, ...(namespace && { namespace }) },
    })),
  );
}
