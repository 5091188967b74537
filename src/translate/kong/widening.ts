import type { MatchModel, RuleModel } from '../../model/routing-model.ts';
import { writtenOf } from './precedence.ts';
import { unlessThrown } from './rule-faults.ts';
import { literalPrefix, normalisePath } from './text.ts';

// A guarded match is never dropped, since its requests would go to a broader route that may have no guard. If it
// cannot be served, the nearest wider match that Kong can express is closed in its place, at the same rank.

type Path = MatchModel['path'];

const ANY_PATH: Path = { type: 'prefix', value: '/' };

export function closed({ index, matches, guards, hosts }: RuleModel): RuleModel {
  const action = { type: 'fail', closed: true } as const;
  return { index, matches, action, plugins: [], ...(guards && { guards }), ...(hosts && { hosts }) };
}

function withoutDotSegments(path: string): string {
  const segments: string[] = [];
  for (const segment of path.split('/')) {
    if (segment === '..') segments.pop();
    else if (segment !== '.' && segment !== '') segments.push(segment);
  }
  return `/${segments.join('/')}${segments.length > 0 && path.endsWith('/') ? '/' : ''}`;
}

/** A literal path that every router can express, and that covers whatever `path` may have been meant to match. */
export function literalAround(path: Path): Path {
  const isPattern = path.type === 'regex';
  const meant = withoutDotSegments(isPattern ? literalPrefix(path.value) : path.value);
  if (isPattern) return { type: 'prefix', value: meant, partial: true };
  if (unlessThrown(() => normalisePath(meant)) !== undefined) {
    return { ...path, value: path.type === 'prefix' && !path.partial ? meant.replace(/(?<=.)\/$/, '') : meant };
  }
  return { type: 'prefix', value: meant.replace(/\.*[^\w/.~-].*/s, ''), partial: true };
}

/** Keeps only the conditions that pass `canExpress` on their own. The rank is unchanged. */
export function widen(match: MatchModel, canExpress: (match: MatchModel) => boolean): MatchModel {
  const { method, headers, query, ...rest } = match;
  const bare: MatchModel = { ...rest, path: ANY_PATH, headers: [], query: [], written: writtenOf(match) };
  return {
    ...bare,
    path: canExpress({ ...bare, path: match.path }) ? match.path : literalAround(match.path),
    ...(method && canExpress({ ...bare, method }) && { method }),
    headers: headers.filter((header) => canExpress({ ...bare, headers: [header] })),
    query: query.filter((parameter) => canExpress({ ...bare, query: [parameter] })),
  };
}

/** Removes the match's regular expressions, the only part of it that Kong can reject. */
export function withoutPatterns(match: MatchModel): MatchModel {
  const isLiteral = ({ path, headers, query }: MatchModel): boolean =>
    path.type !== 'regex' && [...headers, ...query].every(({ regex }) => !regex);
  return { ...widen(match, isLiteral), unvetted: true };
}

/** The match as a literal path and nothing more. */
export function pathAlone(match: MatchModel): MatchModel {
  return widen(match, () => false);
}
