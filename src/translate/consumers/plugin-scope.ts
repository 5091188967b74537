import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { distinctIndex, presence } from '../indexes.ts';
import type { NamingRoute } from '../routes/models.ts';
import { servicePlugins } from '../../model/routing-model.ts';
import type { PluginModel, RuleModel } from '../../model/routing-model.ts';
import { PLATFORM, tenantOf } from '../tenants/trust.ts';

/** Tracked reads of where a plugin applies, for a consumer in `namespace` that names it. */
export interface ConsumerPluginScope {
  /** On every route, and not just on those that name it too. */
  readonly appliesOnAllRoutes: (plugin: PluginModel, namespace: string) => boolean;
  /** Whether two of one type would have the same scope somewhere. */
  readonly shareScope: (a: PluginModel, b: PluginModel, namespace: string) => boolean;
}

/** For the rule and for its Service, the keys of the plugins of each type that has several. */
function sameTypeKeys(rule: RuleModel): string[][] {
  return [rule.plugins, servicePlugins(rule)].flatMap((scope) =>
    [...new Set(scope.filter(({ consumers }) => consumers).map(({ type }) => type))].map((repeated) =>
      scope.filter(({ type }) => type === repeated).map(({ origin }) => keyOf(origin)),
    ),
  );
}

export function consumerPluginScope(
  { graph, settings }: TranslationInputs,
  routes: readonly Collection<NamingRoute>[],
): ConsumerPluginScope {
  // Any tenant can name a KongClusterPlugin. Count its uses per tenant, so that they do not affect other tenants.
  const referenceKey = (key: string, tenant: string): string =>
    `${key.startsWith('KongPlugin/') ? PLATFORM : tenant} ${key}`;
  const referenceKeys = (key: string, namespace: string): string[] => [
    referenceKey(key, PLATFORM),
    referenceKey(key, tenantOf(settings, namespace)),
  ];

  const onRoutes = presence(graph, 'plugin.on-routes', routes, ({ named, origin }) =>
    named.map((key) => referenceKey(key, tenantOf(settings, origin.namespace))),
  );
  const sameTypeGroups = distinctIndex(graph, 'plugin.same-type', routes, ({ rules, origin }) =>
    rules
      .flatMap(sameTypeKeys)
      .flatMap((keys) => keys.map((key) => [referenceKey(key, tenantOf(settings, origin.namespace)), keys] as const)),
  );

  const appliesOnAllRoutes = ({ origin, guard }: PluginModel, namespace: string): boolean =>
    (guard && origin.kind === 'KongClusterPlugin') ||
    !referenceKeys(keyOf(origin), namespace).some((key) => onRoutes.get(key));
  return {
    appliesOnAllRoutes,
    shareScope: (a, b, namespace) =>
      (appliesOnAllRoutes(a, namespace) && appliesOnAllRoutes(b, namespace)) ||
      referenceKeys(keyOf(a.origin), namespace).some((key) =>
        sameTypeGroups.get(key)?.some((keys) => keys.includes(keyOf(b.origin))),
      ),
  };
}
