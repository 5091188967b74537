import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { describeFaults, heldBack, notProgrammed } from '../conditions.ts';
import type { PluginCatalog } from './catalog.ts';
import type { Plugin } from './config.ts';
import type { GlobalPlugins } from './globals.ts';

/** A KongPlugin has no class, so it is ours to judge only while one of `users` names it. */
export function pluginVerdicts(
  { graph, store }: TranslationInputs,
  catalog: PluginCatalog,
  globals: GlobalPlugins,
  users: readonly Collection<true>[],
): Collection<Verdict> {
  const plugins = [store.all('KongPlugin'), store.all('KongClusterPlugin')];
  return graph.each<Plugin, Verdict>('plugin.verdict', plugins, (plugin) => {
    const key = keyOf(plugin);
    const standing = globals.standings.get(key);
    if (!standing && !users.some((named) => named.get(key))) return undefined;
    const warnings = standing?.conflict ? [standing.conflict] : [];
    const lost = standing?.conflict && !standing.model;
    const problem =
      heldBack(key, catalog.decisions.get(key), 'It cannot be used') ??
      (lost ? { reason: 'Conflicted', message: describeFaults(warnings, key) } : undefined);
    const status = { shape: 'conditions', conditions: notProgrammed(problem) } as const;
    return { key, generation: plugin.generation, status, warnings };
  });
}
