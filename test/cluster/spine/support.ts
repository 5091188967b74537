// Whatever these start ends with the test that started it, so that the tests of a file can share a cluster.
import { randomUUID } from 'node:crypto';
import { TLSSocket } from 'node:tls';
import { expect, onTestFinished } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import type { ControllerOptions } from '../harness/controller.ts';
import { open } from '../harness/http.ts';
import {
  condition,
  deployGateways,
  gateway,
  request,
  startController,
  startTraffic,
  tlsSecret,
  usesRealKong,
  waitFor,
  type Cluster,
  type Controller,
  type GatewayOptions,
  type Gateways,
  type KubeObject,
  type Pod,
  type Traffic,
  type TrafficReport,
} from '../harness/index.ts';
import type { TrafficOptions } from '../harness/traffic.ts';

/** Runs the two tests that are too slow for every day at the size of the faults they come from. */
export const FULL_SIZE = Boolean(process.env['LOCKSTEP_FULL_SIZE']);

export const EMPTY_HASH = '0'.repeat(32);
export const TLS_HOST = 'shop.example.test';

/** Logs at `debug`. Unless `env` names a Lease it has one of its own, and so waits for no earlier test's. */
export async function runController(cluster: Cluster, options: ControllerOptions = {}): Promise<Controller> {
  const env = { CONTROLLER_LOG_LEVEL: 'debug', CONTROLLER_ELECTION_ID: randomUUID(), ...options.env };
  const controller = await startController(cluster, { ...options, env });
  onTestFinished(async () => {
    await controller.stop('SIGKILL');
  });
  return controller;
}

export async function runGateways(cluster: Cluster, options: GatewayOptions = {}): Promise<Gateways> {
  const gateways = await deployGateways(cluster, options);
  onTestFinished(() => gateways.remove());
  return gateways;
}

/** Starts once the proxy Service has an endpoint, which is a moment after its first pod is Ready. */
export async function runTraffic(cluster: Cluster, options: TrafficOptions): Promise<Traffic> {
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

export async function provide(cluster: Cluster, objects: KubeObject[]): Promise<void> {
  onTestFinished(() => cluster.api.deleteAll(objects));
  await cluster.api.applyAll(objects);
}

export function holdStart(cluster: Cluster, hold: (pod: KubeObject) => boolean = () => true): () => void {
  const release = cluster.pods.holdStart(hold);
  onTestFinished(release);
  return release;
}

/** Waits until each pod answers `path` with this status, or from the backend of this name. */
export async function waitForAnswer(pods: Pod[], path: string, wanted: number | string): Promise<void> {
  const answers = async (pod: Pod): Promise<true> => {
    const { status, body } = await request(pod.url(8000, path));
    if (wanted === status || (status === 200 && JSON.parse(body).pod === wanted)) return true;
    throw new Error(`It answers ${status} ${body}`);
  };
  const options = { timeoutMs: 60_000, intervalMs: 20 };
  await Promise.all(pods.map((pod) => waitFor(`${wanted} from ${pod.name}${path}`, () => answers(pod), options)));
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

export function waitForRoute(cluster: Cluster, name: string, type: string, wanted: object): Promise<void> {
  const read = async () => {
    const route = await cluster.api.get('HTTPRoute', name);
    return condition({ ...route, status: route['status']?.parents[0] }, type);
  };
  return expect.poll(read).toMatchObject(wanted);
}

/** A second Gateway, whose HTTPS listener needs a Secret. */
export async function tlsGateway(): Promise<KubeObject[]> {
  const tls = { certificateRefs: [{ name: 'shop-tls' }] };
  return [
    tlsSecret({ name: 'shop-tls', ...(await makeCertificate({ names: [TLS_HOST] })) }),
    gateway({ name: 'secure', listeners: [{ name: 'https', protocol: 'HTTPS', port: 443, hostname: TLS_HOST, tls }] }),
  ];
}

export async function waitForCertificate(pod: Pod): Promise<void> {
  const names = async (): Promise<string | undefined> => {
    const response = await open(pod.url(8443, '/', 'https'), { servername: TLS_HOST });
    const certificate = response.socket instanceof TLSSocket ? response.socket.getPeerCertificate() : undefined;
    response.resume();
    return certificate?.subjectaltname;
  };
  await expect.poll(names).toBe(`DNS:${TLS_HOST}`);
}

export async function timed(work: () => Promise<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

export function printFigures(figures: Record<string, unknown>): void {
  const test = expect.getState().currentTestName?.split(' > ').at(-1);
  process.stdout.write(`[${usesRealKong ? 'Kong' : 'stand-in'}] ${test}: ${JSON.stringify(figures)}\n`);
}

export function trafficFigures({ completed, failed, statuses, errors }: TrafficReport): Record<string, unknown> {
  return { requests: completed, failed, ...(failed > 0 && { outcomes: { ...statuses, ...errors } }) };
}
