import { describeKey, keyOf } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { PluginModel } from '../../model/routing-model.ts';
import { staysForEveryone } from './classes.ts';
import type { ConsumerReferences } from './consumer-references.ts';

// Kong runs one plugin of a type on a request. These choose among several that one object names.

/** Hears of a plugin that does not run as listed. It is a fault if that plugin is a guard, and otherwise a warning. */
export type Report = (message: string, isFault?: boolean) => void;

/** Takes enabled and disabled plugins of one type, in the order listed. */
export type Chooser = (sameType: readonly PluginModel[], report: Report) => readonly PluginModel[];

/** Whether an earlier plugin takes the place of a later one: any that is enabled, then the oldest. */
export function comparePlugins(a: PluginModel, b: PluginModel): number {
  return Number(b.enabled) - Number(a.enabled) || compareAge(a.origin, b.origin);
}

function nameOf({ origin }: PluginModel): string {
  return describeKey(keyOf(origin));
}

function reportLoser(report: Report, loser: PluginModel, winner: PluginModel, remedy = ''): void {
  const clash = `${nameOf(winner)} and ${nameOf(loser)} are both ${loser.type}, and Kong runs only one`;
  if (loser.guard) report(clash + remedy, true);
  else if (loser.enabled) report(`${clash}: the first of these is used${remedy}`);
}

/**
 * For a route, rule or Service in `namespace`: one plugin for all callers, and the others for the consumers that name
 * them. Another tenant's consumer has no say in which guard or limit the other callers get.
 */
export function chooseForCallers(consumerRefs: ConsumerReferences, namespace: string): Chooser {
  const isForConsumers = (plugin: PluginModel): boolean => consumerRefs.within(plugin, namespace);
  const isOnlyForConsumers = (plugin: PluginModel): boolean =>
    staysForEveryone(plugin)
      ? consumerRefs.from(plugin, namespace) || consumerRefs.from(plugin, plugin.origin.namespace)
      : isForConsumers(plugin);

  return (sameType, report) => {
    // Use list order where consumers elsewhere may name the plugins. It is the route owner's only way to choose.
    const byAge = sameType.every(({ origin }) => origin.kind === 'KongPlugin') && !sameType.every(isOnlyForConsumers);
    const [first, ...others] = (byAge ? sameType.toSorted(comparePlugins) : sameType).toSorted(
      (a, b) => Number(b.enabled) - Number(a.enabled) || Number(isOnlyForConsumers(a)) - Number(isOnlyForConsumers(b)),
    );
    if (!first) return [];

    const remedy = isForConsumers(first) ? '. List the one for all callers first' : '';
    for (const other of others) if (!isForConsumers(other)) reportLoser(report, other, first, remedy);
    if (first.enabled && staysForEveryone(first) && isForConsumers(first)) {
      const widened = `${nameOf(first)} is named by a consumer, and applies to the other callers here too`;
      report(`${widened}: to give them another ${first.type}, list one before it`);
    }
    const forConsumers = others.filter((other) => isForConsumers(other)).sort(comparePlugins);
    return [first, ...forConsumers.map((plugin) => ({ ...plugin, consumers: [] }))];
  };
}

/** For a consumer, which may have several of a type as long as no two `shareScope` on one request. */
export function chooseForConsumer(shareScope: (a: PluginModel, b: PluginModel) => boolean): Chooser {
  return (sameType, report) => {
    const plugins: PluginModel[] = [];
    for (const plugin of sameType.toSorted(comparePlugins)) {
      const winner = plugins.find((other) => shareScope(other, plugin));
      if (winner) reportLoser(report, plugin, winner);
      else plugins.push(plugin);
    }
    return plugins;
  };
}
