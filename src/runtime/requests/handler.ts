import type { RequestOf, RequestType, ResultOf } from '../../model/requests.ts';

export interface Call {
  /** Aborted when the core cancels the request. */
  readonly signal: AbortSignal;
  readonly progress: () => void;
}

/** A handler must read what it needs from the core before its first `await`, since the core's state changes meanwhile. */
export type Handlers<T extends RequestType> = {
  readonly [K in T]: (request: RequestOf<K>, call: Call) => Promise<ResultOf<K>>;
};
