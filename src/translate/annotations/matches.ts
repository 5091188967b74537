import { InvalidRule } from '../routes/invalid.ts';
import type { Criteria, MatchModel, ValueCondition } from '../routing-model.ts';

/** Gateway API's limit for one rule, so the numbers from here on are free. */
export const MAX_MATCHES = 64;
const MAX_VARIANTS = 32;

/**
 * A Gateway API match has one method, and one value for each header. Annotations list several, so they make a match
 * of each combination. Where both speak of the same thing, the annotation counts. Throws `InvalidRule`.
 */
export function withCriteria(match: MatchModel, { methods, headers, regexPriority }: Criteria): MatchModel[] {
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
