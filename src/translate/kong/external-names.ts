import { sortedUnique } from '../../model/order.ts';
import type { ForwardAction } from '../routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { luaString } from './text.ts';

const IS_LOCAL = [
  'local function is_local(ip)',
  'return ip:find("^127%.") or ip:find("^0%.") or ip:find("^169%.254%.")',
  'or ip:find("^[0:]+1?$") or ip:find("^fe[89ab]%x:") or ip:find("^[0:]+ffff:") end',
];
const REFUSE = 'return kong.response.exit(500, { message = "The backend has a loopback or link-local address" })';

/**
 * The controller resolves a name only periodically, and may get a different answer from Kong. So Kong checks before
 * each request too. Its balancer may resolve the name again, so the response is also checked.
 */
export function addAddressCheck(plugins: RoutePlugins, { backends }: ForwardAction): void {
  const names = sortedUnique(backends.flatMap(({ tenantsName }) => tenantsName ?? []));
  if (names.length === 0) return;
  plugins.addCheck('post-function', 'access', [
    ...IS_LOCAL,
    `for _, name in ipairs({ ${names.map(luaString).join(', ')} }) do`,
    'for _, record in ipairs(kong.dns.resolve(name) or {}) do',
    `if is_local(record.address or "") then ${REFUSE} end`,
    'end end',
  ]);
  plugins.addCheck('post-function', 'header_filter', [
    ...IS_LOCAL,
    'local address = (ngx.var.upstream_addr or ""):match("([%x.:]+)%]?:%d+$")',
    `if address and is_local(address) then ${REFUSE} end`,
  ]);
}
