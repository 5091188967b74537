import { isIngressModel } from '../../../model/routing-model.ts';
import type { RouteModel } from '../../../model/routing-model.ts';
import { piecesOf } from '../ingress/pieces.ts';
import { expandIngressMatches } from '../ingress/traditional.ts';
import { unlessThrown } from '../rule-faults.ts';
import { Budget } from './enforce-order.ts';
import { planHostPaths } from './host-paths.ts';
import type { Flavor } from './kong-order.ts';
import type { MatchIndex } from './match-index.ts';
import { expandRouteMatches, isActiveByDefault, isSimple } from './matchers.ts';
import type { Matcher } from './matchers.ts';
import { overlaps } from './region.ts';

/** What it takes to rank a route's matches among themselves. */
export interface RankingCost {
  /** At most one more than the limit that was given. */
  readonly steps: number;
  /** The hosts and paths of the Kong routes that it then needs. */
  readonly hostPaths: number;
  /** Those of its matchers that Kong may prefer to a higher one, which then needs a further route. */
  readonly complex: readonly Matcher[];
}

function linearIndex(matchers: readonly Matcher[], budget: Budget): MatchIndex {
  const near: MatchIndex['around'] = (_, region) => {
    budget.spend(matchers.length / Budget.COMPARISONS_PER_STEP);
    return matchers.filter((other) => overlaps(region, other));
  };
  return {
    above: (flavor, host, path) =>
      near(flavor, { host, path, headers: [], plainOnly: false }).filter((one) => one.host === host),
    below: () => [],
    around: near,
    overlapping: (matcher) => near(matcher.flavor, matcher),
    isOrderedByKong: (host) => matchers.every((one) => one.fixed && (one.host === host || isSimple(one))),
  };
}

export function rankingCost(route: RouteModel, flavor: Flavor, mostSteps: number): RankingCost {
  const matches = unlessThrown(() =>
    isIngressModel(route)
      ? expandIngressMatches(route, piecesOf(route).results, flavor)
      : expandRouteMatches(route, flavor, () => true).results,
  );
  const matchers = (matches ?? []).flatMap((one) => one.matchers).filter(isActiveByDefault);
  const complex = matchers.filter((matcher) => !isSimple({ ...matcher, plainOnly: false }));
  if (complex.length === 0) return { steps: 0, hostPaths: matchers.length, complex };
  const budget = new Budget(mostSteps);
  const found = unlessThrown(() => planHostPaths(matchers, linearIndex(matchers, budget), () => true, budget));
  return { steps: budget.spent, hostPaths: found?.hostPaths.length ?? 0, complex };
}
