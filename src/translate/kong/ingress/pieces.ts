import { digestOf } from '../../../model/digest.ts';
import type { ObjectKey } from '../../../model/keys.ts';
import { sortedUnique } from '../../../model/order.ts';
import { MARKER_HOST } from '../../../model/plan.ts';
import type { Criteria, IngressEntry, IngressModel, MatchModel, RouteOptions, RuleModel } from '../../routing-model.ts';
import { lowerMatches } from '../placement.ts';
import { compareSeniority, hostCovers, seniorityOf } from '../precedence.ts';
import type { Seniority } from '../precedence.ts';
import { Inexpressible } from '../refusal.ts';
import type { KongRefusal } from '../refusal.ts';
import { pathsOf } from '../traditional/claims.ts';
import type { PathRegion } from '../traditional/region.ts';

/** All that a rule of an Ingress asks of a request, apart from its path. */
export interface Scope extends Omit<Criteria, 'hostAliases'> {
  readonly role: IngressEntry['role'];
  /** Empty for any host. */
  readonly hosts: readonly string[];
  readonly options: RouteOptions;
}

/** One entry in a Kong route's `paths`. A segment prefix makes two: the path, and all below it. */
export interface Piece {
  readonly rule: RuleModel;
  readonly match: MatchModel;
  readonly scope: Scope;
  readonly path: PathRegion;
}

/** A piece's place among those that match the very same requests. */
export interface Contender extends Seniority {
  readonly route: ObjectKey;
  /** The lower wins, whatever the age: an Exact path, then a prefix, then a default backend. */
  readonly grade: number;
}

/** A challenge comes over plain HTTP and with nothing else, whatever the Ingress asks of other requests. */
export function scopeOf({ entries, criteria, options }: IngressModel, rule: number): Scope {
  const { host = '', role = 'rule' } = entries[rule] ?? {};
  const { hostAliases, ...rest } = criteria;
  const own = host ? [host] : [];
  if (role === 'challenge') return { role, hosts: own, headers: [], options: {} };
  return { role, hosts: [...new Set([...own, ...hostAliases])], ...rest, options };
}

function coversMarker(host: string): boolean {
  return hostCovers(host, MARKER_HOST) || (host.endsWith('*') && MARKER_HOST.startsWith(host.slice(0, -1)));
}

export function piecesOf(ingress: IngressModel): { results: Piece[]; refusals: KongRefusal[] } {
  return lowerMatches(ingress, (rule, match) => {
    const scope = scopeOf(ingress, rule.index);
    if (scope.hosts.some(coversMarker)) throw new Inexpressible(`the host ${MARKER_HOST} is reserved; use another`);
    return pathsOf(match.path).map((path) => ({ rule, match, scope, path }));
  });
}

/** Equal for scopes that differ at most in their hosts. */
export function criteriaDigest({ methods, headers, options: { protocols = ['http', 'https'], snis } }: Scope): string {
  return digestOf([methods && sortedUnique(methods), headers, protocols, snis && sortedUnique(snis)]);
}

/** The contests that a piece has to win. Of all default backends, only one counts. */
export function tiesOf({ scope, path }: Piece): string[] {
  const where = `${sortedUnique(scope.hosts).join()} ${criteriaDigest(scope)} ${scope.regexPriority ?? 0}`;
  return [`${where} ${path.type} ${path.pattern ?? path.literal}`, ...(scope.role === 'default' ? ['default'] : [])];
}

export function contenderOf({ key, origin }: IngressModel, { rule, match, scope }: Piece): Contender {
  const grade = scope.role === 'default' ? 2 : Number(match.path.type !== 'exact');
  return { ...seniorityOf(origin, rule.index, match.index), route: key, grade };
}

export function compareContenders(a: Contender, b: Contender): number {
  return a.grade - b.grade || compareSeniority(a, b);
}
