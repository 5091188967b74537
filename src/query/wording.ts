import { describeKey, parseKey, type ObjectKey } from '../model/keys.ts';
import { isStreamKind } from '../model/kinds.ts';
import type { Fault } from '../model/overlay.ts';
import type { Hold } from '../model/verdict.ts';
import { listNames } from './text.ts';
import type { ShownCondition } from './types.ts';

export function describeProblem({ field, message }: Pick<Fault, 'field' | 'message'>): string {
  return field ? `${field}: ${message}` : message;
}

/** The fault, led by its culprit unless that is `subject` or the message names it. */
export function describeFault(fault: Omit<Fault, 'kind'>, subject?: ObjectKey): string {
  const [culprit, problem] = [describeKey(fault.culprit), describeProblem(fault)];
  return fault.culprit === subject || problem.includes(culprit) ? problem : `${culprit}: ${problem}`;
}

/** An edit to an annotation or a Secret leaves the generation as it was, which then cannot name the earlier version. */
export function withoutGeneration(hold: Hold, current: number | undefined): Hold {
  const { servedGeneration, ...rest } = hold;
  return servedGeneration === current ? rest : hold;
}

/** What a hold means for traffic, to follow the object's name. */
export function effectOfHold({ key, state, servedGeneration, faults }: Hold): string {
  if (state === 'waiting') return 'is not served yet';
  if (state === 'retained') {
    return `is held back, and ${servedGeneration ? `generation ${servedGeneration}` : 'its last accepted version'} still serves`;
  }
  const { kind } = parseKey(key);
  if (kind === 'Ingress') return 'is closed, and its paths at fault answer 500';
  if (!kind.endsWith('Route')) return 'is closed, and takes no effect';
  if (isStreamKind(kind)) return 'is closed, and its connections are dropped';
  const answer = kind === 'GRPCRoute' ? 'UNAVAILABLE' : '500';
  if (!faults.every(({ rules }) => rules)) return `is closed, and its matches answer ${answer}`;
  const rules = [...new Set(faults.flatMap(({ rules = [] }) => rules))].map((rule) => `spec.rules[${rule}]`);
  return `is closed in ${listNames(rules)}, whose matches answer ${answer}`;
}

/** What a warning means for traffic, if it is about a broken backend. */
export function effectOfWarning(key: ObjectKey, { culprit, field = '' }: Fault): string | undefined {
  const { kind } = parseKey(key);
  if (culprit !== key || isStreamKind(kind) || !/\.(backendRefs\[\d+]|backend|defaultBackend)$/.test(field))
    return undefined;
  return `the requests meant for a broken backend answer ${kind === 'Ingress' ? '503' : kind === 'GRPCRoute' ? 'UNAVAILABLE' : '500'}`;
}

export function fixFor(fault: Fault): string | undefined {
  const culprit = describeKey(fault.culprit);
  const problem = describeProblem(fault);
  switch (fault.kind) {
    case 'invalid':
      return `Correct ${culprit}: ${problem}`;
    case 'rejected':
      return `Change ${culprit} so that Kong accepts it: ${problem}`;
    case 'conflict':
      return `Change ${culprit}, or remove what it conflicts with: ${problem}`;
    case 'forbidden':
      return `Allow the reference with a ReferenceGrant, or remove it: ${describeFault(fault)}`;
    case 'missing':
      return `Create what is missing, or remove the reference to it: ${describeFault(fault)}`;
    case 'unread':
    case 'deferred':
      return undefined;
  }
}

export function describeCondition({ scope, message, reason }: ShownCondition): string {
  return `${message || reason}${scope ? ` (${scope})` : ''}`;
}
