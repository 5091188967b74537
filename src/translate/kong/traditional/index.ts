import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { describeKey } from '../../../model/keys.ts';
import type { ObjectKey } from '../../../model/keys.ts';
import type { RouteModel } from '../../routing-model.ts';
import type { Placed } from '../placement.ts';
import { droppedMatch, Inexpressible, USE_EXPRESSIONS } from '../refusal.ts';
import type { KongRefusal } from '../refusal.ts';
import { createAtlas, httpsHosts } from './atlas.ts';
import type { Atlas } from './atlas.ts';
import { claimsOf, compareBySpec, compareClaims, cutsInto, hides } from './claims.ts';
import type { Claim } from './claims.ts';
import { contest } from './contest.ts';
import type { Conflict } from './contest.ts';
import { overflows } from './kong-order.ts';
import type { Flavor } from './kong-order.ts';
import { kongPath } from './paths.ts';
import { placePieces } from './placements.ts';
import type { Piece } from './placements.ts';
import { contains, regionKey } from './region.ts';
import type { PathRegion, Region } from './region.ts';

/** The longest paths, added up, that may be cut out of one region. The pattern grows with the square of each. */
const MAX_CUT_LENGTH = 250;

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
  const older =
    other.namespace === loser.namespace ? `rule ${other.rule} of ${describeKey(other.route)}` : 'an older route';
  const cause = new Inexpressible(`Kong's ${loser.flavor} router ${PROBLEMS[kind](older)}, or ${USE_EXPRESSIONS}`);
  return { flavor: loser.flavor, route: loser.route, refusal: droppedMatch(loser.rule, loser.match, cause) };
}

/** Nothing surely beats a region whose priority overflows, so it leaves out the paths of higher claims instead. */
function cutsOf(claim: Claim, region: Region, atlas: Atlas, stands: (claim: Claim) => boolean): Claim[] {
  const { flavor, host } = claim;
  if (!overflows(flavor, region)) return [];
  return [...atlas.above(flavor, host, region.path), ...atlas.below(flavor, host, region.path)]
    .filter((other) => compareClaims(other, claim) < 0 && cutsInto(other, region) && stands(other))
    .sort(compareClaims);
}

function conflictsOf(claim: Claim, atlas: Atlas): Conflict[] {
  const { regions, conflicts } = contest(claim, atlas, () => true);
  const tooIntricate = regions.flatMap((region): Conflict[] => {
    const cuts = cutsOf(claim, region, atlas, () => true);
    const length = cuts.reduce((sum, { path }) => sum + path.literal.length - region.path.literal.length, 0);
    return cuts[0] && length > MAX_CUT_LENGTH ? [{ kind: 'size', loser: claim, other: cuts[0] }] : [];
  });
  return [...conflicts, ...tooIntricate];
}

/** Kong's route matches both schemes, so it has to redirect if the claim to which plain HTTP belongs there does. */
function upgradeOf(region: Region, around: readonly Claim[], stands: (claim: Claim) => boolean): number | undefined {
  if (!around.some(({ upgrade }) => upgrade)) return undefined;
  const overHttp = { ...region, plainOnly: true };
  const owners = around.filter((other) => other.http.length > 0 && contains(other, overHttp));
  return owners.sort(compareBySpec).find(stands)?.upgrade;
}

function piecesOf(claim: Claim, atlas: Atlas, stands: (claim: Claim) => boolean): Piece[] {
  const strongest = new Map<string, Region>();
  for (const region of contest(claim, atlas, stands).regions) {
    const earlier = strongest.get(regionKey(region));
    if (!earlier || (region.regexPriority ?? -1) > (earlier.regexPriority ?? -1))
      strongest.set(regionKey(region), region);
  }
  return [...strongest.values()].flatMap((region): Piece[] => {
    const around = atlas.around(claim.flavor, region);
    if (around.some((other) => compareClaims(other, claim) < 0 && hides(other, region) && stands(other))) return [];
    const upgrade = claim.upgrade ?? (claim.grpc ? undefined : upgradeOf(region, around, stands));
    const holes: PathRegion[] = cutsOf(claim, region, atlas, stands).map(({ path }) => path);
    const whole = holes.length === 0 && region.path.literal === claim.path.literal;
    return [{ claim, region, path: kongPath(claim.flavor, region, holes), whole, ...(upgrade && { upgrade }) }];
  });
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
    try {
      return flavors().flatMap((flavor) => claimsOf(route, flavor, servesHttps).results);
    } catch {
      // Placing the route meets the same throw, where it can be refused.
      return undefined;
    }
  });
  const atlas = createAtlas(graph, claims, servesHttps);
  const verdicts = graph.each('kong.conflicts', claims, (list) => {
    const found = list.flatMap((claim) => conflictsOf(claim, atlas)).map(evictionOf);
    return found.length > 0 ? [...new Map(found.map((each) => [JSON.stringify(each), each])).values()] : undefined;
  });
  const evictions = graph.index('kong.evictions', verdicts, (list) => list.map((each) => [each.route, each] as const));

  const evictionFor = ({ route, flavor, rule, match }: Claim): Eviction | undefined =>
    evictions.get(route)?.find((e) => e.flavor === flavor && e.refusal.rule === rule && e.refusal.match === match);
  const stands = (claim: Claim): boolean => !evictionFor(claim);

  return (route, flavor) => {
    const { results, refusals } = claimsOf(route, flavor, servesHttps);
    const pieces = results.filter(stands).flatMap((claim) => piecesOf(claim, atlas, stands));
    const evicted = results.flatMap((claim) => evictionFor(claim)?.refusal ?? []);
    return { placements: placePieces(route, pieces), refusals: [...refusals, ...evicted] };
  };
}
