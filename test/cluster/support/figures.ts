import { expect } from 'vitest';
import { usesRealKong, type GatewayOptions, type TrafficReport } from '../harness/index.ts';

type Flavor = NonNullable<GatewayOptions['flavor']>;

/** Runs the tests that are too slow for every day at the size of the faults they come from. */
export const FULL_SIZE = Boolean(process.env['LOCKSTEP_FULL_SIZE']);

/** Flavors differ in how Kong reloads, which the stand-in cannot prove. So at scale it gets only the first. */
export function flavorsAtScale(...flavors: Flavor[]): Flavor[] {
  return usesRealKong || FULL_SIZE ? flavors : flavors.slice(0, 1);
}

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
