import { readFileSync } from 'node:fs';
import { beforeAll, describe, expect, it } from 'vitest';
import {
  endpointSlice,
  gateway,
  gatewayClass,
  httpRoute,
  serviceFor,
  sleep,
  startCluster,
  startEcho,
  waitFor,
  type Cluster,
  type Controller,
  type Gateways,
  type Pod,
} from '../harness/index.ts';
import {
  applyForTest,
  complaints,
  gatewaysForTest,
  holdStart,
  launchController,
  median,
  printFigures,
  served,
  timed,
  waitForState,
} from '../support/index.ts';
import { ADMIN_PORT, BEHIND_RELAY, relayAdmin } from './admin-relay.ts';

// With these, whatever waits for a hung gateway waits for longer than the test does.
const ENDLESS_PATIENCE = ['--proxy-timeout-seconds=3600', '--gateway-discovery-readiness-check-timeout=1h'];
const NO_FAILURE = { logged: [] as string[], counted: 0, countedAsKic: 0 };

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startCluster({ crds: ['gatewayclasses', 'gateways', 'httproutes'] });
  const backend = serviceFor(await startEcho(cluster), { name: 'shop' });
  await cluster.api.applyAll([gatewayClass(), gateway(), ...backend, httpRoute({ name: 'shop' })]);
});

/** Points `/shop` at a new backend of this name. */
async function moveBackend(name: string): Promise<void> {
  await cluster.api.apply(endpointSlice({ name: 'shop', endpoints: [await startEcho(cluster, name)] }));
}

/** One gateway, with a push that has been sent whole and is not answered. It leads to a backend named as the pod. */
async function holdMidPush(args: string[] = []) {
  const gateways = await gatewaysForTest(cluster, { env: BEHIND_RELAY, preStopSeconds: 20 });
  const relay = await relayAdmin(gateways);
  const controller = await launchController(cluster, { args });
  await gateways.waitReady();
  relay.holding = true;
  await moveBackend(gateways.pod().name);
  const deliver = await waitFor('a push', () => relay.held[0]);
  relay.holding = false;
  return { gateways, pod: gateways.pod(), controller, relay, deliver };
}

const mutualTls = ({ ca, client }: Gateways): string[] => [
  `--kong-admin-ca-cert-file=${ca.certFile}`,
  `--kong-admin-tls-client-cert-file=${client.certFile}`,
  `--kong-admin-tls-client-key-file=${client.keyFile}`,
];

/** Must be asked before a gateway is gone, as its series go with it. */
async function failures(controller: Controller): Promise<typeof NO_FAILURE> {
  const metrics = await controller.metrics();
  return {
    logged: complaints(controller),
    counted: metrics.sum('lockstep_pushes_total', { outcome: 'failed' }),
    countedAsKic: metrics.sum('ingress_controller_configuration_push_count', { success: 'false' }),
  };
}

/** When the Admin API first answers. Kong opens its port earlier, to test its settings and while its workers start. */
function firstListens(gateways: Gateways, pod: Pod): Promise<number> {
  const attempt = async (): Promise<number> => {
    await gateways.admin(pod, '/status');
    return Date.now();
  };
  return waitFor(`${pod.name} to listen`, attempt, { intervalMs: 10 });
}

/** The client's end of each connection to the pod's Admin API that the client still holds open. */
function adminConnections(pod: Pod): string[] {
  const hex = (bytes: number[]): string => Buffer.from(bytes).toString('hex').toUpperCase();
  const remote = `${hex(pod.address.split('.').map(Number).reverse())}:${hex([ADMIN_PORT >> 8, ADMIN_PORT & 255])}`;
  const established = '01';
  const rows = readFileSync('/proc/net/tcp', 'utf8').split('\n');
  return rows.filter((row) => row.includes(` ${remote} ${established} `)).map((row) => row.trim().split(' ')[1] ?? '');
}

describe('an Admin API that is not there', () => {
  it('is no failure while it is down, and is sent its config within 500 ms of listening', async () => {
    const released = new Set<string>();
    holdStart(cluster, (pod) => !released.has(pod.metadata.name));
    const gateways = await gatewaysForTest(cluster, { replicas: 3 });
    // No periodic probe can then happen to come at the right moment.
    const controller = await launchController(cluster, { args: ['--probe-interval=1h'] });
    for (const pod of gateways.pods()) await waitForState(controller, pod, { state: 'pending' });
    // Long enough for a backoff with too high a cap to pass the bound.
    await sleep(3000);
    expect(await failures(controller)).toEqual(NO_FAILURE);

    const sentMs: number[] = [];
    const loadedMs: number[] = [];
    for (const pod of gateways.pods()) {
      const listening = firstListens(gateways, pod);
      released.add(pod.name);
      const listenedAt = await listening;
      await waitFor(`${pod.name} to be Ready`, () => pod.ready);
      const push = await controller.waitForLog(new RegExp(`${pod.name} loaded revision`));
      loadedMs.push(Date.parse(push['time']) - listenedAt);
      sentMs.push(Math.round(Date.parse(push['time']) - push['durationMs'] - listenedAt));
    }
    printFigures({ sentMs, loadedMs });
    expect(median(sentMs)).toBeLessThan(500);
    expect(await failures(controller)).toEqual(NO_FAILURE);
  });

  it('is no failure when its pod terminates mid-push', async () => {
    const { gateways, pod, controller, relay } = await holdMidPush();
    await gateways.scale(0);
    await waitForState(controller, pod, { state: 'terminating' });
    relay.drop();
    // The pod's object stays, and with it the gateway's series.
    await pod.kill();
    await sleep(500);
    await waitForState(controller, pod, { state: 'terminating' });
    expect(await failures(controller)).toEqual(NO_FAILURE);

    await cluster.api.delete('Pod', pod.name, { gracePeriodSeconds: 0 });
    await controller.waitForLog(new RegExp(`${pod.name} is gone`));
    expect(await failures(controller)).toEqual(NO_FAILURE);
  });

  it('is a failure, by contrast, when it drops a push and its pod stays', async () => {
    const { pod, controller, relay } = await holdMidPush(['--probe-interval=250ms']);
    relay.drop();
    await served([pod], '/shop', pod.name);
    const logged = [expect.stringContaining('could not be sent')];
    expect(await failures(controller)).toEqual({ logged, counted: 1, countedAsKic: 1 });
  });
});

describe('a gateway that loses its config while no object changes', () => {
  /** Restarts the one Kong at its address, empty, and gives its hash before that and once it serves again. */
  async function restartEmpty(gateways: Gateways, controller: Controller): Promise<{ before: string; after: string }> {
    await gateways.waitReady();
    const pod = gateways.pod();
    await served([pod], '/shop', 200);
    await waitForState(controller, pod, { activity: 'serving' });
    const before = await gateways.hash(pod);

    await pod.container().restart();
    await firstListens(gateways, pod);
    printFigures({ listeningToServingMs: await timed(() => served([pod], '/shop', 200)) });
    await controller.waitForLog(/has lost its configuration/);
    await gateways.waitReady();
    return { before, after: await gateways.hash(pod) };
  }

  it('F3: is repaired after a restart at the same address', async () => {
    const { before, after } = await restartEmpty(await gatewaysForTest(cluster), await launchController(cluster));
    expect(after).toBe(before);
  });

  it('F3: is repaired over mutual TLS with a verified server name', async () => {
    const gateways = await gatewaysForTest(cluster, { mutualTls: true });
    const { before, after } = await restartEmpty(
      gateways,
      await launchController(cluster, { args: mutualTls(gateways) }),
    );
    expect(after).toBe(before);
  });

  it('F3: is repaired while another route is held back', async () => {
    const matches = [{ path: { type: 'RegularExpression', value: '/broken(' } }];
    await applyForTest(cluster, [
      httpRoute({ name: 'broken', rules: [{ matches, backendRefs: [{ name: 'shop', port: 80 }] }] }),
    ]);
    const gateways = await gatewaysForTest(cluster);
    const controller = await launchController(cluster);
    await controller.waitForLog((line) => line['logger'] === 'fallback' && line['msg'].includes('broken'));
    const { before, after } = await restartEmpty(gateways, controller);
    expect(after).toBe(before);
  });

  it('F3: is repaired after someone else posts to it', async () => {
    const gateways = await gatewaysForTest(cluster);
    const controller = await launchController(cluster);
    await gateways.waitReady();
    const pod = gateways.pod();
    const hash = await gateways.hash(pod);

    const body = JSON.stringify({ _format_version: '3.0', upstreams: [{ name: 'foreign' }] });
    const posted = await gateways.admin(pod, '/config', {
      method: 'POST',
      headers: { 'content-type': 'text/yaml' },
      body,
    });
    expect(posted.status).toBe(201);
    printFigures({ repairMs: await timed(() => expect.poll(() => gateways.hash(pod)).toBe(hash)) });
    await served([pod], '/shop', 200);
    await controller.waitForLog(/runs another configuration/);
  });
});

describe('a gateway that cannot be trusted', () => {
  it('is sent nothing when its certificate is for another name, and the log says why', async () => {
    const gateways = await gatewaysForTest(cluster, { mutualTls: true, gate: false });
    await gateways.waitListening();
    const pod = gateways.pod();
    const hash = await gateways.hash(pod);
    const fixed = [`--kong-admin-url=${pod.url(ADMIN_PORT, '', 'https')}`, '--kong-admin-tls-server-name=other.test'];
    const controller = await launchController(cluster, { args: [...mutualTls(gateways), ...fixed] });

    // Waiting mends a refused connection but never this, so the operator has to be told.
    await expect
      .poll(() => complaints(controller), { timeout: 30_000 })
      .toContainEqual(expect.stringContaining('other.test'));
    expect(await gateways.hash(pod)).toBe(hash);
  });
});

describe('a hung gateway', () => {
  it('F4: delays neither changes to the others nor new pods, and its calls end when its pod goes', async () => {
    const gateways = await gatewaysForTest(cluster, { replicas: 3 });
    const controller = await launchController(cluster, { args: ENDLESS_PATIENCE });
    const pods = await gateways.waitReady();
    const addRoute = (name: string, to: Pod[]): Promise<number> =>
      timed(async () => {
        await applyForTest(cluster, [httpRoute({ name, backends: ['shop'] })]);
        await served(to, `/${name}`, 200);
      });
    const healthyMs = await addRoute('healthy', pods);

    // Each takes a turn, since one of them may have been picked to validate changes.
    const frozenMs: number[] = [];
    for (const [index, pod] of pods.entries()) {
      await waitForState(controller, pod, { activity: 'serving' });
      pod.container().freeze();
      frozenMs.push(await addRoute(`frozen-${index}`, pods.toSpliced(index, 1)));
      pod.container().thaw();
      await served([pod], `/frozen-${index}`, 200);
    }

    const hung = gateways.pod();
    await waitForState(controller, hung, { activity: 'serving' });
    // Probes keep a connection, which is left to expire when idle.
    const idle = adminConnections(hung);
    const calls = () => adminConnections(hung).filter((connection) => !idle.includes(connection));
    hung.container().freeze();
    await moveBackend('moved');
    await waitForState(controller, hung, { activity: 'pushing' });
    await gateways.scale(4);
    await gateways.waitForPods('to be Ready', (pod) => pod === hung || pod.ready);
    await served(gateways.pods().slice(1), '/shop', 'moved');

    expect(calls()).not.toEqual([]);
    await cluster.api.delete('Pod', hung.name, { gracePeriodSeconds: 3600 });
    const hangUpMs = await timed(() => expect.poll(calls).toEqual([]));
    printFigures({ healthyMs, frozenMs, hangUpMs });
  });

  it('F4: has its push ended by the deadline, and ends up with the newest config though that push lands late', async () => {
    const { pod, controller, deliver } = await holdMidPush(['--proxy-timeout-seconds=3', '--probe-interval=500ms']);
    await controller.waitForLog((line) => line['level'] === 'error' && line['reason'] === 'timeout');
    await moveBackend('newest');
    await served([pod], '/shop', 'newest');
    await waitForState(controller, pod, { activity: 'serving' });

    await deliver();
    await controller.waitForLog(/runs another configuration/);
    await expect.poll(async () => (await controller.metrics()).sum('lockstep_gateway_divergence_seconds')).toBe(0);
    await served([pod], '/shop', 'newest');
  });
});
