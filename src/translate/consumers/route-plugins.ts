import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { onePerConsumer, pluginsForEveryone } from '../kong/index.ts';
import { mayIdentify, runsAfterDenial, staysForEveryone } from '../plugins/classes.ts';
import type { ConsumerReferences } from '../plugins/consumer-references.ts';
import { servicePlugins } from '../../model/routing-model.ts';
import type { PluginModel, RouteModel, RuleModel } from '../../model/routing-model.ts';
import type { AllowedTenants } from '../tenants/allowed-tenants.ts';
import { PLATFORM } from '../tenants/trust.ts';
import type { ConsumerState, ServedConsumer } from './decisions.ts';

type Handles = NonNullable<PluginModel['consumers']>;

/** Tracked reads of how consumers' plugins apply on a route. */
export interface RouteConsumerPlugins {
  /** The rule, with a copy of each plugin for the admitted consumers that name it. */
  readonly withConsumerPlugins: (route: RouteModel, rule: RuleModel) => RuleModel;
  /** Consumers' plugins that no route or Service names. They compete with the route's own. */
  readonly unscoped: (route: RouteModel) => readonly PluginModel[];
}

/**
 * Kong runs a consumer's plugin wherever that consumer authenticates, even on a request that the consumer check then
 * denies. So a tenant's plugin that could see or change such a request goes on each route that admits the consumer
 * instead.
 */
export function isPutOnRoutes(tenant: string, { type }: PluginModel): boolean {
  return tenant !== PLATFORM && runsAfterDenial(type);
}

/** `hasSameType` says that the consumer has another plugin of the type. */
function referencesOf({
  tenant,
  handle,
  plugins,
}: ServedConsumer): [string, { handle: Handles[number]; hasSameType: boolean }][] {
  return plugins.map((plugin) => [
    `${keyOf(plugin.origin)} ${tenant}`,
    { handle, hasSameType: plugins.some((other) => other !== plugin && other.type === plugin.type) },
  ]);
}

export function routeConsumerPlugins(
  graph: Derivations,
  states: Collection<ConsumerState>,
  {
    consumerRefs,
    allowedTenants,
    globals,
  }: { consumerRefs: ConsumerReferences; allowedTenants: AllowedTenants; globals: () => readonly PluginModel[] },
): RouteConsumerPlugins {
  const references = graph.index('plugin.consumers', states, ({ served }) => (served ? referencesOf(served) : []));
  // Many routes share one list.
  const handlesOf = graph.memo('plugin.consumer-handles', (key): Handles => {
    const [plugin, which, ...tenants] = key.split(' ');
    const all = tenants.flatMap((tenant) => references.get(`${plugin} ${tenant}`) ?? []);
    return all.filter(({ hasSameType }) => which === 'all' || hasSameType).map(({ handle }) => handle);
  });

  const copies = graph.index('plugin.unscoped', states, ({ served }) =>
    (served?.unscopedPlugins ?? []).flatMap((plugin) =>
      served ? [[`${keyOf(plugin.origin)} ${served.tenant}`, { plugin, handle: served.handle }] as const] : [],
    ),
  );
  const unscopedPlugins = graph.index('plugin.unscoped.by-tenant', copies, (all, key) =>
    all[0] ? [[key.split(' ')[1] ?? '', { ...all[0].plugin, consumers: all.map(({ handle }) => handle) }]] : [],
  );
  const unscopedFor = graph.memo('plugin.unscoped.by-tenants', (key): readonly PluginModel[] => {
    const [where, ...tenants] = key.split(' ');
    return tenants.flatMap((tenant) =>
      (unscopedPlugins.get(tenant) ?? []).filter((plugin) => isPutOnRoutes(tenant, plugin) === (where === 'on-routes')),
    );
  });

  function forConsumers(namespace: string, plugins: readonly PluginModel[], on: 'route' | 'service'): PluginModel[] {
    const expanded = plugins.flatMap((plugin) => {
      if (!consumerRefs.within(plugin, namespace)) return plugin.consumers ? [] : [plugin];
      const forEveryone = !plugin.consumers && staysForEveryone(plugin);
      // A consumer gets the route's plugin anyway, unless another of its own would take that one's place.
      const which = forEveryone && on === 'route' ? 'same-type' : 'all';
      const consumers = handlesOf.get([keyOf(plugin.origin), which, ...allowedTenants.within(namespace)].join(' '));
      return [...(forEveryone ? [plugin] : []), ...(consumers.length > 0 ? [{ ...plugin, consumers }] : [])];
    });
    return expanded.filter(({ consumers }) => consumers).length > 1 ? onePerConsumer(expanded) : expanded;
  }

  const identifies = (rule: RuleModel): boolean =>
    pluginsForEveryone(rule, globals()).some(({ type }) => mayIdentify(type));

  function withConsumerPlugins({ origin }: RouteModel, rule: RuleModel): RuleModel {
    const { action } = rule;
    const onService = forConsumers(origin.namespace, servicePlugins(rule), 'service');
    const added = identifies(rule) ? unscopedFor.get(['on-routes', ...allowedTenants.of(origin)].join(' ')) : [];
    const onRoute = forConsumers(origin.namespace, rule.plugins, 'route');
    const plugins = added.length > 0 ? [...onRoute, ...onePerConsumer(added, [...onRoute, ...onService])] : onRoute;
    if (action.type === 'forward' && action.plugins.length > 0)
      return { ...rule, plugins, action: { ...action, plugins: onService } };
    return rule.plugins.length + added.length > 0 ? { ...rule, plugins } : rule;
  }

  return {
    withConsumerPlugins,
    unscoped: ({ origin }) => unscopedFor.get(['alone', ...allowedTenants.of(origin)].join(' ')),
  };
}
