import type { Memo } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { Decision } from '../../model/overlay.ts';
import { reportable } from '../faults.ts';
import { attach, isUnreadable, seatsOf } from './attachment.ts';
import type { AttachContext, Parent, Route, Seat } from './attachment.ts';
import type { RouteDraft } from './draft.ts';
import type { Applicant, Seating } from './seating.ts';

export interface RouteParts extends AttachContext {
  readonly seating: Seating;
  readonly decisions: Memo<Decision<RouteDraft>>;
}

/** What a route's model and its verdict are both made from. */
export interface Outcome {
  /** Of the version in the cluster. */
  readonly parents: readonly Parent[];
  /** Absent for a route that no listener takes: it is not drafted, so nothing is fetched or held on its account. */
  readonly decision?: Decision<RouteDraft>;
  /** Of the version that the decision chose. */
  readonly seats: readonly Seat[];
}

export function outcomeOf(parts: RouteParts, applicant: Applicant): Outcome {
  const { seating, decisions } = parts;
  const { route } = applicant;
  const parents = seating.parentsOf(applicant);
  const wanted = seatsOf(parents);
  if (wanted.length === 0 && !route.defect) return { parents, seats: [] };
  const decision = decisions.get(keyOf(route));
  const chosen = (decision.edition?.object ?? route) as Route;
  if (chosen.version === route.version) return { parents, decision, seats: wanted };

  // An earlier version keeps its own host names, but only on listeners that would take it now and are still wanted.
  const seats = seatsOf(attach(parts, chosen))
    .filter(({ listener }) => isUnreadable(route) || wanted.some((seat) => seat.listener.id === listener.id))
    .map((seat) => seating.settle(chosen, seat));
  if (seats.length > 0 || decision.mode !== 'substitute') return { parents, decision, seats };

  // With no such listener there is nothing to fall back to. Kong has not seen the new rules, so none may serve.
  const faults = decision.faults.map((fault) => ({ ...fault, rules: undefined }));
  const mode = reportable(faults).every(({ kind }) => kind === 'missing') ? 'omit' : 'close';
  return { parents, decision: { ...decision, mode, served: undefined, faults }, seats: wanted };
}
