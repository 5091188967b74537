import { onTestFinished } from 'vitest';
import type { FleetView } from '../../../../src/model/view.ts';
import type { ControllerOptions } from '../../harness/controller.ts';
import type { RequestOptions } from '../../harness/http.ts';
import {
  deployGateways,
  endpointSlice,
  gateway,
  gatewayClass,
  serviceFor,
  startCluster,
  startController,
  startEcho,
  usesRealKong,
  waitFor,
  type Cluster,
  type Controller,
  type GatewayOptions,
  type Gateways,
  type KubeObject,
  type Reply,
} from '../../harness/index.ts';
import { named } from './objects.ts';

const CRDS = [
  'gatewayclasses',
  'gateways',
  'httproutes',
  'grpcroutes',
  'referencegrants',
  'kongplugins',
  'kongclusterplugins',
  'kongconsumers',
];

/** A cluster with the Gateway `kong`, and the Service `web` whose backend answers as `web`. */
export async function startWebCluster(): Promise<Cluster> {
  const cluster = await startCluster({ crds: CRDS });
  await cluster.api.applyAll([gatewayClass(), gateway()]);
  await addBackend(cluster, 'web');
  return cluster;
}

export async function startStack(options: GatewayOptions): Promise<{ cluster: Cluster; gateways: Gateways }> {
  const cluster = await startWebCluster();
  return { cluster, gateways: await deployGateways(cluster, options) };
}

/** A Service whose backend answers as `ref`. */
export async function addBackend(cluster: Cluster, ref: string): Promise<void> {
  await cluster.api.applyAll(serviceFor(await startEcho(cluster, ref), named(ref)));
}

/** Points a Service at a new backend, which answers as `name`. */
export async function moveBackend(cluster: Cluster, ref: string, name: string): Promise<void> {
  await cluster.api.apply(endpointSlice({ ...named(ref), endpoints: [await startEcho(cluster, name)] }));
}

/** A ready controller that ends with the test, and gives up the Lease for the next. */
export async function controllerForTest(cluster: Cluster, options: ControllerOptions = {}): Promise<Controller> {
  const controller = await startController(cluster, options);
  onTestFinished(async () => {
    await controller.stop();
  });
  await controller.waitReady();
  return controller;
}

export function removeAfterTest(cluster: Cluster, objects: KubeObject[]): void {
  onTestFinished(() => cluster.api.deleteAll(objects));
}

export async function applyForTest(cluster: Cluster, objects: KubeObject[]): Promise<void> {
  removeAfterTest(cluster, objects);
  await cluster.api.applyAll(objects);
}

export async function fleetOf(controller: Controller): Promise<FleetView> {
  return (await controller.inspector('/api/status')).json().fleets[0];
}

/** Waits until every gateway serves all that the controller has seen, and it has nothing left to write. */
export function settled(controller: Controller, gateways: Gateways): Promise<FleetView> {
  return controller.process.waitUntil('to settle', async () => {
    const fleet = await fleetOf(controller);
    const serving = fleet.gateways.filter(
      ({ activity, runningRevision }) => activity === 'serving' && runningRevision === fleet.revision,
    );
    const idle = fleet.compiling === 'idle' && fleet.reporting === 'writing' && fleet.statusBacklog === 0;
    if (idle && serving.length === gateways.pods().length) return fleet;
    throw new Error(JSON.stringify({ ...fleet, holds: fleet.holds.length }));
  });
}

/** The name of the backend that answered, or else the status. */
export type Answer = string | number;

export function answerOf({ status, body }: Reply): Answer {
  return /^\{"pod":"([^"]+)"/.exec(body)?.[1] ?? status;
}

/** The distinct answers of the gateways. Each is asked twice, as it has two workers. */
export async function answers(gateways: Gateways, path: string, options?: RequestOptions): Promise<Answer[]> {
  const pods = [...gateways.pods(), ...gateways.pods()];
  const replies = await Promise.all(pods.map((pod) => gateways.proxy(pod, path, options)));
  return [...new Set(replies.map(answerOf))];
}

export async function served(
  gateways: Gateways,
  path: string,
  wanted: Answer,
  options?: RequestOptions,
): Promise<void> {
  await waitFor(`${path} to be answered by ${wanted}`, async () => {
    const given = await answers(gateways, path, options);
    if (given.length === 1 && given[0] === wanted) return true;
    throw new Error(`It is answered by ${given.join(', ')}`);
  });
}

export function hashes(gateways: Gateways): Promise<string[]> {
  return Promise.all(gateways.pods().map((pod) => gateways.hash(pod)));
}

/** This controller's pushes so far, for each gateway. Without an outcome, all of them. */
export async function pushes(controller: Controller, gateways: Gateways, outcome?: string): Promise<number[]> {
  const metrics = await controller.metrics();
  return gateways
    .pods()
    .map(({ name }) => metrics.sum('lockstep_pushes_total', { gateway: name, ...(outcome && { outcome }) }));
}

/** When each push that was loaded began, by the controller's debug log, and how long Kong took over it. */
export function loads(controller: Controller, since = 0): { startedAt: number; tookMs: number }[] {
  return controller
    .logs()
    .filter(({ msg }) => / loaded revision /.test(msg))
    .map(({ time, durationMs }) => ({ startedAt: new Date(time).getTime() - durationMs, tookMs: durationMs }))
    .filter(({ startedAt }) => startedAt >= since);
}

export function warningsOn(cluster: Cluster, kind: string, ref: string): Promise<KubeObject[]> {
  const { name, namespace } = named(ref);
  const fieldSelector = `type=Warning,involvedObject.kind=${kind},involvedObject.name=${name}`;
  return cluster.api.list('Event', { namespace, fieldSelector });
}

/** One stall of a busy machine does not move it. */
export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[Math.floor(values.length / 2)] ?? NaN;
}

export function printFigures(what: string, figures: object): void {
  process.stdout.write(`[${usesRealKong ? 'Kong' : 'stand-in'}] ${what}: ${JSON.stringify(figures)}\n`);
}
