import { groupBy } from '../../model/group.ts';
import { coversHost } from '../../model/hosts.ts';
import { objectOf } from '../../model/plan.ts';
import { matchesOf } from '../../model/route-match.ts';
import type { Match } from '../../model/route-match.ts';
import { routerIdOf } from '../../model/router-id.ts';
import { guardsOf } from './outline.ts';
import type { Outline, Route } from './outline.ts';

interface Placed extends Match {
  readonly route: Route;
}

function placed(routes: Iterable<Route>): Placed[] {
  return [...routes].flatMap((route) => matchesOf(route.entity.body).map((match) => ({ ...match, route })));
}

function requestsOf({ host, path, exact, conditions }: Match): string {
  return JSON.stringify([host, path, exact, conditions.toSorted()]);
}

function outranks(a: Placed, b: Placed): boolean {
  return a.rank === b.rank ? routerIdOf(a.route.id, a) > routerIdOf(b.route.id, b) : a.rank > b.rank;
}

/** An unfinished plan leaves an outdated version of a match behind its successor, which it must not outlast. */
function supersedes(high: Placed, low: Placed): boolean {
  const [backend, other] = [high, low].map(({ route }) => route.service?.body['host']);
  return high.rank === low.rank && requestsOf(high) === requestsOf(low) && backend !== other;
}

/** Whether `top` matches every request that both of the others do. */
function takesOverlap(top: Match, ...both: Match[]): boolean {
  return (
    both.some(({ host }) => coversHost(top.host, host)) &&
    both.some(({ path, exact }) => (top.exact ? exact && path === top.path : path.startsWith(top.path))) &&
    top.conditions.every((condition) => both.some(({ conditions }) => conditions.includes(condition)))
  );
}

/** Pairs each of `deep` with those of `shallow` that share a host with it, and whose path starts its own. */
function* nested(deep: readonly Placed[], shallow: readonly Placed[]): Generator<[Placed, Placed]> {
  const byPath = [...groupBy(shallow, ({ path }) => path)];
  const index = new Map(byPath.map(([path, group]) => [path, groupBy(group, ({ host }) => host)]));
  const lengths = new Set(shallow.map(({ path }) => path.length));
  for (const one of deep) {
    const wider = ['', ...[...one.host.matchAll(/\./g)].map(({ index: dot }) => `*${one.host.slice(dot)}`)];
    const isName = !wider.includes(one.host);
    for (const length of lengths) {
      const byHost = length <= one.path.length && index.get(one.path.slice(0, length));
      if (!byHost) continue;
      const within = isName ? [one.host] : [...byHost.keys()].filter((host) => coversHost(one.host, host));
      for (const host of new Set([...wider, ...within]))
        for (const other of byHost.get(host) ?? []) if (!other.exact || other.path === one.path) yield [one, other];
    }
  }
}

function* overlaps(these: readonly Placed[], those: readonly Placed[]): Generator<[Placed, Placed]> {
  if (these.length === 0 || those.length === 0) return;
  yield* nested(these, those);
  for (const [that, one] of nested(those, these)) yield [one, that];
}

/** Each of `routes` that may share a request with one of `others` under another id. */
export function overlapping(routes: readonly Route[], others: Iterable<Route>): Set<Route> {
  const found = new Set<Route>();
  if (routes.length === 0) return found;
  for (const [one, other] of overlaps(placed(routes), placed(others)))
    if (one.route.id !== other.route.id) found.add(one.route);
  return found;
}

/** Which matches some routes have. */
export class MatchSet {
  readonly #byHost: ReadonlyMap<string, readonly Placed[]>;
  readonly #byRequests = new Map<string, ReadonlyMap<string, readonly Placed[]>>();

  constructor(routes: Iterable<Route>) {
    this.#byHost = groupBy(placed(routes), ({ host }) => host);
  }

  /** With a `rival`, only a match that does not lose a tie to it counts. */
  has(match: Match, rival?: Placed): boolean {
    return this.#like(match).some((one) => one.rank === match.rank && !(rival && outranks(rival, one)));
  }

  hasAtAnyRank(match: Match): boolean {
    return this.#like(match).length > 0;
  }

  /** Few hosts are asked about, so each is indexed only then. */
  #like(match: Match): readonly Placed[] {
    const index = this.#byRequests.get(match.host) ?? groupBy(this.#byHost.get(match.host) ?? [], requestsOf);
    this.#byRequests.set(match.host, index);
    return index.get(requestsOf(match)) ?? [];
  }
}

/**
 * Pairs of one side's routes, where the `lower` may be in the router only while the `higher` is. Without it, the lower
 * would take its requests with fewer guards, or take those that the `otherSide` serves too, at another rank; or
 * take those of a `live` object to another's backend, or refuse them. A match that the other side has as it is never goes missing.
 */
export function* dependencies(
  routes: readonly Route[],
  side: Outline,
  otherSide: MatchSet,
  live: ReadonlySet<string>,
): Generator<{ higher: Route; lower: Route }> {
  const guards = new Map(routes.map((route) => [route, guardsOf(route, side)]));
  const matches = placed(routes);
  const reranked = new Set(matches.filter((match) => !otherSide.has(match) && otherSide.hasAtAnyRank(match)));
  const tied = new Set(
    [...groupBy(matches, ({ host, path, rank }) => `${rank} ${host} ${path}`).values()]
      .filter(({ length }) => length > 1)
      .flat(),
  );
  const mayMatter = (high: Placed): boolean =>
    reranked.has(high) ||
    tied.has(high) ||
    guards.get(high.route)?.length !== 0 ||
    live.has(objectOf(high.route.entity));
  const pairs = [...overlaps(matches.filter(mayMatter), matches)].filter(([high, low]) => {
    const [needed, given] = [guards.get(high.route), guards.get(low.route)];
    const object = objectOf(high.route.entity);
    const isOthers = live.has(object) && object !== objectOf(low.route.entity);
    const wouldHarm = given ? isOthers || !needed?.every((guard) => given.includes(guard)) : needed && live.has(object);
    const matters = reranked.has(high) || wouldHarm || supersedes(high, low);
    return matters && high.route !== low.route && outranks(high, low) && !otherSide.has(high, low);
  });
  if (pairs.length === 0) return;
  // A match does not count where a third one takes the requests anyway.
  const rivals = groupBy(
    overlaps([...new Set(pairs.map(([high]) => high))], placed(side.routes.values())),
    ([high]) => high,
  );
  for (const [high, low] of pairs) {
    const neverWins = rivals.get(high)?.some(([, top]) => top.rank > high.rank && takesOverlap(top, high, low));
    if (!neverWins) yield { higher: high.route, lower: low.route };
  }
}
