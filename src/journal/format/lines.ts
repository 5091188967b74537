import { crc32 } from 'node:zlib';

// The framing of format 1, which docs/journal.md describes. Journals that users have stored depend on all of it.

export const FORMAT = 1;

/** How every journal begins, whatever its format. The format's number follows. */
export const MAGIC = '{"type":"lockstep-journal","format":';

const NEWLINE = 0x0a;
const CHECKSUM_FIELD_LENGTH = ',"crc":"00000000"}'.length;

function checksumField(body: string | Uint8Array): string {
  return `,"crc":"${crc32(body).toString(16).padStart(8, '0')}"}`;
}

/** Turns the text of a JSON object into a line, with a checksum as its last field. */
export function withChecksum(json: string): string {
  const body = json.slice(0, -1);
  return `${body}${checksumField(body)}\n`;
}

/** The record on a line, or nothing when the line is not as it was written. */
export function parseLine(line: Buffer): Record<string, unknown> | undefined {
  const end = line.length - CHECKSUM_FIELD_LENGTH;
  if (end <= 0 || line.toString('latin1', end) !== checksumField(line.subarray(0, end))) return undefined;
  try {
    return JSON.parse(line.toString()) as Record<string, unknown>;
  } catch {
    return undefined;
  }
}

/** Cuts a stream of bytes into lines. */
export class LineSplitter {
  #pending: Buffer[] = [];

  *push(chunk: Uint8Array): Iterable<Buffer> {
    let rest = Buffer.from(chunk.buffer, chunk.byteOffset, chunk.byteLength);
    for (let end = rest.indexOf(NEWLINE); end >= 0; end = rest.indexOf(NEWLINE)) {
      const line = rest.subarray(0, end);
      yield this.#pending.length > 0 ? Buffer.concat([...this.#pending, line]) : line;
      this.#pending = [];
      rest = rest.subarray(end + 1);
    }
    if (rest.length > 0) this.#pending.push(rest);
  }

  /** What follows the last newline. */
  get rest(): Buffer {
    return Buffer.concat(this.#pending);
  }
}
