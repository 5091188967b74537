import { beforeAll, describe, expect, it } from 'vitest';
import {
  sleep,
  waitFor,
  type Cluster,
  type Controller,
  type Gateways,
  type KubeObject,
  type ProxiedRequest,
} from '../harness/index.ts';
import {
  answers,
  applyForTest,
  controllerForTest,
  hashes,
  KEY_HOLDER,
  loads,
  median,
  moveBackend,
  plugin,
  pluginFromSecret,
  printFigures,
  pushes,
  route,
  routeCondition,
  rule,
  served,
  settings,
  settled,
  startProbing,
  startStack,
  WITH_KEY,
  type Probe,
} from '../support/index.ts';

const LEASE = 'kong-ingress-controller-leader-kong';
const ARGS = [`--election-id=${LEASE}`, '--log-level=debug'];

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ replicas: 2 }));
});

const start = (args: string[] = [], kubeconfig?: string): Promise<Controller> =>
  controllerForTest(cluster, { args: [...ARGS, ...args], kubeconfig });

const leads = async (controller: Controller): Promise<boolean> =>
  (await controller.metrics()).sum('lockstep_leader') === 1;

const headers = { 'x-key': WITH_KEY.apikey };

const probesFor = (backend: string): Record<string, Probe & { path: string }> => ({
  'a valid route': { path: '/valid', allowed: [backend] },
  'a retained route': { path: '/retained', allowed: [backend] },
  'a route with a retained plugin': { path: '/guarded', headers, allowed: [backend] },
  'the same without a key': { path: '/guarded', allowed: [401] },
  'a closed route': { path: '/closed', allowed: [500] },
});

async function expectAnswers(probes: ReturnType<typeof probesFor>): Promise<void> {
  for (const [name, { path, headers, allowed }] of Object.entries(probes)) {
    expect(await answers(gateways, path, { headers }), name).toEqual(allowed);
  }
}

/** A leader that retains one route and one plugin, and has closed another route. */
async function leaderInFallback(args: string[] = [], kubeconfig?: string): Promise<Controller> {
  await moveBackend(cluster, 'web', 'web');
  await cluster.api.applyAll([
    ...KEY_HOLDER,
    route('valid'),
    route('retained'),
    route('guarded', { plugins: 'auth' }),
    pluginFromSecret('auth', 'key-auth'),
    settings('auth', { key_names: Object.keys(headers) }),
    route('closed', { plugins: 'unknown' }),
    plugin('unknown', 'no-such-plugin'),
  ]);
  const leader = await start(args, kubeconfig);
  await settled(leader, gateways);
  await gateways.waitReady();
  await cluster.api.applyAll([route('retained', { rules: [rule('~/retained(')] }), settings('auth', { key_names: 7 })]);
  await routeCondition(cluster, 'retained', 'Programmed', 'False');
  await cluster.api.waitFor('ConfigMap', `${LEASE}-ledger`, ({ data }) =>
    ['HTTPRoute/default/retained', 'KongPlugin/default/auth'].every((key) => JSON.stringify(data).includes(key)),
  );
  await settled(leader, gateways);
  await expectAnswers(probesFor('web'));
  return leader;
}

async function wipeGateways(): Promise<void> {
  await Promise.all(gateways.pods().map((pod) => pod.container().restart()));
  await gateways.waitListening();
  await served(gateways, '/valid', 404);
}

describe('with a route being retained', () => {
  it('restarting the controller and then every gateway changes no response (F18)', async () => {
    const first = await leaderInFallback();
    const before = await hashes(gateways);
    const probing = startProbing(gateways, probesFor('web'), 25);

    await first.stop();
    const second = await start();
    await settled(second, gateways);
    expect(await pushes(second, gateways, 'loaded')).toEqual([0, 0]);
    await gateways.rollout();
    await settled(second, gateways);

    const findings = await probing.stop();
    printFigures(findings);
    expect(findings.wrong).toEqual({});
    expect(await hashes(gateways)).toEqual(before);
    expect(await pushes(second, gateways, 'rejected')).toEqual([0, 0]);
  });

  it('the route follows its backend, and is restored after everything has been down at once (F18)', async () => {
    const first = await leaderInFallback();
    await moveBackend(cluster, 'web', 'rolled');
    await served(gateways, '/retained', 'rolled');
    await settled(first, gateways);
    await expectAnswers(probesFor('rolled'));

    await first.stop();
    await Promise.all([wipeGateways(), moveBackend(cluster, 'web', 'rolled-again')]);
    const { holds } = await settled(await start(), gateways);
    await expectAnswers(probesFor('rolled-again'));
    expect(holds).toContainEqual(expect.objectContaining({ key: 'HTTPRoute/default/retained', state: 'retained' }));
  });

  it('the route is closed and reported when the retained versions are lost as well (F18)', async () => {
    await (await leaderInFallback()).stop();
    await Promise.all([wipeGateways(), cluster.api.delete('Secret', `${LEASE}-ledger`)]);
    const { holds } = await settled(await start(), gateways);

    expect(await answers(gateways, '/valid')).toEqual(['web']);
    expect(await answers(gateways, '/guarded', { headers })).toEqual([500]);
    expect(holds).toContainEqual(expect.objectContaining({ key: 'HTTPRoute/default/guarded', state: 'closed' }));
    expect(holds).toContainEqual(expect.objectContaining({ key: 'HTTPRoute/default/retained', state: 'closed' }));
    expect((await routeCondition(cluster, 'guarded', 'Programmed', 'False'))['message']).toContain('500');
  });

  it('the standby is pushing within 2 s of SIGTERM to the leader, and reloads only for the change (F29)', async () => {
    let leader = await leaderInFallback();
    const delays: number[] = [];
    for (const backend of ['first', 'second', 'third']) {
      const standby = await start();
      expect(await leads(standby)).toBe(false);

      const signalledAt = Date.now();
      leader.signal('SIGTERM');
      await waitFor('the leader to step down', () => leader.logs().some(({ msg }) => msg.includes('shutting down')));
      await moveBackend(cluster, 'web', backend);
      await served(gateways, '/retained', backend);
      await settled(standby, gateways);

      delays.push(Math.max(...loads(standby).map(({ startedAt }) => startedAt)) - signalledAt);
      expect(await leader.exited).toEqual({ code: 0, signal: null });
      expect(await pushes(standby, gateways)).toEqual([1, 1]);
      expect(await pushes(standby, gateways, 'loaded')).toEqual([1, 1]);
      await expectAnswers(probesFor(backend));
      leader = standby;
    }
    printFigures({ ms: delays });
    expect(median(delays)).toBeLessThanOrEqual(2000);
  });

  it('a leader with a slow Lease stops writing and stays up, and a warm standby reloads nothing (F29)', async () => {
    const timings = ['--election-lease-duration=6s', '--election-renew-deadline=4s', '--election-retry-period=500ms'];
    const [slow, watched] = [await cluster.faultProxy(), await cluster.faultProxy()];
    const deposed = await leaderInFallback(timings, slow.kubeconfig);
    const standby = await start(timings, watched.kubeconfig);
    const before = await hashes(gateways);
    const pushedBefore = await pushes(deposed, gateways);
    const loadedBefore = await pushes(deposed, gateways, 'loaded');

    const warmAt = Date.now();
    const mend = slow.delay(({ resource }) => resource === 'leases', 600_000);
    const deposedAt = Date.parse((await deposed.waitForLog(/could not be renewed in time/))['time']);
    expect(Date.parse((await standby.waitForLog(/took the Lease/))['time'])).toBeGreaterThan(deposedAt);
    await settled(standby, gateways);
    expect(await pushes(standby, gateways, 'loaded')).toEqual([0, 0]);
    expect(await hashes(gateways)).toEqual(before);
    // It goes on looking for the kinds that are not installed.
    const relists = ({ verb, url, time, status }: ProxiedRequest) =>
      verb === 'list' && time > warmAt && status === 200 && !/ledger|customresourcedefinitions/.test(url);
    // Only its own Secrets, once, as it must not save over the last leader's history.
    expect(watched.requests.filter(relists).map(({ url }) => url)).toEqual([
      expect.stringMatching(/\/secrets\?.*managed-by%3Dlockstep$/),
    ]);

    await applyForTest(cluster, [route('meanwhile')]);
    await routeCondition(cluster, 'meanwhile', 'Programmed', 'True');
    const writes = slow.requests.filter(({ method, resource }) => method !== 'GET' && resource !== 'leases');
    expect(writes.filter(({ time }) => time > deposedAt)).toEqual([]);
    expect(await pushes(deposed, gateways)).toEqual(pushedBefore);
    expect([(await deposed.healthz()).status, (await deposed.readyz()).status]).toEqual([200, 200]);

    mend();
    await standby.stop();
    await expect.poll(() => leads(deposed)).toBe(true);
    await settled(deposed, gateways);
    expect(await pushes(deposed, gateways, 'loaded')).toEqual(loadedBefore);
    await expectAnswers(probesFor('web'));
  });
});

describe("a Lease in KIC's format", () => {
  const KIC = 'kong-controller-5d9c7b6f4-x2x7q_0b6f1c0e-3c1d-4f57-9d55-6a1f0c2e8b11';
  const now = (): string => new Date().toISOString().replace('Z', '000Z');
  const write = (holderIdentity: string, leaseDurationSeconds: number): Promise<KubeObject> =>
    cluster.api.apply({
      apiVersion: 'coordination.k8s.io/v1',
      kind: 'Lease',
      metadata: { name: LEASE },
      spec: { holderIdentity, leaseDurationSeconds, acquireTime: now(), renewTime: now(), leaseTransitions: 7 },
    });
  const lease = async (): Promise<Record<string, any>> => (await cluster.api.get('Lease', LEASE))['spec'];

  it('is respected while renewed, taken once released, and released in turn (F29)', async () => {
    await write(KIC, 600);
    await applyForTest(cluster, [route('after-kic')]);
    const proxy = await cluster.faultProxy();
    // The holder's duration counts, and this replica's own would have run out.
    const timings = ['--election-lease-duration=3s', '--election-renew-deadline=2900ms', '--election-retry-period=1s'];
    const controller = await start(timings, proxy.kubeconfig);
    await write(KIC, 600);
    await sleep(4000);

    expect(proxy.requests.filter(({ resource }) => resource === 'leases').length).toBeGreaterThan(0);
    expect(proxy.requests.filter(({ method }) => method !== 'GET')).toEqual([]);
    expect(await pushes(controller, gateways)).toEqual([0, 0]);

    await write('', 1);
    await served(gateways, '/after-kic', 'web');
    expect(await lease()).toMatchObject({
      holderIdentity: expect.stringMatching(/^lockstep-.+_[0-9a-f-]{36}$/),
      leaseDurationSeconds: 3,
      leaseTransitions: 8,
    });
    await controller.stop();
    expect(await lease()).toMatchObject({ holderIdentity: '', leaseDurationSeconds: 1, leaseTransitions: 8 });
  });

  it('is taken only after its duration when the holder ends without releasing it (F29)', async () => {
    await write(KIC, 600);
    const controller = await start();
    const renewedAt = Date.now();
    await write(KIC, 3);
    await expect.poll(() => leads(controller)).toBe(true);
    expect(Date.parse((await lease())['acquireTime']) - renewedAt).toBeGreaterThanOrEqual(3000);
  });
});
