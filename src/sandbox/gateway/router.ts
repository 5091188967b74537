import { routerOf } from '../../model/router/index.ts';
import type { RouteMatch, RouteRequest } from '../../model/router/match.ts';
import { upstreamPath } from '../../model/router/paths.ts';
import type { Config, Route, Service } from './config/schemas.ts';
import type { RouterFlavor } from './options.ts';

export interface Routed extends RouteMatch<Route> {
  service?: Service;
  upstreamPath: string;
}

export type Router = (request: RouteRequest) => Routed | undefined;

export function buildRouter(config: Config, flavor: RouterFlavor): Router {
  const services = new Map<string | undefined, Service>(config.services.map((service) => [service.id, service]));
  const routes = config.routes.filter(
    ({ service, protocols }) =>
      services.get(service?.id)?.enabled !== false && protocols.some((protocol) => /^(http|grpc)/.test(protocol)),
  );
  const find = routerOf(routes, flavor);

  return (request) => {
    const match = find(request);
    if (!match) return undefined;
    const service = services.get(match.route.service?.id);
    return { ...match, service, upstreamPath: upstreamPath(request.path, match, service?.path ?? '/', flavor) };
  };
}
