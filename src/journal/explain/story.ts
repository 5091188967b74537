import { dequal } from 'dequal/lite';
import { describeKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isStreamKind } from '../../model/kinds.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Hold } from '../../model/verdict.ts';
import type { Entry, History } from '../history.ts';
import type { Link, NodeStanding } from './types.ts';

const NAMES_SHOWN = 5;

export function listed(names: readonly string[]): string {
  const more = names.length > NAMES_SHOWN ? ` and ${names.length - NAMES_SHOWN} more` : '';
  return names.slice(0, NAMES_SHOWN).join(', ') + more;
}

const link = (text: string, entry?: Entry): Link => ({ text, ...(entry && { at: entry.at, seq: entry.seq }) });

const problemOf = ({ field, message }: Fault): string => (field ? `${field}: ${message}` : message);

/** The fault, with its culprit named unless that is `reader` or the wording has it. */
export function describeFault(fault: Fault, reader?: ObjectKey): string {
  const [culprit, problem] = [describeKey(fault.culprit), problemOf(fault)];
  return fault.culprit === reader || problem.includes(culprit) ? problem : `${culprit}: ${problem}`;
}

/** What a hold means for traffic, to follow the object's name. */
export function effectOf({ key, state, servedGeneration, faults }: Hold): string {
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
  return `is closed in ${listed(rules)}, whose matches answer ${answer}`;
}

/** What a warning means for traffic, if it is about a backend that cannot be had. */
export function effectOfWarning(key: ObjectKey, { culprit, field = '' }: Fault): string | undefined {
  const { kind } = parseKey(key);
  if (culprit !== key || isStreamKind(kind) || !/\.(backendRefs\[\d+]|backend|defaultBackend)$/.test(field))
    return undefined;
  return `the requests meant for a broken backend answer ${kind === 'Ingress' ? '503' : kind === 'GRPCRoute' ? 'UNAVAILABLE' : '500'}`;
}

export function fixFor(fault: Fault): string | undefined {
  const culprit = describeKey(fault.culprit);
  const problem = problemOf(fault);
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

/** The last that was done to each of these objects, as far as the history goes back. */
export function editsOf(history: History, keys: readonly ObjectKey[], upTo = Infinity): Link[] {
  return [...new Set(keys)].flatMap((key) => {
    const entry = history.entries.findLast(
      (each) => (each.what === 'edited' || each.what === 'deleted') && each.key === key && each.seq <= upTo,
    );
    if (entry?.what !== 'edited') return entry ? link(`${describeKey(key)} was deleted`, entry) : [];
    const generation = entry.generation > 0 ? ` (generation ${entry.generation})` : '';
    return link(
      `${describeKey(key)} was ${entry.generation === 1 ? 'created or edited' : 'edited'}${generation}`,
      entry,
    );
  });
}

function discoveryOf(history: History, fault: Fault, held: Entry | undefined): Link {
  const refusal = history.refusalBehind(fault, held?.seq);
  const said = describeFault(fault);
  if (refusal?.what === 'push-rejected') {
    return link(`Kong on ${refusal.gateway} rejected revision ${refusal.revision} because of ${said}`, refusal);
  }
  if (refusal) return link(`Checked against Kong's schemas before any push, ${said}`, refusal);
  return link(fault.kind === 'rejected' ? `Kong rejected ${said}` : `Lockstep found that ${said}`, held);
}

export const inOrder = (links: readonly Link[]): Link[] => links.toSorted((a, b) => (a.seq ?? 0) - (b.seq ?? 0));

/** The edits, the refusal and the hold. */
export function storyOfHold(
  history: History,
  hold: Hold,
  since: number | undefined,
  related: readonly ObjectKey[],
): Link[] {
  const held = history.entries.findLast((entry) => entry.what === 'held' && entry.hold.key === hold.key);
  const concerned = [...hold.faults.map(({ culprit }) => culprit), hold.key, ...related];
  const edits = editsOf(history, concerned, held?.seq);
  const inVain = editsOf(history, concerned)
    .filter(({ seq = 0 }) => held && seq > held.seq)
    .map((edit) => ({ ...edit, text: `${edit.text}, and the hold remains` }));
  const findings = new Map(
    hold.faults.map((fault) => discoveryOf(history, fault, held)).map((found) => [found.text, found]),
  );
  const effect = link(`So ${describeKey(hold.key)} ${effectOf(hold)}`, held);
  const links = [...edits, ...findings.values(), held || since === undefined ? effect : { ...effect, at: since }];
  return held ? inOrder([...links, ...inVain]) : links;
}

/** A warning, dated by when it was last given. */
export function storyOfWarning(history: History, key: ObjectKey, warning: Fault): Link {
  const noted = history.entries.findLast(
    (entry) => entry.what === 'warning' && entry.key === key && dequal(entry.warning, warning),
  );
  const effect = effectOfWarning(key, warning);
  return link(`Warning: ${describeFault(warning, key)}${effect ? `, so ${effect}` : ''}`, noted);
}

/** The last edit, and the end of any hold since. */
export function storyOfRecovery(history: History, key: ObjectKey): Link[] {
  const released = history.entries.findLast((entry) => entry.what === 'released' && entry.key === key);
  const held = history.entries.findLast((entry) => entry.what === 'held' && entry.hold.key === key);
  if (!released || held?.what !== 'held') return editsOf(history, [key]);
  const { hold } = held;
  const causes = hold.faults.map((fault) => describeFault(fault, key)).join('; ');
  return inOrder([
    ...editsOf(history, [key, ...hold.faults.map(({ culprit }) => culprit)]),
    link(`${describeKey(key)} was ${hold.state === 'waiting' ? 'held back' : hold.state} for a time: ${causes}`, held),
    link(`${describeKey(key)} was released`, released),
  ]);
}

const SERVING: Readonly<Record<NodeStanding['serves'], string>> = {
  current: 'with it as written',
  earlier: 'with an earlier version of it',
  closed: 'with it closed',
  nothing: 'without it',
  unknown: 'that this replica cannot name',
};

/** One link for each group of nodes that are at the same place. */
export function storyOfNodes(history: History, nodes: readonly NodeStanding[]): Link[] {
  const groups = new Map<string, { revision: number | undefined; names: string[] }>();
  for (const { name, revision, serves, generation } of nodes) {
    const what = revision === undefined ? 'a configuration' : `revision ${revision},`;
    const which = serves === 'earlier' && generation ? `with generation ${generation} of it` : SERVING[serves];
    const text = revision === undefined && serves === 'nothing' ? 'no configuration yet' : `${what} ${which}`;
    groups.set(text, { revision, names: [...(groups.get(text)?.names ?? []), name] });
  }
  return [...groups].map(([text, { revision, names }]) => {
    // A revision with the same bytes as the one before is not pushed, and so has no time.
    const arrival = history.entries.findLast(
      (entry) => entry.what === 'serving' && entry.revision === revision && names.includes(entry.gateway),
    );
    return link(`${listed(names)} ${names.length === 1 ? 'runs' : 'run'} ${text}`, arrival);
  });
}
