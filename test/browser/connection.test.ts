import { it } from 'vitest';
import { api, shop } from '../inspector/support.ts';
import { expectMode, expectText, expectVerdict, open } from './support.ts';

it('does not wait for a call that hung while the daemon was away', async () => {
  const { world, daemon } = await shop();
  const page = await open(`${daemon.urls.inspector}/`);
  await expectVerdict(page).toContain('1 of 1 gateway');
  await new Promise((hung) => void page.route('**/api/overview', hung, { times: 1 }));
  await daemon.stop();
  await expectMode(page).toBe('Disconnected');

  await world.addPod();
  await world.addReplica({ flags: { 'inspector-bind-address': new URL(daemon.urls.inspector!).host } });
  await expectMode(page).toBe('Live');
  await expectVerdict(page).toContain('2 of 2 gateways');
});

it('asks again for an answer that was cut short', async () => {
  const { daemon } = await shop();
  const { at, verdict } = await api(daemon, 'overview');
  const page = await open(`${daemon.urls.inspector}/`);
  await expectMode(page).toBe('Live');
  await page.route('**/api/overview?at=*', (call) => call.fulfill({ body: '{"verdict":' }), { times: 1 });
  await page.goto(`${daemon.urls.inspector}/#/fleet?at=${at}`);
  await expectText(page.getByRole('alert')).toContain('does not answer');
  await expectText(page.getByRole('alert')).toBe('');
  await expectVerdict(page).toBe(verdict.text);
});

it('still says which moment it shows once the daemon has gone', async () => {
  const { daemon } = await shop();
  const { at } = await api(daemon, 'overview');
  const page = await open(`${daemon.urls.inspector}/#/fleet?at=${at}`);
  await expectMode(page).toBe('Past');
  await daemon.stop();
  await expectMode(page).toBe('Disconnected');
  await expectText(page.locator('.moment')).toContain(new Date(at).toISOString().slice(11, 23));
});
