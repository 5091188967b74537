import { and, assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import { retryMs } from '../../model/backoff.ts';
import type { Order } from '../../model/brake.ts';
import type { Failure } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Place } from '../../model/settings.ts';
import { arm, ask, disarm, NO_EFFECTS, noted, withdraw } from '../effects.ts';
import type { Done, Due, Effects, Noted, Stamped } from '../effects.ts';
import type { Pages } from './pages.ts';

/** Changes are saved together. One that a crash cuts off is recorded by the next leader. */
const GATHER_MS = 1000;
const BACKOFF = { firstMs: 250, capMs: 5000 };

interface BrakeInput {
  readonly place: Place | undefined;
}

export interface BrakeContext extends Effects, BrakeInput {
  /** Oldest first. */
  readonly orders: readonly Order[];
  /** When this replica heard of the first. */
  readonly since: number | undefined;
  readonly leading: boolean;
  /** By page, the objects for which there was no room. */
  readonly unsaved: Readonly<Record<number, readonly ObjectKey[]>>;
  readonly saveError: Failure | undefined;
  readonly failures: number;
}

type BrakeEvent = Stamped<
  | { type: 'listed' }
  | { type: 'ordered'; orders: readonly Order[] }
  | { type: 'leadership'; leading: boolean }
  /** The history is as the cluster has it now. */
  | { type: 'reread' }
  | { type: 'recorded' }
  /** An order has its place in the history, which is saved without delay. */
  | { type: 'marked' }
  | Done<'save-history'>
  | Due<'save'>
>;

/**
 * - `rewind`: go back to what the last leader served.
 * - `reread`: list the saved history again.
 * - `catch-up`: record what no leader has.
 * - `obey`: give the fleets the versions that the orders ask for.
 */
type Task = 'rewind' | 'reread' | 'catch-up' | 'obey';

export type BrakeMachine = ReturnType<typeof brakeMachine>;

/** Follows the operators' orders to pause, roll back and resume, and saves the history that they rest on. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function brakeMachine(pages: Pages) {
  return setup({
    types: {} as { context: BrakeContext; input: BrakeInput; events: BrakeEvent; emitted: Noted | { type: Task } },
    guards: {
      ordered: ({ context }) => context.orders.length > 0,
      lifted: ({ context }) => context.orders.length === 0,
      leading: ({ context }) => context.leading && context.place !== undefined,
      deposed: ({ context }) => !context.leading,
      unsaved: () => pages.hasUnsaved,
      succeeded: ({ event }) => 'result' in event && event.result.ok,
    },
    actions: {
      keepOrders: assign(({ event }) => (event.type === 'ordered' ? { orders: event.orders } : {})),
      keepLeadership: assign(({ event }) => (event.type === 'leadership' ? { leading: event.leading } : {})),
      begin: assign({ since: ({ event }) => event.at }),
      end: assign({ since: undefined }),
      do: emit((_, type: Task) => ({ type })),
      announce: enqueueActions(({ context: { orders }, event, enqueue }) => {
        const last = (event.type === 'ordered' ? event.orders : orders).at(-1);
        enqueue.emit(noted({ what: 'brake', reason: last?.reason, ...(last && { verb: last.verb }) }));
      }),
      gather: assign(({ context, event }) => arm(context, 'save', event.at + GATHER_MS)),
      backOff: assign(({ context, event }) =>
        context.saveError ? arm(context, 'save', event.at + retryMs(BACKOFF, context.failures, context.saveError)) : {},
      ),
      disarm: assign(({ context }) => disarm(context, 'save')),
      save: assign(({ context }) =>
        context.place ? ask(context, { type: 'save-history', place: context.place, page: pages.takeUnsaved() }) : {},
      ),
      endSave: assign(({ context, event }) => {
        const { page } = context.requests['save-history'] ?? {};
        if (page !== undefined && !('result' in event && event.result.ok)) pages.putBack(page);
        return withdraw(context, 'save-history');
      }),
      keepOutcome: assign(({ context, event }) => {
        assertEvent(event, 'save-history.done');
        const { result } = event;
        return result.ok
          ? { unsaved: { ...context.unsaved, [event.request.page]: result.unsaved }, saveError: undefined, failures: 0 }
          : { saveError: result, failures: context.failures + 1 };
      }),
    },
  }).createMachine({
    id: 'brake',
    context: ({ input }) => ({
      ...NO_EFFECTS,
      ...input,
      orders: [],
      since: undefined,
      leading: false,
      unsaved: {},
      saveError: undefined,
      failures: 0,
    }),
    initial: 'loading',
    on: { leadership: { actions: 'keepLeadership' } },
    states: {
      loading: {
        description: 'Objects from the first lists do not count as edits.',
        on: {
          ordered: { actions: 'keepOrders' },
          listed: [
            { guard: 'ordered', target: 'loaded', actions: ['announce', { type: 'do', params: 'rewind' }] },
            { target: 'loaded' },
          ],
        },
      },
      loaded: {
        type: 'parallel',
        states: {
          edits: {
            initial: 'flowing',
            on: { ordered: { actions: ['keepOrders', 'announce', { type: 'do', params: 'obey' }] } },
            states: {
              flowing: { always: { guard: 'ordered', target: 'paused' } },
              paused: {
                description: 'The objects that an order selects stay as they were. Endpoints and revocations flow.',
                entry: 'begin',
                exit: 'end',
                always: { guard: 'lifted', target: 'flowing' },
              },
            },
          },
          history: {
            initial: 'following',
            states: {
              following: {
                description: 'A standby reads what the leader saves.',
                always: { guard: 'leading', target: 'rereading' },
              },
              rereading: {
                description: 'Its watch may lag, and it must not save over what the last leader recorded.',
                tags: 'rereading',
                entry: { type: 'do', params: 'reread' },
                always: { guard: 'deposed', target: 'following' },
                on: { reread: 'recording' },
              },
              recording: {
                entry: { type: 'do', params: 'catch-up' },
                always: { guard: 'deposed', target: 'following' },
                on: { marked: '.saving' },
                initial: 'saved',
                states: {
                  saved: { always: { guard: 'unsaved', target: 'gathering' }, on: { recorded: 'gathering' } },
                  gathering: {
                    tags: 'saving',
                    entry: 'gather',
                    exit: 'disarm',
                    on: { 'save.due': 'saving' },
                  },
                  saving: {
                    description: 'One page after another, until none is left.',
                    tags: 'saving',
                    entry: 'save',
                    exit: 'endSave',
                    on: {
                      // It goes on with the pages that this order has changed.
                      marked: {},
                      'save-history.done': [
                        {
                          guard: and(['succeeded', 'unsaved']),
                          target: 'saving',
                          reenter: true,
                          actions: 'keepOutcome',
                        },
                        { guard: 'succeeded', target: 'saved', actions: 'keepOutcome' },
                        { target: 'retrying', actions: 'keepOutcome' },
                      ],
                    },
                  },
                  retrying: {
                    description: 'Meanwhile the history is kept in memory alone.',
                    entry: 'backOff',
                    exit: 'disarm',
                    on: { 'save.due': 'saving' },
                  },
                },
              },
            },
          },
        },
      },
    },
  });
}
