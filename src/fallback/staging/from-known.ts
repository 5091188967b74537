import { dequal } from 'dequal/lite';
import type { Entity, Fragment, Plan } from '../../model/plan.ts';
import type { Build } from '../../model/revision.ts';
import { differences, lookUp, withChanges } from '../../model/table.ts';
import type { Difference } from '../../model/table.ts';
import { liveRoutes, matchesOf, mayOverlap, Outline, textField } from './outline.ts';
import { PARKING_KEY, parkingLot, pruned, twinOf, withParked } from './rewrite.ts';
import { lessSheltered } from './shelter.ts';
import { reclaimedNames, vacate } from './stand-ins.ts';
import type { Reclaimed } from './stand-ins.ts';
import { waysOf } from './ways.ts';
import type { Way } from './ways.ts';

/** Its plan is the wanted one itself when one push will do. */
export type Step = Pick<Build, 'plan' | 'withheld' | 'judgedInFull'>;

/** What a route needs before it may be switched on. */
type Need = 'nothing' | 'loading' | 'other-ids';

interface Move {
  readonly served: Plan;
  /** The changed fragments as the node has them, and as they are wanted. All else is the same on both sides. */
  readonly had: Outline;
  readonly will: Outline;
  readonly newGlobalGuard: boolean;
  readonly reclaimed: Reclaimed;
}

/**
 * The next push on the way from `served` to `wanted`.
 *
 * A Kong worker reloads in parts, and serves requests in between. Except under the `traditional` flavor it edits its
 * live router route by route, and only then swaps plugins and upstreams. Under every flavor the old router can outlive
 * the upstreams it names. So plugins and upstreams arrive one push before the routes that need them, and upstreams
 * leave one push after. Likewise a route arrives one push after the guarded one that shelters it, and leaves one before.
 */
export function stepFromKnown(served: Plan, wanted: Plan): Step {
  const changes = differences(served.config, wanted.config, dequal);
  const had = new Outline(changes.map(({ before }) => before));
  const will = new Outline(changes.map(({ after }) => after));
  const newGlobalGuard = will.pluginsOn().some(({ guard, body }) => guard && !had.has(body.id));
  const reclaimed = reclaimedNames(changes, will);
  const vacated = vacate(changes, reclaimed);
  if (vacated.length > 0)
    return {
      plan: { ...served, config: withChanges(served.config, vacated) },
      withheld: changes.map(({ key }) => key),
    };
  const move = { served, had, will, newGlobalGuard, reclaimed };

  const staged = new Map<string, Fragment>();
  const withheld: string[] = [];
  for (const { key, before, after } of wanted.profile.flavor === 'traditional' ? [] : changes) {
    const step = stage(move, before, after);
    if (step) staged.set(key, step.fragment);
    if (step?.withheld) withheld.push(key);
  }

  const calledFor = stillCalledFor(changes, had);
  const kept = new Outline(calledFor);
  const gone = (id: string): boolean => had.has(id) && !will.has(id) && !kept.has(id) && !isParkingLot(served, id);
  // A shared service may have plugins for consumers that go.
  const leftovers = calledFor.map((left) => pruned(left, () => false, gone));
  for (const [key, fragment] of staged) {
    const own = new Outline([lookUp(wanted.config, key)]);
    const nowAnothers = ({ body }: Entity): boolean => will.has(body.id) && !own.has(body.id);
    staged.set(key, pruned(fragment, nowAnothers, gone));
  }
  const owner = [...staged.values()].flatMap(({ entities }) => entities)[0]?.owner;
  if (owner) staged.set(PARKING_KEY, parkingLot(owner));

  const config = withChanges(wanted.config, [...staged, ...leftovers.map((left) => [left.key, left] as const)]);
  const targets = withChanges(
    wanted.targets,
    leftovers.map(({ key }) => [key, lookUp(served.targets, key)] as const),
  );
  return { plan: config === wanted.config ? wanted : { ...wanted, config, targets }, withheld };
}

/** What one fragment is on the way, unless it can go straight there. */
function stage(
  move: Move,
  before: Fragment | undefined,
  after: Fragment | undefined,
): { readonly fragment: Fragment; readonly withheld: boolean } | undefined {
  const leavingLast = before && lessSheltered(before, after);
  if (!after) return leavingLast && { fragment: leavingLast, withheld: true };

  const need = needOf(move, before, after);
  const coming = need === 'other-ids' ? twinOf(after) : after;
  const ready = (coming === after ? need : needOf(move, before, coming)) === 'nothing';
  if (!ready || leavingLast) return { fragment: withParked(leavingLast ?? before, coming), withheld: true };

  const comingFirst = lessSheltered(coming, before);
  const withheld = comingFirst !== undefined;
  if (coming !== after) return { fragment: withParked(comingFirst ?? coming, after), withheld };
  return comingFirst && { fragment: comingFirst, withheld };
}

function isParkingLot(plan: Plan, id: string): boolean {
  return lookUp(plan.config, PARKING_KEY)?.entities[0]?.body.id === id;
}

function needOf(move: Move, before: Fragment | undefined, after: Fragment): Need {
  if (handsOver(before, after)) return 'other-ids';
  const own = new Outline([after]);
  const serving = new Map(liveRoutes(before).map((route) => [route.body.id, route]));
  const needs = liveRoutes(after).map((route): Need => {
    const old = serving.get(route.body.id);
    const had = old ? matchesOf(old) : [];
    const sameMatch = matchesOf(route).every((match) => had.includes(match));
    const service = textField(route, 'service');
    if (!service || (old && isClosed(old, move.had))) return 'nothing';
    const host = own.hostOf(route) ?? move.will.hostOf(route);
    if (sameMatch && old && textField(old, 'service') === service && move.had.hostOf(old) === host) return 'nothing';

    const wantedOn = (id: string): readonly Entity[] => (own.has(id) ? own : move.will).pluginsOn(id);
    const unready = [route.body.id, service].filter(
      (id) => !dequal(bodies(move.had.pluginsOn(id)), bodies(wantedOn(id))),
    );
    if (unready.some((id) => own.has(id) && move.had.isLive(id))) return 'other-ids';
    if (unready.length > 0 || move.newGlobalGuard || move.reclaimed.has(host)) return 'loading';
    const newUpstream = move.will.hasUpstream(host) && !move.had.hasUpstream(host);
    return newUpstream && (old || takesLiveTraffic(move.served, route)) ? 'loading' : 'nothing';
  });
  return needs.includes('other-ids') ? 'other-ids' : needs.includes('loading') ? 'loading' : 'nothing';
}

/**
 * Whether a route that stays gives up requests that another one begins to take. The router would have none for them
 * between the two edits. A route that goes altogether is no such case, since Kong removes those last.
 */
function handsOver(before: Fragment | undefined, after: Fragment): boolean {
  if (!before) return false;
  const [were, are] = [waysOf(before), waysOf(after)];
  const placeOf = ({ route, match }: Way): string => `${route.body.id} ${match}`;
  const [had, has] = [new Set(were.map(placeOf)), new Set(are.map(placeOf))];
  const staying = new Set(are.map(({ route }) => route.body.id));
  const lost = were.filter((way) => staying.has(way.route.body.id) && !has.has(placeOf(way)));
  const gained = are.filter((way) => !had.has(placeOf(way)));
  return lost.some((old) =>
    gained.some((way) => way.route.body.id !== old.route.body.id && mayOverlap(way.reach, old.reach)),
  );
}

/** Until the plugins are swapped such a route goes on answering 500, whatever its service. */
function isClosed(route: Entity, outline: Outline): boolean {
  const terminates = ({ owner, body }: Entity): boolean =>
    owner === route.owner && body['name'] === 'request-termination';
  return textField(route, 'service') === undefined && outline.pluginsOn(route.body.id).some(terminates);
}

function bodies(entities: readonly Entity[]): unknown[] {
  return entities.map(({ body }) => body);
}

function takesLiveTraffic(served: Plan, route: Entity): boolean {
  return served.config.some((shard) =>
    shard.some((fragment) => liveRoutes(fragment).some(({ reach }) => mayOverlap(reach, route.reach))),
  );
}

/** The shared services, upstreams and client certificates that are no longer wanted, but that a serving route needs. */
function stillCalledFor(changes: readonly Difference<Fragment>[], had: Outline): Fragment[] {
  const routes = changes.flatMap(({ before }) => liveRoutes(before));
  const ids = new Set(routes.flatMap((route) => [textField(route, 'service'), had.clientCertificateOf(route)]));
  const hosts = new Set(routes.map((route) => had.hostOf(route)));
  const calledFor = (entity: Entity): boolean =>
    entity.section === 'upstreams' ? hosts.has(textField(entity, 'name')) : ids.has(entity.body.id);
  return changes.flatMap(({ before, after }) => {
    const shared = before && !after && !before.entities.some(({ section }) => section === 'routes');
    return shared && before.entities.some(calledFor) ? [before] : [];
  });
}
