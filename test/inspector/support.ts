import { expect } from 'vitest';
import { FLEET_ANNOTATION, GATEWAY_LABEL } from '../../src/model/fleets.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { emptyStage, expectHolds, settled } from '../scenarios/stage.ts';
import { until, type Replica, type ReplicaOptions, type World } from '../support/daemon.ts';
import { gateway, GATEWAY_CLASS, plugin, route } from '../support/manifests.ts';

export const limit = (config: object): RawObject => plugin('limit', 'rate-limiting', { config });

/** One stand-in gateway serves `cart` and `checkout`, which use the plugin `limit`, and a bystander that does not. */
export async function shop(options: ReplicaOptions = {}, more: readonly RawObject[] = []) {
  const routes = ['cart', 'checkout'].map((name) => route(name, { plugins: 'limit' }));
  const world = await emptyStage([limit({ minute: 500 }), ...routes, ...more]);
  const pod = await world.addPod();
  const daemon = await world.addReplica(options);
  await settled(daemon);
  await until('the pod to be seen as Ready', () => daemon.fleet().gateways[0]?.podReady);
  const { cluster } = world;
  async function breakLimit(config: object = { minute: 'five hundred' }): Promise<void> {
    cluster.apply(limit(config));
    await expectHolds(daemon, { 'KongPlugin/default/limit': 'retained' });
  }
  return { world, cluster, pod, daemon, breakLimit };
}

/** A Gateway with a fleet of its own, which is one pod. */
export async function addTenant(world: World, namespace: string, name = 'door') {
  const { spec, ...rest } = gateway();
  const service = { namespace, name: 'kong', labels: { [GATEWAY_LABEL]: name } };
  world.cluster.apply([
    { ...GATEWAY_CLASS, metadata: { name: 'own', annotations: { [FLEET_ANNOTATION]: 'dedicated' } } },
    { ...rest, metadata: { namespace, name }, spec: { ...(spec as object), gatewayClassName: 'own' } },
  ]);
  return world.addPod({ service });
}

export async function api(daemon: Replica, path: string) {
  const { status, body } = await daemon.get(`/api/${path}`);
  expect(status, body).toBe(200);
  return JSON.parse(body);
}
