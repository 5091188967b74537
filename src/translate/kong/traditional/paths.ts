import { escapeRegex, hasOpenAlternative } from '../text.ts';
import { overflows, sortMark } from './kong-order.ts';
import type { Flavor } from './kong-order.ts';
import type { PathRegion, Region } from './region.ts';

/** Kong wants a pattern to begin with a slash and to hold no two in a row, and anchors only its first alternative. */
function userPattern(pattern: string): string {
  const bare = pattern.replace(/^\^\//, '/').replaceAll('//', '/\\x2f');
  return bare.startsWith('/') && !hasOpenAlternative(bare) ? bare : `/{0}(?:${bare})`;
}

/** A prefix minus some paths within it. Without look-around, that means listing every way to diverge from them. */
function prefixWithout(prefix: string, holes: readonly PathRegion[]): string {
  const turns = new Map<string, Set<string>>();
  const ends = (type: PathRegion['type']): string[] =>
    holes.filter((hole) => hole.type === type).map(({ literal }) => literal.slice(prefix.length));
  const [exact, subtrees] = [ends('exact'), ends('prefix')];
  for (const rest of [...exact, ...subtrees].sort()) {
    let walked = '';
    for (const character of rest) {
      turns.set(walked, (turns.get(walked) ?? new Set<string>()).add(character));
      walked += character;
    }
    turns.set(walked, turns.get(walked) ?? new Set());
  }
  const alternatives = [...turns]
    .filter(([walked]) => !subtrees.some((subtree) => walked.startsWith(subtree)))
    .map(([walked, next]) => {
      const other = `[^${[...next].map((character) => character.replace(/[\\\]^[&~-]/, hexEscape)).join('')}]`;
      const turn = next.size > 0 ? other : '[\\s\\S]';
      return escapeRegex(walked) + (exact.includes(walked) ? turn : `(?:${turn}|$)`);
    });
  return `${escapeRegex(prefix)}(?:${alternatives.join('|')})`;
}

function hexEscape(character: string): string {
  return `\\x${character.charCodeAt(0).toString(16)}`;
}

/** The region's entry in a route's `paths`. */
export function kongPath(flavor: Flavor, region: Region, holes: readonly PathRegion[]): string {
  const { type, literal, pattern } = region.path;
  if (holes.length > 0) return `~${prefixWithout(literal, holes)}`;
  // Without a regular expression Kong 3.9 keeps an overflowed priority as a number that converts differently from one
  // time to the next. Then it cannot find the route to remove it, and never rebuilds its router again.
  if (region.regexPriority === undefined && !overflows(flavor, region)) return literal;
  const regex = pattern === undefined ? escapeRegex(literal) + (type === 'exact' ? '$' : '') : userPattern(pattern);
  return `~${regex}${sortMark(flavor, region, regex)}`;
}
