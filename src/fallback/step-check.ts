import { dequal } from 'dequal/lite';
import { digestOf } from '../model/digest.ts';
import { groupBy } from '../model/group.ts';
import { compareText } from '../model/order.ts';
import type { Entity, EntityBody, Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import type { Match } from '../model/route-match.ts';
import { routerIdOf } from '../model/router-id.ts';
import { differences } from '../model/table.ts';

// A second opinion on each push. It imports nothing from the planner, and checks requests, where the planner works on routes.

/** A match of a route that is in the router. */
interface Entry extends Match {
  readonly route: EntityBody;
  /** Equal for entries that take the same of a host's and path's requests, at the same place in the order. */
  readonly key: string;
}

/** An entry and the guards that run on it. It has none if it refuses its requests, which is as safe as having all. */
interface Answer extends Entry {
  readonly guards: ReadonlySet<string> | undefined;
}

/** The versions that one route may be in at some stage of a reload. An empty one means that it is absent. */
type Versions = readonly (readonly Answer[])[];

/** Which entry of one side wins a request. None means that it gets 404. */
type Outcome = readonly [side: readonly Answer[], winner: Answer | undefined];

/** A host pattern and a path, standing for the requests that no narrower pattern or longer path takes. */
type Request = Pick<Match, 'host' | 'path' | 'exact'>;

class PathIndex<T extends Match> {
  readonly all: readonly T[];
  readonly #byPath: ReadonlyMap<string, readonly T[]>;
  readonly #lengths: readonly number[];

  constructor(all: readonly T[]) {
    this.all = all;
    this.#byPath = groupBy(all, ({ path }) => path);
    this.#lengths = [...new Set(all.map(({ path }) => path.length))];
  }

  /** Those whose path starts this one. */
  above(path: string): T[] {
    return this.#lengths.flatMap((length) => (length <= path.length && this.#byPath.get(path.slice(0, length))) || []);
  }
}

class Config {
  readonly routes: ReadonlyMap<string, EntityBody>;
  readonly consumers: ReadonlySet<unknown>;
  readonly #plugins: ReadonlyMap<unknown, readonly Entity[]>;
  readonly #byHost: ReadonlyMap<string, readonly EntityBody[]>;
  readonly #byPath = new Map<string, PathIndex<Entry>>();
  readonly #effects = new Map<EntityBody, string>();

  constructor({ config }: Plan) {
    const entities = config.flat().flatMap((fragment) => fragment.entities);
    const sections = groupBy(entities, ({ section }) => section);
    const bodies = (section: Entity['section']): EntityBody[] => (sections.get(section) ?? []).map(({ body }) => body);
    const disabled = new Set<unknown>(bodies('services').flatMap(({ id, enabled }) => (enabled === false ? id : [])));
    const routes = bodies('routes').filter(({ service }) => !disabled.has(service));
    const hosts = groupBy(
      routes.flatMap((route) =>
        [...new Set(matchesOf(route).map(({ host }) => host))].map((host) => ({ host, route })),
      ),
      ({ host }) => host,
    );
    const enabled = (sections.get('plugins') ?? []).filter(({ body }) => body['enabled'] !== false);
    this.routes = new Map(routes.map((route) => [route.id, route]));
    this.consumers = new Set(bodies('consumers').map(({ id }) => id));
    this.#plugins = groupBy(enabled, ({ body }) => body['route'] ?? body['service'] ?? body['consumer']);
    this.#byHost = new Map([...hosts].map(([host, pairs]) => [host, pairs.map(({ route }) => route)]));
  }

  get hosts(): string[] {
    return [...this.#byHost.keys()];
  }

  entriesOn(pattern: string): PathIndex<Entry> {
    let entries = this.#byPath.get(pattern);
    if (!entries) {
      const all = (this.#byHost.get(pattern) ?? []).flatMap((route) =>
        matchesOf(route).flatMap((match) =>
          match.host === pattern
            ? { ...match, route, key: digestOf([route.id, match.part, match.rank, match.conditions]) }
            : [],
        ),
      );
      this.#byPath.set(pattern, (entries = new PathIndex(all)));
    }
    return entries;
  }

  /** The entries that may match, best first. */
  entriesFor({ host, path, exact }: Request): Entry[] {
    return patternsOf(host)
      .flatMap((pattern) => this.entriesOn(pattern).above(path))
      .filter((entry) => !entry.exact || (exact && entry.path === path))
      .sort(byPrecedence);
  }

  /** Of each type of plugin the most specific runs. A guard on a consumer that is gone has nobody to stop. */
  guardsOn({ id, service }: EntityBody, consumers: ReadonlySet<unknown>): Set<string> | undefined {
    if (!service) return undefined;
    const plugins = [undefined, service, id].flatMap((scope) => this.#plugins.get(scope) ?? []);
    const running = new Map(plugins.map((one) => [JSON.stringify([one.body['name'], one.body['consumer']]), one]));
    const guards = [...running.values()].flatMap(({ guard, body }) => (guard ? [body] : []));
    const inForce = guards.filter(({ consumer }) => !consumer || consumers.has(consumer));
    return new Set(inForce.map((body) => this.#effectOf(body)));
  }

  #effectOf(body: EntityBody): string {
    const { name, consumer, config, protocols } = body;
    const effect = this.#effects.get(body) ?? digestOf([name, consumer, config, protocols]);
    this.#effects.set(body, effect);
    return effect;
  }
}

/** The host patterns that take this one's requests. */
function patternsOf(host: string): string[] {
  const labels = host.split('.');
  return [...new Set([host, ...labels.slice(1).map((_, i) => ['*', ...labels.slice(i + 1)].join('.')), ''])];
}

function byPrecedence(a: Entry, b: Entry): number {
  return b.rank - a.rank || compareText(routerIdOf(b.route.id, b), routerIdOf(a.route.id, a));
}

/**
 * Whether every request, in every state that a worker can be in from `served` up to and including `step`, is refused, or
 * meets the guards that `served` gives it, or meets those that `wanted` gives it.
 */
export function isSafeStep(served: Plan, step: Plan, wanted: Plan): boolean {
  // This flavor swaps its router and plugins whole, so a worker is in no state between.
  const isAtomic = step.profile.flavor === 'traditional';
  if (isAtomic && step === wanted) return true;
  const [before, after] = [new Config(served), new Config(step)];
  const goal = step === wanted ? after : new Config(wanted);

  const known = new Map([before, after, goal].map((config) => [config, new Map<Entry, Answer>()]));
  function answerOf(entry: Entry, plugins: Config): Answer {
    const answer = known.get(plugins)?.get(entry) ?? {
      ...entry,
      guards: plugins.guardsOn(entry.route, after.consumers),
    };
    known.get(plugins)?.set(entry, answer);
    return answer;
  }

  return requestsAtStake(served, step, [before, after, goal]).every((request) => {
    const answers = (router: Config, plugins: Config): Answer[] =>
      router.entriesFor(request).map((entry) => answerOf(entry, plugins));
    const [old, loading, loaded] = [answers(before, before), answers(after, before), answers(after, after)];
    const byRoute = (all: Answer[]): Map<string, Answer[]> => groupBy(all, ({ route }) => route.id);
    const [olds, news] = [byRoute(old), byRoute(loading)];

    const adding: Versions[] = [];
    const removing: Versions[] = [];
    for (const id of new Set([...olds.keys(), ...news.keys()])) {
      const [was, is] = [olds.get(id) ?? [], news.get(id) ?? []];
      const removed = !after.routes.has(id);
      adding.push(
        removed ? [was] : [was, is, ...(isEditedInParts(before.routes.get(id), after.routes.get(id)) ? [[]] : [])],
      );
      removing.push(removed ? [was, []] : [is]);
    }
    const swapped = [...byRoute(loaded).values()].map((version) => [version]);
    const stages = isAtomic ? [swapped] : [adding, removing, swapped];
    const sides = [old, answers(goal, goal)] as const;
    return stages.every((router) => {
      const all = router.flat(2);
      const plainlySafe = sides.map((side) => asOn(side, router));
      return all.every((answer) => plainlySafe.some((test) => test(answer)) || !opens(answer, router, sides));
    });
  });
}

/** Kong splits a route by its paths, and numbers the parts. */
function isEditedInParts(was: EntityBody | undefined, is: EntityBody | undefined): boolean {
  const lists = [was?.['paths'], is?.['paths']];
  return !dequal(lists[0], lists[1]) && lists.some((paths) => Array.isArray(paths) && paths.length > 1);
}

/** Whether a side's `winner` would stop a request that `answer` lets through. */
function asksMore(winner: Answer | undefined, { guards }: Answer): boolean {
  return guards !== undefined && (!winner?.guards || [...winner.guards].some((guard) => !guards.has(guard)));
}

/**
 * A fast path that avoids `opens`. An answer is safe if one side has it too, and that side's higher entries with more
 * guards stay in the router throughout.
 */
function asOn(side: readonly Answer[], router: readonly Versions[]): (answer: Answer) => boolean {
  const steady = new Set<string>();
  for (const [first = [], ...others] of router) {
    const keys = others.map((version) => new Set(version.map(({ key }) => key)));
    for (const { key } of first) if (keys.every((version) => version.has(key))) steady.add(key);
  }
  const mayWin = new Map<string, readonly Answer[]>();
  let unsteady: readonly Answer[] = [];
  for (const entry of side) {
    if (!mayWin.has(entry.key)) mayWin.set(entry.key, [...unsteady, entry]);
    const isNew = !steady.has(entry.key) && !unsteady.some((other) => !asksMore(entry, other));
    if (isNew) unsteady = [...unsteady, entry];
  }
  return (answer) => mayWin.get(answer.key)?.every((winner) => !asksMore(winner, answer)) ?? false;
}

/** Whether `answer` can win a request for which both sides ask more than it does. */
function opens(answer: Answer, router: readonly Versions[], sides: readonly [Answer[], Answer[]]): boolean {
  if (!answer.guards) return false;
  /** A request that meets these entries' conditions and no others has the fewest rivals, so it is the one to try. */
  const happens = (...outcomes: readonly Outcome[]): boolean => {
    const applies = appliesWith(answer, ...outcomes.flatMap(([, winner]) => winner ?? []));
    const beats = (other: Entry): boolean =>
      other.route.id !== answer.route.id && byPrecedence(other, answer) < 0 && applies(other);
    return (
      outcomes.every(([side, winner]) => side.find(applies) === winner) &&
      !router.some((versions) => versions.every((version) => version.some(beats)))
    );
  };
  /** Nothing wins that ranks below an entry which matches all that `answer` does. */
  const demandsOf = (side: Answer[]): Outcome[] => {
    const last = side.findIndex(appliesWith(answer));
    return (last < 0 ? [...side, undefined] : side.slice(0, last + 1))
      .filter((winner) => asksMore(winner, answer))
      .map((winner) => [side, winner]);
  };
  if (!happens()) return false;
  const [old = [], wanted = []] = sides.map(demandsOf);
  const possible = old.length > 0 ? wanted.filter((outcome) => happens(outcome)) : [];
  return possible.length > 0 && old.some((one) => happens(one) && possible.some((other) => happens(one, other)));
}

/** Whether an entry matches a request that meets the conditions of these, and no others. */
function appliesWith(...entries: readonly Entry[]): (entry: Entry) => boolean {
  const holding = new Set(entries.flatMap(({ conditions }) => conditions));
  return ({ conditions }) => conditions.every((condition) => holding.has(condition));
}

/** One request for each host pattern and path, of any side, that a route which the step touches may match. */
function requestsAtStake(served: Plan, step: Plan, configs: readonly [Config, Config, Config]): Request[] {
  const touched = new Set<unknown>();
  for (const { before, after } of differences(served.config, step.config, dequal)) {
    for (const { section, body } of [...(before?.entities ?? []), ...(after?.entities ?? [])])
      touched.add(section === 'plugins' ? (body['route'] ?? body['service'] ?? body['consumer'] ?? 'all') : body.id);
  }
  const routes = [...configs[0].routes.values(), ...configs[1].routes.values()];
  const changed = routes.filter(({ id, service }) => ['all', id, service].some((scope) => touched.has(scope)));
  const byHost = groupBy(changed.flatMap(matchesOf), ({ host }) => host);
  const changedPaths = new Map([...byHost].map(([host, matches]) => [host, new PathIndex(matches)]));
  const highest = new Map<string, number>();
  function highestRank(pattern: string): number {
    const ranks = (config: Config): number[] => config.entriesOn(pattern).all.map(({ rank }) => rank);
    const rank = highest.get(pattern) ?? configs.flatMap(ranks).reduce((a, b) => Math.max(a, b), -Infinity);
    highest.set(pattern, rank);
    return rank;
  }
  /** Then one of the host's own routes wins throughout, or the request fares as one for a broader pattern does. */
  function staysAhead(host: string, broader: readonly string[]): boolean {
    const [own = [], , wanted = []] = configs.map((config) => config.entriesOn(host).all);
    const top = Math.max(...broader.map(highestRank));
    return !changedPaths.has(host) && own.every(({ rank }) => rank > top) && dequal(own, wanted);
  }

  return [...new Set(configs.flatMap(({ hosts }) => hosts))].flatMap((host) => {
    const patterns = patternsOf(host);
    const roots = patterns.flatMap((pattern) => changedPaths.get(pattern) ?? []);
    if (roots.length === 0 || staysAhead(host, patterns.slice(1))) return [];
    const entries = configs.flatMap((config) => patterns.flatMap((pattern) => config.entriesOn(pattern).all));
    return [...groupBy(entries, ({ path }) => path)]
      .filter(([path]) => roots.some((root) => root.above(path).length > 0))
      .flatMap(([path, all]) =>
        [...new Set([false, all.some(({ exact }) => exact)])].map((exact) => ({ host, path, exact })),
      );
  });
}
