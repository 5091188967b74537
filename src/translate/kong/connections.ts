import { digestOf } from '../../model/digest.ts';
import type { BackendTls, ForwardAction, ServiceOptions } from '../../model/routing-model.ts';
import type { Filter } from './lua.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible, NEEDS_EXTENSION } from './rule-faults.ts';

/** Equal for backends that may use each other's connections. Absent for one that is not verified. */
export function trustOf({ protocol, tls }: ServiceOptions): string | undefined {
  if (protocol !== 'https' || !tls?.verify) return undefined;
  return digestOf([tls.authorities, tls.verifyDepth, tls.clientCertificate?.id, ...(tls.names ? [tls.names] : [])]);
}

/** As `kong-plugin/lockstep/peers.lua` takes them. */
export function tlsArguments({
  verify,
  serverName,
  names,
  authorities,
  clientCertificate,
}: BackendTls = {}): Filter[1] {
  return { verify, server_name: serverName, names, authorities, certificate: clientCertificate?.id };
}

// No `Host` can hold a slash, so no client can spell this name.
const poolOf = (trust: string): string => `verified/${trust}`;

/**
 * Has the companion plugin send the server name apart from `Host`, verify other names, and do the job of `addOwnPool`.
 * False if there is no need, or if the node cannot and what stock Kong does is as strict.
 */
export function addBackendTls(plugins: RoutePlugins, { options, retry }: ForwardAction): boolean {
  const trust = trustOf(options);
  const { serverName = '', names } = options.tls ?? {};
  // The filter of `addOwnPool` does not work with the buffered proxying that retries use.
  if (!trust || !(serverName || retry)) return false;
  if (plugins.addExtension(['backend_tls', { ...tlsArguments(options.tls), pool: poolOf(trust) }])) return true;
  if (names && !names.hostnames.includes(serverName))
    throw new Inexpressible(`its BackendTLSPolicy has subjectAltNames; ${NEEDS_EXTENSION}`);
  return false;
}

/** Kong verifies a backend only when it connects, so backends under other TLS settings must not share its pool. */
export function addOwnPool(plugins: RoutePlugins, { options, sharesPods }: ForwardAction): void {
  const trust = trustOf(options);
  if (!trust) return;
  const added = plugins.addFilter('access', ['pool', { name: poolOf(trust), shared: sharesPods }]);
  if (added || !sharesPods) return;
  throw new Inexpressible(
    "another Service reaches its backend's pods under other TLS settings, and Kong would reuse those connections " +
      `without verifying them; give both the same settings, or ${ALLOW_LUA}`,
  );
}
