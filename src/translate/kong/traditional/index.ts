import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { describeKey } from '../../../model/keys.ts';
import type { ObjectKey } from '../../../model/keys.ts';
import { sortedUnique } from '../../../model/order.ts';
import type { Profile } from '../../../model/plan.ts';
import type { Lowered } from '../../../model/translation.ts';
import { isIngressModel } from '../../../model/routing-model.ts';
import type { IngressModel, RouteModel, RuleFault } from '../../../model/routing-model.ts';
import { distinctBy } from '../../values.ts';
import type { Placed } from '../placement.ts';
import { Inexpressible, matchFault, unlessThrown, USE_EXPRESSIONS } from '../rule-faults.ts';
import { closed, pathAlone } from '../widening.ts';
import type { Conflict } from './enforce-order.ts';
import { planHostPaths } from './host-paths.ts';
import { traditionalFlavors } from './kong-order.ts';
import type { Flavor } from './kong-order.ts';
import { httpsHosts, matchIndex } from './match-index.ts';
import type { MatchIndex } from './match-index.ts';
import { expandRouteMatches, isActiveByDefault } from './matchers.ts';
import type { ExpandedMatch, Matcher } from './matchers.ts';
import { placeHostPaths } from './placements.ts';
import type { HostPath, Source } from './placements.ts';
import { nestedWildcards } from './wildcards.ts';

interface Exclusion {
  readonly flavor: Flavor;
  readonly route: ObjectKey;
  readonly fault: RuleFault;
}

const PROBLEMS: Readonly<Record<Conflict['kind'], (other: string) => string>> = {
  order: (other) => `cannot be made to rank it and ${other} in Gateway API's order; keep the two from overlapping`,
  size: (other) => `would need too many routes to rank it and ${other} in Gateway API's order; make them overlap less`,
  listeners: (other) => `cannot tell its listeners from those of ${other}; attach both to the same listeners`,
  case: (other) => `ignores the case of header values, so cannot tell it from ${other}; use different values`,
};

function exclusionOf({ kind, loser, other }: Omit<Conflict, 'matcher'>): Exclusion {
  // A route's owner learns nothing about other namespaces.
  const named =
    other.namespace === loser.namespace ? `rule ${other.rule} of ${describeKey(other.route)}` : 'another route';
  const cause = new Inexpressible(`Kong's ${loser.flavor} router ${PROBLEMS[kind](named)}, or ${USE_EXPRESSIONS}`);
  const fault = matchFault(loser.rule, loser.match, !!loser.guarded, cause);
  return { flavor: loser.flavor, route: loser.route, fault };
}

/** What a route needs if no matcher is excluded. */
interface Draft {
  readonly hostPaths: readonly HostPath[];
  /** The routes whose matchers it assumes to be active, its own included. */
  readonly assumes: readonly ObjectKey[];
  readonly exclusions: readonly Exclusion[];
}

function draftOf(matchers: readonly Matcher[], index: MatchIndex): Draft {
  const assumes = new Set<ObjectKey>();
  const { hostPaths, conflicts } = planHostPaths(matchers, index, (matcher) => {
    assumes.add(matcher.route);
    return isActiveByDefault(matcher);
  });
  return { hostPaths, assumes: sortedUnique(assumes), exclusions: distinctBy(conflicts.map(exclusionOf)) };
}

/** Every match of the route, as it is served. Dropped matches are included, so that Kong route names stay the same. */
function sourcesOf(route: RouteModel, matches: readonly ExpandedMatch[], excluded: readonly RuleFault[]): Source[] {
  const placed = new Map(matches.map((one) => [`${one.rule.index}.${one.match.index}`, one]));
  const gone = new Set(excluded.map(({ rule, match }) => `${rule}.${match}`));
  return route.rules.flatMap((ofRule) =>
    ofRule.matches.map((ofMatch) => {
      const id = `${ofRule.index}.${ofMatch.index}`;
      const { rule, match } = placed.get(id) ?? { rule: ofRule, match: ofMatch };
      return rule.guards && gone.has(id) ? { rule: closed(rule), match: pathAlone(match) } : { rule, match };
    }),
  );
}

export interface TraditionalInputs {
  readonly routes: Collection<RouteModel>;
  readonly ingresses: Collection<IngressModel>;
  /** Both are tracked reads. */
  readonly ofIngress: (ingress: IngressModel, flavor: Flavor) => ExpandedMatch[];
  readonly profiles: () => readonly Profile[];
}

/**
 * Declares what the traditional flavors need to know across routes, and returns how to place one. There are three
 * steps: each route lists its matchers, each conflict excludes one match, and the active matchers get Kong routes. For
 * an Ingress it returns only the routes needed beyond the fixed ones.
 */
export function traditionalPlacer(
  graph: Derivations,
  { routes, ingresses, ofIngress, profiles }: TraditionalInputs,
): { place: (route: RouteModel, flavor: Flavor) => Placed; wildcards: Collection<Lowered> } {
  const servesHttps = httpsHosts(graph, routes);
  const expand = (route: RouteModel, flavor: Flavor): ReturnType<typeof expandRouteMatches> =>
    isIngressModel(route)
      ? { results: ofIngress(route, flavor), ruleFaults: [] }
      : expandRouteMatches(route, flavor, servesHttps);
  const matchers = graph.each<RouteModel, Matcher[]>('kong.matchers', [routes, ingresses], (route) => {
    const inUse = traditionalFlavors(profiles());
    return inUse.length > 0 && route.protocol !== 'stream'
      ? unlessThrown(() => inUse.flatMap((flavor) => expand(route, flavor).results).flatMap((one) => one.matchers))
      : undefined;
  });
  const index = matchIndex(graph, matchers, servesHttps);
  const drafts = graph.each('kong.drafts', matchers, (list) => unlessThrown(() => draftOf(list, index)));
  const exclusions = graph.index('kong.exclusions', drafts, (draft) =>
    draft.exclusions.map((each) => [each.route, each] as const),
  );

  const exclusionFor = ({ route, flavor, rule, match }: Matcher): Exclusion | undefined =>
    exclusions.get(route)?.find((e) => e.flavor === flavor && e.fault.rule === rule && e.fault.match === match);
  const isActive = (matcher: Matcher): boolean =>
    exclusionFor(matcher) ? matcher.ifExcluded !== undefined : isActiveByDefault(matcher);

  function place(route: RouteModel, flavor: Flavor): Placed {
    const { results, ruleFaults } = expand(route, flavor);
    const draft = drafts.get(route.key);
    if (draft?.assumes.every((key) => !exclusions.get(key))) {
      const ofFlavor = draft.hostPaths.filter(({ matcher }) => matcher.flavor === flavor);
      return { placements: placeHostPaths(route, sourcesOf(route, results, []), ofFlavor), ruleFaults };
    }
    const own = results.flatMap((one) => one.matchers);
    const { hostPaths, conflicts } = planHostPaths(own, index, isActive);
    // An exclusion can uncover a hidden redirect to HTTPS. Drop that whatever its age, as there is no further round.
    const uncovered = conflicts
      .filter(({ matcher }) => matcher.upgrade)
      .map(({ kind, matcher, loser, other }) => ({ kind, loser: matcher, other: other === matcher ? loser : other }))
      .map((conflict) => exclusionOf(conflict).fault);
    const kept = hostPaths.filter(
      ({ matcher }) => !uncovered.some(({ rule, match }) => rule === matcher.rule && match === matcher.match),
    );
    const excluded = own.flatMap((matcher) => exclusionFor(matcher)?.fault ?? []);
    return {
      placements: placeHostPaths(route, sourcesOf(route, results, excluded), kept),
      ruleFaults: [...ruleFaults, ...excluded, ...uncovered],
    };
  }

  return { place, wildcards: nestedWildcards(graph, matchers, profiles) };
}
