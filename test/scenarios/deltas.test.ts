// The daemon with nodes that have the companion plugin.
import { describe, expect, it } from 'vitest';
import { until, type Replica } from '../support/daemon.ts';
import { consumerWithKey, plugin, route, times } from '../support/manifests.ts';
import { answer, emptyStage, expectFlow, expectHolds, settled } from './stage.ts';

const GUARDED = [plugin('auth', 'key-auth'), route('shop', { plugins: 'auth' }), ...consumerWithKey('alice', 'first')];

async function stage(...companions: boolean[]) {
  const world = await emptyStage(GUARDED);
  for (const companion of companions) await world.addTestPod({ flavor: 'expressions', workers: 2, companion });
  const daemon = await world.addReplica({ flags: { 'vet-limit': '0' } });
  await settled(daemon);
  return { world, cluster: world.cluster, daemon };
}

const reloads = (daemon: Replica) => daemon.requests('post').filter(({ delta }) => !delta);

describe('a node with the companion plugin', () => {
  it('takes a renamed guarded route in one delta, beside a node that is reloaded in steps', async () => {
    const { world, cluster, daemon } = await stage(true, false);
    const before = daemon.requests('post').length;
    cluster.remove('HTTPRoute', 'default', 'shop');
    cluster.apply(route('store', { path: '/shop', plugins: 'auth' }));
    await until('the pushes', () => daemon.requests('post').length > before);
    await settled(daemon);

    const pushes = daemon.requests('post').slice(before);
    expect(pushes.map(({ delta }) => (delta ? 'delta' : 'reload')).sort()).toEqual(['delta', 'reload', 'reload']);
    expect((await world.ask('/shop')).map(({ status }) => status)).toEqual([401, 401]);
    expect((await world.ask('/shop', { apikey: 'first' })).map(({ status }) => status)).toEqual([200, 200]);
    const gauges = (await daemon.get('/metrics')).body.match(/(?<=^lockstep_gateway_takes_deltas.* )\d$/gm);
    expect(gauges?.sort()).toEqual(['0', '1']);
  });

  it('is not reloaded by a new leader, for the edits made while there was none, or for a thousand routes', async () => {
    const { world, cluster, daemon } = await stage(true);
    await daemon.stop();
    cluster.apply(consumerWithKey('alice', 'second'));
    const successor = await world.addReplica();
    await until('the new key', async () => (await answer(world, '/shop', { apikey: 'second' })) === 'web');
    expect(await answer(world, '/shop', { apikey: 'first' })).toBe(401);

    cluster.apply(times(1000, (index) => route(`many-${index}`)));
    await world.answers('/many-999', 200);
    await settled(successor);
    expect([daemon, successor].flatMap(reloads)).toEqual([]);
  });

  it('refuses a broken edit by name, and goes on taking the others', async () => {
    const staged = await stage(true);
    staged.cluster.apply(plugin('auth', 'key-auth', { config: { key_names: 7 } }));
    await expectHolds(staged.daemon, { 'KongPlugin/default/auth': 'retained' });
    expect(await answer(staged.world, '/shop')).toBe(401);
    await expectFlow(staged);
    expect(staged.daemon.notes('push-rejected')).toMatchObject([{ delta: true }]);
    expect(reloads(staged.daemon)).toEqual([]);
  });
});
