import type { HistoryItem } from '../../model/history.ts';
import { sizeOf } from '../../model/sealed.ts';
import type { SealedJson } from '../../model/sealed.ts';

/** Before compression. A change rewrites one page, so this bounds what it costs. */
const PAGE_BYTES = 128 * 1024;

export interface PagesState {
  readonly current: number;
  readonly unsaved: readonly number[];
  readonly hasNews: boolean;
}

export const bytesIn = (item: object): number => sizeOf(item as SealedJson);

/** Shares the history out among Secrets. Items fill one page after another, and a page that has emptied is used again. */
export class Pages {
  readonly #bytes = new Map<number, number>();
  #unsaved = new Set<number>();
  #current = 0;
  #hasNews = false;

  get hasUnsaved(): boolean {
    return this.#unsaved.size > 0;
  }

  /** The page for a new item. */
  place(item: object): number {
    const used = (page: number): number => this.#bytes.get(page) ?? 0;
    if (used(this.#current) > 0 && used(this.#current) + bytesIn(item) > PAGE_BYTES) {
      this.#current = 0;
      while (used(this.#current) > 0 && used(this.#current) + bytesIn(item) > PAGE_BYTES / 2) this.#current++;
    }
    return this.#current;
  }

  count(item: HistoryItem, sign: 1 | -1): void {
    this.#bytes.set(item.page, (this.#bytes.get(item.page) ?? 0) + sign * bytesIn(item));
  }

  markUnsaved(page: number): void {
    this.#unsaved.add(page);
    this.#hasNews = true;
  }

  /** For a save that did not succeed. */
  putBack(page: number): void {
    this.#unsaved = new Set([page, ...this.#unsaved]);
  }

  /** Whether there is something to save, and a page has changed since this was last asked. */
  takeNews(): boolean {
    const hasNews = this.#hasNews;
    this.#hasNews = false;
    return hasNews && this.hasUnsaved;
  }

  /** The newest items are saved last, so that a crash leaves a history that once was whole. */
  takeUnsaved(): number {
    const page = [...this.#unsaved].find((one) => one !== this.#current) ?? this.#current;
    this.#unsaved.delete(page);
    return page;
  }

  save(): PagesState {
    return { current: this.#current, unsaved: [...this.#unsaved], hasNews: this.#hasNews };
  }

  restore({ current, unsaved, hasNews }: PagesState): void {
    this.#hasNews = hasNews;
    this.#current = current;
    this.#unsaved = new Set(unsaved);
  }
}
