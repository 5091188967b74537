export { misdirectedEntities } from './fixed-responses.ts';
export { onePerConsumer, pluginsForEveryone } from './route-plugins.ts';
export { answersChallenge, isChallenge } from './challenges.ts';
export { trustOf } from './connections.ts';
export { entityId, tagsOf } from './identity.ts';
export { hostsOf, piecesOf, rankOfPiece } from './ingress/pieces.ts';
export { filterIn, type Filter } from './lua.ts';
export { bindingsByHost } from './placement.ts';
export { pluginEntities, validationRouteOf } from './plugins.ts';
export {
  CLASSES,
  compareRanks,
  compareTieBreaks,
  hostRank,
  rankOf,
  spelling,
  tieBreakOf,
  writtenOf,
} from './precedence.ts';
export type { Rank, TieBreak } from './precedence.ts';
export { upgradeStatus } from './redirects.ts';
export { lowerRoutes } from './routes.ts';
export type { RouteInputs } from './routes.ts';
export { forwardsOf, upstreamsOf } from './services.ts';
export { escapeRegex, literalPrefix, normalisePath } from './text.ts';
export { rankingCost } from './traditional/cost.ts';
export { traditionalFlavors } from './traditional/kong-order.ts';
export { lowerUpstreams, targetsFragment } from './upstreams.ts';
export type { EndpointsOf } from './upstreams.ts';
export { closed, literalAround, withoutPatterns } from './widening.ts';
export { wildcardKey } from './traditional/wildcards.ts';
