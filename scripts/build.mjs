import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { buildInspector, FOR_NODE } from './build-inspector.mjs';

const { values } = parseArgs({ options: { outdir: { type: 'string', default: 'dist' } } });

/** A journal replays exactly only on the build that wrote it, so this names all that goes into one. */
function buildId() {
  const sources = readdirSync('src', { recursive: true, encoding: 'utf8' }).map((name) => `src/${name}`);
  const digest = createHash('sha256');
  for (const path of ['package.json', 'package-lock.json', ...sources.sort()]) {
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) digest.update(`${path}\0`).update(readFileSync(path));
  }
  return digest.digest('hex').slice(0, 12);
}

// One bundle starts four times faster than the same modules loaded one by one. Splitting keeps the sandbox out of `run`.
await build({
  ...FOR_NODE,
  entryPoints: { lockstep: 'src/cli/main.ts' },
  outdir: values.outdir,
  splitting: true,
  define: { LOCKSTEP_BUILD_ID: JSON.stringify(buildId()) },
});
await buildInspector(resolve(values.outdir, 'inspector'));
