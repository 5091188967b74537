import { priorityOf } from '../../../model/bundled-plugins.ts';
import { groupBy } from '../../../model/group.ts';
import type { Plugin } from '../config/schemas.ts';
import type { RouteRequest } from '../../../model/router/match.ts';
import type { Routed } from '../router.ts';

/** For each type of plugin, in running order: its instances by scope. */
export type PluginIndex = Map<string, Plugin>[];

const scope = (route = '', service = '', consumer = '') => `${route}/${service}/${consumer}`;

export function indexPlugins(plugins: Plugin[]): PluginIndex {
  const enabled = plugins.filter((plugin) => plugin.enabled).sort((a, b) => priorityOf(b.name) - priorityOf(a.name));
  return [...groupBy(enabled, ({ name }) => name).values()].map(
    (instances) => new Map(instances.map((one) => [scope(one.route?.id, one.service?.id, one.consumer?.id), one])),
  );
}

/** The one instance that applies: the narrowest. */
export function choose(
  instances: Map<string, Plugin>,
  protocol: RouteRequest['protocol'],
  routed?: Routed,
  consumer?: { id: string },
): Plugin | undefined {
  const [r, s, c] = [routed?.route.id, routed?.service?.id, consumer?.id].map((id) => id ?? 'none');
  const scopes = [
    scope(r, s, c),
    scope(r, '', c),
    scope('', s, c),
    scope(r, s),
    scope('', '', c),
    scope(r),
    scope('', s),
    scope(),
  ];
  return scopes.map((key) => instances.get(key)).find((plugin) => plugin?.protocols.includes(protocol));
}
