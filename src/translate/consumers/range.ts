import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { NamingRoute } from '../routes/models.ts';
import type { PluginModel, RuleModel } from '../routing-model.ts';

/** Tracked reads of where the plugins that a consumer names apply to it. */
export interface PluginRange {
  /** On every route, and not just on those that name it too. */
  readonly followsConsumer: (plugin: PluginModel) => boolean;
  /** Whether two of one type would have the same scope somewhere. */
  readonly meet: (a: PluginModel, b: PluginModel) => boolean;
}

/** For the rule and for its Service, the keys of the plugins of each type that has several. */
function rivalriesOf({ plugins, action }: RuleModel): string[] {
  return [plugins, action.type === 'forward' ? action.plugins : []].flatMap((scope) =>
    [...new Set(scope.filter(({ consumers }) => consumers).map(({ type }) => type))].map((contested) =>
      JSON.stringify(scope.filter(({ type }) => type === contested).map(({ origin }) => keyOf(origin))),
    ),
  );
}

export function pluginRange(graph: Derivations, routes: readonly Collection<NamingRoute>[]): PluginRange {
  const counts = graph.tally('plugin.on-routes.count', routes, ({ named }) => named);
  const onRoutes = graph.each('plugin.on-routes', counts, (): true => true);
  const rivalries = graph.tally('plugin.rivalries', routes, ({ rules }) => rules.flatMap(rivalriesOf));
  const rivals = graph.index('plugin.rivals', rivalries, (_, rivalry) =>
    (JSON.parse(rivalry) as string[]).map((key, _position, all) => [key, all]),
  );

  // Any tenant can name a KongClusterPlugin, which must not take a guard off another's consumer.
  const followsConsumer = ({ origin, guard }: PluginModel): boolean =>
    (guard && origin.kind === 'KongClusterPlugin') || !onRoutes.get(keyOf(origin));
  return {
    followsConsumer,
    meet: (a, b) =>
      (followsConsumer(a) && followsConsumer(b)) ||
      (rivals.get(keyOf(a.origin)) ?? []).some((keys) => keys.includes(keyOf(b.origin))),
  };
}
