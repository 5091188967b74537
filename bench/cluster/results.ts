import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect } from 'vitest';
import { REPOSITORY } from '../../test/cluster/harness/prerequisites.ts';

/** By measure, then by who was measured. */
export type Results = Record<string, Record<string, number>>;

const thisRun: Results = {};
const FILE = join(REPOSITORY, '.cache/bench.json');

export function readResults(): Results {
  return existsSync(FILE) ? JSON.parse(readFileSync(FILE, 'utf8')) : {};
}

/** Prints the figures, and keeps them for the plot. */
export function record(measure: string, figures: Record<string, number>): void {
  const rounded = Object.fromEntries(
    Object.entries(figures).map(([who, value]) => [who, Number(value.toPrecision(3))]),
  );
  thisRun[measure] = { ...thisRun[measure], ...rounded };
  mkdirSync(dirname(FILE), { recursive: true });
  writeFileSync(FILE, JSON.stringify({ ...readResults(), ...thisRun }, undefined, 2));
  process.stdout.write(`${measure}: ${JSON.stringify(rounded)}\n`);
}

/** Marks the run as failed when Lockstep misses a target, and lets it go on. A bound that needs an absent KIC is none. */
export function expectWithin(measure: string, bound: (figures: Record<string, number>) => number): void {
  const figures = thisRun[measure] ?? {};
  const most = bound(figures);
  if (!Number.isNaN(most)) expect.soft(figures['lockstep'], measure).toBeLessThanOrEqual(most);
}

/** By nearest rank. */
export function percentile(values: number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.ceil(share * values.length) - 1] ?? NaN;
}

export async function samples(count: number, take: (index: number) => Promise<number>): Promise<number[]> {
  const values = [];
  for (let index = 0; index < count; index++) values.push(await take(index));
  return values;
}
