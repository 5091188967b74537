import type { SealedObject } from '../../../model/sealed.ts';
import type { HeaderChoice } from '../../routing-model.ts';
import { escapeRegex } from '../text.ts';
import type { Flavor } from '../traditional/kong-order.ts';
import { userPattern } from '../traditional/paths.ts';
import type { Piece, Scope } from './pieces.ts';

/** The highest that each flavor ranks reliably. */
const TOP_REGEX_PRIORITY: Readonly<Record<Flavor, number>> = { traditional: 2 ** 31 - 1, traditional_compatible: 4095 };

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

/**
 * Kong prefers the route with more kinds of criteria, so a challenge names all that its requests are sure to meet.
 * `snis` does not apply to plain HTTP, and `traditional_compatible` has no room for a fourth kind.
 */
export function challengeFields(flavor: Flavor, hosts: readonly string[]): SealedObject {
  const named = flavor === 'traditional' && hosts.length > 0 && !hosts.some((host) => host.includes('*'));
  return { methods: ['GET', 'HEAD'], ...(named && { snis: hosts }), regex_priority: TOP_REGEX_PRIORITY[flavor] };
}

export function traditionalFields(flavor: Flavor, scope: Scope, pieces: readonly Piece[]): SealedObject {
  const { role, hosts, methods, headers, regexPriority } = scope;
  return {
    ...(hosts.length > 0 && { hosts }),
    paths: pieces.map(kongPath),
    ...(methods && { methods }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers.map((one) => [one.name, headerValues(one)])) }),
    ...(regexPriority && { regex_priority: regexPriority }),
    ...(role === 'challenge' && challengeFields(flavor, hosts)),
  };
}
