import type { ForwardAction } from '../../model/routing-model.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { NEEDS_EXTENSION } from './rule-faults.ts';

/** Why Kong may not hold back the backend's response, which it must do to retry by status. */
function whyUnbuffered({ options, backends }: ForwardAction): string | undefined {
  if (options.protocol.startsWith('grpc')) return 'a backend that speaks HTTP/2';
  // The check of the address that was used cannot see a buffered request's.
  return backends.some(({ tenantsName }) => tenantsName) ? "a tenant's ExternalName" : undefined;
}

/** Returns a warning if some of it has no effect. */
export function addRetry(plugins: RoutePlugins, action: ForwardAction): string | undefined {
  if (!action.retry) return undefined;
  const { codes, attempts, backoffMs, withinMs } = action.retry;
  const unbuffered = codes.length > 0 ? whyUnbuffered(action) : undefined;
  const args = { codes: unbuffered ? [] : codes, attempts, backoff_ms: backoffMs, within_ms: withinMs };
  if (!plugins.addExtension(['retry', args])) return `retry has no effect on some nodes; ${NEEDS_EXTENSION}`;
  return unbuffered && `retry.codes has no effect on ${unbuffered}`;
}
