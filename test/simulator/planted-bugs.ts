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
  /** Where to start looking. A change to the core may make this seed miss, and then the search only takes longer. */
  readonly seed: number;
  /** The part of the set-up that it needs. */
  readonly with?: string;
}

const BUGS: readonly Bug[] = [
  {
    name: 'pushes before every kind is listed',
    file: 'src/machines/compile/machine.ts',
    sound: 'deps.everythingListed()',
    broken: 'true',
    breaks: 'P2',
    seed: 8,
  },
  {
    name: 'drops a broken auth plugin, and serves the route',
    file: 'src/translate/plugins/attach.ts',
    sound: "classOf(model.type) === 'observer'",
    broken: 'true',
    breaks: 'P4',
    seed: 40,
  },
  {
    name: 'opens the readiness gate before the workers serve',
    file: 'src/machines/gateway/policy.ts',
    sound: "complete ? 'open'",
    broken: "true ? 'open'",
    breaks: 'P1',
    seed: 1,
  },
  {
    name: 'sends each change in one push',
    file: 'src/fallback/staging/index.ts',
    sound: 'sameTable(served.config, wanted.config, dequal)',
    broken: 'true',
    breaks: 'P4',
    seed: 14,
  },
  {
    name: 'lets a new leader push without reading the node',
    file: 'src/machines/gateway/policy.ts',
    sound: '!context.loaded && !isExposed(context)',
    broken: '!context.loaded && context.hash',
    breaks: 'P4',
    seed: 139,
  },
  {
    name: 'drops a guarded match that the router cannot say',
    file: 'src/translate/kong/placement.ts',
    sound: 'if (!rule.guards) continue;',
    broken: 'continue;',
    breaks: 'P4',
    seed: 14,
  },
  {
    name: 'lets a route wait for its guard though its requests fall to another',
    file: 'src/machines/compiler.ts',
    sound: 'waiting.length === 0',
    broken: 'true',
    breaks: 'P4',
    seed: 248,
  },
  {
    name: 'ranks a named host no higher than none',
    file: 'src/translate/kong/precedence.ts',
    sound: 'return [hostRank(host), ',
    broken: 'return [0, ',
    breaks: 'P4',
    seed: 39,
  },
  {
    name: "takes every tenant's keys on every route",
    file: 'src/translate/tenants/consumer-check.ts',
    sound: 'identifying.length === 0',
    broken: 'true',
    breaks: 'P9',
    seed: 22,
  },
  {
    name: "stores a tenant's first key before the routes that must refuse it can",
    file: 'src/fallback/staging/consumers.ts',
    sound: 'const unchecked = anyGuarded(outgoing, had)',
    broken: 'const unchecked = false',
    breaks: 'P9',
    seed: 22,
  },
  {
    name: 'calls a route Programmed while it is still parked',
    file: 'src/machines/gateway/summary.ts',
    sound: 'serves?.withheld ?? []',
    broken: '[]',
    breaks: 'P5',
    seed: 2,
  },
  {
    name: "lets a Secret's annotations into the core",
    file: 'src/streams/metadata.ts',
    sound: String.raw`/^konghq\.com\/tags$/`,
    broken: '/./',
    breaks: 'P7',
    seed: 1,
  },
  {
    name: 'never retains',
    file: 'src/machines/compiler.ts',
    sound: "settings.fallback === 'retain'",
    broken: 'false',
    breaks: 'fallback',
    seed: 297,
  },
  {
    name: 'retains in spite of --fallback=exclude',
    file: 'src/machines/compiler.ts',
    sound: "settings.fallback === 'retain'",
    broken: 'true',
    breaks: 'fallback',
    seed: 90,
  },
  {
    name: 'lets edits through during a pause',
    file: 'src/machines/brake/index.ts',
    sound: 'isEdit && this.orders.length > 0',
    broken: 'false',
    breaks: 'brake',
    seed: 38,
  },
  {
    name: 'lets an edit pass a pause that holds its guard',
    file: 'src/machines/brake/versions.ts',
    sound: 'unsafe.includes(key) ? served : latest',
    broken: 'latest',
    breaks: 'P4',
    seed: 646,
    with: 'brake',
  },
  {
    name: 'does not see that a rollback takes off a guard',
    file: 'src/fallback/lost-guards.ts',
    sound: 'if (guards.length > 0)',
    broken: 'if (false)',
    breaks: 'P4',
    seed: 173,
    with: 'brake',
  },
  {
    name: 'rolls back one change too far',
    file: 'src/machines/brake/history.ts',
    sound: 'one.number <= number',
    broken: 'one.number < Math.max(1, number)',
    breaks: 'brake',
    seed: 33,
    with: 'brake',
  },
  {
    name: 'never finishes stopping',
    file: 'src/machines/core.ts',
    sound: "this.#leadership.snapshot.matches('stopped')",
    broken: 'false',
    breaks: 'stop',
    seed: 5,
  },
];

const MOST_RUNS = 1000;
const AT_ONCE = 2;

function planting({ name, file, sound, broken }: Bug): Plugin {
  const parts = readFileSync(file, 'utf8').split(sound);
  if (parts.length !== 2) throw new Error(`Cannot plant "${name}": ${file} does not have "${sound}" exactly once`);
  const planted = { contents: parts.join(broken), loader: 'ts' } as const;
  return {
    name: 'plant',
    setup: (bundler) => bundler.onLoad({ filter: /\.ts$/ }, ({ path }) => (path === resolve(file) ? planted : null)),
  };
}

async function hunt(bug: Bug): Promise<void> {
  const folder = `.cache/planted/${BUGS.indexOf(bug)}`;
  const outfile = `${folder}/simulate.mjs`;
  const entryPoints = ['test/simulator/main.ts'];
  const forNode = { platform: 'node', format: 'esm', packages: 'external' } as const;
  await build({ entryPoints, outfile, bundle: true, ...forNode, plugins: [planting(bug)] });
  const args = [
    outfile,
    '--start',
    String(bug.seed),
    '--count',
    String(MOST_RUNS),
    '--failures',
    '1',
    '--only',
    bug.breaks,
    '--tail',
    '0',
    '--out',
    folder,
    ...(bug.with ? ['--with', bug.with] : []),
  ];
  const said = await new Promise<string>((done) => execFile(process.execPath, args, (_, out, err) => done(out + err)));
  const [finding] = /^Seed \d+ breaks .*/m.exec(said) ?? [];
  console.log(`${finding ? 'Caught' : 'MISSED'}: ${bug.name}\n  ${(finding ?? said).slice(0, 200)}`);
  if (!finding) process.exitCode = 1;
}

const queue = BUGS.values();
await Promise.all(
  Array.from({ length: AT_ONCE }, async () => {
    for (const bug of queue) await hunt(bug);
  }),
);
