// What the inspector answers under /api. The page is written against these types, and docs/inspector.md describes them.
import type { ObjectKey } from '../model/keys.ts';
import type { Fault } from '../model/overlay.ts';
import type { CoreView, FleetView, PauseView } from '../model/view.ts';
import type { Explanation, Health, ObjectState } from '../query/types.ts';

export type { Tone } from '../query/types.ts';

export interface DemoState {
  readonly actions: readonly { readonly id: string; readonly label: string }[];
  readonly good: number;
  readonly failed: number;
  /** What is being done just now. Nothing else starts meanwhile. */
  readonly busy?: string;
  readonly error?: string;
}

export interface Session {
  readonly mode: 'live' | 'replay';
  /** The stretch of time that can be shown. */
  readonly from: number;
  readonly to: number;
  /** Differs whenever an answer about the present may. */
  readonly steps: number;
  /** What to know before trusting the rest: a shadow, another build's journal, missing steps, a crash. */
  readonly caveats?: readonly string[];
  readonly demo?: DemoState;
}

export type Verdict = Health;

export interface FleetSummary extends Omit<FleetView, 'holds'> {
  readonly verdict: Verdict;
  /** How many objects are held back. */
  readonly held: number;
  /** How many routes have requests that fail. */
  readonly failing: number;
}

export interface Pause extends Omit<PauseView, 'heldEdits'> {
  readonly heldEdits: Listing<ObjectKey>;
}

export interface Overview extends Omit<CoreView, 'fleets' | 'pause'> {
  readonly verdict: Verdict;
  readonly pause?: Pause;
  readonly held: number;
  readonly failing: number;
  readonly fleets: readonly FleetSummary[];
}

export interface Actor {
  readonly name: string;
  readonly label: string;
  readonly machine: string;
  readonly fleet?: string;
  /** The innermost active state of each region, such as `ready.sync.serving`. */
  readonly states: readonly string[];
}

export interface ActorEvent {
  /** The last time, when it has happened `count` times. */
  readonly at: number;
  readonly count: number;
  readonly event: string;
  readonly left: readonly string[];
  readonly entered: readonly string[];
}

export interface ActorDetail extends Actor {
  readonly at: number;
  /** Once the actor has ended, the last that it had. */
  readonly context?: unknown;
  /** The last few of its outermost states, oldest first. The first may have been entered before the log began. */
  readonly passed: readonly { readonly state: string; readonly at?: number }[];
  /** Newest first. */
  readonly events: readonly ActorEvent[];
}

export interface ObjectSummary {
  readonly key: ObjectKey;
  readonly fate: ObjectState;
  /** It is a route, and requests to it fail. */
  readonly failing?: true;
}

export interface Culprit extends ObjectSummary {
  readonly fleet: string;
  readonly since: number;
  readonly reasons: readonly Pick<Fault, 'kind' | 'field' | 'message'>[];
}

export interface GraphNode {
  readonly id: string;
  readonly fate: ObjectState;
  /** Either one object, or how many alike are folded into this node. */
  readonly key?: ObjectKey;
  readonly folded?: number;
  readonly failing?: true;
}

export interface BlastRadius {
  readonly culprit: Culprit;
  readonly dependants: Partial<Record<ObjectState, number>>;
  readonly nodes: readonly GraphNode[];
  /** From what is needed to what needs it. */
  readonly edges: readonly { readonly from: string; readonly to: string }[];
  /** The objects in the folded node that was asked for. */
  readonly unfolded?: Page<ObjectSummary>;
}

export interface Listing<T> {
  readonly total: number;
  readonly items: readonly T[];
}

/** A listing whose other items can be asked for. */
export interface Page<T> extends Listing<T> {
  readonly page: number;
  readonly size: number;
}

export interface FailingRoute {
  readonly key: ObjectKey;
  readonly fleet: string;
  readonly reasons: readonly string[];
}

export interface Fallback {
  readonly culprits: Page<Culprit>;
  /** Around the culprit that was asked for, or else the first. */
  readonly radius?: BlastRadius;
}

/** What `lockstep explain` says, with the lists that can be long cut short. */
export interface ObjectDetail extends Omit<Explanation, 'entities' | 'holdsBack' | 'nodes'> {
  readonly entities: Listing<Explanation['entities'][number]>;
  readonly holdsBack: Listing<ObjectKey>;
  /** An edit to it is paused, so the rest describes the object as it was before. */
  readonly editHeld: boolean;
}

export type MarkKind = 'change' | 'revision' | 'push' | 'note' | 'brake' | 'failure' | 'rejection';

export interface TimelineEvent {
  readonly at: number;
  readonly kind: MarkKind;
  readonly text: string;
  readonly fleet?: string;
  readonly gateway?: string;
}

export interface Lane {
  /** A gateway's name. The lane without one is for the cluster and the controller. */
  readonly gateway?: string;
  readonly fleet?: string;
  readonly spans: readonly { readonly from: number; readonly to: number; readonly state: string }[];
  /** A push has no `text`, as there may be thousands. */
  readonly marks: readonly { readonly at: number; readonly kind: MarkKind; readonly text?: string }[];
}

export interface Timeline {
  readonly from: number;
  readonly to: number;
  /** The cluster's, then those of the gateways that are still there, then the last to have gone. */
  readonly lanes: Listing<Lane>;
  /** A page of those that match, newest first. */
  readonly events: readonly TimelineEvent[];
  /** Page 0 begins at `anchor`. `newer` and `older` count the matching events on either side of this page. */
  readonly paging: { readonly anchor: number; readonly newer: number; readonly older: number };
  readonly revisions: readonly {
    readonly fleet: string;
    readonly number: number;
    /** Both are absent for a revision that is older than the first event. */
    readonly at?: number;
    readonly endpointsOnly?: boolean;
  }[];
  /** Present when the events before this time, though within the window, are no longer kept. */
  readonly forgottenUntil?: number;
}

export interface EntityChange {
  readonly change: 'added' | 'removed' | 'changed';
  readonly section: string;
  readonly name: string;
  readonly owner: ObjectKey;
  readonly fields: readonly { readonly path: string; readonly before?: unknown; readonly after?: unknown }[];
}

export interface Diff {
  readonly fleet: string;
  readonly from: number;
  readonly to: number;
  readonly changes: Listing<EntityChange>;
}
