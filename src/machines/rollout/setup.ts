import { assertEvent, assign, emit, enqueueActions, raise, sendParent, setup } from 'xstate';
import { afterTrial, conclusionOf, quarantineEntryFor, startBisection, suspectsIn } from '../../fallback/bisect.ts';
import type { Conclusion } from '../../fallback/bisect.ts';
import { NO_CULPRIT, usersOf } from '../../fallback/blame.ts';
import { goesBack } from '../../model/revision.ts';
import type { Quarantined } from '../../model/ledger.ts';
import type { RequestType } from '../../model/requests.ts';
import { stamped } from '../config-sync/events.ts';
import { arm, ask, disarm, noted, withdraw } from '../effects.ts';
import type { Noted, Timer } from '../effects.ts';
import type { RolloutContext, RolloutDeps, RolloutEvent } from './context.ts';
import { configIdOf, culpritsOf, mismatchOf, shownToKong, vetChanges, vetEverything } from './culprits.ts';

function conclusion({ search }: RolloutContext): Conclusion | undefined {
  return search?.bisection && conclusionOf(search.bisection);
}

/** The guards and actions that the rollout statechart names. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function rolloutSetup(deps: RolloutDeps) {
  const { revisions } = deps;
  const { ledger, store } = deps.state.compiler;

  function rejectionIn(context: RolloutContext, event: RolloutEvent): Parameters<typeof culpritsOf>[1] | undefined {
    if (event.type === 'node.rejected') return event;
    if (event.type !== 'vet.done' || !event.result.ok) return undefined;
    return { build: event.request.build, objections: event.result.objections, signature: context.vetterSignature };
  }

  function culprits(context: RolloutContext, event: RolloutEvent): Quarantined[] {
    const rejection = rejectionIn(context, event);
    return rejection ? culpritsOf(revisions, rejection) : [];
  }

  function revisionIn(event: RolloutEvent): number | undefined {
    if (event.type === 'node.accepted') return event.revision;
    return event.type === 'node.rejected' ? revisions.build(event.build)?.revision : undefined;
  }

  function foundByBisection(context: RolloutContext): Quarantined[] {
    const found = conclusion(context);
    if (typeof found !== 'object') return [];
    const entry = quarantineEntryFor(found.culprit, found.remedy, context.search?.signature ?? '');
    const refused = revisions.get(context.search?.refused);
    const conflictsWith = (refused ? usersOf(entry.key, refused) : []).flatMap((key) => {
      const version = store.get(key)?.version;
      return version === undefined ? [] : { key, version };
    });
    return [{ ...entry, ...(conflictsWith[0] && { conflictsWith }) }];
  }

  return setup({
    types: {} as { context: RolloutContext; input: string; events: RolloutEvent; emitted: Noted },
    guards: {
      hasDesired: ({ context: { desired, superseded, search } }) => !search && (desired?.revision ?? 0) > superseded,
      worthVetting: ({ context }) => vetChanges(context, deps) !== undefined,
      searching: ({ context }) => context.search !== undefined,
      vettedIsSuperseded: ({ context }) => (context.vetted?.revision ?? 0) <= context.superseded,
      lacksGlobalGuard: ({ context }) => context.vetted?.blocker !== undefined,
      sameAsRejected: ({ context: { vetted, rejection } }) =>
        revisions.get(vetted?.revision)?.configId === rejection?.configId,
      wantedIsRefused: ({ context: { wanted, superseded, accepted } }) =>
        (wanted ?? Infinity) <= superseded && wanted !== accepted,

      replacesRetained: ({ context: { wanted, vetted, desired }, event }) => {
        const later = [wanted, vetted?.revision, desired?.revision, revisions.desired?.number];
        const taken = revisions.get(revisionIn(event));
        return !!taken && later.some((number) => goesBack(ledger.acceptedSnapshots, taken, revisions.get(number)));
      },

      byNewcomer: ({ event }) => event.type === 'node.rejected' && event.newcomer,
      namesNewCulprits: ({ context, event }) => culprits(context, event).some((entry) => ledger.isNews(entry)),
      outdated: ({ context, event }) => {
        const refused = revisionIn(event) ?? 0;
        // The leader's ledger may have named the culprits first.
        const explained = refused < revisions.latest && culprits(context, event).length > 0;
        return explained || refused <= context.superseded || revisions.get(refused)?.trialOf !== undefined;
      },
      ofTrial: ({ context: { search }, event }) =>
        'node' in event && event.node === search?.node && revisionIn(event) === search?.trial,
      newerThanRefused: ({ context: { search }, event }) => {
        const revision = revisions.get(revisionIn(event));
        return !!revision && revision.trialOf === undefined && revision.number > (search?.refused ?? Infinity);
      },
      ofSearchNode: ({ context, event }) => 'node' in event && event.node === context.search?.node,
      hasAcceptedState: ({ context }) => context.accepted !== undefined,
      notVetting: ({ context }) => !context.requests.vet,
      culpritFound: ({ context }) => typeof conclusion(context) === 'object',
      allPassed: ({ context }) => conclusion(context) === 'no-culprit',
      nothingPasses: ({ context }) => conclusion(context) === 'nothing-passes',
    },
    actions: {
      withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
      wait: assign(({ context, event }, { name, ms }: Timer) => arm(context, name, event.at + ms)),
      disarm: assign(({ context }, name: string) => disarm(context, name)),
      keepDesired: assign(({ event }) => {
        assertEvent(event, 'compile.revision');
        return { desired: { revision: event.revision, blocker: event.blocker } };
      }),
      takeDesired: assign(({ context }) => ({ vetted: context.desired, desired: undefined })),
      vet: assign(({ context }, which: 'changes' | 'everything') => {
        const request = { changes: vetChanges, everything: vetEverything }[which](context, deps);
        return request ? { ...ask(context, request), vetterSignature: deps.vetter()?.facts.signature ?? '' } : {};
      }),
      clear: raise(({ event }) => ({ type: 'cleared' as const, at: event.at })),
      report: enqueueActions(({ context: { vetted, accepted }, event, enqueue }) => {
        const revision = vetted?.revision ?? 0;
        // Newer versions of objects can come to the same bytes, and no node is asked about those.
        if (revision === accepted) enqueue.sendParent(stamped('rollout.accepted', event, { revision }));
        enqueue.sendParent(stamped('rollout.vetted', event, { revision }));
      }),

      want: enqueueActions(({ context: { fleet, vetted, wanted }, enqueue }) => {
        const revision = revisions.get(vetted?.revision);
        if (!revision || revision.number === wanted) return;
        const endpointsOnly = revision.configId === revisions.get(wanted)?.configId;
        enqueue.emit(noted({ what: 'revision', fleet, revision: revision.number, endpointsOnly }));
        enqueue.assign({ wanted: revision.number });
      }),
      wantAccepted: assign({ wanted: ({ context }) => context.accepted }),
      offer: sendParent(({ context, event }) => stamped('rollout.offer', event, { revision: context.wanted })),
      offerAgain: sendParent(({ context, event }) =>
        stamped('rollout.offer', event, {
          revision: context.wanted,
          again: true,
          ...('node' in event && { node: event.node }),
        }),
      ),
      offerNewer: enqueueActions(({ context: { wanted = 0, superseded }, event, enqueue }) => {
        assertEvent(event, 'node.rejected');
        if (wanted > superseded)
          enqueue.sendParent(stamped('rollout.offer', event, { revision: wanted, node: event.node }));
      }),
      offerEndpoints: sendParent(({ event }) => stamped('rollout.endpoints', event, {})),
      block: enqueueActions(({ context: { fleet, vetted, blocker }, enqueue }) => {
        const why = vetted?.blocker ?? NO_CULPRIT;
        if (why !== blocker) enqueue.emit(noted({ what: 'pushes-held', fleet, why }));
        enqueue.assign({ blocker: why });
      }),
      unblock: assign({ blocker: undefined }),

      accept: enqueueActions(({ context, event, enqueue }) => {
        const { number = 0, trialOf } = revisions.get(revisionIn(event)) ?? {};
        // An old trial would take back what a node has accepted since it was made.
        if (number <= (context.accepted ?? 0) || (trialOf ?? Infinity) < context.acceptedInFull) return;
        enqueue.assign({ accepted: number, acceptedInFull: trialOf === undefined ? number : context.acceptedInFull });
        enqueue.sendParent(stamped('rollout.accepted', event, { revision: number }));
      }),
      acceptInPart: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'node.stepped');
        const { build } = event;
        if ((revisions.build(build)?.revision ?? 0) > (context.accepted ?? 0))
          enqueue.sendParent(stamped('rollout.stepped', event, { build }));
      }),
      forgetTrials: assign({ accepted: ({ context }) => context.acceptedInFull }),
      promise: assign(({ context, event }) => {
        assertEvent(event, 'nodes.progressed');
        const served = event.progress.map(({ revision = 0 }) => revision);
        return { promised: Math.max(context.promised, served.length > 0 ? Math.min(...served) : 0) };
      }),

      keepRejection: assign(({ context, event }) => {
        const { build, objections = [] } = rejectionIn(context, event) ?? {};
        return build ? { rejection: { build, objections, configId: configIdOf(revisions, build) } } : {};
      }),
      // Every revision so far is then out of date, and compile sends another.
      quarantine: enqueueActions(({ context, event, enqueue }) => {
        const entries = [...culprits(context, event), ...foundByBisection(context)];
        enqueue.assign({ superseded: revisions.latest });
        enqueue.sendParent(stamped('rollout.quarantined', event, { entries }));
      }),
      supersede: enqueueActions(({ event, enqueue }) => {
        enqueue.assign({ superseded: revisions.latest });
        enqueue.sendParent(stamped('rollout.quarantined', event, { entries: [] }));
      }),
      markIncompatible: sendParent(({ event }) => {
        assertEvent(event, 'node.rejected');
        return stamped('rollout.incompatible', event, { node: event.node, mismatch: mismatchOf(revisions, event) });
      }),

      repost: enqueueActions(({ event, enqueue }) => {
        assertEvent(event, 'node.rejected');
        const { node, signature } = event;
        const refused = revisionIn(event) ?? 0;
        enqueue.assign({ search: { node, signature, refused, trial: refused, bisection: undefined } });
        enqueue.sendParent(stamped('rollout.offer', event, { revision: refused, node, flatten: false, again: true }));
      }),
      startBisection: assign(({ context: { search } }) => {
        const { snapshots } = revisions.get(search?.refused) ?? {};
        if (!search || !snapshots) return {};
        return { search: { ...search, bisection: startBisection(suspectsIn(snapshots, ledger.acceptedSnapshots)) } };
      }),
      announceBisection: emit(({ context: { fleet, search } }) =>
        noted({ what: 'bisecting', fleet, suspects: search?.bisection?.suspects.length ?? 0 }),
      ),
      askForTrial: enqueueActions(({ context: { search, acceptedInFull: base }, event, enqueue }) => {
        const { bisection, refused = 0 } = search ?? {};
        if (bisection) enqueue.sendParent(stamped('rollout.needs-trial', event, { bisection, refused, base }));
      }),
      offerTrial: enqueueActions(({ context: { search }, event, enqueue }) => {
        assertEvent(event, 'compile.trial');
        if (!search) return;
        const { revision, bisection } = event;
        enqueue.assign({ search: { ...search, bisection, trial: revision } });
        enqueue.sendParent(stamped('rollout.offer', event, { revision, node: search.node, again: true }));
      }),
      scoreTrial: assign(({ context: { search }, event }) => {
        const trial = revisions.get(search?.trial);
        if (!search?.bisection || !trial) return {};
        const passed = event.type === 'node.accepted';
        return { search: { ...search, bisection: afterTrial(search.bisection, passed, shownToKong(trial)) } };
      }),
      endSearch: assign({ search: undefined }),
    },
  });
}
