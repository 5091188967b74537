import type { Locator } from 'playwright-core';
import { expect, it } from 'vitest';
import { api, shop } from '../inspector/support.ts';
import { settled } from '../scenarios/stage.ts';
import { plugin, route, times } from '../support/manifests.ts';
import { card, expectMode, expectText, expectVerdict, open } from './support.ts';

const SMALL = { viewport: { width: 768, height: 700 } };

const expectInWindow = (locator: Locator) =>
  expect
    .poll(() =>
      locator.evaluate((element) => {
        const { top, bottom, left, right } = element.getBoundingClientRect();
        return top >= 0 && bottom <= innerHeight && left >= 0 && right <= innerWidth;
      }),
    )
    .toBe(true);

it('lists a route whose Service is missing as failing, and says so first', async () => {
  const { daemon } = await shop({}, [route('lost', { backend: 'absent' })]);
  const page = await open(`${daemon.urls.inspector}/`);
  await expectText(page.locator('h1.bad')).toMatch(/^Requests to 1 route fail/);
  await page.getByRole('link', { name: /See what fails/ }).click();
  await card(page, 'Failing routes')
    .getByRole('link', { name: /default\/lost.*default\/absent/ })
    .click();
  await expectText(card(page, 'HTTPRoute default/lost').locator('.callout.bad')).toMatch(/^\s*Requests to .* fail/);
});

it('opens a folded box, and brings a picked object into view', async () => {
  const { daemon, breakLimit } = await shop(
    {},
    times(10, (i) => route(`more-${i}`, { plugins: 'limit' })),
  );
  await breakLimit();
  const page = await open(`${daemon.urls.inspector}/#/fallback`, SMALL);
  await page.getByRole('link', { name: /^6 more/ }).click();
  const unfolded = card(page, /affects/).locator('.choices a');
  await expect.poll(() => unfolded.count()).toBe(6);
  await unfolded.filter({ hasText: 'more-9' }).click();
  await expectInWindow(page.getByRole('heading', { name: 'HTTPRoute default/more-9' }));
  await page.getByRole('link', { name: 'HTTPRoute default/cart: Not held back' }).click();
  await expectInWindow(page.getByRole('heading', { name: 'HTTPRoute default/cart' }));
});

it('pages and filters the events, keeps a picked row in its place, and names a mark under the pointer', async () => {
  const { cluster, daemon, breakLimit } = await shop();
  await breakLimit();
  cluster.apply(times(120, (i) => route(`later-${i}`)));
  await settled(daemon);
  const page = await open(`${daemon.urls.inspector}/#/timeline`);
  const events = card(page, 'Events');
  await expectText(events).toContain('later-119');
  await expectText(events).not.toContain('refused the change');
  await events.getByRole('button', { name: /^\d+ older events/ }).click();
  const row = events.getByRole('link', { name: /refused the change/ }).first();
  await row.scrollIntoViewIfNeeded();
  const before = await row.boundingBox();
  const answered = page.waitForResponse(/api\/timeline\?.*at=/);
  await row.click();
  await answered;
  await expectMode(page).toBe('Past');
  await expectVerdict(page).toContain('1 object held back');
  expect(await row.getAttribute('aria-current')).toBe('true');
  expect(await row.boundingBox()).toEqual(before);

  await page.keyboard.press('l');
  await events.getByRole('searchbox').fill('later-77');
  await expectText(events.getByRole('link')).toMatch(/^[^\n]*later-77 was written[^\n]*$/);

  const { lanes } = await api(daemon, 'timeline');
  const { at } = lanes.items[0].marks.find(({ kind }) => kind === 'rejection');
  await page.goto(`${daemon.urls.inspector}/#/timeline?at=${at}&span=100&until=${at + 50}`);
  await page.reload();
  await page.locator('.surface .mark.rejection').hover();
  await expectText(page.getByRole('tooltip')).toContain("Kong's schemas refused the change");
});

it('follows the newest gateway, and keeps the states and the context of one that has gone', async () => {
  const { world, daemon, pod } = await shop();
  const page = await open(`${daemon.urls.inspector}/#/statecharts`);
  const newest = await open(page.url());
  await newest.getByLabel('Actor').selectOption('Follow the newest gateway');
  await card(page, 'kong-1').waitFor();
  await world.addPod();
  await card(newest, 'kong-2').waitFor();

  pod.terminate();
  await expect.poll(() => daemon.fleet().gateways[0]?.state).toBe('terminating');
  await pod.remove();
  await expectText(card(page, 'States passed').getByRole('listitem')).toMatch(
    /pending.*\nready.*\nterminating.*\ngone/,
  );
  await expectText(card(page, 'Context')).toMatch(/when it ended.*"name": "kong-1"/s);
  expect(await page.locator('.state.left[data-state="gateway.terminating"]').count()).toBe(1);
});

it("leaves a context's text alone while it is selected", async () => {
  const { daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/#/statecharts`);
  const text = card(page, 'Context').locator('pre');
  await text.selectText();
  const selected = () => page.evaluate(() => String(getSelection()));
  const before = await selected();
  const events = await card(page, 'Recent events').textContent();
  await expectText(card(page, 'Recent events')).not.toBe(events);
  expect(before).toContain('steadyProbes');
  expect(await selected()).toBe(before);
  await page.evaluate(() => getSelection()?.removeAllRanges());
  await expectText(text).not.toContain(/"steadyProbes": \d+,/.exec(before)![0]);
});

it('shows the present for a moment that is yet to come, and says so', async () => {
  const { daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/#/fleet?at=${Date.now() + 3_600_000}`);
  await expectText(page.locator('.moment')).toContain('is yet to come');
  await expectMode(page).toBe('Live');
});

it('shows a changed secret as one line', async () => {
  const header = (name: string) => plugin('id', 'correlation-id', { config: { header_name: name } });
  const { cluster, daemon } = await shop({}, [header('x-one'), route('traced', { plugins: 'id' })]);
  const from = daemon.fleet().revision;
  cluster.apply(header('x-two'));
  await expect.poll(() => daemon.fleet().revision).not.toBe(from);
  const page = await open(`${daemon.urls.inspector}/#/timeline?from=${from}&to=${daemon.fleet().revision}`);
  await expectText(page.locator('.delta > *')).toBe(
    '± config.header_name: changed to another value, which is not shown',
  );
});

it('has every column of the fleet and all of a chart within a narrow window', async () => {
  const { daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/`, { viewport: { width: 768, height: 2000 } });
  await expectInWindow(
    page
      .getByRole('row', { name: /kong-1/ })
      .getByRole('cell')
      .last(),
  );
  await page.keyboard.press('2');
  await expectInWindow(page.getByRole('img', { name: /statechart/ }));
});
