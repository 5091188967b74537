import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { ignoredAnnotations } from '../annotations/known.ts';
import { heldBack, problemOf, programmedVerdict, warningsVerdict } from '../conditions.ts';
import { annotationField, invalidField } from '../faults.ts';
import { hasOurClass } from '../ingress-class.ts';
import { isGlobal } from './catalog.ts';
import type { PluginCatalog } from './catalog.ts';
import type { Plugin } from './config.ts';
import type { GlobalPlugins } from './globals.ts';

/** Warns of a `global` label that has no effect, since the owner expects the plugin to run on every route. */
function ignoredLabel(inputs: TranslationInputs, plugin: Plugin): Fault[] {
  const asksToBeGlobal = !/^(false)?$/i.test(plugin.labels['global'] ?? '');
  if (!asksToBeGlobal || isGlobal(plugin) || !hasOurClass(inputs, plugin)) return [];
  const why = plugin.kind === 'KongPlugin' ? 'only a KongClusterPlugin can be global' : 'it is not "true"';
  return [invalidField(plugin, 'metadata.labels[global]', `has no effect, as ${why}`)];
}

function ignoredOrdering(plugin: Plugin): Fault[] {
  const message = "is not supported, so the plugin runs in Kong's usual order";
  return plugin.ordered ? [invalidField(plugin, 'ordering', message)] : [];
}

function lostClass(inputs: TranslationInputs, plugin: Plugin): Fault[] {
  const message = `is not set, and "${inputs.settings.ingressClass}" is no longer the default IngressClass. This global guard stays in effect until it is deleted or given another class`;
  const field = annotationField('kubernetes.io/ingress.class');
  return hasOurClass(inputs, plugin) ? [] : [invalidField(plugin, field, message)];
}

/** A KongPlugin has no class, so it gets a status only while one of `users` names it. */
export function pluginVerdicts(
  inputs: TranslationInputs,
  catalog: PluginCatalog,
  globals: GlobalPlugins,
  users: readonly Collection<true>[],
): Collection<Verdict> {
  const { graph, store } = inputs;
  const plugins = [store.all('KongPlugin'), store.all('KongClusterPlugin')];
  return graph.each<Plugin, Verdict>('plugin.verdict', plugins, (plugin) => {
    const key = keyOf(plugin);
    const outcome = globals.outcomes.get(key);
    const { generation } = plugin;
    const ofLabel = ignoredLabel(inputs, plugin);
    if (!outcome && !users.some((named) => named.get(key))) return warningsVerdict(key, ofLabel, generation);
    const conflicts = outcome?.conflict ? [outcome.conflict] : [];
    const problem =
      heldBack(key, catalog.decisions.get(key), 'It cannot be used') ??
      problemOf('Conflicted', outcome?.model ? [] : conflicts, key);
    const warnings = [
      ...conflicts,
      ...(outcome ? lostClass(inputs, plugin) : []),
      ...ofLabel,
      ...ignoredOrdering(plugin),
      ...ignoredAnnotations(plugin),
    ];
    return programmedVerdict(key, generation, problem, warnings);
  });
}
