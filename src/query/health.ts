// How the installation and each fleet are doing. It is good only while a replica leads, gateways take traffic with the
// wanted revision, and no route fails for a known reason.
import type { Core } from '../machines/core.ts';
import type { Fleet } from '../machines/fleet.ts';
import { keyOf, type ObjectKey } from '../model/keys.ts';
import type { CoreView, FleetView, GatewayView } from '../model/view.ts';
import { RouteFailures } from './failures.ts';
import { provisioningFailure } from './provisioned.ts';
import { holdsIn } from './state.ts';
import { count, listNames, podOfReplica } from './text.ts';
import type { Health, Tone } from './types.ts';

export interface HealthReport {
  readonly verdict: Health;
  /** How many objects are held back. */
  readonly held: number;
  /** How many routes have requests that fail. */
  readonly failing: number;
}

type Clause = readonly [Tone, string] | false;

interface FleetFacts extends FleetView {
  readonly held: readonly ObjectKey[];
  readonly failing: readonly ObjectKey[];
  readonly provisioningFails: boolean;
}

const GATEWAYS_NAMED = 3;
const UNUSED: Health = { tone: 'idle', text: 'No Gateway or Ingress uses it' };
const WORST_FIRST: readonly Tone[] = ['bad', 'warn', 'busy', 'good'];
const PUSH_TROUBLES = new Set(['rejected', 'backoff', 'uncertain', 'incompatible']);

const worstOf = (clauses: readonly Clause[]): Tone =>
  WORST_FIRST.find((tone) => clauses.some((clause) => clause && clause[0] === tone)) ?? 'good';

function joined(clauses: readonly Clause[]): Health {
  const text = clauses.flatMap((clause) => (clause ? clause[1] : [])).join('; ');
  return { tone: worstOf(clauses), text: text.charAt(0).toUpperCase() + text.slice(1) };
}

const activeIn = ({ gateways }: FleetView): GatewayView[] => gateways.filter(({ state }) => state !== 'terminating');

const isUp = ({ downSince }: GatewayView): boolean => downSince === undefined;

const inServiceIn = (fleet: FleetView): GatewayView[] => activeIn(fleet).filter((one) => one.podReady && isUp(one));

const upToDateIn = (fleet: FleetView): GatewayView[] =>
  inServiceIn(fleet).filter((one) => one.activity === 'serving' && one.runningRevision === fleet.revision);

const distinct = (fleets: readonly FleetFacts[], field: 'held' | 'failing'): number =>
  new Set(fleets.flatMap((fleet) => fleet[field])).size;

function servingClause(fleet: FleetView): Clause {
  const { compiling, revision } = fleet;
  const [active, inService] = [activeIn(fleet).length, inServiceIn(fleet).length];
  const behind = inService - upToDateIn(fleet).length;
  const [tally, s] = [`${inService} of ${count(active, 'gateway')}`, active === 1 ? 's' : ''];
  if (compiling === 'loading') return ['busy', 'still loading from the cluster, so nothing is pushed yet'];
  if (active === 0) return ['bad', 'there are no gateways'];
  if (inService === 0) return ['bad', 'no gateway takes traffic'];
  if (revision === undefined) return ['busy', `${tally} take${s} traffic; no revision is ready`];
  if (behind > 0) return ['busy', `${tally} take${s} traffic; revision ${revision} has yet to reach ${behind} in full`];
  return ['good', `${tally} serve${s} revision ${revision}`];
}

function gatewayClauses(fleets: readonly FleetView[]): Clause[] {
  const active = fleets.flatMap(activeIn);
  const named = (tone: Tone, some: readonly GatewayView[], words: (names: string) => string): Clause =>
    some.length > 0 && [
      tone,
      words(
        listNames(
          some.map(({ name }) => name),
          GATEWAYS_NAMED,
        ),
      ),
    ];
  const counted = (tone: Tone, some: readonly GatewayView[], words: string): Clause =>
    some.length > 0 && [tone, `${some.length} ${words}`];
  const down = active.filter((one) => !isUp(one));
  const troubled = active.filter(({ activity = '' }) => PUSH_TROUBLES.has(activity));
  const unready = active.filter((one) => isUp(one) && !one.podReady);
  const shutOut = unready.filter(({ gateError }) => gateError !== undefined);
  const starting = unready.filter((one) => !shutOut.includes(one) && !troubled.includes(one));
  return [
    named('bad', down, (names) => `${names} ${down.length === 1 ? 'is' : 'are'} down`),
    named('bad', shutOut, (names) => `the readiness gate of ${names} cannot be set: ${shutOut[0]?.gateError}`),
    named('bad', troubled, (names) => `pushes to ${names} fail`),
    counted('busy', starting, 'not Ready yet'),
    counted(
      'warn',
      active.filter(({ leftAlone }) => leftAlone),
      'left alone',
    ),
    counted(
      'busy',
      active.filter(({ queued }) => queued),
      'queued',
    ),
  ];
}

function failingClause(fleets: readonly FleetFacts[]): Clause {
  const failing = distinct(fleets, 'failing');
  return failing > 0 && ['bad', `requests to ${count(failing, 'route')} fail`];
}

function heldClause(fleets: readonly FleetFacts[]): Clause {
  const held = distinct(fleets, 'held');
  return held > 0 && ['warn', `${count(held, 'object')} held back`];
}

function clausesOf(fleet: FleetFacts): Clause[] {
  const { pushesHeld, isolating, provisioningFails } = fleet;
  return [
    servingClause(fleet),
    ...gatewayClauses([fleet]),
    heldClause([fleet]),
    provisioningFails && ['warn', 'provisioning fails'],
    isolating === 'isolating' && ['warn', 'searching for what Kong refuses'],
    pushesHeld !== undefined && ['bad', `no edit is pushed: ${pushesHeld}`],
  ];
}

const nameOf = ({ name, gateway }: FleetView): string => (gateway ? `fleet ${name}` : 'the shared fleet');

/** Each fleet numbers its own revisions and has a verdict of its own, so this only counts. */
function clausesOfMany(fleets: readonly FleetFacts[]): Clause[] {
  const total = (among: typeof activeIn): number => fleets.flatMap(among).length;
  const behind = total(inServiceIn) - total(upToDateIn);
  const tally = `${total(inServiceIn)} of ${count(total(activeIn), 'gateway')} in ${count(fleets.length, 'fleet')}`;
  const state =
    behind > 0
      ? `take traffic; a new revision has yet to reach ${behind} in full`
      : `${total(inServiceIn) === 1 ? 'is' : 'are'} up to date`;
  const which = (tone: Tone, words: string, test: (fleet: FleetFacts) => boolean): Clause => {
    const [first, ...others] = fleets.filter(test);
    return !!first && [tone, `${words} ${others.length > 0 ? `${others.length + 1} fleets` : nameOf(first)}`];
  };
  const isLoading = ({ compiling }: FleetView): boolean => compiling === 'loading';
  return [
    [worstOf(fleets.map(servingClause)), `${tally} ${state}`],
    ...gatewayClauses(fleets),
    which('busy', 'still loading for', isLoading),
    which('bad', 'no gateways in', (fleet) => activeIn(fleet).length === 0),
    which(
      'bad',
      'no gateway takes traffic in',
      (one) => !isLoading(one) && activeIn(one).length > 0 && inServiceIn(one).length === 0,
    ),
    heldClause(fleets),
    which('warn', 'provisioning fails for', ({ provisioningFails }) => provisioningFails),
    which('warn', 'searching for what Kong refuses in', ({ isolating }) => isolating === 'isolating'),
    which('bad', 'no edit is pushed to', ({ pushesHeld }) => pushesHeld !== undefined),
  ];
}

function leaderClause({ leadership: { state, leading, leader, error }, fleets }: CoreView): Clause {
  if (state === 'releasing' || state === 'stopped') return ['warn', 'this replica has stopped'];
  if (error !== undefined && leader) return ['warn', `the Lease cannot be ${leading ? 'renewed' : 'read'}: ${error}`];
  if (error !== undefined) return ['bad', `no replica leads, as far as this one can tell: ${error}`];
  if (leader) return false;
  // A replica claims the Lease only once it has loaded.
  return fleets[0]?.compiling === 'loading' ? ['busy', 'no replica leads yet'] : ['bad', 'no replica leads'];
}

function verdictOf(view: CoreView, fleets: readonly FleetFacts[]): Health {
  const { watches, leadership, pause } = view;
  const failing = watches.filter(({ error }) => error !== undefined).length;
  return joined([
    leaderClause(view),
    failingClause(fleets),
    !!pause && ['warn', `paused, with ${count(pause.heldEdits.length, 'edit')} waiting`],
    ...(fleets.length === 1 ? fleets.flatMap(clausesOf) : clausesOfMany(fleets)),
    failing > 0 && ['warn', `${failing} of ${watches.length} watches failing`],
    !leadership.leading &&
      !!leadership.leader && ['good', `this replica is on standby, and ${podOfReplica(leadership.leader)} leads`],
  ]);
}

function isInUse({ compiler }: Fleet): boolean {
  const entryPoints = [...compiler.store.all('Gateway').entries(), ...compiler.store.all('Ingress').entries()];
  return entryPoints.some(([, object]) => compiler.finding(keyOf(object)).verdict);
}

/** `view` is the core's. The `fleets` are in its order. */
export function healthOf(core: Core, view: CoreView): HealthReport & { readonly fleets: readonly HealthReport[] } {
  const all = core.fleets.map((fleet, place): FleetFacts => {
    const holds = holdsIn(fleet);
    return {
      ...(view.fleets[place] as FleetView),
      held: [...holds.keys()],
      failing: new RouteFailures(fleet, holds).keys(),
      provisioningFails: provisioningFailure(fleet) !== undefined,
    };
  });
  const [shared, ...dedicated] = all;
  // Where every Gateway has a fleet of its own, an empty shared one is no cause for alarm.
  const unused = dedicated.length > 0 && shared?.gateways.length === 0 && !core.fleets.slice(0, 1).some(isInUse);
  return {
    verdict: verdictOf(view, unused ? dedicated : all),
    held: distinct(all, 'held'),
    failing: distinct(all, 'failing'),
    fleets: all.map((fleet) => ({
      verdict: unused && fleet === shared ? UNUSED : joined([failingClause([fleet]), ...clausesOf(fleet)]),
      held: fleet.held.length,
      failing: fleet.failing.length,
    })),
  };
}
