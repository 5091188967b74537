export { misdirectedEntities } from './answers.ts';
export { isChallenge } from './challenges.ts';
export { entityId, tagsOf } from './identity.ts';
export { pluginEntities, specimenOf } from './plugins.ts';
export { lowerRoutes } from './routes.ts';
export { normalisePath } from './text.ts';
export { lowerUpstreams } from './upstreams.ts';
export type { EndpointsOf, UpstreamModel } from './upstreams.ts';
