import { Derivations } from '../model/derive/index.ts';
import type { Collection } from '../model/derive/index.ts';

// Indexes for which a change costs the same however many members share a key.

/** The keys that at least one member names. Readers rerun only when a key gains its first member or loses its last. */
export function presence<S>(
  graph: Derivations,
  name: string,
  over: Collection<S> | readonly Collection<S>[],
  keysOf: (member: S) => readonly string[],
): Collection<true> {
  return graph.each(name, graph.tally(`${name}.count`, over, keysOf), (): true => true);
}

/** Like `graph.index`, but equal entries are listed once. They are compared, and ordered, as JSON. */
export function distinctIndex<S, E>(
  graph: Derivations,
  name: string,
  over: Collection<S> | readonly Collection<S>[],
  entriesOf: (member: S) => readonly (readonly [group: string, entry: E])[],
): Collection<readonly E[]> {
  const counts = graph.tally(`${name}.count`, over, (member) => entriesOf(member).map((pair) => JSON.stringify(pair)));
  return graph.index(name, counts, (_, pair) => [JSON.parse(pair) as [string, E]]);
}
