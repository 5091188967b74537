import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, expect, it, onTestFinished, vi } from 'vitest';
import { VirtualClock } from './clock.ts';
import { describeRun, saveRun } from './report.ts';
import { simulate } from './run.ts';
import { Tenants } from './tenants.ts';
import { lockstep, newFolder, removeFolders } from '../journal/terminal.ts';
import { times } from '../support/manifests.ts';

afterAll(removeFolders);

// Seed 50 also sits out a long silence.
const SEEDS = times(50, (i) => i + 1);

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

it('a throw is a violation that names its seed', async () => {
  const mend = vi.spyOn(Tenants.prototype, 'mend').mockImplementation(() => {
    throw new Error('out of order');
  });
  onTestFinished(() => mend.mockRestore());
  expect(describeRun(await simulate(2), 0)).toMatch(/^Seed 2 breaks crash: the run: Error: out of order/);
});

it('the clock does not wait for ever on tasks that set each other off', async () => {
  const clock = new VirtualClock();
  const spin = (): unknown => clock.soon(spin);
  spin();
  await expect(clock.advance(1, () => false)).rejects.toThrow('time stands still');
});
