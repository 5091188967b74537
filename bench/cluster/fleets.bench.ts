// One controller with many provisioned Gateways, each with one pod.
import { expect, it } from 'vitest';
import { BUILDING_BLOCKS } from '../../src/model/plan.ts';
import {
  CONTROLLER_NAME,
  gateway,
  namespace,
  request,
  sleep,
  startCluster,
  startController,
  waitFor,
} from '../../test/cluster/harness/index.ts';
import { newFolder } from '../../test/cluster/harness/network.ts';
import { addBackend, plugin, route, timed } from '../../test/cluster/support/index.ts';
import { cpuDuring } from './contenders.ts';
import { percentile, record, samples } from './results.ts';

const GATEWAYS = 50;
const AT_ONCE = 5;
const CHANGES = 30;
const REST_MS = 30_000;

const PLACE = { namespace: 'default', name: 'small' };
const PARAMETERS = {
  replicas: 1,
  workers: 1,
  serviceType: 'ClusterIP',
  logLevel: 'warn',
  config: {
    plugins: [...BUILDING_BLOCKS, 'rate-limiting'].join(),
    proxy_access_log: 'off',
    ssl_cert: '/etc/lockstep/tls/tls.crt',
    ssl_cert_key: '/etc/lockstep/tls/tls.key',
  },
};

it(`with ${GATEWAYS} provisioned Gateways`, async () => {
  const cluster = await startCluster();
  const { api } = cluster;
  await addBackend(cluster, 'web');
  await api.createAll([
    namespace('teams'),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: PLACE, data: { 'lockstep.yaml': JSON.stringify(PARAMETERS) } },
    {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'GatewayClass',
      metadata: { name: 'own', annotations: { 'lockstep.internal/fleet': 'provisioned' } },
      spec: { controllerName: CONTROLLER_NAME, parametersRef: { group: '', kind: 'ConfigMap', ...PLACE } },
    },
  ]);
  const controller = await startController(cluster, {
    args: ['--provision-gateways', '--configmap-label-selector='],
    env: { CONTROLLER_JOURNAL_DIR: newFolder() },
  });
  const routeOn = (index: number, name: string, options = {}) =>
    route(name, { parentRefs: [{ namespace: 'teams', name: `door${index}` }], ...options });
  const podOf = (index: number) => cluster.pods.all().find(({ name }) => name.startsWith(`door${index}-`));
  const serves = async (index: number, path: string) => (await request(podOf(index)!.url(80, path))).status === 200;

  for (let first = 0; first < GATEWAYS; first += AT_ONCE) {
    const starting = Array.from({ length: AT_ONCE }, async (_, offset) => {
      const index = first + offset;
      await api.createAll([
        gateway({ namespace: 'teams', name: `door${index}`, className: 'own' }),
        routeOn(index, `first${index}`),
      ]);
      await waitFor(`door${index}`, async () => podOf(index)?.ready && (await serves(index, `/first${index}`)));
    });
    await Promise.all(starting);
  }
  await sleep(REST_MS);
  record(`${GATEWAYS} Gateways, idle`, {
    'CPU, % of a core': await cpuDuring(controller.process, () => sleep(REST_MS)),
    'peak memory, MB': controller.process.memory().peakRss / 1e6,
  });

  async function changeOnHealthyFleet(name: string): Promise<number[]> {
    return samples(CHANGES, async (turn) => {
      await sleep(200);
      await api.create(routeOn(0, `${name}${turn}`));
      return timed(async () => {
        while (!(await serves(0, `/${name}${turn}`))) await sleep(2);
      });
    });
  }
  const calm = await changeOnHealthyFleet('calm');

  // One fleet hangs with a push on its way, one is sent refused edits, and one cannot be provisioned.
  podOf(1)!.container().freeze();
  await api.createAll([
    routeOn(1, 'hung'),
    routeOn(2, 'refused', { plugins: 'limit' }),
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: { namespace: 'teams', name: 'blocked-own' } },
    gateway({ namespace: 'teams', name: 'blocked', className: 'own' }),
  ]);
  const ended = new AbortController();
  const refusing = (async () => {
    for (let edit = 0; !ended.signal.aborted; await sleep(500))
      await api.apply(plugin('limit', 'rate-limiting', { minute: `soon ${edit++}` }));
  })();
  const troubled = await changeOnHealthyFleet('troubled');
  ended.abort();
  await refusing;
  podOf(1)!.container().thaw();

  const figuresOf = (taken: number[]) => ({ median: percentile(taken, 0.5), slowest: Math.max(...taken) });
  record('A route serves on one of them, ms', figuresOf(calm));
  record('The same while three others are in trouble, ms', figuresOf(troubled));
  expect(percentile(troubled, 0.5)).toBeLessThan(percentile(calm, 0.5) + 10);
});
