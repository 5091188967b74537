import { expect, it } from 'vitest';
import { api, limit, shop } from '../inspector/support.ts';
import { expectHolds } from '../scenarios/stage.ts';
import { route } from '../support/manifests.ts';
import { card, expectMode, expectText, expectVerdict, lockstep, open } from './support.ts';

const STAY_MS = 500;

/** A plugin is broken and mended, and each state lasts long enough for a pointer to hit it. */
async function incident() {
  const { cluster, daemon, breakLimit } = await shop();
  async function stay() {
    await new Promise((resolve) => setTimeout(resolve, STAY_MS));
    const { at, verdict: said, fleets } = await api(daemon, 'overview');
    await new Promise((resolve) => setTimeout(resolve, STAY_MS));
    return { at, text: said.text, revision: String(fleets[0].revision) };
  }
  const before = await stay();
  await breakLimit();
  const during = await stay();
  cluster.apply([limit({ minute: 7 }), route('search')]);
  await expectHolds(daemon, {});
  return { daemon, before, during, after: await stay() };
}

it('shows the earlier state when a downloaded journal is scrubbed back', async () => {
  const { daemon, before, during, after } = await incident();
  const live = await open(`${daemon.urls.inspector}/`);
  const [download] = await Promise.all([live.waitForEvent('download'), live.getByText('Download journal').click()]);
  const url = await lockstep('replay', await download.path(), '--ui');
  await daemon.stop();

  const page = await open(`${url}#/timeline`);
  await expectMode(page).toBe('Replay');
  await expectVerdict(page).toBe(after.text);
  const { from, to } = await (await fetch(`${url}api/session`)).json();
  await page.locator('.cursor').waitFor();
  const box = (await page.locator('.surface').boundingBox())!;
  const margin = 12;
  const moveTo = (at: number) =>
    page.mouse.move(box.x + margin + ((box.width - 2 * margin) * (at - from)) / (to - from), box.y + 45, { steps: 3 });
  await moveTo(to);
  await page.mouse.down();
  await moveTo(before.at);
  await expectVerdict(page).toBe(before.text);
  await moveTo(during.at);
  await page.mouse.up();
  await expectVerdict(page).toBe(during.text);
  expect(during.text).toContain('1 object held back');

  await page.getByRole('link', { name: /^fallback/ }).click();
  const shared = await open(page.url());
  await expectText(card(shared, 'Broken objects')).toContain('KongPlugin default/limit');
  await shared.getByRole('button', { name: 'Go to the end' }).click();
  await expectText(card(shared, 'Broken objects')).toContain('None.');
});

it('goes into the past and back from the keyboard, and compares two revisions', async () => {
  const { daemon, before, during, after } = await incident();
  const page = await open(`${daemon.urls.inspector}/#/fleet?at=${during.at}`);
  await expectMode(page).toBe('Past');
  await expectVerdict(page).toBe(during.text);
  await page.keyboard.press('l');
  await expectMode(page).toBe('Live');
  await expectVerdict(page).toBe(after.text);
  await page.getByRole('slider').press('ArrowLeft');
  await expectMode(page).toBe('Past');

  await page.keyboard.press('4');
  await card(page, 'Compare revisions').getByLabel(/^From/).selectOption(before.revision);
  await card(page, 'Compare revisions').getByLabel(/^To/).selectOption(after.revision);
  await expectText(page.locator('del')).toContain('config.minute: 500');
  await expectText(page.locator('ins')).toContain('config.minute: 7');
});

it('keeps a zoomed timeline on the moment that is shown', async () => {
  const { daemon, before } = await incident();
  const page = await open(`${daemon.urls.inspector}/#/timeline?at=${before.at}&span=400&until=${before.at + 200}`);
  const marks = (kind: string) => expect.poll(() => page.locator(`.surface .mark.${kind}`).count());
  await page.locator('.cursor').waitFor();
  await marks('rejection').toBe(0);

  const { events } = await api(daemon, 'timeline');
  const { at } = events.find(({ kind }) => kind === 'rejection');
  await page.goto(page.url().replace(/at=\d+/, `at=${at}`));
  await marks('rejection').toBe(1);

  const asked = page.waitForRequest(/timeline\?span=400$/);
  await page.keyboard.press('l');
  await asked;
});

it('survives a URL whose moment is no date', async () => {
  const { daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/#/fleet?at=${'9'.repeat(20)}`);
  await expectMode(page).toBe('Live');
});

it('works behind a token, says when the daemon has gone, and reconnects by itself', async () => {
  const { world, daemon } = await shop({ flags: { 'inspector-token': 'token' } });
  const page = await open(`${daemon.urls.inspector}/`, { httpCredentials: { username: 'me', password: 'token' } });
  await expectVerdict(page).toContain('1 of 1 gateway');
  await expectMode(page).toBe('Live');
  await daemon.stop();
  await expectMode(page).toBe('Disconnected');

  await world.addPod();
  const address = new URL(daemon.urls.inspector!).host;
  await world.addReplica({ flags: { 'inspector-token': 'token', 'inspector-bind-address': address } });
  await expectMode(page).toBe('Live');
  await expectVerdict(page).toContain('2 of 2 gateways');
  expect(await card(page, 'Demo').count()).toBe(0);
});

it("dates the timeline's axis and revisions when they are of another day", async () => {
  const { daemon } = await shop();
  const timeline = await api(daemon, 'timeline');
  const from = timeline.to - 2 * 86_400_000;
  const page = await open(`${daemon.urls.inspector}/`);
  const json = { ...timeline, from, revisions: [{ fleet: 'default', number: 1, at: from }] };
  await page.route('**/api/timeline', (call) => call.fulfill({ json }));
  await page.keyboard.press('4');
  const day = new Date(from).toISOString().slice(0, 10);
  await expectText(page.locator('.axis')).toContain(day);
  await expectText(card(page, 'Compare revisions')).toContain(day);
});
