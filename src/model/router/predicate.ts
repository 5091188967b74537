import { capture, headerValues, type Matcher, type PathMatch, type RouteRequest } from './match.ts';
import { compileRegex } from './regex.ts';

export interface Operand {
  field: string;
  /** `lower` and `any`, as applied. */
  functions: string[];
}

type Reader = (request: RouteRequest) => string[];

const STRING_FIELDS = new Map<string, Reader>([
  ['http.host', ({ host }) => [host]],
  ['http.path', ({ path }) => [path]],
  ['http.method', ({ method }) => [method]],
  ['net.protocol', ({ protocol }) => [protocol]],
  ['tls.sni', ({ sni }) => (sni === undefined ? [] : [sni])],
]);

const STRING_TESTS = new Map<string, (value: string, literal: string) => boolean>([
  ['==', (value, literal) => value === literal],
  ['!=', (value, literal) => value !== literal],
  ['^=', (value, literal) => value.startsWith(literal)],
  ['=^', (value, literal) => value.endsWith(literal)],
  ['contains', (value, literal) => value.includes(literal)],
]);

const NUMBER_TESTS = new Map<string, (value: number, literal: number) => boolean>([
  ['==', (value, literal) => value === literal],
  ['!=', (value, literal) => value !== literal],
  ['>', (value, literal) => value > literal],
  ['>=', (value, literal) => value >= literal],
  ['<', (value, literal) => value < literal],
  ['<=', (value, literal) => value <= literal],
]);

const MISMATCH = 'Type mismatch between the LHS and RHS values of predicate';

function readerOf(field: string): Reader {
  const [, kind, name = ''] = /^http\.(headers|queries)\.(\w+)$/.exec(field) ?? [];
  if (kind === 'headers') return (request) => headerValues(request, name.toLowerCase());
  if (kind === 'queries') return ({ query }) => query.get(name) ?? [];
  const reader = STRING_FIELDS.get(field);
  if (!reader) throw new Error('Unknown LHS field');
  return reader;
}

function stringTest(field: string, operator: string, literal: string): (value: string, found: PathMatch) => boolean {
  const isPath = field === 'http.path';
  if (operator === '~') {
    const regex = compileRegex(literal, 'rust');
    return (value, found) => {
      const matched = capture(regex, value, found);
      if (isPath && matched !== undefined) found.prefix = matched;
      return matched !== undefined;
    };
  }
  const test = STRING_TESTS.get(operator);
  if (!test) throw new Error(MISMATCH);
  const setsPrefix = isPath && operator !== '!=' && operator !== 'contains';
  return (value, found) => {
    const passes = test(value, literal);
    if (passes && setsPrefix) found.prefix = literal;
    return passes;
  };
}

/** One comparison. An absent field fails it, and a repeated one must pass with every value unless under `any()`. */
export function predicate({ field, functions }: Operand, operator: string, literal: string | number): Matcher {
  if (field === 'net.dst.port') {
    const test = NUMBER_TESTS.get(operator);
    if (!test || typeof literal !== 'number' || functions.includes('lower')) throw new Error(MISMATCH);
    return ({ hostPort, serverPort }) => test(hostPort ?? serverPort, literal);
  }
  const read = readerOf(field);
  if (typeof literal !== 'string') throw new Error(MISMATCH);
  const test = stringTest(field, operator, literal);
  const lower = functions.includes('lower');
  const any = functions.includes('any');
  return (request, found) => {
    const values = read(request);
    const passes = (value: string) => test(lower ? value.toLowerCase() : value, found);
    return any ? values.some(passes) : values.length > 0 && values.every(passes);
  };
}
