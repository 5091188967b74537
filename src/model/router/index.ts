// Kong 3.9's routers, for `trace`, `diff` and the fake Kong.
import type { Profile } from '../plan.ts';
import type { Route, Router } from './match.ts';
import { prioritisedRouter } from './prioritised.ts';
import { traditionalRouter } from './traditional.ts';

export function routerOf<R extends Route>(routes: readonly R[], flavor: Profile['flavor']): Router<R> {
  return flavor === 'traditional' ? traditionalRouter(routes) : prioritisedRouter(routes, flavor === 'expressions');
}
