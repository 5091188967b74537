import type { Core } from '../machines/core.ts';
import { summariseCommand } from '../model/command-summary.ts';
import type { Command } from '../model/commands.ts';
import { digestOf } from '../model/digest.ts';
import { messageOf } from '../model/failure.ts';
import type { Input } from '../model/inputs.ts';
import type { Settings } from '../model/settings.ts';
import { inChunks } from './format/chunks.ts';
import { FileEncoder } from './format/encoder.ts';
import { FORMAT } from './format/lines.ts';
import { heapSize, unsharedHeapSize } from './heap-size.ts';
import { digestOfCommands } from './recording.ts';
import type { BuildStamp, Header, Recording, SavedState, Step } from './recording.ts';

export interface Limits {
  /** The most heap to keep alive, beyond the newest segment. */
  readonly bytes: number;
  readonly steps: number;
  /** The most steps between checkpoints, as far as the core allows. */
  readonly segmentSteps: number;
}

export interface RecorderOptions {
  readonly settings: Settings;
  readonly build: BuildStamp;
  /** It has taken no input yet. */
  readonly core: Pick<Core, 'checkpoint'>;
  readonly limits?: Partial<Limits>;
}

/** A checkpoint and the steps that follow it. */
export interface Segment {
  /** The number of the step before its first. */
  readonly after: number;
  /** Absent at the start of a run, and when the core could give none for too long. */
  readonly checkpoint: SavedState | undefined;
  readonly steps: readonly Step[];
}

interface OpenSegment extends Segment {
  readonly steps: Step[];
  bytes: number;
}

const DEFAULT_LIMITS: Limits = { bytes: 32 * 2 ** 20, steps: 200_000, segmentSteps: 2_000 };

const FIRST_SEGMENT_STEPS = 25;
const LEAST_SEGMENTS = 8;

/** The journal in memory: references to the inputs and checkpoints of the recent past. */
export class Recorder {
  readonly #options: RecorderOptions;
  readonly #limits: Limits;
  #open: OpenSegment = { after: 0, checkpoint: undefined, steps: [], bytes: 0 };
  readonly #segments = [this.#open];
  #seq = 0;
  #bytes = 0;
  #startedAt = 0;

  constructor(options: RecorderOptions) {
    this.#options = options;
    this.#limits = { ...DEFAULT_LIMITS, ...options.limits };
  }

  get header(): Header {
    const { build, settings } = this.#options;
    const startedAt = this.#startedAt;
    return { format: FORMAT, build, run: digestOf([settings.identity, startedAt]), startedAt, settings };
  }

  /** The number of the last step. */
  get seq(): number {
    return this.#seq;
  }

  /** An estimate of the heap that it keeps alive. */
  get bytes(): number {
    return this.#bytes;
  }

  /** Oldest first, with no step missing between them. The last one is still growing. */
  get segments(): readonly Segment[] {
    return this.#segments;
  }

  /** Call it after each step, before the next. Returns the step's number. */
  record(input: Input, commands: readonly Command[]): number {
    this.#add({
      seq: ++this.#seq,
      input,
      digest: digestOfCommands(commands),
      commands: commands.map(summariseCommand),
    });
    this.#closeIfDue(input.at);
    this.#trim();
    return this.#seq;
  }

  /** For the input on which the core threw, so that a replay can throw it again. */
  recordThrow(input: Input, error: unknown): void {
    this.#add({ seq: ++this.#seq, input, digest: digestOfCommands([]), commands: [], threw: messageOf(error) });
  }

  recording(): Recording {
    return {
      header: this.header,
      steps: this.#segments.flatMap(({ steps }) => steps),
      checkpoints: this.#segments.flatMap(({ checkpoint }) => checkpoint ?? []),
      gaps: [],
      cutShort: false,
    };
  }

  /** One whole file, of what is in memory now. Other work gets a turn between chunks, and none is made until it is read. */
  export(): AsyncIterable<Uint8Array> {
    const segments = this.#segments.map((segment) => ({ ...segment, steps: [...segment.steps] }));
    return inChunks(linesOf(this.header, segments));
  }

  #add(step: Step): void {
    if (step.seq === 1) this.#startedAt = step.input.at;
    this.#open.steps.push(step);
    this.#addBytes(this.#open, heapSize(step));
  }

  #addBytes(segment: OpenSegment, bytes: number): void {
    segment.bytes += bytes;
    this.#bytes += bytes;
  }

  #closeIfDue(at: number): void {
    const { after, steps, bytes } = this.#open;
    const limits = this.#limits;
    // Early segments are short, so that a young process has checkpoints too.
    const length = Math.min(limits.segmentSteps, Math.max(FIRST_SEGMENT_STEPS, after / 2));
    const share = Math.max(bytes / limits.bytes, steps.length / limits.steps);
    if (steps.length < length && share < 1 / LEAST_SEGMENTS) return;

    const state = this.#options.core.checkpoint();
    // A core that never gives a checkpoint, such as one that cannot finish loading, must not grow a segment for ever.
    if (!state && share < 1 / 2) return;
    const previous = state && this.#segments.findLast(({ checkpoint }) => checkpoint);
    if (previous) this.#addBytes(previous, unsharedHeapSize(previous.checkpoint?.load(), state));
    const checkpoint = state && { seq: this.#seq, at, load: () => state };
    this.#open = { after: this.#seq, checkpoint, steps: [], bytes: 0 };
    this.#segments.push(this.#open);
  }

  #trim(): void {
    const segments = this.#segments;
    const [first] = segments;
    for (let oldest = segments[0]; oldest && oldest !== this.#open; oldest = segments[0]) {
      const over = this.#bytes > this.#limits.bytes || this.#seq - oldest.after > this.#limits.steps;
      const orphaned = oldest !== first && !oldest.checkpoint && segments.some(({ checkpoint }) => checkpoint);
      if (!over && !orphaned) return;
      this.#bytes -= oldest.bytes;
      segments.shift();
    }
  }
}

/** Empties `segments` as it goes, so that what a slow reader has read can be freed. */
function* linesOf(header: Header, segments: Segment[]): Iterable<string> {
  const file = new FileEncoder();
  yield file.header(header);
  for (let segment = segments.shift(); segment; segment = segments.shift()) {
    if (segment.checkpoint) yield* file.checkpoint(segment.checkpoint);
    for (const step of segment.steps) yield* file.step(step);
  }
  yield file.end('exported');
}
