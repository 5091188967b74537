import type { BackendModel, ForwardAction, RouteModel } from '../../model/routing-model.ts';
import { sum } from '../values.ts';
import { alwaysTerminates } from './route-plugins.ts';
import type { RoutePlugins } from './route-plugins.ts';
import { ALLOW_LUA, Inexpressible } from './rule-faults.ts';

/** Kong turns 503 into gRPC's UNAVAILABLE. */
export function failureStatus({ protocol }: RouteModel): number {
  return protocol === 'grpc' ? 503 : 500;
}

/** For a route without a service. On a node that lacks the plugin, Kong answers 503 and still reaches no backend. */
export function addTermination(plugins: RoutePlugins, status: number): void {
  const theirs = plugins.inEffect().filter(({ type }) => type === 'request-termination');
  const [forEveryone] = theirs.filter(({ consumers }) => !consumers);
  // A rule without backends may be there just for such a plugin's answer.
  if (forEveryone && alwaysTerminates(forEveryone)) return;
  if (theirs.length === 0 && plugins.add('request-termination', { status_code: status })) return;
  if (plugins.addFilter('access', ['respond', { status }]) || theirs.length === 0) return;
  throw new Inexpressible(`it has no backend, and failing beside a request-termination plugin needs Lua; ${ALLOW_LUA}`);
}

/** Fails the shares of invalid backends, and where Lua allows, of those without endpoints. The upstream gets the rest. */
export function addFailingShares(
  plugins: RoutePlugins,
  { backends, invalidWeight }: ForwardAction,
  invalidStatus: number,
  isEmpty: (backend: BackendModel) => boolean,
): void {
  const weighted = backends.filter(({ weight }) => weight > 0);
  const empty = weighted.length > 1 ? weighted.filter(isEmpty) : [];
  // An upstream with no targets at all answers 503 by itself.
  const emptyWeight = empty.length < weighted.length ? sum(empty, ({ weight }) => weight) : 0;
  if (invalidWeight + emptyWeight === 0) return;

  const shares = [
    { weight: invalidWeight, status: invalidStatus },
    { weight: emptyWeight, status: 503 },
  ].filter(({ weight }) => weight > 0);
  const total = invalidWeight + sum(weighted, ({ weight }) => weight);
  const added = plugins.addFilter('access', ['split', { total, shares }]);
  if (!added && invalidWeight > 0) {
    throw new Inexpressible(
      `failing only an invalid backend's share needs Lua; fix or remove that backendRef, or ${ALLOW_LUA}`,
    );
  }
}
