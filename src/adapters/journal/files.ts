import { createReadStream } from 'node:fs';
import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { constants, createGunzip } from 'node:zlib';
import { messageOf } from '../../model/failure.ts';

export interface StoredFile {
  readonly name: string;
  readonly bytes: number;
  /** The file is opened when this is read. */
  readonly chunks: AsyncIterable<Uint8Array>;
}

const JOURNAL_FILE = /\.jsonl(\.gz)?$/;

function unreadable(path: string, error: unknown): Error {
  const missing = (error as NodeJS.ErrnoException).code === 'ENOENT';
  return new Error(`cannot read ${path}: ${missing ? 'no such file or folder' : messageOf(error)}`, { cause: error });
}

async function* chunksOf(path: string, onRead?: (bytes: number) => void): AsyncIterable<Uint8Array> {
  const file = createReadStream(path, { highWaterMark: 256 * 1024 });
  // An archive that was cut short gives what it has, as a plain file would.
  const unzip = () => pipeline(file, createGunzip({ finishFlush: constants.Z_SYNC_FLUSH }), () => {});
  let reported = 0;
  try {
    for await (const chunk of path.endsWith('.gz') ? unzip() : file) {
      onRead?.(file.bytesRead - reported);
      reported = file.bytesRead;
      yield chunk as Uint8Array;
    }
  } catch (error) {
    throw unreadable(path, error);
  }
}

/** One file, or the journal files in a folder. */
export async function journalFiles(path: string, onRead?: (bytes: number) => void): Promise<StoredFile[]> {
  const fail = (error: unknown): never => {
    throw unreadable(path, error);
  };
  const inside = (await stat(path).catch(fail)).isDirectory() && (await readdir(path).catch(fail));
  const names = inside ? inside.filter((name) => JOURNAL_FILE.test(name)).map((name) => join(path, name)) : [path];
  if (names.length === 0) throw new Error(`${path} holds no journal: no file in it ends in .jsonl or .jsonl.gz`);
  return Promise.all(
    names
      .sort()
      .map(async (name) => ({ name, bytes: (await stat(name).catch(fail)).size, chunks: chunksOf(name, onRead) })),
  );
}
