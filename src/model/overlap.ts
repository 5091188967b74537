import { countWhile } from './binary-search.ts';
import { coversHost } from './hosts.ts';
import { sortedUnique } from './order.ts';
import type { Prefix } from './route-match.ts';

export const EVERYWHERE: Prefix = { host: '', path: '' };

export function overlap(a: Prefix, b: Prefix): boolean {
  const onOneHost = coversHost(a.host, b.host) || coversHost(b.host, a.host);
  return onOneHost && (a.path.startsWith(b.path) || b.path.startsWith(a.path));
}

/** A test of whether a text starts with one of `texts`, or one of them starts with it. */
function sharesStartWith(texts: readonly string[]): (text: string) => boolean {
  // Where no text starts with another, only the two neighbours in sorted order can pass.
  const shortest: string[] = [];
  for (const text of sortedUnique(texts)) {
    const last = shortest.at(-1);
    if (last === undefined || !text.startsWith(last)) shortest.push(text);
  }
  return (text) => {
    const next = countWhile(shortest, (one) => one < text);
    return shortest.slice(Math.max(next - 1, 0), next + 1).some((one) => text.startsWith(one) || one.startsWith(text));
  };
}

/** Read from its end, a wildcard is a prefix of the names that it covers. A space ends a name, so that it is no prefix. */
function reversed(host: string): string {
  const suffix = host === '' || host.startsWith('*') ? host.slice(1) : ` ${host}`;
  return suffix.split('').reverse().join('');
}

/** A quick `overlap` with many prefixes. Hosts and paths are looked up apart, so it finds too many, and misses none. */
export function mayOverlapAny(prefixes: readonly Prefix[]): (prefix: Prefix) => boolean {
  const pathOverlaps = sharesStartWith(prefixes.map(({ path }) => path));
  const hostOverlaps = sharesStartWith(sortedUnique(prefixes.map(({ host }) => host)).map(reversed));
  return ({ host, path }) => pathOverlaps(path) && hostOverlaps(reversed(host));
}
