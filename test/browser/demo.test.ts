import { expect, it } from 'vitest';
import { freePorts } from '../support/gateway.ts';
import { card, expectText, expectVerdict, lockstep, open } from './support.ts';

it("has the demo's four buttons on the port that is asked for, and counts its requests", async () => {
  const [port] = await freePorts(1);
  const url = await lockstep('demo', '--port', String(port));
  expect(url).toBe(`http://127.0.0.1:${port}/`);
  const page = await open(url);
  const press = (name: string) => page.getByRole('button', { name }).click({ timeout: 90_000 });
  const gateways = () => expectText(card(page, 'Gateways').locator('th a'));
  const row = (name: string) => expectText(page.getByRole('row', { name }));

  await press('Break a plugin');
  await expectVerdict(page).toContain('1 object held back');
  const json = { error: 'Not done yet: something else.' };
  await page.route('**/api/demo/fix', (call) => call.fulfill({ status: 409, json }), { times: 1 });
  await press('Fix the plugin');
  await expectText(page.locator('.doing')).toBe(json.error);
  await expectText(page.locator('.doing')).toBe('');
  await press('Fix the plugin');
  await expectVerdict(page).toMatch(/^3 of 3 gateways serve revision \d+$/);
  await press('Roll the gateways');
  await row('Pending').toContain('kong-');
  await row('Terminating').toContain('kong-');
  await gateways().toBe('kong-8\nkong-9\nkong-10');
  await press('Kill a gateway');
  await row('kong-8').toContain('Down');
  await gateways().toBe('kong-9\nkong-10\nkong-11');
  expect(await card(page, 'Demo').textContent()).toMatch(/[1-9][\d,]* good\d+ failed/);
});
