import type { CorsModel } from '../../model/routing-model.ts';
import type { Filter } from './lua.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';

function originPattern(origin: string): string {
  return origin === '*' ? '' : `^${origin.replaceAll(/[^\w*]/g, '%$&').replace('*', '[%w.-]+')}$`;
}

function corsFilter({ origins, methods, headers, exposed, credentials, maxAge }: CorsModel): Filter {
  const list = (values: readonly string[], repeatsAsked = true): string | boolean =>
    (repeatsAsked && values.includes('*')) || (values.length > 0 && values.join(', '));
  const lists = { methods: list(methods), headers: list(headers), exposed: list(exposed, credentials) };
  return ['cors', { origins: origins.map(originPattern), ...lists, credentials, max_age: String(maxAge) }];
}

/** Uses Lua, since Kong's `cors` plugin has no wildcard method and reveals a single origin to every caller. */
export function addCors(plugins: RoutePlugins, cors: CorsModel | undefined): void {
  if (!cors) return;
  const added =
    plugins.addFilter('access', ['preflight', {}], 'pre-function') &&
    plugins.addFilter('header_filter', corsFilter(cors), 'pre-function');
  if (!added) {
    throw new Inexpressible(`the CORS filter needs Lua; ${ALLOW_LUA}, and give any pre-function an inline config`);
  }
}
