import { sameVersion } from '../../model/history.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { lookUp } from '../../model/table.ts';
import type { Fleet } from '../fleet.ts';
import { withoutContent } from '../fleets/index.ts';
import { isPausable } from './flowing.ts';
import type { History } from './history.ts';

/** How far the API server's clock may be from ours. */
const SKEW_MS = 60_000;

export interface RecorderState {
  readonly unserved: readonly ObjectKey[];
  readonly progress: string;
}

/** Most Secrets and ConfigMaps have nothing to do with Kong. */
function isWorthRecording(object: ClusterObject): boolean {
  if (object.kind === 'Secret') return object.content !== undefined;
  if (object.kind === 'ConfigMap') return object.authority !== undefined;
  return object.kind !== 'EndpointSlice' && object.kind !== 'KongLicense';
}

/** Whether an object that the history lacks was made after `at`. Otherwise the history has missed it. */
export function isNewerThan(at: number, { createdAt }: ClusterObject): boolean {
  return Date.parse(createdAt) >= at - SKEW_MS;
}

/** The leader's part in the history: it records each change, and when that came to serve. */
export class Recorder {
  readonly #history: History;
  #unserved = new Set<ObjectKey>();
  /** What the fleets served when that was last looked at. */
  #progress = '';

  constructor(history: History) {
    this.#history = history;
  }

  /** `isNew` is asked of an object that has no history. Of a credential or a certificate, only the metadata is kept. */
  record(
    key: ObjectKey,
    object: ClusterObject | undefined,
    at: number,
    isNew: (object: ClusterObject) => boolean,
  ): void {
    const last = this.#history.versionsOf(key).at(-1);
    const kept = object && !isPausable(object) ? withoutContent(object) : object;
    if (!last) {
      if (!object || !isWorthRecording(object)) return;
      if (!isNew(object)) return this.#history.record(key, kept, undefined);
    } else if (sameVersion(last.object, object)) {
      // A Secret's content comes after its metadata.
      if (kept && last.object && isPausable(kept) && !isPausable(last.object))
        this.#history.amend(last, { object: kept });
      return;
    }
    this.#history.record(key, kept, at);
    this.#unserved.add(key);
  }

  setInEffect(key: ObjectKey, object: ClusterObject | undefined): void {
    this.#history.setInEffect(key, object);
    const { number = 0, servedAt } = this.#history.inEffect(key) ?? {};
    if (number > 0 && servedAt === undefined) this.#unserved.add(key);
  }

  noteServed(fleets: readonly Fleet[], at: number): void {
    const progress = fleets.map(({ rollout }) => rollout.context.promised).join();
    if (progress === this.#progress) return;
    this.#progress = progress;
    for (const key of this.#unserved) {
      const fleet = fleets.find(({ compiler }) => compiler.uses(key)) ?? fleets[0];
      const served = fleet?.revisions.get(fleet.rollout.context.promised);
      if (!served) continue;
      const row = lookUp(served.snapshots, key);
      const version = this.#history.versionsOf(key).findLast(({ object }) => sameVersion(object, row?.snapshot.object));
      if (version && version.number > 0 && version.servedAt === undefined && !row?.closed)
        this.#history.amend(version, { servedAt: at });
      if (served === fleet?.revisions.desired) this.#unserved.delete(key);
    }
  }

  save(): RecorderState {
    return { unserved: [...this.#unserved], progress: this.#progress };
  }

  restore({ unserved, progress }: RecorderState): void {
    this.#unserved = new Set(unserved);
    this.#progress = progress;
  }
}
