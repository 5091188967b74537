import { Core } from '../machines/core.ts';
import type { Transition } from '../machines/effect-dispatcher.ts';
import { countWhile } from '../model/binary-search.ts';
import type { Command } from '../model/commands.ts';
import { messageOf } from '../model/failure.ts';
import { migrated } from './migration.ts';
import { digestOfCommands } from './recording.ts';
import type { Recording, SavedState, Step } from './recording.ts';

/** After the step with this number, or after the last step up to this time. */
export type Point = { readonly seq: number } | { readonly at: number };

export interface ReplayedStep extends Omit<Step, 'commands' | 'threw'> {
  readonly recorded: Step;
  /** What the core gives now. */
  readonly commands: readonly Command[];
  readonly threw: string | undefined;
  readonly same: boolean;
  /** As it stands after the step. It changes with the next. */
  readonly core: Core;
}

export interface Verification {
  /** How many steps gave the recorded commands. */
  readonly verified: number;
  /** How many had no checkpoint before them that this build could start from. */
  readonly skipped: number;
  readonly difference?: Omit<ReplayedStep, 'core'>;
}

export interface Span {
  /** Start from the checkpoint with this number. By default, from the earliest point. */
  readonly from?: number;
  readonly to?: number;
}

/** The journal does not reach the point that was asked for, or this build cannot get there. */
export class OutOfReach extends Error {}

/** Runs a recording through the real core, with no I/O. */
export class Replayer {
  readonly recording: Recording;
  readonly #onTransition: ((transition: Transition) => void) | undefined;
  #cursor: { readonly core: Core; seq: number } | undefined;

  /** `onTransition` is called in each step that is run, including those on the way to a point. */
  constructor(recording: Recording, onTransition?: (transition: Transition) => void) {
    this.recording = recording;
    this.#onTransition = onTransition;
  }

  /** The number of the step at a point. For a point beyond the end, the last step. */
  resolve(point: Point): number {
    const { steps, checkpoints } = this.recording;
    const reached = (seq: number, at: number): boolean => ('seq' in point ? seq <= point.seq : at <= point.at);
    const step = steps[countWhile(steps, ({ seq, input }) => reached(seq, input.at)) - 1];
    const checkpoint = checkpoints.findLast(({ seq, at }) => reached(seq, at));
    const seq = Math.max(step?.seq ?? 0, checkpoint?.seq ?? 0);
    if (seq === 0 && ('at' in point || steps[0]?.seq !== 1))
      throw new OutOfReach('the journal does not reach back that far');

    const gap = this.recording.gaps.find(({ from }) => from === seq + 1);
    const past = 'seq' in point ? point.seq > seq && point.seq < Infinity : point.at > (step?.input.at ?? 0);
    if (gap && past) throw new OutOfReach(`steps ${gap.from} to ${gap.to} are missing: ${gap.why}`);
    return seq;
  }

  /** The core at a point, for reading only. A later seek may change it. */
  seek(point: Point): Core {
    const seq = this.resolve(point);
    const cursor = this.#cursorFor(seq);
    this.#cursor = undefined;
    for (const step of this.#within({ from: cursor.seq, to: seq })) {
      const { threw } = this.#run(cursor.core, step);
      if (threw !== undefined && step.threw === undefined) throw new OutOfReach(`step ${step.seq} throws: ${threw}`);
    }
    this.#cursor = { core: cursor.core, seq };
    return cursor.core;
  }

  /** Runs on a core of its own. After a gap it resumes at the next checkpoint. */
  *steps({ from = 0, to = Infinity }: Span = {}): Generator<ReplayedStep> {
    const checkpoints = new Map(this.recording.checkpoints.map((saved) => [saved.seq, saved]));
    let core: Core | undefined;
    let last = -1;
    for (const step of this.#within({ from, to })) {
      if (step.seq !== last + 1) core = undefined;
      last = step.seq;
      const saved = checkpoints.get(step.seq - 1);
      const started = core ?? ((saved ?? step.seq === 1) && this.#start(saved));
      core = started instanceof Core ? started : undefined;
      if (!core) continue;
      const { commands, threw } = this.#run(core, step);
      const same = threw === step.threw && digestOfCommands(commands) === step.digest;
      yield { seq: step.seq, input: step.input, digest: step.digest, recorded: step, commands, threw, same, core };
    }
  }

  /** Compares each step with the record, and stops at the first that differs. */
  verify(onProgress?: (done: number, total: number) => void, span: Span = {}): Verification {
    const steps = this.#within(span);
    let verified = 0;
    for (const { core: _, ...step } of this.steps(span)) {
      if (!step.same) return { verified, skipped: steps.indexOf(step.recorded) - verified, difference: step };
      verified++;
      onProgress?.(verified, steps.length);
    }
    return { verified, skipped: steps.length - verified };
  }

  #within({ from = 0, to = Infinity }: Span): readonly Step[] {
    const { steps } = this.recording;
    return steps.slice(...[from, to].map((end) => countWhile(steps, ({ seq }) => seq <= end)));
  }

  /** The nearest place before `seq` from which no step is missing. */
  #cursorFor(seq: number): { readonly core: Core; readonly seq: number } {
    const { steps, checkpoints } = this.recording;
    const upTo = (end: number): number => countWhile(steps, (step) => step.seq <= end);
    const leadsThere = (from: number): boolean => from <= seq && upTo(seq) - upTo(from) === seq - from;
    const cursor = this.#cursor;
    let problem = 'no checkpoint leads to it';
    for (const saved of [...checkpoints.toReversed(), undefined]) {
      const from = saved?.seq ?? 0;
      if (cursor && cursor.seq >= from && leadsThere(cursor.seq)) return cursor;
      if (!leadsThere(from)) continue;
      const core = this.#start(saved);
      if (core instanceof Core) return { core, seq: from };
      problem = core.problem;
    }
    throw new OutOfReach(`step ${seq} cannot be replayed: ${problem}`);
  }

  /** Another build's settings or state may mean nothing to this one. */
  #start(saved: SavedState | undefined): Core | { readonly problem: string } {
    const { settings } = this.recording.header;
    try {
      const core = saved ? Core.restore(settings, migrated(saved.load())) : new Core(settings);
      if (this.#onTransition) core.onTransition(this.#onTransition);
      return core;
    } catch (error) {
      return { problem: messageOf(error) };
    }
  }

  #run(core: Core, { input }: Step): Pick<ReplayedStep, 'commands' | 'threw'> {
    try {
      return { commands: core.step(input), threw: undefined };
    } catch (error) {
      return { commands: [], threw: messageOf(error) };
    }
  }
}
