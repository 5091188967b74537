import type { Collection } from '../../model/derive/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Translation, TranslationInputs } from '../../model/translation.ts';
import type { ConsumerState } from '../consumers/decisions.ts';
import { routeConsumerPlugins } from '../consumers/route-plugins.ts';
import { presence } from '../indexes.ts';
import { traditionalFlavors } from '../kong/index.ts';
import type { RouteInputs } from '../kong/index.ts';
import { mayIdentify } from '../plugins/classes.ts';
import type { ConsumerReferences } from '../plugins/consumer-references.ts';
import { mapRules } from '../../model/routing-model.ts';
import type { IngressModel, PluginModel, RouteModel } from '../../model/routing-model.ts';
import type { AllowedTenants } from './allowed-tenants.ts';
import { routeBounds } from './bounds.ts';
import { consumerChecks } from './consumer-check.ts';
import type { HostRights } from './host-rights.ts';
import { countOverlaps } from './overlap-counts.ts';
import { overlapWarnings } from './overlaps.ts';
import { confineWildcards } from './wildcards.ts';

export interface TenantParts {
  readonly routes: Collection<RouteModel>;
  readonly ingresses: Collection<IngressModel>;
  readonly consumers: Collection<ConsumerState>;
  readonly allowedTenants: AllowedTenants;
  readonly consumerRefs: ConsumerReferences;
  readonly rights: HostRights;
  /** A tracked read. */
  readonly globals: () => readonly PluginModel[];
  /** A tracked read of a route with whatever else it needs before it is lowered. */
  readonly finish: <M extends RouteModel>(route: M) => M;
}

/** `ingresses` includes the 404s of reserved hosts. */
export interface IsolatedRoutes extends Pick<RouteInputs, 'routes' | 'ingresses' | 'globals' | 'isGroupGiven'> {
  readonly overlaps: Collection<readonly Fault[]>;
  readonly keptOut: Translation['keptOut'];
}

/** Applies the tenant rules to each route: wildcards, consumers' plugins, the consumer check and the limits. */
export function isolateTenants(inputs: TranslationInputs, parts: TenantParts): IsolatedRoutes {
  const { graph, fleet } = inputs;
  const { consumers, allowedTenants, consumerRefs, finish } = parts;
  // Routes read only these, so that editing any other global plugin recomputes no route.
  const relevant = graph.memo('global.identifying', () =>
    parts.globals().filter(({ type }) => mayIdentify(type) || type === 'acl' || type === 'ldap-auth'),
  );
  const globals = (): readonly PluginModel[] => relevant.get('');
  const wildcards = confineWildcards(inputs, [parts.routes, parts.ingresses], parts.rights);
  const consumerPlugins = routeConsumerPlugins(graph, consumers, { consumerRefs, allowedTenants, globals });
  const checks = consumerChecks(inputs, consumers, allowedTenants, globals);

  function complete<M extends RouteModel>(written: M): M {
    const route = finish(wildcards.confined(written));
    return mapRules(route, (rule) => checks.checked(route, consumerPlugins.withConsumerPlugins(route, rule)));
  }
  const [routes, ingresses] = [
    graph.each('route.complete', parts.routes, complete<RouteModel>),
    graph.each('ingress.complete', parts.ingresses, complete<IngressModel>),
  ];

  const isTraditional = (): boolean => traditionalFlavors(fleet('profiles')).length > 0;
  const bounded = routeBounds(inputs, [routes, ingresses], countOverlaps(graph, [routes, ingresses], isTraditional));
  const served = [
    graph.each('route.bounded', routes, bounded<RouteModel>),
    graph.each('ingress.bounded', [ingresses, wildcards.notFound], bounded<IngressModel>),
  ] as const;
  const given = presence(graph, 'consumer.groups', served, ({ rules }) =>
    rules.flatMap(({ check }) => check?.groups ?? []),
  );

  return {
    routes: served[0],
    ingresses: served[1],
    globals: (route) => [...consumerPlugins.unscoped(route), ...parts.globals()],
    isGroupGiven: (group) => given.get(group) !== undefined,
    overlaps: overlapWarnings(inputs, served),
    keptOut: () => served.flatMap((all) => [...all.entries()]).flatMap(([, route]) => checks.keptOutOf(route)),
  };
}
