import type { Memo } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { Decision } from '../../model/overlay.ts';
import { reportable } from '../faults.ts';
import { attach, attachmentsOf, isUnreadable } from './attachment.ts';
import type { AttachContext, ListenerAttachment, Parent, Route } from './attachment.ts';
import type { CandidateRoute, RouteAttachments } from './conflicts.ts';
import type { RouteDraft } from './draft.ts';

export interface RouteParts extends AttachContext {
  readonly attached: RouteAttachments;
  readonly decisions: Memo<Decision<RouteDraft>>;
}

/** What a route's model and its verdict are both made from. */
export interface Outcome {
  /** Of the version in the cluster. */
  readonly parents: readonly Parent[];
  /** Absent when no listener accepts the route, so that it fetches no Secret and is never held back. */
  readonly decision?: Decision<RouteDraft>;
  /** Of the version that the decision chose. */
  readonly attachments: readonly ListenerAttachment[];
}

export function outcomeOf(parts: RouteParts, candidate: CandidateRoute): Outcome {
  const { attached, decisions } = parts;
  const { route } = candidate;
  const parents = attached.parentsOf(candidate);
  const wanted = attachmentsOf(parents);
  if (wanted.length === 0 && !route.defect) return { parents, attachments: [] };
  const decision = decisions.get(keyOf(route));
  const chosen = (decision.snapshot?.object ?? route) as Route;
  if (chosen.version === route.version) return { parents, decision, attachments: wanted };

  // An earlier version keeps its own host names, but only on listeners that would take it now and are still wanted.
  const attachments = attachmentsOf(attach(parts, chosen))
    .filter(({ listener }) => isUnreadable(route) || wanted.some((one) => one.listener.id === listener.id))
    .map((attachment) => attached.markTakenHosts(chosen, attachment));
  if (attachments.length > 0 || decision.mode !== 'substitute') return { parents, decision, attachments };

  // With no such listener there is nothing to fall back to. Kong has not accepted the new rules, so none may serve.
  const faults = decision.faults.map((fault) => ({ ...fault, rules: undefined }));
  const mode = reportable(faults).every(({ kind }) => kind === 'missing') ? 'omit' : 'close';
  return { parents, decision: { ...decision, mode, served: undefined, faults }, attachments: wanted };
}
