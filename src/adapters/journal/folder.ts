import { mkdir, open, readdir, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';

export interface OpenFile {
  append(bytes: Uint8Array): Promise<void>;
  close(): Promise<void>;
}

/** Where the daemon writes its journal. Any call may fail, or take for ever. */
export interface JournalFolder {
  create(name: string): Promise<OpenFile>;
  remove(name: string): Promise<void>;
  /** Removes the oldest of the daemon's files, of any run, until the rest fit. The newest stays. */
  prune(bytes: number): Promise<void>;
}

const OWN_FILE = /^lockstep-\d{8}T\d{9}Z-[0-9a-f]+-\d{6,}\.jsonl$/;
const BLOCK_BYTES = 4096;

/** Names sort by age. */
export function fileNameOf({ run, startedAt }: { run: string; startedAt: number }, index: number): string {
  const time = new Date(startedAt).toISOString().replaceAll(/[-:.]/g, '');
  return `lockstep-${time}-${run}-${String(index).padStart(6, '0')}.jsonl`;
}

export function journalFolder(path: string): JournalFolder {
  const remove = (name: string): Promise<void> => rm(join(path, name), { force: true });
  return {
    async create(name) {
      await mkdir(path, { recursive: true });
      const handle = await open(join(path, name), 'ax', 0o640);
      return { append: (bytes) => handle.appendFile(bytes), close: () => handle.close() };
    },
    remove,
    async prune(bytes) {
      const newestFirst = (await readdir(path))
        .filter((name) => OWN_FILE.test(name))
        .sort()
        .reverse();
      let total = 0;
      for (const name of newestFirst) {
        total += Math.max((await stat(join(path, name))).size, BLOCK_BYTES);
        if (total > bytes && name !== newestFirst[0]) await remove(name);
      }
    },
  };
}
