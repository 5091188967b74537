import { sum } from '../../values.ts';
import type { Atlas } from './atlas.ts';
import { compareBySpec, compareClaims, cutsInto, hides, isIngress } from './claims.ts';
import type { Claim } from './claims.ts';
import { Budget, contest } from './contest.ts';
import type { Conflict, Contest } from './contest.ts';
import { overflows } from './kong-order.ts';
import { kongPath } from './paths.ts';
import type { Piece } from './placements.ts';
import { contains, regionKey } from './region.ts';
import type { PathRegion, Region } from './region.ts';

/** The longest paths, added up, that may be cut out of one region. The pattern grows with the square of each. */
const MAX_CUT_LENGTH = 250;

/** Nothing surely beats a region whose priority overflows, so it leaves out the paths of higher claims instead. */
function cutsOf(claim: Claim, region: Region, atlas: Atlas, stands: (claim: Claim) => boolean): Claim[] {
  const { flavor, host } = claim;
  if (!overflows(flavor, region)) return [];
  return [...atlas.above(flavor, host, region.path), ...atlas.below(flavor, host, region.path)]
    .filter((other) => compareClaims(other, claim) < 0 && cutsInto(other, region) && stands(other))
    .sort(compareClaims);
}

function conflictsOf(claim: Claim, { regions, conflicts }: Contest, atlas: Atlas): Conflict[] {
  const tooIntricate = regions.flatMap((region): Conflict[] => {
    const cuts =
      claim.fixed && region === claim ? [] : cutsOf(claim, region, atlas, ({ onEviction }) => onEviction !== 'enters');
    const length = sum(cuts, ({ path }) => path.literal.length - region.path.literal.length);
    return cuts[0] && length > MAX_CUT_LENGTH ? [{ kind: 'size', claim, loser: claim, other: cuts[0] }] : [];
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

function piecesOf(claim: Claim, regions: readonly Region[], atlas: Atlas, stands: (claim: Claim) => boolean): Piece[] {
  const strongest = new Map<string, Region>();
  for (const region of regions) {
    const earlier = strongest.get(regionKey(region));
    if (!earlier || (region.regexPriority ?? -1) > (earlier.regexPriority ?? -1))
      strongest.set(regionKey(region), region);
  }
  return [...strongest.values()].flatMap((region): Piece[] => {
    if (claim.fixed && region === claim) return [];
    const around = atlas.around(claim.flavor, region);
    if (around.some((other) => compareClaims(other, claim) < 0 && hides(other, region) && stands(other))) return [];
    const upgrade = claim.upgrade ?? (claim.grpc || isIngress(claim) ? undefined : upgradeOf(region, around, stands));
    const holes: PathRegion[] = cutsOf(claim, region, atlas, stands).map(({ path }) => path);
    const whole = holes.length === 0 && region.path.literal === claim.path.literal;
    return [{ claim, region, path: kongPath(claim.flavor, region, holes), whole, ...(upgrade && { upgrade }) }];
  });
}

/** The Kong hosts and paths that some claims need among those that stand, and the conflicts they meet. */
export function survey(
  claims: readonly Claim[],
  atlas: Atlas,
  stands: (claim: Claim) => boolean,
  budget = new Budget(Infinity),
): { pieces: Piece[]; conflicts: Conflict[] } {
  const contests = claims.filter(stands).map((claim) => ({ claim, found: contest(claim, atlas, stands, budget) }));
  return {
    pieces: contests.flatMap(({ claim, found }) => piecesOf(claim, found.regions, atlas, stands)),
    conflicts: contests.flatMap(({ claim, found }) => conflictsOf(claim, found, atlas)),
  };
}
