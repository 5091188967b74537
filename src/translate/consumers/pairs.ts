import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { PluginModel } from '../routing-model.ts';
import type { Account } from './accounts.ts';

/** The plugins of a route or Service, with those that consumers name too narrowed to these consumers. */
export type PairWithConsumers = (plugins: readonly PluginModel[]) => readonly PluginModel[];

export function consumerPairs(graph: Derivations, accounts: Collection<Account>): PairWithConsumers {
  // A consumer that is left out still counts as naming the plugin, which would otherwise widen to every caller.
  const namers = graph.index('plugin.consumers', accounts, ({ named, served }) =>
    named.map((key) => [key, served?.plugins.some(({ origin }) => keyOf(origin) === key) ? [served.handle] : []]),
  );
  return (plugins) =>
    plugins.flatMap((plugin) => {
      const consumers = namers.get(keyOf(plugin.origin))?.flat();
      if (!consumers) return [plugin];
      // A guard stays for everyone: otherwise any consumer could open the route to all others just by naming it.
      return [...(plugin.guard ? [plugin] : []), ...(consumers.length > 0 ? [{ ...plugin, consumers }] : [])];
    });
}
