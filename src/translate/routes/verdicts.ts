import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isStreamKind } from '../../model/kinds.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Decision, Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Condition, ParentVerdict, Verdict } from '../../model/verdict.ts';
import { combine, describeFaults, heldBack, negative, notProgrammed, positive, problemOf } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { invalidField, reportable } from '../faults.ts';
import { pluginsNamedBy } from '../findings.ts';
import type { LoweringFindings } from '../findings.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import type { RuleFault } from '../../model/routing-model.ts';
import { reservedFor } from '../tenants/reservations.ts';
import type { PolicyUse } from '../tls/policies.ts';
import { distinctBy, sortedNumbers } from '../values.ts';
import { answeredHosts, attachmentsOf } from './attachment.ts';
import type { ListenerAttachment, Parent, Route } from './attachment.ts';
import type { RouteDraft } from './draft.ts';
import { outcomeOf } from './outcome.ts';
import type { RouteParts } from './outcome.ts';
import { resolveBackend, serviceReferences, unresolvedReferences } from './references.ts';

/** It also holds what later indexes count, which saves a cell per route. */
export interface RouteVerdict extends Verdict {
  /** The ids of the listeners on which it is accepted. */
  readonly listeners: readonly string[];
  readonly plugins: readonly ObjectKey[];
  readonly policies: readonly PolicyUse[];
}

/** What is true of the route under every parent that takes it. */
interface ContentStatus {
  readonly accepted: Condition;
  readonly partial?: Problem;
  readonly unprogrammed?: Problem;
}

const ACCEPTED = positive('Accepted', undefined);
const RESOLVED = positive('ResolvedRefs', undefined);

function contentStatus(
  route: Route,
  decision: Decision<RouteDraft>,
  refused: readonly Fault[],
  ofHosts: readonly Fault[],
): ContentStatus {
  const key = keyOf(route);
  const retained = decision.mode === 'substitute';
  const faults = reportable(decision.faults);
  // Faults in a retained version say nothing about the rules as they are written now.
  const scoped = [...faults.filter(({ rules }) => rules), ...(retained ? [] : refused)];
  const broken = sortedNumbers(scoped.flatMap(({ rules = [] }) => rules));
  const invalid = new Map<number, string>([
    ...(retained ? [] : refused).flatMap(({ rules = [] }) => rules.map((rule) => [rule, 'UnsupportedValue'] as const)),
    ...(decision.wanted?.invalid ?? []).map(({ rule, reason }) => [rule, reason] as const),
  ]);

  const cause = describeFaults(scoped, key);
  const closed = isStreamKind(route.kind)
    ? 'Its connections are closed'
    : faults.every(({ rules }) => rules)
      ? 'Valid matches of the rules at fault answer 500'
      : 'Its valid matches answer 500';
  const unprogrammed = heldBack(key, decision, closed) ?? problemOf('Invalid', [...refused, ...ofHosts], key);
  const partly = broken.length > 0 && broken.length < route.rules.length;
  const allInvalid = invalid.size > 0 && invalid.size === route.rules.length;

  if (retained && (broken.length > 0 || route.defect)) {
    const generation = decision.snapshot?.object.generation;
    const message = `Fall Back to generation ${generation}: ${cause}`;
    const accepted = { ...ACCEPTED, observedGeneration: generation };
    return { accepted, unprogrammed, ...(partly && { partial: { reason: 'UnsupportedValue', message } }) };
  }
  if (allInvalid || route.defect) {
    const problem = { reason: invalid.get(0) ?? 'UnsupportedValue', message: route.defect ?? cause };
    return { accepted: positive('Accepted', problem), unprogrammed };
  }
  const dropped = partly && decision.mode !== 'omit';
  const partial = { reason: 'UnsupportedValue', message: `Dropped Rule ${broken.join(', ')}: ${cause}` };
  return { accepted: ACCEPTED, unprogrammed, ...(dropped && { partial }) };
}

function reservedHosts(route: Route, parents: readonly Parent[]): Fault[] {
  const hosts = sortedUnique(parents.flatMap(({ reserved = [] }) => reserved));
  return hosts.map((host) => ({
    ...invalidField(route, 'spec.hostnames', reservedFor(host, route.namespace)),
    rules: [0],
  }));
}

function unserved({ attachments }: Parent): Problem | undefined {
  if (attachments.some((attachment) => answeredHosts(attachment).length > 0)) return undefined;
  if (attachments.some(({ taken }) => taken)) {
    return { reason: 'Conflicted', message: 'An older route has the same port and hostnames, and gets the traffic' };
  }
  const message = attachments.some(({ listener }) => listener.open)
    ? 'All of its hostnames belong to more specific listeners, to which it is not attached here'
    : "None of its listeners is served: see the Gateway's status";
  return { reason: 'NoServingListener', message };
}

function parentStatus(parent: Parent, content: ContentStatus | undefined, resolved: Condition): ParentVerdict {
  const { parentRef, notAccepted } = parent;
  if (notAccepted || !content) {
    const unprogrammed = notProgrammed({ reason: 'NotAccepted', message: 'The Gateway does not accept the route' });
    return { parentRef, conditions: [positive('Accepted', notAccepted), resolved, ...unprogrammed] };
  }
  const { accepted, partial, unprogrammed } = content;
  const rest = [...notProgrammed(unserved(parent) ?? unprogrammed), ...negative('PartiallyInvalid', partial)];
  return { parentRef, conditions: [accepted, resolved, ...rest] };
}

/** The policies that target its backends, including those that lose a conflict. */
function policyUses(context: RoutingDeps, route: Route, attachments: readonly ListenerAttachment[]): PolicyUse[] {
  if (isStreamKind(route.kind)) return [];
  const targets = route.rules.flatMap((rule) =>
    serviceReferences(rule).map(([, one]) => resolveBackend(context, route, one)),
  );
  return targets
    .flatMap((target) => ('service' in target && context.tlsPolicies.targeting.get(target.service)) || [])
    .flatMap(({ key }) => attachments.map(({ listener }): PolicyUse => [key, listener.gateway]));
}

export function routeVerdicts(
  { graph }: TranslationInputs,
  parts: RouteParts & RoutingDeps,
  { ruleFaults, overlaps }: LoweringFindings,
): Collection<RouteVerdict> {
  return graph.each('route.verdict', parts.attached.candidates, (candidate, name): RouteVerdict => {
    const { route } = candidate;
    const { parents, decision, attachments: serving } = outcomeOf(parts, candidate);
    const faultsWhere = (test: (notAccepted: RuleFault) => boolean): Fault[] =>
      (ruleFaults.get(name) ?? []).filter(test).map(({ rule, host, warning, message }) => ({
        ...invalidField(route, host === undefined ? `spec.rules[${rule}]` : 'spec.hostnames', message),
        ...(!warning && { rules: [rule] }),
      }));
    const refused = faultsWhere(({ host, warning }) => host === undefined && !warning);
    const ofHosts = [...reservedHosts(route, parents), ...faultsWhere(({ host }) => host !== undefined)];
    const content = decision && contentStatus(route, decision, refused, ofHosts);

    const { backends, plugins } = unresolvedReferences(parts, route);
    const unresolved = combine(
      [...backends, ...plugins].map(({ reason, field, message }) => ({ reason, message: `${field}: ${message}` })),
    );
    const resolved = unresolved ? positive('ResolvedRefs', unresolved) : RESOLVED;
    const attachments = content?.accepted.status === 'True' ? attachmentsOf(parents) : [];
    const versions = [route, (decision?.snapshot?.object as Route | undefined) ?? []].flat();
    return {
      key: keyOf(route),
      generation: route.generation,
      status: { shape: 'route', parents: parents.map((parent) => parentStatus(parent, content, resolved)) },
      warnings: [
        ...backends.map(({ field, message }) => invalidField(route, field, message)),
        ...(decision?.wanted?.warnings ?? []),
        ...refused,
        ...ofHosts,
        ...faultsWhere(({ warning }) => !!warning),
        ...(overlaps.get(name) ?? []),
      ],
      policies: distinctBy(versions.flatMap((version) => policyUses(parts, version, serving))),
      listeners: [...new Set(attachments.map(({ listener }) => listener.id))],
      plugins: pluginsNamedBy(decision),
    };
  });
}
