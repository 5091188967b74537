import { PAUSED_ANNOTATION } from '../../model/brake.ts';
import type { GatewayView } from '../../model/view.ts';
import type { ObjectState } from '../../query/types.ts';
import type { ObjectDetail, Tone } from '../api.ts';

export const byName = new Intl.Collator('en', { numeric: true });

export type Wording = readonly [tone: Tone, label: string, meaning: string];

export const OBJECT_STATES: Readonly<Record<ObjectState, Wording>> = {
  serving: ['good', 'Not held back', 'It goes on: with the last good version of the culprit, or without it.'],
  retained: ['warn', 'Retained', 'Its last accepted version keeps serving. The new one does not.'],
  closed: ['bad', 'Closed', 'It lets nothing through: a route answers 500, and a consumer has no credentials.'],
  dropped: ['idle', 'Dropped', 'Nothing of it is in the configuration.'],
  missing: ['bad', 'Missing', 'There is no such object in the cluster.'],
  paused: ['warn', 'Edit paused', 'An edit to it waits for the end of the pause.'],
};

export const STANDINGS: Readonly<Record<ObjectDetail['standing'], Tone>> = {
  serving: 'good',
  'in-use': 'good',
  pending: 'busy',
  loading: 'busy',
  retained: 'warn',
  waiting: 'warn',
  closed: 'bad',
  refused: 'bad',
  unused: 'idle',
  unknown: 'idle',
};

const STATES: Readonly<Record<string, Wording>> = {
  discovered: ['idle', 'Discovered', 'Found behind the admin Service'],
  pending: ['idle', 'Pending', 'Its Admin API does not answer'],
  ready: ['busy', 'Ready', 'Its Admin API answers'],
  terminating: ['idle', 'Terminating', 'Shutting down, and gets no more pushes'],
  stale: ['busy', 'Behind', 'Does not have the wanted revision yet'],
  pushing: ['busy', 'Pushing', 'The configuration is on its way'],
  sendingDelta: ['busy', 'Pushing', 'A delta is on its way'],
  confirming: ['busy', 'Confirming', 'Waiting for every worker to serve it'],
  serving: ['good', 'Serving', 'Has the wanted revision'],
  rejected: ['bad', 'Rejected', 'Kong refused the configuration'],
  backoff: ['bad', 'Push failing', 'The push will be tried again'],
  uncertain: ['warn', 'Uncertain', 'A push timed out, and may still land'],
  incompatible: ['bad', 'Incompatible', 'Cannot run what the others serve'],
  queued: ['busy', 'Queued', 'Waits its turn under --max-concurrent-pushes'],
  'left-alone': ['warn', 'Left alone', `No pushes while its pod has ${PAUSED_ANNOTATION}`],
  paused: ['warn', 'Paused', 'Edits wait for the end of the pause'],
};

export function stateWording(state: string): Wording {
  return STATES[state] ?? ['idle', state, ''];
}

export function gatewayWording({ state, activity, leftAlone, queued }: GatewayView): Wording {
  if (leftAlone && state !== 'terminating') return stateWording('left-alone');
  return stateWording(queued ? 'queued' : (activity ?? state));
}

const day = (at: number): string => new Date(at).toISOString().slice(0, 10);

export function clock(at: number, precise = false): string {
  return new Date(at).toISOString().slice(11, precise ? 23 : 19);
}

/** With its date, unless that is the date of `now`. */
export function dated(at: number, now: number, precise = false): string {
  return `${day(at) === day(now) ? '' : `${day(at)} `}${clock(at, precise)}`;
}

export function moment(at: number): string {
  return `${day(at)} ${clock(at, true)} UTC`;
}

export function duration(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000));
  if (seconds < 1) return 'under 1 s';
  if (seconds < 120) return `${seconds} s`;
  return seconds < 7200 ? `${Math.floor(seconds / 60)} min` : `${Math.floor(seconds / 3600)} h`;
}

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;
}
