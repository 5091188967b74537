import { assertEvent, assign, enqueueActions, setup } from 'xstate';
import { afterTrial, conclusionOf, convict, startBisection, suspectsIn, without } from '../../fallback/bisect.ts';
import type { Conclusion } from '../../fallback/bisect.ts';
import type { Quarantined } from '../../model/ledger.ts';
import type { RequestType } from '../../model/requests.ts';
import { arm, ask, disarm, withdraw } from '../effects.ts';
import type { SyncContext, SyncEvent, SyncInput, SyncOrder } from './context.ts';
import { culpritsOf, ledgerDigest, mismatchOf, vetRequest } from './judgement.ts';
import type { Surroundings } from './judgement.ts';

const HOPELESS = 'Kong refuses the configuration, and no object could be found to blame';

function conclusion({ hunt }: SyncContext): Conclusion | undefined {
  return hunt?.bisection && conclusionOf(hunt.bisection);
}

/** The guards and actions that the config-sync statechart names. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function syncSetup(around: Surroundings) {
  const { bench } = around;
  const { revisions } = bench;
  const { ledger } = bench.compiler;

  const culprits = (context: SyncContext, event: SyncEvent): Quarantined[] => {
    if (event.type === 'rejected') return culpritsOf(bench, event);
    if (event.type !== 'vet.done' || !event.result.ok) return [];
    const { objections } = event.result;
    return culpritsOf(bench, { build: event.request.build, objections, signature: context.vetterSignature });
  };
  const revisionIn = (event: SyncEvent): number | undefined =>
    event.type === 'rejected'
      ? revisions.build(event.build)?.revision
      : event.type === 'accepted'
        ? event.revision
        : undefined;
  const learn = (entries: readonly Quarantined[]): Partial<SyncContext> => {
    for (const entry of entries) ledger.quarantine(entry);
    return { dirty: true, superseded: revisions.latest };
  };

  return setup({
    types: {} as { context: SyncContext; input: SyncInput; events: SyncEvent; emitted: SyncOrder },
    guards: {
      listed: ({ context }) => context.dirty && around.everythingListed() && !around.awaitsSecrets({ failing: false }),
      complete: ({ context }) =>
        !context.dirty && context.candidate !== undefined && !around.awaitsSecrets({ failing: true }),
      compilable: ({ context }) => context.dirty && !context.hunt,
      derived: () => bench.compiler.graph.settled,
      sliceDue: ({ context }) => !('slice' in context.deadlines),
      hunting: ({ context }) => context.hunt !== undefined,
      secretsOnTheWay: () => around.awaitsSecrets({ failing: false }),
      secretsArrived: () => !around.awaitsSecrets({ failing: false }),
      worthVetting: ({ context }) => vetRequest(context, around) !== undefined,
      inFallback: () => bench.inFallback,
      allServed: () => !bench.inFallback,

      byNewcomer: ({ event }) => event.type === 'rejected' && event.newcomer,
      namesCulprits: ({ context, event }) => culprits(context, event).some((entry) => ledger.isNews(entry)),
      outdated: ({ context, event }) => {
        const refused = revisionIn(event) ?? 0;
        // The leader's ledger may have named the culprits first.
        const explained = refused < revisions.latest && culprits(context, event).length > 0;
        return explained || refused <= context.superseded || revisions.get(refused)?.trialOf !== undefined;
      },
      ofTrial: ({ context: { hunt }, event }) =>
        'node' in event && event.node === hunt?.node && revisionIn(event) === hunt.trial,
      newerThanRefused: ({ context: { hunt }, event }) => {
        const revision = revisions.get(revisionIn(event));
        return (
          revision !== undefined && revision.trialOf === undefined && revision.number > (hunt?.refused ?? Infinity)
        );
      },
      ofHuntNode: ({ context, event }) => 'node' in event && event.node === context.hunt?.node,
      hasAcceptedState: ({ context }) => context.accepted !== undefined,
      culpritFound: ({ context }) => typeof conclusion(context) === 'object',
      noCulprit: ({ context }) => conclusion(context) === 'no-culprit',
      nothingPasses: ({ context }) => conclusion(context) === 'nothing-passes',
      reshaped: ({ context }) => revisions.get(context.wanted)?.shape !== context.hopelessShape,

      leading: ({ event }) => event.type === 'leadership' && event.leading,
      following: ({ event }) => event.type === 'leadership' && !event.leading,
      ledgerChanged: ({ context }) => context.ledger !== undefined && context.ledgerDigest !== context.savedDigest,
      succeeded: ({ event }) => 'result' in event && event.result.ok,
    },
    actions: {
      withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
      wait: assign(({ context, event }, timer: { name: string; ms: number }) =>
        arm(context, timer.name, event.at + timer.ms),
      ),
      disarm: assign(({ context }, name: string) => disarm(context, name)),
      markDirty: assign({ dirty: true }),

      deriveSlice: assign(({ context, event }) => {
        bench.compiler.deriveSlice(event.at);
        return bench.compiler.graph.settled ? {} : arm(context, 'slice', event.at + 1);
      }),
      compile: assign(({ context, event }, { fresh }: { fresh: boolean }) => {
        bench.compile(event.at, { fresh });
        // After a blame even an unchanged plan gets a new number, so that a second rejection is seen as news.
        const { number } = bench.revise(event.at, revisions.latest === context.superseded);
        const alarm = bench.compiler.overlay.alarms.next;
        return {
          dirty: false,
          candidate: number,
          ...(alarm ? arm(context, 'alarm', alarm) : disarm(context, 'alarm')),
        };
      }),
      announceLoaded: enqueueActions(({ enqueue }) => {
        enqueue.emit({ type: 'note', note: { what: 'loaded', objects: [...bench.compiler.store.objects()].length } });
      }),
      vet: assign(({ context }) => {
        const request = vetRequest(context, around);
        return request ? { ...ask(context, request), vetterSignature: around.vetter()?.facts.signature ?? '' } : {};
      }),
      keepVetted: assign({ vetted: ({ context }) => context.candidate }),
      publish: enqueueActions(({ context, event, enqueue }) => {
        const revision = revisions.get(context.candidate);
        if (!revision) return;
        const { fleet } = context;
        const why = bench.whyPushesAreHeld();
        if (why && why !== context.pushesHeld)
          enqueue.emit({ type: 'note', note: { what: 'pushes-held', fleet, why } });
        const futile = revision.shape === context.hopelessShape;
        if (revision.number === context.accepted) bench.accept(revision);
        enqueue.emit({ type: 'report', revision: revision.number, findings: bench.takeFindings() });
        enqueue.assign({
          vetted: revision.number,
          pushesHeld: futile ? HOPELESS : why,
          ledgerDigest: ledgerDigest(bench, event.at),
        });
        if (why) {
          // What Kong has refused must not stay on offer to the nodes that come.
          if ((context.wanted ?? Infinity) > context.superseded || context.wanted === context.accepted) return;
          enqueue.assign({ wanted: context.accepted });
          return enqueue.emit({ type: 'offer', revision: context.accepted });
        }
        if (revision.number !== context.wanted) {
          const endpointsOnly = revision.shape === revisions.get(context.wanted)?.shape;
          enqueue.emit({ type: 'note', note: { what: 'revision', fleet, revision: revision.number, endpointsOnly } });
        }
        enqueue.assign({ wanted: revision.number });
        if (!futile) enqueue.emit({ type: 'offer', revision: revision.number });
      }),
      accept: enqueueActions(({ context, event, enqueue }) => {
        const revision = revisions.get(revisionIn(event));
        if (!revision || revision.number <= (context.accepted ?? 0)) return;
        const trial = revision.trialOf !== undefined;
        // A trial would take back what a node has accepted since it was made.
        if ((revision.trialOf ?? Infinity) < context.acceptedInFull) return;
        // A trial can pass after its hunt has ended, when the nodes have been offered something newer.
        if (trial && revision.number > (context.wanted ?? 0) && bench.movesEndpoints(revision)) {
          enqueue.emit({ type: 'offer', revision: revision.number, except: context.hunt?.node ?? '' });
        }
        bench.accept(revision);
        enqueue.assign({
          accepted: revision.number,
          acceptedInFull: trial ? context.acceptedInFull : revision.number,
          dirty: context.dirty || !bench.compiler.graph.settled,
          ledgerDigest: ledgerDigest(bench, event.at),
        });
      }),
      forgetTrials: assign({ accepted: ({ context }) => context.acceptedInFull }),
      acceptInPart: assign(({ context, event }) => {
        const build = revisions.build(event.type === 'stepped' ? event.build : undefined);
        if (build && build.revision > (context.accepted ?? 0)) bench.acceptInPart(build);
        return { dirty: context.dirty || !bench.compiler.graph.settled };
      }),

      keepRefusal: assign(({ event }) =>
        event.type === 'rejected' ? { refusal: { build: event.build, objections: event.objections } } : {},
      ),
      keepVetRefusal: assign(({ event }) =>
        event.type === 'vet.done' && event.result.ok
          ? { refusal: { build: event.request.build, objections: event.result.objections } }
          : {},
      ),
      quarantine: assign(({ context, event }) => learn(culprits(context, event))),
      setNodeAside: enqueueActions(({ event, enqueue }) => {
        assertEvent(event, 'rejected');
        enqueue.emit({ type: 'mismatch', node: event.node, mismatch: mismatchOf(bench, event) });
      }),
      offerNewer: enqueueActions(({ context, event, enqueue }) => {
        if (event.type !== 'rejected' || context.wanted === undefined || context.wanted <= context.superseded) return;
        enqueue.emit({ type: 'offer', revision: context.wanted, node: event.node });
      }),
      offerAgain: enqueueActions(({ context, enqueue }) => {
        if (context.wanted !== undefined) enqueue.emit({ type: 'offer', revision: context.wanted, again: true });
      }),

      repost: enqueueActions(({ event, enqueue }) => {
        assertEvent(event, 'rejected');
        const { node, signature } = event;
        const refused = revisionIn(event) ?? 0;
        enqueue.assign({ hunt: { node, signature, refused, trial: refused, bisection: undefined } });
        enqueue.emit({ type: 'offer', revision: refused, node, flatten: false, again: true });
      }),
      startBisection: enqueueActions(({ context: { hunt, fleet }, enqueue }) => {
        const refused = revisions.get(hunt?.refused);
        if (!hunt || !refused) return;
        const suspects = suspectsIn(refused.editions, ledger.acceptedEditions);
        enqueue.assign({ hunt: { ...hunt, bisection: startBisection(suspects) } });
        enqueue.emit({ type: 'note', note: { what: 'bisecting', fleet, suspects: suspects.length } });
      }),
      runTrial: enqueueActions(({ context: { hunt, acceptedInFull }, event, enqueue }) => {
        if (!hunt?.bisection) return;
        const bisection = without(hunt.bisection, ({ key }) => bench.isOvertaken(hunt.refused, key));
        const { number } = bench.trial(bisection, hunt.refused, acceptedInFull, event.at);
        enqueue.assign({ hunt: { ...hunt, bisection, trial: number } });
        enqueue.emit({ type: 'offer', revision: number, node: hunt.node, again: true });
      }),
      scoreTrial: assign(({ context: { hunt }, event }) => {
        const { editions } = bench.revisions.get(hunt?.trial) ?? {};
        if (!hunt?.bisection || !editions) return {};
        return { hunt: { ...hunt, bisection: afterTrial(hunt.bisection, event.type === 'accepted', editions) } };
      }),
      quarantineCulprit: assign(({ context }) => {
        const found = conclusion(context);
        return learn(
          typeof found === 'object' ? [convict(found.culprit, found.remedy, context.hunt?.signature ?? '')] : [],
        );
      }),
      endHunt: assign(() => ({ hunt: undefined, ...learn([]) })),
      giveUp: enqueueActions(({ context, enqueue }) => {
        // An edit that came during the post may be the cure, and must have its own try.
        const { shape } = revisions.get(revisions.build(context.refusal?.build)?.revision) ?? {};
        enqueue.assign({ hopelessShape: shape, pushesHeld: HOPELESS });
        if (shape !== revisions.get(context.wanted)?.shape) return;
        enqueue.emit({ type: 'note', note: { what: 'pushes-held', fleet: context.fleet, why: HOPELESS } });
      }),
      hopeAgain: assign({ hopelessShape: undefined, dirty: true }),

      takeOver: assign(() => {
        bench.takeOver();
        return { savedDigest: undefined };
      }),
      saveLedger: assign(({ context }) => ({
        ...(context.ledger && ask(context, { type: 'save-ledger', fleet: context.fleet, place: context.ledger })),
        savedDigest: context.ledgerDigest,
      })),
      keepSaved: assign(({ event }) =>
        event.type === 'save-ledger.done' && event.result.ok
          ? { ledgerError: undefined, unsaved: event.result.unsaved }
          : {},
      ),
      keepLedgerError: enqueueActions(({ context, event, enqueue }) => {
        if (event.type !== 'save-ledger.done' || event.result.ok) return;
        const failure = event.result;
        enqueue.assign({ savedDigest: undefined, ledgerError: failure });
        if (['forbidden', 'conflict', context.ledgerError?.reason].includes(failure.reason)) return;
        enqueue.emit({ type: 'note', note: { what: 'call-failing', call: 'saving the ledger', failure } });
      }),
    },
  });
}
