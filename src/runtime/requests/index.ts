import { failure, messageOf } from '../../model/failure.ts';
import { isLocalHost } from '../../model/hosts.ts';
import type { Request, RequestOf, RequestType, Result, ResultOf } from '../../model/requests.ts';
import type { Feeds } from '../feeds.ts';
import type { LedgerStore } from '../ledger/store.ts';
import type { ShellDeps } from '../deps.ts';
import { gateRequests } from './gate.ts';
import { kongRequests } from './kong.ts';
import { leaseRequests } from './lease.ts';
import type { Call, Handlers } from './handler.ts';
import { reportRequests } from './reports.ts';
import { watchRequests } from './watches.ts';

export type RequestHandler = (request: Request, call: Call) => Promise<Result>;

export function createRequestHandler(deps: ShellDeps, feeds: Feeds, ledger: LedgerStore): RequestHandler {
  const handlers: Handlers<RequestType> = {
    ...watchRequests(deps, feeds),
    ...kongRequests(deps),
    ...gateRequests(deps),
    ...leaseRequests(deps),
    ...reportRequests(deps),
    async resolve({ host }) {
      const addresses = await deps.resolver?.(host);
      const localAddress = addresses?.toSorted().find(isLocalHost);
      return addresses
        ? { ok: true, ...(localAddress && { localAddress }) }
        : failure('not-found', `${host} has no address`);
    },
    'save-ledger': ({ fleet, place }, { signal }) => ledger.save(place, deps.core.savedLedger(fleet), signal),
    'save-pause': ({ place }, { signal }) => ledger.savePause(place, deps.core.savedPause(), signal),
  };
  const dispatch = <T extends RequestType>(type: T, request: RequestOf<T>, call: Call): Promise<ResultOf<T>> =>
    handlers[type](request, call);

  // One call that throws must not end the process: the core treats it as any other failure.
  return async (request, call) => {
    try {
      return await dispatch(request.type, request, call);
    } catch (error) {
      return {
        ...failure('error', `${request.type}: ${messageOf(error)}`),
        ...(request.type === 'watch' && { cursor: request.from }),
        ...(request.type === 'post' && { rendering: { hash: '', marker: '', bytes: 0 } }),
      };
    }
  };
}
