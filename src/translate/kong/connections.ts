import { digestOf } from '../../model/digest.ts';
import type { ForwardAction, ServiceOptions } from '../routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';

/** Equal for backends that may use each other's connections. Absent for one that is not verified. */
export function trustOf({ protocol, tls }: ServiceOptions): string | undefined {
  if (protocol !== 'https' || !tls?.verify) return undefined;
  return digestOf([tls.authorities, tls.verifyDepth, tls.clientCertificate?.id]);
}

/**
 * Kong verifies a backend only when it connects, and pools connections by address, `Host` and the id of the service's
 * client certificate. It has set up TLS before plugins run, so from then on that id only names the pool.
 */
export function addOwnPool(plugins: RoutePlugins, { options, sharesPods }: ForwardAction): void {
  const trust = trustOf(options);
  if (!trust) return;
  const added = plugins.addLua('access', [
    // The service's own table is shared by all requests.
    'local service = {}',
    'for field, value in pairs(ngx.ctx.service) do service[field] = value end',
    // No `Host` can hold a slash, so no client can spell this pool's name.
    `service.client_certificate = { id = "verified/${trust}" }`,
    'ngx.ctx.service = service',
  ]);
  if (added || !sharesPods) return;
  throw new Inexpressible(
    "another Service reaches its backend's pods under other TLS settings, and Kong would reuse those connections " +
      `without verifying them; give both the same settings, or ${ALLOW_LUA}`,
  );
}
