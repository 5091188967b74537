import type { ObjectKey } from './keys.ts';
import type { ObjectSnapshot } from './overlay.ts';

/** A snapshot that Kong refused. */
export interface Quarantined {
  readonly key: ObjectKey;
  readonly fingerprint: string;
  /** The signature of the node that refused it. It is tried again once no such node is left. */
  readonly signature: string;
  readonly objections: readonly { readonly field?: string; readonly message: string }[];
  readonly parts: readonly string[];
  /** It may have clashed with another object, so it is tried again when one of its kind is deleted. */
  readonly mayConflict: boolean;
  /** The other parties to a clash, or the routes that may be at fault in its place. It is tried again when one of them changes. */
  readonly conflictsWith?: readonly { readonly key: ObjectKey; readonly version: string }[];
}

/** The part of the ledger that holds nothing secret. */
export interface LedgerRecord {
  readonly quarantine: readonly Quarantined[];
  /** The global plugins in effect. */
  readonly globals: readonly ObjectKey[];
  /** When each object's settle time ends. One that is `waiting` has never been served. */
  readonly settling: readonly { readonly key: ObjectKey; readonly until: number; readonly waiting?: true }[];
}

/** What must outlive a leader so that a restart changes nothing that is served. */
export interface SavedLedger {
  readonly record?: LedgerRecord;
  /** Most needed first, as there may not be room for all. */
  readonly retained?: readonly ObjectSnapshot[];
}
