import type { Core } from '../../machines/core.ts';
import type { Fleet } from '../../machines/fleet.ts';
import { keyOf } from '../../model/keys.ts';
import type { CoreView, FleetView, GatewayView } from '../../model/view.ts';
import { count } from '../../query/index.ts';
import type { Overview, Tone, Verdict } from '../api.ts';
import { firstOf } from './listing.ts';

type Clause = readonly [Tone, string];

const EDITS_LISTED = 100;
const UNUSED: Verdict = { tone: 'idle', text: 'No Gateway or Ingress uses it' };
const WORST_FIRST: readonly Tone[] = ['bad', 'warn', 'busy', 'good'];
const FAILING = new Set(['rejected', 'backoff', 'uncertain', 'incompatible']);

const worstOf = (clauses: readonly Clause[]): Tone =>
  WORST_FIRST.find((tone) => clauses.some(([other]) => other === tone)) ?? 'good';

function joined(clauses: readonly (Clause | false)[]): Verdict {
  const said = clauses.filter((clause) => clause !== false);
  return { tone: worstOf(said), text: said.map(([, text]) => text).join('; ') };
}

const activeIn = ({ gateways }: FleetView): GatewayView[] => gateways.filter(({ state }) => state !== 'terminating');

const upToDateIn = (fleet: FleetView): GatewayView[] =>
  activeIn(fleet).filter((one) => one.activity === 'serving' && one.runningRevision === fleet.revision);

function isFailing({ state, activity = '', takesTraffic, lastError }: GatewayView): boolean {
  return FAILING.has(activity) || (state === 'pending' && takesTraffic && lastError !== undefined);
}

function servingClause(fleet: FleetView): Clause {
  const [active, upToDate] = [activeIn(fleet), upToDateIn(fleet).length];
  const gateways = count(active.length, 'gateway');
  if (fleet.compiling === 'loading') return ['busy', 'Still loading from the cluster, so nothing is pushed yet'];
  if (active.length === 0) return ['bad', 'There are no gateways'];
  if (fleet.revision === undefined) return ['busy', `No revision is ready for the ${gateways}`];
  const tone = upToDate === active.length ? 'good' : active.some(isFailing) ? 'bad' : 'busy';
  return [tone, `${upToDate} of ${gateways} ${active.length === 1 ? 'serves' : 'serve'} revision ${fleet.revision}`];
}

/** Without it, every push would begin with what reads as an outage: "0 of 3 gateways serve". */
function earlierClause(fleets: readonly FleetView[]): Clause | false {
  const { length } = fleets.flatMap((fleet) =>
    activeIn(fleet).filter(
      ({ state, takesTraffic, runningRevision = Infinity }) =>
        state === 'ready' && takesTraffic && runningRevision < (fleet.revision ?? 0),
    ),
  );
  return length > 0 && ['busy', `${length} still ${length === 1 ? 'serves' : 'serve'} an earlier revision`];
}

function heldIn(fleets: readonly FleetView[]): number {
  return new Set(fleets.flatMap(({ holds }) => holds.map(({ key }) => key))).size;
}

function heldClause(fleets: readonly FleetView[]): Clause | false {
  const held = heldIn(fleets);
  return held > 0 && ['warn', `${count(held, 'object')} held back`];
}

function brakeClauses(fleets: readonly FleetView[]): (Clause | false)[] {
  const active = fleets.flatMap(activeIn);
  const alone = active.filter(({ leftAlone }) => leftAlone).length;
  const queued = active.filter((one) => one.queued).length;
  return [alone > 0 && ['warn', `${alone} left alone`], queued > 0 && ['busy', `${queued} queued`]];
}

function clausesOf(fleet: FleetView): (Clause | false)[] {
  const { pushesHeld, isolating } = fleet;
  return [
    servingClause(fleet),
    earlierClause([fleet]),
    ...brakeClauses([fleet]),
    heldClause([fleet]),
    isolating === 'isolating' && ['warn', 'searching for what Kong refuses'],
    pushesHeld !== undefined && ['bad', `no edit is pushed: ${pushesHeld}`],
  ];
}

const nameOf = ({ name, gateway }: FleetView): string => (gateway ? `fleet ${name}` : 'the shared fleet');

/** Each fleet numbers its own revisions and has a verdict of its own, so this only counts. */
function clausesOfMany(fleets: readonly FleetView[]): (Clause | false)[] {
  const [upToDate, active] = [fleets.flatMap(upToDateIn).length, fleets.flatMap(activeIn).length];
  const tally = `${upToDate} of ${count(active, 'gateway')} in ${count(fleets.length, 'fleet')} are up to date`;
  const which = (tone: Tone, words: string, test: (fleet: FleetView) => boolean): Clause | false => {
    const [first, ...others] = fleets.filter(test);
    return !!first && [tone, `${words} ${others.length > 0 ? `${others.length + 1} fleets` : nameOf(first)}`];
  };
  return [
    [worstOf(fleets.map(servingClause)), tally],
    earlierClause(fleets),
    ...brakeClauses(fleets),
    which('busy', 'still loading for', ({ compiling }) => compiling === 'loading'),
    which('bad', 'no gateways in', (fleet) => activeIn(fleet).length === 0),
    heldClause(fleets),
    which('warn', 'searching for what Kong refuses in', ({ isolating }) => isolating === 'isolating'),
    which('bad', 'no edit is pushed to', ({ pushesHeld }) => pushesHeld !== undefined),
  ];
}

function verdictOf({ fleets, watches, leadership, pause }: CoreView): Verdict {
  const failing = watches.filter(({ error }) => error !== undefined).length;
  return joined([
    !!pause && ['warn', `Paused, with ${count(pause.heldEdits.length, 'edit')} waiting`],
    ...(fleets.length === 1 ? fleets.flatMap(clausesOf) : clausesOfMany(fleets)),
    failing > 0 && ['warn', `${failing} of ${watches.length} watches failing`],
    !leadership.leading && ['good', 'this replica is on standby'],
  ]);
}

function isInUse({ compiler }: Fleet): boolean {
  const entryPoints = [...compiler.store.all('Gateway').entries(), ...compiler.store.all('Ingress').entries()];
  return entryPoints.some(([, object]) => compiler.finding(keyOf(object)).verdict);
}

export function overviewOf(core: Core, at: number): Overview {
  const view = core.view();
  const [shared, ...dedicated] = view.fleets;
  // Where every Gateway has a fleet of its own, an empty shared one is no cause for alarm.
  const unused = dedicated.length > 0 && shared?.gateways.length === 0 && !core.fleets.slice(0, 1).some(isInUse);
  const fleets = view.fleets.map((fleet) => {
    const { holds, ...rest } = fleet;
    return { verdict: unused && fleet === shared ? UNUSED : joined(clausesOf(fleet)), ...rest, held: holds.length };
  });
  const verdict = verdictOf({ ...view, fleets: unused ? dedicated : view.fleets });
  const pause = view.pause && { ...view.pause, heldEdits: firstOf(view.pause.heldEdits, EDITS_LISTED) };
  return { verdict, ...view, at, held: heldIn(view.fleets), pause, fleets };
}
