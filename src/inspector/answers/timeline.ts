import { countWhile } from '../../model/binary-search.ts';
import type { CoreView, GatewayView } from '../../model/view.ts';
import { describeEntry, type Entry } from '../../query/index.ts';
import type { Lane, MarkKind, Timeline, TimelineEvent } from '../api.ts';

const LANES_LISTED = 300;
const REVISIONS_LISTED = 500;
const EVENTS_LISTED = 85;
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

/** A gateway is entered as pending only when it has stopped answering. */
const LANE_STATES: Readonly<Record<string, string>> = { ready: 'stale', pending: 'down' };

export interface Window {
  readonly from: number;
  readonly to: number;
  /** The moment around which events are listed. */
  readonly at: number;
  /** With it, the list begins at this time instead, and so stays where it is while `at` moves. */
  readonly anchor?: number;
  /** Higher pages are older, and those below 0 are newer than the anchor. */
  readonly page?: number;
  /** Words that a listed event must have. */
  readonly q?: string;
}

/** The fleets at one time. It supplies the gateways and revisions that are older than the first entry. */
export type FleetSnapshot = Pick<CoreView, 'at' | 'fleets'>;

function kindOf(entry: Entry): MarkKind {
  if (stateAfter(entry) === 'down') return 'failure';
  return entry.what === 'vetted' && entry.objections.length > 0 ? 'rejection' : (MARK_KINDS[entry.what] ?? 'note');
}

export function eventOf(entry: Entry): TimelineEvent {
  const gateway = 'gateway' in entry ? entry.gateway : undefined;
  const fleet = 'fleet' in entry ? entry.fleet : undefined;
  return { at: entry.at, kind: kindOf(entry), fleet, gateway, text: describeEntry(entry, PROBLEMS_SHOWN) };
}

/** A rejected or failed push changes nothing here: the gateway serves what it did. */
function stateAfter(entry: Entry): string | undefined {
  if (entry.what === 'gateway') return LANE_STATES[entry.state] ?? entry.state;
  if (entry.what === 'brake') return entry.reason === undefined ? 'gone' : 'paused';
  if (entry.what === 'drifted') return 'stale';
  return entry.what === 'serving' || entry.what === 'incompatible' ? entry.what : undefined;
}

function stateOf({ state, activity, runningRevision, downSince }: GatewayView): string {
  if (downSince !== undefined) return 'down';
  if (state !== 'ready') return state;
  return activity === 'incompatible' ? activity : runningRevision === undefined ? 'stale' : 'serving';
}

function laneOf(entries: readonly Entry[], initial: string, { from, to }: Window): Lane {
  // A power of two, so that marks keep their places while a live window grows.
  const grain = 2 ** Math.ceil(Math.log2(Math.max(1, (to - from) / PLACES)));
  const spans = [{ from, to, state: initial }];
  const marks = new Map<number, { readonly entry: Entry; readonly kind: MarkKind }>();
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
      marks.set(place, { entry, kind });
  }
  return {
    spans: spans.filter(({ state }) => state !== 'gone'),
    marks: [...marks.values()].map(({ entry, kind }) => ({
      at: entry.at,
      kind,
      ...(kind !== 'push' && { text: describeEntry(entry, 1) }),
    })),
  };
}

function eventsIn(entries: readonly Entry[], window: Window): Pick<Timeline, 'events' | 'paging'> {
  const { from, at, page = 0, q = '' } = window;
  const words = q.toLowerCase().split(/\s+/).filter(Boolean);
  const hasWords = (entry: Entry): boolean => {
    const { kind, gateway = '', fleet = '', text } = eventOf(entry);
    const all = `${kind} ${fleet} ${gateway} ${text}`.toLowerCase();
    return words.every((word) => all.includes(word));
  };
  const matching = entries.filter((entry) => entry.at >= from && (words.length === 0 || hasWords(entry)));
  const upTo = (time: number): number => countWhile(matching, (entry) => entry.at <= time);
  // A few later events are listed too, unless one step has made so many that they would fill the page.
  const soonAfter = matching[Math.min(upTo(at) + EVENTS_AFTER, matching.length) - 1]?.at ?? at;
  const anchor = window.anchor ?? (upTo(soonAfter) - upTo(at) < EVENTS_LISTED / 2 ? soonAfter : at);
  const within = (place: number): number => Math.max(0, Math.min(matching.length, place));
  const end = upTo(anchor) - page * EVENTS_LISTED;
  const [first, last] = [within(end - EVENTS_LISTED), within(end)];
  return {
    events: matching.slice(first, last).map(eventOf).reverse(),
    paging: { anchor, newer: matching.length - last, older: first },
  };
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

/** The lanes of the gateways that are still there all end with the window, and so keep their order by name. */
function latestFirst(lanes: readonly Lane[]): Lane[] {
  const end = ({ spans }: Lane): number => spans.at(-1)?.to ?? 0;
  return lanes.toSorted((a, b) => end(b) - end(a));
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
    lanes: {
      total: lanes.length + 1,
      items: [laneOf(general, 'gone', window), ...latestFirst(lanes).slice(0, LANES_LISTED)],
    },
    ...eventsIn(entries, window),
    revisions: [...inherited, ...revisions].slice(-REVISIONS_LISTED),
  };
}
