import type { Listing, Page } from '../api.ts';

/** No answer grows with the cluster. */
export function firstOf<T>(all: readonly T[], most: number): Listing<T> {
  return { total: all.length, items: all.slice(0, most) };
}

/** Pages count from 0. One beyond the end gives the last, since a list may shrink while it is being read. */
export function pageOf<T>(all: readonly T[], size: number, wanted = 0): Page<T> {
  const page = Math.max(0, Math.min(wanted, Math.ceil(all.length / size) - 1));
  return { total: all.length, items: all.slice(page * size, (page + 1) * size), page, size };
}
