import type { Order } from './brake.ts';
import type { Failure } from './failure.ts';
import type { ObjectKey } from './keys.ts';
import type { Fault } from './overlay.ts';
import type { KongError } from './ports/kong.ts';
import type { Hold } from './verdict.ts';

/** A way in which the set-up weakens a promise. */
export interface Weakness {
  readonly id:
    | 'no-readiness-gate'
    | 'gate-forbidden'
    | 'marker-unreadable'
    | 'deltas-refused'
    | 'ledger-unusable'
    | 'status-forbidden'
    | 'namespaces-forbidden'
    | 'brake-unusable';
  readonly promise: string;
  readonly problem: string;
  readonly remedy: string;
}

interface OnGateway {
  readonly fleet: string;
  readonly gateway: string;
  readonly url: string;
}

interface OfPush extends OnGateway {
  readonly revision: number;
  readonly build: string;
  readonly bytes: number;
  readonly durationMs: number;
  readonly delta?: true;
  /** Some object in it is held back. */
  readonly fallback: boolean;
}

/** Something worth a log line or a count. A lasting problem is noted once, when it begins or changes. */
export type Note =
  | { readonly what: 'loaded'; readonly objects: number }
  | { readonly what: 'watch-failing'; readonly watch: string; readonly failure: Failure }
  | { readonly what: 'watch-recovered'; readonly watch: string }
  | { readonly what: 'list-unpaged'; readonly watch: string }
  | { readonly what: 'kind-absent'; readonly watch: string }
  | { readonly what: 'leadership'; readonly leading: boolean; readonly why: string }
  /** A Lease, ledger, Secret, gate, status or Event call that keeps failing. */
  | { readonly what: 'call-failing'; readonly call: string; readonly failure: Failure }
  | { readonly what: 'weakened'; readonly weakness: Weakness }
  /** With a reason, an order has come that leaves something paused. Without, nothing is paused any more. */
  | { readonly what: 'brake'; readonly reason: string | undefined; readonly verb?: Order['verb'] }
  | { readonly what: 'fleet'; readonly fleet: string; readonly state: 'started' | 'ended' }
  /** `object` is `Kind/name`, in the namespace of the fleet's Gateway. */
  | {
      readonly what: 'provisioned';
      readonly fleet: string;
      readonly object: string;
      readonly wrote: 'created' | 'updated' | 'deleted';
    }
  | ({ readonly what: 'left-alone'; readonly leftAlone: boolean } & OnGateway)
  | { readonly what: 'revision'; readonly fleet: string; readonly revision: number; readonly endpointsOnly: boolean }
  | ({
      readonly what: 'gateway';
      readonly state: 'discovered' | 'pending' | 'ready' | 'terminating' | 'gone';
    } & OnGateway)
  | ({ readonly what: 'drifted'; readonly empty: boolean } & OnGateway)
  | ({ readonly what: 'pushed'; readonly reloaded: boolean; readonly hash: string } & OfPush)
  | ({ readonly what: 'push-rejected'; readonly objections: readonly KongError[] } & OfPush)
  | ({ readonly what: 'push-failed'; readonly failure: Failure } & OfPush)
  | ({ readonly what: 'serving'; readonly revision: number; readonly confirmed: boolean } & OnGateway)
  | ({ readonly what: 'incompatible'; readonly why: string } & OnGateway)
  | { readonly what: 'bisecting'; readonly fleet: string; readonly suspects: number }
  | { readonly what: 'pushes-held'; readonly fleet: string; readonly why: string }
  | { readonly what: 'held'; readonly hold: Hold }
  | { readonly what: 'released'; readonly key: ObjectKey }
  | { readonly what: 'warning'; readonly key: ObjectKey; readonly warning: Fault };
