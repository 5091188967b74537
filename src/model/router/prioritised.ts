import { uuid5 } from '../digest.ts';
import { groupBy } from '../group.ts';
import { KONG_UUID_NAMESPACE } from '../router-id.ts';
import { classicMatcher, criteriaCount, hasOnlyPlainHosts, headerCount, isRegexPath } from './classic.ts';
import { compileExpression } from './expression.ts';
import { descending, firstMatch, type Matcher, type Route, type Router } from './match.ts';

/** One part for the regex paths and one per length of prefix, so that each has a single priority. */
function splitByPaths(route: Route): Route[] {
  const groups = groupBy(route.paths ?? [], (path) => (isRegexPath(path) ? 0 : path.length));
  if (groups.size <= 1) return [route];
  return [...groups.values()].map((paths, index) => ({
    ...route,
    paths,
    id: uuid5(KONG_UUID_NAMESPACE, `${route.id}#${index + 1}`),
  }));
}

/**
 * Kong means to lay the parts out over 64 bits, but shifts the counts in 32. So they overlap the regex priority, and
 * four kinds of criteria reach the sign bit and outrank everything.
 */
function priorityOf(route: Route): bigint {
  if (route.expression !== undefined) return (0xffn << 56n) | BigInt(route.priority ?? 0);
  const [path = ''] = route.paths ?? [];
  const regex = isRegexPath(path);
  const counts =
    (criteriaCount(route) << 29) |
    (headerCount(route) << 20) |
    (regex ? (route.regex_priority ?? 0) << 19 : path.length);
  return BigInt.asUintN(64, BigInt(counts)) | (hasOnlyPlainHosts(route) ? 1n << 60n : 0n) | (regex ? 1n << 51n : 0n);
}

/** An HTTPS-only route still matches plain requests, in order to turn them away. */
function withProtocols(matches: Matcher, { protocols }: Route): Matcher {
  if (protocols.length === 1 && protocols[0] === 'https') return matches;
  const schemes = protocols.map((protocol) => protocol.replace('grpc', 'http').replace('_passthrough', ''));
  return (request, found) => schemes.includes(request.protocol) && matches(request, found);
}

/** The router of the `expressions` and `traditional_compatible` flavors: by priority, then by the higher id. */
export function prioritisedRouter<R extends Route>(routes: readonly R[], checksProtocols: boolean): Router<R> {
  const candidates = routes
    .flatMap((route) =>
      splitByPaths(route).map((part) => {
        const matches =
          part.expression === undefined ? classicMatcher(part, false) : compileExpression(part.expression);
        return {
          route,
          id: part.id,
          priority: priorityOf(part),
          matches: checksProtocols ? withProtocols(matches, route) : matches,
        };
      }),
    )
    .sort((a, b) => descending(a.priority, b.priority) || descending(a.id, b.id));
  return (request) => firstMatch(candidates, request);
}
