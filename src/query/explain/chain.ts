import { dequal } from 'dequal/lite';
import { describeKey, type ObjectKey } from '../../model/keys.ts';
import type { Fault } from '../../model/overlay.ts';
import type { Hold } from '../../model/verdict.ts';
import type { Entry, History } from '../history.ts';
import { count, duration, listNames } from '../text.ts';
import type { Link, NodeStanding } from '../types.ts';
import { describeFault, effectOfHold, effectOfWarning } from '../wording.ts';

const INCIDENTS_TOLD = 5;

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

function heldOrReleased(entry: Entry): ObjectKey | undefined {
  return entry.what === 'held' ? entry.hold.key : entry.what === 'released' ? entry.key : undefined;
}

/** The edits that led to a hold, how the fault was found, the hold, and the edits since. */
export function chainOfHold(
  history: History,
  hold: Hold,
  since: number | undefined,
  related: readonly ObjectKey[],
): Link[] {
  // A hold is entered only once its revision is vetted, so until then the last entry is of an earlier one.
  const last = history.entries.findLast((entry) => heldOrReleased(entry) === hold.key);
  const held = last?.what === 'held' ? last : undefined;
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

/** The holds that have ended: the object's own, and those of others for which it was warned. Each with its span. */
export function pastIncidents(history: History, key: ObjectKey): Link[] {
  const open = new Map<ObjectKey, Entry & { readonly what: 'held' }>();
  const warnedOf = new Set<ObjectKey>();
  const incidents: Link[][] = [];
  for (const entry of history.entries) {
    if (entry.what === 'warning' && entry.key === key) warnedOf.add(entry.warning.culprit);
    if (entry.what === 'held' && !open.has(entry.hold.key)) open.set(entry.hold.key, entry);
    if (entry.what !== 'released') continue;
    const held = open.get(entry.key);
    open.delete(entry.key);
    if (!(warnedOf.delete(entry.key) || entry.key === key) || !held) continue;
    const { state, faults } = held.hold;
    const name = describeKey(entry.key);
    const subject = entry.key === key ? name : `${name}, which it needs,`;
    const causes = faults.map((fault) => describeFault(fault, entry.key)).join('; ');
    const span = `${state === 'waiting' ? 'held back' : state} for ${duration(entry.at - held.at)}`;
    incidents.push([link(`${subject} was ${span}: ${causes}`, held), link(`${name} was released`, entry)]);
  }
  const untold = incidents.slice(0, -INCIDENTS_TOLD);
  const summary = untold[0]?.[0] && {
    ...untold[0][0],
    text: `The first of ${count(untold.length, 'earlier hold')} began`,
  };
  return [...(summary ? [summary] : []), ...incidents.slice(-INCIDENTS_TOLD).flat()];
}

/** The last edit of an object that is not held back, and of whatever last held it. */
export function chainOfRecovery(history: History, key: ObjectKey): Link[] {
  const held = history.entries.findLast((entry) => entry.what === 'held' && entry.hold.key === key);
  const culprits = held?.what === 'held' ? held.hold.faults.map(({ culprit }) => culprit) : [];
  return editsOf(history, [key, ...culprits]);
}

const SERVING: Readonly<Record<NodeStanding['serves'], string>> = {
  current: 'with it as written',
  earlier: 'with an earlier version of it',
  closed: 'with it closed',
  nothing: 'without it',
  unknown: 'that this replica cannot name',
};

/** One link for each group of nodes that run the same revision and version. */
export function chainOfNodes(history: History, nodes: readonly NodeStanding[], current: number | undefined): Link[] {
  const groups = new Map<string, { revision: number | undefined; names: string[] }>();
  const silent = nodes.filter(({ state }) => state === 'pending');
  for (const { name, revision, serves, generation } of nodes.filter((node) => !silent.includes(node))) {
    const what = revision === undefined ? 'a configuration' : `revision ${revision},`;
    const which =
      serves === 'earlier' && generation && generation !== current
        ? `with generation ${generation} of it`
        : SERVING[serves];
    const text = revision === undefined && serves === 'nothing' ? 'no configuration yet' : `${what} ${which}`;
    groups.set(text, { revision, names: [...(groups.get(text)?.names ?? []), name] });
  }
  const running = [...groups].map(([text, { revision, names }]) => {
    // A revision with the same bytes as the one before is not pushed, and so has no time.
    const arrival = history.entries.findLast(
      (entry) => entry.what === 'serving' && entry.revision === revision && names.includes(entry.gateway),
    );
    return link(`${listNames(names)} ${names.length === 1 ? 'runs' : 'run'} ${text}`, arrival);
  });
  const names = listNames(silent.map(({ name }) => name));
  return silent.length > 0 ? [...running, link(`The Admin API of ${names} does not answer`)] : running;
}
