import { execFile } from 'node:child_process';
import { copyFileSync, cpSync, mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { oncePerRun } from './once-per-run.ts';
import { REPOSITORY } from './prerequisites.ts';

/** The daemon, laid out as in the image. */
export const daemonBundle = bundle('daemon', 'dist/lockstep.js', async (folder) => {
  mkdirSync(join(folder, 'dist'));
  copyFileSync(join(REPOSITORY, 'package.json'), join(folder, 'package.json'));
  symlinkSync(join(REPOSITORY, 'samples'), join(folder, 'samples'));
  cpSync(join(REPOSITORY, 'kong-plugin/lockstep'), join(folder, 'kong-plugin/lockstep'), { recursive: true });
  const args = ['scripts/build.mjs', '--outdir', join(folder, 'dist')];
  await promisify(execFile)(process.execPath, args, { cwd: REPOSITORY });
});

export const standInBundle = bundle('stand-in', 'gateway.mjs', async (folder) => {
  await build({
    entryPoints: [join(REPOSITORY, 'src/sandbox/gateway/process.ts')],
    outfile: join(folder, 'gateway.mjs'),
    bundle: true,
    platform: 'node',
    format: 'esm',
    banner: {
      js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
    },
    logLevel: 'silent',
  });
});

function bundle(name: string, entry: string, make: (folder: string) => Promise<void>): () => Promise<string> {
  return async () => join(await oncePerRun(name, make), entry);
}
