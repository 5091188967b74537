import type { ForwardAction } from '../../model/routing-model.ts';
import { tlsArguments } from './connections.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { NEEDS_EXTENSION } from './rule-faults.ts';
import { addressOf } from './services.ts';

/** Must be the last filter, so that the copy has every change. Returns a warning if the node cannot mirror. */
export function addMirrors(plugins: RoutePlugins, action: ForwardAction): string | undefined {
  if (!action.mirrors) return undefined;
  const mirrors = action.mirrors.map(({ backend, options, numerator, denominator }) => ({
    upstream: addressOf(backend),
    numerator,
    denominator,
    ...(backend.tenantsName && { remote_only: true }),
    ...(options.protocol === 'https' && { tls: tlsArguments(options.tls) }),
  }));
  return plugins.addExtension(['mirror', { mirrors }]) ? undefined : `some nodes mirror nothing; ${NEEDS_EXTENSION}`;
}
