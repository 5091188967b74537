import { dequal } from 'dequal/lite';
import { compact } from '../compact.ts';
import { compareText } from '../order.ts';
import type { Node, TrackedFamily, Tracker } from './tracker.ts';
import type { Collection, Listener, Observed } from './types.ts';

export interface Placement {
  readonly name: string;
  readonly level: number;
  readonly tracker: Tracker;
}

/** Values by key. Subclasses say where they come from. */
class Family<V> implements TrackedFamily {
  readonly name: string;
  readonly level: number;
  readonly dirty = new Set<string>();
  readonly nodes = new Map<string, Node>();
  protected readonly tracker: Tracker;
  protected readonly values = new Map<string, V>();
  readonly #listeners: Listener<V>[] = [];

  constructor({ name, level, tracker }: Placement) {
    this.name = name;
    this.level = level;
    this.tracker = tracker;
  }

  get(key: string): V | undefined {
    this.tracker.read(this, key);
    return this.values.get(key);
  }

  set(key: string, value: V | undefined): void {
    const previous = this.values.get(key);
    if (dequal(previous, value)) return;
    this.tracker.wakeReaders(this, key);
    this.publish(key, compact(value), previous);
  }

  entries(): Iterable<readonly [string, V]> {
    return this.values.entries();
  }

  onChange(listener: Listener<V>): void {
    this.#listeners.push(listener);
    for (const [key, value] of this.values) listener(key, value, undefined);
  }

  refresh(_key: string): void {}

  release(_key: string): void {}

  protected publish(key: string, value: V | undefined, previous: V | undefined): void {
    if (value === undefined) this.values.delete(key);
    else this.values.set(key, value);
    for (const listener of this.#listeners) listener(key, value, previous);
  }
}

export class SourceFamily<V> extends Family<V> {
  override set(key: string, value: V | undefined): void {
    const previous = this.values.get(key);
    this.tracker.undo?.push(() => super.set(key, previous));
    super.set(key, value);
  }
}

export class EachFamily<S, V> extends Family<V> {
  readonly #over: readonly Collection<S>[];
  readonly #compute: (member: S, key: string) => V | undefined;
  readonly #effortFor: (member: S) => number;

  constructor(
    place: Placement,
    over: readonly Collection<S>[],
    compute: (member: S, key: string) => V | undefined,
    effortFor: (member: S) => number,
  ) {
    super(place);
    this.#effortFor = effortFor;
    this.#over = over;
    this.#compute = compute;
    for (const collection of over) collection.onChange((key) => this.tracker.markDirty(this, key));
  }

  override refresh(key: string): void {
    // Membership is followed by the listener above, so reading it here needs no edge.
    const member = this.#over.map((collection) => collection.get(key)).find((found) => found !== undefined);
    if (member === undefined) this.tracker.forget(this, key);
    else this.tracker.effort += this.#effortFor(member);
    this.set(key, member === undefined ? undefined : this.tracker.run(this, key, () => this.#compute(member, key)));
  }
}

export class MemoFamily<V> extends Family<V> {
  readonly #compute: (key: string) => V;
  readonly #live = new Set<string>();

  constructor(place: Placement, compute: (key: string) => V) {
    super(place);
    this.#compute = compute;
  }

  override get(key: string): V {
    if (this.#live.has(key)) return super.get(key) as V;
    // A read from outside any derivation would never be released, so it is not kept.
    if (!this.tracker.tracking) return this.#compute(key);
    this.tracker.read(this, key);
    const value = compact(this.tracker.run(this, key, () => this.#compute(key)));
    this.#live.add(key);
    if (value !== undefined) this.publish(key, value, undefined);
    return value;
  }

  override refresh(key: string): void {
    try {
      this.set(
        key,
        this.tracker.run(this, key, () => this.#compute(key)),
      );
      this.#live.add(key);
    } catch {
      // The readers compute it again, and meet the throw where the object at fault is known.
      this.#live.delete(key);
      this.set(key, undefined);
      this.tracker.wakeReaders(this, key);
    }
  }

  override release(key: string): void {
    this.#live.delete(key);
    this.tracker.markClean(this, key);
    this.set(key, undefined);
    this.tracker.forget(this, key);
  }
}

export type Grouping<S, E> = (member: S, key: string) => Iterable<readonly [group: string, entry: E]>;

type Members<E> = Map<string, readonly E[]>;

/** Entries by group, summarised once per change of the group rather than once per member. */
export class GroupFamily<S, E, V> extends Family<V> {
  /** Most groups have one member, and a Map would be many times its size. */
  readonly #groups = new Map<string, Members<E> | readonly [string, readonly E[]]>();
  readonly #summarise: (members: ReadonlyMap<string, readonly E[]>) => V;

  constructor(
    place: Placement,
    over: readonly Observed<S>[],
    grouping: Grouping<S, E>,
    summarise: (members: ReadonlyMap<string, readonly E[]>) => V,
  ) {
    super(place);
    this.#summarise = summarise;
    over.forEach((collection, position) => {
      collection.onChange((key, member, previous) => {
        const before = byGroup(previous === undefined ? [] : grouping(previous, key));
        const after = byGroup(member === undefined ? [] : grouping(member, key));
        for (const group of new Set([...before.keys(), ...after.keys()])) {
          if (!dequal(before.get(group), after.get(group)))
            this.#place(compact(group), position === 0 ? key : `${key}\0${position}`, after.get(group));
        }
      });
    });
  }

  override refresh(group: string): void {
    const members = this.#membersOf(group);
    this.set(group, members.size > 0 ? this.#summarise(members) : undefined);
  }

  #membersOf(group: string): Members<E> {
    const kept = this.#groups.get(group);
    return kept instanceof Map ? kept : new Map(kept && [kept]);
  }

  #place(group: string, member: string, entries: E[] | undefined): void {
    const members = this.#membersOf(group);
    if (entries) members.set(member, compact(entries));
    else members.delete(member);
    const kept = members.size > 1 ? members : members.entries().next().value;
    if (kept) this.#groups.set(group, kept);
    else this.#groups.delete(group);
    this.tracker.markDirty(this, group);
  }
}

export function listByMember<E>(members: ReadonlyMap<string, readonly E[]>): readonly E[] {
  if (members.size === 1) for (const entries of members.values()) return entries;
  return [...members.keys()].sort(compareText).flatMap((key) => members.get(key) ?? []);
}

function byGroup<E>(pairs: Iterable<readonly [string, E]>): Map<string, E[]> {
  const groups = new Map<string, E[]>();
  for (const [group, entry] of pairs) {
    const entries = groups.get(group);
    if (entries) entries.push(entry);
    else groups.set(group, [entry]);
  }
  return groups;
}
