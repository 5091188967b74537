import { execFile } from 'node:child_process';
import { copyFileSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { build } from 'esbuild';
import { newFolder, runFolder } from './network.ts';
import { REPOSITORY } from './prerequisites.ts';

/** The daemon, laid out as in the image. */
export const daemonBundle = oncePerRun('daemon', 'dist/lockstep.js', async (folder) => {
  mkdirSync(join(folder, 'dist'));
  copyFileSync(join(REPOSITORY, 'package.json'), join(folder, 'package.json'));
  symlinkSync(join(REPOSITORY, 'samples'), join(folder, 'samples'));
  const args = ['scripts/build.mjs', '--outdir', join(folder, 'dist')];
  await promisify(execFile)(process.execPath, args, { cwd: REPOSITORY });
});

export const standInBundle = oncePerRun('stand-in', 'gateway.mjs', async (folder) => {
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

/** Builds on first use, into a folder that later test files find. */
function oncePerRun(name: string, entry: string, make: (folder: string) => Promise<void>): () => Promise<string> {
  const ensure = async (): Promise<string> => {
    const folder = join(runFolder(), name);
    if (!existsSync(folder)) {
      const draft = newFolder();
      await make(draft);
      // Another test file may have finished the same build meanwhile.
      await rename(draft, folder).catch((error: unknown) => {
        if (!existsSync(folder)) throw error;
      });
    }
    return join(folder, entry);
  };
  let path: Promise<string> | undefined;
  return () => (path ??= ensure());
}
