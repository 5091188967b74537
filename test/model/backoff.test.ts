import { expect, it } from 'vitest';
import { retryMs } from '../../src/model/backoff.ts';
import { failure } from '../../src/model/failure.ts';

it.for([
  ['a timeout', failure('timeout', ''), [250, 500, 1000, 1000]],
  ['a missing permission', failure('forbidden', ''), [5000, 10_000, 20_000, 30_000]],
  ['a Retry-After', { ...failure('error', ''), retryAfterMs: 700 }, [700, 700, 1000, 1000]],
] as const)('a write backs off after %s', ([, why, waits]) => {
  expect([1, 2, 3, 4].map((failures) => retryMs({ firstMs: 250, capMs: 1000 }, failures, why))).toEqual(waits);
});
