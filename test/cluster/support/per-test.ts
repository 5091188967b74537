// Whatever these start ends with the test that started it, so that the tests of a file can share a cluster.
import { randomUUID } from 'node:crypto';
import { onTestFinished } from 'vitest';
import type { ControllerOptions } from '../harness/controller.ts';
import {
  deployGateways,
  startController,
  startTraffic,
  waitFor,
  type Cluster,
  type Controller,
  type GatewayOptions,
  type Gateways,
  type KubeObject,
  type Traffic,
} from '../harness/index.ts';
import type { TrafficOptions } from '../harness/traffic.ts';

/** A ready controller that ends with the test, and gives up the Lease for the next. */
export async function controllerForTest(cluster: Cluster, options: ControllerOptions = {}): Promise<Controller> {
  const controller = await startController(cluster, options);
  onTestFinished(async () => {
    await controller.stop();
  });
  await controller.waitReady();
  return controller;
}

/** One that is not waited for, and logs at `debug`. Unless `env` names a Lease, it has its own Lease and ledger. */
export async function launchController(cluster: Cluster, options: ControllerOptions = {}): Promise<Controller> {
  const env = { CONTROLLER_LOG_LEVEL: 'debug', CONTROLLER_ELECTION_ID: randomUUID(), ...options.env };
  const controller = await startController(cluster, { ...options, env });
  onTestFinished(async () => {
    await controller.stop('SIGKILL');
  });
  return controller;
}

export async function gatewaysForTest(cluster: Cluster, options: GatewayOptions = {}): Promise<Gateways> {
  const gateways = await deployGateways(cluster, options);
  onTestFinished(() => gateways.remove());
  return gateways;
}

/** Starts once the proxy Service has an endpoint, which is a moment after its first pod is Ready. */
export async function trafficForTest(cluster: Cluster, options: TrafficOptions): Promise<Traffic> {
  await waitFor('a Ready endpoint', async () => {
    const slices = await cluster.api.list('EndpointSlice', { labelSelector: 'kubernetes.io/service-name=kong-proxy' });
    return slices.flatMap((slice) => slice['endpoints'] ?? []).some(({ conditions }) => conditions.ready);
  });
  const traffic = await startTraffic(cluster, options);
  onTestFinished(async () => {
    await traffic.stop();
  });
  return traffic;
}

export function holdStart(cluster: Cluster, hold: (pod: KubeObject) => boolean = () => true): () => void {
  const release = cluster.pods.holdStart(hold);
  onTestFinished(release);
  return release;
}

export function removeAfterTest(cluster: Cluster, objects: KubeObject[]): void {
  onTestFinished(() => cluster.api.deleteAll(objects));
}

export async function applyForTest(cluster: Cluster, objects: KubeObject[]): Promise<void> {
  removeAfterTest(cluster, objects);
  await cluster.api.applyAll(objects);
}
