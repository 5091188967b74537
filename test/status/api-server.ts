import type { Change } from '../../src/model/changes.ts';
import { failure } from '../../src/model/failure.ts';
import { parseKey } from '../../src/model/keys.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import { apiVersionOf } from '../../src/model/kinds.ts';
import type { ClusterObject } from '../../src/model/objects/index.ts';
import type { RequestOf, ResultOf } from '../../src/model/requests.ts';
import { parent } from './fixtures.ts';

type Status = Record<string, any>;

/** A real server answers with sorted keys, and fills in a parentRef's defaults. */
function normalised(status: Status): Status {
  const parents = status['parents']?.map?.((entry: Status) => ({
    ...entry,
    parentRef: { ...parent(), ...entry['parentRef'] },
  }));
  return JSON.parse(JSON.stringify({ ...status, ...(parents && { parents }) }), (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value,
  );
}

/** As much of an API server as status needs: versions, conflicts and an ordered watch. */
export class ApiServer {
  readonly log: Change[] = [];
  readonly #objects = new Map<
    ObjectKey,
    { object: ClusterObject; stored: { resourceVersion: string; status: Status } }
  >();
  #version = 0;
  /** Fields that the CRD does not know. */
  pruned: string[] = [];

  object(key: ObjectKey): ClusterObject | undefined {
    return this.#objects.get(key)?.object;
  }

  status(key: ObjectKey): Status {
    return this.#objects.get(key)?.stored.status ?? {};
  }

  list(): Change[] {
    return [...this.#objects].map(([key, held]) => ({ key, ...held }));
  }

  /** Creates the object, or raises its generation. */
  apply(key: ObjectKey, fields: object = {}, status = this.status(key)): void {
    const before = this.object(key);
    const name = parseKey(key);
    const object = {
      ...name,
      apiVersion: apiVersionOf(name.kind),
      uid: before?.uid ?? `uid-${this.#version}`,
      generation: (before?.generation ?? 0) + 1,
      ...(name.kind === 'HTTPRoute' && { parentRefs: [parent()] }),
      ...fields,
    } as ClusterObject;
    this.log.push({ key, object, stored: this.#store(key, object, status) });
  }

  delete(key: ObjectKey): void {
    if (this.#objects.delete(key)) this.log.push({ key, deleted: true });
  }

  setStatus(key: ObjectKey, status: Status): void {
    const object = this.object(key);
    if (object) this.log.push({ key, stored: this.#store(key, object, status) });
  }

  write({ key, uid, resourceVersion, status }: RequestOf<'write-status'>): ResultOf<'write-status'> {
    const held = this.#objects.get(key);
    if (held?.object.uid !== uid) return failure('not-found', 'not found');
    if (held.stored.resourceVersion !== resourceVersion) return failure('conflict', 'the object has been modified');
    this.setStatus(key, Object.fromEntries(Object.entries(status).filter(([field]) => !this.pruned.includes(field))));
    return { ok: true, stored: this.#objects.get(key)!.stored };
  }

  #store(key: ObjectKey, object: ClusterObject, status: Status) {
    const stored = { resourceVersion: String(++this.#version), status: normalised(status) };
    this.#objects.set(key, { object, stored });
    return stored;
  }
}
