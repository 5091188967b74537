import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { retryMs } from '../../model/backoff.ts';
import { digestOf } from '../../model/digest.ts';
import type { Failure } from '../../model/failure.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { RequestType } from '../../model/requests.ts';
import type { Settings } from '../../model/settings.ts';
import type { Reporter } from '../../status/index.ts';
import type { CompileState } from '../compile/state.ts';
import type { SyncEvent, SyncEvents } from '../config-sync/events.ts';
import { arm, ask, disarm, NO_EFFECTS, noted, withdraw } from '../effects.ts';
import type { Done, Due, Effects, Noted, Stamped, Timer } from '../effects.ts';
import type { Revisions } from '../revisions.ts';

const LEDGER_REST = { name: 'ledger', ms: 200 };
const LEDGER_BACKOFF = { firstMs: 250, capMs: 5000 };

export interface ReportingDeps {
  readonly settings: Pick<Settings, 'ledger'>;
  readonly state: CompileState;
  readonly revisions: Revisions;
  readonly reporter: Reporter;
  readonly cancelStatusWrites: () => void;
}

interface ReportingContext extends Effects {
  readonly fleet: string;
  /** Findings wait until their revision is vetted, so that an edit which vetting refuses never shows as served. */
  readonly unvetted: readonly Pick<SyncEvents['compile.revision'], 'revision' | 'findings'>[];
  /** The last findings took the nodes' routers into account. */
  readonly flavorsKnown: boolean;
  /** Some node may be about to say which router it has. */
  readonly describing: boolean;
  /** Of the ledger as it is, and as it was last saved. */
  readonly ledgerDigest: string | undefined;
  readonly savedDigest: string | undefined;
  readonly ledgerError: Failure | undefined;
  readonly ledgerFailures: number;
  /** The retained objects for which there was no room. */
  readonly unsaved: readonly ObjectKey[];
}

type ReportingEvent = SyncEvent | Stamped<Done<'save-ledger'> | Due<'ledger'>>;

/** Joins findings with the nodes' progress into conditions and Events, and saves the ledger. Only the leader writes. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function reportingMachine({ settings, state, revisions, reporter, cancelStatusWrites }: ReportingDeps) {
  return setup({
    types: {} as { context: ReportingContext; input: string; events: ReportingEvent; emitted: Noted },
    guards: {
      awaitsFlavors: ({ context }) => context.describing && !context.flavorsKnown,
      mayWriteStatus: ({ context }) => !context.describing || context.flavorsKnown,
      ledgerChanged: ({ context }) => settings.ledger !== undefined && context.ledgerDigest !== context.savedDigest,
      succeeded: ({ event }) => 'result' in event && event.result.ok,
    },
    actions: {
      withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
      wait: assign(({ context, event }, { name, ms }: Timer) => arm(context, name, event.at + ms)),
      disarm: assign(({ context }, name: string) => disarm(context, name)),
      observeObjects: ({ event }) => {
        assertEvent(event, 'cluster.changed');
        for (const change of event.changes) reporter.observe(change, event.at);
      },
      recordPush: ({ event }) => {
        assertEvent(event, 'nodes.pushed');
        reporter.pushed(event.note, event.at);
      },
      followNodes: assign(({ event }) => {
        assertEvent(event, 'nodes.progressed');
        reporter.progress(event.progress, event.at);
        return { describing: event.describing };
      }),
      keepFindings: assign(({ context, event }) => {
        assertEvent(event, 'compile.revision');
        return { unvetted: [...context.unvetted, { revision: event.revision, findings: event.findings }] };
      }),
      reportFindings: enqueueActions(({ context: { unvetted }, event, enqueue }) => {
        assertEvent(event, 'rollout.vetted');
        const due = unvetted.flatMap(({ revision, findings }) => (revision <= event.revision ? findings : []));
        const newest = new Map(due.map((finding) => [finding.key, finding]));
        for (const note of reporter.report([...newest.values()], event.revision, event.at)) enqueue.emit(noted(note));
        enqueue.assign({
          unvetted: unvetted.filter(({ revision }) => revision > event.revision),
          flavorsKnown: Object.keys(revisions.get(event.revision)?.plans ?? {}).length > 0,
        });
      }),
      cancelStatusWrites: (_) => cancelStatusWrites(),

      reviewLedger: assign(({ event }) => {
        const saved = state.saved.toSave(event.at);
        return { ledgerDigest: saved && digestOf([saved.record, saved.retained.map((one) => one.fingerprint)]) };
      }),
      forgetSaved: assign({ savedDigest: undefined }),
      saveLedger: assign(({ context }) => ({
        ...(settings.ledger && ask(context, { type: 'save-ledger', fleet: context.fleet, place: settings.ledger })),
        savedDigest: context.ledgerDigest,
      })),
      keepSaved: assign(({ event }) =>
        event.type === 'save-ledger.done' && event.result.ok
          ? { ledgerError: undefined, ledgerFailures: 0, unsaved: event.result.unsaved }
          : {},
      ),
      backOff: enqueueActions(({ context, event, enqueue }) => {
        if (event.type !== 'save-ledger.done' || event.result.ok) return;
        const [failure, ledgerFailures] = [event.result, context.ledgerFailures + 1];
        const retry = arm(context, 'ledger', event.at + retryMs(LEDGER_BACKOFF, ledgerFailures, failure));
        enqueue.assign({ ...retry, savedDigest: undefined, ledgerError: failure, ledgerFailures });
        if (['forbidden', 'conflict', context.ledgerError?.reason].includes(failure.reason)) return;
        enqueue.emit(noted({ what: 'call-failing', call: 'saving the ledger', failure }));
      }),
    },
  }).createMachine({
    id: 'reporting',
    context: ({ input: fleet }) => ({
      ...NO_EFFECTS,
      fleet,
      unvetted: [],
      flavorsKnown: false,
      describing: false,
      ledgerDigest: undefined,
      savedDigest: undefined,
      ledgerError: undefined,
      ledgerFailures: 0,
      unsaved: [],
    }),
    on: {
      'cluster.changed': { actions: 'observeObjects' },
      'nodes.pushed': { actions: 'recordPush' },
      'nodes.progressed': { actions: 'followNodes' },
      'compile.revision': { actions: 'keepFindings' },
      'rollout.vetted': { actions: ['reportFindings', 'reviewLedger'] },
      'rollout.accepted': { actions: 'reviewLedger' },
    },
    initial: 'standby',
    states: {
      standby: {
        description: 'It works out every status, so that it can take over without a needless write.',
        on: { 'leadership.gained': { target: 'writing', actions: 'forgetSaved' } },
      },
      writing: {
        exit: 'cancelStatusWrites',
        on: { 'leadership.lost': 'standby' },
        type: 'parallel',
        states: {
          status: {
            initial: 'waiting',
            states: {
              waiting: {
                description: "Verdicts depend on the nodes' router. Without their first answer, each start would flap.",
                always: { guard: 'mayWriteStatus', target: 'flowing' },
              },
              flowing: {
                description: 'Conditions and Events go out through a queue of their own, so they never delay a push.',
                tags: 'writesStatus',
                always: { guard: 'awaitsFlavors', target: 'waiting' },
              },
            },
          },
          ledger: {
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
                    { target: 'resting', actions: 'backOff' },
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
