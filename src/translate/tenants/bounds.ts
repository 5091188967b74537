import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { closed, rankingCost, traditionalFlavors } from '../kong/index.ts';
import type { RouteModel } from '../routing-model.ts';
import { sum } from '../values.ts';
import { coverRoute, hostCountOf } from './cover.ts';
import { excessOf, limitFor } from './limits.ts';
import type { Neighbours } from './neighbours.ts';
import { copiesOf, pluginBytes, pluginsOf, routeExcess } from './route-cost.ts';
import type { Costed } from './route-cost.ts';

/** A plugin this small costs about what its route does, however many name it. */
const SMALL_PLUGIN_BYTES = 1024;
/** So many cost each other route only a few Kong routes more, however many of those there are. */
const FEW_CLAIMS = 2;
const STEPS_PER_READ = 16;

interface Load {
  readonly copies: number;
  readonly bytes: number;
}

export const costed = (route: RouteModel): Costed => ({ ...route, hosts: hostCountOf(route) });

/** By plugin and namespace, what the route adds for plugins that are large, or repeated for consumers. */
function loadsOf(route: RouteModel): [string, Load][] {
  return route.rules.flatMap((rule) =>
    pluginsOf(rule).flatMap((plugin): [string, Load][] => {
      const beyond = Math.max(0, pluginBytes(plugin) - SMALL_PLUGIN_BYTES);
      if (beyond === 0 && !plugin.consumers) return [];
      const copies = copiesOf(plugin, rule, costed(route));
      const key = `${keyOf(plugin.origin)} ${route.origin.namespace}`;
      return [[key, { copies: plugin.consumers ? copies : 0, bytes: copies * beyond }]];
    }),
  );
}

/** Declares what several routes cost together. Returns a tracked read of a route, or of what closes it if it costs too much. */
export function routeBounds(
  { graph, settings, fleet }: TranslationInputs,
  routes: readonly Collection<RouteModel>[],
  neighbours: Neighbours,
): <M extends RouteModel>(route: M) => M {
  const loads = graph.index('plugin.loads', routes, loadsOf);
  const overloads = graph.each('plugin.overloads', loads, (all, key) => {
    const [plugin, namespace] = key.split(' ') as [ObjectKey, string];
    const total = (field: keyof Load): number => sum(all, (load) => load[field]);
    const excess =
      excessOf(settings, namespace, 'pluginCopies', total('copies')) ??
      excessOf(settings, namespace, 'pluginCopyBytes', total('bytes'));
    return excess && `${describeKey(plugin)} ${excess}`;
  });

  /** A traditional router costs each route that overlaps an intricate match the work of outranking it. */
  function rankingExcess(route: RouteModel): string | undefined {
    const { namespace } = route.origin;

    for (const flavor of route.protocol === 'stream' ? [] : traditionalFlavors(fleet('profiles'))) {
      const { steps, pieces, intricate } = rankingCost(route, flavor, limitFor(settings, namespace, 'rankingSteps'));
      graph.spend(steps / STEPS_PER_READ);
      const costly = intricate.length > FEW_CLAIMS ? intricate : [];
      const outranked = sum(costly, ({ host, path }) => neighbours.above(host, path.literal));
      const excess =
        excessOf(settings, namespace, 'rankingSteps', steps * (1 + outranked / Math.max(1, intricate.length) ** 2)) ??
        excessOf(settings, namespace, 'entities', pieces) ??
        excessOf(settings, namespace, 'outranked', outranked);
      if (excess) return `the route ${excess}`;
    }
    return undefined;
  }

  const ownExcess = (route: RouteModel): string | undefined =>
    routeExcess(settings, costed(route)) ?? rankingExcess(route);

  return (route) => {
    const overload = loadsOf(route)
      .map(([key]) => overloads.get(key))
      .find(Boolean);
    const excess = overload ?? ownExcess(route);
    if (!excess) return route;
    const asWritten = { ...route, rules: route.rules.map(closed) };
    const refusals = route.rules.map(({ index }) => ({ rule: index, message: `the rule is closed: ${excess}` }));
    return {
      ...(ownExcess(asWritten) ? coverRoute(route) : asWritten),
      refusals: [...(route.refusals ?? []), ...refusals],
    };
  };
}
