import type { RequestOf, RequestType, ResultOf } from '../../model/requests.ts';

/**
 * `signal` is aborted when the core cancels the request. A handler must read what it needs from the core before its
 * first `await`, since the core's state changes meanwhile.
 */
export type Handlers<T extends RequestType> = {
  readonly [K in T]: (request: RequestOf<K>, signal: AbortSignal) => Promise<ResultOf<K>>;
};
