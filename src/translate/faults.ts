import { describeKey, keyOf } from '../model/keys.ts';
import type { ObjectKey, ObjectName } from '../model/keys.ts';
import type { Decision, Fault } from '../model/overlay.ts';

export function annotationField(name: string): string {
  return `metadata.annotations[${name}]`;
}

export function faultOf(culprit: ObjectName | ObjectKey, kind: Fault['kind'], field: string, message: string): Fault {
  return { culprit: typeof culprit === 'string' ? culprit : keyOf(culprit), kind, field, message };
}

export function invalidField(culprit: ObjectName | ObjectKey, field: string, message: string): Fault {
  return faultOf(culprit, 'invalid', field, message);
}

/** Leaves out faults that are nobody's mistake: a Secret still being fetched, or an object left out of a trial. */
export function reportable(faults: readonly Fault[]): Fault[] {
  return faults.filter(({ kind }) => kind !== 'unread' && kind !== 'deferred');
}

/** What to tell an object that refers to `target`: that it does not exist, or why it is not served as written. */
export function referenceFaults(target: ObjectKey, { served, faults }: Decision<unknown>): Fault[] {
  const absent: Fault = { culprit: target, kind: 'invalid', message: `${describeKey(target)} does not exist` };
  return !served && faults.length === 0 ? [absent] : reportable(faults);
}
