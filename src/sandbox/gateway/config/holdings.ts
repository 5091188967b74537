import type { EntityChange } from '../../../model/companion.ts';
import { groupBy } from '../../../model/group.ts';
import type { Attributes } from './entity.ts';
import { TABLES, type Config } from './schemas.ts';

/** What a node holds, as the changes that would give it to an empty one. */
export type Holdings = readonly EntityChange[];

/** A configuration that was posted whole has no digests of its entities, so each is left empty. */
export function holdingsOf(config: Config): Holdings {
  return TABLES.flatMap((section) =>
    config[section].map((entity) => ({ section, id: entity.id, digest: '', entity: entity as EntityChange['entity'] })),
  );
}

export function withChanges(holdings: Holdings, changes: readonly EntityChange[]): Holdings {
  const byKey = new Map([...holdings, ...changes].map((change) => [`${change.section}/${change.id}`, change]));
  return [...byKey.values()].filter(({ entity }) => entity !== undefined);
}

function bySection<T>(holdings: Holdings, read: (held: Holdings) => T): Record<string, T> {
  const sections = [...groupBy(holdings, ({ section }) => section)];
  return Object.fromEntries(sections.map(([section, held]) => [section, read(held)]));
}

export function documentOf(holdings: Holdings): Attributes {
  return { _format_version: '3.0', ...bySection(holdings, (held) => held.map(({ entity }) => entity)) };
}

export function inventoryOf(holdings: Holdings, hash: string): Attributes {
  const digests = bySection(holdings, (held) => Object.fromEntries(held.map(({ id, digest }) => [id, digest])));
  return { hash, digests };
}
