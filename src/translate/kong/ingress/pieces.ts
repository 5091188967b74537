import { digestOf } from '../../../model/digest.ts';
import type { ObjectKey } from '../../../model/keys.ts';
import { sortedUnique } from '../../../model/order.ts';
import type { Profile } from '../../../model/plan.ts';
import { writtenCriteria } from '../../../model/routing-model.ts';
import type {
  Criteria,
  IngressEntry,
  IngressModel,
  MatchModel,
  RouteOptions,
  RuleFault,
  RuleModel,
} from '../../../model/routing-model.ts';
import { coversMarker, lowerMatches } from '../placement.ts';
import { compareTieBreaks, METHOD_RANKS, rankIn, rankOf, spelling, tieBreakOf, writtenOf } from '../precedence.ts';
import type { Rank, TieBreak } from '../precedence.ts';
import { pathsOf } from '../traditional/matchers.ts';
import type { PathRegion } from '../traditional/region.ts';

/** All that a rule of an Ingress asks of a request, apart from its path. */
export interface IngressScope extends Omit<Criteria, 'hostAliases'> {
  readonly role: IngressEntry['role'];
  /** Empty for any host. */
  readonly hosts: readonly string[];
  readonly options: RouteOptions;
}

/** One entry in a Kong route's `paths`. A segment prefix makes two: the path, and all below it. */
export interface PathPiece {
  readonly rule: RuleModel;
  readonly match: MatchModel;
  readonly scope: IngressScope;
  readonly path: PathRegion;
}

/** What decides between pieces that match the same requests. */
export interface Competitor extends TieBreak {
  readonly route: ObjectKey;
  /** The lower wins, whatever the age: an Exact path, then a prefix, then a default backend, and a canary's last. */
  readonly grade: number;
}

/** A challenge comes over plain HTTP and with nothing else, whatever the Ingress asks of other requests. */
function scopeOf({ entries, criteria, options }: IngressModel, rule: number): IngressScope {
  const { hostAliases, ...shared } = criteria;
  const { host = '', role = 'rule', criteria: rest = shared } = entries[rule] ?? {};
  const own = host ? [host] : [];
  if (role === 'challenge') return { role, hosts: own, headers: [], options: {} };
  return { role, hosts: [...new Set([...own, ...hostAliases])], ...rest, options };
}

/** The scope of a widened match, without the conditions that may have caused the failure. Its rank is unchanged. */
function widenedScope(scope: IngressScope, { unvetted }: MatchModel): IngressScope {
  const { snis: _, ...unnamed } = scope.options;
  return {
    ...scope,
    written: writtenCriteria(scope, scope.options),
    headers: scope.headers.filter(({ values }) => !unvetted || values.every(({ regex }) => !regex)),
    // With `snis` it might outrank the marker.
    options: scope.hosts.some(coversMarker) ? unnamed : scope.options,
  };
}

/** `check` throws for a piece that cannot be served. */
export function piecesOf(
  ingress: IngressModel,
  check?: (piece: PathPiece) => void,
): { results: PathPiece[]; ruleFaults: RuleFault[] } {
  const lower = (rule: RuleModel, match: MatchModel): PathPiece[] => {
    const own = scopeOf(ingress, rule.index);
    const scope = match.written ? widenedScope(own, match) : own;
    const pieces = pathsOf(match.path).map((path) => ({ rule, match, scope, path }));
    for (const piece of pieces) check?.(piece);
    return pieces;
  };
  return lowerMatches(ingress, lower, ({ index }) => scopeOf(ingress, index).hosts);
}

/** Empty for any host. */
export function hostsOf({ hosts }: IngressScope): readonly string[] {
  return hosts.length > 0 ? hosts : [''];
}

/** What the annotations add to its rank. */
export function weightOf(scope: IngressScope): { kinds: number; headers: number } {
  const { methods, snis, headers } = writtenCriteria(scope, scope.options);
  return { kinds: [methods, snis, headers.length].filter(Boolean).length, headers: headers.length };
}

/**
 * Its place in the order that it shares with Gateway API. As with KIC, criteria count for more than the path, and a
 * pattern ranks by `regex-priority` in the traditional flavors, and by its length among the prefixes under `expressions`.
 */
export function rankOfPiece(host: string, { scope, match }: PathPiece, flavor: Profile['flavor']): Rank {
  const { role, regexPriority } = scope;
  if (role !== 'rule') return rankIn(host, role === 'challenge' ? 'challenge' : 'default backend');
  const { path } = writtenOf(match);
  const { kinds, headers } = weightOf(scope);
  const { length } = spelling(path);
  const byLength = flavor === 'expressions';
  const isPattern = path.type === 'regex';
  if (kinds > 0) {
    const [exact, pattern] = [Number(path.type === 'exact'), Number(isPattern)];
    const byPath = byLength ? [length, 1 - pattern] : [pattern, pattern * (regexPriority ?? 0), length];
    return rankIn(host, 'ingress with criteria', kinds - 1, headers, exact, ...byPath);
  }
  if (isPattern && byLength) return rankIn(host, 'prefix', length, METHOD_RANKS.ingressPattern, 0, 0);
  return rankOf(host, { ...match, regexPriority });
}

/** Equal for scopes that differ at most in their hosts. */
function criteriaDigest({ methods, headers, options: { protocols = ['http', 'https'], snis } }: IngressScope): string {
  return digestOf([methods && sortedUnique(methods), headers, protocols, snis && sortedUnique(snis)]);
}

/** The keys on which a piece can conflict with others. All default backends share one, since only one is served. */
export function conflictKeysOf({ scope, path, match }: PathPiece): string[] {
  const defaults = scope.role === 'default' ? ['default'] : [];
  // A widened match has the rank of a narrower one, so it does not conflict with identical matches.
  if (match.written) return defaults;
  const where = `${sortedUnique(scope.hosts).join()} ${criteriaDigest(scope)} ${scope.regexPriority ?? 0}`;
  return [`${where} ${path.type} ${path.pattern ?? path.literal}`, ...defaults];
}

export function competitorOf({ key, origin, isCanary }: IngressModel, { rule, match, scope }: PathPiece): Competitor {
  const grade = scope.role === 'default' ? 2 : Number(match.path.type !== 'exact');
  return { ...tieBreakOf(origin, rule.index, match.index), route: key, grade: isCanary ? 3 + grade : grade };
}

export function compareCompetitors(a: Competitor, b: Competitor): number {
  return a.grade - b.grade || compareTieBreaks(a, b);
}
