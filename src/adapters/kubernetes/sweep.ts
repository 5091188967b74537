import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

type Collector = (options: { type: 'minor' }) => void;

const SWEEP_EVERY_BYTES = 4 * 2 ** 20;

let unswept = 0;
let collect: Collector | undefined;

/**
 * Node allocates a buffer for each chunk it reads, and V8 lets 32 MiB of dead ones pile up before it looks. Collecting
 * the young generation sooner takes about a millisecond, and keeps a long list from raising the process's peak memory.
 */
export function sweepAfter(bytes: number): void {
  unswept += bytes;
  if (unswept < SWEEP_EVERY_BYTES) return;
  unswept = 0;
  collect ??= findCollector();
  collect({ type: 'minor' });
}

function findCollector(): Collector {
  setFlagsFromString('--expose-gc');
  return runInNewContext('globalThis.gc ?? (() => {})') as Collector;
}
