import { dequal } from 'dequal/lite';
import type { Change, StoredStatus } from '../../model/changes.ts';
import type { LookUp } from '../../model/fleets.ts';
import { sameVersion } from '../../model/history.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';

export interface HeldEdit {
  readonly key: ObjectKey;
  /** What the fleets have. */
  readonly served: ClusterObject | undefined;
  /** What the cluster has. */
  readonly latest: ClusterObject | undefined;
  readonly stored: StoredStatus | undefined;
}

/** The objects of which the fleets have another version than the cluster. */
export class HeldEdits {
  readonly #current: LookUp;
  readonly #storedOf: (key: ObjectKey) => StoredStatus | undefined;
  readonly #edits = new Map<ObjectKey, HeldEdit>();

  constructor(current: LookUp, storedOf: (key: ObjectKey) => StoredStatus | undefined) {
    this.#current = current;
    this.#storedOf = storedOf;
  }

  get all(): HeldEdit[] {
    return [...this.#edits.values()];
  }

  has(key: ObjectKey): boolean {
    return this.#edits.has(key);
  }

  /** For any object, held or not. */
  of(key: ObjectKey): HeldEdit {
    const edit = this.#edits.get(key);
    if (edit) return edit;
    const current = this.#current(key);
    return { key, served: current, latest: current, stored: this.#storedOf(key) };
  }

  /** Takes in a change from the cluster. The fleets hear nothing of it until `serve` is called. */
  hold(change: Change): void {
    const edit = this.of(change.key);
    const { object = edit.latest, stored = edit.stored } = change.deleted ? {} : change;
    this.#edits.set(change.key, {
      ...edit,
      ...(change.deleted ? { latest: undefined, stored: undefined } : { latest: object, stored }),
    });
  }

  /** The changes that give the fleets this version. A new UID is a deletion and a creation, so no state carries over. */
  serve(key: ObjectKey, version: ClusterObject | undefined, notice: () => string): Change[] {
    const { served, latest, stored } = this.of(key);
    const isPaused = !sameVersion(version, latest);
    if (!isPaused && !this.#edits.delete(key)) return [];
    if (isPaused) this.#edits.set(key, { key, served: version, latest, stored });
    const deletion = served && served.uid !== version?.uid ? [{ key, deleted: true as const }] : [];
    const change = {
      key,
      ...(version && (!isPaused || !dequal(version, served)) && { object: version }),
      ...(stored && { stored }),
      ...(isPaused && latest && { paused: { object: latest, notice: notice() } }),
    };
    return (version ?? latest) ? [...deletion, change] : [{ key, deleted: true }];
  }

  restore(edits: readonly HeldEdit[]): void {
    for (const edit of edits) this.#edits.set(edit.key, edit);
  }
}
