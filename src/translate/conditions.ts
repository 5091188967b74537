import { describeKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Decision, Fault } from '../model/overlay.ts';
import type { Condition, Verdict } from '../model/verdict.ts';
import { reportable } from './faults.ts';

/** What a condition says when something is wrong. */
export interface Problem {
  readonly reason: string;
  readonly message: string;
}

const MOST_CAUSES = 5;

/** A condition that is healthy when True. */
export function positive(type: string, problem: Problem | undefined): Condition {
  return problem
    ? { type, status: 'False', reason: problem.reason, message: problem.message }
    : { type, status: 'True', reason: type, message: '' };
}

/** A condition that is written only while it is True. */
export function negative(type: string, problem: Problem | undefined): Condition[] {
  return problem ? [{ type, status: 'True', reason: problem.reason, message: problem.message }] : [];
}

/** Translation can only deny `Programmed`. Whether it is True depends on what the fleet serves. */
export function notProgrammed(problem: Problem | undefined): Condition[] {
  return problem ? [positive('Programmed', problem)] : [];
}

function joinCauses(causes: readonly string[]): string {
  const distinct = [...new Set(causes)];
  const more = distinct.length > MOST_CAUSES ? [`and ${distinct.length - MOST_CAUSES} more`] : [];
  return [...distinct.slice(0, MOST_CAUSES), ...more].join('; ');
}

/** Several problems in one condition, under the first one's reason. */
export function combine(problems: readonly Problem[]): Problem | undefined {
  const [first] = problems;
  return first && { reason: first.reason, message: joinCauses(problems.map(({ message }) => message)) };
}

/** Describes faults to the owner of `reader`. Faults of `reader` itself leave out its name. */
export function describeFaults(faults: readonly Fault[], reader: ObjectKey): string {
  return joinCauses(
    faults.map(({ culprit, field, message }) => {
      const named = culprit === reader || message.startsWith(describeKey(culprit));
      return [...(named ? [] : [describeKey(culprit)]), ...(field ? [field] : []), message].join(': ');
    }),
  );
}

/** Why an object is not served as written, if there is a reportable reason. `closed` says what closing it means. */
export function heldBack(key: ObjectKey, decision: Decision<unknown>, closed: string): Problem | undefined {
  const faults = reportable(decision.faults);
  if (faults.length === 0) return undefined;
  const cause = describeFaults(faults, key);
  if (decision.mode === 'substitute') {
    return { reason: 'Retained', message: `An earlier version is served instead: ${cause}` };
  }
  return decision.mode === 'close'
    ? { reason: 'Invalid', message: `${closed}: ${cause}` }
    : { reason: 'Pending', message: `Not served yet: ${cause}` };
}

/** The verdict on one of Kong's own kinds, whose only condition is `Programmed`. */
export function programmedVerdict(
  key: ObjectKey,
  generation: number,
  problem: Problem | undefined,
  warnings: readonly Fault[],
): Verdict {
  return { key, generation, status: { shape: 'conditions', conditions: notProgrammed(problem) }, warnings };
}

/** The verdict on an object that gets no status. Undefined when there is nothing to say. */
export function warningsVerdict(key: string, warnings: readonly Fault[], generation = 0): Verdict | undefined {
  return warnings.length > 0 ? { key: key as ObjectKey, generation, warnings } : undefined;
}

/** Undefined when there is no fault to report. */
export function problemOf(reason: string, faults: readonly Fault[], reader: ObjectKey): Problem | undefined {
  const message = describeFaults(reportable(faults), reader);
  return message ? { reason, message } : undefined;
}
