import { describeKey, keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { compareAge } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { reportable } from '../conditions.ts';
import { annotationField, faultOf, listAnnotation } from '../origin.ts';
import type { PluginModel } from '../routing-model.ts';
import type { PluginCatalog } from './catalog.ts';
import { classOf } from './classes.ts';

export const PLUGINS_ANNOTATION = 'konghq.com/plugins';
export const PLUGINS_FIELD = annotationField(PLUGINS_ANNOTATION);

/** The plugins that one route, rule, Service or consumer asks for. */
export interface Attached {
  /** Those that can be had. Types are distinct. */
  readonly plugins: readonly PluginModel[];
  /** Every plugin that a name leads to, usable or not. */
  readonly named: readonly ObjectKey[];
  /** By the names that ask for them, which mean the same while a plugin is missing or broken. */
  readonly guards: readonly string[];
  readonly faults: readonly Fault[];
  readonly warnings: readonly Fault[];
}

export interface PluginAttacher {
  readonly byAnnotation: (referrer: ClusterObject) => Attached;
  /** A rule's own plugins, on top of those in `base`. Only the faults and warnings that they add are returned. */
  readonly byFilter: (referrer: ClusterObject, base: Attached, names: readonly string[], field: string) => Attached;
}

const NOTHING: Attached = { plugins: [], named: [], guards: [], faults: [], warnings: [] };

/** Whether an earlier plugin takes the place of a later one: any that is enabled, then the oldest. */
export function comparePlugins(a: PluginModel, b: PluginModel): number {
  return Number(b.enabled) - Number(a.enabled) || compareAge(a.origin, b.origin);
}

/** Kong runs one plugin of a type on a scope, and wants instance names unique. */
function onOneScope(referrer: ClusterObject, field: string, parts: readonly Attached[]): Attached {
  const faults = parts.flatMap((part) => part.faults);
  const warnings = parts.flatMap((part) => part.warnings);
  const candidates = new Map(parts.flatMap((part) => part.plugins).map((plugin) => [keyOf(plugin.origin), plugin]));
  const plugins: PluginModel[] = [];
  for (const plugin of [...candidates.values()].sort(comparePlugins)) {
    const self = describeKey(keyOf(plugin.origin));
    const rival = plugins.find(({ type }) => type === plugin.type);
    const { instanceName, ...anonymous } = plugin;
    if (rival) {
      const clash = `${describeKey(keyOf(rival.origin))} and ${self} are both ${plugin.type}, and Kong runs only one`;
      if (plugin.guard) faults.push(faultOf(referrer, 'conflict', field, clash));
      else if (plugin.enabled) warnings.push(faultOf(referrer, 'conflict', field, `${clash}: the older is used`));
    } else if (instanceName && plugins.some((other) => other.instanceName === instanceName)) {
      warnings.push(faultOf(referrer, 'conflict', field, `${self} runs without its instance_name, which is taken`));
      plugins.push(anonymous);
    } else plugins.push(plugin);
  }
  const named = [...new Set(parts.flatMap((part) => part.named))];
  return { plugins, named, guards: [...new Set(parts.flatMap((part) => part.guards))], faults, warnings };
}

export function pluginAttacher({ settings }: TranslationInputs, catalog: PluginCatalog): PluginAttacher {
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

  return {
    byAnnotation(referrer) {
      const references = listAnnotation(referrer, PLUGINS_ANNOTATION);
      if (references.length === 0) return NOTHING;
      const mayBeMissing = settings.onMissingPlugin === 'ignore';
      const parts = references.map((reference) => attachOne(referrer, reference, PLUGINS_FIELD, mayBeMissing));
      return onOneScope(referrer, PLUGINS_FIELD, parts);
    },
    byFilter(referrer, base, names, field) {
      const inherited = { ...base, faults: [], warnings: [] };
      if (names.length === 0) return inherited;
      // Gateway API forbids skipping a filter, so none of these may be missing.
      return onOneScope(referrer, field, [inherited, ...names.map((name) => attachOne(referrer, name, field, false))]);
    },
  };
}
