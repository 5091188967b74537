import { join } from 'node:path';
import { build } from 'esbuild';

const absWorkingDir = join(import.meta.dirname, '..');

/** For a bundle that runs on Node. Some of its dependencies call `require`. */
export const FOR_NODE = {
  bundle: true,
  platform: 'node',
  target: 'node20',
  format: 'esm',
  banner: {
    js: "import { createRequire as __createRequire } from 'node:module'; const require = __createRequire(import.meta.url);",
  },
  // The Kubernetes client brings in this polyfill, whose use of `punycode` makes Node 22 and later print a warning.
  alias: { 'whatwg-url': 'node:url' },
  logLevel: 'warning',
};

/** The page, and the thread that replays a daemon's past. */
export async function buildInspector(outdir) {
  const page = 'src/inspector/page';
  await Promise.all([
    build({
      absWorkingDir,
      entryPoints: [`${page}/app.tsx`, `${page}/styles/style.css`, `${page}/index.html`, `${page}/icon.svg`],
      entryNames: '[name]',
      outdir,
      bundle: true,
      minify: true,
      format: 'esm',
      target: 'es2023',
      loader: { '.html': 'copy', '.svg': 'copy' },
      logLevel: 'warning',
    }),
    build({
      ...FOR_NODE,
      absWorkingDir,
      entryPoints: ['src/inspector/sources/worker.ts'],
      outfile: join(outdir, 'worker.mjs'),
    }),
  ]);
}
