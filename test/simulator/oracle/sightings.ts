import type { ModelNode } from '../kong/node.ts';
import type { Worker } from '../kong/worker.ts';
import { ANCHOR, backendAt, EDITED_ROUTES, hostOf, PATHS, PLUGINS } from '../manifests.ts';
import type { History, Version } from './history.ts';

/** A request to the host of a route. */
export interface Probe {
  readonly route: string;
  readonly path: string;
}

/** A worker's answer, in the tenants' terms. */
export interface Sighting extends Probe {
  readonly status: number;
  /** The route that took the request, which may be the catch-all. */
  readonly by: Version | undefined;
  readonly backend: string | undefined;
  readonly addresses: readonly string[];
  /** The types of the plugins that it would have to pass. */
  readonly pluginTypes: readonly string[];
}

export const ANCHOR_PROBE: Probe = { route: ANCHOR, path: '/a' };
export const PROBES = [ANCHOR_PROBE, ...EDITED_ROUTES.flatMap((route) => PATHS.map((path) => ({ route, path })))];

export function sight(history: History, node: ModelNode, worker: Worker, { route, path }: Probe): Sighting {
  const answer = worker.answer(hostOf(route), path, node.stored.config);
  const addresses = answer.targets.map((target) => target.split(':')[0] ?? '');
  return {
    route,
    path,
    status: answer.status,
    by: answer.route && history.behind('HTTPRoute', answer.route.tags),
    backend: addresses[0] && backendAt(addresses[0]),
    addresses,
    pluginTypes: answer.plugins.map(({ name }) => name),
  };
}

export function lacking({ pluginTypes }: Sighting, plugins: readonly string[]): string[] {
  return plugins.filter((name) => !pluginTypes.includes(PLUGINS[name]?.type ?? ''));
}

export function spell(node: ModelNode, { route, path, status, by, backend, pluginTypes }: Sighting): string {
  const outcome = backend ? `reaches ${backend} through [${pluginTypes.join(', ')}]` : `gets ${status}`;
  return `on ${node.name}, ${hostOf(route)}${path} ${outcome}${by ? ` by edit ${by.edit} of ${by.name}` : ''}`;
}
