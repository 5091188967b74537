import { describeKey, keyOf } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { PluginModel } from '../routing-model.ts';
import type { Claims } from './claims.ts';
import { staysForEveryone } from './classes.ts';

// Kong runs one plugin of a type on a request. These choose among several that one object names.

export interface Choice {
  readonly plugins: readonly PluginModel[];
  /** Each names a guard that would not run. */
  readonly faults: readonly string[];
  readonly warnings: readonly string[];
}

/** Takes enabled and disabled plugins of one type, in the order listed. */
export type Chooser = (rivals: readonly PluginModel[]) => Choice;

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
export function chooseForCallers(claims: Claims, namespace: string): Chooser {
  const isClaimed = (plugin: PluginModel): boolean => claims.within(plugin, namespace);
  const isSetAside = (plugin: PluginModel): boolean =>
    staysForEveryone(plugin)
      ? claims.from(plugin, namespace) || claims.from(plugin, plugin.origin.namespace)
      : isClaimed(plugin);

  return (rivals) => {
    // Only the order of the list lets the owner choose between plugins that consumers elsewhere may name.
    const byAge = rivals.every(({ origin }) => origin.kind === 'KongPlugin') && !rivals.every(isSetAside);
    const [first, ...others] = (byAge ? rivals.toSorted(comparePlugins) : rivals).toSorted(
      (a, b) => Number(b.enabled) - Number(a.enabled) || Number(isSetAside(a)) - Number(isSetAside(b)),
    );
    if (!first) return choice([], []);

    const remedy = isClaimed(first) ? '. List the one for all callers first' : '';
    const notes = others.filter((other) => !isClaimed(other)).map((other) => displaced(other, first, remedy));
    if (first.enabled && staysForEveryone(first) && isClaimed(first)) {
      const widened = `${nameOf(first)} is named by a consumer, and applies to the other callers here too`;
      notes.push({ faults: [], warnings: [`${widened}: to give them another ${first.type}, list one before it`] });
    }
    const reserved = others.filter((other) => isClaimed(other)).sort(comparePlugins);
    return choice([first, ...reserved.map((plugin) => ({ ...plugin, consumers: [] }))], notes);
  };
}

/** For a consumer, which may have several of a type as long as no two `meet` on one request. */
export function chooseForConsumer(meet: (a: PluginModel, b: PluginModel) => boolean): Chooser {
  return (rivals) => {
    const plugins: PluginModel[] = [];
    const notes = rivals.toSorted(comparePlugins).flatMap((plugin) => {
      const winner = plugins.find((other) => meet(other, plugin));
      if (!winner) plugins.push(plugin);
      return winner ? [displaced(plugin, winner)] : [];
    });
    return choice(plugins, notes);
  };
}
