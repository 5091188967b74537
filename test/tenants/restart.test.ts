import { expect, it } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { readRetained } from '../../src/runtime/ledger/format.ts';
import { expectHolds, settled, stage } from '../scenarios/stage.ts';
import { until, type World } from '../support/daemon.ts';
import { consumerWithKey, plugin, route, secret } from '../support/manifests.ts';
import { reserving } from './platform.ts';

const TEMPLATE = { add: { headers: ['x-a:$(tostring(1))'] } };
const settings = (config: object) => secret('settings', { value: JSON.stringify(config) });
const EDIT = [
  plugin('edit', 'request-transformer', { configFrom: { secretKeyRef: { name: 'settings', key: 'value' } } }),
  route('edited', { plugins: 'edit' }),
];
const RETAINED = { 'KongPlugin/default/edit': 'retained' };

async function retainedIsSaved({ cluster }: World): Promise<void> {
  await until('the ledger', () => {
    const reading = readRetained(cluster.read('Secret', 'kong', 'lockstep-ledger') as RawObject);
    return reading.state === 'read' && reading.value.retained.length > 0;
  });
}

it('a restart keeps every verdict, and pushes nothing', async () => {
  const { world, cluster, daemon } = await stage({
    objects: [
      ...EDIT,
      settings({ add: { headers: ['x-a:$(headers.host)'] } }),
      ...consumerWithKey('blue/till', 'strange'),
      plugin('auth', 'key-auth'),
      route('guarded', { plugins: 'auth' }),
      reserving('red', 'shop.test'),
      route('grab', { hostnames: ['shop.test'] }),
    ],
  });
  cluster.apply(settings(TEMPLATE));
  await expectHolds(daemon, RETAINED);
  await retainedIsSaved(world);

  const next = await daemon.restart();
  await expectHolds(next, RETAINED);
  expect(next.requests('post')).toEqual([]);
  await world.answers('/edited', 200);
  await world.answers('/guarded', 403, { apikey: 'strange' });
  await world.answers('/grab', 404, { host: 'shop.test' });
});

it('Lua that was retained while its namespace was trusted does not outlast the trust', async () => {
  const objects = [...EDIT, settings(TEMPLATE)];
  const { world, cluster, daemon } = await stage({ objects, flags: { 'trusted-namespaces': 'default' } });
  cluster.apply(secret('settings', { value: 'not an object' }));
  await expectHolds(daemon, RETAINED);
  await retainedIsSaved(world);
  await daemon.stop();

  const next = await world.addReplica();
  await settled(next);
  expect(next.fleet().holds).toContainEqual(
    expect.objectContaining({ key: 'KongPlugin/default/edit', state: 'closed' }),
  );
  expect(next.requests('post')).not.toEqual([]);
});
