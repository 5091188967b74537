import { readdirSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, expect, it, onTestFinished } from 'vitest';
import { fileNameOf, journalFiles, journalFolder, type JournalFolder } from '../../src/adapters/journal/index.ts';
import { readRuns, Recorder, Replayer, type Gap, type Limits } from '../../src/journal/index.ts';
import { Core } from '../../src/machines/core.ts';
import { BUILD } from '../../src/runtime/index.ts';
import { DiskWriter } from '../../src/runtime/journal/disk-writer.ts';
import { VirtualClock } from '../simulator/clock.ts';
import type { Replica } from '../simulator/replica.ts';
import { expectFlow, stage } from '../scenarios/stage.ts';
import { playStory } from './story.ts';
import { lockstep, newFolder, removeFolders, stored } from './terminal.ts';

afterAll(removeFolders);

let leader: Replica;
beforeAll(async () => {
  ({ leader } = await playStory());
});

/** Feeds the story to a writer whose disk can fill up or hang. */
function rig(limits: Partial<Limits> = {}, bytes = 2 ** 30) {
  const path = newFolder();
  const real = journalFolder(path);
  const disk = { full: false, hang: Promise.resolve() };
  const folder: JournalFolder = {
    ...real,
    async create(name) {
      const file = await real.create(name);
      const append = async (chunk: Uint8Array): Promise<void> => {
        await disk.hang;
        await file.append(disk.full ? chunk.subarray(0, 30) : chunk);
        if (disk.full) throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      };
      return { ...file, append };
    },
  };
  const core = new Core(leader.settings);
  const recorder = new Recorder({ settings: leader.settings, build: BUILD, core, limits });
  const [errors, gaps, clock] = [[] as string[], [] as Gap[], new VirtualClock()];
  const told = { onError: (message: string) => errors.push(message), onGap: (gap: Gap) => gaps.push(gap) };
  const writer = new DiskWriter({ recorder, folder, bytes, clock, ...told });
  const feed = (count = Infinity): void => {
    for (const input of leader.inputs.slice(recorder.seq, recorder.seq + count))
      recorder.record(input, core.step(input));
  };
  const write = async (count = Infinity): Promise<void> => {
    const end = Math.min(recorder.seq + count, leader.inputs.length);
    while (recorder.seq < end) {
      feed(5);
      await writer.flush();
    }
  };
  return { path, disk, clock, writer, errors, gaps, feed, write };
}

it('rotates within its cap into files that each replay alone, and removes only its own', async () => {
  const cap = 400_000;
  const { path, writer, write } = rig({ segmentSteps: 5 }, cap);
  stored('Mine.', 'notes.txt', path);
  await write();
  await writer.close('stopped');

  const files = await journalFiles(path);
  expect(files.length).toBeGreaterThan(1);
  expect(files[0]!.name).not.toContain('-000001.');
  expect(files.reduce((sum, { bytes }) => sum + bytes, 0)).toBeLessThanOrEqual(cap);
  for (const file of files) {
    const [run] = await readRuns([file]);
    expect(new Replayer(run!).verify()).toEqual({ verified: run!.steps.length, skipped: 0 });
  }
  expect((await lockstep('replay', path, '--json')).json().runs).toMatchObject([
    { identical: true, cutShort: false, gaps: [], last: { seq: leader.inputs.length } },
  ]);
  expect(statSync(join(path, 'notes.txt')).size).toBe(5);
});

it('makes room among old files while its own outgrows its share', async () => {
  const cap = 400_000;
  const { path, writer, write } = rig({}, cap);
  for (let i = 0; i < 8; i++) stored('x'.repeat(cap / 8), fileNameOf({ run: 'a', startedAt: 0 }, i), path);
  const sizes = (): number[] => readdirSync(path).map((name) => statSync(join(path, name)).size);
  for (let written = 0; written < leader.inputs.length; written += 5) {
    await write(5);
    expect(sizes().reduce((sum, bytes) => sum + bytes)).toBeLessThanOrEqual(cap);
  }
  await writer.close('stopped');
  expect(Math.max(...sizes())).toBeGreaterThan(cap / 4);
});

it('loses nothing to a full disk that recovers while the steps are in memory, and leaves no litter', async () => {
  const { path, disk, writer, errors, gaps, write } = rig();
  await write(50);
  disk.full = true;
  await write(30);
  expect([errors.length, writer.lag]).toEqual([6, 30]);
  disk.full = false;
  await write();
  await writer.close('stopped');
  expect([gaps, readdirSync(path).length]).toEqual([[], 2]);
  expect((await lockstep('replay', path)).stdout).toContain(`Identical: ${leader.inputs.length} steps`);
});

it.each([
  ['full', 'the disk failed (ENOSPC)'],
  ['slow', 'the disk was too slow'],
])('marks a gap when the disk is %s for longer, and replays on both sides of it', async (trouble, why) => {
  const { path, disk, writer, gaps, feed, write } = rig({ steps: 60 });
  await write(50);
  let resume = (): void => {};
  if (trouble === 'slow') disk.hang = new Promise((resolve) => (resume = resolve));
  disk.full = trouble === 'full';
  feed(1);
  const flushed = writer.flush();
  await (disk.full ? flushed : new Promise(setImmediate));
  feed(80);
  disk.full = false;
  resume();
  await write();
  await writer.close('stopped');

  expect(gaps).toMatchObject([{ why }]);
  const { status, stdout } = await lockstep('replay', path);
  const [{ from, to }] = gaps as [Gap];
  expect(stdout).toContain(`Steps ${from} to ${to} are missing: ${why}.`);
  expect(stdout).toContain(`Identical: ${leader.inputs.length - (to - from + 1)} steps`);
  expect(status).toBe(0);
});

it('moves on when memory has let go of every step', async () => {
  const { path, writer, gaps, feed } = rig({ bytes: 1 });
  feed(10);
  await writer.close('stopped');
  expect([writer.lag, gaps]).toMatchObject([0, [{ from: 1, to: 10 }]]);
  expect((await lockstep('replay', path)).stdout).toContain(
    'Steps 1 to 10 are missing: they did not fit in --journal-memory-mib',
  );
});

it('does not keep the process from ending when the disk hangs', async () => {
  const { disk, clock, writer, feed } = rig();
  disk.hang = new Promise((resume) => onTestFinished(() => (resume(), writer.close('stopped'))));
  feed(10);
  const closed = writer.close('stopped');
  await clock.advance(2000, () => false);
  await closed;
  expect(writer.lag).toBe(10);
});

it('a daemon that cannot write goes on pushing, says so once, and catches up', async () => {
  const obstacle = stored('A file where the folder should be.');
  const path = join(obstacle, 'journal');
  const staged = await stage({ flags: { 'journal-dir': path } });
  const { daemon } = staged;
  await expect
    .poll(async () => (await daemon.get('/metrics')).body, { timeout: 30_000 })
    .toMatch(/^lockstep_journal_write_errors_total [1-9]/m);
  await expectFlow(staged);
  expect((await daemon.get('/metrics')).body).toMatch(/^lockstep_journal_unwritten_steps [1-9]/m);
  expect(daemon.logs.filter((line) => JSON.stringify(line).includes('Cannot write the journal'))).toHaveLength(1);

  rmSync(obstacle);
  await daemon.stop();
  expect((await lockstep('replay', path, '--json')).json().runs).toMatchObject([{ verified: daemon.steps.length }]);
});
