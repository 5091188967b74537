import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Lowered, Translation, TranslationInputs } from '../../model/translation.ts';
import { faultOf } from '../faults.ts';
import { forAnyProfile } from '../fragments.ts';
import { classNamedBy, hasOurClass } from '../ingress-class.ts';
import { pluginEntities } from '../kong/index.ts';
import type { PluginModel } from '../../model/routing-model.ts';
import { isWithheld, withheldFault } from '../tenants/privileges.ts';
import { isGlobal, isGuard } from './catalog.ts';
import type { PluginCatalog } from './catalog.ts';
import { comparePlugins } from './same-type.ts';

interface Candidate {
  readonly guard: boolean;
  /** Absent when no version of it can take effect. */
  readonly model?: PluginModel;
  /** Only an earlier version is of this type. */
  readonly outdated: boolean;
  /** Why it may not be sent to this fleet. */
  readonly withheld?: Fault;
}

export interface GlobalOutcome {
  /** Absent when it is broken, or lost to another of its type. */
  readonly model?: PluginModel;
  readonly conflict?: Fault;
}

export interface GlobalPlugins {
  readonly outcomes: Collection<GlobalOutcome>;
  readonly fragments: Collection<Lowered>;
  readonly health: Translation['globals'];
  /** A tracked read of those that run. */
  readonly running: () => readonly PluginModel[];
  /** A tracked read of why guards may not be sent to this fleet. Its routes close instead. */
  readonly withheld: () => readonly Fault[];
}

const ALL = 'all';

function conflict({ origin }: PluginModel, field: string, winner: PluginModel, resolution: string): Fault {
  const message = `the global ${describeKey(keyOf(winner.origin))} has the same one, so ${resolution}`;
  return faultOf(origin, 'conflict', field, message);
}

/** Kong takes one global plugin of each type, and each instance name once. */
function resolveConflicts(
  candidates: readonly (Candidate & { readonly model: PluginModel })[],
): Record<string, GlobalOutcome> {
  const outcomes: Record<string, GlobalOutcome> = {};
  const winners: PluginModel[] = [];
  const ranked = candidates.toSorted(
    (a, b) => Number(a.outdated) - Number(b.outdated) || comparePlugins(a.model, b.model),
  );
  for (const { model } of ranked) {
    const { instanceName, ...anonymous } = model;
    const sameType = winners.find(({ type }) => type === model.type);
    const sameName = instanceName && winners.find((winner) => winner.instanceName === instanceName);
    const outcome: GlobalOutcome = sameType
      ? { conflict: conflict(model, 'plugin', sameType, 'this plugin is not applied globally') }
      : sameName
        ? { model: anonymous, conflict: conflict(model, 'instance_name', sameName, 'this plugin runs without it') }
        : { model };
    outcomes[keyOf(model.origin)] = outcome;
    if (outcome.model) winners.push(outcome.model);
  }
  return outcomes;
}

export function globalPlugins(inputs: TranslationInputs, catalog: PluginCatalog): GlobalPlugins {
  const { graph, store, overlay, settings } = inputs;
  const candidates = graph.each('global.candidate', store.all('KongClusterPlugin'), (plugin, key) => {
    if (!isGlobal(plugin)) return undefined;
    const ours = hasOurClass(inputs, plugin);
    // HTTPRoutes do not go with the default IngressClass, so a guard that went with it would leave them open.
    if (!ours && (classNamedBy(plugin) || !overlay.wasGlobal(key as ObjectKey))) return undefined;
    const { served } = catalog.decisions.get(key);
    const model = served?.global ? served.model : undefined;
    if (!ours && !isGuard(plugin) && !model?.guard) return undefined;
    const candidate: Candidate = {
      guard: isGuard(plugin),
      outdated: model?.type !== plugin.plugin,
      ...(model && { model }),
      ...(!model && isGuard(plugin) && isWithheld(settings, plugin) && { withheld: withheldFault(plugin) }),
    };
    return candidate;
  });
  const usable = graph.index('global.usable', candidates, ({ model, ...rest }) =>
    model ? [[ALL, { ...rest, model }]] : [],
  );
  const resolution = graph.each('global.outcome', usable, resolveConflicts);
  const outcomes = graph.each(
    'global.outcome-by-plugin',
    candidates,
    (_, key): GlobalOutcome => resolution.get(ALL)?.[key] ?? {},
  );
  const running = graph.index('global.running', outcomes, ({ model }) => (model?.enabled ? [[ALL, model]] : []));
  const withheld = graph.index('global.withheld', candidates, (one) => (one.withheld ? [[ALL, one.withheld]] : []));

  return {
    outcomes,
    withheld: () => (settings.dedicated && withheld.get(ALL)) ?? [],
    fragments: graph.each(
      'global.fragment',
      outcomes,
      ({ model }, key) => model && forAnyProfile(key, pluginEntities(model, {})),
    ),
    health: graph.each('global.health', candidates, (one) => ({
      guard: one.guard,
      broken: !one.model && !one.withheld,
    })),
    running: () => running.get(ALL) ?? [],
  };
}
