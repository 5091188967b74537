import { beforeAll, describe, expect, it } from 'vitest';
import {
  deployGateways,
  gateway,
  gatewayClass,
  namespace,
  startCluster,
  waitFor,
  type Cluster,
  type Gateways,
  type KubeObject,
} from '../harness/index.ts';
import {
  addBackend,
  answers,
  applyForTest,
  conditionIn,
  controllerForTest,
  listenerOf,
  route,
  routeCondition,
  served,
  serviceGrant,
  settled,
  writesDuring,
} from '../support/index.ts';
import { olderCrds, withFeatureNames } from './older-crds.ts';

const CRDS = await olderCrds();

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  cluster = await startCluster({ crds: [] });
  await cluster.applyCrds(CRDS);
  await cluster.api.applyAll([gatewayClass(), gateway(), namespace('store')]);
  for (const ref of ['web', 'store/web']) await addBackend(cluster, ref);
  gateways = await deployGateways(cluster);
});

const says = (type: string) => (object: KubeObject) => conditionIn(object['status'], type)?.['status'] === 'True';

describe('with the CRDs of Gateway API v1.1', () => {
  it('routes are served, and status settles although the API server prunes newer fields (F20)', async () => {
    await applyForTest(cluster, [route('old')]);
    const controller = await controllerForTest(cluster);
    await routeCondition(cluster, 'old', 'Programmed', 'True');
    expect(await answers(gateways, '/old')).toEqual(['web']);
    await cluster.api.waitFor(
      'Gateway',
      'kong',
      (object) => says('Programmed')(object) && listenerOf(object, 'http')?.['attachedRoutes'] === 1,
    );
    const { status } = await cluster.api.waitFor('GatewayClass', 'kong', says('Accepted'));
    expect(status).not.toHaveProperty('supportedFeatures');

    await settled(controller, gateways);
    expect(await writesDuring(cluster)).toEqual({});
    expect(controller.logs().filter(({ level }) => level !== 'info')).toEqual([]);
  });

  it('a v1beta1 ReferenceGrant permits a reference, and deleting it revokes that (F22)', async () => {
    const servedAsV1 = cluster.api.call('GET', '/apis/gateway.networking.k8s.io/v1/referencegrants');
    await expect(servedAsV1).rejects.toMatchObject({ status: 404 });
    await applyForTest(cluster, [
      serviceGrant('store', 'v1beta1'),
      route('across', { backends: [{ name: 'web', namespace: 'store' }] }),
    ]);
    await controllerForTest(cluster);
    await routeCondition(cluster, 'across', 'ResolvedRefs', 'True');
    await served(gateways, '/across', 'store/web');

    await cluster.api.delete('ReferenceGrant', 'store/routes');
    expect(await routeCondition(cluster, 'across', 'ResolvedRefs', 'False')).toMatchObject({
      reason: 'RefNotPermitted',
    });
    await served(gateways, '/across', 500);
  });

  it('a GatewayClass is Accepted where supportedFeatures is still a list of names', async () => {
    await cluster.api.applyAll(CRDS.filter((crd) => crd['spec'].names.kind === 'GatewayClass').map(withFeatureNames));
    await applyForTest(cluster, [gatewayClass({ name: 'probe', controllerName: 'example.com/other' })]);
    await waitFor('the new schema', async () => {
      const patch = { status: { supportedFeatures: ['Gateway'] } };
      return (await cluster.api.patch('GatewayClass', 'probe', patch, { subresource: 'status' }))['status']
        .supportedFeatures;
    });

    await applyForTest(cluster, [gatewayClass({ name: 'experimental' })]);
    const controller = await controllerForTest(cluster);
    await cluster.api.waitFor('GatewayClass', 'experimental', says('Accepted'), { timeoutMs: 30_000 });
    await settled(controller, gateways);
    expect(await writesDuring(cluster)).toEqual({});
  });
});
