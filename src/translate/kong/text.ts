import { Inexpressible } from './rule-faults.ts';

// Escaping for the languages that a route's text ends up in: regular expressions and URL paths.

export function escapeRegex(text: string): string {
  return text.replaceAll(/[.*+?^${}()|[\]\\]/g, '\\$&');
}

export function hasControlCharacters(text: string): boolean {
  return /[^\P{Cc}\t]/u.test(text);
}

const RESERVED = "!*'();:@&=+$,/?%#[]";

/** A path as Kong's router sees a request's: percent-decoded, except for reserved characters. */
export function normalisePath(path: string): string {
  const keepReserved = (escape: string, hex: string): string =>
    RESERVED.includes(String.fromCharCode(Number.parseInt(hex, 16))) ? `%25${hex.toUpperCase()}` : escape;
  let decoded = '';
  try {
    decoded = decodeURIComponent(path.replaceAll(/%([\da-f]{2})/gi, keepReserved));
  } catch {
    // Refused below.
  }
  if (!decoded.startsWith('/') || hasControlCharacters(decoded) || /\/\/|\/\.\.?(\/|$)/.test(decoded)) {
    throw new Inexpressible(
      `Kong cannot match the path ${JSON.stringify(path)}; write an absolute UTF-8 path without empty or dot segments`,
    );
  }
  return decoded;
}

/**
 * An absolute URL path, with whatever may not appear in one percent-encoded. The `marks` stay as they are: `?` starts a
 * query, and in a redirect `#` starts a fragment.
 */
export function encodePath(path: string, marks: '' | '?' | '?#' = ''): string {
  const encoded = path.replaceAll(/[?#]|[^?#\w.~/:@!$&'()*+,;=%-]+|%(?![\da-f]{2})/gi, (run) =>
    marks.includes(run) ? run : encodeURIComponent(run),
  );
  return encoded.startsWith('/') ? encoded : `/${encoded}`;
}

/** Whether a part of the pattern may escape an anchor put in front of it. In doubt, yes. */
export function hasOpenAlternative(pattern: string): boolean {
  if (!pattern.includes('|')) return false;
  if (/\\Q|\(\?[^:P<=!]|\[\^?\]|\[[^\]]*\[/.test(pattern)) return true;
  let depth = 0;
  for (const character of pattern.replaceAll(/\\./gs, '').replaceAll(/\[[^\]]*\]/g, '')) {
    depth += Number(character === '(') - Number(character === ')');
    if (character === '|' && depth <= 0) return true;
  }
  return false;
}

/** Text with which every path that the pattern matches begins. */
export function literalPrefix(pattern: string): string {
  const literal = hasOpenAlternative(pattern) ? undefined : /^\^?(\/[\w/~-]*)(?![*?{])/.exec(pattern)?.[1];
  return literal ?? '/';
}
