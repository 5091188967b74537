import { meansPlugins, PLUGINS_ANNOTATION } from '../../model/guard-annotations.ts';
import { describeKey, keyOf } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { annotationField, faultOf, invalidField, reportable } from '../faults.ts';
import { mergeFindings, NO_FINDINGS } from '../findings.ts';
import type { Findings } from '../findings.ts';
import { itemsIn, listAnnotation, MAX_LIST_ITEMS, TOO_MANY_ITEMS } from '../origin.ts';
import type { PluginModel } from '../../model/routing-model.ts';
import { distinctBy } from '../values.ts';
import { pluginReferences, PLUGINS_FIELD } from './catalog.ts';
import type { PluginCatalog } from './catalog.ts';
import { classOf } from './classes.ts';
import type { ConsumerReferences } from './consumer-references.ts';
import { chooseForCallers, comparePlugins } from './same-type.ts';
import type { Chooser, Report } from './same-type.ts';

/** The plugins that one route, rule, Service or consumer asks for. */
export interface Attached extends Findings {
  /** The usable ones. On a route or Service, one of each type is for all callers and the rest have `consumers`. */
  readonly plugins: readonly PluginModel[];
}

export interface PluginAttacher {
  /** Without `choose`, as for a route or Service. */
  readonly byAnnotation: (referrer: ClusterObject, choose?: Chooser) => Attached;
  /** A rule's own plugins, on top of those in `base`. Only the faults and warnings that they add are returned. */
  readonly byFilter: (referrer: ClusterObject, base: Attached, names: readonly string[], field: string) => Attached;
}

const NOTHING: Attached = { ...NO_FINDINGS, plugins: [] };

/** Kong runs one plugin of a type on a scope, and wants instance names unique. */
function onOneScope(referrer: ClusterObject, field: string, parts: readonly Attached[], choose: Chooser): Attached {
  const faults: Fault[] = [];
  const warnings: Fault[] = [];
  const report: Report = (message, isFault) =>
    void (isFault ? faults : warnings).push(faultOf(referrer, 'conflict', field, message));
  const listed = distinctBy(
    parts.flatMap((part) => part.plugins),
    ({ origin }) => keyOf(origin),
  );
  const types = new Set(listed.toSorted(comparePlugins).map(({ type }) => type));
  const chosen = [...types].flatMap((type) =>
    choose(
      listed.filter((plugin) => plugin.type === type),
      report,
    ),
  );

  const plugins: PluginModel[] = [];
  for (const plugin of chosen) {
    const { instanceName, ...anonymous } = plugin;
    const taken = instanceName && plugins.some((one) => one.instanceName === instanceName && one.type !== plugin.type);
    if (taken) report(`${describeKey(keyOf(plugin.origin))} runs without its instance_name, which is taken`);
    plugins.push(taken ? anonymous : plugin);
  }
  return { plugins, ...mergeFindings([...parts, { faults, warnings }]) };
}

/** `withheld` is a tracked read of why global guards cannot be sent to this fleet. No route may be served then. */
export function pluginAttacher(
  { settings }: TranslationInputs,
  catalog: PluginCatalog,
  consumerRefs: ConsumerReferences,
  withheld: () => readonly Fault[],
): PluginAttacher {
  function attachOne(referrer: ClusterObject, reference: string, field: string, mayBeMissing: boolean): Attached {
    const location = catalog.resolve(referrer, reference);
    const { asked, found } = location;
    if (found === undefined) {
      const { kind, message } = location;
      if (kind === 'forbidden')
        return { ...NOTHING, guards: [asked], faults: [faultOf(referrer, kind, field, message)] };
      const missing = [{ culprit: asked, kind, message }];
      return mayBeMissing ? { ...NOTHING, warnings: missing } : { ...NOTHING, guards: [asked], faults: missing };
    }

    const { served, wanted, faults } = catalog.decisions.get(found);
    const model = (served ?? wanted)?.model;
    const base = { ...NOTHING, named: [found], guards: (model?.guard ?? true) ? [asked] : [] };
    if (served) return { ...base, plugins: [served.model], warnings: reportable(faults) };
    const dispensable = model && (!model.enabled || classOf(model.type) === 'observer');
    return dispensable ? { ...base, warnings: reportable(faults) } : { ...base, faults };
  }

  /** A guard named in a misspelt annotation or in a label would not run, so it is a fault. */
  function misspelt(referrer: ClusterObject, had: readonly string[], mayBeMissing: boolean): Attached[] {
    const places = [
      ...Object.entries(referrer.annotations)
        .filter(([key]) => key !== PLUGINS_ANNOTATION && meansPlugins(key))
        .map(([key, value]) => [annotationField(key), value] as const),
      ...Object.entries(referrer.labels)
        .filter(([key]) => meansPlugins(key))
        .map(([key, value]) => [`metadata.labels[${key}]`, value] as const),
    ];
    return places.flatMap(([field, value]) =>
      itemsIn(value)
        .slice(0, MAX_LIST_ITEMS)
        .flatMap((reference) => {
          const guards = attachOne(referrer, reference, field, mayBeMissing).guards.filter((one) => !had.includes(one));
          const message = `the guard ${JSON.stringify(reference)} would not run: name it in the annotation ${PLUGINS_ANNOTATION}`;
          return guards.length > 0 ? [{ ...NOTHING, guards, faults: [invalidField(referrer, field, message)] }] : [];
        }),
    );
  }

  return {
    byAnnotation(referrer, choose = chooseForCallers(consumerRefs, referrer.namespace)) {
      const references = pluginReferences(referrer);
      const mayBeMissing = settings.onMissingPlugin === 'ignore';
      const parts = references.map((reference) => attachOne(referrer, reference, PLUGINS_FIELD, mayBeMissing));
      const had = parts.flatMap(({ guards }) => guards);
      parts.push(...misspelt(referrer, had, mayBeMissing));
      const isCut = listAnnotation(referrer, PLUGINS_ANNOTATION).length > references.length;
      const tooMany = invalidField(referrer, PLUGINS_FIELD, TOO_MANY_ITEMS);
      const unmet = [...(isCut ? [tooMany] : []), ...('rules' in referrer ? withheld() : [])];
      if (unmet.length > 0) parts.push({ ...NOTHING, guards: unmet.map(({ culprit }) => culprit), faults: unmet });
      return parts.length === 0 ? NOTHING : onOneScope(referrer, PLUGINS_FIELD, parts, choose);
    },
    byFilter(referrer, base, names, field) {
      const inherited = { ...base, faults: [], warnings: [] };
      if (names.length === 0) return inherited;
      // Gateway API forbids skipping a filter, so none of these may be missing.
      const own = names.map((name) => attachOne(referrer, name, field, false));
      const added = new Set(own.flatMap(({ plugins }) => plugins).map(({ type }) => type));
      const choose = chooseForCallers(consumerRefs, referrer.namespace);
      return onOneScope(referrer, field, [...own, inherited], (sameType, report) =>
        sameType.some(({ type }) => added.has(type))
          ? choose(
              sameType.map(({ consumers: _, ...plugin }) => plugin),
              report,
            )
          : sameType,
      );
    },
  };
}
