import { dequal } from 'dequal/lite';
import { digestOf } from '../model/digest.ts';
import { groupBy } from '../model/group.ts';
import { patternsOf } from '../model/hosts.ts';
import { compareText } from '../model/order.ts';
import { entitiesIn } from '../model/plan.ts';
import type { Entity, EntityBody, Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import type { Match } from '../model/route-match.ts';
import { routerIdOf } from '../model/router-id.ts';
import { differences } from '../model/table.ts';

/** A match of a route that is in the router. */
export interface Entry extends Match {
  readonly route: EntityBody;
  /** Equal for entries that take the same of a host's and path's requests, at the same place in the order. */
  readonly key: string;
}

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

/** Which routes and plugins a plan has for each request. */
export class Routing {
  readonly routes: ReadonlyMap<string, EntityBody>;
  readonly consumers: ReadonlySet<unknown>;
  readonly #plugins: ReadonlyMap<unknown, readonly Entity[]>;
  readonly #byHost: ReadonlyMap<string, readonly EntityBody[]>;
  readonly #byPath = new Map<string, PathIndex<Entry>>();
  readonly #effects = new Map<EntityBody, string>();

  constructor(plan: Plan) {
    const sections = groupBy(entitiesIn(plan), ({ section }) => section);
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
            ? { route, key: JSON.stringify([route.id, match.part, match.rank, match.conditions]), ...match }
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

  /** Of each type of plugin the most specific runs. */
  pluginsOn({ id, service }: EntityBody): Entity[] {
    const plugins = [undefined, service, id].flatMap((scope) => this.#plugins.get(scope) ?? []);
    return [...new Map(plugins.map((one) => [JSON.stringify([one.body['name'], one.body['consumer']]), one])).values()];
  }

  /** Nothing for a closed route. A guard on a consumer that is gone has nobody to stop. */
  guardsOn(route: EntityBody, consumers: ReadonlySet<unknown>): Set<string> | undefined {
    if (!route['service']) return undefined;
    const guards = this.pluginsOn(route).flatMap(({ guard, body }) => (guard ? [body] : []));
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

export function byPrecedence(a: Entry, b: Entry): number {
  return b.rank - a.rank || compareText(routerIdOf(b.route.id, b), routerIdOf(a.route.id, a));
}

/** Whether an entry matches a request that meets the conditions of these, and no others. */
export function appliesWith(...entries: readonly Entry[]): (entry: Entry) => boolean {
  const holding = new Set(entries.flatMap(({ conditions }) => conditions));
  return ({ conditions }) => conditions.every((condition) => holding.has(condition));
}

/** One request for each host pattern and path, of any side, that a route which the step touches may match. */
export function requestsAtStake(served: Plan, step: Plan, configs: readonly [Routing, Routing, Routing]): Request[] {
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
    const ranks = (config: Routing): number[] => config.entriesOn(pattern).all.map(({ rank }) => rank);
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
