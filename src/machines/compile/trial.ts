import { quarantineEntryFor, nextTrial, suspectsIn, without } from '../../fallback/bisect.ts';
import type { Bisection, Suspect } from '../../fallback/bisect.ts';
import { uncovered } from '../../fallback/exposure.ts';
import { keyOf, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Compiled, InEffect, Revision } from '../../model/revision.ts';
import { EMPTY_TABLE, lookUp, withChanges } from '../../model/table.ts';
import type { Compiler } from '../compiler.ts';
import { fragmentFor } from '../plan-tables.ts';
import type { CompileState } from './state.ts';

/** Deferring one object can bring another into play, but only along a chain of references, and those are short. */
const MOST_DEFERRAL_ROUNDS = 8;

/**
 * The next trial in the search for what made Kong refuse a revision: the accepted state, plus some of the suspects as they
 * were when refused. It also gives the search without the suspects that can no longer be tried.
 */
export function compileTrial(
  state: CompileState,
  { refused, base }: { refused: Revision | undefined; base: Revision | undefined },
  search: Bisection,
  at: number,
): { compiled: Compiled; bisection: Bisection } {
  const { compiler } = state;
  const { ledger, overlay } = compiler;
  const snapshots = refused?.snapshots ?? EMPTY_TABLE;
  const isGone = ({ key }: Suspect): boolean => isOutdated(state, lookUp(snapshots, key));
  const bisection = without(search, isGone);
  const { allowed, accused } = nextTrial(bisection);

  const changes = new Set(bisection.changes.map(({ key }) => key));
  // A trial without a suspect also drops the objects that only it uses. They are allowed again, so that it can be tried.
  const lapsed = suspectsIn(snapshots, ledger.acceptedSnapshots).filter((one) => !changes.has(one.key) && !isGone(one));
  // A retained version has been accepted before, and a validation route would carry the broken one.
  const unproven = allowed.filter(({ key }) => overlay.hold(key)?.state !== 'retained');

  const compiled = compiler.whatIf(() => {
    if (accused) ledger.quarantine(quarantineEntryFor(accused.suspect, accused.remedy, ''));
    const only = compileOnly(compiler, [...allowed, ...lapsed], base, at);
    return accused ? only : withValidationRoutes(compiler, only, unproven);
  }, base?.plans);
  return { compiled, bisection };
}

/**
 * Whether a global guard has come or changed since the rejection. A trial would lack it, and yet apply the deletions that
 * rely on it.
 */
export function hasNewGlobalGuard(state: CompileState, refused: Revision | undefined): boolean {
  const { ledger, translation } = state.compiler;
  return [...translation.globals.entries()].some(([key, { guard, broken }]) => {
    const known = [refused?.snapshots ?? EMPTY_TABLE, ledger.acceptedSnapshots].map((table) => lookUp(table, key));
    const now = state.inEffect(key as ObjectKey)?.snapshot.fingerprint;
    return guard && !broken && known.every((row) => row?.snapshot.fingerprint !== now);
  });
}

/** Whether a version can no longer be tried: it or one of its Secrets was edited, or the leader has blamed it. */
function isOutdated(state: CompileState, row: InEffect | undefined): boolean {
  if (!row) return false;
  const { key, object, secrets, fingerprint } = row.snapshot;
  const { ledger, store, overlay } = state.compiler;
  if (!row.closed && ledger.restraint(key).quarantine.some((entry) => entry.fingerprint === fingerprint)) return true;
  // A retained version is out of date on purpose.
  const retained = overlay.hold(key)?.state === 'retained' && state.inEffect(key);
  if (retained) return retained.snapshot.fingerprint !== fingerprint;
  return [object, ...secrets].some((then) => {
    const now = store.get(keyOf(then));
    return now?.uid !== then.uid || now.version !== then.version;
  });
}

function compileOnly(
  compiler: Compiler,
  allowed: readonly Suspect[],
  base: Revision | undefined,
  at: number,
): Compiled {
  const { ledger } = compiler;
  const fingerprints = new Map(allowed.map(({ key, fingerprint }) => [key, fingerprint]));
  for (let round = 1; ; round++) {
    const compiled = compiler.compile(at);
    const notInTrial = suspectsIn(compiled.snapshots, ledger.acceptedSnapshots)
      .filter(({ key, fingerprint }) => fingerprints.get(key) !== fingerprint)
      .map(({ key }) => key);
    ledger.defer(
      notInTrial.filter((key) => !ledger.restraint(key).deferred),
      true,
    );
    // A match that an edit removes must not get the requests of a guarded route that has gone since.
    const plans = compiler.graph.upToDate ? Object.entries(compiled.plans) : [];
    for (const [id, plan] of plans) ledger.defer(uncovered(ledger.deferred, base?.plans[id], plan), 'exposed');
    if (compiler.graph.upToDate || round === MOST_DEFERRAL_ROUNDS) return compiled;
  }
}

/** A new plugin takes effect only with the route that names it. On a route of its own, Kong can judge it first. */
function withValidationRoutes(compiler: Compiler, compiled: Compiled, unproven: readonly Suspect[]): Compiled {
  const isUnused = (row: InEffect | undefined): boolean => !row || !!row.hidden;
  const validationRoutes = unproven
    .filter(({ key }) => parseKey(key).kind.endsWith('Plugin') && isUnused(lookUp(compiled.snapshots, key)))
    .flatMap(({ key }) => compiler.translation.validationRoutes.get(key) ?? []);
  const plans = Object.entries(compiled.plans).map(([id, plan]) => {
    const fragments = validationRoutes.flatMap(({ lowered }) => fragmentFor(lowered, plan.profile) ?? []);
    const rows = fragments.map((fragment) => [fragment.key, fragment] as const);
    return [id, { ...plan, config: withChanges(plan.config, rows) }] as const;
  });
  const rows = validationRoutes.map(({ snapshot }) => ({ key: snapshot.key, snapshot, closed: false }));
  return { ...compiled, plans: Object.fromEntries(plans), validationRoutes: rows };
}
