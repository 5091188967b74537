import { sortedUnique } from '../../model/order.ts';
import type { ForwardAction } from '../../model/routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';

/** The controller resolves a name only periodically, and may get a different answer from Kong. So Kong checks too. */
export function addAddressCheck(plugins: RoutePlugins, { backends }: ForwardAction): void {
  const names = sortedUnique(backends.flatMap(({ tenantsName }) => tenantsName ?? []));
  if (names.length === 0) return;
  if (!plugins.isStrict) plugins.addCheck('access', ['address_check', { names }]);
  plugins.addCheck('header_filter', ['address_check', {}]);
}
