// Why requests to a route fail, as far as the controller can know without sending one.
import type { Fleet } from '../machines/fleet.ts';
import { describeKey, parseKey, type ObjectKey } from '../model/keys.ts';
import { isStreamKind } from '../model/kinds.ts';
import type { Fault } from '../model/overlay.ts';
import type { Condition, Hold, Verdict } from '../model/verdict.ts';
import { deadEndsOf, type DeadEnds, type EmptyBackend } from './dead-ends.ts';
import { isFailing } from './faults.ts';
import { isRoute } from './keys.ts';
import { holdsIn } from './state.ts';
import type { RouteFailure } from './types.ts';
import { describeFault, effectOfWarning, fixFor } from './wording.ts';

const NO_DEAD_ENDS: DeadEnds = { unforwarded: new Set(), answered: new Set(), empty: new Map() };

const isRefusal = (condition: Condition): boolean => condition.type !== 'ResolvedRefs' && isFailing(condition);

/** The first reason that each parent gives, if none of them serves the route as written. */
function refusalsIn({ status }: Verdict): Condition[] {
  if (status?.shape !== 'route' || !status.parents.every(({ conditions }) => conditions.some(isRefusal))) return [];
  return status.parents.flatMap(({ conditions }) => conditions.find(isRefusal) ?? []);
}

/** What callers get from a Kong route that leads to no service, or to one without targets. */
function outcomeOf(key: ObjectKey, status: number): string {
  const { kind } = parseKey(key);
  if (isStreamKind(kind)) return 'its connections are dropped';
  return `its requests answer ${kind === 'GRPCRoute' ? 'UNAVAILABLE' : status}`;
}

/** The routes of one fleet whose requests fail, as of the moment that it is made. */
export class RouteFailures {
  readonly #fleet: Fleet;
  readonly #holds: ReadonlyMap<ObjectKey, Hold>;
  readonly #deadEnds: DeadEnds;

  constructor(fleet: Fleet, holds: ReadonlyMap<ObjectKey, Hold> = holdsIn(fleet)) {
    const [plan] = Object.values(fleet.revisions.get(fleet.rollout.context.wanted)?.plans ?? {});
    this.#fleet = fleet;
    this.#holds = holds;
    this.#deadEnds = plan ? deadEndsOf(plan, fleet.store) : NO_DEAD_ENDS;
  }

  keys(): ObjectKey[] {
    if (!this.#fleet.loaded) return [];
    const { unforwarded, empty } = this.#deadEnds;
    // Thousands may fail at once, and those that surely do need not be worded.
    const failing = new Set(unforwarded);
    for (const [key, backends] of empty) if (backends.some(({ shared }) => !shared)) failing.add(key);
    const suspects = new Set([...this.#holds.keys(), ...empty.keys()]);
    for (const verdicts of this.#fleet.compiler.translation.verdicts) {
      for (const [, verdict] of verdicts.entries())
        if (verdict.warnings.length > 0 || refusalsIn(verdict).length > 0) suspects.add(verdict.key);
    }
    for (const key of suspects) if (!failing.has(key) && this.of(key).length > 0) failing.add(key);
    return [...failing];
  }

  of(key: ObjectKey): RouteFailure[] {
    if (!isRoute(key) || !this.#fleet.loaded) return [];
    const hold = this.#holds.get(key);
    const empty = (this.#deadEnds.empty.get(key) ?? []).flatMap((backend) => this.#ofEmptyBackend(key, backend));
    const all = [...(hold ? this.#ofHold(hold) : this.#ofVerdict(key)), ...empty];
    return [...new Map(all.map((failure) => [failure.text, failure])).values()];
  }

  /** A retained route serves its earlier version, but closes the guarded matches that the edit adds. */
  #ofHold({ key, state, faults }: Hold): RouteFailure[] {
    if (state !== 'closed' && !this.#deadEnds.unforwarded.has(key)) return [];
    const effect = state === 'closed' ? 'it is closed' : 'some of its matches are closed or have no backend';
    return faults.map((fault) => ({ text: `${effect}: ${describeFault(fault, key)}`, fix: fixFor(fault) }));
  }

  #ofVerdict(key: ObjectKey): RouteFailure[] {
    const { verdict } = this.#fleet.compiler.finding(key);
    const warned = (verdict?.warnings ?? []).flatMap((warning) => this.#ofWarning(key, warning));
    if (warned.length > 0) return warned;
    const refusals = verdict ? refusalsIn(verdict) : [];
    if (refusals.length > 0)
      return refusals.map(({ message, reason }) => ({ text: `it is not served: ${message || reason}` }));
    if (!this.#deadEnds.unforwarded.has(key)) return [];
    return [{ text: `a match leads to no backend, so ${outcomeOf(key, 500)}` }];
  }

  #ofWarning(key: ObjectKey, warning: Fault): RouteFailure[] {
    const { culprit, kind, rules, field = '' } = warning;
    const cause = describeFault(warning, key);
    // The loser of a conflict hands its requests to the winner.
    if (rules) return kind === 'conflict' ? [] : [{ text: cause }];
    if (this.#deadEnds.answered.has(key) || this.#weightAt(key, field) === 0) return [];
    if (parseKey(culprit).kind === 'BackendTLSPolicy' && this.#holds.get(culprit)?.state === 'closed')
      return [{ text: `${cause}, so ${outcomeOf(key, 500)}` }];
    const effect = effectOfWarning(key, warning);
    if (effect) return [{ text: `${cause}, so ${effect}` }];
    // The valid backends of a stream take the share of the others.
    const isLastBackend = field.includes('backendRefs') && this.#deadEnds.unforwarded.has(key);
    return isLastBackend ? [{ text: `${cause}, so ${outcomeOf(key, 500)}` }] : [];
  }

  #ofEmptyBackend(key: ObjectKey, { service, port, shared }: EmptyBackend): RouteFailure[] {
    if (shared && isStreamKind(parseKey(key).kind)) return [];
    const name = describeKey(service);
    const text = `${name} has no ready endpoint for port ${port}, so ${outcomeOf(key, 503)}`;
    return [{ text, fix: `Bring up a ready pod behind ${name}` }];
  }

  #weightAt(key: ObjectKey, field: string): number | undefined {
    const [, rule, index] = /^spec\.rules\[(\d+)]\.backendRefs\[(\d+)]$/.exec(field) ?? [];
    const route = this.#fleet.store.get(key);
    if (!route || !('parentRefs' in route)) return undefined;
    return route.rules[Number(rule)]?.backendRefs[Number(index)]?.weight;
  }
}
