import { compareAge } from '../../model/order.ts';
import type { Aged } from '../../model/order.ts';
import type { MatchModel } from '../routing-model.ts';

// Gateway API's own limits. Anything beyond them ranks as if it were at the limit.
const MAX_TEXT = 1024;
const MAX_CONDITIONS = 16;
const MAX_HOST = 253;

const MATCH_RANKS = 2 ** 26;
const FIRST_GRPC_RANK = 2 ** 21;

/** Under `expressions`, Ingresses rank above Gateway API's routes, and the answer to an ACME challenge above both. */
export const FIRST_INGRESS_PRIORITY = (MAX_HOST + 2) * 2 ** 38;
export const CHALLENGE_PRIORITY = FIRST_INGRESS_PRIORITY + 2 ** 37;

type Digit = readonly [value: number, max: number];

export function pack(...digits: readonly Digit[]): number {
  return digits.reduce((sum, [value, max]) => sum * (max + 1) + Math.min(value, max), 0);
}

/** The length of a path. A pattern with a priority ranks above or below all that have none. */
function pathRank({ path, regexPriority = 0 }: MatchModel): number {
  if (path.type !== 'regex') return path.type === 'exact' ? 0 : path.value.length;
  const middle = MAX_TEXT / 2;
  return regexPriority === 0 ? Math.min(path.value.length, middle) : regexPriority > 0 ? middle + regexPriority : 0;
}

function matchRank(match: MatchModel): number {
  const { path, method, headers, query, grpc } = match;
  if (grpc) {
    const lengths: Digit[] = [grpc.serviceLength, grpc.methodLength].map((length) => [length, MAX_TEXT]);
    return FIRST_GRPC_RANK + pack(...lengths, [headers.length, MAX_CONDITIONS], [Number(path.type !== 'regex'), 1]);
  }
  return pack(
    [{ prefix: 0, regex: 1, exact: 2 }[path.type], 2],
    [pathRank(match), MAX_TEXT],
    [Number(method !== undefined), 1],
    [headers.length, MAX_CONDITIONS],
    [query.length, MAX_CONDITIONS],
  );
}

/** Gateway API's precedence short of age, as one number below 2^34. The higher wins. `host` is empty for any host. */
export function rankOf(host: string, match: MatchModel): number {
  return hostRank(host) * MATCH_RANKS + matchRank(match);
}

export function hostRank(host: string): number {
  return isPlainHost(host) ? MAX_HOST + 1 : Math.min(host.length, MAX_HOST);
}

/** A match's place among those of equal rank. */
export interface Seniority extends Aged {
  readonly rule: number;
  readonly match: number;
}

export function seniorityOf({ createdAt, namespace, name }: Aged, rule: number, match: number): Seniority {
  return { createdAt, namespace, name, rule, match };
}

export function compareSeniority(a: Seniority, b: Seniority): number {
  return compareAge(a, b) || a.rule - b.rule || a.match - b.match;
}

export function isPlainHost(host: string): boolean {
  return host !== '' && !host.startsWith('*');
}

export function hostCovers(outer: string, inner: string): boolean {
  return outer === inner || outer === '' || (outer.startsWith('*') && inner.endsWith(outer.slice(1)));
}

/** Every other pattern that covers `host`, narrowest first. */
export function broaderHosts(host: string): string[] {
  if (host === '') return [];
  const labels = host.split('.');
  const wildcards = labels.slice(1).map((_, skipped) => `*.${labels.slice(skipped + 1).join('.')}`);
  return [...wildcards.filter((wildcard) => wildcard !== host), ''];
}
