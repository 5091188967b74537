// Copies the filters' Lua into the core, which reads no files. `npm run filters` runs it, and a test checks the copy.
import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const PLUGIN = new URL('../kong-plugin/lockstep/', import.meta.url);
const COPY = new URL('../src/translate/kong/filter-sources.ts', import.meta.url);

/** Each filter as a function expression. Stock Kong is sent one for every route, so comments and indentation go. */
export function readFilters(): Record<string, string> {
  const filters = readdirSync(PLUGIN)
    .sort()
    .flatMap((file) => {
      const name = /^filter_(\w+)\.lua$/.exec(file)?.[1];
      if (!name) return [];
      const lines = readFileSync(new URL(file, PLUGIN), 'utf8').split('\n');
      const code = lines.map((line) => line.trim()).filter((line) => line && !line.startsWith('--'));
      return [[name, code.join('\n').replace(/^return /, '')] as const];
    });
  return Object.fromEntries(filters);
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const header = '// Written by `npm run filters` from kong-plugin/lockstep/filter_*.lua. Edit those.';
  writeFileSync(COPY, `${header}\n\nexport const FILTER_SOURCES = ${JSON.stringify(readFilters(), undefined, 2)};\n`);
}
