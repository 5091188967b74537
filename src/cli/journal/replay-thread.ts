import { parentPort, workerData } from 'node:worker_threads';
import { isIdentical } from '../../journal/index.ts';
import type { Leg } from '../../journal/index.ts';

parentPort?.postMessage(isIdentical(workerData as Leg));
