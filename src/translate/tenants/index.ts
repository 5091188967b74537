import type { Collection } from '../../model/derive/index.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Translation, TranslationInputs } from '../../model/translation.ts';
import type { Account } from '../consumers/accounts.ts';
import { consumerPairs } from '../consumers/pairs.ts';
import { presence } from '../indexes.ts';
import { traditionalFlavors } from '../kong/index.ts';
import type { RouteInputs } from '../kong/index.ts';
import type { Claims } from '../plugins/claims.ts';
import { mayIdentify } from '../plugins/classes.ts';
import { mapRules } from '../routing-model.ts';
import type { IngressModel, PluginModel, RouteModel } from '../routing-model.ts';
import type { Audiences } from './audiences.ts';
import { routeBounds } from './bounds.ts';
import { consumerChecks } from './consumer-check.ts';
import type { HostRights } from './host-rights.ts';
import { routeNeighbours } from './neighbours.ts';
import { overlapWarnings } from './overlaps.ts';
import { confineWildcards } from './wildcards.ts';

export interface TenantParts {
  readonly routes: Collection<RouteModel>;
  readonly ingresses: Collection<IngressModel>;
  readonly accounts: Collection<Account>;
  readonly audiences: Audiences;
  readonly claims: Claims;
  readonly rights: HostRights;
  /** A tracked read. */
  readonly globals: () => readonly PluginModel[];
  /** A tracked read of a route with whatever else it needs before it is lowered. */
  readonly finish: <M extends RouteModel>(route: M) => M;
}

/** `ingresses` includes the 404s of reserved hosts. */
export interface KeptApart extends Required<Pick<RouteInputs, 'routes' | 'ingresses' | 'globals' | 'isGroupGiven'>> {
  readonly overlaps: Collection<readonly Fault[]>;
  readonly keptOut: Translation['keptOut'];
}

/** Takes each route as its owner wrote it, to what it may be among the other tenants' routes and consumers. */
export function keepApart(inputs: TranslationInputs, parts: TenantParts): KeptApart {
  const { graph, fleet } = inputs;
  const { accounts, audiences, claims, finish } = parts;
  // An edit to any other global plugin then wakes no route.
  const relevant = graph.memo('global.identifying', () =>
    parts.globals().filter(({ type }) => mayIdentify(type) || type === 'acl' || type === 'ldap-auth'),
  );
  const globals = (): readonly PluginModel[] => relevant.get('');
  const wildcards = confineWildcards(inputs, [parts.routes, parts.ingresses], parts.rights);
  const pairs = consumerPairs(graph, accounts, { claims, audiences, globals });
  const checks = consumerChecks(inputs, accounts, audiences, globals);

  function complete<M extends RouteModel>(written: M): M {
    const route = finish(wildcards.confined(written));
    return mapRules(route, (rule) => checks.checked(route, pairs.paired(route, rule)));
  }
  const [routes, ingresses] = [
    graph.each('route.complete', parts.routes, complete<RouteModel>),
    graph.each('ingress.complete', parts.ingresses, complete<IngressModel>),
  ];

  const isTraditional = (): boolean => traditionalFlavors(fleet('profiles')).length > 0;
  const bounded = routeBounds(inputs, [routes, ingresses], routeNeighbours(graph, [routes, ingresses], isTraditional));
  const served = [
    graph.each('route.bounded', routes, bounded<RouteModel>),
    graph.each('ingress.bounded', [ingresses, wildcards.answers], bounded<IngressModel>),
  ] as const;
  const given = presence(graph, 'consumer.groups', served, ({ rules }) =>
    rules.flatMap(({ check }) => check?.groups ?? []),
  );

  return {
    routes: served[0],
    ingresses: served[1],
    globals: (route) => [...pairs.unscoped(route), ...parts.globals()],
    isGroupGiven: (group) => given.get(group) !== undefined,
    overlaps: overlapWarnings(inputs, served),
    keptOut: () => served.flatMap((all) => [...all.entries()]).flatMap(([, route]) => checks.keptOutOf(route)),
  };
}
