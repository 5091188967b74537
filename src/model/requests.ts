import type { Outcome } from './failure.ts';
import type { ObjectKey } from './keys.ts';
import type { NodeFacts, PodName } from './node.ts';
import type { Cursor, ObjectAddress, RawObject, Scope } from './ports/cluster.ts';
import type { Confirmation, ConfirmOptions, NodeAddress, KongError, PostResult } from './ports/kong.ts';
import type { Rendering } from './ports/kong.ts';
import type { Survey } from './survey.ts';
import type { Discovery, Place } from './settings.ts';
import type { StoredStatus } from './changes.ts';

export interface WatchSpec {
  readonly id: string;
  /** Which input its objects become. */
  readonly feeds: 'objects' | 'members' | 'left-alone' | 'ledger' | 'brake' | 'history' | 'provisioned';
  /** For `members`, `left-alone` and `ledger`. */
  readonly fleet?: string;
  /** For `members`. */
  readonly discovery?: Discovery;
  readonly scope: Scope;
  /** For `objects`: the controller may start without them, if it has no right to list them. */
  readonly optional?: true;
}

export interface Lease {
  /** Empty when nobody holds it. */
  readonly holder: string;
  readonly durationMs: number;
  readonly acquiredAt: number;
  readonly renewedAt: number;
  readonly transitions: number;
  /** Absent for a Lease that is yet to be created. */
  readonly resourceVersion?: string;
}

export interface EventSubject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly namespace: string;
  readonly name: string;
  readonly uid?: string;
}

interface Provisioned {
  readonly version?: string;
  readonly wrote?: 'created' | 'updated';
}

interface Exchange<Request, Result> {
  readonly request: Request;
  readonly result: Result;
}

/** Everything the core can ask of the world, and what comes back. Each is one attempt, and safe to repeat. */
export interface Exchanges {
  /** The listed objects reach the core before this result. An `absent` kind counts as an empty list. */
  list: Exchange<{ watch: WatchSpec }, Outcome<Cursor>>;
  /** Ends with the connection. Meanwhile `progress` says that it opened. */
  watch: Exchange<{ watch: WatchSpec; from: Cursor }, Outcome & { cursor: Cursor }>;
  /** The Secret reaches the core before this result. Fails as `not-found` when there is none. */
  'fetch-secret': Exchange<{ key: ObjectKey }, Outcome>;
  /** Whether a name resolves to a loopback or link-local address, and to which. */
  resolve: Exchange<{ host: string }, Outcome<{ localAddress?: string }>>;
  /** Answered in the next turn of the event loop. A deadline would not do, as any input fires one that is due. */
  yield: Exchange<object, Outcome>;

  /** `/status`, and `/` too when `describe` is set or the node's hash is not `knownHash`. */
  probe: Exchange<
    { node: NodeAddress; describe: boolean; knownHash?: string },
    Outcome<{ hash?: string; facts?: NodeFacts }>
  >;
  /** Which of these builds, if any, has this hash. They are tried in order. */
  recognise: Exchange<
    { fleet: string; hash: string; builds: readonly string[] },
    Outcome<{ match?: { build: string; rendering: Rendering } }>
  >;
  /** How the configuration with this hash differs from a build. Nothing is `found` if the node has another by then. */
  survey: Exchange<
    { fleet: string; node: NodeAddress; hash: string; build: string; wait: Omit<ConfirmOptions, 'marker'> },
    Outcome<{ found?: Survey }>
  >;
  /** With `blameCrashes`, an entity on which a schema throws counts as refused. */
  vet: Exchange<
    {
      fleet: string;
      node: NodeAddress;
      build: string;
      entities: readonly { fragment: string; id: string }[];
      blameCrashes?: true;
    },
    Outcome<{ objections: readonly KongError[] }>
  >;
  /** The whole build, or with `delta` its difference from what the node has. */
  post: Exchange<
    {
      fleet: string;
      node: NodeAddress;
      build: string;
      flatten: boolean;
      delta?: { base?: { build: string; hash: string }; targetsOnly?: true };
    },
    PostResult
  >;
  confirm: Exchange<{ node: NodeAddress } & ConfirmOptions, Outcome<Confirmation>>;
  /**
   * Reads the pod, and makes its readiness gate as `open` says, writing only if it differs. Without `open` it only reads.
   * The result is how the gate stands afterwards. A pod with another UID is `not-found`.
   */
  gate: Exchange<{ pod: PodName; open?: boolean }, Outcome<{ gate: 'open' | 'shut' | 'absent' }>>;

  /**
   * Reads a provisioned fleet's certificates from this Secret, for the calls to its nodes. With `mayWrite` it first issues
   * or renews them. `restart` changes when the pods must, and `renewAt` is when to ask again.
   */
  certify: Exchange<
    { fleet: string; manifest: RawObject; domain: string; mayWrite: boolean },
    Outcome<Provisioned & { restart?: string; renewAt?: number }>
  >;
  /** Makes the object as the manifest says. It fails as `absent` if its Gateway has gone. */
  provision: Exchange<{ manifest: RawObject }, Outcome<Provisioned>>;
  remove: Exchange<{ address: ObjectAddress }, Outcome>;

  'read-lease': Exchange<object, Outcome<{ lease?: Lease }>>;
  'write-lease': Exchange<{ lease: Lease }, Outcome<{ lease: Lease }>>;
  /** Saves the fleet's ledger as it stands: the Secret first, so that the record never promises what is not there. */
  'save-ledger': Exchange<{ fleet: string; place: Place }, Outcome<{ unsaved: readonly ObjectKey[] }>>;
  /** Saves one page of the history as it stands. */
  'save-history': Exchange<{ place: Place; page: number }, Outcome<{ unsaved: readonly ObjectKey[] }>>;

  'write-status': Exchange<
    { key: ObjectKey; apiVersion: string; uid: string } & StoredStatus,
    Outcome<{ stored: StoredStatus }>
  >;
  'record-event': Exchange<
    { subject: EventSubject; severity: 'Normal' | 'Warning'; reason: string; message: string },
    Outcome
  >;
}

export type RequestType = keyof Exchanges;

export type RequestOf<T extends RequestType> = {
  [K in T]: { readonly type: K } & Readonly<Exchanges[K]['request']>;
}[T];
export type ResultOf<T extends RequestType> = Exchanges[T]['result'];

export type Request = RequestOf<RequestType>;
export type Result = ResultOf<RequestType>;
