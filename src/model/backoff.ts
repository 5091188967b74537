import { digestOf } from './digest.ts';
import type { Failure } from './failure.ts';

export interface Backoff {
  readonly firstMs: number;
  readonly capMs: number;
}

/** Someone has to change a Role or a quota first, so asking often is of no use. */
const FORBIDDEN: Backoff = { firstMs: 5000, capMs: 30_000 };

/** Doubles up to a cap. Any jitter comes from `seed`, so that replicas differ and a replay does not. */
export function backoffMs({ firstMs, capMs }: Backoff, failures: number, seed?: string): number {
  const jitter = seed === undefined ? 1 : Number.parseInt(digestOf([seed, failures]).slice(0, 4), 16) / 0xffff;
  return Math.round(Math.min(capMs, firstMs * 2 ** Math.max(0, failures - 1)) * (0.75 + jitter / 4));
}

/** How long a write to the API server waits after it has failed so many times in a row. */
export function retryMs(backoff: Backoff, failures: number, failure: Failure, seed?: string): number {
  return Math.max(
    failure.retryAfterMs ?? 0,
    backoffMs(failure.reason === 'forbidden' ? FORBIDDEN : backoff, failures, seed),
  );
}
