import type { IngressPath } from '../../model/objects/index.ts';
import { normalisePath } from '../kong/index.ts';
import { InvalidRule, oneOf } from '../routes/invalid.ts';
import { balanced, regex } from '../routes/matches.ts';
import type { MatchModel } from '../routing-model.ts';

export interface PathSyntax {
  /** What marks a path as a regular expression. */
  readonly regexPrefix: string;
  /** Whether a path with unusual characters is one too. */
  readonly detectsRegex: boolean;
}

export type Path = MatchModel['path'];

const PATH_TYPES = ['Exact', 'Prefix', 'ImplementationSpecific'] as const;
const UNUSUAL = /[^\w.~/%-]/;

function literal(path: string): string {
  try {
    normalisePath(path);
    return path;
  } catch {
    throw new InvalidRule('path', 'must start with "/", be UTF-8, and hold no dot segment or control character');
  }
}

/** Throws `InvalidRule`. */
export function readPath({ path: written, pathType }: IngressPath, { regexPrefix, detectsRegex }: PathSyntax): Path {
  const path = written.replaceAll(/\/{2,}/g, '/') || '/';
  const type = oneOf('pathType', pathType, PATH_TYPES);
  if (type === 'Exact') return { type: 'exact', value: literal(path) };
  if (type === 'Prefix') return { type: 'prefix', value: literal(path).replace(/(?<=.)\/$/, '') };

  const marked = path.startsWith(regexPrefix);
  if (!marked && !(detectsRegex && UNUSUAL.test(path))) return { type: 'prefix', value: literal(path), partial: true };
  const pattern = marked ? path.slice(regexPrefix.length) || '/' : path;
  return { type: 'regex', value: balanced('path', regex('path', pattern)) };
}

/** A path that is taken as it is written, though its owner seems to mean a pattern. */
export function looksLikePattern({ type, value }: Path): boolean {
  return type !== 'regex' && /[*([|]/.test(value);
}
