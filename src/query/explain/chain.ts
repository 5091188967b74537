import { dequal } from 'dequal/lite';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Hold } from '../../model/verdict.ts';
import type { Entry, History } from '../history.ts';
import { listNames } from '../text.ts';
import type { Link, NodeStanding } from '../types.ts';
import { describeFault, effectOfHold, effectOfWarning } from '../wording.ts';

const link = (text: string, entry?: Entry): Link => ({ text, ...(entry && { at: entry.at, seq: entry.seq }) });

/** The last edit or deletion of each of these objects, as far as the history goes back. */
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

function howFound(history: History, fault: Fault, held: Entry | undefined): Link {
  const rejection = history.rejectionBehind(fault, held?.seq);
  const said = describeFault(fault);
  if (rejection?.what === 'push-rejected') {
    return link(`Kong on ${rejection.gateway} rejected revision ${rejection.revision} because of ${said}`, rejection);
  }
  if (rejection) return link(`Checked against Kong's schemas before any push, ${said}`, rejection);
  return link(fault.kind === 'rejected' ? `Kong rejected ${said}` : `Lockstep found that ${said}`, held);
}

export const inOrder = (links: readonly Link[]): Link[] => links.toSorted((a, b) => (a.seq ?? 0) - (b.seq ?? 0));

/** The edits that led to a hold, how the fault was found, the hold, and the edits since. */
export function chainOfHold(
  history: History,
  hold: Hold,
  since: number | undefined,
  related: readonly ObjectKey[],
): Link[] {
  const held = history.entries.findLast((entry) => entry.what === 'held' && entry.hold.key === hold.key);
  const concerned = [...hold.faults.map(({ culprit }) => culprit), hold.key, ...related];
  const edits = editsOf(history, concerned, held?.seq);
  const laterEdits = editsOf(history, concerned)
    .filter(({ seq = 0 }) => held && seq > held.seq)
    .map((edit) => ({ ...edit, text: `${edit.text}, and the hold remains` }));
  const findings = new Map(
    hold.faults.map((fault) => howFound(history, fault, held)).map((found) => [found.text, found]),
  );
  const effect = link(`So ${describeKey(hold.key)} ${effectOfHold(hold)}`, held);
  const links = [...edits, ...findings.values(), held || since === undefined ? effect : { ...effect, at: since }];
  return held ? inOrder([...links, ...laterEdits]) : links;
}

/** A warning, dated by when it was last given. */
export function linkOfWarning(history: History, key: ObjectKey, warning: Fault): Link {
  const noted = history.entries.findLast(
    (entry) => entry.what === 'warning' && entry.key === key && dequal(entry.warning, warning),
  );
  const effect = effectOfWarning(key, warning);
  return link(`Warning: ${describeFault(warning, key)}${effect ? `, so ${effect}` : ''}`, noted);
}

/** The last edit, and the end of any hold since. */
export function chainOfRecovery(history: History, key: ObjectKey): Link[] {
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

/** One link for each group of nodes that run the same revision and version. */
export function chainOfNodes(history: History, nodes: readonly NodeStanding[]): Link[] {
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
    return link(`${listNames(names)} ${names.length === 1 ? 'runs' : 'run'} ${text}`, arrival);
  });
}
