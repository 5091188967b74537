import type { ObjectKey } from './keys.ts';
import type { ObjectSnapshot } from './overlay.ts';
import type { Fragment, Plan } from './plan.ts';
import { differences, lookUp } from './table.ts';
import type { Table } from './table.ts';

/** The snapshot of an object that a configuration was made from. */
export interface InEffect {
  readonly key: ObjectKey;
  readonly snapshot: ObjectSnapshot;
  readonly closed: boolean;
  /** Only these of its rules are closed, so Kong has been shown the rest. */
  readonly closedRules?: readonly number[];
  /**
   * Under some profile, other routes take all its requests, or those of every route that uses it. It counts as closed, as
   * a node can accept the revision without judging it.
   */
  readonly hidden?: true;
  /** It was the accepted snapshot when this was compiled, and stands in for a broken one. */
  readonly retained?: true;
}

function sameSnapshot(a: InEffect | undefined, b: InEffect | undefined): boolean {
  return a?.snapshot.fingerprint === b?.snapshot.fingerprint;
}

export function sameInEffect(a: InEffect | undefined, b: InEffect | undefined): boolean {
  const sameState =
    a?.closed === b?.closed && a?.hidden === b?.hidden && a?.closedRules?.join() === b?.closedRules?.join();
  return sameState && sameSnapshot(a, b);
}

/** What one compilation yields. */
export interface Compiled {
  /** By profile id. */
  readonly plans: Readonly<Record<string, Plan>>;
  readonly snapshots: Table<InEffect>;
  /** Today's targets, for the upstreams of the plans and for those that nodes may still have. */
  readonly endpoints: Table<Fragment>;
  /** The plugins that a trial has only as validationRoutes. They can be blamed, but are not in effect. */
  readonly validationRoutes?: readonly InEffect[];
}

export interface Revision extends Compiled {
  /** Gives the order. The two ids name the content. */
  readonly number: number;
  /** A digest of the plans without their targets. */
  readonly configId: string;
  /** A digest of the plans' targets. */
  readonly endpointsId: string;
  readonly at: number;
  /** Some object in it is held back. */
  readonly fallback: boolean;
  /** Set for a bisection's trial, which leaves changes out: the newest revision that it holds in full. */
  readonly trialOf?: number;
}

/** Whether `later` falls back to an `accepted` version, or one that was, which `taken` has replaced or deleted. */
export function goesBack(accepted: Table<InEffect>, taken: Revision, later: Revision | undefined): boolean {
  if (!later?.fallback || later.number <= taken.number) return false;
  return differences(taken.snapshots, later.snapshots, sameSnapshot).some(
    ({ key, before, after }) =>
      after && !before?.retained && (after.retained ?? sameSnapshot(after, lookUp(accepted, key))),
  );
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
