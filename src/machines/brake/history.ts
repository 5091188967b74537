import { compact } from '../../model/compact.ts';
import { idOf, sameVersion } from '../../model/history.ts';
import type { HistoryItem, HistoryUpdate, Mark, Version } from '../../model/history.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { bytesIn, Pages } from './pages.ts';
import type { PagesState } from './pages.ts';

/** The last so many changes are kept, and all of the last hour, as far as they fit in the bytes. */
const KEPT = { changes: 1000, ms: 3_600_000, bytes: 12 * 2 ** 20 };
/** Pruning reads every item, so it waits until this much has been added. */
const PRUNE_AFTER_BYTES = 128 * 1024;
const BEGINNING = '';
/** Keeps the number of an order's mark once that has gone, or the next leader would give it to a change. */
const ENDED = '\0';

export interface HistoryState {
  readonly items: readonly HistoryItem[];
  readonly unconfirmed: readonly string[];
  readonly pages: PagesState;
  readonly last: { readonly number: number; readonly at: number };
  readonly bytesAdded: number;
}

/** Every object's present version and its recent ones. The leader adds to it, and a standby follows what is saved. */
export class History {
  readonly pages = new Pages();
  readonly #items = new Map<string, HistoryItem>();
  /** Oldest first. */
  readonly #versions = new Map<ObjectKey, readonly Version[]>();
  readonly #marks = new Map<string, Mark>();
  /** The ids of the items that this replica added, and has yet to see in the cluster. */
  #unconfirmed = new Set<string>();
  #last = { number: 0, at: 0 };
  #bytesAdded = 0;

  /** Absent until a leader has recorded every object. */
  get beginning(): Mark | undefined {
    return this.#marks.get(BEGINNING);
  }

  get last(): HistoryState['last'] {
    return this.#last;
  }

  get items(): HistoryItem[] {
    return [...this.#items.values()];
  }

  get keys(): ObjectKey[] {
    return [...this.#versions.keys()];
  }

  versionsOf(key: ObjectKey): readonly Version[] {
    return this.#versions.get(key) ?? [];
  }

  /** What was in effect just after a change. Nothing if that is not known, and no `object` if there was none. */
  asOf(key: ObjectKey, number = Infinity): Partial<Version> | undefined {
    const versions = this.versionsOf(key);
    return versions.findLast((one) => one.number <= number && one.origin !== 'paused') ?? (versions[0]?.first && {});
  }

  inEffect(key: ObjectKey): Version | undefined {
    return this.versionsOf(key).findLast(({ origin }) => origin !== 'paused');
  }

  /** As the cluster has it. */
  lastEdit(key: ObjectKey): Version | undefined {
    return this.versionsOf(key).findLast(({ origin }) => origin !== 'order');
  }

  markOf(reason: string): Mark | undefined {
    return this.#marks.get(reason);
  }

  isSavedUpTo(number: number): boolean {
    return [...this.#unconfirmed].every((id) => (this.#items.get(id)?.number ?? Infinity) > number);
  }

  /** For an object that was there before the history began. */
  recordBaseline(key: ObjectKey, object: ClusterObject): void {
    this.#add({ number: 0, at: 0, key, object });
  }

  record(version: Pick<Version, 'key' | 'object' | 'at' | 'origin'>): void {
    const first = !this.inEffect(version.key)?.object;
    this.#add({ ...compact(version), number: this.#last.number + 1, ...(first && { first }) });
  }

  amend(version: Version, fields: Pick<Version, 'object' | 'servedAt'>): void {
    this.#put({ ...version, ...fields });
    this.pages.markUnsaved(version.page);
  }

  /** Has the last edit use the live object, so that the history adds no copy of it. */
  share(key: ObjectKey, object: ClusterObject | undefined): void {
    const version = this.lastEdit(key);
    const isCopy = version && object && version.object !== object && sameVersion(version.object, object);
    if (isCopy && object.kind !== 'Secret' && object.manager === version.object?.manager)
      this.#put({ ...version, object });
  }

  mark(reason: string, at: number): void {
    this.#add({ number: this.#last.number + 1, at, reason });
  }

  begin(at: number): void {
    this.#add({ number: this.#last.number, at, reason: BEGINNING });
  }

  unmarkAllBut(reasons: readonly string[]): void {
    const isNewest = ({ number }: Mark): boolean => number === this.#last.number;
    const spent = [...this.#marks.values()].filter((mark) =>
      mark.reason === ENDED ? !isNewest(mark) : mark.reason !== BEGINNING && !reasons.includes(mark.reason),
    );
    for (const mark of spent) this.#discard(mark);
    if (spent.some(isNewest)) this.#add({ ...this.#last, reason: ENDED });
  }

  /** Drops the oldest versions, but none that the cluster has, that is in effect, or that was at one of the `needed` numbers. */
  prune(now: number, needed: readonly number[]): void {
    const { beginning } = this;
    if (!beginning || this.#bytesAdded < PRUNE_AFTER_BYTES) return;
    this.#bytesAdded = 0;
    const horizon = this.#horizon(beginning, now);
    if (!horizon) return;

    for (const [key, versions] of this.#versions) {
      const kept = [
        this.lastEdit(key),
        ...[Infinity, horizon.number, ...needed].map((number) => this.asOf(key, number)),
      ];
      // A deletion goes only once the versions before it have, or a crash between two saves could undo it.
      const isSpent = (version: Version, place: number): boolean =>
        !kept.includes(version) || (place === 0 && !version.object);
      for (const version of versions.filter((one, place) => one.number <= horizon.number && isSpent(one, place)))
        this.#discard(version);
    }
    this.#discard(beginning);
    this.#add({ number: horizon.number, at: horizon.at, reason: BEGINNING });
  }

  /** A leader hears only of its own writes, and of a page that someone has deleted. One that has lost the Lease gives up what it did not save. */
  load({ items, removedIds }: HistoryUpdate, { leading }: { leading: boolean }): void {
    for (const item of items) this.#unconfirmed.delete(idOf(item));
    if (leading) {
      for (const lost of removedIds.flatMap((id) => this.#items.get(id) ?? [])) this.pages.markUnsaved(lost.page);
      return;
    }
    const superseded = items.some((item) => !this.#items.has(idOf(item))) ? [...this.#unconfirmed] : [];
    for (const id of [...removedIds, ...superseded]) this.#remove(id);
    for (const item of items) this.#put(item);
  }

  save(): HistoryState {
    const { items, last } = this;
    return { items, unconfirmed: [...this.#unconfirmed], pages: this.pages.save(), last, bytesAdded: this.#bytesAdded };
  }

  restore({ items, unconfirmed, pages, last, bytesAdded }: HistoryState): void {
    for (const item of items) this.#put(item);
    this.#unconfirmed = new Set(unconfirmed);
    this.pages.restore(pages);
    this.#last = last;
    this.#bytesAdded = bytesAdded;
  }

  /** The newest change that need not be kept. */
  #horizon(beginning: Mark, now: number): HistoryItem | undefined {
    const newestFirst = this.items
      .filter(({ number }) => number > beginning.number)
      .sort((a, b) => b.number - a.number);
    let bytes = 0;
    return newestFirst.find((item, newer) => {
      bytes += bytesIn(item);
      return bytes > KEPT.bytes || (newer >= KEPT.changes && item.at <= now - KEPT.ms);
    });
  }

  #add(fields: Omit<Version, 'page'> | Omit<Mark, 'page'>): void {
    const item = { ...fields, page: this.pages.place(fields) };
    this.#put(item);
    this.#unconfirmed.add(idOf(item));
    this.pages.markUnsaved(item.page);
    this.#bytesAdded += bytesIn(item);
  }

  #discard(item: HistoryItem): void {
    this.#remove(idOf(item));
    this.pages.markUnsaved(item.page);
  }

  #put(item: HistoryItem): void {
    const known = this.#items.get(idOf(item));
    if (known) this.pages.count(known, -1);
    this.pages.count(item, 1);
    this.#items.set(idOf(item), item);
    if (item.number >= this.#last.number) this.#last = { number: item.number, at: Math.max(item.at, this.#last.at) };
    if ('reason' in item) {
      if (item.number >= (this.#marks.get(item.reason)?.number ?? 0)) this.#marks.set(item.reason, item);
      return;
    }
    const others = this.versionsOf(item.key).filter((version) => version !== known);
    this.#versions.set(
      item.key,
      [...others, item].sort((a, b) => a.number - b.number),
    );
  }

  #remove(id: string): void {
    const item = this.#items.get(id);
    if (!item) return;
    this.#items.delete(id);
    this.#unconfirmed.delete(id);
    this.pages.count(item, -1);
    if ('reason' in item) {
      if (this.#marks.get(item.reason) === item) this.#marks.delete(item.reason);
      return;
    }
    const others = this.versionsOf(item.key).filter((version) => version !== item);
    if (others.length > 0) this.#versions.set(item.key, others);
    else this.#versions.delete(item.key);
  }
}
