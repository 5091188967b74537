import { sum } from '../../values.ts';
import { Budget, enforceOrder } from './enforce-order.ts';
import type { Conflict, OrderDeps } from './enforce-order.ts';
import { overflows } from './kong-order.ts';
import type { MatchIndex } from './match-index.ts';
import { compareBySpec, compareMatchers, cutsInto, hides, isActiveByDefault, isIngress } from './matchers.ts';
import type { Matcher } from './matchers.ts';
import { kongPath } from './paths.ts';
import type { HostPath } from './placements.ts';
import { contains, regionKey } from './region.ts';
import type { Region } from './region.ts';

/** The longest paths, added up, that may be cut out of one region. The pattern grows with the square of each. */
const MAX_CUT_LENGTH = 250;

/** Nothing surely beats a region whose priority overflows, so it leaves out the paths of higher matchers instead. */
function cutsOf(matcher: Matcher, region: Region, { index, isActive }: OrderDeps): Matcher[] {
  const { flavor, host } = matcher;
  if (!overflows(flavor, region)) return [];
  return [...index.above(flavor, host, region.path), ...index.below(flavor, host, region.path)]
    .filter((other) => compareMatchers(other, matcher) < 0 && cutsInto(other, region) && isActive(other))
    .sort(compareMatchers);
}

function tooManyCuts(matcher: Matcher, region: Region, deps: OrderDeps): Conflict[] {
  if (matcher.fixed && region === matcher) return [];
  const cuts = cutsOf(matcher, region, { ...deps, isActive: isActiveByDefault });
  const length = sum(cuts, ({ path }) => path.literal.length - region.path.literal.length);
  return cuts[0] && length > MAX_CUT_LENGTH ? [{ kind: 'size', matcher, loser: matcher, other: cuts[0] }] : [];
}

/** Kong's route matches both schemes, so it must redirect if the matcher that wins plain HTTP there is a redirect. */
function upgradeOf(region: Region, around: readonly Matcher[], { isActive }: OrderDeps): number | undefined {
  if (!around.some(({ upgrade }) => upgrade)) return undefined;
  const overHttp = { ...region, plainOnly: true };
  const owners = around.filter((other) => other.http.length > 0 && contains(other, overHttp));
  return owners.sort(compareBySpec).find(isActive)?.upgrade;
}

function hostPathsOf(matcher: Matcher, regions: readonly Region[], deps: OrderDeps): HostPath[] {
  const { index, isActive } = deps;
  const strongest = new Map<string, Region>();
  for (const region of regions) {
    const earlier = strongest.get(regionKey(region));
    if (!earlier || (region.regexPriority ?? -1) > (earlier.regexPriority ?? -1))
      strongest.set(regionKey(region), region);
  }
  return [...strongest.values()].flatMap((region): HostPath[] => {
    if (matcher.fixed && region === matcher) return [];
    const around = index.around(matcher.flavor, region);
    if (around.some((other) => compareMatchers(other, matcher) < 0 && hides(other, region) && isActive(other)))
      return [];
    const upgrade =
      matcher.upgrade ?? (matcher.grpc || isIngress(matcher) ? undefined : upgradeOf(region, around, deps));
    const holes = cutsOf(matcher, region, deps).map(({ path }) => path);
    const whole = holes.length === 0 && region.path.literal === matcher.path.literal;
    return [{ matcher, region, path: kongPath(matcher.flavor, region, holes), whole, ...(upgrade && { upgrade }) }];
  });
}

/** The Kong hosts and paths that these matchers need, given the active ones, and the conflicts that they run into. */
export function planHostPaths(
  matchers: readonly Matcher[],
  index: MatchIndex,
  isActive: (matcher: Matcher) => boolean,
  budget = new Budget(Infinity),
): { hostPaths: HostPath[]; conflicts: Conflict[] } {
  const deps = { index, isActive, budget };
  const orderings = matchers.filter(isActive).map((matcher) => ({ matcher, ...enforceOrder(matcher, deps) }));
  return {
    hostPaths: orderings.flatMap(({ matcher, regions }) => hostPathsOf(matcher, regions, deps)),
    conflicts: orderings.flatMap(({ matcher, regions, conflicts }) =>
      conflicts.concat(regions.flatMap((region) => tooManyCuts(matcher, region, deps))),
    ),
  };
}
