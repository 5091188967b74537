import type { Page } from 'playwright-core';
import { expect, it } from 'vitest';
import { failure } from '../../src/model/failure.ts';
import { startGateway } from '../../src/sandbox/gateway/index.ts';
import { shop } from '../inspector/support.ts';
import { emptyStage, expectHolds } from '../scenarios/stage.ts';
import { plugin, route } from '../support/manifests.ts';
import { card, expectText, expectVerdict, open } from './support.ts';

const expectDrawn = (page: Page) =>
  expect.poll(() =>
    page
      .getByRole('group', { name: 'Dependency graph' })
      .getByRole('link')
      .evaluateAll((links) => links.map((link) => String(link.getAttribute('aria-label'))).sort()),
  );

it('shows a gateway walk through all four states', async () => {
  const world = await emptyStage();
  const daemon = await world.addReplica();
  const page = await open(`${daemon.urls.inspector}/`);
  await expectVerdict(page).toBe('There are no gateways');

  const gateway = await startGateway({ adminTls: {} });
  const answer = gateway.hangAdmin();
  const pod = world.adopt(gateway);
  await expectText(page.getByRole('row', { name: /kong-1/ })).toContain('Pending');
  await page.getByRole('link', { name: 'kong-1' }).click();
  const lit = () =>
    expect.poll(() => page.locator('.state.active').evaluateAll((all) => all.map((one) => one.dataset['state'])));
  const events = card(page, 'Recent events');
  await lit().toContain('gateway.pending');
  // It leaves `discovered` within the step that makes it, so that state shows only as the start of a move.
  await expectText(events).toContain('discovered → pending');

  answer();
  await lit().toEqual(expect.arrayContaining(['gateway.ready', 'gateway.ready.sync.serving']));
  await lit().not.toContain('gateway.pending');
  await expectText(page.locator('.wire.taken')).toContain('probe.done');
  await expectText(events).toContain('pending → ready');
  await expectText(card(page, 'Context')).toContain('"version": "3.9.3"');
  await expectText(card(page, 'Context')).not.toMatch(/: \d{13}/);
  await page.getByText(/All \d+ transitions/).press('Enter');
  await page.getByRole('row', { name: 'any state removed gone' }).waitFor();

  pod.terminate();
  await lit().toEqual(['gateway.terminating']);
  await expectText(events).toContain('ready → terminating');
});

it("names the dependants of a broken plugin, each one's fate, and no bystander", async () => {
  const { cluster, daemon, breakLimit } = await shop({}, [route('orders')]);
  const page = await open(`${daemon.urls.inspector}/#/fallback`);
  await expectText(card(page, 'Broken objects')).toContain('None.');

  await breakLimit();
  await expectDrawn(page).toEqual([
    'HTTPRoute default/cart: Not held back',
    'HTTPRoute default/checkout: Not held back',
    'KongPlugin default/limit: Retained',
  ]);
  await expectText(card(page, /affects/)).toContain('Kong refused it. config.minute expected a number');

  // This one has no earlier version to go back to.
  const quota = plugin('quota', 'rate-limiting', { config: { hour: 'many' } });
  cluster.apply([quota, route('orders', { plugins: 'quota' }), route('refunds', { plugins: 'quota' })]);
  await card(page, 'Broken objects').getByRole('link', { name: /quota/ }).click();
  await expectDrawn(page).toEqual([
    'HTTPRoute default/orders: Retained',
    'HTTPRoute default/refunds: Closed',
    'KongPlugin default/quota: Dropped',
  ]);
  await expectText(card(page, /^KongPlugin default\/quota/)).toMatch(/Holds back.*default\/orders.*default\/refunds/);

  await page.getByRole('searchbox').fill('bystander');
  await card(page, 'Find any object')
    .getByRole('link', { name: /bystander/ })
    .click();
  await expectText(card(page, 'HTTPRoute default/bystander')).toMatch(/Accepted.*httproute\.default\.bystander/s);
});

it('shows markup in a message as text, in every view', async () => {
  const markup = '<img src=x onerror=alert(1)><b id=injected>bold</b>';
  const { cluster, daemon, breakLimit } = await shop();
  await breakLimit({ minute: 5, [markup]: true });
  cluster.intercept = ({ resource }) => (resource === 'GRPCRoute' ? failure('forbidden', markup) : undefined);
  cluster.cutWatches('GRPCRoute');
  await expectHolds(daemon, { 'KongPlugin/default/limit': 'retained' });

  const page = await open(`${daemon.urls.inspector}/`);
  for (const [view, title] of [
    ['fleet', 'Watches'],
    ['fallback', /affects/],
    ['timeline', 'Events'],
    ['statecharts?actor=watch/GRPCRoute', 'Context'],
  ] as const) {
    await page.goto(`${daemon.urls.inspector}/#/${view}`);
    await expectText(card(page, title)).toContain(markup);
    expect(await page.locator('main img, #injected').count(), view).toBe(0);
  }
});
