import type { Collection, Memo } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { ALL_PARTS } from '../../model/overlay.ts';
import type { Decision, Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { PairWithConsumers } from '../consumers/pairs.ts';
import type { Gateways } from '../gateways/placement.ts';
import type { RouteModel, RuleModel } from '../routing-model.ts';
import { attach, bindingsOf } from './attachment.ts';
import type { Parent, Route, Seat } from './attachment.ts';
import type { RouteDraft } from './draft.ts';
import type { Seating } from './seating.ts';

export interface RouteParts {
  readonly gateways: Gateways;
  readonly seating: Seating;
  readonly decisions: Memo<Decision<RouteDraft>>;
}

/** A route that no listener takes is not drafted, so that nothing is fetched or held on its account. */
export function decisionOn(
  { decisions }: RouteParts,
  route: Route,
  parents: readonly Parent[],
): Decision<RouteDraft> | undefined {
  return route.defect || parents.some(({ seats }) => seats.length > 0) ? decisions.get(keyOf(route)) : undefined;
}

/** The rules that `faults` name answer 500, and the matches that Kong refused of the route itself are gone. */
function closeRules(key: ObjectKey, rules: readonly RuleModel[], faults: readonly Fault[]): RuleModel[] {
  const refused = new Set(faults.flatMap(({ culprit, parts = [] }) => (culprit === key ? parts : [])));
  if (refused.has(ALL_PARTS)) return [];
  return rules
    .map((rule): RuleModel => {
      const { index } = rule;
      if (!faults.some((fault) => fault.rules?.includes(index) ?? true)) return rule;
      const matches = rule.matches.filter((match) => !refused.has(`${index}.${match.index}`));
      return { index, matches, action: { type: 'fail', closed: true }, plugins: [] };
    })
    .filter(({ matches }) => matches.length > 0);
}

function paired(rule: RuleModel, pair: PairWithConsumers): RuleModel {
  const { action, plugins } = rule;
  if (action.type === 'forward' && action.plugins.length > 0) {
    return { ...rule, plugins: pair(plugins), action: { ...action, plugins: pair(action.plugins) } };
  }
  return plugins.length > 0 ? { ...rule, plugins: pair(plugins) } : rule;
}

export function routeModels(
  { graph, store }: TranslationInputs,
  parts: RouteParts,
  pair: PairWithConsumers,
): Collection<RouteModel> {
  /** An earlier version keeps its own host names, but only on listeners that would take it now and are still wanted. */
  function earlierSeats(earlier: Route, current: Route, wanted: readonly Seat[]): Seat[] {
    const unreadable = current.defect !== undefined && current.parentRefs.length === 0;
    return attach(store, parts.gateways, earlier)
      .flatMap(({ seats }) => seats)
      .filter(({ listener }) => unreadable || wanted.some((seat) => seat.listener.id === listener.id));
  }

  return graph.each('route.model', parts.seating.applicants, (applicant): RouteModel | undefined => {
    const { route } = applicant;
    const parents = parts.seating.parentsOf(applicant);
    const decision = decisionOn(parts, route, parents);
    const draft = decision?.served ?? decision?.wanted;
    if (!decision?.edition || !draft || decision.mode === 'omit') return undefined;

    const version = decision.edition.object as Route;
    const wanted = parents.flatMap(({ seats }) => seats);
    const bindings = bindingsOf(version.version === route.version ? wanted : earlierSeats(version, route, wanted));
    if (bindings.length === 0) return undefined;
    const rules = decision.served ? draft.rules : closeRules(keyOf(route), draft.rules, decision.faults);
    const protocol = route.kind === 'GRPCRoute' ? 'grpc' : 'http';
    return {
      key: keyOf(route),
      origin: draft.origin,
      protocol,
      bindings,
      rules: rules.map((rule) => paired(rule, pair)),
    };
  });
}
