import { and, not } from 'xstate';
import { initialContext } from './context.ts';
import type { Surroundings } from './judgement.ts';
import { syncSetup } from './setup.ts';

/** Fetches and vetting take milliseconds. When they do not, endpoints must not wait behind them. */
const SECRET_PATIENCE = { name: 'compile', ms: 250 };
const VET_PATIENCE = { name: 'compile', ms: 400 };
const TRIAL_PATIENCE = { name: 'hunt', ms: 180_000 };
const HOPELESS_RETRY = { name: 'hunt', ms: 60_000 };
const LEDGER_REST = { name: 'ledger', ms: 200 };
const LEDGER_RETRY = { name: 'ledger', ms: 5000 };

export type SyncMachine = ReturnType<typeof syncMachine>;

/** One per fleet. It owns the wanted revision, fallback and reporting, and none of its regions waits for the whole fleet. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function syncMachine(around: Surroundings) {
  return syncSetup(around).createMachine({
    id: 'config-sync',
    context: ({ input }) => initialContext(input),
    type: 'parallel',
    states: {
      compiling: {
        initial: 'loading',
        on: {
          changed: { actions: 'markDirty' },
          'alarm.due': { actions: 'markDirty' },
          'slice.due': { actions: { type: 'disarm', params: 'slice' } },
        },
        states: {
          loading: {
            description: 'Nothing is pushed until every kind is listed and every Secret in use is read.',
            always: [
              { guard: and(['listed', 'derived']), actions: { type: 'compile', params: { fresh: true } } },
              { guard: and(['listed', 'sliceDue']), actions: 'deriveSlice' },
              { guard: 'complete', target: 'compiled', actions: 'announceLoaded' },
            ],
          },
          idle: { always: { guard: 'compilable', target: 'deriving' } },
          deriving: {
            description: 'A large change is compiled in slices, between which all other inputs have their turn.',
            always: [
              { guard: 'hunting', target: 'idle' },
              { guard: 'derived', target: 'checking', actions: { type: 'compile', params: { fresh: false } } },
              { guard: 'sliceDue', actions: 'deriveSlice' },
            ],
          },
          checking: { always: [{ guard: 'secretsOnTheWay', target: 'fetching' }, { target: 'compiled' }] },
          fetching: {
            description: 'A Secret has come into use, and a push without it would be wasted.',
            entry: { type: 'wait', params: SECRET_PATIENCE },
            exit: { type: 'disarm', params: 'compile' },
            always: [
              { guard: 'hunting', target: 'idle' },
              { guard: 'secretsArrived', target: 'idle', actions: 'markDirty' },
            ],
            on: { 'compile.due': { target: 'compiled', actions: { type: 'compile', params: { fresh: false } } } },
          },
          compiled: {
            always: [
              { guard: 'worthVetting', target: 'vetting' },
              { target: 'idle', actions: 'publish' },
            ],
          },
          vetting: {
            description: "A node's schemas judge the few changed routes and plugins, far sooner than a push would.",
            entry: ['vet', { type: 'wait', params: VET_PATIENCE }],
            exit: [
              { type: 'withdraw', params: 'vet' },
              { type: 'disarm', params: 'compile' },
            ],
            always: { guard: 'hunting', target: 'idle' },
            on: {
              'vet.done': [
                { guard: 'namesCulprits', target: 'idle', actions: ['keepVetRefusal', 'keepVetted', 'quarantine'] },
                { target: 'idle', actions: 'publish' },
              ],
              'compile.due': { target: 'idle', actions: 'publish' },
            },
          },
        },
      },

      isolating: {
        initial: 'nominal',
        on: {
          accepted: { actions: 'accept' },
          stepped: { actions: 'acceptInPart' },
          rejected: [
            { guard: 'byNewcomer', actions: ['keepRefusal', 'setNodeAside'] },
            { guard: 'namesCulprits', actions: ['keepRefusal', 'quarantine'] },
            { guard: 'outdated', actions: 'offerNewer' },
            { target: '.isolating', actions: 'keepRefusal' },
          ],
        },
        states: {
          nominal: {
            description: 'Every object is served as written.',
            always: { guard: 'inFallback', target: 'fallback' },
          },
          fallback: {
            description: 'Some objects are retained or closed. All else flows.',
            always: { guard: 'allServed', target: 'nominal' },
          },
          isolating: {
            description: 'Kong refused a revision and named no culprit. One node helps to find it.',
            exit: 'endHunt',
            initial: 'reposting',
            on: {
              // Another node may get further than the one that hunts.
              accepted: { guard: 'newerThanRefused', target: 'nominal', actions: ['forgetTrials', 'accept'] },
              rejected: [
                {
                  guard: and([not('byNewcomer'), 'namesCulprits']),
                  target: 'nominal',
                  actions: ['keepRefusal', 'quarantine'],
                },
                {},
              ],
              'node-lost': { guard: 'ofHuntNode', target: 'nominal' },
              'hunt.due': 'nominal',
            },
            states: {
              reposting: {
                description: 'Some errors show only without flatten_errors.',
                entry: ['repost', { type: 'wait', params: TRIAL_PATIENCE }],
                exit: { type: 'disarm', params: 'hunt' },
                on: {
                  accepted: { guard: 'ofTrial', target: '#config-sync.isolating.nominal', actions: 'accept' },
                  rejected: [
                    {
                      guard: and(['ofTrial', 'namesCulprits']),
                      target: '#config-sync.isolating.nominal',
                      actions: ['keepRefusal', 'quarantine'],
                    },
                    { guard: and(['ofTrial', 'hasAcceptedState']), target: 'bisecting', actions: 'startBisection' },
                    { guard: 'ofTrial', target: '#config-sync.isolating.holding' },
                  ],
                },
              },
              bisecting: {
                always: [
                  { guard: 'culpritFound', target: 'blaming' },
                  { guard: 'noCulprit', target: '#config-sync.isolating.nominal' },
                  { guard: 'nothingPasses', target: '#config-sync.isolating.holding' },
                  { target: 'trying' },
                ],
              },
              blaming: { entry: 'quarantineCulprit', always: '#config-sync.isolating.nominal' },
              trying: {
                description: "A safe revision: the accepted state, some of the changes, today's endpoints.",
                entry: ['runTrial', { type: 'wait', params: TRIAL_PATIENCE }],
                exit: { type: 'disarm', params: 'hunt' },
                on: {
                  accepted: { guard: 'ofTrial', target: 'bisecting', actions: ['accept', 'scoreTrial'] },
                  rejected: [
                    {
                      guard: and(['ofTrial', 'namesCulprits']),
                      target: '#config-sync.isolating.nominal',
                      actions: ['keepRefusal', 'quarantine'],
                    },
                    { guard: 'ofTrial', target: 'bisecting', actions: 'scoreTrial' },
                  ],
                },
              },
            },
          },
          holding: {
            description: 'No object could be blamed. The nodes keep what they have until something changes.',
            entry: ['giveUp', { type: 'wait', params: HOPELESS_RETRY }],
            exit: ['hopeAgain', { type: 'disarm', params: 'hunt' }],
            always: { guard: 'reshaped', target: 'nominal' },
            on: {
              rejected: { guard: 'namesCulprits', actions: ['keepRefusal', 'quarantine'] },
              'hunt.due': { target: 'nominal', actions: 'offerAgain' },
            },
          },
        },
      },

      reporting: {
        initial: 'standby',
        states: {
          standby: { on: { leadership: { guard: 'leading', target: 'writing', actions: 'takeOver' } } },
          writing: {
            description: 'Status and Events go out through a queue of their own. The ledger is saved here.',
            tags: 'writing',
            on: { leadership: { guard: 'following', target: 'standby' } },
            initial: 'saved',
            states: {
              saved: { always: { guard: 'ledgerChanged', target: 'saving' } },
              saving: {
                entry: 'saveLedger',
                exit: { type: 'withdraw', params: 'save-ledger' },
                on: {
                  'save-ledger.done': [
                    {
                      guard: 'succeeded',
                      target: 'resting',
                      actions: ['keepSaved', { type: 'wait', params: LEDGER_REST }],
                    },
                    { target: 'resting', actions: ['keepLedgerError', { type: 'wait', params: LEDGER_RETRY }] },
                  ],
                },
              },
              resting: { exit: { type: 'disarm', params: 'ledger' }, on: { 'ledger.due': 'saved' } },
            },
          },
        },
      },
    },
  });
}
