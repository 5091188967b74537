import type { Bisection } from '../../fallback/bisect.ts';
import type { NodeFacts } from '../../model/node.ts';
import type { NodeAddress } from '../../model/ports/kong.ts';
import type { Settings } from '../../model/settings.ts';
import type { CompileState } from '../compile/state.ts';
import type { PushRejected, SyncEvent } from '../config-sync/events.ts';
import { NO_EFFECTS } from '../effects.ts';
import type { Done, Due, Effects, Stamped } from '../effects.ts';
import type { Revisions } from '../revisions.ts';

export interface Vetter {
  readonly node: NodeAddress;
  readonly facts: NodeFacts;
}

/** For reading only. Rollout changes what is compiled by its events alone. */
export interface RolloutDeps {
  readonly settings: Pick<Settings, 'vetLimit'>;
  readonly state: CompileState;
  readonly revisions: Revisions;
  /** A node whose schemas speak for the fleet, if this replica is the one to ask. */
  readonly vetter: () => Vetter | undefined;
}

/** The search, on one node, for a culprit that Kong did not name. */
export interface CulpritSearch {
  readonly node: string;
  readonly signature: string;
  readonly refused: number;
  /** The revision that the search node is being sent. */
  readonly trial: number;
  readonly bisection: Bisection | undefined;
}

/** A revision from compile. */
export interface Candidate {
  readonly revision: number;
  readonly blocker: string | undefined;
}

export interface RolloutContext extends Effects {
  readonly fleet: string;
  /** The newest revision from compile, until vetting takes it up. */
  readonly desired: Candidate | undefined;
  /** The last one that vetting took up. Only what is new since needs vetting. */
  readonly vetted: Candidate | undefined;
  readonly vetterSignature: string;
  /** What every node should serve. */
  readonly wanted: number | undefined;
  /** The newest revision that a node took, and the newest of those that was no trial. */
  readonly accepted: number | undefined;
  readonly acceptedInFull: number;
  /** The newest revision that status has called served. No node with an older one may start to take traffic. */
  readonly promised: number;
  /** Revisions up to this one were made before a verdict that outdates them, so their rejection tells nothing new. */
  readonly superseded: number;
  readonly search: CulpritSearch | undefined;
  /** Why no edit is pushed, while it is blocked. */
  readonly blocker: string | undefined;
  /** The last rejection, by a push or by vetting. */
  readonly rejection: (Pick<PushRejected, 'build' | 'objections'> & { readonly configId: string }) | undefined;
}

export type RolloutEvent = SyncEvent | Stamped<{ type: 'cleared' } | Done<'vet'> | Due<'vet' | 'search' | 'retry'>>;

export function initialContext(fleet: string): RolloutContext {
  return {
    ...NO_EFFECTS,
    fleet,
    desired: undefined,
    vetted: undefined,
    vetterSignature: '',
    wanted: undefined,
    accepted: undefined,
    acceptedInFull: 0,
    promised: 0,
    superseded: 0,
    search: undefined,
    blocker: undefined,
    rejection: undefined,
  };
}
