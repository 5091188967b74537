import type { Bisection } from '../../fallback/bisect.ts';
import type { Change } from '../../model/changes.ts';
import type { Quarantined, SavedLedger } from '../../model/ledger.ts';
import type { KongError } from '../../model/ports/kong.ts';
import type { Finding, NodeProgress } from '../../model/verdict.ts';
import type { PushNote } from '../../status/wording.ts';
import type { Mismatch } from '../gateway/context.ts';

export interface PushRejected {
  readonly node: string;
  readonly signature: string;
  readonly build: string;
  readonly objections: readonly KongError[];
  /** The node is empty while others serve. Its image may be wrong, so its rejection quarantines nothing. */
  readonly newcomer: boolean;
}

/** What the nodes are to serve: all of them, or `node` alone. */
export interface Offer {
  readonly revision: number | undefined;
  readonly node?: string;
  readonly flatten?: false;
  /** Post it even if the node has just refused it. */
  readonly again?: true;
}

/** Every event that passes through config sync, by where it comes from. */
export interface SyncEvents {
  'cluster.changed': { changes: readonly Change[] };
  'cluster.ledger': { saved: SavedLedger };
  /** Something else that a compilation reads has changed, such as a Secret's content or the nodes' flavors. */
  'cluster.touched': object;
  'leadership.gained': object;
  'leadership.lost': object;

  'node.accepted': { node: string; revision: number };
  /** It has loaded a step that withholds part of its revision. */
  'node.stepped': { build: string };
  'node.rejected': PushRejected;
  'node.lost': { node: string };
  /** It is incompatible, and no other node has a configuration. */
  'node.stranded': { node: string };
  'nodes.pushed': { note: PushNote };
  'nodes.progressed': { progress: readonly NodeProgress[]; describing: boolean };

  /** `blocker` says why it must not be pushed. */
  'compile.revision': { revision: number; findings: readonly Finding[]; blocker: string | undefined };
  'compile.trial': { revision: number; bisection: Bisection };
  /** No trial would be safe, so the search must start again from the newest revision. */
  'compile.no-trial': object;

  /** Vetting found no fault with it, or was not needed. */
  'rollout.vetted': { revision: number };
  'rollout.accepted': { revision: number };
  'rollout.stepped': { build: string };
  /** Also with no entries, when the revisions so far are out of date. The next revision gets a new number. */
  'rollout.quarantined': { entries: readonly Quarantined[] };
  'rollout.needs-trial': { bisection: Bisection; refused: number; base: number };
  'rollout.offer': Offer;
  /** The nodes are to look again at whether their targets are today's. */
  'rollout.endpoints': object;
  'rollout.incompatible': { node: string; mismatch: Mismatch };
}

export type SyncEvent<T extends keyof SyncEvents = keyof SyncEvents> = {
  [K in T]: { readonly type: K; readonly at: number } & Readonly<SyncEvents[K]>;
}[T];

/** For a child to send to config sync, with the time of the event that it is handling. */
export function stamped<T extends keyof SyncEvents>(
  type: T,
  { at }: { readonly at: number },
  fields: SyncEvents[T],
): SyncEvent<T> {
  return { type, at, ...fields } as SyncEvent<T>;
}
