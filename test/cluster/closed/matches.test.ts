// A guarded match that cannot be served as written, beside an open `/` on the same host.
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { ingress } from '../../support/manifests.ts';
import { deployGateways, namespace, startController } from '../harness/index.ts';
import type { Cluster, Controller, Gateways, KubeObject } from '../harness/index.ts';
import {
  addBackend,
  answers,
  applyForTest,
  flavorsAtScale,
  KEY_HOLDER,
  plugin,
  route,
  routeCondition,
  rule,
  served,
  startProbing,
  startWebCluster,
  WITH_KEY,
} from '../support/index.ts';

const HOST = 'shop.test';
const KEYLESS = { headers: { host: HOST } };
const KEYED = { headers: { host: HOST, ...WITH_KEY } };

const guardedIngress = (path: string, annotations: Record<string, string> = {}): KubeObject =>
  ingress('admin', {
    host: HOST,
    paths: { [path]: 'web' },
    annotations: { plugins: 'auth', ...annotations },
  }) as KubeObject;
const guardedRoute = (...rules: object[]): KubeObject => route('admin', { hostnames: [HOST], plugins: 'auth', rules });

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startWebCluster();
  await cluster.api.applyAll([namespace('blog'), plugin('auth', 'key-auth'), ...KEY_HOLDER]);
  await addBackend(cluster, 'blog/posts');
  await cluster.api.apply(route('open', { hostnames: [HOST], path: '/' }));
});

describe.each(flavorsAtScale('expressions', 'traditional_compatible', 'traditional'))('under %s', (flavor) => {
  let gateways: Gateways;
  let controller: Controller;
  beforeAll(async () => {
    gateways = await deployGateways(cluster, { flavor });
    controller = await startController(cluster);
    await gateways.waitReady();
  });
  afterAll(async () => {
    await controller.stop();
    await gateways.remove();
  });

  /** Waits until what an earlier test applied is gone. */
  async function add(...objects: KubeObject[]): Promise<void> {
    await served(gateways, '/admin/users', 'web', KEYLESS);
    await applyForTest(cluster, objects);
  }

  it.each([
    ['methods', 'GET POST'],
    ['methods', 'POST, G E T'],
    ['headers.x-role', '~*(admin'],
    ['snis', 'not a name'],
    ['protocols', 'htp, https'],
  ])('closes an Ingress with the malformed annotation %s: %s', async (name, value) => {
    await add(guardedIngress('/admin', { [name]: value }));
    await served(gateways, '/admin/users', 500, KEYLESS);
    expect(await answers(gateways, '/administrator', KEYLESS)).toEqual(['web']);
  });

  it('closes an Ingress with a look-ahead, unless the router has those', async () => {
    await add(guardedIngress('ImplementationSpecific /~/admin/(?!health)'));
    const isValid = flavor === 'traditional';
    await served(gateways, '/admin/users', isValid ? 401 : 500, KEYLESS);
    expect(await answers(gateways, '/admin/health', KEYLESS)).toEqual([isValid ? 'web' : 500]);
    expect(await answers(gateways, '/cart', KEYLESS)).toEqual(['web']);
  });

  it('closes a pattern that only Kong finds fault with', async () => {
    await add(guardedRoute(rule('~/admin/[z-a]')));
    await served(gateways, '/admin/users', 500, KEYLESS);
    expect(await answers(gateways, '/cart', KEYLESS)).toEqual(['web']);
  });

  it('closes an HTTPRoute with a query match that the router cannot say', async () => {
    const matches = [{ path: { value: '/admin' }, queryParams: [{ name: 'debug-mode', value: 'on' }] }];
    await add(
      guardedRoute({ ...rule('/admin'), matches }),
      route('deeper', { hostnames: [HOST], path: '/admin/help' }),
    );
    await served(gateways, '/admin/users?debug-mode=on', 500, KEYLESS);
    await served(gateways, '/admin/help?debug-mode=on', 'web', KEYLESS);
    expect((await routeCondition(cluster, 'admin', 'Programmed', 'False'))['message']).toContain(
      'has a guard, so it is closed',
    );
  });

  it('closes a renamed route whose guard is yet to come, once the old one goes', async () => {
    await add(guardedRoute(rule('/admin')));
    await served(gateways, '/admin/users', 401, KEYLESS);
    await applyForTest(cluster, [route('renamed', { hostnames: [HOST], path: '/admin', plugins: 'late' })]);
    const probing = startProbing(gateways, { keyless: { path: '/admin', ...KEYLESS, allowed: [401, 500, 503] } }, 2);
    await cluster.api.delete('HTTPRoute', 'admin');
    await served(gateways, '/admin/users', 500, KEYLESS);
    await applyForTest(cluster, [plugin('late', 'key-auth')]);
    await served(gateways, '/admin/users', 401, KEYLESS);
    expect((await probing.stop()).wrong).toEqual({});
  });

  it('closes a match that a broken edit adds, and serves the rest as before', async () => {
    await add(guardedRoute(rule('/staff')));
    await served(gateways, '/staff', 401, KEYLESS);
    await cluster.api.apply(guardedRoute(rule('/staff'), rule('/admin'), rule('~/other/[z-a]')));
    await served(gateways, '/admin/users', 500, KEYLESS);
    expect(await answers(gateways, '/staff', KEYED)).toEqual(['web']);
  });

  it("gives a named host's requests to its route, whatever an Ingress without a host matches", async () => {
    const paths = { '/': 'posts', '/admin/users': 'posts', 'Exact /cart': 'posts' };
    await add(
      ingress('blog/all', { paths }) as KubeObject,
      ingress('blog/reads', { paths, annotations: { methods: 'GET' } }) as KubeObject,
      guardedRoute(rule('/admin')),
    );
    await served(gateways, '/cart', 'blog/posts', { headers: { host: 'other.test' } });
    await served(gateways, '/admin/users', 401, KEYLESS);
    expect(await answers(gateways, '/cart', KEYLESS)).toEqual(['web']);
    expect(await answers(gateways, '/admin/users', KEYLESS)).toEqual([401]);
  });

  it('gives every route its protocols, and a priority that Kong on arm64 keeps whole', async () => {
    await add(guardedIngress('/admin'), route('wild', { hostnames: ['*.test'], path: '/admin/users/deep' }));
    await served(gateways, '/admin/users/deep', 401, KEYLESS);
    await served(gateways, '/admin/users/deep', 'web', { headers: { host: 'other.test' } });
    const { data } = JSON.parse((await gateways.admin(gateways.pod(), '/routes')).body);
    expect(data.length).toBeGreaterThan(3);
    expect(
      data.filter(({ priority = 0, protocols }) => priority < 0 || priority >= 2 ** 31 || !protocols.length),
    ).toEqual([]);
  });
});
