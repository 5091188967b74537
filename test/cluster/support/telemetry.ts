// What a controller says of itself, in its inspector, metrics and log.
import { expect } from 'vitest';
import type { FleetView } from '../../../src/model/view.ts';
import type { Controller, Gateways, Pod } from '../harness/index.ts';

export async function fleetOf(controller: Controller): Promise<FleetView> {
  return (await controller.inspector('/api/status')).json().fleets[0];
}

/** Waits until every gateway serves all that the controller has seen, and it has nothing left to write. */
export function settled(controller: Controller, gateways: Gateways): Promise<FleetView> {
  return controller.process.waitUntil('to settle', async () => {
    const { fleets, savingHistory } = (await controller.inspector('/api/status')).json();
    const fleet: FleetView = fleets[0];
    const serving = fleet.gateways.filter(
      ({ activity, runningRevision }) => activity === 'serving' && runningRevision === fleet.revision,
    );
    const idle = fleet.compiling === 'idle' && fleet.reporting === 'writing' && fleet.statusBacklog === 0;
    if (idle && !savingHistory && serving.length === gateways.pods().length) return fleet;
    throw new Error(JSON.stringify({ ...fleet, holds: fleet.holds.length }));
  });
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

/** Waits until the controller's metrics put the pod in this state, or at this activity. */
export async function waitForState(
  controller: Controller,
  pod: Pod,
  labels: { state: string } | { activity: string },
): Promise<void> {
  const samples = async () =>
    (await controller.metrics()).samples
      .filter(({ name, labels }) => name === 'lockstep_gateway_state' && labels['gateway'] === pod.name)
      .map((sample) => sample.labels);
  await expect.poll(samples).toMatchObject([labels]);
}

/** Every line that an operator would be alerted to. */
export function complaints(controller: Controller): string[] {
  return controller
    .logs()
    .filter((line) => line['raw'] || ['warn', 'error'].includes(line['level']))
    .map((line) => line['msg']);
}
