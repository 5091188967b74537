import type { PausedEdit } from './brake.ts';
import type { ObjectKey } from './keys.ts';
import type { ClusterObject } from './objects/index.ts';
import type { Json } from './sealed.ts';

/** The status an object has in the cluster. It is kept apart from the object, so that it cannot shape configuration. */
export interface StoredStatus {
  readonly resourceVersion: string;
  readonly status: { readonly [field: string]: Json | undefined };
}

export type Change =
  | { readonly key: ObjectKey; readonly deleted: true }
  | {
      readonly key: ObjectKey;
      readonly deleted?: undefined;
      /** Absent when only the status or the resourceVersion changed. */
      readonly object?: ClusterObject;
      /** Only for the kinds whose status Lockstep writes. */
      readonly stored?: StoredStatus;
      /** Comes with every change to the object for as long as an edit to it is paused. */
      readonly paused?: PausedEdit;
    };
