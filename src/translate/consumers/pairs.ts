import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { PluginModel } from '../routing-model.ts';
import type { Account } from './accounts.ts';

/** The plugins of a route or Service, with those that consumers name too narrowed to these consumers. */
export type PairWithConsumers = (plugins: readonly PluginModel[]) => readonly PluginModel[];

/** By plugin, a copy of it for each consumer that names it; an empty list for one that names it and cannot have it. */
export type Namers = Collection<readonly (readonly PluginModel[])[]>;

const ALL = 'all';

export function pluginNamers(graph: Derivations, accounts: Collection<Account>): Namers {
  // A consumer that is left out still counts as naming the plugin, which would otherwise widen to every caller.
  return graph.index('plugin.consumers', accounts, ({ named, served }) =>
    named.map((key) => {
      const plugin = served?.plugins.find(({ origin }) => keyOf(origin) === key);
      return [key, served && plugin ? [{ ...plugin, consumers: [served.handle] }] : []];
    }),
  );
}

function consumersOf(copies: readonly PluginModel[]): NonNullable<PluginModel['consumers']> {
  return copies.flatMap(({ consumers = [] }) => consumers);
}

export function consumerPairs(namers: Namers): PairWithConsumers {
  return (plugins) =>
    plugins.flatMap((plugin) => {
      const copies = namers.get(keyOf(plugin.origin))?.flat();
      if (!copies) return [plugin];
      // A guard stays for everyone: otherwise any consumer could open the route to all others just by naming it.
      const pairs = copies.length > 0 ? [{ ...plugin, consumers: consumersOf(copies) }] : [];
      return plugin.guard ? [plugin, ...pairs] : pairs;
    });
}

/**
 * Whether a consumer's plugin applies on every route, and not just on those that name it too. Any tenant can name a
 * KongClusterPlugin, which must not take a guard off another's consumer.
 */
export function followsConsumer({ origin, guard }: PluginModel, onRoutes: Collection<true>): boolean {
  return (guard && origin.kind === 'KongClusterPlugin') || !onRoutes.get(keyOf(origin));
}

/** A tracked read of the plugins that follow consumers everywhere, and so compete with those on any route. */
export function consumerOnlyPlugins(
  graph: Derivations,
  namers: Namers,
  onRoutes: Collection<true>,
): () => readonly PluginModel[] {
  const plugins = graph.each('plugin.consumer-only', namers, (named): PluginModel | undefined => {
    const copies = named.flat();
    return copies[0] && followsConsumer(copies[0], onRoutes)
      ? { ...copies[0], consumers: consumersOf(copies) }
      : undefined;
  });
  const all = graph.index('plugin.consumer-only.all', plugins, (plugin) => [[ALL, plugin]]);
  return () => all.get(ALL) ?? [];
}
