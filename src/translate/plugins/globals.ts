import type { Collection } from '../../model/derive/index.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Lowered, Translation, TranslationInputs } from '../../model/translation.ts';
import { faultOf } from '../faults.ts';
import { forAnyProfile } from '../fragments.ts';
import { classNamedBy, hasOurClass } from '../ingress-class.ts';
import { pluginEntities } from '../kong/index.ts';
import type { PluginModel } from '../routing-model.ts';
import { isWithheld, withheldFault } from '../tenants/privileges.ts';
import { isGlobal, isGuard } from './catalog.ts';
import type { PluginCatalog } from './catalog.ts';
import { comparePlugins } from './rivals.ts';

interface Candidate {
  readonly guard: boolean;
  /** Absent when no version of it can take effect. */
  readonly model?: PluginModel;
  /** Only an earlier version is of this type. */
  readonly outdated: boolean;
  /** Why it may not be sent to this fleet. */
  readonly withheld?: Fault;
}

export interface GlobalStanding {
  /** Absent when it is broken, or lost to another of its type. */
  readonly model?: PluginModel;
  readonly conflict?: Fault;
}

export interface GlobalPlugins {
  readonly standings: Collection<GlobalStanding>;
  readonly fragments: Collection<Lowered>;
  readonly health: Translation['globals'];
  /** A tracked read of those that run. */
  readonly running: () => readonly PluginModel[];
  /** A tracked read of why guards may not be sent to this fleet. Its routes close instead. */
  readonly withheld: () => readonly Fault[];
}

const ALL = 'all';

function conflict({ origin }: PluginModel, field: string, winner: PluginModel, outcome: string): Fault {
  const message = `the global ${describeKey(keyOf(winner.origin))} has the same one, so ${outcome}`;
  return faultOf(origin, 'conflict', field, message);
}

/** Kong takes one global plugin of each type, and each instance name once. */
function arbitrate(
  candidates: readonly (Candidate & { readonly model: PluginModel })[],
): Record<string, GlobalStanding> {
  const standings: Record<string, GlobalStanding> = {};
  const winners: PluginModel[] = [];
  const ranked = candidates.toSorted(
    (a, b) => Number(a.outdated) - Number(b.outdated) || comparePlugins(a.model, b.model),
  );
  for (const { model } of ranked) {
    const { instanceName, ...anonymous } = model;
    const sameType = winners.find(({ type }) => type === model.type);
    const sameName = instanceName && winners.find((winner) => winner.instanceName === instanceName);
    const standing: GlobalStanding = sameType
      ? { conflict: conflict(model, 'plugin', sameType, 'this plugin is not applied globally') }
      : sameName
        ? { model: anonymous, conflict: conflict(model, 'instance_name', sameName, 'this plugin runs without it') }
        : { model };
    standings[keyOf(model.origin)] = standing;
    if (standing.model) winners.push(standing.model);
  }
  return standings;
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
  const outcome = graph.each('global.outcome', usable, arbitrate);
  const standings = graph.each(
    'global.standing',
    candidates,
    (_, key): GlobalStanding => outcome.get(ALL)?.[key] ?? {},
  );
  const running = graph.index('global.running', standings, ({ model }) => (model?.enabled ? [[ALL, model]] : []));
  const withheld = graph.index('global.withheld', candidates, (one) => (one.withheld ? [[ALL, one.withheld]] : []));

  return {
    standings,
    withheld: () => (settings.dedicated && withheld.get(ALL)) ?? [],
    fragments: graph.each(
      'global.fragment',
      standings,
      ({ model }, key) => model && forAnyProfile(key, pluginEntities(model, {})),
    ),
    health: graph.each('global.health', candidates, (one) => ({
      guard: one.guard,
      broken: !one.model && !one.withheld,
    })),
    running: () => running.get(ALL) ?? [],
  };
}
