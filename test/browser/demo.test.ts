import { expect, it } from 'vitest';
import { card, expectText, expectVerdict, lockstep, open } from './support.ts';

it("has the demo's four buttons, and counts its requests", async () => {
  const page = await open(await lockstep('demo'));
  const press = (name: string) => page.getByRole('button', { name }).click({ timeout: 90_000 });
  const gateways = () => expectText(card(page, 'Gateways').locator('th a'));

  await press('Break a plugin');
  await expectVerdict(page).toContain('1 object held back');
  await press('Fix the plugin');
  await expectVerdict(page).toMatch(/^3 of 3 gateways serve revision \d+$/);
  await press('Roll the gateways');
  await gateways().toBe('kong-8\nkong-9\nkong-10');
  await press('Kill a gateway');
  await gateways().toBe('kong-9\nkong-10\nkong-11');
  expect(await card(page, 'Demo').textContent()).toMatch(/[1-9][\d,]* good\d+ failed/);
});
