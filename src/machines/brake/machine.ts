import { assertEvent, assign, emit, setup } from 'xstate';
import type { Failure } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Place } from '../../model/settings.ts';
import { arm, ask, disarm, NO_EFFECTS, withdraw } from '../effects.ts';
import type { Done, Due, Effects, Noted, Stamped } from '../effects.ts';

const REST_MS = 200;
const RETRY_MS = 5000;

interface BrakeInput {
  readonly place: Place | undefined;
}

export interface BrakeContext extends Effects, BrakeInput {
  /** The operator's words. Present while the pause is asked for. */
  readonly reason: string | undefined;
  readonly since: number | undefined;
  readonly leading: boolean;
  /** Names what should be in the brake's Secret, and what is. Both are empty when there is nothing to keep. */
  readonly toSave: string;
  readonly saved: string | undefined;
  readonly unsaved: readonly ObjectKey[];
  readonly saveError: Failure | undefined;
}

type BrakeEvent = Stamped<
  | { type: 'listed' }
  | { type: 'switched'; reason: string | undefined }
  | { type: 'leadership'; leading: boolean }
  | { type: 'held'; toSave: string }
  /** The Secret holds something, which may be left from an earlier pause. */
  | { type: 'found' }
  | Done<'save-pause'>
  | Due<'save'>
>;

export type BrakeOrder = Noted | { readonly type: 'rewind' } | { readonly type: 'release' };

/** The operator's brake. While it is on, edits are held, and endpoints and new pods still flow. */
export const brakeMachine = setup({
  types: {} as { context: BrakeContext; input: BrakeInput; events: BrakeEvent; emitted: BrakeOrder },
  guards: {
    asked: ({ context }) => context.reason !== undefined,
    lifted: ({ context }) => context.reason === undefined,
    unsaved: ({ context }) => context.leading && context.toSave !== context.saved,
    deposed: ({ context }) => !context.leading,
  },
  actions: {
    keepSwitch: assign(({ event }) => (event.type === 'switched' ? { reason: event.reason } : {})),
    keepLeadership: assign(({ event }) => (event.type === 'leadership' ? { leading: event.leading } : {})),
    keepHeld: assign(({ event }) => (event.type === 'held' ? { toSave: event.toSave } : {})),
    doubtSaved: assign(({ context }) => (context.leading && context.toSave ? {} : { saved: undefined })),
    begin: assign({ since: ({ event }) => event.at }),
    end: assign({ since: undefined }),
    order: emit((_, type: 'rewind' | 'release') => ({ type })),
    announce: emit(({ context: { reason } }) => ({ type: 'note' as const, note: { what: 'brake' as const, reason } })),
    save: assign(({ context }) => ({
      ...(context.place && ask(context, { type: 'save-pause', place: context.place })),
      saved: context.toSave,
    })),
    withdraw: assign(({ context }) => withdraw(context, 'save-pause')),
    keepOutcome: assign(({ context, event }) => {
      assertEvent(event, 'save-pause.done');
      const { result, at } = event;
      return result.ok
        ? { ...arm(context, 'save', at + REST_MS), unsaved: result.unsaved, saveError: undefined }
        : { ...arm(context, 'save', at + RETRY_MS), saved: undefined, saveError: result };
    }),
    forgetSaved: assign({ saved: undefined }),
    disarm: assign(({ context }) => disarm(context, 'save')),
  },
}).createMachine({
  id: 'brake',
  context: ({ input }) => ({
    ...NO_EFFECTS,
    ...input,
    reason: undefined,
    since: undefined,
    leading: false,
    toSave: '',
    saved: '',
    unsaved: [],
    saveError: undefined,
  }),
  initial: 'loading',
  on: {
    switched: { actions: 'keepSwitch' },
    leadership: { actions: 'keepLeadership' },
    held: { actions: 'keepHeld' },
    found: { actions: 'doubtSaved' },
  },
  states: {
    loading: {
      description: 'Objects from the first lists do not count as edits.',
      on: { listed: 'loaded' },
    },
    loaded: {
      type: 'parallel',
      states: {
        edits: {
          initial: 'flowing',
          states: {
            flowing: { always: { guard: 'asked', target: 'paused' } },
            paused: {
              description: 'Edits are held. Endpoints and new pods still flow.',
              entry: ['begin', 'announce', { type: 'order', params: 'rewind' }],
              exit: ['end', 'announce', { type: 'order', params: 'release' }],
              always: { guard: 'lifted', target: 'flowing' },
            },
          },
        },
        originals: {
          initial: 'saved',
          states: {
            saved: { always: { guard: 'unsaved', target: 'saving' } },
            saving: {
              description: 'The leader saves what edited objects were like, so that a restart holds the same edits.',
              entry: 'save',
              exit: 'withdraw',
              always: { guard: 'deposed', target: 'saved', actions: 'forgetSaved' },
              on: { 'save-pause.done': { target: 'resting', actions: 'keepOutcome' } },
            },
            resting: { exit: 'disarm', on: { 'save.due': 'saved' } },
          },
        },
      },
    },
  },
});
