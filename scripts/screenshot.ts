// Plays the built demo, breaks its plugin, and saves the README's picture.
// With `--all FOLDER`, every view in both themes and at two widths.
import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import type { Page } from 'playwright-core';
import { until } from '../src/sandbox/demo/until.ts';
import { launchChromium } from './chromium.ts';

const PICTURE = 'docs/inspector.png';
const WIDTHS = [1280, 768];
const VIEWS = {
  fleet: 'fleet',
  gateway: 'statecharts',
  'config-sync': 'statecharts?actor=default/config-sync/rollout',
  leadership: 'statecharts?actor=leadership',
  watch: 'statecharts?actor=watch/HTTPRoute',
  fallback: 'fallback',
  route: 'fallback?object=HTTPRoute/payments/charges',
  trace: 'trace?url=http://localhost/payments/7&headers=apikey:+any',
  'trace-miss': 'trace?url=http://localhost/payment',
  timeline: 'timeline?from=1&to=2',
};

async function show(page: Page, url: string): Promise<void> {
  await page.goto(url);
  await page.reload();
  await page.locator('.card').first().waitFor();
  await page.waitForTimeout(1000);
  await page.getByText('Loading…').first().waitFor({ state: 'detached' });
}

async function save(page: Page, options: { path: string; fullPage?: boolean }): Promise<void> {
  // A click or a picked object may have scrolled the page.
  await page.evaluate('scrollTo(0, 0)');
  await page.screenshot(options);
}

const { values } = parseArgs({ options: { all: { type: 'string' } } });
const browser = await launchChromium();
const demo = spawn(process.execPath, ['dist/lockstep.js', 'demo'], { stdio: ['ignore', 'pipe', 'inherit'] });
try {
  let said = '';
  demo.stdout.on('data', (chunk: Buffer) => (said += chunk.toString()));
  const url = await until('the inspector', () => /inspector: (\S+)/.exec(said)?.[1]);
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 } });
  await show(page, `${url}#/fallback`);
  await page.getByRole('button', { name: 'Break a plugin' }).click({ timeout: 120_000 });
  await page.getByText('What to fix').waitFor();
  await page.mouse.move(0, 0);
  await page.waitForTimeout(1500);
  if (!values.all) await save(page, { path: PICTURE });
  for (const [name, view] of values.all ? Object.entries(VIEWS) : []) {
    await show(page, `${url}#/${view}`);
    for (const width of WIDTHS) {
      await page.setViewportSize({ width, height: 800 });
      for (const colorScheme of ['light', 'dark'] as const) {
        await page.emulateMedia({ colorScheme });
        await save(page, { path: join(values.all ?? '', `${name}-${width}-${colorScheme}.png`), fullPage: true });
      }
    }
  }
} finally {
  demo.kill('SIGINT');
  await browser.close();
}
