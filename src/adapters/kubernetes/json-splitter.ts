const [QUOTE, BACKSLASH, OPEN_OBJECT, CLOSE_OBJECT, OPEN_ARRAY, CLOSE_ARRAY] = Buffer.from('"\\{}[]');
/** Ten times what an API server stores. */
const MAX_VALUE_BYTES = 32 * 2 ** 20;

/**
 * Cuts the objects at one depth out of a stream of JSON, so that memory follows the largest object and not the size
 * of the answer. It works on bytes, and decodes whole objects only: a chunk may end inside a character.
 * With `JSON.parse` on each piece, a list of 10,000 routes takes about half the CPU that @streamparser/json needs.
 */
export class JsonSplitter {
  readonly #parents: string;
  readonly #value = new Bytes();
  readonly #rest = new Bytes();
  /** The brackets that are open around the values. */
  #open = '';
  /** How many brackets are open within the current value. */
  #depth = 0;
  #inString = false;
  #escaped = false;

  /** `parents` are the brackets around the objects: `{[` for the items of a list, none for the events of a watch. */
  constructor(parents: string) {
    this.#parents = parents;
  }

  get midValue(): boolean {
    return this.#depth > 0;
  }

  /** The text of each object that this chunk completes. */
  *push(chunk: Buffer): Generator<string> {
    let start = 0;
    for (let at = this.#nextBracket(chunk, 0); at < chunk.length; at = this.#nextBracket(chunk, at + 1)) {
      const opens = chunk[at] === OPEN_OBJECT || chunk[at] === OPEN_ARRAY;
      if (this.#depth > 0) {
        this.#depth += opens ? 1 : -1;
        if (this.#depth > 0) continue;
        this.#value.add(chunk.subarray(start, (start = at + 1)));
        this.#rest.add(PLACEHOLDER);
        yield this.#value.take();
      } else if (chunk[at] === OPEN_OBJECT && this.#open === this.#parents) {
        this.#rest.add(chunk.subarray(start, (start = at)));
        this.#depth = 1;
      } else {
        this.#open = opens ? this.#open + chunk.toString('latin1', at, at + 1) : this.#open.slice(0, -1);
      }
    }
    (this.midValue ? this.#value : this.#rest).add(chunk.subarray(start));
  }

  /** All that surrounded the objects, with a 0 in place of each. */
  rest(): string {
    return this.#rest.take();
  }

  #nextBracket(chunk: Buffer, from: number): number {
    let inString = this.#inString;
    let at = from + Number(this.#escaped);
    for (; at < chunk.length; at++) {
      const byte = chunk[at];
      if (byte === QUOTE) inString = !inString;
      else if (inString) at += Number(byte === BACKSLASH);
      else if (byte === OPEN_OBJECT || byte === CLOSE_OBJECT || byte === OPEN_ARRAY || byte === CLOSE_ARRAY) break;
    }
    this.#inString = inString;
    this.#escaped = at > chunk.length;
    return at;
  }
}

const PLACEHOLDER = Buffer.from('0');

/** Copies what it is given into one reused buffer, so that chunks can be freed at once. */
class Bytes {
  #buffer = Buffer.alloc(0);
  #length = 0;

  add(bytes: Buffer): void {
    const needed = this.#length + bytes.length;
    if (needed > MAX_VALUE_BYTES) throw new RangeError('the answer holds an object of more than 32 MiB');
    if (needed > this.#buffer.length) this.#buffer = Buffer.concat([this.#buffer], needed * 2);
    this.#length += bytes.copy(this.#buffer, this.#length);
  }

  take(): string {
    const text = this.#buffer.toString('utf8', 0, this.#length);
    this.#length = 0;
    return text;
  }
}
