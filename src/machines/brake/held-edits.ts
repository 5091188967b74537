import type { Original } from '../../model/brake.ts';
import type { Change, StoredStatus } from '../../model/changes.ts';
import type { LookUp } from '../../model/fleets.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';

export interface HeldEdit {
  readonly key: ObjectKey;
  /** What the fleets have. */
  readonly original: ClusterObject | undefined;
  /** What the cluster has. */
  readonly latest: ClusterObject | undefined;
  readonly stored: StoredStatus | undefined;
}

/** The changes that take the fleets from one object to another. A new UID is a deletion and a creation, so no state carries over. */
function replacement(key: ObjectKey, from?: ClusterObject, to?: ClusterObject, stored?: StoredStatus): Change[] {
  return [
    ...(from && from.uid !== to?.uid ? [{ key, deleted: true as const }] : []),
    ...(to ? [{ key, object: to, ...(stored && { stored }) }] : []),
  ];
}

function sameVersion(a: ClusterObject | undefined, b: ClusterObject | undefined): boolean {
  return a?.uid === b?.uid && a?.version === b?.version;
}

/** Only the newest content can be fetched. So a change to a Secret that was never fetched passes the pause. */
function isUnfetched(object: ClusterObject | undefined): boolean {
  return object?.kind === 'Secret' && !object.content;
}

/** The edits that a pause keeps from the fleets, one for each object. */
export class HeldEdits {
  readonly #current: LookUp;
  readonly #edits = new Map<ObjectKey, HeldEdit>();
  /** Changes whenever the result of `originals` does. */
  version = 0;

  constructor(current: LookUp) {
    this.#current = current;
  }

  get size(): number {
    return this.#edits.size;
  }

  get all(): HeldEdit[] {
    return [...this.#edits.values()];
  }

  get originals(): Original[] {
    return this.all.map(({ key, original }) => ({ key, ...(original && { object: original }) }));
  }

  original(key: ObjectKey): ClusterObject | undefined {
    return this.#edits.get(key)?.original;
  }

  /** Gives back what of the change may pass. */
  hold(change: Change): Change[] {
    const { key } = change;
    const held = this.#edits.get(key);
    const original = held ? held.original : this.#current(key);
    if (change.deleted) {
      const passes = isUnfetched(original);
      this.#set(key, original && !passes ? { key, original, latest: undefined, stored: undefined } : undefined);
      return passes ? [change] : [];
    }
    const { object, stored } = change;
    if (!held && (!object || sameVersion(object, original))) return [change];
    if (object?.kind === 'Secret' && object.content && isUnfetched(original)) {
      this.#set(key, undefined);
      return replacement(key, original, object);
    }
    const latest = object ?? held?.latest;
    this.#set(key, { key, original, latest, stored: stored ?? held?.stored });
    // Status can only be written over the newest resourceVersion.
    return stored && latest?.uid === original?.uid ? [{ key, stored }] : [];
  }

  /** Takes back edits that reached the fleets, as when this process started during the pause. */
  rewind(originals: readonly Original[], storedOf: (key: ObjectKey) => StoredStatus | undefined): Change[] {
    return originals.flatMap(({ key, object: original }) => {
      const latest = this.#current(key);
      if (this.#edits.has(key) || sameVersion(latest, original) || (!latest && isUnfetched(original))) return [];
      this.#set(key, { key, original, latest, stored: storedOf(key) });
      return replacement(key, latest, original);
    });
  }

  release(): Change[] {
    const changes = this.all.flatMap(({ key, original, latest, stored }) => replacement(key, original, latest, stored));
    for (const key of this.#edits.keys()) this.#set(key, undefined);
    return changes;
  }

  restore(edits: readonly HeldEdit[], version: number): void {
    for (const edit of edits) this.#edits.set(edit.key, edit);
    this.version = version;
  }

  #set(key: ObjectKey, edit: HeldEdit | undefined): void {
    if (this.#edits.has(key) !== (edit !== undefined)) this.version++;
    if (edit) this.#edits.set(key, edit);
    else this.#edits.delete(key);
  }
}
