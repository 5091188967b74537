import type { BackendModel, ForwardAction, HeaderChanges } from '../routing-model.ts';
import { checkHeaders, headerLua } from './filters.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';
import { addressOf } from './services.ts';
import { luaString } from './text.ts';

function changeLines(api: string, changes: HeaderChanges[keyof HeaderChanges]): string[] {
  if (!changes) return [];
  checkHeaders(changes);
  return headerLua(api, changes);
}

/** Kong has no plugins on a target, so Lua picks the backend. The failing shares have already been taken out. */
export function addBackendFilters(
  plugins: RoutePlugins,
  { shares: all }: ForwardAction,
  isEmpty: (backend: BackendModel) => boolean,
): void {
  if (!all) return;
  const withEndpoints = all.length > 1 ? all.filter(({ backend }) => !isEmpty(backend)) : all;
  const shares = withEndpoints.length > 0 ? withEndpoints : all;
  const access: string[] = [];
  const response: string[] = [];
  let limit = 0;
  for (const [index, { backend, requestHeaders, responseHeaders }] of shares.entries()) {
    limit += backend.weight;
    access.push(
      `if draw <= ${limit} then`,
      `if not kong.service.set_upstream(${luaString(addressOf(backend))}) then return kong.response.exit(503) end`,
      ...changeLines('kong.service.request', requestHeaders),
      `kong.ctx.plugin.share = ${index}`,
      'return end',
    );
    if (!responseHeaders) continue;
    response.push(`if kong.ctx.plugin.share == ${index} then`, ...changeLines('kong.response', responseHeaders), 'end');
  }
  const added =
    plugins.addLua('access', [`local draw = math.random(${limit})`, ...access]) &&
    (response.length === 0 || plugins.addLua('header_filter', response));
  if (!added) throw new Inexpressible(`filters on a backendRef need Lua; move them to the rule, or ${ALLOW_LUA}`);
}
