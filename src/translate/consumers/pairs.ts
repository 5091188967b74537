import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import { onePerConsumer, pluginsForEveryone } from '../kong/index.ts';
import type { Claims } from '../plugins/claims.ts';
import { mayIdentify, outlastsRefusal, staysForEveryone } from '../plugins/classes.ts';
import { servicePlugins } from '../routing-model.ts';
import type { PluginModel, RouteModel, RuleModel } from '../routing-model.ts';
import type { Audiences } from '../tenants/audiences.ts';
import { PLATFORM } from '../tenants/trust.ts';
import type { Account, ServedConsumer } from './accounts.ts';

type Handles = NonNullable<PluginModel['consumers']>;

/** Tracked reads of how the plugins that consumers name meet a route. */
export interface Pairs {
  /** The rule, with each plugin repeated for the consumers that name it and count there. */
  readonly paired: (route: RouteModel, rule: RuleModel) => RuleModel;
  /** Those on no route or Service, which compete with the route's own. */
  readonly unscoped: (route: RouteModel) => readonly PluginModel[];
}

/**
 * Kong runs a plugin that is on a consumer alone wherever that consumer is identified, even on a request that is then
 * refused. One that could see or shape such a request is put on each route where its consumer counts instead.
 */
export function isPutOnRoutes(tenant: string, { type }: PluginModel): boolean {
  return tenant !== PLATFORM && outlastsRefusal(type);
}

/** `rivalled` says that the consumer has another plugin of the type. */
function namingsOf({
  tenant,
  handle,
  plugins,
}: ServedConsumer): [string, { handle: Handles[number]; rivalled: boolean }][] {
  return plugins.map((plugin) => [
    `${keyOf(plugin.origin)} ${tenant}`,
    { handle, rivalled: plugins.some((other) => other !== plugin && other.type === plugin.type) },
  ]);
}

export function consumerPairs(
  graph: Derivations,
  accounts: Collection<Account>,
  { claims, audiences, globals }: { claims: Claims; audiences: Audiences; globals: () => readonly PluginModel[] },
): Pairs {
  const namings = graph.index('plugin.consumers', accounts, ({ served }) => (served ? namingsOf(served) : []));
  // Many routes share one list.
  const handlesOf = graph.memo('plugin.pairs', (key): Handles => {
    const [plugin, which, ...audience] = key.split(' ');
    const all = audience.flatMap((tenant) => namings.get(`${plugin} ${tenant}`) ?? []);
    return all.filter(({ rivalled }) => which === 'all' || rivalled).map(({ handle }) => handle);
  });

  const copies = graph.index('plugin.following', accounts, ({ served }) =>
    (served?.following ?? []).flatMap((plugin) =>
      served ? [[`${keyOf(plugin.origin)} ${served.tenant}`, { plugin, handle: served.handle }] as const] : [],
    ),
  );
  const following = graph.index('plugin.following.by-tenant', copies, (all, key) =>
    all[0] ? [[key.split(' ')[1] ?? '', { ...all[0].plugin, consumers: all.map(({ handle }) => handle) }]] : [],
  );
  const followers = graph.memo('plugin.followers', (key): readonly PluginModel[] => {
    const [where, ...audience] = key.split(' ');
    return audience.flatMap((tenant) =>
      (following.get(tenant) ?? []).filter((plugin) => isPutOnRoutes(tenant, plugin) === (where === 'on-routes')),
    );
  });

  function pair(namespace: string, plugins: readonly PluginModel[], on: 'route' | 'service'): PluginModel[] {
    const pairs = plugins.flatMap((plugin) => {
      if (!claims.within(plugin, namespace)) return plugin.consumers ? [] : [plugin];
      const forEveryone = !plugin.consumers && staysForEveryone(plugin);
      // A consumer gets the route's plugin anyway, unless another of its own would take that one's place.
      const which = forEveryone && on === 'route' ? 'rivalled' : 'all';
      const consumers = handlesOf.get([keyOf(plugin.origin), which, ...audiences.within(namespace)].join(' '));
      return [...(forEveryone ? [plugin] : []), ...(consumers.length > 0 ? [{ ...plugin, consumers }] : [])];
    });
    return pairs.filter(({ consumers }) => consumers).length > 1 ? onePerConsumer(pairs) : pairs;
  }

  const identifies = (rule: RuleModel): boolean =>
    pluginsForEveryone(rule, globals()).some(({ type }) => mayIdentify(type));

  function paired({ origin }: RouteModel, rule: RuleModel): RuleModel {
    const { action } = rule;
    const onService = pair(origin.namespace, servicePlugins(rule), 'service');
    const added = identifies(rule) ? followers.get(['on-routes', ...audiences.of(origin)].join(' ')) : [];
    const onRoute = pair(origin.namespace, rule.plugins, 'route');
    const plugins = added.length > 0 ? [...onRoute, ...onePerConsumer(added, [...onRoute, ...onService])] : onRoute;
    if (action.type === 'forward' && action.plugins.length > 0)
      return { ...rule, plugins, action: { ...action, plugins: onService } };
    return rule.plugins.length + added.length > 0 ? { ...rule, plugins } : rule;
  }

  return { paired, unscoped: ({ origin }) => followers.get(['alone', ...audiences.of(origin)].join(' ')) };
}
