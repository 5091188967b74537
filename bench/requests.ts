// How long `diff` takes beside `check`, and a `trace` of a live daemon, at 10,000 routes. Run `npm run build` first.
import { fork, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { stringify } from 'yaml';
import { clusterPlugin, FOUNDATION, plugin, route, service, times } from '../test/support/manifests.ts';

const ROUTES = 10_000;
const [TRACES, ROUNDS] = [100, 3];
const [MOST_TRACE_MS, MOST_RATIO] = [100, 2.5];

const medianOf = (figures: number[]): number => figures.toSorted((a, b) => a - b)[figures.length >> 1] ?? NaN;

const misses: string[] = [];
function report(what: string, figure: string, holds = true): void {
  console.log(`${what.padEnd(64)}${figure}${holds ? '' : '  MISSED'}`);
  if (!holds) misses.push(what);
}

// Node loads `fetch` at its first call, which is no part of a trace.
await fetch('data:,');
for (const state of [['at rest'], ['under edits', 'with the plugin'], ['under edits', 'on stock Kong']]) {
  const daemon = fork(join(import.meta.dirname, 'inspector/installation.ts'), [String(ROUTES), '2', ...state]);
  try {
    const [url] = await Promise.race([once(daemon, 'message'), once(daemon, 'exit')]);
    const took: number[] = [];
    for (let index = 0; index < TRACES; index++) {
      // The inspector rests after each answer.
      await sleep(500);
      const began = performance.now();
      const response = await fetch(`${url}/api/trace?url=shop.test/${index % 2 ? 'route' : 'no'}-${index * 7}`);
      if (!('summary' in ((await response.json()) as object))) throw new Error('the daemon gave no trace');
      took.push(performance.now() - began);
    }
    const [median, slowest] = [medianOf(took), Math.max(...took)];
    const figures = `${median.toFixed(0)} and ${slowest.toFixed(0)} ms`;
    report(`A live trace ${state.join(' ')}, median and slowest`, figures, slowest < MOST_TRACE_MS);
  } finally {
    daemon.kill();
  }
}

const folder = mkdtempSync(join(tmpdir(), 'lockstep-'));
function saved(name: string, unguarded: number, ...more: object[]): string {
  const routes = times(ROUTES, (i) =>
    route(`route-${i}`, {
      hostnames: [`team-${i % 500}.test`],
      backend: `web-${i % 500}`,
      plugins: i < unguarded ? undefined : 'keys',
    }),
  );
  const objects = [
    ...FOUNDATION,
    plugin('keys', 'key-auth'),
    ...times(500, (i) => service(`web-${i}`)),
    ...routes,
    ...more,
  ];
  writeFileSync(join(folder, name), objects.map((object) => stringify(object)).join('---\n'));
  return join(folder, name);
}
function timed(expected: number, ...args: string[]): number {
  const began = performance.now();
  const { status } = spawnSync(process.execPath, ['dist/lockstep.js', ...args], { stdio: 'ignore' });
  if (status !== expected) throw new Error(`${args[0]} exited with ${status}`);
  return (performance.now() - began) / 1000;
}
try {
  const [base, few, all] = [
    saved('base.yaml', 0),
    saved('few.yaml', 10),
    saved('all.yaml', 0, clusterPlugin('ids', 'correlation-id', {}, true)),
  ];
  for (const flavor of ['traditional', 'expressions']) {
    const option = `--router-flavor=${flavor}`;
    // They take turns, since the machine's speed drifts.
    const rounds = times(ROUNDS, () => ({
      check: timed(0, 'check', base, option),
      'ten routes change': timed(1, 'diff', base, few, option),
      'every route changes': timed(0, 'diff', base, all, option),
    }));
    const check = medianOf(rounds.map((round) => round.check));
    report(`check, ${flavor}`, `${check.toFixed(1)} s`);
    for (const what of ['ten routes change', 'every route changes'] as const) {
      const diff = medianOf(rounds.map((round) => round[what]));
      report(`  diff, ${what}`, `${diff.toFixed(1)} s, ${(diff / check).toFixed(2)} times`, diff / check <= MOST_RATIO);
    }
  }
} finally {
  rmSync(folder, { recursive: true });
}
process.exitCode = misses.length > 0 ? 1 : 0;
