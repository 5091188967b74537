import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { distinctIndex, presence } from '../indexes.ts';
import type { NamingRoute } from '../routes/models.ts';
import { servicePlugins } from '../routing-model.ts';
import type { PluginModel, RuleModel } from '../routing-model.ts';
import { PLATFORM, tenantOf } from '../tenants/trust.ts';

/** Tracked reads of where the plugins that a consumer of `namespace` names apply to it. */
export interface PluginRange {
  /** On every route, and not just on those that name it too. */
  readonly followsConsumer: (plugin: PluginModel, namespace: string) => boolean;
  /** Whether two of one type would have the same scope somewhere. */
  readonly meet: (a: PluginModel, b: PluginModel, namespace: string) => boolean;
}

/** For the rule and for its Service, the keys of the plugins of each type that has several. */
function rivalriesOf(rule: RuleModel): string[][] {
  return [rule.plugins, servicePlugins(rule)].flatMap((scope) =>
    [...new Set(scope.filter(({ consumers }) => consumers).map(({ type }) => type))].map((contested) =>
      scope.filter(({ type }) => type === contested).map(({ origin }) => keyOf(origin)),
    ),
  );
}

export function pluginRange(
  { graph, settings }: TranslationInputs,
  routes: readonly Collection<NamingRoute>[],
): PluginRange {
  // Any tenant can name a KongClusterPlugin, which must not change what another's consumers get.
  const say = (key: string, tenant: string): string => `${key.startsWith('KongPlugin/') ? PLATFORM : tenant} ${key}`;
  const saysFor = (key: string, namespace: string): string[] => [
    say(key, PLATFORM),
    say(key, tenantOf(settings, namespace)),
  ];

  const onRoutes = presence(graph, 'plugin.on-routes', routes, ({ named, origin }) =>
    named.map((key) => say(key, tenantOf(settings, origin.namespace))),
  );
  const rivals = distinctIndex(graph, 'plugin.same-type', routes, ({ rules, origin }) =>
    rules
      .flatMap(rivalriesOf)
      .flatMap((keys) => keys.map((key) => [say(key, tenantOf(settings, origin.namespace)), keys] as const)),
  );

  const followsConsumer = ({ origin, guard }: PluginModel, namespace: string): boolean =>
    (guard && origin.kind === 'KongClusterPlugin') ||
    !saysFor(keyOf(origin), namespace).some((key) => onRoutes.get(key));
  return {
    followsConsumer,
    meet: (a, b, namespace) =>
      (followsConsumer(a, namespace) && followsConsumer(b, namespace)) ||
      saysFor(keyOf(a.origin), namespace).some((key) =>
        rivals.get(key)?.some((keys) => keys.includes(keyOf(b.origin))),
      ),
  };
}
