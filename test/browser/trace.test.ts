import { expect, it } from 'vitest';
import { api, shop } from '../inspector/support.ts';
import { settled } from '../scenarios/stage.ts';
import { until } from '../support/daemon.ts';
import { clusterPlugin, route } from '../support/manifests.ts';
import { card, expectMode, expectText, lockstep, open } from './support.ts';

const CANARY = route('canary', {
  path: '/cart',
  backend: 'other',
  match: {
    method: 'POST',
    headers: [
      { name: 'x-canary', value: '1' },
      { name: 'x-team', value: 'red' },
    ],
  },
});

it('traces a method and headers, from a URL that can be shared: now, in the past and in a replay', async () => {
  const { cluster, daemon } = await shop({}, [CANARY]);
  const page = await open(`${daemon.urls.inspector}/`);
  await page.getByRole('link', { name: 'trace' }).click();
  await page.getByLabel('Method').fill('POST');
  await page.getByLabel('Headers').pressSequentially('X-Canary: 1\nX-Team: red');
  await page.getByLabel('URL').fill('http://shop.test/cart/7?a=1&b=2');
  await page.getByLabel('URL').press('Enter');
  const request = 'POST http://shop.test/cart/7?a=1&b=2';
  const toCanary = /RuleHTTPRoute default\/canary.*POST \/cart\/7\?a=1&b=2.*Service default\/other.*1 endpoint/s;
  await expectText(card(page, request)).toMatch(toCanary);
  await expectText(card(page, 'Rules that it beat')).toContain('HTTPRoute default/cart');

  const { at } = await api(daemon, 'overview');
  await until('time to pass', () => Date.now() > at + 5);
  cluster.remove('HTTPRoute', 'default', 'canary');
  await expectText(card(page, request)).toContain('RuleHTTPRoute default/cart');
  await expectText(card(page, 'Plugins')).toMatch(/rate-limiting.*KongPlugin default\/limit/);
  await settled(daemon);

  const past = await open(`${page.url()}&at=${at}`);
  await expectMode(past).toBe('Past');
  await expectText(card(past, request)).toMatch(toCanary);
  expect(await past.getByLabel('Headers').inputValue()).toBe('X-Canary: 1\nX-Team: red');

  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download journal').click()]);
  const replay = await open((await lockstep('replay', await download.path(), '--ui')) + new URL(past.url()).hash);
  await expectMode(replay).toBe('Replay');
  await expectText(card(replay, request)).toMatch(toCanary);
});

it('says first that a request fails, shows markup as text, and says what is wrong with a URL', async () => {
  const { daemon } = await shop({}, [route('lost', { backend: 'absent' })]);
  const traceOf = (url: string, headers = '') =>
    `${daemon.urls.inspector}/#/trace?${new URLSearchParams({ url, headers })}`;
  const page = await open(traceOf('shop.test/lost'));
  await expectText(page.locator('.callout.bad')).toMatch(/^\s*500.*default\/absent/);
  await page.goto(traceOf('shop.test/carts'));
  await expectText(page.locator('.callout.bad')).toMatch(/^\s*404/);
  await expectText(card(page, 'Nearest misses')).toContain('HTTPRoute default/cart');
  await page.goto(traceOf('shop.test/cart', 'X-Note: <b id=injected>bold</b>'));
  await expectText(card(page, 'GET http://shop.test/cart')).toContain('Service default/web');
  expect(await page.locator('#injected').count()).toBe(0);
  await page.goto(traceOf('/cart'));
  await expectText(page.getByRole('alert')).toContain('not a URL with a host');
});

it("lists a global guard among a route's plugins", async () => {
  const { daemon } = await shop({}, [clusterPlugin('everyone', 'key-auth', {}, true)]);
  const page = await open(`${daemon.urls.inspector}/#/fallback?object=HTTPRoute/default/cart`);
  await expectText(page.locator('.plugins li')).toMatch(/^key-auth guard .*everyone.*\nrate-limiting.*default\/limit/s);
});
