import type { Fleet } from '../machines/fleet.ts';
import { keyOf } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import { lookUp } from '../model/table.ts';

function termsOf(object: ClusterObject): (string | undefined)[] {
  switch (object.kind) {
    case 'HTTPRoute':
      return [...object.hostnames, ...object.rules.flatMap(({ matches }) => matches.map(({ path }) => path.value))];
    case 'GRPCRoute': {
      const methods = object.rules.flatMap(({ matches }) => matches.flatMap(({ method }) => method ?? []));
      return [...object.hostnames, ...methods.map(({ service = '', method = '' }) => `/${service}/${method}`)];
    }
    case 'TLSRoute':
      return [...object.hostnames];
    case 'Ingress':
      return object.rules.flatMap(({ host, paths }) => [host, ...paths.map(({ path }) => path)]);
    case 'Gateway':
    case 'ListenerSet':
      return object.listeners.map(({ hostname }) => hostname);
    case 'KongPlugin':
    case 'KongClusterPlugin':
      return [object.plugin];
    default:
      return [];
  }
}

/**
 * What an object can be found by, in lower case: its key, its hosts and paths, its type of plugin, and the names of the
 * Kong entities and the types of the plugins that it yields.
 */
export function searchTextOf({ revisions, rollout }: Fleet, object: ClusterObject): string {
  const key = keyOf(object);
  const [plan] = Object.values(revisions.get(rollout.context.wanted)?.plans ?? {});
  const names = (plan && lookUp(plan.config, key))?.entities.map(({ body }) => body['name']) ?? [];
  return [key, ...termsOf(object), ...names]
    .filter((term) => typeof term === 'string')
    .join(' ')
    .toLowerCase();
}
