import type { Listing } from '../api.ts';

/** No answer grows with the cluster. */
export function firstOf<T>(all: readonly T[], most: number): Listing<T> {
  return { total: all.length, items: all.slice(0, most) };
}
