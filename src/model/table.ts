import { compareText } from './order.ts';

export interface Keyed {
  readonly key: string;
}

export type Shard<V> = readonly V[];

/**
 * An immutable map that shares what did not change, so that keeping, comparing or serialising a revision costs what
 * changed in it. Its order depends on the keys alone.
 */
export type Table<V extends Keyed> = readonly Shard<V>[];

const SHARD_COUNT = 256;

export const EMPTY_TABLE: Table<never> = Array.from({ length: SHARD_COUNT }, () => []);

function shardOf(key: string): number {
  let fnv = 0x811c9dc5;
  for (let i = 0; i < key.length; i++) fnv = Math.imul(fnv ^ key.charCodeAt(i), 0x01000193);
  return (fnv >>> 16) % SHARD_COUNT;
}

export function lookUp<V extends Keyed>(table: Table<V>, key: string): V | undefined {
  return table[shardOf(key)]?.find((row) => row.key === key);
}

/** `undefined` removes a key. When nothing differs, the same table comes back. */
export function withChanges<V extends Keyed>(
  table: Table<V>,
  changes: Iterable<readonly [string, V | undefined]>,
  same: (a: V | undefined, b: V | undefined) => boolean = Object.is,
): Table<V> {
  const edited = new Map<number, Map<string, V>>();
  for (const [key, row] of changes) {
    const position = shardOf(key);
    let rows = edited.get(position);
    if (same(rows ? rows.get(key) : lookUp(table, key), row)) continue;
    if (!rows) edited.set(position, (rows = new Map(table[position]?.map((kept) => [kept.key, kept]))));
    if (row) rows.set(key, row);
    else rows.delete(key);
  }
  if (edited.size === 0) return table;
  return table.map((shard, position) => {
    const rows = edited.get(position);
    return rows ? [...rows.values()].sort((a, b) => compareText(a.key, b.key)) : shard;
  });
}

export interface Difference<V> {
  readonly key: string;
  readonly before: V | undefined;
  readonly after: V | undefined;
}

export function differences<V extends Keyed>(
  before: Table<V>,
  after: Table<V>,
  same: (a: V, b: V) => boolean,
): Difference<V>[] {
  const found: Difference<V>[] = [];
  after.forEach((shard, position) => {
    if (shard === before[position]) return;
    const earlier = new Map(before[position]?.map((row) => [row.key, row]));
    for (const row of shard) {
      const old = earlier.get(row.key);
      earlier.delete(row.key);
      if (!old || (old !== row && !same(old, row))) found.push({ key: row.key, before: old, after: row });
    }
    for (const [key, old] of earlier) found.push({ key, before: old, after: undefined });
  });
  return found;
}

/** What `withChanges` needs to make `after` of `before`. */
export function changesBetween<V extends Keyed>(
  before: Table<V>,
  after: Table<V>,
  same: (a: V, b: V) => boolean,
): [string, V | undefined][] {
  return differences(before, after, same).map(({ key, after: row }) => [key, row]);
}

export function sameTable<V extends Keyed>(a: Table<V>, b: Table<V>, same: (a: V, b: V) => boolean): boolean {
  const sameShard = (shard: Shard<V>, other: Shard<V> | undefined): boolean =>
    shard === other || (shard.length === other?.length && shard.every((row, i) => same(row, other[i] as V)));
  return a === b || a.every((shard, position) => sameShard(shard, b[position]));
}
