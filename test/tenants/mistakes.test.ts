import { expect, it } from 'vitest';
import { answer, expectFlow, expectHolds, stage } from '../scenarios/stage.ts';
import { plugin, route, times } from '../support/manifests.ts';

it('a plugin with thousands of mistakes closes its route, is told of briefly, and holds up nobody', async () => {
  const allow = times(3000, (index) => `10.${index >> 8}.${index % 256}.0-24`);
  const scene = await stage({
    objects: [plugin('office', 'ip-restriction', { config: { allow } }), route('shop', { plugins: 'office' })],
  });
  await expectHolds(scene.daemon, { 'KongPlugin/default/office': 'closed', 'HTTPRoute/default/shop': 'closed' });
  expect(await answer(scene.world, '/shop')).toBe(500);

  const told = JSON.stringify(scene.daemon.fleet().holds);
  expect(told).toContain('allow');
  expect(told).not.toContain('.0-24');
  expect(told.length).toBeLessThan(64 * 1024);
  await expectFlow(scene);
});
