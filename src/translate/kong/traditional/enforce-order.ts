import { dequal } from 'dequal/lite';
import { compareTieBreaks } from '../precedence.ts';
import { Inexpressible, USE_EXPRESSIONS } from '../rule-faults.ts';
import { outrank, overflows, surelyBeats } from './kong-order.ts';
import type { MatchIndex } from './match-index.ts';
import { compareMatchers, cutsInto, hides, isIngress, isSimple, sharesScheme } from './matchers.ts';
import type { Matcher } from './matchers.ts';
import { narrowsLoosely, overlaps, regionKey } from './region.ts';
import type { Region } from './region.ts';

// Kong's traditional routers have no priority field. Wherever Kong might prefer a lower matcher's route, the higher
// matcher gets an extra route that covers the overlap and that Kong is sure to prefer.

/** The most regions that one matcher may need. */
const MAX_REGIONS = 256;
const OUTRANKING_STEPS = 8;

/** Counts work in steps and not in time, so that the cut-off is deterministic. */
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

/** The other matchers that one is ordered against, and the work that this may take. */
export interface OrderDeps {
  readonly index: MatchIndex;
  readonly isActive: (matcher: Matcher) => boolean;
  readonly budget: Budget;
}

/** A region that a matcher needs a route on. */
interface NeededRegion {
  readonly region: Region;
  readonly owner: Matcher;
  /** The newest of the matchers that made it necessary. Without that one it would not exist. */
  readonly newest: Matcher;
}

export interface Conflict {
  readonly kind: 'order' | 'size' | 'listeners' | 'case';
  /** The higher of the two. */
  readonly matcher: Matcher;
  /** The matcher to exclude. */
  readonly loser: Matcher;
  readonly other: Matcher;
}

export interface Ordering {
  readonly regions: readonly Region[];
  readonly conflicts: readonly Conflict[];
}

function newer(a: Matcher, b: Matcher): Matcher {
  return compareTieBreaks(a, b) > 0 ? a : b;
}

/** Whether Kong has a route on just this region, whatever other matchers there are. */
function isFixed({ region, owner }: NeededRegion): boolean {
  return region === owner && owner.fixed === true;
}

/** The newer matcher loses. But the one on a broader host loses if the other is guarded, or if either is an Ingress. */
function conflict(kind: Conflict['kind'], matcher: Matcher, { owner, newest }: NeededRegion): Conflict {
  const byHost = matcher.host !== owner.host && (matcher.guarded || isIngress(matcher) || isIngress(owner));
  const loser = byHost && (kind === 'order' || kind === 'size') ? newest : newer(matcher, newest);
  return { kind, matcher, loser, other: loser === matcher ? owner : matcher };
}

function doTheSame(a: Matcher, b: Matcher): boolean {
  const sameRule = a.route === b.route && a.rule === b.rule && (!a.strips || a.match === b.match);
  return sameRule && a.widened === b.widened && dequal([a.http, a.https], [b.http, b.https]);
}

function mayWronglyWin(needed: NeededRegion, matcher: Matcher): boolean {
  const { region, owner } = needed;
  const { flavor } = matcher;
  const givesWay = (): boolean => hides(matcher, region) || (overflows(flavor, region) && cutsInto(matcher, region));
  return (
    compareMatchers(matcher, owner) < 0 &&
    overlaps(matcher, region) &&
    sharesScheme(matcher, region) &&
    !surelyBeats(flavor, matcher, region) &&
    !doTheSame(matcher, owner) &&
    (isFixed(needed) ? !matcher.fixed || matcher.host !== owner.host : !givesWay())
  );
}

function ownRegion(matcher: Matcher): NeededRegion {
  return { region: matcher, owner: matcher, newest: matcher };
}

function outrankLower(
  matcher: Matcher,
  lower: readonly NeededRegion[],
  budget: Budget,
): { regions: NeededRegion[]; conflicts: Conflict[] } {
  const regions = new Map([['', ownRegion(matcher)]]);
  const conflicts: Conflict[] = [];
  let counted = 0;
  budget.spend(lower.length);
  // Oldest first, so that it is the newest that find no room.
  const misranked = lower
    .filter((needed) => mayWronglyWin(needed, matcher))
    .sort((a, b) => compareTieBreaks(a.newest, b.newest));
  for (const target of misranked) {
    budget.spend(OUTRANKING_STEPS);
    const region = outrank(matcher.flavor, matcher, target.region);
    // Kong refuses `methods` on a gRPC route.
    if (!region || (matcher.grpc && region.method)) {
      // On its own host, an Ingress that cannot be outranked keeps the place that Kong gives it.
      if (!isFixed(target) || matcher.host !== target.owner.host) conflicts.push(conflict('order', matcher, target));
      continue;
    }
    const newest = newer(matcher, target.newest);
    const key = `${regionKey(region)} ${region.regexPriority} ${newest.route} ${newest.rule}.${newest.match}`;
    if (regions.has(key)) continue;
    // These are not counted, as there is only one per overlapping path. Only regions derived from others can multiply.
    const free = target.region === target.owner && (isIngress(matcher) || isIngress(target.owner));
    if (free || ++counted < MAX_REGIONS) regions.set(key, { region, owner: matcher, newest });
    else conflicts.push(conflict('size', matcher, target));
  }
  return { regions: [...regions.values()], conflicts };
}

/** The lower matchers whose routes may reach into this one, the lowest first. */
function lowerMatchers(matcher: Matcher, { index, isActive, budget }: OrderDeps): Matcher[] {
  const found = new Map<string, Matcher>();
  const seen = new Set<Matcher>();
  const queue = [matcher];
  for (const next of queue) {
    const overlapping = index.overlapping(next);
    budget.spend(overlapping.length);
    for (const other of overlapping) {
      if (seen.has(other) || compareMatchers(next, other) >= 0) continue;
      seen.add(other);
      const id = `${other.route} ${other.rule}.${other.match} ${other.host} ${other.path.type} ${other.method} ${other.ifExcluded}`;
      if (found.has(id) || !isActive(other)) continue;
      found.set(id, other);
      if (narrowsLoosely(other)) queue.push(other);
    }
  }
  return [...found.values()].sort((a, b) => compareMatchers(b, a));
}

/** Caches the last result for each lowest matcher, since many routes rank above the same set. */
const lastRegions = new WeakMap<Matcher, { matchers: readonly Matcher[]; regions: NeededRegion[][] }>();

/** The regions on which these matchers have routes. They come lowest first, and each depends only on those before it. */
function neededRegionsOf(matchers: readonly Matcher[], budget: Budget): NeededRegion[] {
  const [lowest] = matchers;
  const inOrder = matchers.every((one) => isSimple(one) && one.host === lowest?.host && one.fixed === lowest.fixed);
  if (!lowest || inOrder) return matchers.map(ownRegion);
  const last = lastRegions.get(lowest);
  const differs = matchers.findIndex((one, position) => one !== last?.matchers[position]);
  const regions = last?.regions.slice(0, differs < 0 ? matchers.length : differs) ?? [];
  const all = regions.flat();
  for (const other of matchers.slice(regions.length)) {
    regions.push(outrankLower(other, all, budget).regions);
    all.push(...(regions.at(-1) ?? []));
  }
  lastRegions.set(lowest, { matchers, regions });
  return all;
}

/** Where the matcher would take another's requests, because Kong cannot see the difference between them. */
function indistinguishable(matcher: Matcher, lower: readonly Matcher[], { index, isActive }: OrderDeps): Conflict[] {
  const leavesHttpsToAnother = (): boolean =>
    matcher.upgrade !== undefined &&
    index
      .above(matcher.flavor, matcher.host, matcher.path)
      .some((c) => c.https.length > 0 && compareMatchers(c, matcher) < 0 && hides(c, matcher) && isActive(c));
  const takesHttps = (other: Matcher): boolean =>
    matcher.https.length === 0 && !matcher.plainOnly && other.https.length > 0 && !leavesHttpsToAnother();
  const sharesListener = (other: Matcher): boolean =>
    other.http.some((port) => matcher.http.includes(port)) || other.https.some((port) => matcher.https.includes(port));
  const differsInCase = (other: Matcher): boolean =>
    !matcher.headers.every((header) => other.headers.some((each) => dequal(header, each)));

  return lower.flatMap((other) => {
    // An Ingress has no listeners.
    if (isIngress(matcher) || isIngress(other) || !overlaps(matcher, other)) return [];
    if (takesHttps(other)) return [conflict('listeners', matcher, ownRegion(other))];
    if (!hides(matcher, other) || other.upgrade) return [];
    if (!sharesListener(other)) return [conflict('listeners', matcher, ownRegion(other))];
    return differsInCase(other) ? [conflict('case', matcher, ownRegion(other))] : [];
  });
}

/** The regions on which a matcher needs routes, given the active matchers, and the conflicts that no route can fix. */
export function enforceOrder(matcher: Matcher, deps: OrderDeps): Ordering {
  const { index, budget } = deps;
  if (matcher.fixed && index.isOrderedByKong(matcher.host)) return { regions: [matcher], conflicts: [] };
  const lower = lowerMatchers(matcher, deps);
  const { regions, conflicts } = outrankLower(matcher, neededRegionsOf(lower, budget), budget);
  return {
    regions: regions.map(({ region }) => region),
    conflicts: [...conflicts, ...indistinguishable(matcher, lower, deps)],
  };
}
