import { parseArgs } from 'node:util';
import { build } from 'esbuild';

const { values } = parseArgs({ options: { outdir: { type: 'string', default: 'dist' } } });

// One bundle starts four times faster than the same modules loaded one by one. Splitting keeps the sandbox out of `run`.
await build({
  entryPoints: { lockstep: 'src/cli/main.ts' },
  outdir: values.outdir,
  bundle: true,
  splitting: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  logLevel: 'warning',
});
