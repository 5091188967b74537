import { Tokens } from '../../../model/router/tokens.ts';

/** The tables a template can read. */
export type Scope = Record<string, ReadonlyMap<string, string | string[]> | undefined>;

/** `undefined` is Lua's nil. */
type Value = string | boolean | undefined;
type Lazy = () => Value;

const TOKEN = /"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\w+|\.\.|[=~]=|\S/gs;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t' };

const isTruthy = (value: Value) => value !== undefined && value !== false;

/**
 * Fills in each `$(...)`. Kong runs those as Lua. The fake Kong reads only strings, look-ups, `nil`, `..`, `==`, `~=`,
 * `and` and `or`, and throws at anything else.
 */
export function renderTemplate(template: string, scope: Scope): string {
  const start = template.indexOf('$(');
  if (start < 0) return template;
  const end = closingParenthesis(template, start + 1);
  if (end === undefined) return template.slice(0, start + 2) + renderTemplate(template.slice(start + 2), scope);

  const tokens = new Tokens(template.slice(start + 2, end), TOKEN);
  const value = alternatives(tokens, scope);
  tokens.expect('');
  return template.slice(0, start) + String(value() || '') + renderTemplate(template.slice(end + 1), scope);
}

/** Like Kong, it counts the parentheses inside strings too. */
function closingParenthesis(text: string, opening: number): number | undefined {
  let depth = 0;
  for (let index = opening; index < text.length; index++) {
    if (text[index] === '(') depth++;
    if (text[index] === ')' && --depth === 0) return index;
  }
  return undefined;
}

function alternatives(tokens: Tokens, scope: Scope): Lazy {
  const both = () =>
    tokens
      .separated('and', () => comparison(tokens, scope))
      .reduce((left, right) => () => (isTruthy(left()) ? right() : left()));
  return tokens.separated('or', both).reduce((left, right) => () => (isTruthy(left()) ? left() : right()));
}

function comparison(tokens: Tokens, scope: Scope): Lazy {
  const left = concatenation(tokens, scope);
  if (tokens.peek() !== '==' && tokens.peek() !== '~=') return left;
  const wantsEqual = tokens.take() === '==';
  const right = concatenation(tokens, scope);
  return () => (left() === right()) === wantsEqual;
}

function concatenation(tokens: Tokens, scope: Scope): Lazy {
  const parts = tokens.separated('..', () => atom(tokens, scope));
  if (parts.length === 1) return parts[0];
  return () => {
    const values = parts.map((part) => part());
    if (values.some((value) => typeof value !== 'string')) throw new Error('attempt to concatenate a nil value');
    return values.join('');
  };
}

function atom(tokens: Tokens, scope: Scope): Lazy {
  const token = tokens.take();
  if (token === 'nil') return () => undefined;
  if (/^\d+$/.test(token)) return () => token;
  if (/^["']./s.test(token)) return () => unquote(token);
  if (token === '(') return enclosed(tokens, scope, ')');
  if (!Object.hasOwn(scope, token)) throw new Error(`the fake Kong runs no Lua, and cannot read "${token}"`);

  let key: Lazy;
  if (tokens.accept('[')) key = enclosed(tokens, scope, ']');
  else {
    tokens.expect('.');
    const name = tokens.take();
    key = () => name;
  }
  return () => [scope[token]?.get(String(key()))].flat()[0];
}

function enclosed(tokens: Tokens, scope: Scope, closer: string): Lazy {
  const inner = alternatives(tokens, scope);
  tokens.expect(closer);
  return inner;
}

/** Numeric escapes are bytes, which together may spell UTF-8. */
function unquote(literal: string): string {
  const bytes = Buffer.from(literal.slice(1, -1))
    .toString('latin1')
    .replace(/\\(?:(\d{1,3})|x([0-9a-fA-F]{2})|(.))/gs, (_, decimal?: string, hex?: string, other: string = '') =>
      other ? (ESCAPES[other] ?? other) : String.fromCharCode(Number(decimal ?? `0x${hex}`)),
    );
  return Buffer.from(bytes, 'latin1').toString();
}
