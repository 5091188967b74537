import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { describeKey } from '../../../model/keys.ts';
import type { ObjectKey } from '../../../model/keys.ts';
import { sortedUnique } from '../../../model/order.ts';
import type { RouteModel } from '../../routing-model.ts';
import type { Placed } from '../placement.ts';
import { droppedMatch, Inexpressible, unlessThrown, USE_EXPRESSIONS } from '../refusal.ts';
import type { KongRefusal } from '../refusal.ts';
import { createAtlas, httpsHosts } from './atlas.ts';
import type { Atlas } from './atlas.ts';
import { claimsOf } from './claims.ts';
import type { Claim } from './claims.ts';
import type { Conflict } from './contest.ts';
import type { Flavor } from './kong-order.ts';
import { placePieces } from './placements.ts';
import type { Piece } from './placements.ts';
import { survey } from './survey.ts';

interface Eviction {
  readonly flavor: Flavor;
  readonly route: ObjectKey;
  readonly refusal: KongRefusal;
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
  return { flavor: loser.flavor, route: loser.route, refusal: droppedMatch(loser.rule, loser.match, cause) };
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
  const { pieces, conflicts } = survey(claims, atlas, ({ route }) => Boolean(assumes.add(route)));
  const evictions = new Map(conflicts.map(evictionOf).map((each) => [JSON.stringify(each), each]));
  return { pieces, assumes: sortedUnique(assumes), evictions: [...evictions.values()] };
}

/**
 * Declares what the traditional flavors need to know across routes, and returns how to place one. It takes three
 * steps: each route states its claims, conflicts evict the newer party, and the claims that stand get their routes.
 */
export function traditionalPlacer(
  graph: Derivations,
  routes: Collection<RouteModel>,
  flavors: () => readonly Flavor[],
): (route: RouteModel, flavor: Flavor) => Placed {
  const servesHttps = httpsHosts(graph, routes);
  const claims = graph.each('kong.claims', routes, (route) => {
    const inUse = flavors();
    return inUse.length > 0 && route.protocol !== 'stream'
      ? unlessThrown(() => inUse.flatMap((flavor) => claimsOf(route, flavor, servesHttps).results))
      : undefined;
  });
  const atlas = createAtlas(graph, claims, servesHttps);
  const drafts = graph.each('kong.drafts', claims, (list) => unlessThrown(() => draftOf(list, atlas)));
  const evictions = graph.index('kong.evictions', drafts, (draft) =>
    draft.evictions.map((each) => [each.route, each] as const),
  );

  const evictionFor = ({ route, flavor, rule, match }: Claim): Eviction | undefined =>
    evictions.get(route)?.find((e) => e.flavor === flavor && e.refusal.rule === rule && e.refusal.match === match);

  return (route, flavor) => {
    const { results, refusals } = claimsOf(route, flavor, servesHttps);
    const draft = drafts.get(route.key);
    if (draft?.assumes.every((key) => !evictions.get(key))) {
      return {
        placements: placePieces(
          route,
          draft.pieces.filter(({ claim }) => claim.flavor === flavor),
        ),
        refusals,
      };
    }
    const { pieces, conflicts } = survey(results, atlas, (claim) => !evictionFor(claim));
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
    const evicted = results.flatMap((claim) => evictionFor(claim)?.refusal ?? []);
    return { placements: placePieces(route, kept), refusals: [...refusals, ...evicted, ...uncovered] };
  };
}
