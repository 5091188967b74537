import type { CoreView, GatewayView } from '../../model/view.ts';
import { describeEntry, type Entry } from '../../query/index.ts';
import type { Lane, MarkKind, Timeline, TimelineEvent } from '../api.ts';

const LANES_LISTED = 300;
const REVISIONS_LISTED = 500;
const EVENTS_BEFORE = 80;
const EVENTS_AFTER = 5;
const PROBLEMS_SHOWN = 3;
/** A lane has up to this many places for a mark, and each shows its most severe one. */
const PLACES = 120;
const BY_SEVERITY: readonly MarkKind[] = ['note', 'change', 'push', 'revision', 'brake', 'failure', 'rejection'];
const byName = new Intl.Collator('en', { numeric: true });

const MARK_KINDS: Partial<Record<Entry['what'], MarkKind>> = {
  edited: 'change',
  deleted: 'change',
  revision: 'revision',
  pushed: 'push',
  'push-rejected': 'rejection',
  incompatible: 'rejection',
  'push-failed': 'failure',
  'watch-failing': 'failure',
  'call-failing': 'failure',
  'pushes-held': 'failure',
  drifted: 'failure',
  held: 'failure',
  brake: 'brake',
  'left-alone': 'brake',
};

export interface Window {
  readonly from: number;
  readonly to: number;
  /** The moment around which events are listed. */
  readonly at: number;
}

/** The fleets at one time. It supplies the gateways and revisions that are older than the first entry. */
export type FleetSnapshot = Pick<CoreView, 'at' | 'fleets'>;

function kindOf(entry: Entry): MarkKind {
  return entry.what === 'vetted' && entry.objections.length > 0 ? 'rejection' : (MARK_KINDS[entry.what] ?? 'note');
}

export function eventOf(entry: Entry): TimelineEvent {
  const gateway = 'gateway' in entry ? entry.gateway : undefined;
  const fleet = 'fleet' in entry ? entry.fleet : undefined;
  return { at: entry.at, kind: kindOf(entry), fleet, gateway, text: describeEntry(entry, PROBLEMS_SHOWN) };
}

/** A rejected or failed push changes nothing here: the gateway serves what it did. */
function stateAfter(entry: Entry): string | undefined {
  if (entry.what === 'gateway') return entry.state === 'ready' ? 'stale' : entry.state;
  if (entry.what === 'brake') return entry.reason === undefined ? 'gone' : 'paused';
  if (entry.what === 'drifted') return 'stale';
  return entry.what === 'serving' || entry.what === 'incompatible' ? entry.what : undefined;
}

function stateOf({ state, activity, runningRevision }: GatewayView): string {
  if (state !== 'ready') return state;
  return activity === 'incompatible' ? activity : runningRevision === undefined ? 'stale' : 'serving';
}

function laneOf(entries: readonly Entry[], initial: string, { from, to }: Window): Lane {
  // A power of two, so that marks keep their places while a live window grows.
  const grain = 2 ** Math.ceil(Math.log2(Math.max(1, (to - from) / PLACES)));
  const spans = [{ from, to, state: initial }];
  const marks = new Map<number, Lane['marks'][number]>();
  for (const entry of entries) {
    if (entry.at > to) break;
    const [state, last, at] = [stateAfter(entry), spans.at(-1), Math.max(from, entry.at)];
    if (state && last && state !== last.state) {
      // A state too brief to be seen gives way to the next, so a flapping gateway makes no more spans than fit.
      if (at - last.from < grain / 4) last.state = state;
      else spans.push({ from: (last.to = at), to, state });
    }
    const kind = entry.at >= from && entry.what !== 'serving' && entry.what !== 'gateway' && kindOf(entry);
    const place = Math.floor(at / grain);
    if (kind && BY_SEVERITY.indexOf(kind) > BY_SEVERITY.indexOf(marks.get(place)?.kind as MarkKind))
      marks.set(place, { at, kind });
  }
  return { spans: spans.filter(({ state }) => state !== 'gone'), marks: [...marks.values()] };
}

function eventsAround(entries: readonly Entry[], { from, at }: Window): TimelineEvent[] {
  const split = entries.findLastIndex((entry) => entry.at <= at) + 1;
  const near = entries.slice(Math.max(0, split - EVENTS_BEFORE), split + EVENTS_AFTER);
  return near.flatMap((entry) => (entry.at >= from ? eventOf(entry) : [])).reverse();
}

function gatewayLanes(entries: readonly Entry[], { at, fleets }: FleetSnapshot, window: Window): Lane[] {
  const tracks = new Map<string, { fleet: string; gateway: string; known: string; own: Entry[] }>();
  const trackOf = (fleet: string, gateway: string, known = 'gone'): Entry[] => {
    const id = `${fleet} ${gateway}`;
    const track = tracks.get(id) ?? { fleet, gateway, known, own: [] };
    tracks.set(id, track);
    return track.own;
  };
  for (const { name, gateways } of fleets) for (const one of gateways) trackOf(name, one.name, stateOf(one));
  for (const entry of entries) if ('gateway' in entry) trackOf(entry.fleet, entry.gateway).push(entry);

  return [...tracks.values()]
    .sort((a, b) => byName.compare(a.fleet, b.fleet) || byName.compare(a.gateway, b.gateway))
    .map(({ fleet, gateway, known, own }) => {
      // If the gateway changed state before the snapshot, the snapshot does not show how it began.
      const changed = own.some((entry) => entry.at <= at && stateAfter(entry));
      return { fleet, gateway, ...laneOf(own, changed ? 'gone' : known, window) };
    })
    .filter(({ spans, marks }) => spans.length + marks.length > 0);
}

/** A few rollouts leave more lanes than are listed, so those that ended first are dropped. */
function latestOf(lanes: readonly Lane[], most: number): Lane[] {
  const end = ({ spans }: Lane): number => spans.at(-1)?.to ?? 0;
  const kept = new Set(lanes.toSorted((a, b) => end(b) - end(a)).slice(0, most));
  return lanes.filter((lane) => kept.has(lane));
}

export function timelineOf(entries: readonly Entry[], snapshot: FleetSnapshot, window: Window): Timeline {
  const general = entries.filter((entry) => !('gateway' in entry));
  const revisions = general
    .filter((entry) => entry.what === 'revision')
    .map(({ fleet, revision, at, endpointsOnly }) => ({ fleet, number: revision, at, endpointsOnly }));
  const inherited = snapshot.fleets.flatMap(({ name, revision }) =>
    revision === undefined || revisions.some(({ fleet, number }) => fleet === name && number <= revision)
      ? []
      : { fleet: name, number: revision },
  );
  const lanes = gatewayLanes(entries, snapshot, window);
  return {
    from: window.from,
    to: window.to,
    lanes: { total: lanes.length + 1, items: [laneOf(general, 'gone', window), ...latestOf(lanes, LANES_LISTED)] },
    events: eventsAround(entries, window),
    revisions: [...inherited, ...revisions].slice(-REVISIONS_LISTED),
  };
}
