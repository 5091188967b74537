import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

type Collector = (options: { type: 'minor' }) => void;

const COLLECT_EVERY_BYTES = 4 * 2 ** 20;

let uncollected = 0;
let collect: Collector | undefined;

/**
 * Node allocates a buffer for each chunk it reads, and V8 lets 32 MiB of dead ones pile up before it looks. Collecting
 * the young generation sooner takes about a millisecond, and keeps a long list from raising the process's peak memory.
 */
export function collectGarbageAfter(bytes: number): void {
  uncollected += bytes;
  if (uncollected < COLLECT_EVERY_BYTES) return;
  uncollected = 0;
  collect ??= findCollector();
  collect({ type: 'minor' });
}

function findCollector(): Collector {
  setFlagsFromString('--expose-gc');
  return runInNewContext('globalThis.gc ?? (() => {})') as Collector;
}
