import { digestOf } from '../../model/digest.ts';
import type { BackendTls, ForwardAction, ServiceOptions } from '../../model/routing-model.ts';
import type { Filter } from './lua.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';

/** Equal for backends that may use each other's connections. Absent for one that is not verified. */
export function trustOf({ protocol, tls }: ServiceOptions): string | undefined {
  if (protocol !== 'https' || !tls?.verify) return undefined;
  return digestOf([tls.authorities, tls.verifyDepth, tls.clientCertificate?.id]);
}

/** As `kong-plugin/lockstep/peers.lua` takes them. */
export function tlsArguments({ verify, serverName, authorities, clientCertificate }: BackendTls = {}): Filter[1] {
  return { verify, server_name: serverName, authorities, certificate: clientCertificate?.id };
}

/** Kong verifies a backend only when it connects, so backends under other TLS settings must not share its pool. */
export function addOwnPool(plugins: RoutePlugins, { options, sharesPods }: ForwardAction): void {
  const trust = trustOf(options);
  if (!trust) return;
  // No `Host` can hold a slash, so no client can spell this pool's name.
  const added = plugins.addFilter('access', ['pool', { name: `verified/${trust}` }]);
  if (added || !sharesPods) return;
  throw new Inexpressible(
    "another Service reaches its backend's pods under other TLS settings, and Kong would reuse those connections " +
      `without verifying them; give both the same settings, or ${ALLOW_LUA}`,
  );
}
