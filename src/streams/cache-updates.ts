import { connect, filter, finalize, map, merge, switchMap, take, tap } from 'rxjs';
import type { Observable, OperatorFunction } from 'rxjs';
import type { Outcome } from '../model/failure.ts';
import type { ListEvent, RawObject, WatchEvent } from '../model/ports/cluster.ts';
import type { Vault } from './vault.ts';

/** The events of one watch over its whole life: its lists, its connections, and for Secrets its fetches. */
export type FeedEvent =
  | { readonly type: 'listing' }
  | ListEvent
  | WatchEvent
  | { readonly type: 'fetched'; readonly result: Outcome; readonly secret?: RawObject };

export type CacheUpdate<Key, Item> =
  | { readonly type: 'replace'; readonly items: Map<Key, Item> }
  | { readonly type: 'set'; readonly key: Key; readonly item: Item }
  | { readonly type: 'delete'; readonly key: Key };

interface ItemReader<Key, Item> {
  readonly keyOf: (raw: RawObject) => Key;
  /** Runs as each page arrives, so that raw objects do not pile up during a list. */
  readonly read: (raw: RawObject) => Item;
  /** Given when items hold handles. Theirs are pinned while a list lasts, which may be longer than several prunes. */
  readonly vault?: Vault;
}

/** Gives one update for each whole list and each change. A list that fails gives none, and an absent kind is empty. */
export function cacheUpdates<Key, Item>({
  keyOf,
  read,
  vault,
}: ItemReader<Key, Item>): OperatorFunction<FeedEvent, CacheUpdate<Key, Item>> {
  function wholeList(events: Observable<FeedEvent>): Observable<CacheUpdate<Key, Item>> {
    const items = new Map<Key, Item>();
    const unpin = vault?.pin(() => [...items.values()]);
    return events.pipe(
      tap((event) => {
        if (event.type === 'page') for (const raw of event.items) items.set(keyOf(raw), read(raw));
      }),
      filter((event) => event.type === 'listed'),
      take(1),
      filter(({ result }) => result.ok || result.reason === 'absent'),
      map(({ result }) => ({ type: 'replace', items: result.ok ? items : new Map<Key, Item>() }) as const),
      finalize(() => unpin?.()),
    );
  }

  return connect((events) =>
    merge(
      events.pipe(
        filter(({ type }) => type === 'listing'),
        switchMap(() => wholeList(events)),
      ),
      events.pipe(
        filter((event) => 'object' in event),
        map(({ type, object }): CacheUpdate<Key, Item> => {
          const key = keyOf(object);
          return type === 'DELETED' ? { type: 'delete', key } : { type: 'set', key, item: read(object) };
        }),
      ),
    ),
  );
}
