import { isIPv6 } from 'node:net';
import { expect, it } from 'vitest';
import { deployBackend, gateway, gatewayClass, httpRoute, startCluster, waitFor } from '../harness/index.ts';
import {
  complaints,
  gatewaysForTest,
  launchController,
  printFigures,
  trafficFigures,
  trafficForTest,
} from '../support/index.ts';

it('F31: discovers, configures and reaches backends with IPv6 alone, and no setting', async () => {
  const cluster = await startCluster({ crds: ['gatewayclasses', 'gateways', 'httproutes'], ipv6: true });
  await cluster.api.createAll([gatewayClass(), gateway(), httpRoute({ name: 'echo' })]);
  const backend = await deployBackend(cluster, { replicas: 2 });
  const gateways = await gatewaysForTest(cluster, { replicas: 2 });
  const controller = await launchController(cluster);
  await gateways.waitReady();
  for (const pod of [...gateways.pods(), ...backend.pods()]) expect(isIPv6(pod.address)).toBe(true);

  const traffic = await trafficForTest(cluster, { path: '/echo' });
  const { targets, backends } = traffic.report;
  await waitFor('every pod to answer', () => Object.keys({ ...targets, ...backends }).length === 4);
  await traffic.waitForMore(30);
  const report = await traffic.stop();
  printFigures(trafficFigures(report));
  expect(report.failures).toEqual([]);
  expect((await controller.metrics()).sum('lockstep_gateway_confirmed')).toBe(2);
  expect(complaints(controller)).toEqual([]);
});
