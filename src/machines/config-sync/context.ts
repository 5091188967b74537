import type { Bisection } from '../../fallback/bisect.ts';
import type { Failure } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { NodeFacts } from '../../model/node.ts';
import type { NodeAddress, KongError } from '../../model/ports/kong.ts';
import type { Place } from '../../model/settings.ts';
import type { Finding } from '../../model/verdict.ts';
import { NO_EFFECTS } from '../effects.ts';
import type { Done, Due, Effects, Noted, Stamped } from '../effects.ts';
import type { Mismatch } from '../gateway/context.ts';

export interface SyncInput {
  readonly fleet: string;
  readonly vetLimit: number;
  readonly ledger: Place | undefined;
}

export interface Rejection {
  readonly node: string;
  readonly signature: string;
  readonly build: string;
  readonly objections: readonly KongError[];
  /** The node is empty while others serve, so its word is not taken against any object. */
  readonly newcomer: boolean;
}

/** The search, on one node, for a culprit that Kong did not name. */
export interface Hunt {
  readonly node: string;
  readonly signature: string;
  readonly refused: number;
  /** The revision whose fate is awaited. */
  readonly trial: number;
  readonly bisection: Bisection | undefined;
}

export interface Vetter {
  readonly node: NodeAddress;
  readonly facts: NodeFacts;
}

export interface SyncContext extends Effects, SyncInput {
  /** What every node should serve. */
  readonly wanted: number | undefined;
  /** Compiled, and not yet wanted. */
  readonly candidate: number | undefined;
  /** The newest revision that a node took, and the newest of those that was no trial. */
  readonly accepted: number | undefined;
  readonly acceptedInFull: number;
  /** The last revision that was vetted or wanted: only what is new since needs vetting. */
  readonly vetted: number | undefined;
  readonly vetterSignature: string;
  /** Something has changed since the last compilation. */
  readonly dirty: boolean;
  /** Revisions up to this one were made before the last blame, so their rejection tells nothing new. */
  readonly superseded: number;
  readonly hunt: Hunt | undefined;
  /** The shape that no node takes, though no object could be blamed. */
  readonly hopelessShape: number | undefined;
  readonly pushesHeld: string | undefined;
  /** The last refusal, for diagnostics. */
  readonly refusal: Pick<Rejection, 'build' | 'objections'> | undefined;

  readonly ledgerDigest: string | undefined;
  readonly savedDigest: string | undefined;
  readonly ledgerError: Failure | undefined;
  readonly unsaved: readonly ObjectKey[];
}

export type SyncEvent = Stamped<
  | { type: 'changed' }
  | { type: 'leadership'; leading: boolean }
  | { type: 'accepted'; node: string; revision: number }
  | { type: 'stepped'; build: string }
  | ({ type: 'rejected' } & Rejection)
  | { type: 'node-lost'; node: string }
  | Done<'vet' | 'save-ledger'>
  | Due<'compile' | 'slice' | 'alarm' | 'hunt' | 'ledger'>
>;

export type SyncOrder =
  | Noted
  /** To `node` alone, or to all but `except`. */
  | {
      readonly type: 'offer';
      readonly revision: number | undefined;
      readonly node?: string;
      readonly except?: string;
      readonly flatten?: false;
      readonly again?: true;
    }
  | { readonly type: 'mismatch'; readonly node: string; readonly mismatch: Mismatch }
  /** The findings go with the order, as the next revision may be compiled before it is obeyed. */
  | { readonly type: 'report'; readonly revision: number; readonly findings: readonly Finding[] };

export function initialContext(input: SyncInput): SyncContext {
  return {
    ...NO_EFFECTS,
    ...input,
    wanted: undefined,
    candidate: undefined,
    accepted: undefined,
    acceptedInFull: 0,
    vetted: undefined,
    vetterSignature: '',
    dirty: false,
    superseded: 0,
    hunt: undefined,
    hopelessShape: undefined,
    pushesHeld: undefined,
    refusal: undefined,
    ledgerDigest: undefined,
    savedDigest: undefined,
    ledgerError: undefined,
    unsaved: [],
  };
}
