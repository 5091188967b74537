import { dequal } from 'dequal/lite';
import { groupBy } from '../../model/group.ts';
import { objectOf } from '../../model/plan.ts';
import type { Entity } from '../../model/plan.ts';
import { matchesOf } from '../../model/route-match.ts';
import type { Draft } from './assemble.ts';
import { hasParts, isShutCopy, parked, partsOf, shutCopiesOf, twinOf, withGlobals } from './copies.ts';
import { dependencies, MatchSet, overlapping } from './order.ts';
import { effectOf, guardsOf, samePlugins, typeOf } from './outline.ts';
import type { Outline, Route } from './outline.ts';

const objectsIn = (side: Outline): Set<string> => new Set(side.all('routes').map(objectOf));
const hostOf = ({ service }: Route): unknown => service?.body['host'];
const sameMatch = (a: Route, b: Route): boolean => dequal(matchesOf(a.entity.body), matchesOf(b.entity.body));
const sameService = (a: Route, b: Route): boolean => a.service?.body.id === b.service?.body.id;

/** Kong swaps all plugins at once, so a route that takes the same requests to the same place needs no planning. */
function staysPut(a: Route, b: Route | undefined): boolean {
  return b !== undefined && sameMatch(a, b) && sameService(a, b) && hostOf(a) === hostOf(b);
}

/**
 * Plans the way from the configuration that a node has to the wanted one, over all routes together.
 *
 * A Kong worker serves requests while it reloads. It adds and edits routes one by one, then removes routes one by one,
 * then swaps plugins, then upstreams. So first the node gets the plugins and upstreams of new routes, then those routes,
 * each after the ones that it depends on. Only then does the old configuration go, in the reverse order.
 */
export class Planner {
  readonly #had: Outline;
  readonly #wanted: Outline;
  /** The routes that differ, as the node has them and as they are wanted. A change of global guards changes all. */
  readonly #outgoing: readonly Route[];
  readonly #incoming: readonly Route[];

  constructor(had: Outline, wanted: Outline) {
    const sameGlobals = samePlugins(had.globalGuards, wanted.globalGuards);
    const changed = (side: Outline, other: Outline): Route[] =>
      [...side.routes.values()].filter((route) => !sameGlobals || !dequal(route, other.routes.get(route.id)));
    [this.#had, this.#wanted] = [had, wanted];
    [this.#outgoing, this.#incoming] = [changed(had, wanted), changed(wanted, had)];
  }

  /** The pushes that could come next, the one that disturbs traffic least first. */
  *drafts(): Generator<Draft> {
    const shut = this.#shutCopies();
    const isShut = shut.length > 0 && shut.every(({ id }) => this.#had.routes.has(id));
    // The traditional flavor swaps its router whole, together with the plugins.
    if (!isShut && this.#wanted.plan.profile.flavor !== 'traditional') {
      const [patient, goals] = [this.#goals({ keepTiedTwins: true }), this.#goals()];
      if (patient.some(({ id }, index) => id !== goals[index]?.id)) yield this.#next(patient);
      yield this.#next(goals);
      yield this.#next(goals, { keepOld: true });
    }
    if (!isShut) yield this.#withWanted([]);
    yield isShut || shut.length === 0 ? this.#withWanted(shut, shut) : this.#withOld(shut);
  }

  /** The next push on a way that fails no request. With `keepOld`, the routes that stay get their plugins before any goes. */
  #next(goals: readonly Route[], { keepOld = false } = {}): Draft {
    const moving = goals.filter((route) => !staysPut(route, this.#had.routes.get(route.id)));
    const present = new MatchSet(this.#had.routes.values());
    const { waiting, added, stuck } = this.#sort(moving, present);
    if (waiting.length === 0) return this.#switchTo(goals, keepOld);
    // Routes with several paths can depend on each other. Their paths then come one by one.
    const isNew = ({ entity }: Route): boolean => !matchesOf(entity.body).every((match) => present.has(match));
    const parts = stuck ? waiting.flatMap(partsOf).filter(isNew) : [];
    return this.#withOld([
      ...added,
      ...(stuck ? this.#sort(parts, present).added : []),
      ...[...moving, ...parts].map(parked),
      ...moving,
    ]);
  }

  /** Which routes have to wait, and which others can be added beside the old ones now. */
  #sort(routes: readonly Route[], present: MatchSet): { waiting: Route[]; added: Route[]; stuck: boolean } {
    const live = objectsIn(this.#had);
    const unloaded = this.#unloaded(routes);
    const blocked = [...dependencies(routes, this.#wanted, present, live)].map(({ lower }) => lower);
    const waiting = new Set([...unloaded, ...blocked]);
    const added = routes.filter((route) => !waiting.has(route) && !this.#had.routes.has(route.id));
    return { waiting: [...waiting], added, stuck: added.length + unloaded.size === 0 };
  }

  /** For the way that is always safe: shut every match that moves, and then change everything behind these copies. */
  #shutCopies(): Route[] {
    return [
      ...this.#outgoing.filter((route) => !isShutCopy(route) && !staysPut(route, this.#wanted.routes.get(route.id))),
      ...this.#incoming.filter((route) => !staysPut(route, this.#had.routes.get(route.id))),
    ].flatMap(shutCopiesOf);
  }

  /** The incoming routes, each under ids that it can have without changing what a route in the router does. */
  #goals({ keepTiedTwins = false } = {}): Route[] {
    const had = this.#had.routes;
    const changed = [...this.#outgoing, ...this.#incoming];
    let crowded: Set<Route> | undefined;
    const areAlone = (...routes: Route[]): boolean =>
      !routes.some((one) => (crowded ??= overlapping(changed, changed)).has(one));
    const users = groupBy(this.#outgoing, ({ service }) => service?.body.id);
    const keepsService = (old: Route, route = this.#wanted.routes.get(old.id)): boolean =>
      route !== undefined && sameMatch(old, route) && sameService(old, route);
    const losesUsers = new Set([...users].flatMap(([id, all]) => (all.every((old) => keepsService(old)) ? [] : [id])));

    const fitsRouteId = (route: Route, wanted: Route, old = had.get(route.id)): boolean => {
      if (!old || staysPut(route, old) || (!route.service && sameMatch(route, old))) return true;
      // Kong splits a route with several paths into parts, and edits those one by one.
      const whole = ![old, route].some(hasParts);
      return samePlugins(old.plugins, route.plugins) && (sameMatch(route, old) || (whole && areAlone(old, wanted)));
    };
    const fitsServiceId = (route: Route, old = had.get(route.id)): boolean => {
      const [user] = (route.service && users.get(route.service.body.id)) ?? [];
      if (!user) return true;
      const same = [hostOf(user) === hostOf(route), samePlugins(user.servicePlugins, route.servicePlugins)];
      const stays = old !== undefined && keepsService(old, route) && !losesUsers.has(route.service?.body.id);
      return stays ? same.some(Boolean) : same.every(Boolean);
    };

    const loaded = new Map(this.#had.globalGuards.map((guard) => [typeOf(guard), effectOf(guard)]));
    const edited = this.#wanted.globalGuards.filter(
      (one) => (loaded.get(typeOf(one)) ?? effectOf(one)) !== effectOf(one),
    );
    return this.#incoming.map((wanted) => {
      let route = staysPut(wanted, had.get(wanted.id)) ? wanted : withGlobals(wanted, edited);
      while (!fitsRouteId(route, wanted) || !fitsServiceId(route) || (keepTiedTwins && this.#hasTiedTwin(route)))
        route = twinOf(route);
      return route;
    });
  }

  /** Kong names a route's parts by hashing its id, so a twin can win a tie with an old route that the original would lose. */
  #hasTiedTwin(route: Route): boolean {
    const ranks = new Set(matchesOf(route.entity.body).flatMap(({ part, rank }) => (part ? rank : [])));
    const twin = ranks.size > 0 && this.#had.routes.get(twinOf(route).id);
    if (!twin) return false;
    const tied = this.#outgoing.filter(({ entity }) => matchesOf(entity.body).some(({ rank }) => ranks.has(rank)));
    return overlapping([twin], tied).size > 0;
  }

  /** Those whose plugins the node lacks, or whose upstream it lacks while other routes serve their requests. */
  #unloaded(routes: readonly Route[]): Set<Route> {
    const had = this.#had;
    const newUpstreams = new Set<unknown>(this.#wanted.all('upstreams').map(({ body }) => body['name']));
    for (const { body } of had.all('upstreams')) newUpstreams.delete(body['name']);
    const withNewUpstream = routes.filter((route) => newUpstreams.has(hostOf(route)));
    const lacksGlobals = this.#newGlobals().some(({ guard, body }) => guard && !body['consumer']);
    const lacksPlugins = ({ id, plugins, service, servicePlugins }: Route): boolean =>
      service !== undefined &&
      (lacksGlobals ||
        !samePlugins(had.pluginsOn(id), plugins) ||
        !samePlugins(had.pluginsOn(service.body.id), servicePlugins));
    return new Set([
      ...routes.filter(lacksPlugins),
      ...withNewUpstream.filter(({ id }) => had.routes.has(id)),
      ...overlapping(withNewUpstream, had.routes.values()),
    ]);
  }

  /** All wanted routes are live. An old route stays for as long as another old one depends on it. */
  #switchTo(goals: readonly Route[], keepOld: boolean): Draft {
    const goal = new Map(goals.map((route) => [route.id, route]));
    const isDone = (old: Route, route = goal.get(old.id)): boolean =>
      route !== undefined && staysPut(old, route) && dequal(guardsOf(old, this.#had), guardsOf(route, this.#wanted));
    const undone = this.#outgoing.filter((old) => !isDone(old) && !this.#hasLiveParts(old));
    const incoming = new Set(this.#incoming);
    const present = new MatchSet([
      ...goals,
      ...[...this.#wanted.routes.values()].filter((route) => !incoming.has(route)),
    ]);
    const pairs = dependencies(undone, this.#had, present, objectsIn(this.#wanted));
    const needed = new Set(keepOld ? undone.filter(({ id }) => !goal.has(id)) : [...pairs].map(({ higher }) => higher));
    const staying = new Set(this.#wanted.globalGuards.map(effectOf));
    const leaving = this.#had.globalGuards.filter((guard) => !staying.has(effectOf(guard)));
    const kept = [...needed].map((route) => withGlobals(route, leaving));
    // Old routes with several paths can depend on each other. Their paths then go one by one.
    const parts = needed.size === undone.length ? kept.filter(hasParts).flatMap(partsOf) : [];
    const isLoaded = parts.every(({ id, plugins }) => samePlugins(this.#had.pluginsOn(id), plugins));
    const later = this.#incoming.filter(({ id }) => !goal.has(id));
    return this.#withWanted([...goals, ...kept, ...(isLoaded ? parts : parts.map(parked)), ...later.map(parked)], kept);
  }

  #hasLiveParts(route: Route): boolean {
    return hasParts(route) && partsOf(route).every(({ id }) => this.#had.routes.has(id));
  }

  /** The wanted configuration, except where `routes` take its ids. */
  #withWanted(routes: readonly Route[], lagging: readonly Route[] = []): Draft {
    return { routes, globals: this.#wanted.pluginsOn(undefined), outgoing: this.#outgoing, lagging };
  }

  /** What the node serves, untouched, and `routes` where their ids are free. */
  #withOld(routes: readonly Route[]): Draft {
    const added = this.#newGlobals();
    const replaced = new Set(added.map(typeOf));
    return {
      routes: [...this.#had.routes.values(), ...routes, ...this.#incoming.map(parked)],
      globals: [...this.#had.pluginsOn(undefined).filter((plugin) => !replaced.has(typeOf(plugin))), ...added],
      outgoing: this.#outgoing,
      lagging: [...this.#outgoing, ...this.#incoming],
    };
  }

  #newGlobals(): Entity[] {
    const running = (side: Outline): Entity[] =>
      side.pluginsOn(undefined).filter(({ body }) => body['enabled'] !== false);
    const loaded = new Set(running(this.#had).map(typeOf));
    return running(this.#wanted).filter((plugin) => !loaded.has(typeOf(plugin)));
  }
}
