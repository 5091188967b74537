import type { SealedObject } from '../../../model/sealed.ts';
import { anyOf, compare, hostTerm, matchesRegex, valueTerm } from '../expressions.ts';
import { CHALLENGE_PRIORITY, FIRST_INGRESS_PRIORITY, pack } from '../precedence.ts';
import type { Piece, Scope } from './pieces.ts';

const MAX_LENGTH = 2 ** 16 - 1;

/** The longer wins. A Prefix counts the slash that follows it, and an Exact path is just above its Prefix. */
export function pathRank({ match: { path } }: Piece): number {
  const whole = path.type !== 'regex' && !path.partial && (path.type === 'exact' || path.value !== '/');
  return pack([path.value.length + Number(whole), MAX_LENGTH], [Number(path.type === 'exact'), 1]);
}

function priorityOf({ role, hosts, methods, headers, options }: Scope, pieces: readonly Piece[]): number {
  if (role === 'default') return 0;
  const plain = hosts.length > 0 && !hosts.some((host) => host.includes('*'));
  if (role === 'challenge') return CHALLENGE_PRIORITY + Number(plain);
  const rank = pack(
    [[hosts.length, headers.length, methods, options.snis].filter(Boolean).length, 4],
    [headers.length, 255],
    [Number(plain), 1],
    [Math.max(...pieces.map(pathRank)), 2 * MAX_LENGTH + 1],
    [plain ? 0 : (hosts[0]?.length ?? 0), 255],
  );
  return FIRST_INGRESS_PRIORITY + rank;
}

function pathTerm({ path: { type, literal, pattern } }: Piece): string {
  if (pattern !== undefined) return matchesRegex('http.path', `^(?:${pattern})`);
  return compare('http.path', type === 'exact' ? '==' : '^=', literal);
}

export function expressionFields(scope: Scope, pieces: readonly Piece[]): SealedObject {
  const { hosts, methods = [], headers } = scope;
  const choices = [
    hosts.map((host) => (host.endsWith('*') ? compare('lower(http.host)', '^=', host.slice(0, -1)) : hostTerm(host))),
    pieces.map(pathTerm),
    methods.map((method) => compare('http.method', '==', method)),
    ...headers.map(({ name, values }) => values.map((value) => valueTerm('headers', { name, ...value }))),
  ];
  const expression = choices.flatMap((terms) => (terms.length > 0 ? [anyOf(terms)] : [])).join(' && ');
  return { expression, priority: priorityOf(scope, pieces) };
}
