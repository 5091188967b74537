import { expect, test } from 'vitest';
import { ingress, upstreamPolicy, vault } from '../../support/manifests.ts';
import { serviceFor, sleep, startCluster, startEcho, type KubeObject } from '../harness/index.ts';
import { controllerForTest, gatewaysForTest } from '../support/index.ts';

test("a real API server takes the status of an Ingress and of Kong's kinds, which then settles", async () => {
  const cluster = await startCluster({ crds: ['kongupstreampolicies', 'kongvaults'] });
  const gateways = await gatewaysForTest(cluster, { flavor: 'traditional' });
  const annotations = { 'konghq.com/upstream-policy': 'tuned' };
  await cluster.api.applyAll([
    ...serviceFor(await startEcho(cluster, 'web'), { name: 'web', annotations }),
    ingress('shop', { host: 'shop.test', tls: 'absent' }),
    upstreamPolicy('tuned', { algorithm: 'least-connections' }),
    vault('settings', { backend: 'env', prefix: 'settings' }),
  ] as KubeObject[]);
  await controllerForTest(cluster);

  const statusOf = async (kind: string) => (await cluster.api.list(kind))[0]?.['status'];
  const proxy = (await cluster.api.list('Service')).find(({ metadata }) => metadata.name === 'kong-proxy');
  const [accepted, programmed] = ['Accepted', 'Programmed'].map((type) => ({ type, status: 'True' }));
  await expect
    .poll(() => statusOf('Ingress'))
    .toEqual({ loadBalancer: { ingress: [{ ip: proxy?.['spec'].clusterIP }] } });
  await expect.poll(() => statusOf('KongVault')).toMatchObject({ conditions: [programmed] });
  await expect
    .poll(() => statusOf('KongUpstreamPolicy'))
    .toMatchObject({
      ancestors: [{ ancestorRef: { kind: 'Service', name: 'web' }, conditions: [accepted, programmed] }],
    });
  await expect
    .poll(async () =>
      (await cluster.api.list('Event')).filter(({ involvedObject }) => involvedObject.kind === 'Ingress'),
    )
    .toMatchObject([{ reason: 'KongConfigurationTranslationFailed', message: 'Secret default/absent does not exist' }]);
  const [pod] = await gateways.waitListening();
  expect((await gateways.proxy(pod, '/shop', { headers: { host: 'shop.test' } })).status).toBe(200);

  const statusWrites = () =>
    Object.entries(cluster.writes()).filter(([resource]) => /^(ingresses|kong)/.test(resource));
  await sleep(500);
  const settled = statusWrites();
  await sleep(1500);
  expect(statusWrites()).toEqual(settled);
});
