import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const { values } = parseArgs({ options: { outdir: { type: 'string', default: 'dist' } } });

/** A journal replays exactly only on the build that wrote it, so this names all that goes into one. */
function buildId() {
  const sources = readdirSync('src', { recursive: true }).map((name) => `src/${name}`);
  const digest = createHash('sha256');
  for (const path of ['package.json', 'package-lock.json', ...sources.sort()]) {
    if (statSync(path, { throwIfNoEntry: false })?.isFile()) digest.update(`${path}\0`).update(readFileSync(path));
  }
  return digest.digest('hex').slice(0, 12);
}

// One bundle starts four times faster than the same modules loaded one by one. Splitting keeps the sandbox out of `run`.
await build({
  entryPoints: { lockstep: 'src/cli/main.ts' },
  outdir: values.outdir,
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  define: { LOCKSTEP_BUILD_ID: JSON.stringify(buildId()) },
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
