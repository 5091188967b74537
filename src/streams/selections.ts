import { dequal } from 'dequal';
import { defer, mergeMap, type OperatorFunction } from 'rxjs';
import { pausedBecause } from '../model/brake.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import type { WatchEvent } from './watch-event.ts';

/**
 * For a watch on few objects: what they add up to, after each whole list and each change to the sum. Only what `read`
 * makes of an object is kept.
 */
export function summarise<Part, Sum>(
  read: (raw: RawObject) => Part,
  sum: (parts: Part[], before?: Sum) => Sum,
): OperatorFunction<WatchEvent, Sum> {
  return (events) =>
    defer(() => {
      let known: Map<string, Part> | undefined;
      let listing: Map<string, Part> | undefined;
      let last: Sum | undefined;

      function note(into: Map<string, Part> | undefined, raw: RawObject, deleted = false): void {
        const key = `${raw.metadata.namespace}/${raw.metadata.name}`;
        if (deleted) into?.delete(key);
        else into?.set(key, read(raw));
      }

      function take(event: WatchEvent): Sum[] {
        if (event.type === 'list-started') listing = new Map();
        if (event.type === 'page') for (const raw of event.items) note(listing, raw);
        if (event.type === 'list-finished') [known, listing] = [listing ?? known, undefined];
        if (event.type === 'event') {
          for (const into of [known, listing]) note(into, event.object, event.action === 'DELETED');
        }
        if (!known) return [];
        const before = last;
        last = sum([...known.values()], before);
        return event.type === 'list-finished' || !dequal(before, last) ? [last] : [];
      }

      return events.pipe(mergeMap(take));
    });
}

/** For a watch on one name: that object, or `undefined` when there is none. */
export function soleObject(): OperatorFunction<WatchEvent, RawObject | undefined> {
  return summarise(
    (raw) => raw,
    ([object]) => object,
  );
}

/** The names of the pods with the annotation that says to leave them alone, sorted. */
export function podsLeftAlone(): OperatorFunction<WatchEvent, readonly string[]> {
  return summarise(
    ({ metadata }) => (pausedBecause(metadata['annotations']) ? [metadata.name] : []),
    (names) => names.flat().sort(),
  );
}
