import { expect, it } from 'vitest';
import { consumerWithKey, route, rule } from '../support/manifests.ts';
import { answer, emptyStage, settled } from './stage.ts';

it('a field without effect is named in status for as long as it is there, and the object serves', async () => {
  const [consumer, key] = consumerWithKey('alice', 'key').toSorted((a, b) => a.kind!.localeCompare(b.kind!));
  const retrying = route('cart', { rules: [{ ...rule({ path: '/cart' }), retry: { attempts: 2 } }] });
  const world = await emptyStage([retrying, key!, { ...consumer!, spec: { tags: ['a'] } }]);
  const { cluster } = world;
  // With the companion plugin, retry has an effect.
  await world.addTestPod({ flavor: 'expressions', workers: 2, companion: false });
  await settled(await world.addReplica());
  const statusOf = (kind: 'HTTPRoute' | 'KongConsumer', name: string): any =>
    cluster.read(kind, 'default', name)?.['status'];
  const accepted = () => statusOf('HTTPRoute', 'cart')?.parents[0].conditions[0];

  await expect.poll(accepted).toMatchObject({
    type: 'Accepted',
    status: 'True',
    message: expect.stringMatching(/Warning: invalid spec.rules\[0\].retry: it has no effect; set the annotation/),
  });
  await expect.poll(() => statusOf('KongConsumer', 'alice')?.conditions[0].message).toContain('spec.tags: it has no');
  expect(await answer(world, '/cart')).toBe('web');

  cluster.apply(route('cart'));
  await expect.poll(accepted).toMatchObject({ observedGeneration: 2, message: expect.not.stringContaining('Warning') });
});
