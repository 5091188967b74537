import { describeKey, keyOf } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { PluginModel } from '../routing-model.ts';
import { staysForEveryone } from './classes.ts';
import type { ConsumerReferences } from './consumer-references.ts';

// Kong runs one plugin of a type on a request. These choose among several that one object names.

export interface Choice {
  readonly plugins: readonly PluginModel[];
  /** Each names a guard that would not run. */
  readonly faults: readonly string[];
  readonly warnings: readonly string[];
}

/** Takes enabled and disabled plugins of one type, in the order listed. */
export type Chooser = (sameType: readonly PluginModel[]) => Choice;

/** Whether an earlier plugin takes the place of a later one: any that is enabled, then the oldest. */
export function comparePlugins(a: PluginModel, b: PluginModel): number {
  return Number(b.enabled) - Number(a.enabled) || compareAge(a.origin, b.origin);
}

function nameOf({ origin }: PluginModel): string {
  return describeKey(keyOf(origin));
}

function displaced(loser: PluginModel, winner: PluginModel, remedy = ''): Omit<Choice, 'plugins'> {
  const clash = `${nameOf(winner)} and ${nameOf(loser)} are both ${loser.type}, and Kong runs only one`;
  if (loser.guard) return { faults: [clash + remedy], warnings: [] };
  return { faults: [], warnings: loser.enabled ? [`${clash}: the first of these is used${remedy}`] : [] };
}

function choice(plugins: readonly PluginModel[], notes: readonly Omit<Choice, 'plugins'>[]): Choice {
  return {
    plugins,
    faults: notes.flatMap(({ faults }) => faults),
    warnings: notes.flatMap(({ warnings }) => warnings),
  };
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

  return (sameType) => {
    // Use list order where consumers elsewhere may name the plugins. It is the route owner's only way to choose.
    const byAge = sameType.every(({ origin }) => origin.kind === 'KongPlugin') && !sameType.every(isOnlyForConsumers);
    const [first, ...others] = (byAge ? sameType.toSorted(comparePlugins) : sameType).toSorted(
      (a, b) => Number(b.enabled) - Number(a.enabled) || Number(isOnlyForConsumers(a)) - Number(isOnlyForConsumers(b)),
    );
    if (!first) return choice([], []);

    const remedy = isForConsumers(first) ? '. List the one for all callers first' : '';
    const notes = others.filter((other) => !isForConsumers(other)).map((other) => displaced(other, first, remedy));
    if (first.enabled && staysForEveryone(first) && isForConsumers(first)) {
      const widened = `${nameOf(first)} is named by a consumer, and applies to the other callers here too`;
      notes.push({ faults: [], warnings: [`${widened}: to give them another ${first.type}, list one before it`] });
    }
    const forConsumers = others.filter((other) => isForConsumers(other)).sort(comparePlugins);
    return choice([first, ...forConsumers.map((plugin) => ({ ...plugin, consumers: [] }))], notes);
  };
}

/** For a consumer, which may have several of a type as long as no two `shareScope` on one request. */
export function chooseForConsumer(shareScope: (a: PluginModel, b: PluginModel) => boolean): Chooser {
  return (sameType) => {
    const plugins: PluginModel[] = [];
    const notes = sameType.toSorted(comparePlugins).flatMap((plugin) => {
      const winner = plugins.find((other) => shareScope(other, plugin));
      if (!winner) plugins.push(plugin);
      return winner ? [displaced(plugin, winner)] : [];
    });
    return choice(plugins, notes);
  };
}
