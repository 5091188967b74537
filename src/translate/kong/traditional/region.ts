import { coversHost } from '../../../model/hosts.ts';
import type { ValueCondition } from '../../../model/routing-model.ts';

export interface PathRegion {
  /** Here a `prefix` compares characters, as Kong's does. */
  readonly type: 'exact' | 'prefix' | 'regex';
  /** For a regular expression, the text that all it matches begins with. */
  readonly literal: string;
  readonly pattern?: string;
}

export interface HeaderCondition extends ValueCondition {
  /** A pattern that goes to Kong as it is written, and not in lower case. */
  readonly keepsCase?: true;
}

/** The requests that one host and path of a traditional Kong route match. */
export interface Region {
  /** Empty for any host. */
  readonly host: string;
  readonly path: PathRegion;
  readonly method?: string;
  /** Sorted by name. Kong compares their values without case. */
  readonly headers: readonly HeaderCondition[];
  /** Matches plain HTTP only, by asking TLS clients for a server name that none sends. */
  readonly plainOnly: boolean;
  /** What TLS clients must ask for, unless it is `plainOnly`. */
  readonly snis?: readonly string[];
  /** Present when the path is written as a regular expression, as all but a prefix must be. */
  readonly regexPriority?: number;
}

function pathsOverlap(a: PathRegion, b: PathRegion): boolean {
  if (a.literal === b.literal) return true;
  const [shorter, longer] = a.literal.length < b.literal.length ? [a, b] : [b, a];
  return shorter.type !== 'exact' && longer.literal.startsWith(shorter.literal);
}

function pathContains(outer: PathRegion, inner: PathRegion): boolean {
  if (outer.type === 'prefix') return inner.literal.startsWith(outer.literal);
  return outer.type === inner.type && outer.literal === inner.literal && outer.pattern === inner.pattern;
}

function sameCondition(a: ValueCondition, b: ValueCondition): boolean {
  return a.name === b.name && a.regex === b.regex && a.value.toLowerCase() === b.value.toLowerCase();
}

function exclusive(a: ValueCondition, b: ValueCondition): boolean {
  return a.name === b.name && !a.regex && !b.regex && !sameCondition(a, b);
}

/** Whether some request may be in both. In doubt, yes. */
export function overlaps(a: Region, b: Region): boolean {
  return (
    pathsOverlap(a.path, b.path) &&
    (coversHost(a.host, b.host) || coversHost(b.host, a.host)) &&
    (!a.method || !b.method || a.method === b.method) &&
    !a.headers.some((header) => b.headers.some((other) => exclusive(header, other)))
  );
}

export function containsApartFromPath(outer: Region, inner: Region): boolean {
  return (
    coversHost(outer.host, inner.host) &&
    (!outer.method || outer.method === inner.method) &&
    (!outer.plainOnly || inner.plainOnly) &&
    (!outer.snis || inner.plainOnly || (inner.snis?.every((name) => outer.snis?.includes(name)) ?? false)) &&
    outer.headers.every((header) => inner.headers.some((other) => sameCondition(header, other)))
  );
}

/** Whether every request in `inner` is in `outer`. In doubt, no. */
export function contains(outer: Region, inner: Region): boolean {
  return pathContains(outer.path, inner.path) && containsApartFromPath(outer, inner);
}

/** The part of `own` that overlaps `other`, widened just enough to fit one Kong route. It keeps `own`'s host. */
export function narrow(own: Region, other: Region): Region {
  const { type, literal } = other.path;
  const narrower = own.path.type === 'prefix' && literal.startsWith(own.path.literal);
  const path: PathRegion = narrower ? { type: type === 'exact' ? 'exact' : 'prefix', literal } : own.path;
  const method = own.method ?? other.method;
  // Against a route without a host, its own host does as well. `traditional` may skip a route with `snis` on plain HTTP.
  const snis = own.snis ?? (other.host || !own.host ? other.snis : undefined);
  const added = other.headers.filter(({ name }) => !own.headers.some((header) => header.name === name));
  return {
    host: own.host,
    path,
    ...(method && { method }),
    headers: sortHeaders([...own.headers, ...added]),
    plainOnly: own.plainOnly || other.plainOnly,
    ...(snis && { snis }),
    ...(path.type !== 'prefix' && { regexPriority: own.regexPriority ?? 0 }),
  };
}

/** Whether `narrow` can return more than the overlap, since regular expressions cannot be intersected. */
export function narrowsLoosely({ path, headers }: Region): boolean {
  return path.type === 'regex' || headers.some(({ regex }) => regex);
}

export function sortHeaders(headers: readonly HeaderCondition[]): HeaderCondition[] {
  return headers.toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

/** Equal for regions that match the same requests. */
export function regionKey({ host, path, method, headers, plainOnly, snis }: Region): string {
  return JSON.stringify([host, path.type, path.pattern ?? path.literal, method, headers, plainOnly, snis]);
}
