import { assertEvent, assign, emit, enqueueActions, setup } from 'xstate';
import { backoffMs, retryMs } from '../../model/backoff.ts';
import type { Failure } from '../../model/failure.ts';
import type { Note } from '../../model/notes.ts';
import type { PostResult } from '../../model/ports/kong.ts';
import type { RequestType } from '../../model/requests.ts';
import type { Build } from '../../model/revision.ts';
import { arm, ask, disarm, withdraw } from '../effects.ts';
import { addressOf, subjectOf } from './context.ts';
import type { GatewayContext, GatewayEvent, GatewayInput, GatewayReport } from './context.ts';
import * as policy from './policy.ts';
import type { FleetAccess } from './policy.ts';

function failureIn(event: GatewayEvent): Failure | undefined {
  return 'result' in event && !event.result.ok ? event.result : undefined;
}

function verdictIn(event: GatewayEvent): string | undefined {
  return event.type === 'post.done' && event.result.ok ? event.result.verdict : undefined;
}

function mayPost({ mayPush, unprobed }: GatewayContext): boolean {
  return mayPush && !unprobed;
}

function reportOf({ id, revision, withheld }: Build): GatewayReport {
  return withheld.length === 0 ? { type: 'accepted', revision } : { type: 'stepped', build: id };
}

function noteOfPush(context: GatewayContext, result: PostResult, at: number, fleet: FleetAccess): Note {
  const build = context.attempt?.build ?? '';
  const revision = fleet.revisions.get(fleet.revisions.build(build)?.revision);
  const push = {
    ...subjectOf(context),
    build,
    revision: revision?.number ?? 0,
    fallback: revision?.fallback ?? false,
    bytes: result.rendering.bytes,
    durationMs: at - (context.attempt?.startedAt ?? at),
    ...(policy.takesDeltas(context) && { delta: true as const }),
  };
  if (!result.ok)
    return { what: 'push-failed', ...push, failure: { ok: false, reason: result.reason, message: result.message } };
  if (result.verdict === 'rejected') return { what: 'push-rejected', ...push, objections: result.objections };
  return { what: 'pushed', ...push, reloaded: result.verdict === 'loaded', hash: result.rendering.hash };
}

/** The guards and actions that the gateway statechart names. */
// oxlint-disable-next-line typescript/explicit-module-boundary-types -- XState infers a type too large to write
export function gatewaySetup(fleet: FleetAccess) {
  return setup({
    types: {} as { context: GatewayContext; input: GatewayInput; events: GatewayEvent; emitted: GatewayReport },
    guards: {
      terminating: ({ context, event }) => (event.type === 'member' ? event.member : context.member).terminating,
      moved: ({ context, event }) => event.type === 'member' && event.member.url !== context.member.url,
      succeeded: ({ event }) => !failureIn(event),
      unreachable: ({ event }) => failureIn(event)?.reason === 'unreachable',
      fateUnknown: ({ event }) => ['timeout', 'interrupted'].includes(failureIn(event)?.reason ?? ''),
      slowWhileReloading: ({ context, event }) =>
        failureIn(event)?.reason === 'timeout' && 'confirm' in context.requests,
      refused: ({ event }) => verdictIn(event) === 'rejected',
      everyWorkerServes: ({ event }) => event.type === 'post.done' && 'serving' in event.result,
      takesDeltas: ({ context }) => policy.takesDeltas(context),
      unprobed: ({ context }) => context.unprobed,
      posting: ({ context }) => 'post' in context.requests,
      notPosting: ({ context }) => !('post' in context.requests),

      unsupported: ({ context }) => policy.whyUnsupported(context.facts) !== undefined,
      arrived: ({ context }) => policy.hasArrived(context, fleet),
      behind: ({ context }) => !policy.hasArrived(context, fleet),
      hashUnknown: ({ context }) =>
        policy.wantedBuild(context, fleet) !== undefined &&
        context.hash !== undefined &&
        !context.loaded &&
        context.foreignAt !== context.wanted,
      pushDue: ({ context }) =>
        mayPost(context) && (policy.canAdvance(context, fleet) || policy.endpointsBuild(context, fleet) !== undefined),
      endpointsDue: ({ context }) => mayPost(context) && policy.endpointsBuild(context, fleet) !== undefined,
      hasRefused: ({ context }) => context.refused !== undefined,
      offeredAnother: ({ context }) => context.refused === undefined,
      onlyEndpoints: ({ context }) => context.attempt?.endpointsOnly === true,
      unchecked: ({ context }) =>
        context.mayPush && context.loaded !== undefined && context.loaded.confirmed === undefined,
      hashLost: ({ context }) => !context.loaded,
      renumbered: ({ context }) => context.arrivedAt !== context.wanted,
      gateInTheWay: ({ context }) => !context.gateWaived && policy.gateWish(context, fleet) === 'shut',
      gateOutOfTheWay: ({ context }) => policy.gateWish(context, fleet) !== 'shut',
      needsSurvey: ({ context }) => mayPost(context) && policy.needsSurvey(context, fleet),
      found: ({ context, event }) =>
        event.type === 'survey.done' && event.result.ok && !!event.result.found && event.request.hash === context.hash,
      mustRest: ({ context, event }) => context.loaded !== undefined && event.at < context.restUntil,
      atPushLimit: ({ context }) => policy.isInService(context) && !fleet.hasRoom(context.member.id),
      needsNoTurn: ({ context }) => !context.mayPush || !policy.isInService(context),
      postMayLand: ({ context }) => context.attempt?.mayLand === true && context.hash !== undefined,
      settled: ({ context }) =>
        context.loaded?.build === context.attempt?.build || context.steadyProbes >= policy.STEADY_PROBES,
      mayFitNow: ({ context }) => !policy.whyUnsupported(context.facts) && !policy.stillMismatched(context, fleet),
      unauthorised: ({ context }) => !context.mayPush,
      gateNeedsUpdate: ({ context }) => policy.gateWish(context, fleet) !== undefined,
    },
    actions: {
      withdraw: assign(({ context }, type: RequestType) => withdraw(context, type)),
      disarm: assign(({ context }, name: string) => disarm(context, name)),
      announce: emit(({ context }, state: Extract<Note, { what: 'gateway' }>['state']) => ({
        type: 'note' as const,
        note: { what: 'gateway' as const, state, ...subjectOf(context) },
      })),
      keepMember: assign(({ event }) => (event.type === 'member' ? { member: event.member } : {})),
      keepAuthority: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'authority');
        const { mayPush, leftAlone } = event;
        // Another leader may have moved the gate meanwhile.
        enqueue.assign({ mayPush, leftAlone, gate: context.gate === 'absent' ? context.gate : 'unknown' });
        if (mayPush && !context.mayPush) enqueue.assign({ unprobed: true });
        if (leftAlone === context.leftAlone) return;
        enqueue.emit({ type: 'note', note: { what: 'left-alone', leftAlone, ...subjectOf(context) } });
      }),
      keepWanted: assign(({ context, event }) => {
        assertEvent(event, 'want');
        const { revision: wanted, flatten = true, again } = event;
        const differs = !policy.hasArrived({ ...context, wanted }, fleet);
        const differsSince = differs ? (context.differsSince ?? event.at) : context.differsSince;
        const refused = again || wanted !== context.refused ? undefined : context.refused;
        return { wanted, flatten, differsSince, refused, mismatch: again ? undefined : context.mismatch };
      }),

      probe: assign(({ context }, describe: boolean) =>
        ask(context, {
          type: 'probe',
          node: addressOf(context),
          // The companion plugin may have stopped taking deltas, with no change of hash.
          describe: describe || (context.unprobed && policy.takesDeltas(context)),
          ...(context.hash && { knownHash: context.hash }),
        }),
      ),
      probeAgain: assign({ unprobed: true }),
      backOffProbe: assign(({ context, event }) => {
        const failures = context.failures + 1;
        const wait = backoffMs(policy.PENDING_BACKOFF, failures, context.member.id);
        return { failures, ...arm(context, 'probe', event.at + wait) };
      }),
      awaitProbe: assign(({ context, event }) => {
        const doubtful = context.untold !== undefined || context.loaded?.confirmed === false;
        const wait = doubtful && context.steadyProbes === 0 ? policy.PROBE_SOON_MS : context.probeIntervalMs;
        return arm(context, 'probe', event.at + Math.min(wait, context.probeIntervalMs));
      }),
      keepProbeError: enqueueActions(({ context, event, enqueue }) => {
        const failure = failureIn(event);
        if (!failure) return;
        enqueue.assign({
          lastError: { kind: 'transport', message: failure.message, at: event.at },
          silentSince: context.silentSince ?? event.at,
        });
        // A starting pod does not answer, so that is logged only if it lasts. An error response is logged at once.
        const refused =
          ['forbidden', 'error'].includes(failure.reason) && failure.message !== context.lastError?.message;
        if (!refused && context.failures !== policy.PROBES_BEFORE_WORRY) return;
        enqueue.emit({
          type: 'note',
          note: { what: 'call-failing', call: `to gateway ${context.member.name}`, failure },
        });
      }),
      startAfresh: assign({
        failures: 0,
        untold: undefined,
        refused: undefined,
        mismatch: undefined,
        gateWaived: false,
      }),
      keepProbe: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'probe.done');
        if (!event.result.ok) return;
        const { hash, facts = context.facts } = event.result;
        if (context.untold) enqueue.emit({ type: 'note', note: context.untold });
        enqueue.assign({
          facts,
          silentSince: undefined,
          untold: undefined,
          unprobed: false,
          steadyProbes: hash === context.hash ? context.steadyProbes + 1 : 1,
        });
        if (hash === context.hash) return;

        const { attempt } = context;
        const landedLate =
          attempt?.rendering && attempt.rendering.hash === hash ? fleet.revisions.build(attempt.build) : undefined;
        // Fallback starts from what was accepted, and must not take the node back to something older.
        if (landedLate) enqueue.emit(reportOf(landedLate));
        if (context.loaded && context.mayPush && !context.unprobed && !landedLate) {
          enqueue.emit({ type: 'note', note: { what: 'drifted', empty: hash === undefined, ...subjectOf(context) } });
        }
        enqueue.assign({
          hash,
          loaded: landedLate && attempt?.rendering ? { ...attempt.rendering, build: attempt.build } : undefined,
          ...(!landedLate && { serves: undefined, complete: false }),
          differsSince: context.wanted === undefined ? undefined : (context.differsSince ?? event.at),
          foreignAt: undefined,
          surveyed: undefined,
          gateWaived: false,
        });
      }),

      recognise: assign(({ context }) => {
        const builds = fleet.revisions.recentBuilds(context.facts?.profile.id ?? '');
        return {
          ...ask(context, { type: 'recognise', fleet: context.fleet, hash: context.hash ?? '', builds }),
          foreignAt: context.wanted,
        };
      }),
      keepMatch: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'recognise.done');
        const match = event.result.ok && event.request.hash === context.hash ? event.result.match : undefined;
        const build = fleet.revisions.build(match?.build);
        if (!match || !build) return;
        enqueue.assign({ loaded: { ...match.rendering, build: build.id } });
        enqueue.emit(reportOf(build));
      }),
      survey: assign(({ context }) => {
        const { facts, hash = '', loadMs } = context;
        const build = policy.surveyBase(context, fleet)?.id;
        if (!facts || !build) return {};
        const wait = policy.markerWait(facts, loadMs);
        return ask(context, { type: 'survey', fleet: context.fleet, node: addressOf(context), hash, build, wait });
      }),
      keepSurvey: enqueueActions(({ event, enqueue }) => {
        assertEvent(event, 'survey.done');
        const [base, found] = [fleet.revisions.build(event.request.build), event.result.ok && event.result.found];
        if (!base || !found) return;
        const surveyed = { build: fleet.revisions.addSurveyed(base, found), resendable: !!found.resendable };
        enqueue.assign({ surveyed, failures: 0 });
        enqueue.emit({ type: 'surveyed' });
      }),
      keepSurveyFailure: enqueueActions(({ context, event, enqueue }) => {
        const failure = failureIn(event);
        enqueue.assign({ failures: context.failures + 1 });
        if (!failure) return;
        enqueue.assign({ lastError: { kind: 'transport', message: failure.message, at: event.at } });
        if (failure.message === context.lastError?.message) return;
        const call = `to read back the configuration of gateway ${context.member.name}`;
        enqueue.emit({ type: 'note', note: { what: 'call-failing', call, failure } });
      }),
      awaitGate: assign(({ context, event }) => arm(context, 'sync', event.at + policy.GATE_PATIENCE_MS)),
      waiveGate: assign({ gateWaived: true }),
      rest: assign(({ context }) => arm(context, 'sync', context.restUntil)),

      post: assign(({ context, event }) => {
        const [wanted, endpoints] = [policy.wantedBuild(context, fleet), policy.endpointsBuild(context, fleet)];
        const next = endpoints ?? (wanted && policy.nextBuild(context, wanted, fleet));
        if (!next) return {};
        const build = fleet.revisions.keep(next).id;
        const request = {
          type: 'post',
          fleet: context.fleet,
          node: addressOf(context),
          build,
          flatten: context.flatten,
          ...(policy.takesDeltas(context) && { delta: policy.deltaTo(next, context) }),
        } as const;
        return {
          ...ask(context, request),
          attempt: { build, startedAt: event.at, endpointsOnly: !!endpoints },
          serves: policy.servesDuring(next, context, fleet),
          steadyProbes: 0,
        };
      }),
      keepLoad: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'post.done');
        const { rendering } = event.result;
        const build = fleet.revisions.build(event.request.build);
        enqueue.emit({ type: 'note', note: noteOfPush(context, event.result, event.at, fleet) });
        enqueue.assign({
          hash: rendering.hash,
          loaded: { ...rendering, build: event.request.build },
          loadMs: event.at - (context.attempt?.startedAt ?? event.at),
          failures: 0,
          surveyed: undefined,
          lastError: context.refused === undefined ? undefined : context.lastError,
        });
        if (build) enqueue.emit(reportOf(build));
      }),
      keepRejection: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'post.done');
        const note = noteOfPush(context, event.result, event.at, fleet);
        if (note.what !== 'push-rejected') return;
        const message = note.objections[0]?.message ?? 'Kong refused the configuration without saying why';
        enqueue.assign({ failures: 0, lastError: { kind: 'rejection', message, at: event.at } });
        enqueue.emit({ type: 'note', note });
      }),
      reportToRollout: enqueueActions(({ event, enqueue }) => {
        assertEvent(event, 'post.done');
        const { build } = event.request;
        enqueue.assign({ refused: fleet.revisions.build(build)?.revision ?? 0 });
        enqueue.emit({
          type: 'rejected',
          build,
          objections: 'objections' in event.result ? event.result.objections : [],
        });
      }),
      skipEndpoints: assign({ refusedEndpoints: ({ context }) => context.attempt?.build }),
      keepFailure: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, 'post.done');
        const note = noteOfPush(context, event.result, event.at, fleet);
        const hung = failureIn(event)?.reason === 'timeout';
        if (hung) enqueue.emit({ type: 'note', note });
        enqueue.assign({
          attempt: context.attempt && { ...context.attempt, rendering: event.result.rendering },
          failures: context.failures + 1,
          untold: hung ? undefined : note,
          lastError: { kind: 'transport', message: failureIn(event)?.message ?? '', at: event.at },
        });
      }),
      doubtPost: assign(({ context: { attempt } }) => ({
        attempt: attempt && { ...attempt, mayLand: true },
        steadyProbes: 0,
      })),
      settlePost: assign(({ context: { attempt } }) => ({ attempt: attempt && { ...attempt, mayLand: false } })),
      backOffPush: assign(({ context, event }) => {
        const wait = backoffMs(policy.PUSH_BACKOFF, context.failures, context.member.id);
        return arm(context, 'sync', event.at + Math.max(wait, failureIn(event)?.retryAfterMs ?? 0));
      }),

      confirm: assign(({ context }) => {
        const { loaded, facts, loadMs } = context;
        if (!loaded || !facts) return {};
        const options = { marker: loaded.marker, ...policy.markerWait(facts, loadMs) };
        return ask(context, { type: 'confirm', ...options, node: { ...addressOf(context), ...options.node } });
      }),
      keepConfirmation: enqueueActions(({ context, event, enqueue }) => {
        assertEvent(event, ['confirm.done', 'post.done']);
        const build = fleet.revisions.build(context.loaded?.build);
        if (!build || !context.loaded) return;
        const { result } = event;
        const unconfirmedWhy = !result.ok ? result.message : 'why' in result ? result.why : undefined;
        const confirmed = unconfirmedWhy === undefined;
        const ours = context.attempt?.build === build.id && context.attempt.rendering === undefined;
        const serves = { ...policy.countsAs(build.revision, context, fleet), withheld: build.withheld };
        const mayRest = ours && build.withheld.length === 0 && serves.revision === build.revision;
        enqueue.assign({
          loaded: { ...context.loaded, confirmed },
          serves,
          complete: context.complete || build.withheld.length === 0,
          restUntil: mayRest ? event.at + policy.restMs(event.at - (context.attempt?.startedAt ?? event.at)) : 0,
          unconfirmedWhy,
        });
        if (build.withheld.length > 0) return;
        if (!context.attempt?.endpointsOnly) enqueue.assign({ mismatch: undefined });
        enqueue.emit({
          type: 'note',
          note: { what: 'serving', revision: build.revision, confirmed, ...subjectOf(context) },
        });
      }),
      arrive: enqueueActions(({ context, enqueue }) => {
        const checked = context.loaded?.confirmed !== undefined;
        enqueue.assign({
          arrivedAt: context.wanted,
          serves: checked ? { ...policy.countsAs(context.wanted ?? 0, context, fleet), withheld: [] } : context.serves,
          differsSince: undefined,
          lastError: undefined,
          mismatch: undefined,
        });
        if (context.wanted !== undefined) enqueue.emit({ type: 'accepted', revision: context.wanted });
      }),

      keepMismatch: assign(({ event }) =>
        event.type === 'mismatch' ? { mismatch: event.mismatch, refused: undefined } : {},
      ),
      reportMismatch: enqueueActions(({ context, event, enqueue }) => {
        const why = policy.whyUnsupported(context.facts) ?? context.mismatch?.why ?? '';
        enqueue.assign({ lastError: { kind: 'rejection', message: why, at: event.at } });
        enqueue.emit({ type: 'note', note: { what: 'incompatible', why, ...subjectOf(context) } });
      }),

      setGate: assign(({ context }) => {
        const { pod } = context.member;
        const wish = policy.gateWish(context, fleet);
        return pod ? ask(context, { type: 'gate', pod, ...(wish !== 'look' && { open: wish === 'open' }) }) : {};
      }),
      keepGate: assign(({ event }) =>
        event.type === 'gate.done' && event.result.ok
          ? { gate: event.result.gate, gateError: undefined, gateFailures: 0 }
          : {},
      ),
      retryGateLater: enqueueActions(({ context, event, enqueue }) => {
        const failure = failureIn(event);
        if (!failure) return;
        const gateFailures = context.gateFailures + 1;
        const wait = failure.reason === 'conflict' ? 0 : retryMs(policy.GATE_BACKOFF, gateFailures, failure);
        const quiet = ['forbidden', 'conflict', 'not-found', context.gateError?.reason].includes(failure.reason);
        if (!quiet) enqueue.emit({ type: 'note', note: { what: 'call-failing', call: 'readiness gate', failure } });
        enqueue.assign({
          ...arm(context, 'gate', event.at + wait),
          // The write may have gone through.
          gate: 'unknown',
          gateError: failure,
          gateFailures,
          gateWaived: context.gateWaived || failure.reason === 'forbidden',
        });
      }),
    },
  });
}
