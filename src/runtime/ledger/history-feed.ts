import { defer, mergeMap, type OperatorFunction } from 'rxjs';
import { idOf, keysIn, pageName } from '../../model/history.ts';
import type { HistoryItem } from '../../model/history.ts';
import type { InputEvent } from '../../model/inputs.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { Json } from '../../model/sealed.ts';
import type { Place } from '../../model/settings.ts';
import { cacheUpdates, resealDeep, type FeedEvent, type Vault } from '../../streams/index.ts';
import type { LedgerStore } from './store.ts';

/** What may change in an item once it has been saved. */
function amendmentsOf(item: HistoryItem): string {
  return 'key' in item ? [item.servedAt, keysIn(item.object)].join() : '';
}

/** From the events of Lockstep's own Secrets to the items of the history that are new to the core. */
export function historyInputs(
  place: Place,
  ledger: LedgerStore,
  vault: Vault,
): OperatorFunction<FeedEvent, InputEvent> {
  return (events) =>
    defer(() => {
      /** By page and id. */
      const known = new Map<number, ReadonlyMap<string, string>>();

      function update(name: string, raw: RawObject | undefined): InputEvent[] {
        const page = Number(name.slice(place.name.length + 1));
        if (pageName(place, page) !== name) return [];
        const all = (raw ? ledger.readPage(raw) : []).map((item) => ({ ...(item as object), page }) as HistoryItem);
        const [before, now] = [known.get(page), new Map(all.map((item) => [idOf(item), amendmentsOf(item)]))];
        known.set(page, now);
        const news = all.filter((item) => before?.get(idOf(item)) !== now.get(idOf(item)));
        const removedIds = [...(before?.keys() ?? [])].filter((id) => !now.has(id));
        const items = resealDeep(news as unknown as Json, vault) as HistoryItem[];
        const saved = raw && ledger.readPause(raw);
        return [
          ...(saved ? [{ type: 'saved-pause', saved } as const] : []),
          ...(items.length + removedIds.length > 0 ? [{ type: 'history', items, removedIds } as const] : []),
        ];
      }

      return events.pipe(
        cacheUpdates({ keyOf: ({ metadata }) => metadata.name, read: (raw) => raw }),
        mergeMap((change) => {
          if (change.type !== 'replace') return update(change.key, change.type === 'set' ? change.item : undefined);
          const names = new Set([...[...known.keys()].map((page) => pageName(place, page)), ...change.items.keys()]);
          return [...names].flatMap((name) => update(name, change.items.get(name)));
        }),
      );
    });
}
