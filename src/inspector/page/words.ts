import { PAUSED_ANNOTATION } from '../../model/brake.ts';
import type { GatewayView } from '../../model/view.ts';
import type { ObjectState } from '../../query/types.ts';
import type { ObjectDetail, ObjectSummary, Tone } from '../api.ts';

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

const FAILING: Wording = ['bad', 'Requests fail', 'Nothing holds it back, yet some or all of its requests fail.'];

/** That a closed route fails goes without saying. */
export function objectWording({ fate, failing }: Pick<ObjectSummary, 'fate' | 'failing'>): Wording {
  return failing && fate === 'serving' ? FAILING : OBJECT_STATES[fate];
}

export const STANDINGS: Readonly<Record<ObjectDetail['standing'], Tone>> = {
  serving: 'good',
  'in-use': 'good',
  failing: 'bad',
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
  pending: ['idle', 'Pending', 'Its Admin API does not answer yet'],
  down: ['bad', 'Down', 'Its Admin API does not answer'],
  'gate-failing': ['bad', 'Kept unready', 'Its readiness gate cannot be set'],
  unready: ['busy', 'Not Ready yet', 'Has the wanted revision'],
  staging: ['busy', 'Pushing', 'The revision goes in steps, between which it rests'],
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

export function gatewayWording(gateway: GatewayView): Wording {
  const { state, activity, leftAlone, queued, downSince, podReady, gateError, partial } = gateway;
  if (state === 'terminating') return stateWording(state);
  if (downSince !== undefined) return stateWording('down');
  if (!podReady && gateError !== undefined) return stateWording('gate-failing');
  if (leftAlone) return stateWording('left-alone');
  if (queued) return stateWording('queued');
  if (activity === 'stale' && partial) return stateWording('staging');
  return stateWording(activity === 'serving' && !podReady ? 'unready' : (activity ?? state));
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

export function shorten(text: string, most: number): string {
  return text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;
}
