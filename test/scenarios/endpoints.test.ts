// Whatever stops edits, endpoints go on flowing.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { INSTANT_TIMING } from '../../src/sandbox/gateway/index.ts';
import { customPlugin } from '../support/custom-plugin.ts';
import { sliceFor, until, type World } from '../support/daemon.ts';
import { clusterPlugin, consumerWithKey, plugin, route } from '../support/manifests.ts';
import { needRealKong } from '../support/needs.ts';
import { answer, culprits, emptyStage, expectFlow, expectHolds, settled, stage } from './stage.ts';

const KEY = { apikey: 'open-sesame' };

async function expectEndpointsToMove(world: World, service: string, path: string, headers = {}): Promise<void> {
  const name = `moved-${world.cluster.all('Service').length}`;
  world.cluster.apply(sliceFor('default', service, await world.addBackend(name)));
  await expect.poll(() => answer(world, path, headers), { timeout: 20_000 }).toBe(name);
}

it('when a global guard breaks while no controller runs, and the guard stays in force', async () => {
  const gate = (config: object) => clusterPlugin('gate', 'key-auth', { config }, true);
  const objects = [gate({}), ...consumerWithKey('alice', KEY.apikey), route('shop', { backend: 'other' })];
  const { world, cluster, daemon } = await stage({ objects });
  await until('the ledger', () =>
    JSON.stringify(cluster.read('ConfigMap', 'kong', 'lockstep-ledger')).includes('gate'),
  );

  const restarting = daemon.restart({ abrupt: true });
  // The edit to the route waits too, so no route that is wanted names `other` any more.
  cluster.apply([gate({ key_names: 7 }), route('shop')]);
  const next = await restarting;
  await until('edits to be held', () => next.fleet().pushesHeld?.includes('KongClusterPlugin gate'));
  await expectEndpointsToMove(world, 'web', '/bystander', KEY);
  await expectEndpointsToMove(world, 'other', '/shop', KEY);
  expect([await answer(world, '/bystander'), await answer(world, '/shop')]).toEqual([401, 401]);

  cluster.apply(gate({}));
  await expectHolds(next, {});
  expect(await answer(world, '/shop', KEY)).toBe(await answer(world, '/bystander', KEY));
});

it('when Kong refuses every new configuration after a restart, and nothing can be blamed', async () => {
  const world = await emptyStage();
  const pod = await world.addPod({ timing: INSTANT_TIMING, routerFlavor: 'traditional' });
  pod.gateway.failConfigs((config) => JSON.stringify(config.routes).includes('poison'));
  const daemon = await world.addReplica();
  await settled(daemon);

  const restarting = daemon.restart({ abrupt: true });
  world.cluster.apply(route('poison'));
  const next = await restarting;
  await until('edits to be held', () => next.fleet().pushesHeld);
  await expectEndpointsToMove(world, 'web', '/bystander');
  expect([await answer(world, '/poison'), culprits(next)]).toEqual([404, []]);
});

it('and a plugin whose schema throws is named after a restart, on real Kong', async (context) => {
  needRealKong(context);
  const root = mkdtempSync(join(tmpdir(), 'plugin-'));
  context.onTestFinished(() => rmSync(root, { recursive: true }));
  const moody = (name: string, mood: string) => plugin(name, 'moody', { config: { mood } });
  const routes = ['calm', 'broken'].map((name) => route(name, { plugins: name }));
  const world = await emptyStage([moody('calm', 'calm'), moody('broken', 'calm'), ...routes]);
  await world.addTestPod({ flavor: 'expressions', workers: 2, env: customPlugin(root, 'moody') });
  const daemon = await world.addReplica();
  await settled(daemon);

  const restarting = daemon.restart({ abrupt: true });
  world.cluster.apply(moody('broken', 'poison'));
  const next = await restarting;
  await expectHolds(next, { 'KongPlugin/default/broken': 'closed', 'HTTPRoute/default/broken': 'closed' });
  expect([await answer(world, '/calm'), await answer(world, '/broken')]).toEqual(['web', 500]);
  await expectFlow({ world, cluster: world.cluster, daemon: next });
  await expectEndpointsToMove(world, 'web', '/bystander');
});
