import type { SealedObject } from '../../../model/sealed.ts';
import type { HeaderChoice } from '../../routing-model.ts';
import { challengeFields } from '../challenges.ts';
import { escapeRegex } from '../text.ts';
import type { Flavor } from '../traditional/kong-order.ts';
import { userPattern } from '../traditional/paths.ts';
import type { Piece, Scope } from './pieces.ts';

function kongPath({ path: { type, literal, pattern } }: Piece): string {
  if (pattern !== undefined) return `~${userPattern(pattern)}`;
  return type === 'exact' ? `~${escapeRegex(literal)}$` : literal;
}

/** Kong reads `~*` as the start of a pattern only in a header's sole value, so several become one pattern. */
function headerValues({ values }: HeaderChoice): string[] {
  if (values.every(({ regex }) => !regex)) return values.map(({ value }) => value);
  const patterns = values.map(({ value, regex }) => (regex ? value : `^${escapeRegex(value.toLowerCase())}$`));
  return [`~*${patterns.length > 1 ? patterns.map((pattern) => `(?:${pattern})`).join('|') : patterns.join('')}`];
}

export function traditionalFields(flavor: Flavor, scope: Scope, pieces: readonly Piece[]): SealedObject {
  const { role, hosts, methods, headers, regexPriority } = scope;
  return {
    ...(hosts.length > 0 && { hosts }),
    paths: pieces.map(kongPath),
    ...(methods && { methods }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers.map((one) => [one.name, headerValues(one)])) }),
    ...(regexPriority && { regex_priority: regexPriority }),
    ...(role === 'challenge' && challengeFields(flavor)),
  };
}
