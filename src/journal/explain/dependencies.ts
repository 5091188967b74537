import type { Compiler } from '../../machines/compiler.ts';
import type { Cell } from '../../model/derive/index.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isKind } from '../../model/kinds.ts';
import { compareText } from '../../model/order.ts';
import type { Dependency } from './types.ts';

const MOST_CELLS = 2_000;
const MOST_DEPENDENCIES = 100;

function isObjectKey(key: string): key is ObjectKey {
  return /^\w+\/[^/\s]*\/[^/\s#]+$/.test(key) && isKind(parseKey(key as ObjectKey).kind);
}

/** Visits each cell once, and goes on to those that `next` gives. */
function explore(start: readonly Cell[], next: (cell: Cell) => readonly Cell[]): Cell[] {
  const idOf = ({ family, key }: Cell): string => `${family}\0${key}`;
  const seen = new Map(start.map((cell) => [idOf(cell), cell]));
  for (const cell of seen.values()) {
    if (seen.size < MOST_CELLS) for (const found of next(cell)) seen.set(idOf(found), found);
  }
  return [...seen.values()];
}

/** The objects that the derivations of one object read, whether or not they exist. */
function readBy({ graph }: Compiler, key: ObjectKey): Set<ObjectKey> {
  const own = graph.familyNames.map((family) => ({ family, key }));
  const isOther = (cell: Cell): boolean => cell.key !== key && isObjectKey(cell.key);
  const read = explore(own, (cell) => (isOther(cell) ? [] : graph.neighbours(cell, 'reads')));
  return new Set(read.filter(isOther).map((cell) => cell.key as ObjectKey));
}

/** Nearest first. `also` names objects that are known to have shaped its entities. */
export function dependenciesOf(compiler: Compiler, key: ObjectKey, also: readonly ObjectKey[]): Dependency[] {
  const via = new Map<ObjectKey, ObjectKey>([[key, key]]);
  for (const dependant of via.keys()) {
    if (via.size > MOST_DEPENDENCIES) break;
    for (const needed of [...readBy(compiler, dependant)].sort(compareText))
      if (!via.has(needed)) via.set(needed, dependant);
  }
  for (const needed of also) if (!via.has(needed)) via.set(needed, key);

  const all = [...via].slice(1, MOST_DEPENDENCIES + 1).map(([needed, dependant]): Dependency => {
    const state = compiler.store.get(needed) ? (compiler.overlay.hold(needed)?.state ?? 'present') : 'missing';
    return { key: needed, ...(dependant !== key && { via: dependant }), state };
  });
  // A plugin's name is looked up under two kinds, and only one has to exist.
  const isOtherLookUp = ({ key: needed, state }: Dependency): boolean =>
    state === 'missing' && parseKey(needed).kind === 'KongClusterPlugin';
  return all.filter((dependency) => !isOtherLookUp(dependency));
}

/** Whether any derivation has asked for the object. */
export function isRead({ graph }: Compiler, key: ObjectKey): boolean {
  return graph.neighbours({ family: parseKey(key).kind, key }, 'readers').length > 0;
}
