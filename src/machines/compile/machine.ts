import { and, assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import type { Change } from '../../model/changes.ts';
import { stamped } from '../config-sync/events.ts';
import type { SyncEvent, SyncEvents } from '../config-sync/events.ts';
import { arm, ask, disarm, NO_EFFECTS, noted, withdraw } from '../effects.ts';
import type { Done, Due, Effects, Noted, Stamped, Timer } from '../effects.ts';
import type { Revisions } from '../revisions.ts';
import type { CompileState } from './state.ts';
import { compileTrial, hasNewGlobalGuard } from './trial.ts';

/** A fetch takes milliseconds. When it does not, endpoints must not wait behind it. */
const FETCH_PATIENCE = { name: 'fetch', ms: 250 };

export interface CompileDeps {
  readonly state: CompileState;
  readonly revisions: Revisions;
  readonly applyChanges: (changes: readonly Change[]) => void;
  /** Every watch, the ledger's included, has been listed. */
  readonly everythingListed: () => boolean;
  /** A Secret or a name in use is being looked up. With `failing`, one whose lookup failed counts too. */
  readonly awaitsLookups: (options: { failing: boolean }) => boolean;
  readonly dropUnusedSecrets: () => void;
}

interface CompileContext extends Effects {
  readonly fleet: string;
  readonly leading: boolean;
  readonly loaded: boolean;
  /** Something has changed since the last compilation. */
  readonly dirty: boolean;
  /** After a blame even an unchanged plan gets a new number, so that a second rejection is not taken as outdated. */
  readonly renumber: boolean;
  readonly trial: SyncEvents['rollout.needs-trial'] | undefined;
}

type CompileEvent = SyncEvent | Stamped<Done<'yield'> | Due<'fetch' | 'alarm'>>;

/** Turns objects into revisions. It never waits for a node, so today's endpoints are always at hand. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function compileMachine(deps: CompileDeps) {
  const { state, revisions } = deps;
  const isDerived = (): boolean => state.compiler.graph.upToDate;

  return setup({
    types: {} as { context: CompileContext; input: string; events: CompileEvent; emitted: Noted },
    guards: {
      listed: ({ context }) => context.dirty && deps.everythingListed() && !deps.awaitsLookups({ failing: false }),
      complete: ({ context }) => !context.dirty && !!revisions.desired && !deps.awaitsLookups({ failing: true }),
      dirty: ({ context }) => context.dirty,
      trialWanted: ({ context }) => context.trial !== undefined,
      trialUnsafe: ({ context: { trial } }) => !!trial && hasNewGlobalGuard(state, revisions.get(trial.refused)),
      derived: isDerived,
      sliceDue: ({ context }) => !context.requests.yield,
      lookupsPending: () => deps.awaitsLookups({ failing: false }),
      lookupsDone: () => !deps.awaitsLookups({ failing: false }),
      // A leader's ledger watch brings only its own writes, which may be out of date.
      followsLedger: ({ context }) => !context.leading || !context.loaded,
    },
    actions: {
      wait: assign(({ context, event }, { name, ms }: Timer) => arm(context, name, event.at + ms)),
      disarm: assign(({ context }, name: string) => disarm(context, name)),
      markDirty: assign({ dirty: true }),
      storeChanges: assign(({ event }) => {
        assertEvent(event, 'cluster.changed');
        deps.applyChanges(event.changes);
        return {};
      }),
      loadLedger: assign(({ context: { loaded, leading }, event }) => {
        assertEvent(event, 'cluster.ledger');
        state.saved.load(event.saved, { starting: !loaded, following: !leading });
        return { dirty: true };
      }),
      lead: assign(() => {
        state.saved.stopFollowing();
        return { leading: true };
      }),
      follow: assign({ leading: false }),
      accept: assign(({ context, event }) => {
        if (event.type === 'rollout.accepted') state.accept(event.revision);
        if (event.type === 'rollout.stepped') state.acceptInPart(event.build);
        return { dirty: context.dirty || !isDerived() };
      }),
      quarantine: assign(({ event }) => {
        assertEvent(event, 'rollout.quarantined');
        for (const entry of event.entries) state.compiler.ledger.quarantine(entry);
        return { dirty: true, renumber: true, trial: undefined };
      }),
      keepTrialRequest: assign(({ event }) => (event.type === 'rollout.needs-trial' ? { trial: event } : {})),

      deriveSlice: assign(({ context, event }) => {
        state.compiler.deriveSlice(event.at);
        return isDerived() ? {} : ask(context, { type: 'yield' });
      }),
      resume: assign(({ context }) => withdraw(context, 'yield')),
      compile: assign(({ context, event: { at } }) => {
        const compiled = state.compile(at, { fresh: !context.loaded });
        revisions.add(compiled, { at, fallback: state.inFallback }, context.renumber);
        const alarm = state.compiler.overlay.alarms.next;
        return { dirty: false, renumber: false, ...(alarm ? arm(context, 'alarm', alarm) : disarm(context, 'alarm')) };
      }),
      markLoaded: assign({ loaded: true }),
      announceLoaded: emit(() => noted({ what: 'loaded', objects: [...state.compiler.store.objects()].length })),
      sendRevision: enqueueActions(({ event, enqueue }) => {
        const revision = revisions.desired?.number ?? 0;
        deps.dropUnusedSecrets();
        const fields = {
          revision,
          findings: state.takeFindings(),
          blocker: state.compiler.lostGlobalGuard(state.saved.globals),
        };
        enqueue.sendParent(stamped('compile.revision', event, fields));
      }),
      declineTrial: enqueueActions(({ event, enqueue }) => {
        enqueue.assign({ trial: undefined });
        enqueue.sendParent(stamped('compile.no-trial', event, {}));
      }),
      sendTrial: enqueueActions(({ context: { trial }, event, enqueue }) => {
        if (!trial) return;
        const between = { refused: revisions.get(trial.refused), base: revisions.get(trial.base) };
        const { compiled, bisection } = compileTrial(state, between, trial.bisection, event.at);
        const { number } = revisions.add(compiled, { at: event.at, fallback: true, trialOf: trial.base }, true);
        enqueue.assign({ trial: undefined, dirty: true });
        enqueue.sendParent(stamped('compile.trial', event, { revision: number, bisection }));
      }),
    },
  }).createMachine({
    id: 'compile',
    context: ({ input: fleet }) => ({
      ...NO_EFFECTS,
      fleet,
      leading: false,
      loaded: false,
      dirty: false,
      renumber: false,
      trial: undefined,
    }),
    on: {
      'cluster.changed': { actions: 'storeChanges' },
      'cluster.touched': { actions: 'markDirty' },
      'cluster.ledger': { guard: 'followsLedger', actions: 'loadLedger' },
      'leadership.gained': { actions: 'lead' },
      'leadership.lost': { actions: 'follow' },
      'rollout.accepted': { actions: 'accept' },
      'rollout.stepped': { actions: 'accept' },
      'rollout.quarantined': { actions: 'quarantine' },
      'rollout.needs-trial': { actions: 'keepTrialRequest' },
      'alarm.due': { actions: 'markDirty' },
      'yield.done': { actions: 'resume' },
    },
    initial: 'loading',
    states: {
      loading: {
        description: 'No revision leaves here until every kind is listed and every Secret in use is read.',
        always: [
          { guard: and(['listed', 'derived']), actions: 'compile' },
          { guard: and(['listed', 'sliceDue']), actions: 'deriveSlice' },
          { guard: 'complete', target: 'idle', actions: ['markLoaded', 'announceLoaded', 'sendRevision'] },
        ],
      },
      idle: {
        description: 'The newest revision is current. A trial for rollout is compiled from here, and then undone.',
        always: [
          { guard: 'dirty', target: 'deriving' },
          { guard: 'trialUnsafe', actions: 'declineTrial' },
          { guard: 'trialWanted', target: 'deriving', actions: 'sendTrial' },
        ],
      },
      deriving: {
        description: 'A large change is compiled in slices, between which all other inputs have their turn.',
        always: [
          { guard: 'derived', target: 'compiled', actions: 'compile' },
          { guard: 'sliceDue', actions: 'deriveSlice' },
        ],
      },
      compiled: {
        always: [
          { guard: 'lookupsPending', target: 'fetching' },
          { target: 'idle', actions: 'sendRevision' },
        ],
      },
      fetching: {
        description: 'A Secret has come into use, and a push without it would be wasted.',
        entry: { type: 'wait', params: FETCH_PATIENCE },
        exit: { type: 'disarm', params: 'fetch' },
        always: { guard: 'lookupsDone', target: 'deriving' },
        on: { 'fetch.due': { target: 'idle', actions: ['compile', 'sendRevision'] } },
      },
    },
  });
}
