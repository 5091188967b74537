import { z } from 'zod';
import type { Checkpoint } from '../../machines/core.ts';
import type { Gap, Header, SavedState, Step } from '../recording.ts';
import { FORMAT, LineSplitter, MAGIC, parseLine } from './lines.ts';
import { StateDecoder } from './state-codec.ts';

/** The file is damaged, is no journal, or is of a newer format. The message names the place. */
export class JournalError extends Error {}

/** What follows one header. */
export interface Section {
  readonly header: Header;
  readonly steps: Step[];
  readonly checkpoints: SavedState[];
  readonly gaps: Gap[];
  closed: boolean;
}

const count = z.int().nonnegative();
const typed = z.looseObject({ type: z.string() });

/** Only what the format fixes. What is inside an input or a command is for the build that wrote it to define. */
const SHAPES: Readonly<Record<string, z.ZodType>> = {
  'lockstep-journal': z.object({
    build: z.object({ version: z.string(), id: z.string() }),
    run: z.string(),
    startedAt: z.number(),
    settings: z.object({}),
  }),
  part: z.object({ changes: z.array(z.object({})).optional(), commands: z.array(typed).optional() }),
  step: z.object({ seq: count, input: typed.extend({ at: z.number() }), digest: z.string(), commands: z.array(typed) }),
  checkpoint: z.object({ seq: count, at: z.number() }),
  gap: z.object({ from: count, to: count, why: z.string() }),
};

/** Reads one file, or several that were joined end to end. */
export class FileDecoder {
  readonly #name: string;
  readonly #splitter = new LineSplitter();
  readonly #sections: Section[] = [];
  #state = new StateDecoder();
  #parts: Record<string, unknown>[] = [];
  #opening = '';
  #records = 0;
  #line = 1;
  #offset = 0;

  constructor(name: string) {
    this.#name = name;
  }

  push(chunk: Uint8Array): void {
    if (this.#opening.length < MAGIC.length) {
      this.#opening += Buffer.from(chunk.subarray(0, MAGIC.length - this.#opening.length)).toString('latin1');
      if (!MAGIC.startsWith(this.#opening)) {
        throw new JournalError(`${this.#name} is not a Lockstep journal: line 1 is not a journal's header`);
      }
    }
    for (const line of this.#splitter.push(chunk)) {
      this.#refuseNewerFormat(line);
      this.#take(parseLine(line) ?? this.#damaged('the record does not match its checksum'));
      this.#line++;
      this.#offset += line.length + 1;
    }
  }

  /** A last line with no newline is a write that was interrupted, unless it proves whole. */
  finish(): void {
    const { rest } = this.#splitter;
    this.#refuseNewerFormat(rest);
    const record = parseLine(rest);
    if (record) this.#take(record);
    else if (parseLine(rest.subarray(0, -1))) this.#damaged('the line does not end in a newline');
  }

  /** Whatever has been read so far. */
  get sections(): readonly Section[] {
    return this.#sections;
  }

  #refuseNewerFormat(line: Buffer): void {
    const opening = line.toString('latin1', 0, MAGIC.length + 8);
    const format = opening.startsWith(MAGIC) ? Number.parseInt(opening.slice(MAGIC.length)) : FORMAT;
    if (!(format > FORMAT)) return;
    throw new JournalError(
      `${this.#name} is a journal of format ${format} (line ${this.#line}), and this Lockstep reads up to format ${FORMAT}: use a newer release`,
    );
  }

  #take({ n, crc: _, type, ...fields }: Record<string, unknown>): void {
    const shape = Object.hasOwn(SHAPES, String(type)) ? SHAPES[String(type)] : undefined;
    const [issue] = shape?.safeParse(fields).error?.issues ?? [];
    if (issue) this.#damaged(`the ${String(type)} record has no valid "${issue.path.join('.')}"`);
    if (type === 'lockstep-journal') return this.#begin(fields as unknown as Header);

    const section = this.#sections.at(-1) ?? this.#damaged('there is no header');
    if (n !== ++this.#records) this.#damaged(`record ${this.#records} should be here, so lines were lost or moved`);
    // A type that this build does not know is a later one's addition, and safe to pass over.
    if (type === 'part') this.#parts.push(fields);
    if (type === 'step') section.steps.push(this.#withParts(fields as unknown as Step));
    if (type === 'gap') section.gaps.push(fields as unknown as Gap);
    if (type === 'state') this.#state.add(fields['data']);
    if (type === 'end') section.closed = true;
    if (type === 'checkpoint') {
      const state = this.#state;
      const { seq, at, codec, data } = fields as { seq: number; at: number; codec: unknown; data: unknown };
      section.checkpoints.push({ seq, at, load: () => state.load(codec, data) as Checkpoint });
    }
  }

  #begin(header: Header): void {
    this.#sections.push({ header, steps: [], checkpoints: [], gaps: [], closed: false });
    this.#state = new StateDecoder();
    this.#parts = [];
    this.#records = 0;
  }

  #withParts(step: Step): Step {
    const parts = this.#parts.splice(0);
    if (parts.length === 0) return step;
    const whole = <T>(field: string, last: readonly T[]): T[] => [
      ...parts.flatMap((part) => (part[field] ?? []) as T[]),
      ...last,
    ];
    const { input, commands } = step;
    return {
      ...step,
      input: input.type === 'objects' ? { ...input, changes: whole('changes', input.changes) } : input,
      commands: whole('commands', commands),
    };
  }

  #damaged(problem: string): never {
    const last = this.#sections.at(-1)?.steps.at(-1);
    const after = last ? `, after step ${last.seq}` : '';
    throw new JournalError(`${this.#name} is damaged at line ${this.#line} (byte ${this.#offset}${after}): ${problem}`);
  }
}
