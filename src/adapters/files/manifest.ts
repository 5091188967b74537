import { uuid5 } from '../../model/digest.ts';
import { keyOf, objectKey, type ObjectKey } from '../../model/keys.ts';
import { ALL_KINDS, apiVersionOf, GATEWAY_GROUP, isKind, KINDS, type Kind } from '../../model/kinds.ts';
import { addressOf, asStored } from '../../model/memory-objects.ts';
import type { ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import type { DocumentCache } from './document-cache.ts';
import { fieldLines, isFields, type Fields } from './plain-values.ts';
import { UnusableFileError } from './problem.ts';
import { yamlDocuments } from './yaml-documents.ts';

export interface Manifest {
  readonly key: ObjectKey;
  /** As an API server would hand it out, short of field defaults. */
  readonly object: RawObject;
  readonly file: string;
  readonly line: number;
  /** As it was written, for `lineOf`. */
  readonly source: Fields;
}

/** An object of a kind that Lockstep does not read. */
export type PassedOver = Pick<Manifest, 'file' | 'line' | 'source'>;

export interface ParseOptions {
  /** For the objects that name none, in place of `default`. */
  readonly namespace?: string;
  readonly onOther?: (other: PassedOver) => void;
  readonly cache?: DocumentCache;
}

const UID_NAMESPACE = 'b7a4f0d2-5c1e-4f7b-8a39-2e6d9c0b1f54';
const OUR_GROUPS = new Set(Object.values(KINDS).map(({ group }) => group));
export const NAME_RULES = {
  name: { pattern: /^[a-z\d]([a-z\d.-]{0,251}[a-z\d])?$/, allowed: 'a-z, 0-9, "-" and "."' },
  namespace: { pattern: /^[a-z\d]([a-z\d-]{0,61}[a-z\d])?$/, allowed: 'a-z, 0-9 and "-"' },
};
/** Without a zone, an object's age would depend on the machine. */
const TIME = /^\d{4}-\d\d-\d\d[T ]\d\d:\d\d:\d\d(\.\d+)?(Z|[+-]\d\d:?\d\d)$/;

/** The `creationTimestamp` of an object that has none. */
export const UNDATED = '1970-01-01T00:00:00Z';

/** The same on every run, so that the configuration is too. */
export function identityOf({ resource, namespace, name }: ObjectAddress): { uid: string; creationTimestamp: string } {
  return { uid: uuid5(UID_NAMESPACE, `${resource}/${namespace}/${name}`), creationTimestamp: UNDATED };
}

/** The objects of the kinds that Lockstep uses. Throws `UnusableFileError`: a file counts whole or not at all. */
export function parseManifests(file: string, text: string, { namespace, onOther, cache }: ParseOptions): Manifest[] {
  const manifests: Manifest[] = [];
  for (const { value, line, repeatedKeyLine } of cache?.documentsIn(text) ?? yamlDocuments(text)) {
    if (value === null) continue;
    if (typeof value !== 'object') throw new UnusableFileError('expected an object, and found a single value', line);
    const before = manifests.length;
    for (const found of manifestsIn({ file, namespace }, value, line)) {
      if ('key' in found) manifests.push(found);
      else onOther?.(found);
    }
    if (repeatedKeyLine && manifests.length > before) {
      throw new UnusableFileError('a key is given twice, with different values', repeatedKeyLine);
    }
  }
  return manifests;
}

/** The line of a field such as `spec.rules[0].matches`, or else of the nearest one around it that is written. */
export function lineOf({ source, line }: Pick<Manifest, 'source' | 'line'>, path: string): number {
  let rest = `${path.replaceAll(/\["?([^\]"]*)"?\]/g, '.$1')}.`;
  let found = line;
  for (let value: unknown = source; ;) {
    // Keys may hold dots, so the longest one that fits is taken.
    const fitting = [...fieldLines(value)].filter(([key]) => rest.startsWith(`${key}.`));
    const [next] = fitting.sort(([a], [b]) => b.length - a.length);
    if (!next) return found;
    [value, found, rest] = [(value as Fields)[next[0]], next[1], rest.slice(next[0].length + 1)];
  }
}

/** The objects, and a Namespace for each one that they name and do not define. */
export function withNamespaces(manifests: readonly Manifest[]): Map<ObjectKey, RawObject> {
  const objects = new Map<ObjectKey, RawObject>();
  for (const name of new Set(manifests.map(({ object }) => object.metadata.namespace))) {
    if (name) objects.set(objectKey('Namespace', '', name), asServed('Namespace', { metadata: { name } }));
  }
  for (const { key, object } of manifests) objects.set(key, object);
  return objects;
}

function* manifestsIn(
  origin: { readonly file: string; readonly namespace?: string },
  source: unknown,
  line: number,
  implied: Fields = {},
): Generator<Manifest | PassedOver> {
  if (Array.isArray(source)) {
    const lines = fieldLines(source);
    for (const [index, item] of source.entries())
      yield* manifestsIn(origin, item, lines.get(String(index)) ?? line, implied);
  }
  if (!isFields(source)) return;
  const fields = { ...implied, ...source };
  const { apiVersion, kind: named, items } = fields;
  if (typeof named === 'string' && named.endsWith('List') && (Array.isArray(items) || items === null)) {
    // The items of a `ServiceList` need not repeat their kind.
    return yield* manifestsIn(origin, items, line, named === 'List' ? {} : { apiVersion, kind: named.slice(0, -4) });
  }
  const refuse: Refuse = (path, cause) => new UnusableFileError(`${path} ${cause}`, lineOf({ source, line }, path));
  const { file, namespace } = origin;
  const kind = kindOf(fields, refuse);
  if (!kind && typeof named === 'string') yield { file, line, source: fields };
  if (!kind) return;
  const { metadata, ...body } = checked(kind, fields, refuse);
  const object = asServed(kind, { ...body, metadata: { ...metadata, namespace: metadata.namespace || namespace } });
  yield { key: keyOf({ kind, ...addressOf(kind, object) }), object, file, line, source };
}

type Refuse = (path: string, cause: string) => UnusableFileError;

/** Undefined for what is plainly someone else's. What looks like a cut-off or mistyped object of ours is refused. */
function kindOf(fields: Fields, refuse: Refuse): Kind | undefined {
  const { apiVersion, kind, metadata } = fields;
  if (typeof kind !== 'string') {
    if ('apiVersion' in fields || 'kind' in fields || isFields(metadata)) throw refuse('kind', 'is missing');
    return undefined;
  }
  const letters = kind
    .normalize('NFKC')
    .toLowerCase()
    .replaceAll(/[^a-z\d]/g, '');
  const meant = ALL_KINDS.find((ours) => letters === ours.toLowerCase() || letters === KINDS[ours].plural);
  if (typeof apiVersion !== 'string') {
    if (meant) throw refuse('apiVersion', 'is missing');
    return undefined;
  }
  const group = apiVersion.includes('/') ? (apiVersion.split('/')[0] ?? '') : '';
  if (!OUR_GROUPS.has(group)) return undefined;
  if (!meant) {
    if (!metadata && kind !== 'Config') throw refuse('metadata', 'is missing');
    return undefined;
  }
  if (!isKind(kind)) throw refuse('kind', `must be written ${meant}`);
  const accepted = KINDS[kind].versions.map((version) => apiVersionOf(kind, version));
  if (!accepted.includes(apiVersion)) throw refuse('apiVersion', `of ${kind} must be ${accepted.join(' or ')}`);
  return kind;
}

/** Checks only what is needed to store the object. Other mistakes are found later, and affect that object alone. */
function checked(kind: Kind, fields: Fields, refuse: Refuse): RawObject {
  const { metadata, spec, stringData, data } = fields;
  if (!isFields(metadata) || (metadata['name'] ?? '') === '') throw refuse('metadata.name', 'is missing');
  for (const [field, { pattern, allowed }] of Object.entries(NAME_RULES)) {
    const value = metadata[field] ?? '';
    if (typeof value !== 'string') throw refuse(`metadata.${field}`, 'must be text; put it in quotes');
    if (value && !pattern.test(value))
      throw refuse(`metadata.${field}`, `is not a valid name, which is made of ${allowed}`);
  }
  const created = metadata['creationTimestamp'] ?? null;
  if (created !== null && !(typeof created === 'string' && TIME.test(created) && Date.parse(created) >= 0)) {
    throw refuse('metadata.creationTimestamp', 'must be a time such as 2025-01-31T12:00:00Z');
  }
  if ((kind === 'Service' || KINDS[kind].group === GATEWAY_GROUP) && !isFields(spec))
    throw refuse('spec', 'is missing');
  if (kind !== 'Secret' || (stringData ?? null) === null) return fields as RawObject;

  if (!isFields(stringData)) throw refuse('stringData', 'must be a map');
  if (!isFields(data ?? {})) throw refuse('data', 'must be a map');
  const texts = Object.entries(stringData).map(([key, text]) => {
    if (typeof (text ?? '') === 'string') return [key, text ?? ''];
    throw new UnusableFileError(
      'a value in stringData must be text; put it in quotes',
      fieldLines(stringData).get(key),
    );
  });
  return { ...(fields as RawObject), stringData: Object.fromEntries(texts) };
}

/** Drops what a cluster added to an exported object. The creation time stays, because it decides conflicts. */
function asServed(kind: Kind, written: RawObject): RawObject {
  const { uid, creationTimestamp } = identityOf(addressOf(kind, written));
  const metadata = {
    ...written.metadata,
    uid,
    creationTimestamp: written.metadata['creationTimestamp'] ?? creationTimestamp,
    generation: 1,
    resourceVersion: undefined,
    managedFields: undefined,
  };
  return asStored(kind, { ...written, metadata, status: undefined });
}
