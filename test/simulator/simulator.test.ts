import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { describeRun, saveRun } from '../../src/sandbox/simulator/report.ts';
import { simulate } from '../../src/sandbox/simulator/run.ts';
import { lockstep, newFolder, removeFolders } from '../journal/terminal.ts';
import { times } from '../support/manifests.ts';

afterAll(removeFolders);

// Seed 50 also sits out a long silence.
const SEEDS = [...times(24, (i) => i + 1), 50];

it.each(SEEDS)('seed %i keeps every promise', async (seed) => {
  const run = await simulate(seed);
  expect(run.violation, run.violation && describeRun(run, 60)).toBeUndefined();
});

it('a seed gives the same run every time, and leaves journals that replay', async () => {
  const [run, again, other] = [await simulate(3), await simulate(3), await simulate(4)];
  expect(again.transcript()).toEqual(run.transcript());
  expect(other.transcript()).not.toEqual(run.transcript());

  const folder = await saveRun({ ...run, violation: { promise: 'P1', what: 'a test' } }, newFolder());
  expect(readFileSync(join(folder, 'transcript.txt'), 'utf8')).toMatch(/^Seed 3 breaks P1: a test\n/);
  const { identical, runs } = (await lockstep('replay', folder, '--json')).json();
  expect([identical, runs.length]).toEqual([true, run.replicas.length]);
});
