import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { staysForEveryone } from '../plugins/classes.ts';
import type { PluginModel, RouteModel, RuleModel } from '../routing-model.ts';
import type { Account } from './accounts.ts';
import type { PluginRange } from './range.ts';

/** By plugin, a copy of it for each consumer that names it; an empty list for one that names it and cannot have it. */
export type Namers = Collection<readonly (readonly PluginModel[])[]>;

const ALL = 'all';

export function pluginNamers(graph: Derivations, accounts: Collection<Account>): Namers {
  // A consumer that is left out still counts as naming the plugin, which would otherwise widen to every caller.
  return graph.index('plugin.consumers', accounts, ({ named, served }) =>
    named.map((key) => {
      const plugin = served?.plugins.find(({ origin }) => keyOf(origin) === key);
      return [key, served && plugin ? [{ ...plugin, consumers: [served.handle] }] : []];
    }),
  );
}

function consumersOf(copies: readonly PluginModel[]): NonNullable<PluginModel['consumers']> {
  return copies.flatMap(({ consumers = [] }) => consumers);
}

function pair(namers: Namers, plugins: readonly PluginModel[]): PluginModel[] {
  return plugins.flatMap((plugin) => {
    const copies = namers.get(keyOf(plugin.origin))?.flat();
    const forEveryone = !plugin.consumers && (!copies || staysForEveryone(plugin));
    const pairs = copies?.length ? [{ ...plugin, consumers: consumersOf(copies) }] : [];
    return forEveryone ? [plugin, ...pairs] : pairs;
  });
}

function pairRule(namers: Namers, rule: RuleModel): RuleModel {
  const { action } = rule;
  const plugins = pair(namers, rule.plugins);
  if (action.type === 'forward' && action.plugins.length > 0) {
    return { ...rule, plugins, action: { ...action, plugins: pair(namers, action.plugins) } };
  }
  return rule.plugins.length > 0 ? { ...rule, plugins } : rule;
}

/** The route, with each plugin that consumers name too repeated for these consumers. */
export function withPairs<R extends RouteModel>(namers: Namers, route: R): R {
  const rules = route.rules.map((rule) => pairRule(namers, rule));
  return rules.every((rule, position) => rule === route.rules[position]) ? route : { ...route, rules };
}

/** A tracked read of the plugins that follow consumers everywhere, and so compete with those on any route. */
export function consumerOnlyPlugins(
  graph: Derivations,
  namers: Namers,
  range: PluginRange,
): () => readonly PluginModel[] {
  const plugins = graph.each('plugin.consumer-only', namers, (named): PluginModel | undefined => {
    const copies = named.flat();
    return copies[0] && range.followsConsumer(copies[0]) ? { ...copies[0], consumers: consumersOf(copies) } : undefined;
  });
  const all = graph.index('plugin.consumer-only.all', plugins, (plugin) => [[ALL, plugin]]);
  return () => all.get(ALL) ?? [];
}
