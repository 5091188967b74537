import { dequal } from 'dequal/lite';
import type { NodeFacts } from '../../model/node.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Plan } from '../../model/plan.ts';
import type { ConfirmOptions } from '../../model/ports/kong.ts';
import type { RequestOf } from '../../model/requests.ts';
import type { Build } from '../../model/revision.ts';
import { differences, EMPTY_TABLE, lookUp } from '../../model/table.ts';
import type { Revisions } from '../revisions.ts';
import type { GatewayContext } from './context.ts';

/** What a gateway actor may read of its fleet. */
export interface FleetAccess {
  readonly revisions: Revisions;
  readonly rollout: () => {
    readonly context: Readonly<Record<'promised' | 'superseded', number>> & { readonly accepted: number | undefined };
    hasTag(tag: 'holdsEdits'): boolean;
  };
  /** Whether this node may reload now, given how many others do. */
  readonly hasRoom: (id: string) => boolean;
}

export const PENDING_BACKOFF = { firstMs: 50, capMs: 250 };
/** About a minute's worth. */
export const PROBES_BEFORE_WORRY = 250;
export const PUSH_BACKOFF = { firstMs: 500, capMs: 15_000 };
export const PROBE_SOON_MS = 250;
export const GATE_BACKOFF = { firstMs: 250, capMs: 1000 };
/** An API outage must not keep an empty node empty. */
export const GATE_PATIENCE_MS = 1000;
/** After a post of unknown fate, this many probes must report one hash before the next. */
export const STEADY_PROBES = 3;

/** Under `expressions`, routes need the negation and the field `net.dst.port` that came with 3.6. */
const OLDEST_VERSIONS = { traditional: [3, 4], traditional_compatible: [3, 4], expressions: [3, 6] } as const;

/** Every reload stalls traffic, so a node rests in step with what the last one cost, but never for long. */
export function restMs(loadMs: number): number {
  return Math.min(750, Math.max(50, Math.round(loadMs / 2)));
}

/** A worker's rebuild has been measured at up to twice the time of the post. */
export function markerWait({ workers, listeners, profile }: NodeFacts, postMs: number): Omit<ConfirmOptions, 'marker'> {
  return { node: { workers, listeners, profile }, assumeServingMs: 250 + 2 * postMs, patienceMs: 10_000 + 6 * postMs };
}

export function whyUnsupported(facts: NodeFacts | undefined): string | undefined {
  if (!facts) return undefined;
  if (facts.database !== 'off') return `it uses a database (${facts.database}), and only DB-less Kong is supported`;
  const [major = 0, minor = 0] = facts.version.split('.').map((part) => Number.parseInt(part, 10));
  const { flavor } = facts.profile;
  const [oldestMajor, oldestMinor] = OLDEST_VERSIONS[flavor];
  const tooOld = major < oldestMajor || (major === oldestMajor && minor < oldestMinor);
  return tooOld
    ? `it runs Kong ${facts.version}, and ${oldestMajor}.${oldestMinor} is the oldest supported with the ${flavor} router`
    : undefined;
}

export function takesDeltas({ facts }: GatewayContext): boolean {
  return facts?.profile.takesDeltas === true;
}

/** Revision 0 is what was read back from the node, which is too inexact to send. */
export function deltaTo({ revision }: Build, { loaded }: GatewayContext): RequestOf<'post'>['delta'] {
  if (revision === 0) return { targetsOnly: true };
  return loaded ? { base: { build: loaded.build, hash: loaded.hash } } : {};
}

export function wantedBuild({ wanted, facts }: GatewayContext, fleet: FleetAccess): Build | undefined {
  return fleet.revisions.whole(wanted, facts?.profile.id);
}

/** Whether a verdict has outdated this revision since it was made. Another is then on its way. */
function isSuperseded(revision: number, fleet: FleetAccess): boolean {
  const { superseded, accepted } = fleet.rollout().context;
  return revision <= superseded && revision !== accepted;
}

/** Whether there is a revision that the node may be sent. */
export function canAdvance(context: GatewayContext, fleet: FleetAccess): boolean {
  const { wanted = 0, refused } = context;
  return refused === undefined && wantedBuild(context, fleet) !== undefined && !isSuperseded(wanted, fleet);
}

/** Whether edits do not reach the node, and will not for a while. */
function isHeldBack(context: GatewayContext, fleet: FleetAccess): boolean {
  return fleet.rollout().hasTag('holdsEdits') && !canAdvance(context, fleet);
}

/** The build that a survey compares the node with. */
export function surveyBase(context: GatewayContext, fleet: FleetAccess): Build | undefined {
  const { revisions } = fleet;
  return wantedBuild(context, fleet) ?? revisions.whole(revisions.desired?.number, context.facts?.profile.id);
}

export function needsSurvey(context: GatewayContext, fleet: FleetAccess): boolean {
  const { hash, loaded, surveyed } = context;
  const hasUse = (canAdvance(context, fleet) && !takesDeltas(context)) || isHeldBack(context, fleet);
  return hash !== undefined && !loaded && !surveyed && hasUse && surveyBase(context, fleet) !== undefined;
}

/**
 * What the node has, with today's targets, if it needs them and no revision will bring them. This also goes before the
 * push that follows a rejection, since that one may be rejected too. A node that can advance gets its targets
 * with `nextBuild` instead.
 */
export function endpointsBuild(context: GatewayContext, fleet: FleetAccess): Build | undefined {
  const { loaded, surveyed, lastError, refusedEndpoints } = context;
  const isDue = isHeldBack(context, fleet) || (loaded && lastError?.kind === 'rejection');
  const held = isDue
    ? fleet.revisions.build(loaded?.build ?? (surveyed?.resendable ? surveyed.build : undefined))
    : undefined;
  const build = held && fleet.revisions.withEndpoints(held);
  return build?.id === loaded?.build || build?.id === refusedEndpoints ? undefined : build;
}

/** A trial leaves changes out, so status may count it only as the revision it started from, less what it alters. */
export function countsAs(
  number: number,
  { facts }: GatewayContext,
  { revisions }: FleetAccess,
): { revision: number; altered?: string[] } {
  const { trialOf } = revisions.get(number) ?? {};
  if (trialOf === undefined) return { revision: number };
  const configOf = (one: number): Plan['config'] =>
    revisions.get(one)?.plans[facts?.profile.id ?? '']?.config ?? EMPTY_TABLE;
  return { revision: trialOf, altered: differences(configOf(trialOf), configOf(number), dequal).map(({ key }) => key) };
}

/** A trial may close a route that the node has confirmed, so what it alters stops counting as soon as it is sent. */
export function servesDuring(
  { revision }: Build,
  context: GatewayContext,
  fleet: FleetAccess,
): GatewayContext['serves'] {
  const [{ serves }, { altered }] = [context, countsAs(revision, context, fleet)];
  return serves && altered ? { ...serves, altered: sortedUnique([...(serves.altered ?? []), ...altered]) } : serves;
}

export function hasArrived({ loaded, wanted }: GatewayContext, fleet: FleetAccess): boolean {
  return loaded !== undefined && fleet.revisions.amountsTo(loaded.build, wanted);
}

/** A reload would stall traffic that it serves. An empty node has none to stall, and never waits its turn. */
export function isInService({ hash, member }: GatewayContext): boolean {
  return hash !== undefined && member.serving;
}

/** Whether requests may reach the node while it reloads. */
function isExposed(context: GatewayContext): boolean {
  return context.gate !== 'shut' || isInService(context);
}

/**
 * The revision that the node is part of the way to. It finishes that one first, since under constant edits a node that
 * always turned to the newest would never get past the first step. A revision that the node had already reached
 * is not finished again after a late post or a drift.
 */
function unfinishedRevision(context: GatewayContext, fleet: FleetAccess): number | undefined {
  const { loaded, attempt, arrivedAt = 0, wanted = 0, lastError } = context;
  const { revision = 0, withheld = [] } = fleet.revisions.build(loaded?.build) ?? {};
  const doubtful = lastError?.kind === 'rejection' || isSuperseded(revision, fleet);
  const overtaken = (fleet.revisions.build(attempt?.build)?.revision ?? 0) > revision || arrivedAt >= revision;
  const trial = [revision, wanted].some((number) => fleet.revisions.get(number)?.trialOf !== undefined);
  return withheld.length > 0 && revision < wanted && !doubtful && !overtaken && !trial ? revision : undefined;
}

export function nextBuild(context: GatewayContext, wanted: Build, fleet: FleetAccess): Build {
  const { revisions } = fleet;
  if (takesDeltas(context) || (!context.loaded && !isExposed(context))) return revisions.withEndpoints(wanted);
  const from = revisions.build(context.loaded?.build ?? context.surveyed?.build);
  const goal = revisions.whole(unfinishedRevision(context, fleet), wanted.plan.profile.id) ?? wanted;
  return revisions.stepAfter(from, revisions.withEndpoints(goal));
}

/** How the readiness gate should be set, or `look` when it only needs reading. */
export function gateWish(context: GatewayContext, fleet: FleetAccess): 'open' | 'shut' | 'look' | undefined {
  const { gate, hash, serves, mayPush } = context;
  if (!mayPush || gate === 'absent') return undefined;
  const complete =
    serves !== undefined && serves.withheld.length === 0 && serves.revision >= fleet.rollout().context.promised;
  const wish = hash === undefined ? 'shut' : complete ? 'open' : undefined;
  if (wish) return wish === gate ? undefined : wish;
  return gate === 'unknown' ? 'look' : undefined;
}

/** A revision is not sent to a node that has refused the same content. */
export function stillMismatched({ mismatch, wanted }: GatewayContext, fleet: FleetAccess): boolean {
  const revision = fleet.revisions.get(wanted);
  if (!mismatch || !revision) return false;
  if (revision.configId === mismatch.configId) return true;
  return mismatch.snapshots.some(({ key, fingerprint }) => {
    const row = lookUp(revision.snapshots, key);
    return row?.snapshot.fingerprint === fingerprint && !row.closed;
  });
}
