import { isIngressModel } from '../../routing-model.ts';
import type { RouteModel } from '../../routing-model.ts';
import { piecesOf } from '../ingress/pieces.ts';
import { claimantsOf } from '../ingress/traditional.ts';
import { unlessThrown } from '../refusal.ts';
import type { Atlas } from './atlas.ts';
import { isSimple, routeClaimants } from './claims.ts';
import type { Claim } from './claims.ts';
import { Budget } from './contest.ts';
import type { Flavor } from './kong-order.ts';
import { overlaps } from './region.ts';
import { survey } from './survey.ts';

/** What it takes to rank a route's matches among themselves. */
export interface RankingCost {
  /** At most one more than the limit that was given. */
  readonly steps: number;
  /** The hosts and paths of the Kong routes that it then needs. */
  readonly pieces: number;
  /** Those of its claims that Kong may prefer to a higher one, which then needs a further route. */
  readonly intricate: readonly Claim[];
}

function atlasOf(claims: readonly Claim[], budget: Budget): Atlas {
  const near: Atlas['around'] = (_, region) => {
    budget.spend(claims.length / Budget.COMPARISONS_PER_STEP);
    return claims.filter((other) => overlaps(region, other));
  };
  return {
    above: (flavor, host, path) =>
      near(flavor, { host, path, headers: [], plainOnly: false }).filter((one) => one.host === host),
    below: () => [],
    around: near,
    rivals: (claim) => near(claim.flavor, claim),
    isSettled: (host) => claims.every((one) => one.fixed && (one.host === host || isSimple(one))),
  };
}

export function rankingCost(route: RouteModel, flavor: Flavor, mostSteps: number): RankingCost {
  const claimants = unlessThrown(() =>
    isIngressModel(route)
      ? claimantsOf(route, piecesOf(route).results, flavor)
      : routeClaimants(route, flavor, () => true).results,
  );
  const claims = (claimants ?? []).flatMap((one) => one.claims).filter(({ onEviction }) => onEviction !== 'enters');
  const intricate = claims.filter((claim) => !isSimple({ ...claim, plainOnly: false }));
  if (intricate.length === 0) return { steps: 0, pieces: claims.length, intricate };
  const budget = new Budget(mostSteps);
  const found = unlessThrown(() => survey(claims, atlasOf(claims, budget), () => true, budget));
  return { steps: budget.spent, pieces: found?.pieces.length ?? 0, intricate };
}
