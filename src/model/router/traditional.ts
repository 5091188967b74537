import { groupBy } from '../group.ts';
import * as classic from './classic.ts';
import { descending, firstMatch } from './match.ts';
import type { Candidate, Matcher, Route, Router, RouteRequest } from './match.ts';

interface Entry<R extends Route = Route> extends Candidate<R> {
  /** Compared in turn, higher first. */
  rank: number[];
  path?: string;
}

/** The value of each kind that the request is first found to match, among those of all routes. */
interface Hits {
  host: string;
  header?: string;
  path?: string;
}

function entriesOf<R extends Route>(route: R): Entry<R>[] {
  const paths = route.paths?.length ? route.paths : [undefined];
  return paths.map((path) => {
    const regex = path !== undefined && classic.isRegexPath(path);
    const rank = [
      Number(route.hosts?.some((host) => /\*.*:\d+$/.test(host)) ?? false),
      Number(classic.hasOnlyPlainHosts(route)),
      Number(regex),
      classic.headerCount(route),
      regex ? (route.regex_priority ?? 0) : (path?.length ?? 0),
    ];
    const matches = classic.classicMatcher({ ...route, paths: path === undefined ? [] : [path] }, true);
    return { route, path, rank, matches };
  });
}

/** Kong's own sort is unstable, so a tie there falls either way. Here the higher id wins. */
function byRank(a: Entry, b: Entry): number {
  const order = a.rank.reduce((sofar, value, index) => sofar || descending(value, b.rank[index] ?? 0), 0);
  return order || descending(a.route.id, b.route.id);
}

/** Routes that use the same kinds of criteria, with more kinds first. */
function categorise<E extends Entry>(entries: E[]): E[][] {
  const categories = groupBy(entries, ({ route }) =>
    [classic.criteriaCount(route), ...classic.criteria(route).map(Number)].join(''),
  );
  return [...categories].sort(([a], [b]) => descending(a, b)).map(([, category]) => category);
}

const headerNames = ({ route }: Entry) => Object.keys(route.headers ?? {}).map((name) => name.toLowerCase());

function hitFinder(entries: Entry[]): (request: RouteRequest) => Hits {
  function firstOf(values: string[], matcherOf: (value: string, traditional: boolean) => Matcher) {
    const matchers = [...new Set(values)].map((value) => ({ value, matches: matcherOf(value, true) }));
    return (request: RouteRequest) => matchers.find(({ matches }) => matches(request, { captures: new Map() }))?.value;
  }
  const hosts = new Set(entries.flatMap(({ route }) => route.hosts ?? []));
  const headers = [...new Set(entries.flatMap(headerNames))];
  const paths = entries.flatMap(({ path }) => path ?? []);
  const prefixes = paths.filter((path) => !classic.isRegexPath(path)).sort((a, b) => b.length - a.length);
  const findPath = firstOf([...paths.filter(classic.isRegexPath), ...prefixes], classic.pathMatcher);
  const findWildcard = firstOf(
    [...hosts].filter((host) => host.includes('*')),
    classic.hostMatcher,
  );
  return (request) => {
    const asSent = request.hostPort === undefined ? request.host : `${request.host}:${request.hostPort}`;
    return {
      host: hosts.has(request.host) || hosts.has(asSent) ? asSent : (findWildcard(request) ?? asSent),
      header: headers.find((name) => request.headers.has(name)),
      path: findPath(request),
    };
  };
}

/** Kong files a pattern and a prefix with the same text together. */
const textOf = (path?: string): string | undefined => path?.replace(/^~/, '');

/** Kong tries the routes filed under one hit before the rest of a category, so they can beat a better-ranked route. */
function shortlist<E extends Entry>(category: E[], { host, header, path }: Hits, { method, sni }: RouteRequest): E[] {
  const byHeader = header === undefined ? [] : category.filter((entry) => headerNames(entry).includes(header));
  if (byHeader.length > 0) return byHeader;
  const lists = [
    category.filter(({ route }) => route.hosts?.includes(host)),
    category.filter((entry) => path !== undefined && textOf(entry.path) === textOf(path)),
    category.filter(({ route }) => route.methods?.includes(method)),
    category.filter(({ route }) => sni !== undefined && route.snis?.includes(sni)),
  ];
  return lists.filter((list) => list.length > 0).sort((a, b) => a.length - b.length)[0] ?? [];
}

export function traditionalRouter<R extends Route>(routes: readonly R[]): Router<R> {
  const entries = routes.flatMap(entriesOf).sort(byRank);
  const categories = categorise(entries);
  const findHits = hitFinder(entries);
  return (request) => {
    const hits = findHits(request);
    for (const category of categories) {
      const match = firstMatch(shortlist(category, hits, request), request) ?? firstMatch(category, request);
      if (match) return match;
    }
    return undefined;
  };
}
