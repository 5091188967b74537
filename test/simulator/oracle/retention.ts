import { demandOf, type History, type Version } from './history.ts';
import type { Sighting } from './sightings.ts';

/** With `--fallback=exclude`, nothing broken is stood in for by an earlier version. */
export function wronglyRetained(history: History, { route, path, by, backend }: Sighting): string | undefined {
  const now = history.of('HTTPRoute', route).at(-1);
  if (!backend || by?.name !== route) return undefined;
  const sound = by === now && !now.flaw && history.flawsOf(demandOf(now, path)?.plugins ?? []).length === 0;
  return sound ? undefined : 'with --fallback=exclude nothing broken is served';
}

/** The first row of the fallback table, in the cases that leave no doubt. */
export function wronglyClosed(history: History, { route, path, by, backend }: Sighting): string | undefined {
  const versions = history.of('HTTPRoute', route);
  const place = versions.findLastIndex(({ flaw }) => !flaw);
  const good = versions[place];
  const programmedAt = good && history.programmedAt(good);
  if (!good || programmedAt === undefined || !demandOf(good, path) || (backend && by?.name === route)) return undefined;

  const asksNoMore = ({ flaw, rules }: Version): boolean =>
    flaw !== 'deleted' &&
    rules.every(({ plugins }) => plugins.every((plugin) => good.rules.every((rule) => rule.plugins.includes(plugin))));
  const brokeOnlyLater = ({ flaw, resourceVersion }: Version): boolean =>
    !flaw || (flaw !== 'deleted' && resourceVersion > programmedAt);
  const clear = versions.slice(place + 1).every(asksNoMore) && history.neededBy(good).every(brokeOnlyLater);
  return clear ? `edit ${good.edit} was served, and should be retained` : undefined;
}
