import { expect, it } from 'vitest';
import { addTenant, api, limit, shop } from '../inspector/support.ts';
import { plugin, route } from '../support/manifests.ts';
import { card, expectText, expectVerdict, open } from './support.ts';

it('tells of the culprit in a link, though it has been mended and another is broken', async () => {
  const quota = plugin('quota', 'rate-limiting', { config: { hour: 'many' } });
  const { daemon } = await shop({}, [quota, route('orders', { plugins: 'quota' })]);
  const page = await open(`${daemon.urls.inspector}/#/fallback?culprit=KongPlugin/default/limit`);
  await expectText(card(page, 'Broken objects')).toContain('KongPlugin default/quota');
  await expectText(card(page, /^KongPlugin/).getByRole('heading', { level: 2 })).toBe('KongPlugin default/limit');
});

it('keeps the search box in step with the URL', async () => {
  const { daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/#/fallback`);
  const box = page.getByRole('searchbox');
  await box.pressSequentially('route cart');
  await expectText(card(page, 'Find any object').getByRole('link')).toMatch(/^HTTPRoute default\/cart\s*$/);
  await page.getByRole('link', { name: 'fallback' }).click();
  await expect.poll(() => box.inputValue()).toBe('');
  await page.goBack();
  await expect.poll(() => box.inputValue()).toBe('route cart');
});

it('compares the same revisions after another fleet has come', async () => {
  const { world, cluster, daemon } = await shop();
  const from = daemon.fleet().revision;
  cluster.apply(limit({ minute: 7 }));
  await expect.poll(() => daemon.fleet().revision).not.toBe(from);
  const url = `${daemon.urls.inspector}/#/timeline?from=${from}&to=${daemon.fleet().revision}`;
  await addTenant(world, 'red', 'arch');
  await expect
    .poll(async () => (await api(daemon, 'timeline')).revisions.some(({ fleet }) => fleet === 'arch.red'))
    .toBe(true);
  const page = await open(url);
  await expectText(page.locator('ins')).toContain('config.minute: 7');
});

it('does not hide the focus under the bar that stays at the top', async () => {
  const { daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/`, { viewport: { width: 1280, height: 400 } });
  await expectVerdict(page).toContain('1 of 1');
  const watches = card(page, 'Watches').getByRole('link');
  await watches.last().focus();
  const bar = (await page.locator('.top').boundingBox())!;
  for (let left = await watches.count(); left > 0; left--) {
    await page.keyboard.press('Shift+Tab');
    expect((await page.locator(':focus').boundingBox())!.y).toBeGreaterThanOrEqual(bar.height);
  }
});
