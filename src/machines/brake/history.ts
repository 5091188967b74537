import { idOf, sameVersion } from '../../model/history.ts';
import type { HistoryItem, HistoryUpdate, Mark, Version } from '../../model/history.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { Pages } from './pages.ts';
import type { PagesState } from './pages.ts';

/** The last `fewest` changes are kept, and those of the last hour up to `most`. */
const KEPT = { fewest: 1000, most: 10_000, ms: 3_600_000 };
/** Pruning reads every item, so it waits for this many changes. */
const PRUNE_EVERY = 100;
const BEGINNING = '';

export interface HistoryState {
  readonly items: readonly HistoryItem[];
  readonly unconfirmed: readonly string[];
  readonly pages: PagesState;
  readonly last: { readonly number: number; readonly at: number };
  readonly prunedAt: number;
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
  #prunedAt = 0;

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

  asOf(key: ObjectKey, number: number): Version | undefined {
    return this.versionsOf(key).findLast((version) => version.number <= number);
  }

  /** The version that the leader gave the fleets. */
  inEffect(key: ObjectKey): Version | undefined {
    return this.versionsOf(key).findLast(({ paused }) => !paused);
  }

  markOf(reason: string): Mark | undefined {
    return this.#marks.get(reason);
  }

  isSaved(item: HistoryItem): boolean {
    return !this.#unconfirmed.has(idOf(item));
  }

  /** Without `at`, the object was there before the history began. */
  record(key: ObjectKey, object: ClusterObject | undefined, at: number | undefined): void {
    const numbered = at === undefined ? { number: 0, at: 0 } : { number: this.#last.number + 1, at };
    this.#add({ ...numbered, key, ...(object && { object }) });
  }

  amend(version: Version, fields: Partial<Pick<Version, 'object' | 'servedAt' | 'paused'>>): void {
    this.#put({ ...version, ...fields });
    this.pages.markUnsaved(version.page);
  }

  setInEffect(key: ObjectKey, object: ClusterObject | undefined): void {
    const versions = this.versionsOf(key);
    const place = versions.findLastIndex((version) => sameVersion(version.object, object));
    if (place < 0 && object) return;
    versions.forEach((version, i) => {
      const paused = i > place || undefined;
      if (i >= place && version.paused !== paused) this.amend(version, { paused });
    });
  }

  /** Has the last version use the live object, so that the history adds no copy of it. */
  share(key: ObjectKey, object: ClusterObject | undefined): void {
    const version = this.versionsOf(key).at(-1);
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
    for (const mark of this.#marks.values())
      if (mark.reason !== BEGINNING && !reasons.includes(mark.reason)) this.#discard(mark);
  }

  /** Drops the oldest versions, but none that is in effect, or was at one of the `needed` numbers. */
  prune(now: number, needed: readonly number[]): void {
    const { beginning, last } = this;
    if (!beginning || last.number < this.#prunedAt + PRUNE_EVERY) return;
    this.#prunedAt = last.number;
    const mayGo = ({ number, at }: HistoryItem): boolean =>
      number <= last.number - KEPT.most || (number <= last.number - KEPT.fewest && at <= now - KEPT.ms);
    const newest = this.items.filter(mayGo).reduce((a, b) => (b.number > a.number ? b : a), beginning);
    if (newest === beginning) return;

    for (const [key, versions] of this.#versions) {
      const kept = [this.inEffect(key), ...[newest.number, ...needed].map((number) => this.asOf(key, number))];
      // A deletion goes only once the versions before it have, or a crash between two saves could undo it.
      const isSpent = (version: Version, place: number): boolean =>
        !kept.includes(version) || (place === 0 && !version.object);
      for (const version of versions.filter((one, place) => one.number <= newest.number && isSpent(one, place)))
        this.#discard(version);
    }
    this.#discard(beginning);
    this.#add({ number: newest.number, at: newest.at, reason: BEGINNING });
  }

  /** A leader hears only of its own writes. One that has lost the Lease gives up what it did not save. */
  load({ items, removedIds }: HistoryUpdate, { leading }: { leading: boolean }): void {
    for (const item of items) this.#unconfirmed.delete(idOf(item));
    if (leading) return;
    const superseded = items.some((item) => !this.#items.has(idOf(item))) ? [...this.#unconfirmed] : [];
    for (const id of [...removedIds, ...superseded]) this.#remove(id);
    for (const item of items) this.#put(item);
  }

  save(): HistoryState {
    const { items, last } = this;
    return { items, unconfirmed: [...this.#unconfirmed], pages: this.pages.save(), last, prunedAt: this.#prunedAt };
  }

  restore({ items, unconfirmed, pages, last, prunedAt }: HistoryState): void {
    for (const item of items) this.#put(item);
    this.#unconfirmed = new Set(unconfirmed);
    this.pages.restore(pages);
    this.#last = last;
    this.#prunedAt = prunedAt;
  }

  #add(fields: Omit<Version, 'page'> | Omit<Mark, 'page'>): void {
    const item = { ...fields, page: this.pages.place(fields) };
    this.#put(item);
    this.#unconfirmed.add(idOf(item));
    this.pages.markUnsaved(item.page);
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
