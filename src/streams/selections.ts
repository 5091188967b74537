import { dequal } from 'dequal';
import { distinctUntilChanged, map, pipe, scan, skipWhile, type OperatorFunction } from 'rxjs';
import { pausedBecause } from '../model/brake.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { cacheUpdates, type CacheUpdate, type FeedEvent } from './cache-updates.ts';

interface Summary<Part, Sum> {
  readonly parts: Map<string, Part>;
  readonly sum: Sum;
  readonly justListed: boolean;
}

/**
 * For a watch on few objects. Emits their `sum` after each whole list, and whenever it changes. Only what `read` makes
 * of an object is kept.
 */
export function summarise<Part, Sum>(
  read: (raw: RawObject) => Part,
  sum: (parts: Part[], before?: Sum) => Sum,
): OperatorFunction<FeedEvent, Sum> {
  return pipe(
    cacheUpdates({ keyOf: ({ metadata }) => `${metadata.namespace}/${metadata.name}`, read }),
    skipWhile(({ type }) => type !== 'replace'),
    scan<CacheUpdate<string, Part>, Summary<Part, Sum>, undefined>((before, update) => {
      const parts = update.type === 'replace' ? update.items : (before?.parts ?? new Map<string, Part>());
      if (update.type === 'set') parts.set(update.key, update.item);
      if (update.type === 'delete') parts.delete(update.key);
      return { parts, sum: sum([...parts.values()], before?.sum), justListed: update.type === 'replace' };
    }, undefined),
    distinctUntilChanged((before, now) => !now.justListed && dequal(before.sum, now.sum)),
    map((summary) => summary.sum),
  );
}

/** For a watch on one name: that object, or `undefined` when there is none. */
export function soleObject(): OperatorFunction<FeedEvent, RawObject | undefined> {
  return summarise(
    (raw) => raw,
    ([object]) => object,
  );
}

/** The names of the pods with the annotation that says to leave them alone, sorted. */
export function podsLeftAlone(): OperatorFunction<FeedEvent, readonly string[]> {
  return summarise(
    ({ metadata }) => (pausedBecause(metadata['annotations']) ? [metadata.name] : []),
    (names) => names.flat().sort(),
  );
}
