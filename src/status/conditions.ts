import type { Condition, StatusVerdict } from '../model/verdict.ts';
import { clip, listOf, textOf } from './json.ts';
import type { Fields } from './json.ts';

const MAX_CONDITIONS = 8;
export const MAX_MESSAGE_BYTES = 32_768;

/** The types that an object's controller answers for, most important first. The last four are only ever removed. */
const OWN_TYPES = [
  'Accepted',
  'Programmed',
  'ResolvedRefs',
  'Conflicted',
  'PartiallyInvalid',
  'OverlappingTLSConfig',
  'InsecureFrontendValidationMode',
  'SupportedVersion',
  'Ready',
  'Scheduled',
  'Attached',
  'Detached',
];

export interface Stamp {
  readonly generation: number;
  readonly now: number;
}

export function hasOwnType(condition: Fields): boolean {
  return OWN_TYPES.includes(textOf(condition['type']));
}

export function findCondition(conditions: unknown, type: string): Fields | undefined {
  return listOf(conditions).find((condition) => condition['type'] === type);
}

/** The highest generation that anyone has reported on, anywhere in a status. */
export function newestGeneration(status: Fields): number {
  return [status, ...listOf(status['listeners']), ...listOf(status['parents']), ...listOf(status['ancestors'])]
    .flatMap((holder) => listOf(holder['conditions']))
    .reduce((newest, { observedGeneration }) => Math.max(newest, Number(observedGeneration) || 0), 0);
}

function importance({ type }: Condition): number {
  return OWN_TYPES.includes(type) ? OWN_TYPES.indexOf(type) : OWN_TYPES.length;
}

function stamped(judgement: Condition, before: Fields | undefined, { generation, now }: Stamp): Fields {
  const since = before?.['status'] === judgement.status ? textOf(before['lastTransitionTime']) : '';
  return {
    type: judgement.type,
    status: judgement.status,
    reason: judgement.reason,
    message: clip(judgement.message, MAX_MESSAGE_BYTES),
    // What is retained may be a deleted object of the same name. Its higher generation would stop all later writes.
    observedGeneration: Math.min(judgement.observedGeneration ?? generation, generation),
    lastTransitionTime: since || new Date(now).toISOString().replace(/\.\d+Z$/, 'Z'),
  };
}

/** Puts our judgements among the stored conditions. Those of others stay in place, and take up room before ours. */
export function mergeConditions(
  stored: unknown,
  judgements: readonly Condition[],
  stamp: Stamp,
  isOurs: (condition: Fields) => boolean = hasOwnType,
): Fields[] {
  const before = listOf(stored);
  const judged = new Map(judgements.map((judgement) => [judgement.type, judgement]));
  const others = before.filter((condition) => !judged.has(textOf(condition['type'])) && !isOurs(condition));
  const fitting = [...judged.values()]
    .sort((a, b) => importance(a) - importance(b))
    .slice(0, Math.max(0, MAX_CONDITIONS - others.length));
  const unplaced = new Map(fitting.map((judgement) => [judgement.type, judgement]));

  const kept = before.flatMap((condition) => {
    const judgement = unplaced.get(textOf(condition['type']));
    if (!judgement) return others.includes(condition) ? [condition] : [];
    unplaced.delete(judgement.type);
    return [stamped(judgement, condition, stamp)];
  });
  return [...kept, ...[...unplaced.values()].map((judgement) => stamped(judgement, undefined, stamp))];
}

/** Rewrites the object's own conditions, or those for each of its parents or ancestors. */
export function withConditions(
  status: StatusVerdict,
  rewrite: (conditions: readonly Condition[]) => readonly Condition[],
): StatusVerdict {
  const rewritten = <T extends { readonly conditions: readonly Condition[] }>(holder: T): T => ({
    ...holder,
    conditions: rewrite(holder.conditions),
  });
  if (status.shape === 'route') return { ...status, parents: status.parents.map(rewritten) };
  return status.shape === 'policy' ? { ...status, ancestors: status.ancestors.map(rewritten) } : rewritten(status);
}
