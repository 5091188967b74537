import { writtenOf } from '../kong/index.ts';
import { InvalidRule } from '../routes/invalid.ts';
import { writtenCriteria } from '../../model/routing-model.ts';
import type { Criteria, MatchModel, ValueCondition } from '../../model/routing-model.ts';

/** Gateway API's limit on matches per rule. Higher indexes are free for the variants that annotations add. */
export const MAX_MATCHES = 64;
const MAX_VARIANTS = 32;

/** Removes the conditions that the annotations override. The match still ranks as if it had the annotations' own. */
function withoutOverridden(match: MatchModel, criteria: NonNullable<Criteria['written']>): MatchModel {
  const { method: _, ...anyMethod } = match;
  const headers = match.headers.filter(({ name }) => !criteria.headers.includes(name));
  const own = writtenOf(match);
  const count = own.headers - match.headers.length + headers.length + criteria.headers.length;
  const written = { ...own, method: own.method || criteria.methods, headers: count };
  return { ...(criteria.methods ? anyMethod : match), headers, written };
}

/** For a guarded match with too many combinations: one wider match in place of them all. */
export function widenedForCriteria(match: MatchModel, criteria: Criteria): MatchModel {
  return withoutOverridden(match, writtenCriteria(criteria));
}

/**
 * A Gateway API match has one method, and one value per header. Annotations list several, so each combination becomes
 * a match. An annotation overrides the match's own condition. Throws `InvalidRule`.
 */
export function withCriteria(asked: MatchModel, { methods, headers, regexPriority, written }: Criteria): MatchModel[] {
  const match = written ? withoutOverridden(asked, written) : asked;
  const count = headers.reduce((product, { values }) => product * values.length, methods?.length ?? 1);
  if (count > MAX_VARIANTS) {
    const message = `the annotations for methods and headers make ${count} combinations, and ${MAX_VARIANTS} is the limit`;
    throw new InvalidRule(`matches[${match.index}]`, message);
  }
  const own = match.headers.filter(({ name }) => !headers.some((header) => header.name === name));
  const headerSets = headers.reduce<ValueCondition[][]>(
    (sets, { name, values }) => sets.flatMap((set) => values.map((value) => [...set, { name, ...value }])),
    [own],
  );
  const ranked = regexPriority && match.path.type === 'regex' ? { ...match, regexPriority } : match;
  return (methods ?? [match.method])
    .flatMap((method) => headerSets.map((set) => ({ ...ranked, ...(method && { method }), headers: set })))
    .map((variant, position) => ({ ...variant, index: match.index + position * MAX_MATCHES }));
}
