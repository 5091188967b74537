import type { Collection, Derivations } from '../../model/derive/index.ts';
import { foldersAbove } from '../folders.ts';
import { coveringNames } from '../hostnames.ts';
import { presence } from '../indexes.ts';
import type { RouteModel } from '../../model/routing-model.ts';
import { hostsOfRoute, isComplex, patternOf, scopesOf } from './scopes.ts';

export interface OverlapCounts {
  /** A tracked read of about how many routes may rank above a match on this host and path, and overlap it. */
  readonly above: (host: string, path: string) => number;
}

/** Counts routes by host and path, but only under hosts on which some route matches on more than a path. */
export function countOverlaps(
  graph: Derivations,
  routes: readonly Collection<RouteModel>[],
  isTraditional: () => boolean,
): OverlapCounts {
  const watched = presence(graph, 'host.complex', routes, (route) => (isComplex(route) ? hostsOfRoute(route) : []));
  const places = graph.each('route.places', routes, (route) => {
    if (!isTraditional()) return undefined;
    const patterns = new Set(
      hostsOfRoute(route)
        .flatMap(coveringNames)
        .filter((pattern) => watched.get(pattern)),
    );
    if (patterns.size === 0) return undefined;
    const all = scopesOf(route).flatMap(({ host, path }) =>
      coveringNames(host)
        .filter((pattern) => patterns.has(pattern))
        .flatMap((pattern) => [
          ...foldersAbove(path).map((folder) => `${pattern} under ${folder}`),
          // A narrower host ranks above, however short its path.
          ...(pattern === host ? [] : [`${pattern} at ${foldersAbove(path).at(-1)}`]),
        ]),
    );
    return [...new Set(all)];
  });
  const counts = graph.tally('host.overlap-counts.exact', places, (all) => all);
  // Rounded, so that adding a route seldom recomputes the others.
  const rounded = graph.each('host.overlap-counts', counts, (count) =>
    Math.round(2 ** (Math.floor(4 * Math.log2(count)) / 4)),
  );

  return {
    above(host, path) {
      const pattern = patternOf(host);
      const folders = foldersAbove(path);
      const keys = [`under ${folders.at(-1)}`, ...folders.slice(0, -1).map((folder) => `at ${folder}`)];
      return keys.reduce((sum, key) => sum + (rounded.get(`${pattern} ${key}`) ?? 0), 0);
    },
  };
}
