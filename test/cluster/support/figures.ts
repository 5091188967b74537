import { expect } from 'vitest';
import { usesRealKong, type TrafficReport } from '../harness/index.ts';

/** Runs the tests that are too slow for every day at the size of the faults they come from. */
export const FULL_SIZE = Boolean(process.env['LOCKSTEP_FULL_SIZE']);

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

/** One stall of a busy machine does not move it. */
export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

export function printFigures(figures: object): void {
  const test = expect.getState().currentTestName;
  process.stdout.write(`[${usesRealKong ? 'Kong' : 'stand-in'}] ${test}: ${JSON.stringify(figures)}\n`);
}

export function trafficFigures({ completed, failed, statuses, errors }: TrafficReport): Record<string, unknown> {
  return { requests: completed, failed, ...(failed > 0 && { outcomes: { ...statuses, ...errors } }) };
}
