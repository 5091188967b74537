import { failure, messageOf } from '../../model/failure.ts';
import { isLocalHost } from '../../model/hosts.ts';
import type { Request, RequestOf, RequestType, Result, ResultOf } from '../../model/requests.ts';
import type { Feeds } from '../feeds.ts';
import type { LedgerStore } from '../ledger/store.ts';
import type { Surroundings } from '../surroundings.ts';
import { gateRequests } from './gate.ts';
import { kongRequests } from './kong.ts';
import { leaseRequests } from './lease.ts';
import type { Call, Performers } from './performer.ts';
import { reportRequests } from './reports.ts';
import { watchRequests } from './watches.ts';

export type Perform = (request: Request, call: Call) => Promise<Result>;

export function createPerformer(surroundings: Surroundings, feeds: Feeds, ledger: LedgerStore): Perform {
  const performers: Performers<RequestType> = {
    ...watchRequests(surroundings, feeds),
    ...kongRequests(surroundings),
    ...gateRequests(surroundings),
    ...leaseRequests(surroundings),
    ...reportRequests(surroundings),
    async resolve({ host }) {
      const addresses = await surroundings.resolver?.(host);
      const localAddress = addresses?.toSorted().find(isLocalHost);
      return addresses
        ? { ok: true, ...(localAddress && { localAddress }) }
        : failure('not-found', `${host} has no address`);
    },
    'save-ledger': ({ fleet, place }, { signal }) => ledger.save(place, surroundings.core.savedLedger(fleet), signal),
    'save-pause': ({ place }, { signal }) => ledger.savePause(place, surroundings.core.savedPause(), signal),
  };
  const dispatch = <T extends RequestType>(type: T, request: RequestOf<T>, call: Call): Promise<ResultOf<T>> =>
    performers[type](request, call);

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
