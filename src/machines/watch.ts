import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { backoffMs } from '../model/backoff.ts';
import type { Failure } from '../model/failure.ts';
import type { Cursor } from '../model/ports/cluster.ts';
import type { RequestType, WatchSpec } from '../model/requests.ts';
import { arm, ask, disarm, NO_EFFECTS, withdraw } from './effects.ts';
import type { Done, Due, Effects, Noted, Stamped } from './effects.ts';

const RETRY = { firstMs: 250, capMs: 8000 };
const LOOK_AGAIN_MS = 10_000;
/** A connection that ends sooner than this counts as a failure, or a broken proxy would make us spin. */
const HEALTHY_AFTER_MS = 1000;

interface WatchInput {
  readonly spec: WatchSpec;
  readonly seed: string;
}

export interface WatchContext extends Effects, WatchInput {
  /** We have seen all there is, or that there is no such kind. An error never makes this true, or false again. */
  readonly loaded: boolean;
  readonly absent: boolean;
  /** A new list has been asked for, and is not complete yet. */
  readonly relisting?: boolean;
  readonly cursor: Cursor | undefined;
  readonly failures: number;
  readonly error: Failure | undefined;
  readonly staleSince: number | undefined;
  readonly connectedAt: number;
}

type WatchEvent = Stamped<
  | { type: 'start' }
  | { type: 'stop' }
  /** Another watch got through, so the API server is back. */
  | { type: 'nudge' }
  /** Events can come late, and a list shows what is there now. */
  | { type: 'relist' }
  | { type: 'watch.progress' }
  | Done<'list' | 'watch'>
  | Due<'retry'>
>;

function failureIn(event: WatchEvent): Failure | undefined {
  return 'result' in event && !event.result.ok ? event.result : undefined;
}

/** One list-then-watch loop. The objects go through the streams; this only keeps them coming. */
export const watchMachine = setup({
  types: {} as { context: WatchContext; input: WatchInput; events: WatchEvent; emitted: Noted },
  guards: {
    succeeded: ({ event }) => !failureIn(event),
    notInstalled: ({ event }) => failureIn(event)?.reason === 'absent',
    ranItsCourse: ({ context, event }) =>
      event.at - context.connectedAt >= HEALTHY_AFTER_MS && (failureIn(event)?.reason ?? 'expired') === 'expired',
    pagesExpired: ({ event }) => failureIn(event)?.reason === 'expired',
    canResume: ({ context }) => context.cursor !== undefined,
  },
  actions: {
    list: assign(({ context }) => ask(context, { type: 'list', watch: context.spec })),
    listUnpaged: enqueueActions(({ context: { spec }, context, enqueue }) => {
      enqueue.emit({ type: 'note', note: { what: 'list-unpaged', watch: spec.id } });
      enqueue.assign(ask(context, { type: 'list', watch: { ...spec, scope: { ...spec.scope, unpaged: true } } }));
    }),
    watch: assign(({ context, event }) => ({
      ...(context.cursor && ask(context, { type: 'watch', watch: context.spec, from: context.cursor })),
      connectedAt: event.at,
    })),
    withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
    keepList: assign(({ event }) => {
      assertEvent(event, 'list.done');
      const { result } = event;
      const cursor = result.ok ? { apiVersion: result.apiVersion, resourceVersion: result.resourceVersion } : undefined;
      return { loaded: true, absent: !result.ok, cursor, relisting: false };
    }),
    forgetPlace: assign({ cursor: undefined, relisting: true }),
    keepPlace: assign(({ context, event }) => {
      assertEvent(event, 'watch.done');
      const lost = ['expired', 'absent', 'not-found'].includes(failureIn(event)?.reason ?? '');
      const healthy = event.at - context.connectedAt >= HEALTHY_AFTER_MS;
      return { cursor: lost ? undefined : event.result.cursor, failures: healthy ? 0 : context.failures };
    }),
    reportAbsence: enqueueActions(({ context, enqueue }) => {
      if (!context.absent) enqueue.emit({ type: 'note', note: { what: 'kind-absent', watch: context.spec.id } });
    }),
    countFailure: enqueueActions(({ context, event, enqueue }) => {
      const failure = failureIn(event);
      enqueue.assign({ failures: context.failures + 1 });
      if (!failure || failure.reason === 'expired') return;
      enqueue.assign({ error: failure, staleSince: context.staleSince ?? event.at });
      if (failure.reason === context.error?.reason) return;
      enqueue.emit({ type: 'note', note: { what: 'watch-failing', watch: context.spec.id, failure } });
    }),
    recover: enqueueActions(({ context, enqueue }) => {
      if (context.error) enqueue.emit({ type: 'note', note: { what: 'watch-recovered', watch: context.spec.id } });
      enqueue.assign({ error: undefined, staleSince: undefined });
    }),
    backOff: assign(({ context, event }) => {
      const wait = backoffMs(RETRY, context.failures, context.seed + context.spec.id);
      return arm(context, 'retry', event.at + Math.max(wait, failureIn(event)?.retryAfterMs ?? 0));
    }),
    lookAgainLater: assign(({ context, event }) => arm(context, 'retry', event.at + LOOK_AGAIN_MS)),
    disarm: assign(({ context }) => disarm(context, 'retry')),
  },
}).createMachine({
  id: 'watch',
  context: ({ input }) => ({
    ...NO_EFFECTS,
    ...input,
    loaded: false,
    absent: false,
    cursor: undefined,
    failures: 0,
    error: undefined,
    staleSince: undefined,
    connectedAt: 0,
  }),
  initial: 'idle',
  on: { stop: '.stopped', relist: { target: '.listing', actions: 'forgetPlace' } },
  states: {
    idle: { on: { start: 'listing' } },
    listing: {
      description: 'Reading every object of the kind. A list that fails removes nothing.',
      exit: { type: 'withdraw', params: 'list' },
      initial: 'paged',
      states: {
        paged: { entry: 'list', on: { 'list.done': { guard: 'pagesExpired', target: 'unpaged' } } },
        unpaged: {
          description: 'The server dropped the snapshot before its last page was read, and might do so again.',
          entry: 'listUnpaged',
        },
      },
      on: {
        'list.done': [
          { guard: 'succeeded', target: 'watching', actions: 'keepList' },
          { guard: 'notInstalled', target: 'absent', actions: ['reportAbsence', 'keepList', 'recover'] },
          { target: 'backoff', actions: 'countFailure' },
        ],
      },
    },
    watching: {
      description: 'Changes arrive as they happen.',
      entry: 'watch',
      exit: { type: 'withdraw', params: 'watch' },
      initial: 'connecting',
      states: {
        connecting: { on: { 'watch.progress': 'open' } },
        open: { entry: 'recover' },
      },
      on: {
        'watch.done': [
          { guard: 'ranItsCourse', target: 'resuming', actions: 'keepPlace' },
          { target: 'backoff', actions: ['keepPlace', 'countFailure'] },
        ],
      },
    },
    resuming: { always: [{ guard: 'canResume', target: 'watching' }, { target: 'listing' }] },
    backoff: {
      description: 'A call failed, and will be tried again. What was known stays in force.',
      entry: 'backOff',
      exit: 'disarm',
      on: { 'retry.due': 'resuming', nudge: 'resuming' },
    },
    absent: {
      description: 'The kind is not installed. It is looked for again from time to time.',
      entry: 'lookAgainLater',
      exit: 'disarm',
      on: { 'retry.due': 'listing' },
    },
    stopped: {},
  },
});
