import { compareAge, compareText } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import { isPlainHost } from '../hostnames.ts';
import type { MatchModel, Origin } from '../../model/routing-model.ts';
import { answersChallenge } from './challenges.ts';
import { unlessThrown } from './rule-faults.ts';
import { normalisePath } from './text.ts';

// The one order of all HTTP matches, whatever their kind and the router's flavor.

/** The classes of match on one host, the lowest first. */
export const CLASSES = [
  'default backend',
  'prefix',
  'pattern',
  'prioritised pattern',
  'exact',
  'grpc',
  'ingress with criteria',
  'challenge',
] as const;

export type MatchClass = (typeof CLASSES)[number];

/** Precedence before age: the host's rank, the class, then the order within the class. The first difference decides. */
export type Rank = readonly number[];

export const FIRST_WILDCARD_RANK = 128;
export const PLAIN_HOST_RANK = 256;

/** Any host, then `name.*`, then `*.name`, each by its labels, then a plain name. */
export function hostRank(host: string): number {
  if (isPlainHost(host)) return PLAIN_HOST_RANK;
  return host.split('.').length - 1 + (host.startsWith('*') ? FIRST_WILDCARD_RANK - 1 : 0);
}

export function rankIn(host: string, matchClass: MatchClass, ...within: number[]): Rank {
  return [hostRank(host), CLASSES.indexOf(matchClass), ...within];
}

/** Negative when `a` wins. */
export function compareRanks(a: Rank, b: Rank): number {
  for (let i = 0; i < a.length; i++) if (a[i] !== b[i]) return (b[i] ?? 0) - (a[i] ?? 0);
  return 0;
}

/** A path's text as it is ranked. A prefix of whole segments includes the slash that follows it. */
export function spelling({ type, value, partial }: MatchModel['path']): string {
  if (type === 'regex') return value;
  const literal = unlessThrown(() => normalisePath(value)) ?? value;
  return type === 'prefix' && !partial && literal !== '/' ? `${literal}/` : literal;
}

/** What ranks a match: for one that was widened, the original. */
export function writtenOf(match: MatchModel): NonNullable<MatchModel['written']> {
  const { path, method, headers, query, written } = match;
  return written ?? { path, method: method !== undefined, headers: headers.length, query: query.length };
}

/** The part of a rank that follows the path's length. An Ingress's pattern loses to a prefix of the same length. */
export const METHOD_RANKS = { ingressPattern: 0, any: 1, named: 2 } as const;

/** Gateway API's precedence. `host` is empty for any host. */
export function rankOf(host: string, match: MatchModel): Rank {
  const { grpc, regexPriority = 0 } = match;
  const { path, method, headers, query } = writtenOf(match);
  if (answersChallenge(match) && isPlainHost(host)) return rankIn(host, 'challenge');
  if (grpc && grpc.serviceLength + grpc.methodLength > 0) {
    return rankIn(host, 'grpc', grpc.serviceLength, grpc.methodLength, headers, Number(path.type !== 'regex'));
  }
  const conditions = [method ? METHOD_RANKS.named : METHOD_RANKS.any, headers, query];
  if (path.type === 'exact') return rankIn(host, 'exact', 0, ...conditions);
  if (path.type === 'prefix') return rankIn(host, 'prefix', spelling(path).length, ...conditions);
  if (regexPriority > 0) return rankIn(host, 'prioritised pattern', regexPriority, ...conditions);
  return rankIn(host, 'pattern', regexPriority < 0 ? 0 : path.value.length, ...conditions);
}

/** What orders matches of equal rank. */
export interface TieBreak extends Aged {
  readonly kind: Origin['kind'];
  readonly rule: number;
  readonly match: number;
}

export function tieBreakOf({ kind, createdAt, namespace, name }: Origin, rule: number, match: number): TieBreak {
  return { kind, createdAt, namespace, name, rule, match };
}

export function compareTieBreaks(a: TieBreak, b: TieBreak): number {
  return compareAge(a, b) || compareText(a.kind, b.kind) || a.rule - b.rule || a.match - b.match;
}
