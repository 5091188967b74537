import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import { compareText } from '../model/order.ts';
import { sameInEffect } from '../model/revision.ts';
import type { InEffect } from '../model/revision.ts';
import { differences } from '../model/table.ts';
import type { Table } from '../model/table.ts';

/** An edition that no node has accepted yet. */
export interface Suspect {
  readonly key: ObjectKey;
  readonly fingerprint: string;
  readonly closed: boolean;
}

/** The search for a culprit that Kong will not name. */
export interface Bisection {
  /** The accepted state with all of these is refused. */
  readonly suspects: readonly Suspect[];
  /** Passed a trial. They stay in later trials, since some take effect only together with a suspect. */
  readonly cleared: readonly Suspect[];
  /** Some trial passed, so the accepted state is sound as things stand today. */
  readonly grounded: boolean;
  /** The last trial held `suspects` and no other, and was refused. */
  readonly witnessed: boolean;
}

export type Conclusion = { readonly culprit: Suspect } | 'no-culprit' | 'nothing-passes';

/**
 * What others depend on comes first. A trial takes the front of the list, so no route is tried without the guards that
 * came with it, and none is blamed for them.
 */
const TRIAL_ORDER: readonly Kind[] = [
  'KongClusterPlugin',
  'KongPlugin',
  'Service',
  'Gateway',
  'KongConsumer',
  'Secret',
];

function rank(key: ObjectKey): number {
  const position = TRIAL_ORDER.indexOf(parseKey(key).kind);
  return position === -1 ? TRIAL_ORDER.length : position;
}

/** The editions that are new since `accepted`. Endpoints are never suspects: every trial has today's. */
export function suspectsIn(editions: Table<InEffect>, accepted: Table<InEffect>): Suspect[] {
  return differences(accepted, editions, sameInEffect)
    .flatMap(({ after }) => (after && after.edition.object.kind !== 'EndpointSlice' ? [after] : []))
    .map(({ key, edition, closed }) => ({ key, fingerprint: edition.fingerprint, closed }))
    .sort((a, b) => rank(a.key) - rank(b.key) || compareText(a.key, b.key));
}

export function startBisection(suspects: readonly Suspect[]): Bisection {
  return { suspects, cleared: [], grounded: false, witnessed: false };
}

/** The suspects to add to the accepted state next. With none, the trial asks whether that state still passes. */
export function nextTrial({ suspects, witnessed }: Bisection): readonly Suspect[] {
  if (suspects.length > 1) return suspects.slice(0, Math.floor(suspects.length / 2));
  return witnessed ? [] : suspects;
}

export function afterTrial(bisection: Bisection, passed: boolean): Bisection {
  const tried = nextTrial(bisection);
  if (!passed) return { ...bisection, suspects: tried, witnessed: true };
  return {
    suspects: bisection.suspects.slice(tried.length),
    cleared: [...bisection.cleared, ...tried],
    grounded: true,
    witnessed: bisection.witnessed && tried.length === 0,
  };
}

/** Blame needs both sides seen: refused with the culprit alone, and accepted without it. */
export function conclusionOf({ suspects, grounded, witnessed }: Bisection): Conclusion | undefined {
  const [culprit] = suspects;
  if (!culprit) return witnessed ? 'nothing-passes' : grounded ? 'no-culprit' : undefined;
  return suspects.length === 1 && witnessed && grounded ? { culprit } : undefined;
}
