import type { ObjectKey } from './keys.ts';
import type { ParentReference } from './objects/index.ts';
import type { Fault } from './overlay.ts';

/** A condition before it is given its time. */
export interface Condition {
  readonly type: string;
  readonly status: 'True' | 'False' | 'Unknown';
  readonly reason: string;
  readonly message: string;
  /** Set only when it is not the verdict's own generation, as for `Accepted` on a retained route. */
  readonly observedGeneration?: number;
}

export interface ListenerVerdict {
  readonly name: string;
  readonly supportedKinds: readonly { readonly group: string; readonly kind: string }[];
  readonly attachedRoutes: number;
  readonly conditions: readonly Condition[];
}

export interface ParentVerdict {
  readonly parentRef: ParentReference;
  readonly conditions: readonly Condition[];
}

/**
 * What translation makes of an object that is ours. It includes `Programmed` only where that is False for a reason
 * of content; where it is absent, reporting adds it from what the fleet serves.
 */
export type StatusVerdict =
  | {
      readonly shape: 'class';
      readonly conditions: readonly Condition[];
      readonly supportedFeatures: readonly string[];
      /** No node has said what it can do, so features already in the status are better than these. */
      readonly provisional?: boolean;
    }
  | {
      readonly shape: 'gateway';
      readonly conditions: readonly Condition[];
      readonly listeners: readonly ListenerVerdict[];
      /** Absent for a ListenerSet. */
      readonly addresses?: readonly { readonly type: 'IPAddress' | 'Hostname'; readonly value: string }[];
      readonly attachedListenerSets?: number;
    }
  /** One entry for each parentRef that names a Gateway of ours. */
  | { readonly shape: 'route'; readonly parents: readonly ParentVerdict[] }
  /** One entry for each object that a policy takes effect through. */
  | { readonly shape: 'policy'; readonly ancestors: readonly ParentVerdict[] }
  /** An Ingress has no conditions of its own: it shows the addresses once these would say `Programmed`. */
  | { readonly shape: 'ingress'; readonly conditions: readonly Condition[]; readonly addresses: readonly string[] }
  /** Kong's own kinds. */
  | { readonly shape: 'conditions'; readonly conditions: readonly Condition[] };

export interface Verdict {
  readonly key: ObjectKey;
  readonly generation: number;
  readonly status?: StatusVerdict;
  /** What its owner should hear of, though it does not hold the object back: a missing backend, a left-out logger. */
  readonly warnings: readonly Fault[];
  /** Where the parts that Kong refused are written, if their numbers do not tell. */
  readonly partFields?: Readonly<Record<string, string>>;
}

/** An object that is not served as written. */
export interface Hold {
  readonly key: ObjectKey;
  /** `retained`: an earlier version serves. `closed`: it fails closed. `waiting`: nothing of it serves yet. */
  readonly state: 'retained' | 'closed' | 'waiting';
  readonly faults: readonly Fault[];
  /** The generation that serves while it is retained. */
  readonly servedGeneration?: number;
}

/** What there is to say about one object. With neither part, there is nothing (any more). */
export interface Finding {
  readonly key: ObjectKey;
  /** Of the object that was judged. By the time a finding is reported, another may have its name. */
  readonly uid?: string;
  readonly verdict: Verdict | undefined;
  readonly hold: Hold | undefined;
}

/** How far one node that takes traffic has come. */
export interface NodeProgress {
  readonly name: string;
  /** The newest revision that all its workers serve; absent when it serves none that this process knows. */
  readonly revision: number | undefined;
  /** Fragments of that revision, by key, that a staged push or a trial keeps from serving. A route's is its ObjectKey. */
  readonly withheld: readonly string[];
  /** Why it is not expected to catch up soon. */
  readonly trouble: string | undefined;
}
