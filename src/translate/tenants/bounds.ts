import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { closed, rankingCost, traditionalFlavors } from '../kong/index.ts';
import type { RouteModel } from '../../model/routing-model.ts';
import { distinctBy, sum } from '../values.ts';
import { excessOf, limitFor } from './limits.ts';
import type { OverlapCounts } from './overlap-counts.ts';
import { closeOversizedRoute, hostCountOf } from './oversized.ts';
import { copiesOf, pluginBytes, pluginsOf, routeExcess } from './route-cost.ts';
import type { Costed } from './route-cost.ts';

/** A plugin this small costs about what its route does, however many name it. */
const SMALL_PLUGIN_BYTES = 1024;
/** Up to this many complex matchers add only a few Kong routes to each overlapping route, so they are not counted. */
const FEW_MATCHERS = 2;
const STEPS_PER_READ = 16;

interface Load {
  readonly copies: number;
  readonly bytes: number;
}

export function costed(route: RouteModel): Costed {
  const entrances = route.bindings[0]?.entrances && distinctBy(route.bindings.flatMap((one) => one.entrances ?? []));
  return { ...route, hosts: hostCountOf(route), ...(entrances && { entrances }) };
}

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

/** Declares the limits that span routes. Returns a tracked read of a route, which is closed if it exceeds a limit. */
export function routeBounds(
  { graph, settings, fleet }: TranslationInputs,
  routes: readonly Collection<RouteModel>[],
  overlapCounts: OverlapCounts,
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

  /** Under a traditional router, each route that overlaps a complex match needs extra work to outrank it. */
  function rankingExcess(route: RouteModel): string | undefined {
    const { namespace } = route.origin;

    for (const flavor of route.protocol === 'stream' ? [] : traditionalFlavors(fleet('profiles'))) {
      const { steps, hostPaths, complex } = rankingCost(route, flavor, limitFor(settings, namespace, 'rankingSteps'));
      graph.spend(steps / STEPS_PER_READ);
      const costly = complex.length > FEW_MATCHERS ? complex : [];
      const outranked = sum(costly, ({ host, path }) => overlapCounts.above(host, path.literal));
      const excess =
        excessOf(settings, namespace, 'rankingSteps', steps * (1 + outranked / Math.max(1, complex.length) ** 2)) ??
        excessOf(settings, namespace, 'entities', hostPaths) ??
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
    const ruleFaults = route.rules.map(({ index }) => ({ rule: index, message: `the rule is closed: ${excess}` }));
    return {
      ...(ownExcess(asWritten) ? closeOversizedRoute(route) : asWritten),
      ruleFaults: [...(route.ruleFaults ?? []), ...ruleFaults],
    };
  };
}
