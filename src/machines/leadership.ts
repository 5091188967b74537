import { and, assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import type { Failure } from '../model/failure.ts';
import type { Lease, RequestType } from '../model/requests.ts';
import type { ElectionSettings } from '../model/settings.ts';
import { arm, ask, disarm, NO_EFFECTS, withdraw } from './effects.ts';
import type { Done, Due, Effects, Noted, Stamped } from './effects.ts';

/** A standby looks several times in each retry period: a read is cheap, and a released Lease should not lie idle. */
const LOOKS_PER_RETRY = 4;

interface LeadershipInput {
  readonly identity: string;
  readonly election: ElectionSettings | undefined;
}

export interface LeadershipContext extends Effects, LeadershipInput {
  readonly lease: Lease | undefined;
  /** When we saw the Lease change. Expiry counts from here, as the holder's clock may differ from ours. */
  readonly seenAt: number;
  readonly error: Failure['reason'] | undefined;
  /** Unlike `error`, it outlasts a read that finds the Lease unchanged, since writes alone may be refused. */
  readonly lastFailure?: { readonly call: string; readonly message: string };
  /** Until then it could push nothing, and would only keep the Lease from a replica that can. */
  readonly loaded: boolean;
}

type LeadershipEvent = Stamped<
  { type: 'start' | 'stop' | 'loaded' } | Done<'read-lease' | 'write-lease'> | Due<'retry' | 'renewal'>
>;

function leaseIn(event: LeadershipEvent): Lease | undefined {
  return 'result' in event && event.result.ok ? event.result.lease : undefined;
}

function claim({ lease, identity, election }: LeadershipContext, at: number): Lease {
  const mine = lease?.holder === identity;
  return {
    ...lease,
    holder: identity,
    durationMs: election?.leaseMs ?? 0,
    acquiredAt: mine ? lease.acquiredAt : at,
    renewedAt: at,
    transitions: lease ? lease.transitions + (mine ? 0 : 1) : 0,
  };
}

/** Election on a Lease, by client-go's rules, so that a KIC and a Lockstep can share one. */
export const leadershipMachine = setup({
  types: {} as { context: LeadershipContext; input: LeadershipInput; events: LeadershipEvent; emitted: Noted },
  guards: {
    noElection: ({ context }) => !context.election,
    succeeded: ({ event }) => 'result' in event && event.result.ok,
    // A slow answer can come after the term that it grants has ended.
    grantsTerm: ({ context, event }) =>
      event.type === 'write-lease.done' &&
      event.result.ok &&
      event.at < event.request.lease.renewedAt + (context.election?.renewDeadlineMs ?? 0),
    loaded: ({ context }) => context.loaded,
    vacant: ({ context: { lease, seenAt, identity }, event }) =>
      !lease?.holder || lease.holder === identity || event.at >= seenAt + lease.durationMs,
    heldByAnother: ({ context, event }) => ![undefined, '', context.identity].includes(leaseIn(event)?.holder),
    overtaken: ({ event }) =>
      'result' in event && !event.result.ok && ['conflict', 'not-found'].includes(event.result.reason),
  },
  actions: {
    markLoaded: assign({ loaded: true }),
    read: assign(({ context }) => ask(context, { type: 'read-lease' })),
    claim: assign(({ context, event }) => ask(context, { type: 'write-lease', lease: claim(context, event.at) })),
    release: assign(({ context, event }) =>
      ask(context, { type: 'write-lease', lease: { ...claim(context, event.at), holder: '', durationMs: 1000 } }),
    ),
    withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
    observe: assign(({ context, event }) => {
      const lease = leaseIn(event);
      const changed = lease?.resourceVersion !== context.lease?.resourceVersion;
      const lastFailure = changed || context.lastFailure?.call === event.type ? undefined : context.lastFailure;
      return { lease, seenAt: changed ? event.at : context.seenAt, error: undefined, lastFailure };
    }),
    // From when the write was sent, since others may have started counting that early.
    extendTerm: assign(({ context, event }) => {
      assertEvent(event, 'write-lease.done');
      return arm(context, 'renewal', event.request.lease.renewedAt + (context.election?.renewDeadlineMs ?? 0));
    }),
    wait: assign(({ context, event }, share: number) =>
      arm(context, 'retry', event.at + Math.ceil((context.election?.retryMs ?? 0) * share)),
    ),
    disarm: assign(({ context }, name: string) => disarm(context, name)),
    reportFailure: enqueueActions(({ context, event, enqueue }) => {
      if (!('result' in event) || event.result.ok || event.result.reason === 'conflict') return;
      enqueue.assign({ lastFailure: { call: event.type, message: event.result.message } });
      if (event.result.reason === context.error || event.result.message === context.lastFailure?.message) return;
      enqueue.assign({ error: event.result.reason });
      enqueue.emit({ type: 'note', note: { what: 'call-failing', call: 'leader election', failure: event.result } });
    }),
    announce: emit((_, change: { leading: boolean; why: string }) => ({
      type: 'note' as const,
      note: { what: 'leadership' as const, ...change },
    })),
  },
}).createMachine({
  id: 'leadership',
  context: ({ input }) => ({ ...NO_EFFECTS, ...input, lease: undefined, seenAt: 0, error: undefined, loaded: false }),
  initial: 'idle',
  on: { stop: '.stopped', loaded: { actions: 'markLoaded' } },
  states: {
    idle: { on: { start: [{ guard: 'noElection', target: 'alone' }, { target: 'following' }] } },
    alone: {
      description: 'No election is held, so this replica leads.',
      tags: 'leading',
    },
    following: {
      description: 'On standby. Once it has loaded, it takes the Lease if that is free or has run out.',
      initial: 'reading',
      states: {
        reading: {
          entry: 'read',
          exit: { type: 'withdraw', params: 'read-lease' },
          on: {
            'read-lease.done': [
              { guard: 'succeeded', target: 'judging', actions: 'observe' },
              { target: 'waiting', actions: 'reportFailure' },
            ],
          },
        },
        judging: { always: [{ guard: and(['loaded', 'vacant']), target: 'claiming' }, { target: 'waiting' }] },
        claiming: {
          entry: 'claim',
          exit: { type: 'withdraw', params: 'write-lease' },
          on: {
            'write-lease.done': [
              {
                guard: 'grantsTerm',
                target: '#leadership.leading',
                actions: [
                  'observe',
                  'extendTerm',
                  { type: 'announce', params: { leading: true, why: 'took the Lease' } },
                ],
              },
              { target: 'waiting', actions: 'reportFailure' },
            ],
          },
        },
        waiting: {
          entry: { type: 'wait', params: 1 / LOOKS_PER_RETRY },
          exit: { type: 'disarm', params: 'retry' },
          on: { 'retry.due': 'reading', loaded: { target: 'reading', actions: 'markLoaded' } },
        },
      },
    },
    leading: {
      description: 'It holds the Lease, and stops leading if it cannot renew it in time.',
      tags: 'leading',
      exit: { type: 'disarm', params: 'renewal' },
      initial: 'holding',
      states: {
        holding: {
          entry: { type: 'wait', params: 1 },
          exit: { type: 'disarm', params: 'retry' },
          on: { 'retry.due': 'renewing' },
        },
        renewing: {
          entry: 'claim',
          exit: { type: 'withdraw', params: 'write-lease' },
          on: {
            'write-lease.done': [
              { guard: 'succeeded', target: 'holding', actions: ['observe', 'extendTerm'] },
              { guard: 'overtaken', target: 'checking' },
              { target: 'holding', actions: 'reportFailure' },
            ],
          },
        },
        checking: {
          entry: 'read',
          exit: { type: 'withdraw', params: 'read-lease' },
          on: {
            'read-lease.done': [
              {
                guard: 'heldByAnother',
                target: '#leadership.following.waiting',
                actions: [
                  'observe',
                  { type: 'announce', params: { leading: false, why: 'another replica has the Lease' } },
                ],
              },
              { guard: 'succeeded', target: 'holding', actions: 'observe' },
              { target: 'holding', actions: 'reportFailure' },
            ],
          },
        },
      },
      on: {
        'renewal.due': {
          target: 'following',
          actions: { type: 'announce', params: { leading: false, why: 'the Lease could not be renewed in time' } },
        },
        stop: { target: 'releasing', actions: { type: 'announce', params: { leading: false, why: 'shutting down' } } },
      },
    },
    // A renewal may have been under way, so the Lease is read before it is given up.
    releasing: {
      description: 'Shutting down. It gives up the Lease, so that a standby need not wait.',
      initial: 'reading',
      states: {
        reading: {
          entry: 'read',
          exit: { type: 'withdraw', params: 'read-lease' },
          on: {
            'read-lease.done': [
              { guard: 'heldByAnother', target: '#leadership.stopped' },
              { guard: 'succeeded', target: 'writing', actions: 'observe' },
              { target: '#leadership.stopped', actions: 'reportFailure' },
            ],
          },
        },
        writing: {
          entry: 'release',
          exit: { type: 'withdraw', params: 'write-lease' },
          on: {
            'write-lease.done': [
              { guard: 'overtaken', target: 'reading' },
              { target: '#leadership.stopped', actions: 'reportFailure' },
            ],
          },
        },
      },
    },
    stopped: {},
  },
});
