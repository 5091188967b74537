import type { ObjectKey } from './keys.ts';
import type { Edition } from './overlay.ts';
import type { Plan } from './plan.ts';
import type { Table } from './table.ts';

/** The edition of an object that a configuration was made from. */
export interface InEffect {
  readonly key: ObjectKey;
  readonly edition: Edition;
  readonly closed: boolean;
  /** Only some of its rules are closed, so Kong has been shown the rest. */
  readonly inPart?: true;
  /** Other routes take all its requests, so it has no Kong route. It counts as closed, as Kong has not judged it. */
  readonly hidden?: true;
}

export function sameInEffect(a: InEffect | undefined, b: InEffect | undefined): boolean {
  const sameState = (['closed', 'inPart', 'hidden'] as const).every((flag) => a?.[flag] === b?.[flag]);
  return sameState && a?.edition.fingerprint === b?.edition.fingerprint;
}

/** What one compilation yields. */
export interface Compiled {
  /** By profile id. */
  readonly plans: Readonly<Record<string, Plan>>;
  readonly editions: Table<InEffect>;
  /** The plugins that a trial has only as specimens. They can be blamed, but are not in effect. */
  readonly specimens?: readonly InEffect[];
}

export interface Revision extends Compiled {
  readonly number: number;
  readonly at: number;
  /** The last revision that changed more than endpoints. */
  readonly shape: number;
  /** Some object in it is held back. */
  readonly fallback: boolean;
  /** Set for a bisection's trial, which leaves changes out: the newest revision that it holds in full. */
  readonly trialOf?: number;
}

/** One push: a revision for one profile, or a step on the way there. */
export interface Build {
  readonly id: string;
  readonly revision: number;
  readonly plan: Plan;
  /** Fragments that do not serve as the revision has them yet. */
  readonly withheld: readonly string[];
  /** 0 for the revision itself; for a step, its place on the way. */
  readonly step: number;
}
