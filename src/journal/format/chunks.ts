import { setImmediate as nextTurn } from 'node:timers/promises';

const CHUNK_LENGTH = 64 * 1024;

/** Gathers lines into chunks, and lets the event loop turn between them. */
export async function* inChunks(lines: Iterable<string>): AsyncIterable<Uint8Array> {
  let text = '';
  for (const line of lines) {
    text += line;
    if (text.length < CHUNK_LENGTH) continue;
    yield Buffer.from(text);
    text = '';
    await nextTurn();
  }
  if (text) yield Buffer.from(text);
}
