import type { RetryModel } from '../../model/routing-model.ts';
import { sortedNumbers } from '../values.ts';
import { readDuration } from './filters.ts';
import type { Rule } from './filters.ts';
import { InvalidRule } from './invalid.ts';

const MOST_ATTEMPTS = 10;
const DEFAULT_BACKOFF_MS = 25;

/** Throws `InvalidRule`. */
export function readRetry({ retry, timeouts }: Rule): RetryModel | undefined {
  if (!retry) return undefined;
  const { codes, attempts = 1, backoff } = retry;
  if (codes.some((code) => code < 400 || code > 599)) throw new InvalidRule('retry.codes', 'must be from 400 to 599');
  if (attempts < 0) throw new InvalidRule('retry.attempts', 'cannot be negative');
  const withinMs = readDuration('timeouts.request', timeouts?.request);
  return {
    codes: sortedNumbers(codes),
    attempts: Math.min(attempts, MOST_ATTEMPTS),
    backoffMs: readDuration('retry.backoff', backoff) ?? DEFAULT_BACKOFF_MS,
    ...(withinMs && { withinMs }),
  };
}
