// Shows that the oracle can fail: bundles the simulator with one bug at a time, and demands that each is caught.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { build, type Plugin } from 'esbuild';

interface Bug {
  readonly name: string;
  readonly file: string;
  readonly sound: string;
  readonly broken: string;
  /** The promise that it must be seen to break. */
  readonly breaks: string;
}

const BUGS: readonly Bug[] = [
  {
    name: 'pushes before every kind is listed',
    file: 'src/machines/config-sync/setup.ts',
    sound: 'around.everythingListed()',
    broken: 'true',
    breaks: 'P2',
  },
  {
    name: 'drops a broken auth plugin, and serves the route',
    file: 'src/translate/plugins/attach.ts',
    sound: "classOf(model.type) === 'observer'",
    broken: 'true',
    breaks: 'P4',
  },
  {
    name: 'opens the readiness gate before the workers serve',
    file: 'src/machines/gateway/policy.ts',
    sound: "complete ? 'open'",
    broken: "true ? 'open'",
    breaks: 'P1',
  },
  {
    name: 'switches a route on in the push that brings its plugins',
    file: 'src/fallback/staging/index.ts',
    sound: 'sameTable(served.config, wanted.config, dequal)',
    broken: 'true',
    breaks: 'P4',
  },
  {
    name: 'calls a route Programmed while it is still parked',
    file: 'src/machines/gateway/standing.ts',
    sound: 'serves?.withheld ?? []',
    broken: '[]',
    breaks: 'P5',
  },
  {
    name: "lets a Secret's annotations into the core",
    file: 'src/streams/metadata.ts',
    sound: String.raw`/^konghq\.com\/tags$/`,
    broken: '/./',
    breaks: 'P7',
  },
  {
    name: 'never retains',
    file: 'src/machines/compiler.ts',
    sound: "settings.fallback === 'retain'",
    broken: 'false',
    breaks: 'fallback',
  },
  {
    name: 'retains in spite of --fallback=exclude',
    file: 'src/machines/compiler.ts',
    sound: "settings.fallback === 'retain'",
    broken: 'true',
    breaks: 'fallback',
  },
  {
    name: 'lets edits through during a pause',
    file: 'src/machines/brake/index.ts',
    sound: 'this.#paused ? changes.flatMap(pass) : changes',
    broken: 'changes',
    breaks: 'brake',
  },
  {
    name: 'never finishes stopping',
    file: 'src/machines/core.ts',
    sound: "this.#leadership.snapshot.matches('stopped')",
    broken: 'false',
    breaks: 'stop',
  },
];

const MOST_RUNS = 200;

function planting({ name, file, sound, broken }: Bug): Plugin {
  const parts = readFileSync(file, 'utf8').split(sound);
  if (parts.length !== 2) throw new Error(`Cannot plant "${name}": ${file} does not have "${sound}" exactly once`);
  const planted = { contents: parts.join(broken), loader: 'ts' } as const;
  return {
    name: 'plant',
    setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => (path === resolve(file) ? planted : null)),
  };
}

for (const bug of BUGS) {
  const outfile = '.cache/planted/simulate.mjs';
  const entryPoints = ['test/simulator/main.ts'];
  const forNode = { platform: 'node', format: 'esm', packages: 'external' } as const;
  await build({ entryPoints, outfile, bundle: true, ...forNode, plugins: [planting(bug)] });
  const args = [outfile, '--count', String(MOST_RUNS), '--failures', '1', '--tail', '0', '--out', '.cache/planted'];
  const said = await new Promise<string>((done) => execFile(process.execPath, args, (_, out, err) => done(out + err)));
  const [finding, promise] = /^Seed \d+ breaks (\S+): .*/m.exec(said) ?? [];
  const caught = promise === bug.breaks;
  console.log(`${caught ? 'Caught' : 'MISSED'}: ${bug.name}\n  ${(finding ?? said).slice(0, 200)}`);
  if (!caught) process.exitCode = 1;
}
