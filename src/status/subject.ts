import type { PausedEdit } from '../model/brake.ts';
import type { StoredStatus } from '../model/changes.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { Verdict } from '../model/verdict.ts';
import type { Delivery } from './delivery.ts';
import type { Pace } from './pace.ts';
import { gatewayOf } from './parents.ts';

export interface ObjectFacts {
  readonly apiVersion: string;
  readonly uid: string;
  readonly generation: number;
  /** The Gateways that a route names. Absent when that cannot be told. */
  readonly gateways?: readonly ObjectKey[];
}

/** All that is known of one object that has a status. Immutable, plain JSON. */
export interface Subject {
  readonly key: ObjectKey;
  readonly object?: ObjectFacts;
  readonly stored?: StoredStatus;
  /** `stored` is the result of our own write, and the watch has yet to reach it. */
  readonly aheadOfWatch?: boolean;
  /** The server made something else of our last write (an older CRD prunes fields), so repeating it is no use. */
  readonly altered?: { readonly sent: StoredStatus['status']; readonly kept: StoredStatus['status'] };
  /** While it is there, `object` describes this edit, and the verdict is on the version that serves. */
  readonly paused?: PausedEdit;
  readonly verdict?: Verdict;
  /** Of the object that the verdict and the delivery are about. */
  readonly judgedUid?: string;
  /** It may well be ours, but there is no verdict to go by, so its status is left alone. */
  readonly unjudged?: boolean;
  readonly delivery?: Delivery;
  /** Since when some place of it has been waiting for the fleet. */
  readonly waitingSince?: number;
  readonly pace?: Pace;
}

/** A ListenerSet counts as one: it has listeners, and routes under it. */
export function isGateway(key: ObjectKey): boolean {
  return key.startsWith('Gateway/') || key.startsWith('ListenerSet/');
}

export function factsOf(object: ClusterObject): ObjectFacts {
  const { apiVersion, uid, generation, namespace } = object;
  if (!('parentRefs' in object) || object.defect) return { apiVersion, uid, generation };
  return { apiVersion, uid, generation, gateways: object.parentRefs.flatMap((ref) => gatewayOf(ref, namespace) ?? []) };
}

/** Versions that are not plain numbers have no order. */
export function isOlder(a: StoredStatus, b: StoredStatus): boolean {
  const numeric = /^\d+$/.test(a.resourceVersion) && /^\d+$/.test(b.resourceVersion);
  return numeric && BigInt(a.resourceVersion) < BigInt(b.resourceVersion);
}
