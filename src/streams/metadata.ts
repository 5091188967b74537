import { accessControlRemedy, meansPlugins, restrictsAccess } from '../model/guard-annotations.ts';
import { apiVersionOf, KINDS, type Kind } from '../model/kinds.ts';
import { NGINX_PREFIX, nginxAdvice } from '../model/nginx-annotations.ts';
import type { ObjectBase, StringMap } from '../model/objects/index.ts';
import { compareText } from '../model/order.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { objectKey, type ObjectKey } from '../model/keys.ts';
import { isRecord, sortedRecord } from './plain-data.ts';
import type { Report } from './parse-leniently.ts';

const MEANINGFUL =
  /^(konghq\.com\/|lockstep\.internal\/|(ingress|ingressclass)\.kubernetes\.io\/|gateway\.networking\.k8s\.io\/|kubernetes\.io\/ingress\.class$|global$)/;
/** Every valid label key starts like this. It rules out `$sealed`, so a map of labels cannot pass for a handle. */
export const LABEL_KEY = /^\w/;
const SECRET_ANNOTATION = /^konghq\.com\/tags$/;

function textOf(value: unknown): string {
  return typeof value === 'string' ? value : '';
}

function namespaceOf(kind: Kind, raw: RawObject): string {
  return KINDS[kind].namespaced ? textOf(raw.metadata.namespace) || 'default' : '';
}

export function keyOfRaw(kind: Kind, raw: RawObject): ObjectKey {
  return objectKey(kind, namespaceOf(kind, raw), raw.metadata.name);
}

/** What to keep of an entry: its value, something in its place, or nothing. */
type Keep = (key: string, map: Readonly<Record<string, unknown>>) => unknown;

function keeping(wanted: RegExp): Keep {
  return (key, map) => (wanted.test(key) ? (map[key] ?? '') : undefined);
}

const meaningful: Keep = (key, map) => (MEANINGFUL.test(key) || meansPlugins(key) ? (map[key] ?? '') : undefined);

const VALUE_SHOWN = 200;

/** Another controller's annotation may hold a password, so unless it is known not to, only its presence is kept. */
const onIngress: Keep = (key, map) => {
  if (accessControlRemedy(key)) return restrictsAccess(key, map) ? '(set)' : undefined;
  if (!key.startsWith(NGINX_PREFIX)) return meaningful(key, map);
  const value = map[key];
  return nginxAdvice(key) && typeof value !== 'object'
    ? String(value as string | number | boolean)
        .trim()
        .slice(0, VALUE_SHOWN)
    : '(set)';
};

const ANNOTATIONS: Partial<Record<Kind, Keep>> = { Secret: keeping(SECRET_ANNOTATION), Ingress: onIngress };

function readMap(raw: RawObject, field: 'labels' | 'annotations', keep: Keep, report: Report): StringMap {
  const map = raw.metadata[field] ?? {};
  if (!isRecord(map)) {
    report(`metadata.${field}`, 'expected a map');
    return {};
  }
  const kept: [string, string][] = [];
  for (const key of Object.keys(map)) {
    const value = keep(key, map);
    if (value === undefined) continue;
    if (typeof value !== 'string') report(`metadata.${field}.${key}`, 'expected a string');
    // An unquoted `global: true` is a defect, but one that must still be known as global.
    if (typeof value === 'string' || typeof value === 'boolean' || typeof value === 'number') {
      kept.push([key, String(value)]);
    }
  }
  return sortedRecord(kept);
}

/** Whole seconds, as the API server gives them: with fractions, text order would not be age order. */
function readTime(value: unknown): string {
  return `${new Date(Date.parse(textOf(value)) || 0).toISOString().slice(0, -5)}Z`;
}

/** Times are in whole seconds, so of two managers in one second it may name either. */
export function managerOf({ metadata: { managedFields } }: RawObject): { manager?: string } {
  const writes = (Array.isArray(managedFields) ? managedFields : [])
    .filter(isRecord)
    .filter(({ subresource }) => !subresource);
  const manager = textOf(
    writes.toSorted((a, b) => compareText(textOf(a['time']), textOf(b['time']))).at(-1)?.['manager'],
  );
  return manager ? { manager } : {};
}

export function readMetadata(kind: Kind, raw: RawObject, report: Report): Omit<ObjectBase<Kind>, 'version'> {
  const { name, uid, generation, creationTimestamp } = raw.metadata;
  const labels = readMap(raw, 'labels', kind === 'Namespace' ? keeping(LABEL_KEY) : meaningful, report);
  return {
    kind,
    apiVersion: textOf(raw.apiVersion) || apiVersionOf(kind),
    namespace: namespaceOf(kind, raw),
    name,
    uid: textOf(uid),
    generation: Number.isSafeInteger(generation) ? Number(generation) : 0,
    createdAt: readTime(creationTimestamp),
    labels:
      kind === 'Namespace' ? sortedRecord(Object.entries({ ...labels, 'kubernetes.io/metadata.name': name })) : labels,
    annotations: readMap(raw, 'annotations', ANNOTATIONS[kind] ?? meaningful, report),
  };
}
