import { sortedUnique } from '../../model/order.ts';
import { ANY_HOST } from '../hostnames.ts';
import { answersChallenge, hostsOf, literalAround, piecesOf, rankOf, rankOfPiece, spelling } from '../kong/index.ts';
import { isIngressModel } from '../../model/routing-model.ts';
import type { MatchModel, RouteModel } from '../../model/routing-model.ts';

// The hosts and paths of any kind of route, for comparing one tenant's routes with another's.

/** One match on one host. */
export interface MatchScope {
  /** `*` for any. */
  readonly host: string;
  /** All that it matches starts with this. */
  readonly path: string;
  readonly exact: boolean;
  readonly method?: string;
  readonly rank: readonly number[];
}

/** A name that ends in a wildcard may be any host. */
export function patternOf(host = ''): string {
  return host === '' || host.endsWith('*') ? ANY_HOST : host;
}

/** Leaves out ACME challenges, and TCP and UDP routes, which have no hosts. */
export function hostsOfRoute(route: RouteModel): string[] {
  if (!isIngressModel(route))
    return sortedUnique(
      route.bindings.flatMap(({ host, scheme }) => (/^(tcp|udp)$/.test(scheme) ? [] : patternOf(host))),
    );
  const { rules, entries, criteria } = route;
  const own = rules.flatMap(({ index }) => entries[index] ?? []).filter(({ role }) => role !== 'challenge');
  const hosts = own.map(({ host }) => host).filter((host) => host || criteria.hostAliases.length === 0);
  return sortedUnique([...hosts, ...(own.length > 0 ? criteria.hostAliases : [])].map(patternOf));
}

/** Whether some match asks for more than a host and a literal path. */
export function isComplex(route: RouteModel): boolean {
  const { methods, headers = [] } = isIngressModel(route) ? route.criteria : {};
  const asksMore = (match: MatchModel): boolean =>
    match.path.type === 'regex' || !!match.method || match.headers.length > 0 || !!match.written;
  return (
    !!methods ||
    (isIngressModel(route) && route.entries.some(({ criteria }) => criteria)) ||
    headers.length > 0 ||
    !!route.options?.snis ||
    route.rules.some(({ matches }) => matches.some(asksMore))
  );
}

function scopeOf(host: string, match: MatchModel, rank: readonly number[]): MatchScope {
  const path = match.path.type === 'regex' ? literalAround(match.path) : match.path;
  return { host: patternOf(host), path: spelling(path), exact: path.type === 'exact', method: match.method, rank };
}

/** Leaves out ACME challenges and default backends, which are meant to share a host. */
export function scopesOf(route: RouteModel): MatchScope[] {
  if (route.protocol === 'stream') return [];
  if (isIngressModel(route)) {
    const pieces = new Map(piecesOf(route).results.map((piece) => [piece.match, piece]));
    return [...pieces.values()]
      .filter(({ scope }) => scope.role === 'rule')
      .flatMap((piece) =>
        hostsOf(piece.scope).map((host) => scopeOf(host, piece.match, rankOfPiece(host, piece, 'expressions'))),
      );
  }
  const matches = route.rules.flatMap((rule) => rule.matches).filter((match) => !answersChallenge(match));
  const hosts = sortedUnique(route.bindings.map(({ host = '' }) => host));
  return hosts.flatMap((host) => matches.map((match) => scopeOf(host, match, rankOf(host, match))));
}
