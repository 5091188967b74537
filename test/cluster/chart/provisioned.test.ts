// A Gateway that brings its own Kong, under the chart's ServiceAccount.
import { expect, it } from 'vitest';
import { GATEWAY_LABEL } from '../../../src/model/fleets.ts';
import { PROVISIONED_KINDS } from '../../../src/model/provisioning.ts';
import {
  condition,
  gateway,
  request,
  sleep,
  startCluster,
  startTraffic,
  usesRealKong,
  waitFor,
} from '../harness/index.ts';
import { startLoadBalancers } from '../harness/load-balancer.ts';
import {
  addBackend,
  complaints,
  daemonOf,
  printFigures,
  refusedRequests,
  rolledOut,
  route,
  trafficFigures,
} from '../support/index.ts';
import { restricted, runHelm } from './helm.ts';

const HTTP = { name: 'http', port: 80, protocol: 'HTTP' };
// The embedded gateway listens for no streams.
const ADDED = { name: 'added', port: 5432, protocol: usesRealKong ? 'TCP' : 'HTTP' };
const NAME = 'door-kong-provisioned';

it('is made, gains a listener, renews its certificates and outlasts a bad image with no failed request, and leaves nothing', async () => {
  const cluster = await startCluster();
  const { api } = cluster;
  await api.createAll([restricted('edge'), restricted('shop')]);
  await Promise.all([startLoadBalancers(cluster), addBackend(cluster, 'web')]);
  const values = ['gateway.replicas=0', 'controller.replicas=1', 'provisioning.enabled=true'];
  const small = { provisioning: { parameters: { replicas: 1, workers: 1, drainSeconds: 2 } } };
  await runHelm(cluster, 'install', 'edge', ...values, small);
  const [daemon] = (await rolledOut(cluster, 'edge', 'edge-controller')).map(daemonOf);
  const refusedAtFirst = await refusedRequests(cluster);
  const fleetLedgers = async () =>
    (await cluster.kubectl(['get', 'configmaps,secrets', '-n', 'edge', '-o', 'name'])).match(/ledger-\w+/g);

  const allowedRoutes = { namespaces: { from: 'All' } };
  const door = (...listeners: object[]) =>
    gateway({
      namespace: 'shop',
      name: 'door',
      className: 'kong-provisioned',
      listeners: listeners.map((one) => ({ ...one, allowedRoutes })),
    });
  const programmed = () =>
    api.waitFor('Gateway', 'shop/door', (one) => {
      const found = condition(one, 'Programmed');
      return found?.['status'] === 'True' && found['observedGeneration'] === one.metadata['generation'];
    });
  const parentRefs = [{ namespace: 'shop', name: 'door' }];
  await api.applyAll([door(HTTP), route('shop', { parentRefs })]);
  const [{ value: address }] = (await programmed())['status'].addresses;
  await waitFor('the route', async () => (await request(`http://${address}/shop`)).status === 200);
  const traffic = await startTraffic(cluster, {
    namespace: 'shop',
    service: NAME,
    port: 'tcp-80',
    path: '/shop?delay=100',
    perSecond: 20,
  });

  const rules = [{ backendRefs: [{ name: 'web', port: 80 }] }];
  await api.applyAll([
    door(HTTP, ADDED),
    {
      apiVersion: 'gateway.networking.k8s.io/v1',
      kind: 'TCPRoute',
      metadata: { namespace: 'default', name: 'raw' },
      spec: { parentRefs, rules },
    },
  ]);
  await programmed();
  await waitFor('the new port', async () => (await request(`http://${address}:${ADDED.port}/shop`)).status === 200);
  const [second] = await rolledOut(cluster, 'shop', NAME);
  expect((await request(second!.url(18_444, '/', 'https')).catch(() => ({ status: 400 }))).status).toBe(400);

  const ca = async () => atob((await api.get('Secret', `shop/${NAME}`))['data']['ca.crt']);
  const revision = async () =>
    (await api.get('Deployment', `shop/${NAME}`)).metadata['annotations']['deployment.kubernetes.io/revision'];
  const firstCa = await ca();
  await api.delete('Secret', `shop/${NAME}`);
  await waitFor('two restarts', async () => (await revision()) === '4');
  const [renewed] = await rolledOut(cluster, 'shop', NAME);
  expect(await ca()).not.toContain(firstCa);

  const release = cluster.pods.holdStart(({ spec }) => spec.containers[0].image === 'kong:broken');
  await runHelm(cluster, 'upgrade', 'edge', ...values, small, 'provisioning.parameters.image=kong:broken');
  await waitFor('a pod of that image', () =>
    cluster.pods.all().some(({ object }) => object['spec'].containers[0].image === 'kong:broken'),
  );
  await api.apply(route('after', { parentRefs }));
  await waitFor('a later route', async () => (await request(`http://${address}/after`)).status === 200);
  await sleep(3000);
  expect([renewed!.ready, renewed!.terminating]).toEqual([true, false]);

  const report = await traffic.stop();
  printFigures(trafficFigures(report));
  expect([report.failures, Object.keys(report.targets).length]).toEqual([[], 4]);
  expect(complaints(daemon!)).toEqual([]);

  expect(await fleetLedgers()).not.toBeNull();
  await api.delete('Gateway', 'shop/door');
  const left = () =>
    cluster.kubectl(['get', [...PROVISIONED_KINDS, 'pods'].join(), '-A', '-o', 'name', '-l', GATEWAY_LABEL]);
  await expect.poll(left, { timeout: 60_000, interval: 500 }).toBe('');
  release();
  await expect.poll(fleetLedgers, { timeout: 30_000 }).toBeNull();
  expect(await refusedRequests(cluster)).toBe(refusedAtFirst);
});
