import { lineage, type History, type Version } from './history.ts';
import { canSay, reaches, sameRequests, takes } from './matches.ts';
import type { Reading } from './reading.ts';
import type { Sighting } from './sightings.ts';

/** With `--fallback=exclude`, nothing broken is stood in for by an earlier version. */
export function wronglyRetained(_: History, present: Reading, { probe, by, backend }: Sighting): string | undefined {
  if (!backend || !by) return undefined;
  const rules = by.matches.filter((match) => takes(match, probe) && match.backend === backend);
  const sound = rules.some((match) => present.partsOf(present.demandOf(by, match).plugins).every(({ flaw }) => !flaw));
  return sound && by === present.get(by.key) && !by.flaw
    ? undefined
    : 'with --fallback=exclude nothing broken is served';
}

/** The first row of the fallback table, in the cases that leave no doubt. */
export function wronglyClosed(
  history: History,
  present: Reading,
  { probe, by, backend }: Sighting,
): string | undefined {
  if (backend || !by) return undefined;
  const versions = lineage(present.get(by.key));
  const place = versions.findIndex(({ flaw }) => !flaw);
  const good = versions[place];
  const programmedAt = good && history.programmedAt(good);
  if (!good || programmedAt === undefined || !good.matches.some((match) => takes(match, probe))) return undefined;

  const since = versions.slice(0, place + 1);
  const backends = since.flatMap(({ matches }) => matches.map((match) => match.backend));
  const servicesAlike = history.versions.every(
    (it) => it.kind !== 'Service' || !backends.includes(it.name) || !it.previous,
  );
  const asksNoMore = ({ flaw, matches }: Version): boolean =>
    flaw !== 'deleted' &&
    matches.every(
      (match) =>
        canSay('', match) && match.plugins.every((name) => good.matches.every(({ plugins }) => plugins.includes(name))),
    );
  // A guarded match that only a later version has is closed, and one that needs another host or method ends retention.
  const addsGuarded = (later: Version): boolean =>
    later.matches.some((match) => {
      const isNew = !good.matches.some((old) => sameRequests(old, match));
      const fits = good.matches.some(
        ({ host, methods }) => host === match.host && (later.kind === 'HTTPRoute' || !methods),
      );
      return isNew && present.demandOf(later, match).guards.length > 0 && (reaches(match, probe) || !fits);
    });
  const brokeOnlyLater = ({ flaw, resourceVersion }: Version): boolean =>
    !flaw || (flaw !== 'deleted' && resourceVersion > programmedAt);
  // A match that another route hid was never served, nor were its plugins judged.
  const wasHidden = history.versions.some(
    ({ key, matches }) =>
      key !== good.key &&
      matches.some((it) => good.matches.some((own) => it.host === own.host && it.path === own.path)),
  );
  // What a rollback took out of service does not come back to stand in for a broken edit.
  const wasRolledBack = since.some((it) => (history.rolledBack.get(it) ?? good.edit) !== good.edit);
  const clear =
    !wasRolledBack &&
    !wasHidden &&
    servicesAlike &&
    good.matches.every((match) => canSay('', match)) &&
    versions.slice(0, place).every((later) => asksNoMore(later) && !addsGuarded(later)) &&
    present.neededBy(good).flatMap(lineage).every(brokeOnlyLater);
  return clear ? `edit ${good.edit} was served, and should be retained` : undefined;
}
