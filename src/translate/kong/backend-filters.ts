import type { BackendModel, ForwardAction } from '../../model/routing-model.ts';
import { sum } from '../values.ts';
import { checkHeaders, headerArguments } from './filters.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { addressOf } from './services.ts';

/** Kong has no plugins on a target, so Lua picks the backend. The failing shares have already been taken out. */
export function addBackendFilters(
  plugins: RoutePlugins,
  { shares: all }: ForwardAction,
  isEmpty: (backend: BackendModel) => boolean,
): void {
  if (!all) return;
  if (plugins.isStrict)
    throw new Inexpressible(
      "filters on a backendRef need more than Kong's strict sandbox; move them to the rule, or set untrusted_lua=lax",
    );
  const withEndpoints = all.length > 1 ? all.filter(({ backend }) => !isEmpty(backend)) : all;
  const shares = withEndpoints.length > 0 ? withEndpoints : all;
  const addHeaders = (phase: 'access' | 'header_filter', field: 'requestHeaders' | 'responseHeaders'): boolean => {
    const changes = shares.map((share) => share[field]);
    for (const change of changes) if (change) checkHeaders(change);
    const args = { shares: changes.map((change) => (change ? headerArguments(change) : {})) };
    return !changes.some(Boolean) || plugins.addFilter(phase, ['headers', args]);
  };
  const upstreams = shares.map(({ backend }) => ({ weight: backend.weight, upstream: addressOf(backend) }));
  const added =
    plugins.addFilter('access', ['split', { total: sum(upstreams, ({ weight }) => weight), shares: upstreams }]) &&
    addHeaders('access', 'requestHeaders') &&
    addHeaders('header_filter', 'responseHeaders');
  if (!added) throw new Inexpressible(`filters on a backendRef need Lua; move them to the rule, or ${ALLOW_LUA}`);
}
