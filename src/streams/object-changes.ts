import { defer, finalize, mergeMap, type OperatorFunction } from 'rxjs';
import type { Change } from '../model/changes.ts';
import type { Vault } from './vault.ts';
import type { WatchEvent } from './watch-event.ts';
import { WatchedObjects } from './watched-objects.ts';

/**
 * Turns watch events into batches of changes, each to be applied in order. A finished list always gives one batch,
 * even an empty one; any other event gives a batch only when it has news.
 */
export function objectChanges(vault: Vault): OperatorFunction<WatchEvent, readonly Change[]> {
  return (events) =>
    defer(() => {
      const watches = new Map<string, WatchedObjects>();
      // A slow list may outlast any number of prunes.
      const release = vault.pin(() => [...watches.values()].map((watch) => watch.pending));
      return events.pipe(
        mergeMap((event) => {
          const watch = watches.get(event.watch) ?? new WatchedObjects(vault);
          watches.set(event.watch, watch);
          const changes = watch.take(event);
          return changes.length > 0 || event.type === 'list-finished' ? [changes] : [];
        }),
        finalize(release),
      );
    });
}
