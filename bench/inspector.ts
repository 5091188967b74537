// How quick the page is on a large installation that keeps changing. Run `npm run build` first.
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { cpus, loadavg } from 'node:os';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Page } from 'playwright-core';
import { launchChromium } from '../scripts/chromium.ts';

const TARGET_MS = 1000;
const RUNS = 5;
const WATCH_MS = 6000;

const { values } = parseArgs({
  options: {
    routes: { type: 'string', default: '10000' },
    gateways: { type: 'string', default: '100' },
    screenshots: { type: 'string' },
  },
});

/** What is on the page once each view is whole. */
const VIEWS = {
  fleet: `tbody tr:nth-child(${values.gateways})`,
  statecharts: '.state.active',
  fallback: '.node.culprit',
  timeline: `.lanes li:nth-child(${values.gateways})`,
};

/** On the page's own clock, from `since` until a frame has been painted with `selector` in it. */
function painted(page: Page, selector: string, since = 0): Promise<number> {
  return page.evaluate(`new Promise((resolve, reject) => {
    setTimeout(() => reject(new Error('nothing came')), 120000);
    const look = () => document.querySelector(${JSON.stringify(selector)})
      ? setTimeout(() => resolve(performance.now() - ${since}))
      : requestAnimationFrame(look);
    requestAnimationFrame(look);
  })`);
}

/** `action` is a script for the page. */
async function timed(page: Page, action: string, selector: string): Promise<number> {
  const since = await page.evaluate<number>(`{ const now = performance.now(); ${action}; now }`);
  return painted(page, selector, since);
}

/** The longest wait between two frames, which is the longest that a key press could have waited. */
function longestFrame(page: Page): Promise<number> {
  return page.evaluate(`new Promise((resolve) => {
    let last = performance.now(), longest = 0;
    const end = last + ${WATCH_MS};
    const tick = () => {
      longest = Math.max(longest, performance.now() - last);
      last = performance.now();
      if (last > end) resolve(longest); else requestAnimationFrame(tick);
    };
    requestAnimationFrame(tick);
  })`);
}

const report = (what: string, ms: number): void => console.log(`${what.padEnd(48)}${ms.toFixed(0).padStart(6)} ms`);

const browser = await launchChromium();
const daemon = fork(join(import.meta.dirname, 'inspector/installation.ts'), [values.routes, values.gateways]);
try {
  const [url] = await Promise.race([once(daemon, 'message'), once(daemon, 'exit')]);
  if (typeof url !== 'string') throw new Error('the installation did not start');
  console.log(`${values.routes} routes, ${values.gateways} gateways, ${cpus().length} × ${cpus()[0]?.model}`);

  const firsts: number[] = [];
  for (let run = 0; run < RUNS; run++) {
    const fresh = await browser.newPage();
    await fresh.goto(url, { waitUntil: 'commit' });
    firsts.push(await painted(fresh, VIEWS.fleet));
    await fresh.close();
  }
  const median = firsts.sort((a, b) => a - b)[RUNS >> 1] ?? NaN;
  report(`First view, empty cache: median of ${RUNS}`, median);
  report('  the slowest', Math.max(...firsts));

  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  await page.goto(`${url}/#/fallback`);
  await painted(page, VIEWS.fallback);
  const search = `const box = document.querySelector('[type=search]'); box.value = 'route-77'; box.dispatchEvent(new Event('input'))`;
  report('Search', await timed(page, search, 'li:first-child > a[href*="object=HTTPRoute/default/route-77"]'));
  for (const [view, whole] of Object.entries(VIEWS)) {
    report(`Switch to ${view}`, await timed(page, `location.hash = '#/${view}'`, whole));
    report('  its longest frame, under edits', await longestFrame(page));
    if (values.screenshots) await page.screenshot({ path: join(values.screenshots, `large-${view}.png`) });
  }

  const now = Date.now();
  for (const [what, agoMs] of [
    ['First step into the past', 10_000],
    ['A second later', 9000],
    ['Five seconds earlier', 14_000],
  ] as const) {
    const began = performance.now();
    const response = await fetch(`${url}/api/overview?at=${now - agoMs}`);
    const body = await response.text();
    if (!response.ok) throw new Error(body);
    report(what, performance.now() - began);
  }
  console.log(`Load average: ${loadavg()[0]?.toFixed(1)}`);
  process.exitCode = median <= TARGET_MS ? 0 : 1;
} finally {
  daemon.kill();
  await browser.close();
}
