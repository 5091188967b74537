// What the page says while the API server, Kong and the daemon itself fail.
import type { Page } from 'playwright-core';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { card, expectMode, expectText, expectVerdict, open } from '../browser/support.ts';
import { INSPECTOR_TOKEN } from './harness/images.ts';
import { startController, type Cluster, type Controller, type FaultProxy, type Gateways } from './harness/index.ts';
import { holdStart, plugin, route, startStack } from './support/index.ts';

/** The browser may reach only loopback, which here is that of the tests' own network namespace. */
const ADDRESS = '127.0.0.1:20256';
const FLAGS = {
  'inspector-bind-address': ADDRESS,
  'election-lease-duration': '5s',
  'election-renew-deadline': '4s',
  'election-retry-period': '500ms',
  'probe-interval': '500ms',
  // Nothing is vetted, so Kong first sees a mistake in a push.
  'vet-limit': '0',
};
const ALL_WELL = /^2 of 2 gateways serve revision \d+$/;

let cluster: Cluster;
let gateways: Gateways;
let proxy: FaultProxy;
let controller: Controller;

async function start(): Promise<void> {
  const args = Object.entries(FLAGS).map(([flag, value]) => `--${flag}=${value}`);
  controller = await startController(cluster, { args, kubeconfig: proxy.kubeconfig, env: { POD_NAME: 'lockstep-0' } });
  await controller.waitLive();
}

const openPage = () => open(`http://${ADDRESS}/`, { httpCredentials: { username: 'me', password: INSPECTOR_TOKEN } });
const rowOf = (page: Page, name: string) => page.getByRole('row', { name });
const cellOf = (page: Page, name: string, column: string) => rowOf(page, name).locator(`[data-column="${column}"]`);

async function expectTone(page: Page, tone: string, text: RegExp): Promise<void> {
  await expectText(page.locator(`h1.${tone}`)).toMatch(text);
}

async function openWhenWell(): Promise<Page> {
  const page = await openPage();
  await expectTone(page, 'good', ALL_WELL);
  return page;
}

beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ replicas: 2, preStopSeconds: 0 }));
  await cluster.api.applyAll([plugin('limit', 'rate-limiting', { minute: 500 }), route('cart', { plugins: 'limit' })]);
  proxy = await cluster.faultProxy();
});

it('is red while writes to the readiness gate are refused, and says that no gateway takes traffic', async () => {
  const allow = proxy.fail(({ resource }) => resource === 'pods/status', 422);
  onTestFinished(allow);
  await start();
  const page = await openPage();
  await expectTone(page, 'bad', /^No gateway takes traffic; the readiness gate of kong-\S+, kong-\S+ .*422/);
  for (const pod of gateways.pods()) {
    expect(pod.ready).toBe(false);
    await expectText(cellOf(page, pod.name, 'Takes traffic')).toBe('No');
    await expectText(cellOf(page, pod.name, 'Last error')).toContain('422');
  }
  allow();
  await expectTone(page, 'good', ALL_WELL);
});

it('says that no replica leads while calls about the Lease are refused, and which replica it is', async () => {
  const page = await openWhenWell();
  await expectText(page.locator('.replica')).toBe('lockstep-0 (leader)');
  const allow = proxy.fail(({ resource }) => resource === 'leases', 403);
  onTestFinished(allow);
  await expectTone(page, 'bad', /^No replica leads.*403/);
  await expectText(page.locator('.replica')).toBe('lockstep-0 (not leading)');
  await expectText(card(page, 'This controller')).toMatch(/No leader.*last held by lockstep-0.*403/);
  allow();
  await expectTone(page, 'good', ALL_WELL);
});

it('shows a killed Kong as down, and since when', async () => {
  const page = await openWhenWell();
  const pod = gateways.pod(0);
  const release = holdStart(cluster);
  await pod.container().restart();
  await expectTone(page, 'bad', new RegExp(`^1 of 2 gateways serve revision \\d+; ${pod.name} is down$`));
  await expectText(cellOf(page, pod.name, 'Takes traffic')).toBe('No');
  await expectText(cellOf(page, pod.name, 'State')).toMatch(/^DownSince [\d:]+, for ([2-9]|\d\d+) s$/);
  release();
  await expectTone(page, 'good', ALL_WELL);
});

it('tells of a rejection at push time in every view, then and later', async () => {
  const page = await openWhenWell();
  await cluster.api.apply(plugin('limit', 'rate-limiting', { minute: 'many' }));
  await expectTone(page, 'warn', /^2 of 2 gateways serve revision \d+; 1 object held back$/);
  await page.getByRole('link', { name: /See what is held back/ }).click();
  await expectText(card(page, /affects/)).toMatch(/Kong refused it.*config.minute.*default\/cart/);
  await expectText(card(page, /^KongPlugin/)).toMatch(/Kong on kong-\S+ rejected revision.*generation 1 still serves/);

  await cluster.api.apply(plugin('limit', 'rate-limiting', { minute: 500 }));
  await expectTone(page, 'good', ALL_WELL);
  await page.getByRole('link', { name: 'timeline' }).click();
  await card(page, 'Events')
    .getByRole('link', { name: /limit is held back/ })
    .click();
  await expectMode(page).toBe('Past');
  await expectVerdict(page).toContain('1 object held back');
});

it('looks stale once the daemon has gone, and drops the chart of a pod that went meanwhile', async () => {
  const page = await openWhenWell();
  const pod = gateways.pod(0);
  await page.getByRole('link', { name: pod.name }).click();
  const lit = () => expect.poll(() => page.locator('.state.active').count());
  const filter = () => expect.poll(() => page.locator('main').evaluate((main) => getComputedStyle(main).filter));
  await lit().toBeGreaterThan(0);

  await controller.stop('SIGKILL');
  await expectMode(page).toBe('Disconnected');
  await filter().toBe('grayscale(1)');

  await cluster.api.delete('Pod', `default/${pod.name}`, { gracePeriodSeconds: 0 });
  await start();
  await expectMode(page).toBe('Live');
  await expectText(page.getByRole('alert')).toContain('There is no actor');
  await lit().toBe(0);
  await filter().toBe('none');
  await expectTone(page, 'good', ALL_WELL);
});
