import { once } from 'node:events';
import { availableParallelism } from 'node:os';
import { Worker } from 'node:worker_threads';
import { isIdentical, splitIntoRanges } from '../../journal/index.ts';
import type { Recording } from '../../journal/index.ts';

/** Each thread builds a whole core of its own, which takes memory, and time that a short range would not repay. */
const MOST_THREADS = 4;
const LEAST_STEPS_EACH = 10_000;

const SCRIPT = new URL('replay-thread.js', import.meta.url);

export interface ParallelOptions {
  readonly to: number;
  readonly threads: number;
  readonly onProgress?: (done: number, total: number) => void;
}

export function threadsWorthUsing(steps: number): number {
  return Math.min(availableParallelism(), MOST_THREADS, Math.floor(steps / LEAST_STEPS_EACH));
}

/**
 * Replays the ranges of a run in parallel, and gives the length of each if all are identical. Otherwise, and when a
 * thread fails, it gives nothing: only a replay from the start can say where the first difference is.
 */
export async function verifyInParallel(
  run: Recording,
  { to, threads, onProgress }: ParallelOptions,
): Promise<number[] | undefined> {
  const workers: Worker[] = [];
  try {
    const ranges = splitIntoRanges(run, to, threads);
    const [own, ...others] = ranges;
    for (const range of others) workers.push(new Worker(SCRIPT, { workerData: range }));
    const verdicts = Promise.allSettled(workers.map((worker) => once(worker, 'message')));
    if (!own || !isIdentical(own, onProgress)) return undefined;
    const agreed = (await verdicts).every((verdict) => verdict.status === 'fulfilled' && verdict.value[0] === true);
    return agreed ? ranges.map(({ steps }) => steps.length) : undefined;
  } catch {
    return undefined;
  } finally {
    await Promise.all(workers.map((worker) => worker.terminate()));
  }
}
