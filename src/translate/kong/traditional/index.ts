import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { describeKey } from '../../../model/keys.ts';
import type { ObjectKey } from '../../../model/keys.ts';
import { sortedUnique } from '../../../model/order.ts';
import type { Profile } from '../../../model/plan.ts';
import type { Lowered } from '../../../model/translation.ts';
import { isIngressModel } from '../../routing-model.ts';
import type { IngressModel, Refusal, RouteModel } from '../../routing-model.ts';
import { distinctBy } from '../../values.ts';
import type { Placed } from '../placement.ts';
import { Inexpressible, matchFault, unlessThrown, USE_EXPRESSIONS } from '../refusal.ts';
import { closed, pathAlone } from '../widening.ts';
import { createAtlas, httpsHosts } from './atlas.ts';
import type { Atlas } from './atlas.ts';
import { routeClaimants } from './claims.ts';
import type { Claim, Claimant } from './claims.ts';
import type { Conflict } from './contest.ts';
import { traditionalFlavors } from './kong-order.ts';
import type { Flavor } from './kong-order.ts';
import { placePieces } from './placements.ts';
import type { Piece, Source } from './placements.ts';
import { survey } from './survey.ts';
import { nestedWildcards } from './wildcards.ts';

interface Eviction {
  readonly flavor: Flavor;
  readonly route: ObjectKey;
  readonly refusal: Refusal;
}

const PROBLEMS: Readonly<Record<Conflict['kind'], (other: string) => string>> = {
  order: (other) => `cannot be made to rank it and ${other} in Gateway API's order; keep the two from overlapping`,
  size: (other) => `would need too many routes to rank it and ${other} in Gateway API's order; make them overlap less`,
  listeners: (other) => `cannot tell its listeners from those of ${other}; attach both to the same listeners`,
  case: (other) => `ignores the case of header values, so cannot tell it from ${other}; use different values`,
};

function evictionOf({ kind, loser, other }: Conflict): Eviction {
  // A route's owner learns nothing about other namespaces.
  const named =
    other.namespace === loser.namespace ? `rule ${other.rule} of ${describeKey(other.route)}` : 'another route';
  const cause = new Inexpressible(`Kong's ${loser.flavor} router ${PROBLEMS[kind](named)}, or ${USE_EXPRESSIONS}`);
  const refusal = matchFault(loser.rule, loser.match, !!loser.guarded, cause);
  return { flavor: loser.flavor, route: loser.route, refusal };
}

/** What a route needs if no claim is evicted. */
interface Draft {
  readonly pieces: readonly Piece[];
  /** The routes whose claims that rests on, its own among them. */
  readonly assumes: readonly ObjectKey[];
  readonly evictions: readonly Eviction[];
}

function draftOf(claims: readonly Claim[], atlas: Atlas): Draft {
  const assumes = new Set<ObjectKey>();
  const { pieces, conflicts } = survey(claims, atlas, ({ route, onEviction }) => {
    assumes.add(route);
    return onEviction !== 'enters';
  });
  return { pieces, assumes: sortedUnique(assumes), evictions: distinctBy(conflicts.map(evictionOf)) };
}

/** Every match of the route, as it is served. A dropped one is there too, so that it still names its family. */
function sourcesOf(route: RouteModel, claimants: readonly Claimant[], evicted: readonly Refusal[]): Source[] {
  const placed = new Map(claimants.map((one) => [`${one.rule.index}.${one.match.index}`, one]));
  const gone = new Set(evicted.map(({ rule, match }) => `${rule}.${match}`));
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
  readonly ofIngress: (ingress: IngressModel, flavor: Flavor) => Claimant[];
  readonly profiles: () => readonly Profile[];
}

/**
 * Declares what the traditional flavors need to know across routes, and returns how to place one. It takes three
 * steps: each route states its claims, each conflict evicts one party, and the claims that stand get their routes.
 * An Ingress is given only the routes that it needs beyond its fixed ones.
 */
export function traditionalPlacer(
  graph: Derivations,
  { routes, ingresses, ofIngress, profiles }: TraditionalInputs,
): { place: (route: RouteModel, flavor: Flavor) => Placed; wildcards: Collection<Lowered> } {
  const servesHttps = httpsHosts(graph, routes);
  const claimantsOf = (route: RouteModel, flavor: Flavor): ReturnType<typeof routeClaimants> =>
    isIngressModel(route)
      ? { results: ofIngress(route, flavor), refusals: [] }
      : routeClaimants(route, flavor, servesHttps);
  const claims = graph.each<RouteModel, Claim[]>('kong.claims', [routes, ingresses], (route) => {
    const inUse = traditionalFlavors(profiles());
    return inUse.length > 0 && route.protocol !== 'stream'
      ? unlessThrown(() => inUse.flatMap((flavor) => claimantsOf(route, flavor).results).flatMap((one) => one.claims))
      : undefined;
  });
  const atlas = createAtlas(graph, claims, servesHttps);
  const drafts = graph.each('kong.drafts', claims, (list) => unlessThrown(() => draftOf(list, atlas)));
  const evictions = graph.index('kong.evictions', drafts, (draft) =>
    draft.evictions.map((each) => [each.route, each] as const),
  );

  const evictionFor = ({ route, flavor, rule, match }: Claim): Eviction | undefined =>
    evictions.get(route)?.find((e) => e.flavor === flavor && e.refusal.rule === rule && e.refusal.match === match);
  const stands = (claim: Claim): boolean =>
    evictionFor(claim) ? claim.onEviction !== undefined : claim.onEviction !== 'enters';

  function place(route: RouteModel, flavor: Flavor): Placed {
    const { results, refusals } = claimantsOf(route, flavor);
    const draft = drafts.get(route.key);
    if (draft?.assumes.every((key) => !evictions.get(key))) {
      const own = draft.pieces.filter(({ claim }) => claim.flavor === flavor);
      return { placements: placePieces(route, sourcesOf(route, results, []), own), refusals };
    }
    const stated = results.flatMap((one) => one.claims);
    const { pieces, conflicts } = survey(stated, atlas, stands);
    // An eviction can uncover a redirect to HTTPS that was hidden. Whatever its age it must go, as no other step follows.
    const uncovered = conflicts
      .filter(({ claim }) => claim.upgrade)
      .map(
        ({ kind, claim, loser, other }) =>
          evictionOf({ kind, claim, loser: claim, other: other === claim ? loser : other }).refusal,
      );
    const kept = pieces.filter(
      ({ claim }) => !uncovered.some(({ rule, match }) => rule === claim.rule && match === claim.match),
    );
    const evicted = stated.flatMap((claim) => evictionFor(claim)?.refusal ?? []);
    return {
      placements: placePieces(route, sourcesOf(route, results, evicted), kept),
      refusals: [...refusals, ...evicted, ...uncovered],
    };
  }

  return { place, wildcards: nestedWildcards(graph, claims, profiles) };
}
