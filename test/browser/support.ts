import { spawn } from 'node:child_process';
import type { Browser, BrowserContextOptions, Locator, Page } from 'playwright-core';
import { afterAll, expect, onTestFinished } from 'vitest';
import { launchChromium } from '../../scripts/chromium.ts';
import { until } from '../support/daemon.ts';

let browser: Promise<Browser> | undefined;
afterAll(async () => (await browser)?.close());

/** The test fails if the page throws, breaks its content policy, or asks any other server for anything. */
export async function open(url: string, options: BrowserContextOptions = {}): Promise<Page> {
  const page = await (await (browser ??= launchChromium())).newPage(options);
  const trouble: string[] = [];
  page.on('pageerror', ({ message }) => trouble.push(message));
  page.on('console', (line) => /Content.Security.Policy|Trusted/i.test(line.text()) && trouble.push(line.text()));
  page.on('request', (sent) => new URL(sent.url()).origin !== new URL(url).origin && trouble.push(sent.url()));
  onTestFinished(async () => {
    await page.close();
    expect(trouble).toEqual([]);
  });
  await page.goto(url);
  return page;
}

export const expectText = (locator: Locator) => expect.poll(async () => (await locator.allTextContents()).join('\n'));
export const card = (page: Page, name: string | RegExp) => page.getByRole('region', { name });
export const expectVerdict = (page: Page) => expectText(page.getByRole('heading', { level: 1 }));
export const expectMode = (page: Page) => expectText(page.locator('.mode'));

/** Runs the built command, and gives the address of its inspector. */
export async function lockstep(...args: string[]): Promise<string> {
  const child = spawn(process.execPath, ['dist/lockstep.js', ...args], { stdio: ['ignore', 'pipe', 'ignore'] });
  onTestFinished(() => void child.kill('SIGKILL'));
  let said = '';
  child.stdout.on('data', (chunk) => (said += chunk));
  return until("the inspector's address", () => /inspector.* (http\S+)/.exec(said)?.[1]);
}
