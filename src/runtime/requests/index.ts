import { failure, messageOf } from '../../model/failure.ts';
import { isLocalHost } from '../../model/hosts.ts';
import type { RequestOf, RequestType, Result, ResultOf } from '../../model/requests.ts';
import type { LedgerStore } from '../ledger/store.ts';
import type { ShellDeps } from '../deps.ts';
import type { WatchRequest } from '../watches.ts';
import { gateRequests } from './gate.ts';
import { kongRequests } from './kong.ts';
import { leaseRequests } from './lease.ts';
import type { Handlers } from './handler.ts';
import { provisionRequests } from './provision.ts';
import { reportRequests } from './reports.ts';

/** The requests that have one answer. The others are in `watchInputs`. */
type UnaryType = Exclude<RequestType, WatchRequest['type']>;

export type RequestHandler = (request: RequestOf<UnaryType>, signal: AbortSignal) => Promise<Result>;

export function createRequestHandler(deps: ShellDeps, ledger: LedgerStore): RequestHandler {
  const handlers: Handlers<UnaryType> = {
    ...kongRequests(deps),
    ...gateRequests(deps),
    ...leaseRequests(deps),
    ...provisionRequests(deps),
    ...reportRequests(deps),
    async resolve({ host }) {
      const addresses = await deps.resolver?.(host);
      const localAddress = addresses?.toSorted().find(isLocalHost);
      return addresses
        ? { ok: true, ...(localAddress && { localAddress }) }
        : failure('not-found', `${host} has no address`);
    },
    yield: () => new Promise((resolve) => deps.clock.soon(() => resolve({ ok: true }))),
    'save-ledger': ({ fleet, place }, signal) => ledger.save(place, deps.core.savedLedger(fleet), signal),
    'save-history': ({ place, page }, signal) => ledger.saveHistory(place, page, deps.core.brake.history.items, signal),
  };
  const dispatch = <T extends UnaryType>(type: T, request: RequestOf<T>, signal: AbortSignal): Promise<ResultOf<T>> =>
    handlers[type](request, signal);

  // One call that throws must not end the process: the core treats it as any other failure.
  return async (request, signal) => {
    try {
      return await dispatch(request.type, request, signal);
    } catch (error) {
      return {
        ...failure('error', `${request.type}: ${messageOf(error)}`),
        ...(request.type === 'post' && { rendering: { hash: '', marker: '', bytes: 0 } }),
      };
    }
  };
}
