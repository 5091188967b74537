import { fingerprintOf } from '../../fallback/attempt.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { LedgerRecord, Quarantined, SavedLedger } from '../../model/ledger.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { InEffect } from '../../model/revision.ts';
import { lookUp } from '../../model/table.ts';
import type { Table } from '../../model/table.ts';
import type { Compiler } from '../compiler.ts';

export interface LedgerSyncSnapshot {
  readonly globals: readonly ObjectKey[] | undefined;
  readonly wereGlobal: readonly string[];
  readonly retained: readonly ObjectKey[];
  readonly leaders: readonly Quarantined[];
  readonly signatures: readonly string[];
}

/** Keeps a compiler's ledger in step with the one that is saved in the cluster, in both directions. */
export class LedgerSync {
  readonly #compiler: Compiler;
  #globals: readonly ObjectKey[] | undefined;
  /** The objects whose accepted version is saved: each is retained, or was and Kong has yet to accept its successor. */
  #retained = new Set<ObjectKey>();
  /** The leader's quarantine, which may name versions that this replica has yet to see. */
  #leaders: readonly Quarantined[] = [];
  #signatures: readonly string[] = [];
  /** Only while loading: the two halves of the ledger come in either order. */
  #settlingRead: LedgerRecord['settling'] = [];

  constructor(compiler: Compiler) {
    this.#compiler = compiler;
  }

  load({ record, retained }: SavedLedger, { starting, following }: { starting: boolean; following: boolean }): void {
    const { ledger } = this.#compiler;
    ledger.adopt(retained?.map((snapshot) => ({ key: snapshot.key, snapshot, closed: false })) ?? []);
    for (const { key } of retained ?? []) this.retain(key);
    if (starting) this.#resumeSettling(record);
    if (!record) return;
    this.#leaders = following ? record.quarantine : [];
    for (const entry of record.quarantine) ledger.quarantine(entry);
    this.#globals = record.globals;
    for (const key of record.globals) ledger.globals.set(key, true);
  }

  stopFollowing(): void {
    this.#leaders = [];
  }

  /** Nothing is saved while the global plugins are unknown: an empty list would claim that there are none. */
  toSave(at: number): Required<SavedLedger> | undefined {
    const globals = this.#globals;
    if (!globals) return undefined;
    const { ledger, overlay } = this.#compiler;
    const isWaiting = (key: string): boolean => overlay.hold(key as ObjectKey)?.state === 'waiting';
    const settling: LedgerRecord['settling'] = [...ledger.settling.entries()]
      .filter(([, until]) => until > at)
      .map(([key, until]) => ({ key: key as ObjectKey, until, ...(isWaiting(key) && { waiting: true as const }) }))
      .sort((a, b) => compareText(a.key, b.key));
    const retained = [...this.#retained]
      .flatMap((key) => ledger.accepted.get(key)?.snapshot ?? [])
      .sort((a, b) => Number(globals.includes(b.key)) - Number(globals.includes(a.key)) || compareText(a.key, b.key));
    return { record: { quarantine: ledger.quarantined(), globals, settling }, retained };
  }

  retain(key: ObjectKey): void {
    this.#retained.add(key);
  }

  /** A retained version is saved until Kong has accepted the one in `snapshots`. */
  dropSucceeded(snapshots: Table<InEffect>): void {
    const { ledger, overlay } = this.#compiler;
    for (const key of this.#retained) {
      const accepted = ledger.accepted.get(key);
      const awaitsVerdict = accepted?.snapshot.fingerprint !== lookUp(snapshots, key)?.snapshot.fingerprint;
      const needed = accepted && !accepted.closed && (awaitsVerdict || overlay.hold(key)?.state === 'retained');
      if (!needed) this.#retained.delete(key);
    }
  }

  noteGlobals(accepted: Table<InEffect>): void {
    const globals = [...this.#compiler.translation.globals.entries()].map(([key]) => key as ObjectKey);
    this.#globals = sortedUnique(globals.filter((key) => lookUp(accepted, key)?.closed === false));
  }

  /** The global plugins in effect, if a ledger or a node has said. */
  get globals(): readonly ObjectKey[] | undefined {
    return this.#globals;
  }

  /** The signatures of the fleet's nodes; empty while some node that takes traffic has not said. Says whether they changed. */
  setSignatures(signatures: readonly string[]): boolean {
    const changed = signatures.join() !== this.#signatures.join();
    this.#signatures = signatures;
    return changed;
  }

  /** Adds the leader's entries, and drops those whose version, kind of node or other party to a clash is gone. */
  reviewQuarantine(): void {
    const { ledger, store } = this.#compiler;
    for (const entry of this.#leaders) ledger.quarantine(entry);
    ledger.release(({ key, fingerprint, signature, conflictsWith = [] }) => {
      if (conflictsWith.some((other) => store.get(other.key)?.version !== other.version)) return true;
      if (this.#signatures.length > 0 && !this.#signatures.includes(signature)) return true;
      const versions = [store.get(key), ledger.accepted.get(key)?.snapshot.object];
      return !versions.some((object) => object && `${fingerprint}+`.startsWith(`${fingerprintOf(object, [])}+`));
    });
  }

  save(): LedgerSyncSnapshot {
    return {
      globals: this.#globals,
      wereGlobal: sortedUnique([...this.#compiler.ledger.globals.entries()].map(([key]) => key)),
      retained: sortedUnique(this.#retained),
      leaders: this.#leaders,
      signatures: this.#signatures,
    };
  }

  restore({ globals, wereGlobal, retained, leaders, signatures }: LedgerSyncSnapshot): void {
    this.#globals = globals;
    for (const key of wereGlobal) this.#compiler.ledger.globals.set(key, true);
    this.#retained = new Set(retained);
    this.#leaders = leaders;
    this.#signatures = signatures;
  }

  /** Only for a waiting object or one with a saved version. Others close at once, or a broader route would get their requests. */
  #resumeSettling(record: LedgerRecord | undefined): void {
    const { accepted, settling } = this.#compiler.ledger;
    this.#settlingRead = record?.settling ?? this.#settlingRead;
    for (const { key, until, waiting } of this.#settlingRead)
      if (waiting ?? accepted.get(key)) settling.set(key, until);
  }
}
