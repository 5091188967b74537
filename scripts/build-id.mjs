import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';

/** A journal replays exactly only on the build that wrote it, so this names all that goes into one. */
export function buildId() {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((name) => `src/${name}`);
  const digest = createHash('sha256');
  for (const path of ['package.json', 'package-lock.json', ...sources.sort()]) {
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) digest.update(`${path}\0`).update(readFileSync(path));
  }
  return digest.digest('hex').slice(0, 12);
}
