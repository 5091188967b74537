import { objectKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import { GATEWAY_GROUP } from '../model/kinds.ts';
import type { ParentVerdict } from '../model/verdict.ts';
import { mergeConditions } from './conditions.ts';
import type { Stamp } from './conditions.ts';
import { fieldsOf, listOf, textOf } from './json.ts';
import type { Fields } from './json.ts';

const MAX_PARENTS = 32;

/** The Gateway or ListenerSet that a parentRef names, if that is what it names. `namespace` is the route's. */
export function gatewayOf(parentRef: unknown, namespace: string): ObjectKey | undefined {
  const ref = fieldsOf(parentRef);
  const kind = textOf(ref['kind'], 'Gateway');
  if (textOf(ref['group'], GATEWAY_GROUP) !== GATEWAY_GROUP || (kind !== 'Gateway' && kind !== 'ListenerSet')) return;
  return objectKey(kind, textOf(ref['namespace']) || namespace, textOf(ref['name']));
}

/** The same for every spelling of one parentRef, with defaults or without. */
export function parentId(parentRef: unknown, namespace: string): string {
  const ref = fieldsOf(parentRef);
  return JSON.stringify([gatewayOf(ref, namespace), ref['sectionName'], ref['port']]);
}

export function entriesOf(status: Fields, controllerName: string): Fields[] {
  return listOf(status['parents']).filter((entry) => entry['controllerName'] === controllerName);
}

export interface ParentScope {
  readonly namespace: string;
  readonly controllerName: string;
  /** Whether an entry for this Gateway that has our controller name, but no verdict, is ours to remove. */
  readonly mayRemove: (gateway: ObjectKey) => boolean;
}

/** Puts our entries among the stored ones. Those of others stay in place, and take up room before ours. */
export function mergeParents(
  stored: unknown,
  verdicts: readonly ParentVerdict[],
  stamp: Stamp,
  { namespace, controllerName, mayRemove }: ParentScope,
): Fields[] {
  const unplaced = new Map(verdicts.map((verdict) => [parentId(verdict.parentRef, namespace), verdict]));
  const judged = new Set(unplaced.keys());
  const entryFor = ({ parentRef, conditions }: ParentVerdict, before: Fields = {}): Fields => ({
    parentRef: { ...parentRef },
    controllerName,
    conditions: mergeConditions(before['conditions'], conditions, stamp),
  });

  const kept = listOf(stored).flatMap((entry) => {
    const gateway = gatewayOf(entry['parentRef'], namespace);
    if (entry['controllerName'] !== controllerName || !gateway) return [entry];
    const id = parentId(entry['parentRef'], namespace);
    const verdict = unplaced.get(id);
    unplaced.delete(id);
    if (verdict) return [entryFor(verdict, entry)];
    return judged.has(id) || mayRemove(gateway) ? [] : [entry];
  });
  const added = [...unplaced.values()].slice(0, Math.max(0, MAX_PARENTS - kept.length));
  return [...kept, ...added.map((verdict) => entryFor(verdict))];
}
