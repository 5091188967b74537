import type { BackendModel, ForwardAction, HeaderChanges } from '../routing-model.ts';
import type { Carriers } from './carriers.ts';
import { checkHeaders, headerLua } from './filters.ts';
import { ALLOW_LUA, Inexpressible } from './refusal.ts';
import { addressOf } from './services.ts';
import { luaString } from './text.ts';

function changeLines(api: string, changes: HeaderChanges[keyof HeaderChanges]): string[] {
  if (!changes) return [];
  checkHeaders(changes);
  return headerLua(api, changes);
}

/** Kong has no plugins on a target, so Lua draws the backend. The shares that fail have been drawn before. */
export function carryShares(
  carriers: Carriers,
  { shares: all }: ForwardAction,
  isEmpty: (backend: BackendModel) => boolean,
): void {
  if (!all) return;
  const staffed = all.length > 1 ? all.filter(({ backend }) => !isEmpty(backend)) : all;
  const shares = staffed.length > 0 ? staffed : all;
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
  const carried =
    carriers.carryLua('access', [`local draw = math.random(${limit})`, ...access]) &&
    (response.length === 0 || carriers.carryLua('header_filter', response));
  if (!carried) throw new Inexpressible(`filters on a backendRef need Lua; move them to the rule, or ${ALLOW_LUA}`);
}
