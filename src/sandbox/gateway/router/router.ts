import type { Config, Service } from '../config/schemas.ts';
import type { RouterFlavor } from '../options.ts';
import type { RouteMatch, RouteRequest } from './match.ts';
import { upstreamPath } from './paths.ts';
import { prioritisedRouter } from './prioritised.ts';
import { traditionalRouter } from './traditional.ts';

export interface Routed extends RouteMatch {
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
  const find =
    flavor === 'traditional' ? traditionalRouter(routes) : prioritisedRouter(routes, flavor === 'expressions');

  return (request) => {
    const match = find(request);
    if (!match) return undefined;
    const service = services.get(match.route.service?.id);
    const handling = flavor === 'traditional' ? match.route.path_handling : 'v0';
    return { ...match, service, upstreamPath: upstreamPath(request.path, match, service?.path ?? '/', handling) };
  };
}
