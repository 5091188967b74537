import { coversHost } from '../../../model/hosts.ts';
import { sortedUnique } from '../../../model/order.ts';
import type { Profile } from '../../../model/plan.ts';
import type { SealedObject } from '../../../model/sealed.ts';
import { isPlainHost } from '../../hostnames.ts';
import { compareRanks } from '../precedence.ts';
import { narrow } from './region.ts';
import type { Region } from './region.ts';

// What can be relied on when two traditional routes match one request.

export type Flavor = Exclude<Profile['flavor'], 'expressions'>;

export function traditionalFlavors(profiles: readonly Profile[]): Flavor[] {
  return sortedUnique(profiles.flatMap(({ flavor }) => (flavor === 'expressions' ? [] : flavor)));
}

/** Higher values reach the bits that count criteria in `traditional_compatible`. */
export const MAX_REGEX_PRIORITY = 1023;

const isAbove = (a: readonly number[], b: readonly number[]): boolean => compareRanks(a, b) < 0;

type Traits = Readonly<Record<'criteria' | 'plain' | 'headers' | 'regex' | 'priority' | 'length', number>>;

function traits({ host, path, method, headers, plainOnly, snis, regexPriority }: Region): Traits {
  const regex = regexPriority !== undefined;
  return {
    criteria: 1 + Number(!!host) + Number(!!method) + Number(headers.length > 0) + Number(plainOnly || !!snis),
    plain: Number(isPlainHost(host)),
    headers: headers.length,
    regex: Number(regex),
    priority: regexPriority ?? 0,
    length: regex ? 0 : Buffer.byteLength(path.literal),
  };
}

/** From four criteria on, Kong 3.9 computes a negative priority, which at random becomes the highest of all. */
export function overflows(flavor: Flavor, region: Region): boolean {
  return flavor === 'traditional_compatible' && traits(region).criteria >= 4;
}

/** Kong 3.9 shifts most fields in 32 bits where it means 64. Both layouts must agree, so that a fix changes nothing. */
function compatibleBeats(a: Region, b: Region): boolean {
  const layouts = (region: Region): [number[], number[]] => {
    const { criteria, plain, headers, regex, priority, length } = traits(region);
    return [
      [criteria, plain, headers, regex, priority, length],
      [plain, regex, ((criteria << 29) | (headers << 20) | (priority << 19) | length) >>> 0],
    ];
  };
  const [[meantA, actualA], [meantB, actualB]] = [layouts(a), layouts(b)];
  return !overflows('traditional_compatible', b) && isAbove(meantA, meantB) && isAbove(actualA, actualB);
}

/**
 * Routes fall into categories by their criteria, and are sorted within one. But Kong first tries only those that share
 * one header name, host or path with the request, so `a` must also be in every such shortlist that `b` is in.
 */
function traditionalBeats(a: Region, b: Region): boolean {
  const [x, y] = [traits(a), traits(b)];
  const category = ({ host, method }: Region, { criteria, headers }: Traits): number =>
    criteria * 8 + (host ? 4 : 0) + (headers ? 2 : 0) + (method ? 1 : 0);
  if (category(a, x) !== category(b, y)) return category(a, x) > category(b, y);
  const order = ({ plain, regex, headers, priority, length }: Traits): number[] => [
    plain,
    regex,
    headers,
    priority,
    length,
  ];
  return (
    isAbove(order(x), order(y)) &&
    b.headers.every(({ name }) => a.headers.some((header) => header.name === name)) &&
    // `nestedWildcards` sees to it that the narrowest wildcard has the shortlist.
    (a.host === b.host || x.plain === 1 || (a.host.startsWith('*') && coversHost(b.host, a.host))) &&
    (x.regex === 1 || (y.regex === 0 && x.length >= y.length))
  );
}

/** Whether Kong never picks `b` for a request that `a` matches too. */
export function surelyBeats(flavor: Flavor, a: Region, b: Region): boolean {
  return flavor === 'traditional' ? traditionalBeats(a, b) : compatibleBeats(a, b);
}

/** A part of `own` that covers its overlap with `lower` and surely beats it, if there is one. */
export function outrank(flavor: Flavor, own: Region, lower: Region): Region | undefined {
  const overlap = narrow(own, lower);
  if (surelyBeats(flavor, overlap, lower)) return overlap;
  const least = Math.max(overlap.regexPriority ?? 0, 0);
  if (flavor === 'traditional') {
    return [least, Math.min((lower.regexPriority ?? 0) + 1, 2 ** 31 - 1)]
      .map((regexPriority) => ({ ...overlap, regexPriority }))
      .find((region) => surelyBeats(flavor, region, lower));
  }
  if (!surelyBeats(flavor, { ...overlap, regexPriority: MAX_REGEX_PRIORITY }, lower)) return undefined;
  for (let regexPriority = least; regexPriority <= MAX_REGEX_PRIORITY; regexPriority++) {
    // The header count shares bits with the priority. Without those, a higher priority always ranks higher.
    if (regexPriority & (overlap.headers.length << 1)) continue;
    if (surelyBeats(flavor, { ...overlap, regexPriority }, lower)) return { ...overlap, regexPriority };
  }
  return undefined;
}

/**
 * `traditional` shortlists, across hosts, the routes that have the same text as the first regular expression to match.
 * That keeps the order only if equal texts sort equally, so each gets a suffix that encodes its rank and matches
 * nothing. Prefixes are filed by their text in the same table, so a `pattern` that could be one is always marked.
 */
export function sortMark(flavor: Flavor, region: Region, pattern: string): string {
  const { plain, headers, priority } = traits(region);
  const usual = plain === 1 && headers === 0 && priority === 0 && /[$\\]/.test(pattern);
  return flavor === 'traditional' && !usual ? `(?:${plain}-${headers}-${priority}){0}` : '';
}

/** For showing and comparing paths: a mark matches nothing. */
export function withoutSortMarks(text: string): string {
  return text.replaceAll(/\(\?:\d+-\d+--?\d+\)\{0\}/g, '');
}

/** The highest that each flavor ranks reliably. Under `traditional_compatible` it also counts as three criteria. */
const TOP_REGEX_PRIORITY: Readonly<Record<Flavor, number>> = { traditional: 2 ** 31 - 1, traditional_compatible: 4095 };

/** `traditional` prefers the route with more kinds of criteria, so there a challenge names its methods too. */
export function challengeFields(flavor: Flavor): SealedObject {
  return { ...(flavor === 'traditional' && { methods: ['GET', 'HEAD'] }), regex_priority: TOP_REGEX_PRIORITY[flavor] };
}
