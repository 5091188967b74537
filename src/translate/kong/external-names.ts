import { sortedUnique } from '../../model/order.ts';
import type { ForwardAction } from '../routing-model.ts';
import type { Carriers } from './carriers.ts';
import { luaString } from './text.ts';

const IS_LOCAL = [
  'local function is_local(ip)',
  'return ip:find("^127%.") or ip:find("^0%.") or ip:find("^169%.254%.")',
  'or ip:find("^[0:]+1?$") or ip:find("^fe[89ab]%x:") or ip:find("^[0:]+ffff:") end',
];
const REFUSE = 'return kong.response.exit(500, { message = "The backend has a loopback or link-local address" })';

/**
 * The controller looks a name up only now and then, and may get another answer than Kong. So Kong looks too, before each
 * request. Its balancer can yet get a third, and then the response is withheld.
 */
export function carryAddressCheck(carriers: Carriers, { backends }: ForwardAction): void {
  const names = sortedUnique(backends.flatMap(({ tenantsName }) => tenantsName ?? []));
  if (names.length === 0) return;
  carriers.carryLua('access', [
    ...IS_LOCAL,
    `for _, name in ipairs({ ${names.map(luaString).join(', ')} }) do`,
    'for _, record in ipairs(kong.dns.resolve(name) or {}) do',
    `if is_local(record.address or "") then ${REFUSE} end`,
    'end end',
  ]);
  carriers.carryLua('header_filter', [
    ...IS_LOCAL,
    'local address = (ngx.var.upstream_addr or ""):match("([%x.:]+)%]?:%d+$")',
    `if address and is_local(address) then ${REFUSE} end`,
  ]);
}
