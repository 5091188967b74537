import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { compareText } from '../../model/order.ts';
import { LIMITS, problemFrom, problemIn, type Problem } from './problem.ts';

export interface Listing {
  /** Each file, in order, with a stamp that changes when the file does. */
  readonly files: Map<string, string>;
  /** Each folder, with a stamp that changes when it is replaced. */
  readonly folders: Map<string, string>;
  /** Paths that could not be looked at. Nothing is known of what lies under them. */
  readonly problems: Problem[];
}

const MANIFEST = /\.(ya?ml|json)$/i;

/**
 * Follows links, and reaches each file once. Hidden names are passed over: `.git`, editors' scratch files, and the
 * `..data` behind a mounted ConfigMap. A file named in `paths` counts whatever its name. A recursive `readdir`
 * would enter hidden folders, and fail as a whole on one folder that cannot be read.
 */
export async function findFiles(paths: readonly string[]): Promise<Listing> {
  const listing: Listing = { files: new Map(), folders: new Map(), problems: [] };
  const reached = new Set<string>();
  let entries = 0;

  async function visit(path: string, named: boolean): Promise<void> {
    try {
      const stats = await stat(path, { bigint: true });
      const wanted = stats.isDirectory() || named || (stats.isFile() && MANIFEST.test(path));
      const identity = `${stats.dev}:${stats.ino}`;
      if (!wanted || reached.has(identity)) return;
      reached.add(identity);
      if (!stats.isDirectory()) {
        listing.files.set(path, `${identity}:${stats.size}:${stats.mtimeNs}:${stats.ctimeNs}`);
        return;
      }
      listing.folders.set(path, `${identity}:${stats.birthtimeNs}`);
      const found = (await readdir(path, { withFileTypes: true })).sort((a, b) => compareText(a.name, b.name));
      entries += found.length;
      if (entries > LIMITS.entries) {
        listing.problems.push(problemIn(path, `makes more than ${LIMITS.entries} files and folders in all`));
        return;
      }
      for (const entry of found) {
        const passedOver = entry.name.startsWith('.') || (entry.isFile() && !MANIFEST.test(entry.name));
        if (!passedOver) await visit(join(path, entry.name), false);
      }
    } catch (error) {
      listing.problems.push(problemFrom(path, error));
    }
  }

  for (const path of paths) await visit(path, true);
  return listing;
}
