import { expect } from 'vitest';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { emptyStage, expectHolds, settled } from '../scenarios/stage.ts';
import type { Replica, ReplicaOptions } from '../support/daemon.ts';
import { plugin, route } from '../support/manifests.ts';

export const limit = (config: object): RawObject => plugin('limit', 'rate-limiting', { config });

/** One stand-in gateway serves `cart` and `checkout`, which use the plugin `limit`, and a bystander that does not. */
export async function shop(options: ReplicaOptions = {}, more: readonly RawObject[] = []) {
  const routes = ['cart', 'checkout'].map((name) => route(name, { plugins: 'limit' }));
  const world = await emptyStage([limit({ minute: 500 }), ...routes, ...more]);
  const pod = await world.addPod();
  const daemon = await world.addReplica(options);
  await settled(daemon);
  const { cluster } = world;
  async function breakLimit(config: object = { minute: 'five hundred' }): Promise<void> {
    cluster.apply(limit(config));
    await expectHolds(daemon, { 'KongPlugin/default/limit': 'retained' });
  }
  return { world, cluster, pod, daemon, breakLimit };
}

export async function api(daemon: Replica, path: string) {
  const { status, body } = await daemon.get(`/api/${path}`);
  expect(status, body).toBe(200);
  return JSON.parse(body);
}
