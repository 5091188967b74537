import type { Collection, Memo, View } from './derive/index.ts';
import type { ObjectKey } from './keys.ts';
import type { Kind } from './kinds.ts';
import type { ObjectOf, Secret, SecretContent } from './objects/index.ts';

/** Why an object cannot be served as it is written. */
export interface Fault {
  /** The object to fix. A dependant passes on the fault of what it needs unchanged, apart from `rules`. */
  readonly culprit: ObjectKey;
  /**
   * - `invalid`, `conflict`, `forbidden` (no grant): found by our own checks.
   * - `missing`: a plugin, or a plugin's Secret, does not exist. What was served stays for the settle time.
   * - `unread`: a Secret exists but has not been fetched yet.
   * - `rejected`: Kong refused it.
   * - `deferred`: left out of a trial during a search for a culprit. Never reported.
   */
  readonly kind: 'invalid' | 'conflict' | 'forbidden' | 'missing' | 'unread' | 'rejected' | 'deferred';
  readonly message: string;
  readonly field?: string;
  /** For a route: the rules at fault. Absent when the whole object is. */
  readonly rules?: readonly number[];
  /** The parts (see `Entity.part`) that Kong refused. They must be left out even of a closed object. */
  readonly parts?: readonly string[];
}

/** The least that translating one version of an object yields. */
export interface Draft {
  /** Any fault here means that this version is not served as written. */
  readonly faults: readonly Fault[];
  /** Something it needs is served, for now, without a guard. A live version has these faults only once its wait is ended. */
  readonly awaits?: readonly Fault[];
  /**
   * The guards it asks for, whether or not they could be had. The scope `*` lists all; a route adds one scope for each
   * match, named by the match's content. An earlier version stands in only if it has every guard in each shared scope.
   */
  readonly guards?: Readonly<Record<string, readonly string[]>>;
}

export type FetchedSecret = Secret & { readonly content: SecretContent };

/** Reads a Secret on behalf of a draft, which makes it part of that draft's snapshot. */
export type SecretReader = (namespace: string, name: string) => FetchedSecret | 'missing' | 'unread';

/** One version of an object together with the Secrets it was made with: what Kong accepts or refuses. */
export interface ObjectSnapshot {
  readonly key: ObjectKey;
  readonly object: ObjectOf<Kind>;
  readonly secrets: readonly FetchedSecret[];
  /** Names the snapshot, the same on every replica. */
  readonly fingerprint: string;
}

/**
 * What to serve for an object.
 * - `use`: as written.
 * - `substitute`: an earlier accepted version, drafted again today.
 * - `close`: nothing of it may take effect. A route's matches answer 500; whatever needs the object takes on `faults`.
 * - `omit`: as if it did not exist yet, though a route's guarded matches may close. With no faults, it does not exist. Whatever needs it takes on `faults`.
 *
 * `wanted` is the draft of the version in the cluster, absent if there is none or drafting it threw.
 */
export type Decision<T> = {
  readonly faults: readonly Fault[];
  readonly wanted: T | undefined;
  /** When an earlier version serves in part, `wanted` is its draft, and this is that of the version in the cluster. */
  readonly edit?: T;
  /** The snapshot of `served`, or else of `wanted`. */
  readonly snapshot: ObjectSnapshot | undefined;
} & (
  | { readonly mode: 'use' | 'substitute'; readonly served: T }
  | { readonly mode: 'close' | 'omit'; readonly served?: undefined }
);

export interface Policy<K extends Kind, T extends Draft> {
  /** The kinds that the keys name. */
  readonly kinds: readonly K[];
  /**
   * When an earlier accepted version may stand in for a broken one: `never` (credentials), `allowed` (as the operator
   * chose), or `always`, even once the settle time is over (global guards, which have no closed form).
   */
  readonly retention: 'never' | 'allowed' | ((earlier: ObjectOf<K>) => 'allowed' | 'always');
  /** A deleted object stays in effect for the settle time, while something still asks for it (plugins). */
  readonly keptAfterDelete?: boolean;
  /**
   * An earlier version's draft as it may be served while `wanted` is not, if it may be. By default, as it is. With
   * `onlyGuarded`, no part of it may serve that lacks a guard which `wanted` asks for.
   */
  readonly retain?: (earlier: T, wanted: T, onlyGuarded: boolean) => T | undefined;
  /** An earlier version's draft on just the requests that `wanted` matches too, if that can be said. By default, as it is. */
  readonly inCommon?: (earlier: T, wanted: T) => T | undefined;
}

/** Drafts one version of an object. It is called again for an earlier version, so it must not look that object up. */
export type Drafter<K extends Kind, T extends Draft> = (object: ObjectOf<K>, readSecret: SecretReader) => T;

/**
 * How translation reads any object that yields Kong entities. It turns an object's `defect`, and a throw while drafting
 * it, into a fault of that object alone. One object is decided by one resolver; Secrets may be by several.
 */
export interface Overlay {
  /** Keyed by ObjectKey. Decides only the objects that something reads. */
  onDemand<K extends Kind, T extends Draft>(
    name: string,
    policy: Policy<K, T>,
    draft: Drafter<K, T>,
  ): Memo<Decision<T>>;
  /** Keyed by ObjectKey. Decides every object of the policy's kinds. */
  forAll<K extends Kind, T extends Draft>(
    name: string,
    policy: Policy<K, T>,
    draft: Drafter<K, T>,
  ): Collection<Decision<T>>;
  /** Keyed by ObjectKey. Reading a Secret here has it fetched; it is not part of any snapshot. */
  readonly secrets: View<FetchedSecret | 'missing' | 'unread'>;
  /** A tracked read of whether a plugin was global here at the last compilation, or by the ledger. */
  wasGlobal(key: ObjectKey): boolean;
  /** Whether a time (in epoch milliseconds) has passed. The reader is run again when it does. */
  hasPassed(time: number): boolean;
}

export const ALL_PARTS = '*';
