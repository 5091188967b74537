import type { Collection, Derivations, Source } from './derive/index.ts';
import { objectKey, parseKey } from './keys.ts';
import type { ObjectKey } from './keys.ts';
import { ALL_KINDS } from './kinds.ts';
import type { Kind } from './kinds.ts';
import type { ClusterObject, ObjectOf } from './objects/index.ts';

/** The cluster's objects as they stand, one source per kind, each keyed by ObjectKey. */
export class Store {
  readonly #kinds: Readonly<Record<Kind, Source<ClusterObject>>>;
  readonly #onGone: (key: ObjectKey) => void;

  /** `onGone` hears of each object that is deleted, or replaced by another of the same name. */
  constructor(graph: Derivations, onGone: (key: ObjectKey) => void = () => {}) {
    this.#onGone = onGone;
    const sources = ALL_KINDS.map((kind) => [kind, graph.source<ClusterObject>(kind)]);
    this.#kinds = Object.fromEntries(sources) as Record<Kind, Source<ClusterObject>>;
  }

  all<K extends Kind>(kind: K): Collection<ObjectOf<K>> {
    return this.#kinds[kind] as Collection<ClusterObject> as Collection<ObjectOf<K>>;
  }

  find<K extends Kind>(kind: K, namespace: string, name: string): ObjectOf<K> | undefined {
    return this.all(kind).get(objectKey(kind, namespace, name));
  }

  get(key: ObjectKey): ClusterObject | undefined {
    return this.#kinds[parseKey(key).kind].get(key);
  }

  set(key: ObjectKey, object: ClusterObject | undefined): void {
    const before = this.get(key);
    if (before && before.uid !== object?.uid) this.#onGone(key);
    this.#kinds[parseKey(key).kind].set(key, object);
  }

  *objects(): Iterable<ClusterObject> {
    for (const source of Object.values(this.#kinds)) for (const [, object] of source.entries()) yield object;
  }
}
