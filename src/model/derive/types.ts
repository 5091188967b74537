/** Something to read by key. Inside a derivation, every read is recorded, whether or not it finds anything. */
export interface View<V> {
  readonly name: string;
  get(key: string): V;
}

export type Listener<V> = (key: string, value: V | undefined, previous: V | undefined) => void;

export interface Observed<V> {
  /** Not recorded as a read, and in no particular order: for use outside derivations. */
  entries(): Iterable<readonly [string, V]>;
  /** Reports what is there now, then every change. */
  onChange(listener: Listener<V>): void;
}

/** A keyed set of values. A missing key reads as `undefined`. */
export interface Collection<V> extends View<V | undefined>, Observed<V> {}

export interface Source<V> extends Collection<V> {
  /** `undefined` removes the key. An equal value wakes nobody. */
  set(key: string, value: V | undefined): void;
}

/** Computed on first read, and kept for as long as some derivation reads it. */
export interface Memo<V> extends View<V>, Observed<V> {}

/** A place in the dependency graph: one key of one named family. */
export interface Cell {
  readonly family: string;
  readonly key: string;
}
