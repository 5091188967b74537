import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { Recorder, type RecorderOptions } from '../../src/journal/index.ts';
import { Core } from '../../src/machines/core.ts';
import type { Replica } from './replica.ts';
import type { Run } from './run.ts';

const BUILD = { version: 'simulator', id: 'simulator' };

export function describeRun(run: Run, lines: number): string {
  const { seed, setup, violation } = run;
  const verdict = violation ? `breaks ${violation.promise}: ${violation.what}` : 'keeps every promise';
  const settings = Object.entries(setup).map(([name, value]) => `${name}=${value}`);
  const tail = lines > 0 ? [settings.join(' '), ...run.transcript().slice(-lines), ...(violation?.account ?? [])] : [];
  return [`Seed ${seed} ${verdict}`, ...tail].join('\n  ');
}

/** Made afterwards, so that a run that passes pays nothing for it. The commands are those given then, not now. */
export function journalOf(
  { settings, inputs, steps }: Replica,
  options: Partial<Pick<RecorderOptions, 'build' | 'limits'>> = {},
): AsyncIterable<Uint8Array> {
  const core = new Core(settings);
  const recorder = new Recorder({ settings, build: BUILD, core, ...options });
  for (const [place, input] of inputs.entries()) {
    try {
      const again = core.step(input);
      recorder.record(input, steps[place]?.commands ?? again);
    } catch (error) {
      recorder.recordThrow(input, error);
    }
  }
  return recorder.export();
}

/** Leaves the whole transcript and each replica's journal in a folder for the seed, and returns that folder. */
export async function saveRun(run: Run, parent: string): Promise<string> {
  const folder = join(parent, `seed-${run.seed}`);
  await rm(folder, { recursive: true, force: true });
  await mkdir(folder, { recursive: true });
  await writeFile(join(folder, 'transcript.txt'), `${describeRun(run, Infinity)}\n`);
  for (const replica of run.replicas) await writeFile(join(folder, `${replica.name}.jsonl`), journalOf(replica));
  return folder;
}
