import { setTimeout as sleep } from 'node:timers/promises';

const POLL_MS = 20;

export interface WaitOptions {
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** Polls until `check` gives something truthy, and returns that. A throw counts as "not yet". */
export async function until<T>(
  what: string,
  check: () => T | Promise<T>,
  { timeoutMs = 30_000, signal }: WaitOptions = {},
): Promise<NonNullable<T>> {
  const deadline = performance.now() + timeoutMs;
  for (;;) {
    let cause: unknown;
    try {
      const found = await check();
      if (found) return found;
    } catch (error) {
      cause = error;
    }
    if (performance.now() > deadline) throw new Error(`gave up waiting for ${what}`, { cause });
    await sleep(POLL_MS, undefined, { signal });
  }
}
