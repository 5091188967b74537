import { keysIn, sameVersion } from '../../model/history.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { lookUp } from '../../model/table.ts';
import type { Fleet } from '../fleet.ts';
import { withoutContent } from '../fleets/index.ts';
import { isCertificate, isPausable } from './flowing.ts';
import type { HeldEdit } from './held-edits.ts';
import type { History } from './history.ts';
import { secretsNamedBy } from './reach.ts';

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

  /**
   * Adds what the history lacks of one object: the version in the cluster, and the one in effect if that is another.
   * An object with no history counts as there from the beginning, unless it `isNew`.
   */
  record(
    { key, served, latest }: Omit<HeldEdit, 'stored'>,
    at: number,
    isNew: (object: ClusterObject) => boolean,
  ): void {
    const history = this.#history;
    // Of a credential or a certificate only the metadata is kept, unless a pause is all that keeps the certificate.
    const kept = (object: ClusterObject | undefined): ClusterObject | undefined =>
      !object || isPausable(object) || (isCertificate(object) && !latest) ? object : withoutContent(object);
    if (history.versionsOf(key).length === 0) {
      const known = served ?? latest;
      if (!known || !isWorthRecording(known)) return;
      if (served && !isNew(served)) history.recordBaseline(key, kept(served) ?? served);
    }

    const before = history.inEffect(key);
    if (!sameVersion(history.lastEdit(key)?.object, latest))
      history.record({ key, object: kept(latest), at, origin: sameVersion(served, latest) ? undefined : 'paused' });
    if (!sameVersion(history.inEffect(key)?.object, served))
      history.record({ key, object: kept(served), at, origin: 'order' });

    const now = history.inEffect(key);
    if (now !== before) this.#unserved.add(key);
    if (now !== before && before?.object && isCertificate(before.object))
      history.amend(before, { object: withoutContent(before.object) });
    // A Secret's content comes after its metadata.
    if (now && keysIn(kept(served)) > keysIn(now.object)) history.amend(now, { object: served });
    // Only the keys in use are saved, and this plugin may use others.
    for (const secret of now === before || !served ? [] : secretsNamedBy(served))
      for (const { page } of history.versionsOf(secret)) history.pages.markUnsaved(page);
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
      const version = this.#history
        .versionsOf(key)
        .findLast(({ object, origin }) => origin !== 'paused' && sameVersion(object, row?.snapshot.object));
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
