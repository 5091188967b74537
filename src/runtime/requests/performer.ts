import type { RequestOf, RequestType, ResultOf } from '../../model/requests.ts';

export interface Call {
  /** Aborted when the core cancels the request. */
  readonly signal: AbortSignal;
  readonly progress: () => void;
}

/** What a performer needs of the core, it must take before it first waits: the core moves on. */
export type Performers<T extends RequestType> = {
  readonly [K in T]: (request: RequestOf<K>, call: Call) => Promise<ResultOf<K>>;
};
