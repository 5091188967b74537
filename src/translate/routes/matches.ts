import type { GRPCMatch, HTTPMatch, ValueMatch } from '../../model/objects/index.ts';
import { literalAround } from '../kong/index.ts';
import type { MatchModel, ValueCondition } from '../../model/routing-model.ts';
import { InvalidRule, oneLine, oneOf, token, unlessInvalid } from './invalid.ts';

const METHODS = ['GET', 'HEAD', 'POST', 'PUT', 'DELETE', 'CONNECT', 'OPTIONS', 'TRACE', 'PATCH'];
const VALUE_TYPES = ['Exact', 'RegularExpression'] as const;
const PATH = /^\/([-A-Za-z0-9/._~!$&'()*+,;=:@]|%[0-9a-fA-F]{2})*$/;
const NOT_NORMAL = /\/\/|\/\.\.?(\/|$)|%2f/i;
const GRPC_SERVICE = /^\.?[a-z_]\w*(\.[a-z_]\w*)*$/i;
const GRPC_METHOD = /^[a-z_]\w*$/i;

/** Escapes and character classes are matched so as to be skipped; the group holds what Kong's engine lacks. */
const REGEX_PIECE = /(\\[1-9k]|\(\?<?[=!])|\\.|\[\^?\]?(?:\\.|[^\]\\])*\]/gs;

/** A tracked read of whether every node has the `traditional` router, which matches paths with PCRE. */
export type HasPcre = () => boolean;

/** Refuses only what is sure to fail. The rest is for Kong to judge, whose dialect is not JavaScript's. */
export function regex(field: string, source: string, hasPcre?: HasPcre): string {
  if ([...source.matchAll(REGEX_PIECE)].some(([, lacking]) => lacking) && !hasPcre?.()) {
    throw new InvalidRule(field, "Kong's regular expressions have no look-around and no backreferences");
  }
  return oneLine(field, source);
}

/** The `traditional` router takes any header pattern, and one that does not compile then silently matches nothing. */
export function balanced(field: string, source: string): string {
  let depth = 0;
  for (const character of source.replaceAll(REGEX_PIECE, (piece) => (piece.startsWith('(') ? '(' : ''))) {
    depth += character === '(' ? 1 : character === ')' ? -1 : 0;
    if (depth < 0 || character === '[') depth = Number.NaN;
  }
  if (depth !== 0) throw new InvalidRule(field, 'has a bracket without its pair');
  return source;
}

function readPath(field: string, { type, value }: HTTPMatch['path'], hasPcre: HasPcre): MatchModel['path'] {
  const known = oneOf(`${field}.type`, type, ['PathPrefix', ...VALUE_TYPES]);
  if (known === 'RegularExpression') return { type: 'regex', value: regex(field, value, hasPcre) };
  if (!PATH.test(value) || NOT_NORMAL.test(value)) {
    throw new InvalidRule(field, 'must start with "/", be percent-encoded, and hold no "//", "%2F" or dot segment');
  }
  return known === 'Exact' ? { type: 'exact', value } : { type: 'prefix', value: value.replace(/(?<=.)\/$/, '') };
}

export function headerValue(field: string, value: string, isRegex: boolean): string {
  return isRegex ? balanced(field, regex(field, value)) : oneLine(field, value);
}

/** Runs one read. If that throws `InvalidRule`, it notes the error and returns undefined. */
type Attempt = <T>(read: () => T) => T | undefined;

/** Of repeated names, the first valid one counts. */
function readValues(
  field: string,
  values: readonly ValueMatch[],
  attempt: Attempt,
  keepsCase = false,
): ValueCondition[] {
  const conditions = new Map<string, ValueCondition>();
  for (const [index, { type, name: written, value }] of values.entries()) {
    const at = `${field}[${index}]`;
    attempt(() => {
      const name = keepsCase ? token(at, written) : token(at, written).toLowerCase();
      if (conditions.has(name)) return;
      const isRegex = oneOf(`${at}.type`, type, VALUE_TYPES) === 'RegularExpression';
      conditions.set(name, { name, value: headerValue(at, value, isRegex), regex: isRegex });
    });
  }
  return [...conditions.values()];
}

function readGrpcPath(field: string, { type, service, method }: NonNullable<GRPCMatch['method']>): MatchModel['path'] {
  if (!service && !method) throw new InvalidRule(field, 'needs a service or a method');
  if (oneOf(`${field}.type`, type, VALUE_TYPES) === 'RegularExpression') {
    // Each part is matched whole, so its own anchors would only be in the way.
    const part = (source = '[^/]+'): string => `(?:${regex(field, source).replaceAll(/^\^|(?<!\\)\$$/g, '')})`;
    return { type: 'regex', value: `/${part(service)}/${part(method)}$` };
  }
  if ((service && !GRPC_SERVICE.test(service)) || (method && !GRPC_METHOD.test(method))) {
    throw new InvalidRule(field, 'is not a valid gRPC service or method name');
  }
  if (!service) return { type: 'regex', value: `/[^/]+/${method}$` };
  const prefix = `/${service.replace(/^\./, '')}`;
  return method ? { type: 'exact', value: `${prefix}/${method}` } : { type: 'prefix', value: prefix };
}

/**
 * If the match is invalid, `onInvalid` gets the first error. The result is then the valid parts alone, with `written`
 * set so that it ranks as the whole, and may be used only closed.
 */
export function readMatch(
  match: HTTPMatch | GRPCMatch,
  index: number,
  hasPcre: HasPcre,
  onInvalid: (error: InvalidRule) => void,
): MatchModel {
  const field = `matches[${index}]`;
  const errors: InvalidRule[] = [];
  const attempt: Attempt = (read) => unlessInvalid(read, (error) => errors.push(error));
  function finish(model: MatchModel, path: MatchModel['path'], method: boolean, query: number): MatchModel {
    if (!errors[0]) return model;
    onInvalid(errors[0]);
    return { ...model, written: { path, method, headers: match.headers.length, query } };
  }

  const headers = readValues(`${field}.headers`, match.headers, attempt);
  if (!('path' in match)) {
    const { method: call } = match;
    const read = (some: GRPCMatch['method']) => some && attempt(() => readGrpcPath(`${field}.method`, some));
    const path = read(call) ?? read(call && { ...call, method: undefined }) ?? { type: 'prefix', value: '/' };
    const grpc = { serviceLength: call?.service?.length ?? 0, methodLength: call?.method?.length ?? 0 };
    return finish({ index, path, headers, query: [], grpc }, path, false, 0);
  }
  const { type, value } = match.path;
  const valid = attempt(() => readPath(`${field}.path`, match.path, hasPcre));
  const path = valid ?? { type: type === 'Exact' ? 'exact' : type === 'PathPrefix' ? 'prefix' : 'regex', value };
  const method = match.method !== undefined && attempt(() => oneOf(`${field}.method`, match.method, METHODS));
  const query = readValues(`${field}.queryParams`, match.queryParams, attempt, true);
  const model = { index, path: valid ?? literalAround(path), ...(method && { method }), headers, query };
  return finish(model, path, match.method !== undefined, match.queryParams.length);
}
