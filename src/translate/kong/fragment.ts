import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Entity, Fragment, Profile } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import { ownersOf } from '../fragments.ts';
import { calledBy } from '../../model/routing-model.ts';
import type { BackendModel, PluginModel, RouteModel, RuleFault, RuleModel } from '../../model/routing-model.ts';
import { addBackendFilters } from './backend-filters.ts';
import { addClientCheck } from './client-check.ts';
import { addBackendTls, addOwnPool } from './connections.ts';
import { addConsumerCheck } from './consumer-check.ts';
import { addCors } from './cors.ts';
import { addAddressCheck } from './external-names.ts';
import { addFailingShares, addTermination, failureStatus } from './failures.ts';
import { addPathTemplate, addRequestChanges, addResponseChanges } from './filters.ts';
import { entityId, tagsOf } from './identity.ts';
import { addMirrors } from './mirrors.ts';
import { partOf } from './placement.ts';
import type { Placement } from './placement.ts';
import { addPortCheck } from './ports.ts';
import { addRedirect } from './redirects.ts';
import { addRetry } from './retries.ts';
import { proxyFields, withMatchOptions } from './route-options.ts';
import { RoutePlugins } from './route-plugins.ts';
import { closedRule, Inexpressible, NEEDS_EXTENSION } from './rule-faults.ts';
import { forwardOf, servicesOf, sharedService } from './services.ts';
import type { ServiceFor } from './services.ts';
import { checkHttpGuards, checkStreamGuards } from './streams.ts';

export interface Context {
  readonly profile: Profile;
  readonly globals: () => readonly PluginModel[];
  readonly hasNoEndpoints: (backend: BackendModel) => boolean;
  readonly isGroupGiven: (group: string) => boolean;
}

function routeEntities(route: RouteModel, placement: Placement, fields: SealedObject, plugins: RoutePlugins): Entity[] {
  const { name, rules, match } = placement;
  const self = { id: entityId('routes', name), name };
  const tags = tagsOf(
    route.origin,
    rules.flatMap((rule) => rule.name ?? []),
  );
  const blame = { owner: route.key, part: placement.part ?? partOf(rules[0], match) };
  // Kong's default differs between versions.
  const protocols = route.protocol === 'grpc' ? ['grpc', 'grpcs'] : ['http', 'https'];
  const body = { id: self.id, name, protocols, ...placement.fields, ...fields, tags };
  return [{ section: 'routes', body, ...blame }, ...plugins.entities(self, { ...blame, tags })];
}

function withOptions(route: RouteModel, placement: Placement, { flavor }: Profile, closed: boolean): Placement {
  const options = placement.options ?? route.options;
  return options
    ? { ...placement, options, fields: withMatchOptions(placement.fields, options, { flavor, closed }) }
    : placement;
}

/** A route that only answers `status`. It has no users' plugins, so building it cannot fail. */
function terminated(route: RouteModel, placement: Placement, profile: Profile, status: number): Entity[] {
  const plugins = new RoutePlugins({ profile, onRoute: [], onService: [], globals: () => [] });
  // Kong closes a connection whose route has no service.
  if (route.protocol !== 'stream') addTermination(plugins, status);
  return routeEntities(route, withOptions(route, placement, profile, true), {}, plugins);
}

function served(
  route: RouteModel,
  bare: Placement,
  context: Context,
  serviceFor: ServiceFor,
  warn: (message: string) => void,
): Entity[] {
  const { profile, globals, hasNoEndpoints, isGroupGiven } = context;
  const [rule] = bare.rules;
  const forward = forwardOf(rule);
  const users = { profile, onRoute: rule.plugins, onService: forward?.plugins ?? [] };
  // No Lua runs on a stream, so its valid backends take the share of the invalid ones.
  if (route.protocol === 'stream') {
    if (!forward) return terminated(route, bare, profile, failureStatus(route));
    checkStreamGuards([...users.onRoute, ...users.onService]);
    const { id, entities } = serviceFor(bare.serviceStem, rule, forward);
    return [
      ...entities,
      ...routeEntities(route, bare, { service: id }, new RoutePlugins({ ...users, globals: () => [] })),
    ];
  }
  // Only requests that already use HTTPS get this far, and for them there is no such route.
  if (bare.upgradeOnly) return terminated(route, bare, profile, 404);
  if (rule.action.type === 'fail' && rule.action.closed)
    return terminated(route, bare, profile, rule.action.status ?? failureStatus(route));

  const placement = withOptions(route, bare, profile, false);
  checkHttpGuards([...users.onRoute, ...users.onService]);
  const plugins = new RoutePlugins({ ...users, globals });
  addPortCheck(plugins, placement.bindings);
  // Only this flavor keeps a Kong route from answering for the route's other hosts and schemes.
  addClientCheck(plugins, profile.flavor === 'expressions' ? placement.bindings : route.bindings);
  const warning = rule.check && addConsumerCheck(plugins, rule.check, isGroupGiven);
  if (warning) warn(warning);
  addCors(plugins, rule.cors);
  addResponseChanges(plugins, rule);
  if (rule.action.type === 'redirect') {
    return routeEntities(route, placement, addRedirect(plugins, rule.action, placement), plugins);
  }
  if (!forward) {
    // By itself Kong answers 503, as it does for an Ingress whose backend has no endpoints.
    if (route.origin.kind !== 'Ingress') addTermination(plugins, failureStatus(route));
    return routeEntities(route, placement, {}, plugins);
  }

  const { options = {} } = placement;
  const { path, template } = forward.rewrite ?? {};
  const replacesPrefix = path ? path.type === 'prefix' : options.stripPath === true;
  const strips = replacesPrefix && placement.matchesPrefix && !forward.options.h2c;
  addAddressCheck(plugins, forward);
  addFailingShares(plugins, forward, failureStatus(route), hasNoEndpoints);
  const hasOwnTls = addBackendTls(plugins, forward);
  addRequestChanges(plugins, rule, forward, replacesPrefix && !strips ? placement : undefined, hasOwnTls);
  if (template) addPathTemplate(plugins, template, profile.lua);
  addBackendFilters(plugins, forward, hasNoEndpoints);
  if (!hasOwnTls) addOwnPool(plugins, forward);
  if (forward.options.h2c && !plugins.addExtension(['h2c', {}]))
    throw new Inexpressible(`its backend speaks h2c; ${NEEDS_EXTENSION}`);
  for (const lacking of [addRetry(plugins, forward), addMirrors(plugins, forward)]) if (lacking) warn(lacking);
  const service = serviceFor(placement.serviceStem, rule, forward);
  const fields = {
    service: service.id,
    ...proxyFields(options, profile.flavor),
    ...(!strips && route.protocol === 'http' && { strip_path: false }),
  };
  return [...service.entities, ...routeEntities(route, placement, fields, plugins)];
}

function backendKeys(rule: RuleModel): ObjectKey[] {
  return calledBy(rule).map(({ origin }) => keyOf(origin));
}

/** Gives each placement its action. If a rule cannot be expressed in one of its placements, it is closed in all. */
export function buildFragment(
  route: RouteModel,
  placements: readonly Placement[],
  context: Context,
): { fragment: Fragment; ruleFaults: RuleFault[] } {
  const serviceFor: ServiceFor =
    route.origin.kind === 'Ingress'
      ? (_stem, _rule, action) => ({ ...sharedService(route, action), entities: [] })
      : servicesOf(route);
  const closed = new Map<number, RuleFault>();
  const warnings: RuleFault[] = [];
  const attempts = placements.map((placement) => {
    const warn = (message: string): void =>
      void warnings.push({ rule: placement.rules[0].index, message, warning: true });
    try {
      return served(route, placement, context, serviceFor, warn);
    } catch (error) {
      for (const { index } of placement.rules) if (!closed.has(index)) closed.set(index, closedRule(index, error));
      return [];
    }
  });

  const entities = new Map<string, Entity>();
  const uses = new Set([route.key]);
  placements.forEach((placement, position) => {
    const isClosed = placement.rules.some(({ index }) => closed.has(index));
    for (const entity of isClosed
      ? terminated(route, placement, context.profile, failureStatus(route))
      : (attempts[position] ?? [])) {
      if (!entities.has(entity.body.id)) entities.set(entity.body.id, entity);
      for (const key of ownersOf(entity)) uses.add(key);
    }
    if (!isClosed) for (const key of placement.rules.flatMap(backendKeys)) uses.add(key);
  });
  return {
    fragment: { key: route.key, entities: [...entities.values()], uses: sortedUnique(uses) },
    ruleFaults: [...closed.values(), ...warnings],
  };
}
