import { backoffMs, retryMs } from '../model/backoff.ts';
import type { Failure } from '../model/failure.ts';

export const BACKOFF = { firstMs: 250, capMs: 30_000 };
export const FAILURES_WORTH_A_NOTE = 3;

const GATEWAY_REST = { firstMs: 1000, capMs: 10_000 };
/** Other kinds rest only once one generation keeps changing, as when another writer undoes our work. */
const FREE_WRITES = 4;
/** An object stops counting as churning after twice its delay, plus this long, without a write. */
const CALM_MS = 3_000;

/** When one object may be written next. */
export interface Pace {
  readonly startedAt: number;
  readonly restMs: number;
  /** Writes of one generation in close succession. */
  readonly streak: number;
  readonly generation: number;
  readonly failures: number;
  readonly retry?: { readonly at: number; readonly conflict: boolean };
}

function restMs(streak: number, gateway: boolean): number {
  if (gateway) return backoffMs(GATEWAY_REST, Math.ceil(streak / 3));
  return streak <= FREE_WRITES ? 0 : backoffMs(BACKOFF, streak - FREE_WRITES);
}

export function started(before: Pace | undefined, gateway: boolean, generation: number, now: number): Pace {
  const churning = before?.generation === generation && now - before.startedAt < 2 * before.restMs + CALM_MS;
  const streak = churning ? before.streak + 1 : 1;
  return { startedAt: now, restMs: restMs(streak, gateway), streak, generation, failures: before?.failures ?? 0 };
}

export function failed(pace: Pace, failure: Failure, now: number): Pace {
  const failures = pace.failures + 1;
  return {
    ...pace,
    failures,
    retry: { at: now + retryMs(BACKOFF, failures, failure), conflict: failure.reason === 'conflict' },
  };
}

/** A newer stored version is what a conflict was waiting for. */
export function refreshed(pace: Pace | undefined): Pace | undefined {
  return pace?.retry?.conflict ? { ...pace, retry: undefined } : pace;
}

/** A new generation is written without the delay that earlier ones built up. */
export function nextWriteAt(pace: Pace | undefined, gateway: boolean, generation: number): number {
  if (!pace) return 0;
  const rest = pace.generation === generation ? pace.restMs : restMs(1, gateway);
  return Math.max(pace.startedAt + rest, pace.retry?.at ?? 0);
}
