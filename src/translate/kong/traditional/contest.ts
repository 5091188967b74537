import { dequal } from 'dequal/lite';
import { compareSeniority } from '../precedence.ts';
import { Inexpressible, USE_EXPRESSIONS } from '../refusal.ts';
import type { Atlas } from './atlas.ts';
import { compareClaims, cutsInto, hides, isIngress, isSimple, sharesScheme } from './claims.ts';
import type { Claim } from './claims.ts';
import { outrank, overflows, surelyBeats } from './kong-order.ts';
import { narrowsLoosely, overlaps, regionKey } from './region.ts';
import type { Region } from './region.ts';

// Kong's order cannot be set, so it is made not to matter. Wherever Kong might prefer a route of a lower claim, the
// higher claim gets one more route, on the overlap, that Kong surely prefers. Then no loser is ever picked.

/** The most regions that one claim may need. */
const MAX_REGIONS = 256;
const OUTRANKING_STEPS = 8;

/** Counts work in steps, so that where it is cut off depends on no clock. */
export class Budget {
  static readonly COMPARISONS_PER_STEP = 8;
  readonly #most: number;
  spent = 0;

  constructor(most: number) {
    this.#most = most;
  }

  /** Throws `Inexpressible` once it is used up. */
  spend(steps: number): void {
    this.spent += steps;
    if (this.spent <= this.#most) return;
    throw new Inexpressible(
      `too many matches overlap it for Kong's traditional routers; make them overlap less, or ${USE_EXPRESSIONS}`,
    );
  }
}

/** A region that a claim needs a route on. */
interface Stake {
  readonly region: Region;
  readonly owner: Claim;
  /** The newest of the claims that made it necessary. Without that one it would not exist. */
  readonly newest: Claim;
}

export interface Conflict {
  readonly kind: 'order' | 'size' | 'listeners' | 'case';
  /** The higher of the two. */
  readonly claim: Claim;
  /** The party that has to go. */
  readonly loser: Claim;
  readonly other: Claim;
}

export interface Contest {
  readonly regions: readonly Region[];
  readonly conflicts: readonly Conflict[];
}

function newer(a: Claim, b: Claim): Claim {
  return compareSeniority(a, b) > 0 ? a : b;
}

/** Whether Kong has a route on just this region, whatever other claims there are. */
function isFixed({ region, owner }: Stake): boolean {
  return region === owner && owner.fixed === true;
}

/** The newer party goes. But a broader host gives way if a guard is at stake, or if one party is an Ingress. */
function conflict(kind: Conflict['kind'], claim: Claim, { owner, newest }: Stake): Conflict {
  const byHost = claim.host !== owner.host && (claim.guarded || isIngress(claim) || isIngress(owner));
  const loser = byHost && (kind === 'order' || kind === 'size') ? newest : newer(claim, newest);
  return { kind, claim, loser, other: loser === claim ? owner : claim };
}

function doTheSame(a: Claim, b: Claim): boolean {
  return (
    a.route === b.route && a.rule === b.rule && a.widened === b.widened && dequal([a.http, a.https], [b.http, b.https])
  );
}

function threatens(stake: Stake, claim: Claim): boolean {
  const { region, owner } = stake;
  const { flavor } = claim;
  const givesWay = (): boolean => hides(claim, region) || (overflows(flavor, region) && cutsInto(claim, region));
  return (
    compareClaims(claim, owner) < 0 &&
    overlaps(claim, region) &&
    sharesScheme(claim, region) &&
    !surelyBeats(flavor, claim, region) &&
    !doTheSame(claim, owner) &&
    (isFixed(stake) ? !claim.fixed || claim.host !== owner.host : !givesWay())
  );
}

function ownStake(claim: Claim): Stake {
  return { region: claim, owner: claim, newest: claim };
}

function defend(claim: Claim, lower: readonly Stake[], budget: Budget): { stakes: Stake[]; conflicts: Conflict[] } {
  const stakes = new Map([['', ownStake(claim)]]);
  const conflicts: Conflict[] = [];
  let counted = 0;
  budget.spend(lower.length);
  // Oldest first, so that it is the newest that find no room.
  const threats = lower.filter((stake) => threatens(stake, claim)).sort((a, b) => compareSeniority(a.newest, b.newest));
  for (const threat of threats) {
    budget.spend(OUTRANKING_STEPS);
    const region = outrank(claim.flavor, claim, threat.region);
    // Kong refuses `methods` on a gRPC route.
    if (!region || (claim.grpc && region.method)) {
      // On its own host, an Ingress that cannot be outranked keeps the place that Kong gives it.
      if (!isFixed(threat) || claim.host !== threat.owner.host) conflicts.push(conflict('order', claim, threat));
      continue;
    }
    const newest = newer(claim, threat.newest);
    const key = `${regionKey(region)} ${region.regexPriority} ${newest.route} ${newest.rule}.${newest.match}`;
    if (stakes.has(key)) continue;
    // There is one of these for each path of a rival. Only regions that arise from others can multiply.
    const free = threat.region === threat.owner && (isIngress(claim) || isIngress(threat.owner));
    if (free || ++counted < MAX_REGIONS) stakes.set(key, { region, owner: claim, newest });
    else conflicts.push(conflict('size', claim, threat));
  }
  return { stakes: [...stakes.values()], conflicts };
}

/** The lower claims whose routes may reach into this one, the lowest first. */
function lowerClaims(claim: Claim, atlas: Atlas, stands: (claim: Claim) => boolean, budget: Budget): Claim[] {
  const found = new Map<string, Claim>();
  const seen = new Set<Claim>();
  const queue = [claim];
  for (const next of queue) {
    const rivals = atlas.rivals(next);
    budget.spend(rivals.length);
    for (const rival of rivals) {
      if (seen.has(rival) || compareClaims(next, rival) >= 0) continue;
      seen.add(rival);
      const id = `${rival.route} ${rival.rule}.${rival.match} ${rival.host} ${rival.path.type} ${rival.method} ${rival.onEviction}`;
      if (found.has(id) || !stands(rival)) continue;
      found.set(id, rival);
      if (narrowsLoosely(rival)) queue.push(rival);
    }
  }
  return [...found.values()].sort((a, b) => compareClaims(b, a));
}

/** By the lowest claim, the last list of claims that began with it. The many routes above one set share the work. */
const lastStakes = new WeakMap<Claim, { readonly claims: readonly Claim[]; readonly stakes: readonly Stake[][] }>();

/** The regions on which these claims have routes. They come lowest first, and each depends only on those before it. */
function stakesOf(claims: readonly Claim[], budget: Budget): Stake[] {
  const [lowest] = claims;
  const inOrder = claims.every((one) => isSimple(one) && one.host === lowest?.host && one.fixed === lowest.fixed);
  if (!lowest || inOrder) return claims.map(ownStake);
  const last = lastStakes.get(lowest);
  const differs = claims.findIndex((one, position) => one !== last?.claims[position]);
  const stakes = last?.stakes.slice(0, differs < 0 ? claims.length : differs) ?? [];
  const all = stakes.flat();
  for (const other of claims.slice(stakes.length)) {
    stakes.push(defend(other, all, budget).stakes);
    all.push(...(stakes.at(-1) ?? []));
  }
  lastStakes.set(lowest, { claims, stakes });
  return all;
}

/** Where the claim would take requests that are not its own, because Kong cannot see what tells the two apart. */
function blindSpots(
  claim: Claim,
  lower: readonly Claim[],
  atlas: Atlas,
  stands: (claim: Claim) => boolean,
): Conflict[] {
  const handsOver = (): boolean =>
    claim.upgrade !== undefined &&
    atlas
      .above(claim.flavor, claim.host, claim.path)
      .some((c) => c.https.length > 0 && compareClaims(c, claim) < 0 && hides(c, claim) && stands(c));
  const takesHttps = (other: Claim): boolean =>
    claim.https.length === 0 && !claim.plainOnly && other.https.length > 0 && !handsOver();
  const sharesListener = (other: Claim): boolean =>
    other.http.some((port) => claim.http.includes(port)) || other.https.some((port) => claim.https.includes(port));
  const differsInCase = (other: Claim): boolean =>
    !claim.headers.every((header) => other.headers.some((each) => dequal(header, each)));

  return lower.flatMap((other) => {
    // An Ingress has no listeners.
    if (isIngress(claim) || isIngress(other) || !overlaps(claim, other)) return [];
    if (takesHttps(other)) return [conflict('listeners', claim, ownStake(other))];
    if (!hides(claim, other) || other.upgrade) return [];
    if (!sharesListener(other)) return [conflict('listeners', claim, ownStake(other))];
    return differsInCase(other) ? [conflict('case', claim, ownStake(other))] : [];
  });
}

/** The regions on which a claim needs routes, given the claims that stand, and what no route can settle. */
export function contest(claim: Claim, atlas: Atlas, stands: (claim: Claim) => boolean, budget: Budget): Contest {
  if (claim.fixed && atlas.isSettled(claim.host)) return { regions: [claim], conflicts: [] };
  const lower = lowerClaims(claim, atlas, stands, budget);
  const { stakes, conflicts } = defend(claim, stakesOf(lower, budget), budget);
  return {
    regions: stakes.map(({ region }) => region),
    conflicts: [...conflicts, ...blindSpots(claim, lower, atlas, stands)],
  };
}
