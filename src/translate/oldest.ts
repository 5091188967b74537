import { Derivations } from '../model/derive/index.ts';
import type { Collection } from '../model/derive/index.ts';
import { keyOf } from '../model/keys.ts';
import type { ObjectKey, ObjectName } from '../model/keys.ts';
import { compareAge } from '../model/order.ts';
import type { Aged } from '../model/order.ts';

/** An object's key, and what orders it in a conflict. */
export interface KeyedAge extends Aged {
  readonly key: ObjectKey;
}

export function ageOf(object: ObjectName & Aged): KeyedAge {
  return { key: keyOf(object), namespace: object.namespace, name: object.name, createdAt: object.createdAt };
}

type Compare<C> = (a: C, b: C) => number;

/** The winner of a conflict. Pass `compare` when something counts before age. */
export function oldest<C extends Aged>(candidates: readonly C[] = [], compare: Compare<C> = compareAge): C | undefined {
  return candidates.length > 1 ? candidates.reduce((a, b) => (compare(b, a) < 0 ? b : a)) : candidates[0];
}

/** Tracked reads of who gets a name that only one object may have. */
export interface Winners<C> {
  readonly winnerOf: (name: string) => C | undefined;
  /** Whether the name goes to another object of the same kind. */
  readonly isTaken: (name: string, self: Aged) => boolean;
}

/** Declares an index of the names that each member wants. The oldest candidate gets each name. */
export function oldestWins<S, C extends Aged>(
  graph: Derivations,
  derivation: string,
  over: Collection<S>,
  namesOf: (member: S) => readonly (readonly [name: string, candidate: C])[],
  compare?: Compare<C>,
): Winners<C> {
  const candidates = graph.index(derivation, over, namesOf);
  const winnerOf = (name: string): C | undefined => oldest(candidates.get(name), compare);
  function isTaken(name: string, self: Aged): boolean {
    const winner = winnerOf(name) ?? self;
    return winner.namespace !== self.namespace || winner.name !== self.name;
  }
  return { winnerOf, isTaken };
}
