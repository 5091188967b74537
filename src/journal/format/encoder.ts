import type { Gap, Header, SavedState, Step } from '../recording.ts';
import { withChecksum } from './lines.ts';
import { CODEC, StateEncoder } from './state-codec.ts';

export type Closing = 'exported' | 'rotated' | 'stopped' | 'crashed';

const ITEMS_PER_LINE = 100;

const line = (record: object): string => withChecksum(JSON.stringify(record));

/** Makes the lines of one file. A checkpoint leaves out what an earlier one in the same file has. */
export class FileEncoder {
  readonly #state = new StateEncoder();
  #records = 0;

  header({ format, ...rest }: Header): string {
    return line({ type: 'lockstep-journal', format, ...rest });
  }

  /** Long lists go ahead in parts, so that no line grows with the cluster. */
  *step(step: Step): Iterable<string> {
    const { seq, digest, threw } = step;
    let { input, commands } = step;
    if (input.type === 'objects' && input.changes.length > ITEMS_PER_LINE)
      input = { ...input, changes: yield* this.#parts(seq, 'changes', input.changes) };
    if (commands.length > ITEMS_PER_LINE) commands = yield* this.#parts(seq, 'commands', commands);
    yield this.#line({ type: 'step', seq, input, digest, commands, threw });
  }

  *checkpoint(saved: SavedState): Iterable<string> {
    const state = saved.load();
    for (const data of this.#state.batches(state)) yield this.#line({ type: 'state', data });
    const { seq, at } = saved;
    yield this.#line({ type: 'checkpoint', seq, at, codec: CODEC, data: this.#state.reference(state) });
  }

  gap(gap: Gap): string {
    return this.#line({ type: 'gap', ...gap });
  }

  end(why: Closing): string {
    return this.#line({ type: 'end', why });
  }

  /** Returns the items that are left for the step's own line. */
  *#parts<T>(seq: number, field: string, items: readonly T[]): Generator<string, readonly T[]> {
    let start = 0;
    for (; items.length - start > ITEMS_PER_LINE; start += ITEMS_PER_LINE) {
      yield this.#line({ type: 'part', seq, [field]: items.slice(start, start + ITEMS_PER_LINE) });
    }
    return items.slice(start);
  }

  #line(record: object): string {
    return line({ n: ++this.#records, ...record });
  }
}
