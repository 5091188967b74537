import { describeKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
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
  if (!parseKey(key).kind.endsWith('Route')) return 'is closed, and takes no effect';
  if (!faults.every(({ rules }) => rules)) return 'is closed, and its matches answer 500';
  const rules = [...new Set(faults.flatMap(({ rules = [] }) => rules))].map((rule) => `spec.rules[${rule}]`);
  return `is closed in ${listed(rules)}, whose matches answer 500`;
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
export function editsOf(history: History, keys: readonly ObjectKey[]): Link[] {
  return [...new Set(keys)].flatMap((key) => {
    const entry = history.entries.findLast(
      (each) => (each.what === 'edited' || each.what === 'deleted') && each.key === key,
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

const inOrder = (links: readonly Link[]): Link[] => links.toSorted((a, b) => (a.seq ?? 0) - (b.seq ?? 0));

/** The edits, the refusal and the hold. */
export function storyOfHold(
  history: History,
  hold: Hold,
  since: number | undefined,
  related: readonly ObjectKey[],
): Link[] {
  const held = history.entries.findLast((entry) => entry.what === 'held' && entry.hold.key === hold.key);
  const edits = editsOf(history, [...hold.faults.map(({ culprit }) => culprit), hold.key, ...related]);
  const findings = new Map(
    hold.faults.map((fault) => discoveryOf(history, fault, held)).map((found) => [found.text, found]),
  );
  const effect = link(`So ${describeKey(hold.key)} ${effectOf(hold)}`, held);
  const links = [...edits, ...findings.values(), held || since === undefined ? effect : { ...effect, at: since }];
  return held ? inOrder(links) : links;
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
  const groups = new Map<string, string[]>();
  for (const { name, revision, serves, generation } of nodes) {
    const what = revision === undefined ? 'a configuration' : `revision ${revision},`;
    const which = serves === 'earlier' && generation ? `with generation ${generation} of it` : SERVING[serves];
    const text = revision === undefined && serves === 'nothing' ? 'no configuration yet' : `${what} ${which}`;
    groups.set(text, [...(groups.get(text) ?? []), name]);
  }
  return [...groups].map(([text, names]) => {
    const arrival = history.entries.findLast((entry) => entry.what === 'serving' && names.includes(entry.gateway));
    return link(`${listed(names)} ${names.length === 1 ? 'runs' : 'run'} ${text}`, arrival);
  });
}
