import type { Change } from '../model/changes.ts';
import type { Derivations, Source } from '../model/derive/index.ts';
import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Quarantined } from '../model/ledger.ts';
import { compareText, sortedUnique } from '../model/order.ts';
import { sameInEffect } from '../model/revision.ts';
import type { InEffect } from '../model/revision.ts';
import { differences, EMPTY_TABLE, withChanges } from '../model/table.ts';
import type { Table } from '../model/table.ts';

/** What keeps an object from being served as written, apart from its own content. */
export interface Restraint {
  readonly quarantine: readonly Quarantined[];
  /** Left out of a trial. It is `exposed` if the trial also takes a guard off requests that its earlier version matches. */
  readonly deferred: boolean | 'exposed';
}

const UNRESTRAINED: Restraint = { quarantine: [], deferred: false };

/**
 * An object has at most three snapshots in play: as written, and its earlier version with new or old Secrets. During an
 * upgrade two kinds of node may refuse each.
 */
const REFUSALS_KEPT = 8;

/** What fallback remembers. Each part is a source, so a decision that read it is made again when it changes. */
export class Ledger {
  readonly accepted: Source<InEffect>;
  /** When an object's settle time ends. */
  readonly settling: Source<number>;
  /** The plugins that have been global here, and may be on some node. */
  readonly globals: Source<true>;
  readonly #restraints: Source<Restraint>;
  #acceptedTable: Table<InEffect> = EMPTY_TABLE;

  constructor(graph: Derivations) {
    this.accepted = graph.source('accepted');
    this.settling = graph.source('settling');
    this.globals = graph.source('globals');
    this.#restraints = graph.source('restraints');
  }

  get acceptedSnapshots(): Table<InEffect> {
    return this.#acceptedTable;
  }

  /** Records what a node took. */
  accept(snapshots: Table<InEffect>): void {
    const changed = differences(this.#acceptedTable, snapshots, sameInEffect);
    this.#acceptedTable = snapshots;
    for (const { key, after } of changed) this.accepted.set(key, after);
  }

  /** Takes on what another replica saw accepted. */
  adopt(rows: readonly InEffect[]): void {
    const changes = rows.map((row) => [row.key, row] as const);
    this.accept(withChanges(this.#acceptedTable, changes, sameInEffect));
  }

  restraint(key: ObjectKey): Restraint {
    return this.#restraints.get(key) ?? UNRESTRAINED;
  }

  isNews({ key, fingerprint, signature, parts }: Quarantined): boolean {
    const known = this.restraint(key).quarantine.find(
      (one) => one.fingerprint === fingerprint && one.signature === signature,
    );
    return !known || parts.some((part) => !known.parts.includes(part));
  }

  /** Each kind of node that refuses a snapshot has an entry of its own, so the quarantine lasts while any is left. */
  quarantine(entry: Quarantined): void {
    if (!this.isNews(entry)) return;
    const { quarantine } = this.restraint(entry.key);
    const refusals = quarantine.filter(({ fingerprint }) => fingerprint === entry.fingerprint);
    const known = refusals.find(({ signature }) => signature === entry.signature);
    const parts = sortedUnique([...refusals, entry].flatMap((one) => one.parts));
    const others = quarantine.filter((other) => other !== known).slice(1 - REFUSALS_KEPT);
    this.#restrain(entry.key, { quarantine: [...others, { ...(known ?? entry), parts }] });
  }

  quarantined(): Quarantined[] {
    return [...this.#restraints.entries()]
      .sort(([a], [b]) => compareText(a, b))
      .flatMap(([, { quarantine }]) => quarantine);
  }

  release(shouldGo: (entry: Quarantined) => boolean): void {
    for (const [key, { quarantine }] of this.#restraints.entries()) {
      this.#restrain(key as ObjectKey, { quarantine: quarantine.filter((entry) => !shouldGo(entry)) });
    }
  }

  /** A deletion ends the object's own quarantine, and that of whatever may have clashed with it. */
  releaseAfter(changes: readonly Change[]): void {
    const deleted = new Set(changes.flatMap((change) => (change.deleted ? change.key : [])));
    if (deleted.size === 0) return;
    const kinds = new Set([...deleted].map((key) => parseKey(key).kind));
    this.release(({ key, mayConflict }) => deleted.has(key) || (mayConflict && kinds.has(parseKey(key).kind)));
  }

  get deferred(): ObjectKey[] {
    return [...this.#restraints.entries()].flatMap(([key, { deferred }]) => (deferred ? [key as ObjectKey] : []));
  }

  defer(keys: Iterable<ObjectKey>, deferred: Restraint['deferred']): void {
    for (const key of keys) this.#restrain(key, { deferred });
  }

  #restrain(key: ObjectKey, change: Partial<Restraint>): void {
    const next = { ...this.restraint(key), ...change };
    this.#restraints.set(key, next.deferred || next.quarantine.length > 0 ? next : undefined);
  }
}
