import type { IngressPath } from '../../model/objects/index.ts';
import { normalisePath } from '../kong/index.ts';
import { InvalidRule, oneOf } from '../routes/invalid.ts';
import { balanced, regex } from '../routes/matches.ts';
import type { HasPcre } from '../routes/matches.ts';
import type { MatchModel } from '../../model/routing-model.ts';

export interface PathSyntax {
  /** What marks a path as a regular expression. */
  readonly regexPrefix: string;
  /** Whether a path with unusual characters is one too. */
  readonly detectsRegex: boolean;
  readonly hasPcre: HasPcre;
}

export type Path = MatchModel['path'];

const PATH_TYPES = ['Exact', 'Prefix', 'ImplementationSpecific'] as const;
const UNUSUAL = /[^\w.~/%-]/;

/** What the Ingress says, whether or not that is valid. */
export function readPath({ path: written, pathType }: IngressPath, { regexPrefix, detectsRegex }: PathSyntax): Path {
  const path = written.replaceAll(/\/{2,}/g, '/') || '/';
  if (pathType === 'Exact') return { type: 'exact', value: path };
  if (pathType === 'Prefix') return { type: 'prefix', value: path.replace(/(?<=.)\/$/, '') };
  if (path.startsWith(regexPrefix)) return { type: 'regex', value: path.slice(regexPrefix.length) || '/' };
  return detectsRegex && UNUSUAL.test(path)
    ? { type: 'regex', value: path }
    : { type: 'prefix', value: path, partial: true };
}

/** Throws `InvalidRule`. */
export function checkPath({ pathType }: IngressPath, { type, value }: Path, { hasPcre }: PathSyntax): void {
  oneOf('pathType', pathType, PATH_TYPES);
  if (type === 'regex') return void balanced('path', regex('path', value, hasPcre));
  try {
    normalisePath(value);
  } catch {
    throw new InvalidRule('path', 'must start with "/", be UTF-8, and hold no dot segment or control character');
  }
}

/** Whether a literal path looks as if it was meant as a regular expression. */
export function looksLikePattern({ type, value }: Path): boolean {
  return type !== 'regex' && /[*([|]/.test(value);
}
