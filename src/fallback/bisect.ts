import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Kind } from '../model/kinds.ts';
import type { Quarantined } from '../model/ledger.ts';
import { ALL_PARTS } from '../model/overlay.ts';
import { compareText } from '../model/order.ts';
import { sameInEffect } from '../model/revision.ts';
import type { InEffect } from '../model/revision.ts';
import { differences, lookUp } from '../model/table.ts';
import type { Table } from '../model/table.ts';

/** A snapshot that no node has accepted yet. */
export interface Suspect {
  readonly key: ObjectKey;
  readonly fingerprint: string;
  /** Kong has been sent only its closed form, so closing it is no remedy. */
  readonly closed: boolean;
  /** It passed a trial that did not show it to Kong, and has gone to the end of the list. */
  readonly postponed?: true;
}

/** How a culprit is kept out: by the usual fallback, or, for a route whose closed form fails too, altogether. */
export type Remedy = 'fallback' | 'dropped';

/** The search for a culprit that Kong will not name. */
export interface Bisection {
  readonly changes: readonly Suspect[];
  /** The accepted state with all of these is refused. */
  readonly suspects: readonly Suspect[];
  /** Passed a trial. They stay in later trials, since some take effect only together with a suspect. */
  readonly cleared: readonly Suspect[];
  /** Some trial passed, so the accepted state is sound as things stand today. */
  readonly someTrialPassed: boolean;
  /** A trial with `suspects` and no other was refused. */
  readonly seenToFail: boolean;
  readonly failedRemedies: readonly Remedy[];
  readonly remedy?: Remedy;
  /** A suspect has been edited or blamed since the refusal, so the culprit may be gone. */
  readonly disturbed?: true;
}

/** What to add to the accepted state. */
export interface Trial {
  readonly allowed: readonly Suspect[];
  /** To be treated as if it were quarantined. */
  readonly accused?: { readonly suspect: Suspect; readonly remedy: Remedy };
}

export type Conclusion = { readonly culprit: Suspect; readonly remedy: Remedy } | 'no-culprit' | 'nothing-passes';

/**
 * What others depend on comes first. A trial takes the front of the list, so no route is tried without the guards that
 * came with it, and none is blamed for them.
 */
const TRIAL_ORDER: readonly Kind[] = [
  'KongLicense',
  'KongVault',
  'KongClusterPlugin',
  'KongPlugin',
  'ConfigMap',
  'KongUpstreamPolicy',
  'Service',
  'Gateway',
  'KongConsumer',
  'Secret',
];

function rank(key: ObjectKey): number {
  const position = TRIAL_ORDER.indexOf(parseKey(key).kind);
  return position === -1 ? TRIAL_ORDER.length : position;
}

/** The snapshots that are new since `accepted`. Endpoints are never suspects: every trial has today's. */
export function suspectsIn(snapshots: Table<InEffect>, accepted: Table<InEffect>): Suspect[] {
  return differences(accepted, snapshots, sameInEffect)
    .flatMap(({ after }) => (after && after.snapshot.object.kind !== 'EndpointSlice' ? [after] : []))
    .map(({ key, snapshot, closed, closedRules, hidden }) => ({
      key,
      fingerprint: snapshot.fingerprint,
      closed: closed && !closedRules && !hidden,
    }))
    .sort((a, b) => rank(a.key) - rank(b.key) || compareText(a.key, b.key));
}

export function startBisection(changes: readonly Suspect[]): Bisection {
  return { changes, suspects: changes, cleared: [], someTrialPassed: false, seenToFail: false, failedRemedies: [] };
}

/** Versions that are out of play can be neither tried nor blamed. */
export function without(bisection: Bisection, isGone: (suspect: Suspect) => boolean): Bisection {
  const left = (list: readonly Suspect[]): Suspect[] => list.filter((suspect) => !isGone(suspect));
  const { changes, suspects, cleared, someTrialPassed } = bisection;
  if (!changes.some(isGone)) return bisection;
  const lists = { changes: left(changes), suspects: left(suspects), cleared: left(cleared) };
  return { ...lists, someTrialPassed, seenToFail: false, failedRemedies: [], disturbed: true };
}

function remediesFor({ key, closed }: Suspect): Remedy[] {
  if (closed) return ['dropped'];
  return TRIAL_ORDER.includes(parseKey(key).kind) ? ['fallback'] : ['fallback', 'dropped'];
}

/** No suspects once the last one has been seen to fail: that trial asks whether the accepted state still passes. */
function nextSuspects({ suspects, seenToFail }: Bisection): readonly Suspect[] {
  if (suspects.length > 1) return suspects.slice(0, Math.floor(suspects.length / 2));
  return seenToFail ? [] : suspects;
}

/** With one suspect left, all changes are tried with it quarantined. A pass confirms it and applies the rest. */
export function nextTrial(bisection: Bisection): Trial {
  const { changes, suspects, cleared, failedRemedies, seenToFail, disturbed } = bisection;
  // If the real culprit has since been edited, that trial would pass and blame a valid object.
  const suspect = suspects.length === 1 && !bisection.remedy && (seenToFail || !disturbed) ? suspects[0] : undefined;
  const remedy = suspect && remediesFor(suspect).find((each) => !failedRemedies.includes(each));
  if (suspect && remedy) return { allowed: changes, accused: { suspect, remedy } };
  return { allowed: bisection.remedy ? changes : [...cleared, ...nextSuspects(bisection)] };
}

/**
 * Whether a trial showed Kong the suspect. Other routes may hide it, or it may be held back for a part that has gone since
 * the refusal. What routes depend on shows only together with one, and must be cleared before it can.
 */
function wasShown({ key, fingerprint, closed }: Suspect, row: InEffect | undefined): boolean {
  if (!row) return TRIAL_ORDER.includes(parseKey(key).kind);
  return row.snapshot.fingerprint === fingerprint && (closed || !row.closed);
}

/** `snapshots` are those of the trial. */
export function afterTrial(bisection: Bisection, passed: boolean, snapshots: Table<InEffect>): Bisection {
  const { seenToFail, failedRemedies } = bisection;
  const remedy = nextTrial(bisection).accused?.remedy;
  if (remedy && passed)
    return { ...bisection, remedy, someTrialPassed: true, seenToFail: seenToFail || failedRemedies.length > 0 };
  if (remedy) return { ...bisection, failedRemedies: [...failedRemedies, remedy] };

  const tried = nextSuspects(bisection);
  if (!passed) return { ...bisection, suspects: tried, seenToFail: true };
  const unjudged = tried.filter((one) => !one.postponed && !wasShown(one, lookUp(snapshots, one.key)));
  return {
    ...bisection,
    suspects: [
      ...bisection.suspects.slice(tried.length),
      ...unjudged.map((one) => ({ ...one, postponed: true as const })),
    ],
    cleared: [...bisection.cleared, ...tried.filter((one) => !unjudged.includes(one))],
    someTrialPassed: true,
    seenToFail: seenToFail && tried.length === 0,
  };
}

/** Blame needs both sides seen: refused with the culprit, and accepted without it. */
export function conclusionOf(bisection: Bisection): Conclusion | undefined {
  const { suspects, someTrialPassed, seenToFail, remedy = 'fallback' } = bisection;
  const [culprit] = suspects;
  if (!culprit) return seenToFail ? 'nothing-passes' : someTrialPassed ? 'no-culprit' : undefined;
  const proven = suspects.length === 1 && seenToFail && someTrialPassed && !nextTrial(bisection).accused;
  return proven ? { culprit, remedy } : undefined;
}

/** The quarantine that a remedy amounts to. */
export function quarantineEntryFor(
  { key, fingerprint, closed }: Suspect,
  remedy: Remedy,
  signature: string,
): Quarantined {
  const message = 'Kong refuses the configuration with this version in it and takes it without, but gives no reason';
  const parts = closed || remedy === 'dropped' ? [ALL_PARTS] : [];
  return { key, fingerprint, signature, objections: [{ message }], parts, mayConflict: true };
}
