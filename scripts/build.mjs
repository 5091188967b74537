import { resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { build } from 'esbuild';
import { buildId } from './build-id.mjs';
import { buildInspector, FOR_NODE } from './build-inspector.mjs';

const { values } = parseArgs({ options: { outdir: { type: 'string', default: 'dist' } } });

// One bundle starts four times faster than the same modules loaded one by one. Splitting keeps the sandbox out of `run`.
await build({
  ...FOR_NODE,
  entryPoints: { lockstep: 'src/cli/main.ts', 'replay-thread': 'src/cli/journal/replay-thread.ts' },
  outdir: values.outdir,
  splitting: true,
  define: { LOCKSTEP_BUILD_ID: JSON.stringify(buildId()) },
});
await buildInspector(resolve(values.outdir, 'inspector'));
