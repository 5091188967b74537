import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Entity, Fragment, Profile } from '../../model/plan.ts';
import type { SealedObject } from '../../model/sealed.ts';
import { ownersOf } from '../fragments.ts';
import type { BackendModel, PluginModel, Refusal, RouteModel, RuleModel } from '../routing-model.ts';
import { Carriers } from './carriers.ts';
import { carryOwnPool } from './connections.ts';
import { carryConsumerCheck } from './consumer-check.ts';
import { carryCors } from './cors.ts';
import { carryAddressCheck } from './external-names.ts';
import { carryFailingShares, carryTermination, failureStatus } from './failures.ts';
import { carryPathTemplate, carryRequestChanges, carryResponseChanges } from './filters.ts';
import { entityId, tagsOf } from './identity.ts';
import { partOf } from './placement.ts';
import type { Placement } from './placement.ts';
import { carryPortCheck } from './ports.ts';
import { carryRedirect } from './redirects.ts';
import { closedRule } from './refusal.ts';
import { proxyFields, withMatchOptions } from './route-options.ts';
import { forwardOf, servicesOf, sharedService } from './services.ts';
import type { ServiceFor } from './services.ts';
import { carryShares } from './shares.ts';
import { checkHttpGuards, checkStreamGuards } from './streams.ts';

export interface Context {
  readonly profile: Profile;
  readonly globals: () => readonly PluginModel[];
  readonly hasNoEndpoints: (backend: BackendModel) => boolean;
  readonly isGroupGiven: (group: string) => boolean;
}

function routeEntities(route: RouteModel, placement: Placement, fields: SealedObject, carriers: Carriers): Entity[] {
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
  return [{ section: 'routes', body, ...blame }, ...carriers.entities(self, { ...blame, tags })];
}

function withOptions(route: RouteModel, placement: Placement, { flavor }: Profile, closed: boolean): Placement {
  const options = placement.options ?? route.options;
  return options
    ? { ...placement, options, fields: withMatchOptions(placement.fields, options, { flavor, closed }) }
    : placement;
}

/** Answers whatever other plugins there are, and cannot be refused. */
function terminated(route: RouteModel, placement: Placement, profile: Profile, status: number): Entity[] {
  const carriers = new Carriers({ profile, onRoute: [], onService: [], globals: () => [] });
  // Kong closes a connection whose route has no service.
  if (route.protocol !== 'stream') carryTermination(carriers, status);
  return routeEntities(route, withOptions(route, placement, profile, true), {}, carriers);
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
    return [...entities, ...routeEntities(route, bare, { service: id }, new Carriers({ ...users, globals: () => [] }))];
  }
  // Only requests that already use HTTPS get this far, and for them there is no such route.
  if (bare.upgradeOnly) return terminated(route, bare, profile, 404);
  if (rule.action.type === 'fail' && rule.action.closed)
    return terminated(route, bare, profile, rule.action.status ?? failureStatus(route));

  const placement = withOptions(route, bare, profile, false);
  checkHttpGuards([...users.onRoute, ...users.onService]);
  const carriers = new Carriers({ ...users, globals });
  carryPortCheck(carriers, placement.bindings);
  const warning = rule.check && carryConsumerCheck(carriers, rule.check, isGroupGiven);
  if (warning) warn(warning);
  carryCors(carriers, rule.cors);
  carryResponseChanges(carriers, rule);
  if (rule.action.type === 'redirect') {
    return routeEntities(route, placement, carryRedirect(carriers, rule.action, placement), carriers);
  }
  if (!forward) {
    // By itself Kong answers 503, as it does for an Ingress whose backend has no endpoints.
    if (route.origin.kind !== 'Ingress') carryTermination(carriers, failureStatus(route));
    return routeEntities(route, placement, {}, carriers);
  }

  const { options = {} } = placement;
  const { path, template } = forward.rewrite ?? {};
  const replacesPrefix = path ? path.type === 'prefix' : options.stripPath === true;
  const strips = replacesPrefix && placement.matchesPrefix;
  carryAddressCheck(carriers, forward);
  carryFailingShares(carriers, forward, failureStatus(route), hasNoEndpoints);
  carryRequestChanges(carriers, rule, forward, replacesPrefix && !strips ? placement.match : undefined);
  if (template) carryPathTemplate(carriers, template, profile.lua);
  carryShares(carriers, forward, hasNoEndpoints);
  carryOwnPool(carriers, forward);
  const service = serviceFor(placement.serviceStem, rule, forward);
  const fields = {
    service: service.id,
    ...proxyFields(options, profile.flavor),
    ...(!strips && route.protocol === 'http' && { strip_path: false }),
  };
  return [...service.entities, ...routeEntities(route, placement, fields, carriers)];
}

function backendKeys(rule: RuleModel): ObjectKey[] {
  return rule.action.type === 'forward' ? rule.action.backends.map(({ origin }) => keyOf(origin)) : [];
}

/** Gives each placement its action. A rule whose action cannot be had in one of them is closed in all. */
export function buildFragment(
  route: RouteModel,
  placements: readonly Placement[],
  context: Context,
): { fragment: Fragment; refusals: Refusal[] } {
  const serviceFor: ServiceFor =
    route.origin.kind === 'Ingress'
      ? (_stem, _rule, action) => ({ ...sharedService(route, action), entities: [] })
      : servicesOf(route);
  const closed = new Map<number, Refusal>();
  const warnings: Refusal[] = [];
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
    refusals: [...closed.values(), ...warnings],
  };
}
