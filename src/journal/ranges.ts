import { dequal } from 'dequal/lite';
import type { Checkpoint } from '../machines/core.ts';
import { countWhile } from '../model/binary-search.ts';
import type { Header, Recording, Step } from './recording.ts';
import { Replayer } from './replayer.ts';

/** A part of a run that replays by itself. Plain data, so that it can go to another thread. */
export interface StepRange {
  readonly header: Header;
  readonly checkpoints: readonly { readonly seq: number; readonly state: Checkpoint }[];
  readonly steps: readonly Step[];
  /** The state from which the next range starts, unless steps are missing between them. */
  readonly end: Checkpoint | undefined;
}

/** Cuts the steps up to `to` into at most `count` ranges, as even as the checkpoints allow. */
export function splitIntoRanges({ header, checkpoints, steps }: Recording, to: number, count: number): StepRange[] {
  const upTo = (end: number): number => countWhile(steps, ({ seq }) => seq <= end);
  const total = upTo(to);
  const cuts = checkpoints.map(({ seq }) => upTo(seq)).filter((cut) => cut > 0 && cut < total);
  const nearest = (aim: number): number => cuts.toSorted((a, b) => Math.abs(a - aim) - Math.abs(b - aim))[0] ?? 0;
  const starts = [...new Set([0, ...Array.from({ length: count - 1 }, (_, i) => nearest((total * (i + 1)) / count))])];

  return starts.map((start, i) => {
    const own = steps.slice(start, starts[i + 1] ?? total);
    // A replay needs a checkpoint where it begins, and after each gap.
    const resumptions = new Set(own.flatMap(({ seq }, j) => (own[j - 1]?.seq === seq - 1 ? [] : [seq - 1])));
    const needed = checkpoints.filter(({ seq }) => resumptions.has(seq));
    const end = i + 1 < starts.length ? checkpoints.find(({ seq }) => seq === own.at(-1)?.seq)?.load() : undefined;
    return { header, checkpoints: needed.map((saved) => ({ seq: saved.seq, state: saved.load() })), steps: own, end };
  });
}

/** Whether every step of it gives the recorded commands, and it ends in the state that the next range starts from. */
export function isIdentical(range: StepRange, onProgress?: (done: number, total: number) => void): boolean {
  const checkpoints = range.checkpoints.map(({ seq, state }) => ({ seq, at: state.at, load: () => state }));
  const replayer = new Replayer({ ...range, checkpoints, gaps: [], cutShort: false });
  let done = 0;
  for (const { same, core } of replayer.steps()) {
    if (!same) return false;
    done++;
    onProgress?.(done, range.steps.length);
    if (done === range.steps.length) return !range.end || dequal(core.checkpoint(), range.end);
  }
  return false;
}
