import { Tokens } from './tokens.ts';
import type { Matcher } from './match.ts';
import { predicate, type Operand } from './predicate.ts';

const TOKEN = /r#".*?"#|"(?:[^"\\]|\\["\\nrt])*"|[A-Za-z][\w.]*|-?\d+|&&|\|\||[=!^<>]=|=\^|\S/gs;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

/** Compiles a route's `expression`, or throws. */
export function compileExpression(source: string): Matcher {
  const tokens = new Tokens(source, TOKEN);
  const matcher = conjunction(tokens);
  tokens.expect('');
  return matcher;
}

// Unlike in most languages, Kong's `||` binds tighter than its `&&`.
function conjunction(tokens: Tokens): Matcher {
  const parts = tokens.separated('&&', () => disjunction(tokens));
  return parts.length === 1 ? parts[0] : (request, found) => parts.every((part) => part(request, found));
}

function disjunction(tokens: Tokens): Matcher {
  const parts = tokens.separated('||', () => term(tokens));
  return parts.length === 1 ? parts[0] : (request, found) => parts.some((part) => part(request, found));
}

function term(tokens: Tokens): Matcher {
  const negated = tokens.accept('!');
  if (!negated && tokens.peek() !== '(') return predicate(operand(tokens), tokens.take(), literal(tokens.take()));
  tokens.expect('(');
  const inner = conjunction(tokens);
  tokens.expect(')');
  return negated ? (request, found) => !inner(request, found) : inner;
}

function operand(tokens: Tokens): Operand {
  const name = tokens.take();
  if (!tokens.accept('(')) return { field: name, functions: [] };
  if (name !== 'lower' && name !== 'any') throw new Error(`unknown transformation function: ${name}`);
  const { field, functions } = operand(tokens);
  tokens.expect(')');
  return { field, functions: [...functions, name] };
}

function literal(token: string): string | number {
  if (token.startsWith('r#"')) return token.slice(3, -2);
  if (/^-?\d+$/.test(token)) return Number(token);
  if (!/^".*"$/s.test(token)) throw new Error('expected rhs');
  return token.slice(1, -1).replace(/\\(.)/g, (_, escaped: string) => ESCAPES[escaped] ?? escaped);
}
