import { EachFamily, GroupFamily, listByMember, MemoFamily, SourceFamily } from './families.ts';
import type { Grouping, Placement } from './families.ts';
import { isRead, Tracker } from './tracker.ts';
import type { TrackedFamily } from './tracker.ts';
import type { Cell, Collection, Memo, Observed, Source } from './types.ts';

export type * from './types.ts';

type OneOrMany<T> = T | readonly T[];

function many<T extends object>(value: OneOrMany<T>): readonly T[] {
  return Array.isArray(value) ? value : [value as T];
}

/**
 * Keyed, memoised derivations. What a derivation reads makes its edges, so none can be forgotten, and a result equal
 * to the last one wakes nobody. Values are plain data, compared deeply. A derivation may read only families declared
 * before its own, which rules out cycles and lets one pass bring everything up to date.
 */
export class Derivations {
  readonly #tracker = new Tracker();
  readonly #families = new Map<string, TrackedFamily & { refresh(key: string): void }>();
  readonly #effortFor: (member: unknown) => number;

  /** `effortFor` says what deriving from a member takes beyond its reads, in reads' worth. */
  constructor(effortFor: (member: unknown) => number = () => 0) {
    this.#effortFor = effortFor;
  }

  source<V>(name: string): Source<V> {
    return this.#declare(name, (place) => new SourceFamily<V>(place));
  }

  /** Computed on demand. A throw reaches whoever reads it. */
  memo<V>(name: string, compute: (key: string) => V): Memo<V> {
    return this.#declare(name, (place) => new MemoFamily(place, compute));
  }

  /** One value, or none, for each key of `over`. Several collections must not share keys. */
  each<S, V>(
    name: string,
    over: OneOrMany<Collection<S>>,
    compute: (member: S, key: string) => V | undefined,
  ): Collection<V> {
    return this.#declare(name, (place) => new EachFamily(place, many(over), compute, this.#effortFor));
  }

  /** Each group's entries, in the order of their members' keys. `grouping` must read nothing but its arguments. */
  index<S, E>(name: string, over: OneOrMany<Observed<S>>, grouping: Grouping<S, E>): Collection<readonly E[]> {
    return this.#declare(name, (place) => new GroupFamily(place, many(over), grouping, listByMember));
  }

  /** How many members name each group. Unlike an index, a change costs the same however large the group is. */
  tally<S>(
    name: string,
    over: OneOrMany<Observed<S>>,
    groupsOf: (member: S, key: string) => readonly string[],
  ): Collection<number> {
    const grouping: Grouping<S, true> = (member, key) => groupsOf(member, key).map((group) => [group, true]);
    return this.#declare(name, (place) => new GroupFamily(place, many(over), grouping, (members) => members.size));
  }

  /**
   * Brings every derivation up to date with the sources, or as many as take about this much `effort`. Where it stops
   * depends neither on a clock, nor on the order in which cells came to be out of date.
   */
  recompute(effort = Infinity): void {
    const tracker = this.#tracker;
    const until = tracker.effort + effort;
    do {
      for (const family of this.#families.values()) {
        if (family.dirty.size === 0) continue;
        for (const key of effort < Infinity ? [...family.dirty].sort() : family.dirty) {
          if (tracker.effort++ >= until) return;
          tracker.markClean(family, key);
          family.refresh(key);
        }
      }
      tracker.sweep();
      // Releasing a memo changes the groups made over it.
    } while (!this.upToDate);
  }

  /** Runs `work`, and then puts back each source that it set. What was derived follows at the next `recompute`. */
  temporarily<T>(work: () => T): T {
    const undo: (() => void)[] = (this.#tracker.undo = []);
    try {
      return work();
    } finally {
      this.#tracker.undo = undefined;
      for (const putBack of undo.reverse()) putBack();
    }
  }

  /** For a derivation to declare work that its reads do not show, in reads' worth. */
  spend(effort: number): void {
    this.#tracker.effort += effort;
  }

  get upToDate(): boolean {
    return this.#tracker.upToDate;
  }

  /** The cells that a cell read when it last ran, or those that read it. */
  neighbours({ family, key }: Cell, direction: 'reads' | 'readers'): Cell[] {
    const found = this.#families.get(family);
    return found ? this.#tracker.neighbours(found, key, direction) : [];
  }

  isRead({ family, key }: Cell): boolean {
    const node = this.#families.get(family)?.nodes.get(key);
    return node !== undefined && isRead(node);
  }

  get familyNames(): string[] {
    return [...this.#families.keys()];
  }

  get cellCount(): number {
    return [...this.#families.values()].reduce((sum, { nodes }) => sum + nodes.size, 0);
  }

  #declare<F extends TrackedFamily & { refresh(key: string): void }>(name: string, make: (place: Placement) => F): F {
    if (this.#families.has(name)) throw new Error(`derivation "${name}" is declared twice`);
    const family = make({ name, level: this.#families.size, tracker: this.#tracker });
    this.#families.set(name, family);
    return family;
  }
}
