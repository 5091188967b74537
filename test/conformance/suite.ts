import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUILDING_BLOCKS } from '../../src/model/plan.ts';
import { condition, startCluster, startController, type Cluster } from '../cluster/harness/index.ts';
import { startLoadBalancers } from '../cluster/harness/load-balancer.ts';
import { newAddress, newFolder } from '../cluster/harness/network.ts';
import { addSuiteImages } from './backends.ts';
import { describeResults, readResults } from './results.ts';

const { CONFORMANCE_BIN = '', CONFORMANCE_TESTS, KONG_ROUTER_FLAVOR = 'expressions' } = process.env;
const RESULTS = join(import.meta.dirname, 'results.jsonl');
const CLASS = 'gateway-conformance';
const API_VERSION = 'gateway.networking.k8s.io/v1';

const PLACE = { namespace: 'default', name: 'small' };
/** Small pods, which start sooner with fewer plugins and with no certificate to make. */
const PARAMETERS = {
  replicas: 1,
  workers: 1,
  drainSeconds: 1,
  finishSeconds: 1,
  logLevel: 'warn',
  companionPlugin: !!process.env['LOCKSTEP_COMPANION'],
  config: {
    router_flavor: KONG_ROUTER_FLAVOR,
    plugins: BUILDING_BLOCKS.join(),
    proxy_access_log: 'off',
    proxy_stream_access_log: 'off',
    ssl_cert: '/etc/lockstep/tls/tls.crt',
    ssl_cert_key: '/etc/lockstep/tls/tls.key',
  },
};

/** Stock Kong passes only some of their tests, so its class does not list them. They are run and counted all the same. */
const PARTLY_SERVED = ['BackendTLSPolicy', 'GatewayBackendClientCertificate'];

/** A class lists what its nodes can do, so it needs a Gateway before it can be asked. */
async function claimedFeatures({ api }: Cluster): Promise<string[]> {
  await api.createAll([
    { apiVersion: 'v1', kind: 'ConfigMap', metadata: PLACE, data: { 'lockstep.yaml': JSON.stringify(PARAMETERS) } },
    {
      apiVersion: API_VERSION,
      kind: 'GatewayClass',
      metadata: { name: CLASS, annotations: { 'lockstep.internal/fleet': 'provisioned' } },
      spec: {
        controllerName: 'konghq.com/kic-gateway-controller',
        parametersRef: { group: '', kind: 'ConfigMap', ...PLACE },
      },
    },
    {
      apiVersion: API_VERSION,
      kind: 'Gateway',
      metadata: { name: 'first', namespace: 'default' },
      spec: { gatewayClassName: CLASS, listeners: [{ name: 'http', port: 80, protocol: 'HTTP' }] },
    },
  ]);
  const patience = { timeoutMs: 180_000 };
  await api.waitFor('Gateway', 'default/first', (one) => condition(one, 'Programmed')?.['status'] === 'True', patience);
  const names = ({ status }: { status?: any }): string[] => status.supportedFeatures.map(({ name }: any) => name);
  return names(await api.waitFor('GatewayClass', CLASS, (one) => names(one).includes('HTTPRouteCORS')));
}

test('every test of the features that the GatewayClass lists passes', async () => {
  const cluster = await startCluster({ crds: ['gateway-api'] });
  addSuiteImages(join(CONFORMANCE_BIN, 'echo-basic'));
  const [usable, unusable] = [newAddress(false), newAddress(false)];
  await startLoadBalancers(cluster, [usable]);
  const controller = await startController(cluster, {
    args: ['--provision-gateways', '--enable-controller-gwapi-listenerset', '--configmap-label-selector='],
    // Apart from the harness's, whose replay from every checkpoint would take as long as the run.
    env: { CONTROLLER_JOURNAL_DIR: newFolder() },
  });
  await controller.waitReady();
  const claimed = await claimedFeatures(cluster);

  const args = [
    '-test.v=test2json',
    `-test.run=^TestCatalog$|^TestConformance$/^(${CONFORMANCE_TESTS || '.*'})$`,
    // Each Gateway costs a Kong, so tests take turns.
    '-test.parallel=1',
    `--gateway-class=${CLASS}`,
    `--supported-features=${[...new Set([...claimed, ...PARTLY_SERVED])].join()}`,
    `--usable-address=${usable}`,
    `--unusable-address=${unusable}`,
    '--cleanup-base-resources=false',
  ];
  console.log(`Running the suite. Follow it in ${RESULTS}`);
  const suite = spawn(join(CONFORMANCE_BIN, 'test2json'), ['-t', join(CONFORMANCE_BIN, 'suite'), ...args], {
    env: { KUBECONFIG: cluster.admin.kubeconfig },
    stdio: ['ignore', openSync(RESULTS, 'w'), 'inherit'],
  });
  await once(suite, 'exit');

  const results = readResults(readFileSync(RESULTS, 'utf8'));
  console.log(describeResults(results));
  const chosen = new RegExp(`^(${CONFORMANCE_TESTS || '.*'})$`);
  const due = results.filter(
    ({ name, features }) => chosen.test(name) && features.every((one) => claimed.includes(one)),
  );
  expect(results.some(({ outcome }) => outcome === 'pass')).toBe(true);
  expect(due.filter(({ outcome }) => outcome !== 'pass').map(({ name }) => name)).toEqual([]);
});
