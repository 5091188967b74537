import { parentPort, workerData } from 'node:worker_threads';
import { isIdentical } from '../../journal/index.ts';
import type { StepRange } from '../../journal/index.ts';

parentPort?.postMessage(isIdentical(workerData as StepRange));
