// What a tenant's plugins, hosts, backends and fleets can get at.
import { describe, expect, it, onTestFinished } from 'vitest';
import { ingress } from '../../support/manifests.ts';
import { listenEcho } from '../harness/echo.ts';
import { gateway, gatewayClass, namespace, service, startEcho, type KubeObject } from '../harness/index.ts';
import {
  annotated,
  answers,
  applyForTest,
  clusterPlugin,
  gatewaysForTest,
  named,
  plugin,
  route,
  routeCondition,
  rule,
  served,
  settings,
  settled,
} from '../support/index.ts';
import { FLAVORS, useStack, warningsText } from './stack.ts';

const INTERNAL_PORT = 9000;
const LUA = { access: ['kong.response.exit(418)'] };
const EVERYONE = { namespaces: { from: 'All' } };

const on = (host: string) => ({ headers: { host } });
const anIngress = (...args: Parameters<typeof ingress>) => ingress(...args) as KubeObject;

describe.each(FLAVORS)('under %s', (flavor) => {
  const stack = useStack(async (cluster) => {
    const partner = await startEcho(cluster, 'partner');
    const hosts = [`${partner.address} partner.test`, '127.0.0.1 loopback.test', '169.254.0.1 link-local.test'];
    const env = {
      KONG_DNS_HOSTSFILE: cluster.file('hosts', `${hosts.join('\n')}\n`),
      KONG_PROXY_LISTEN: `0.0.0.0:8000, 0.0.0.0:${INTERNAL_PORT}, 0.0.0.0:8443 ssl`,
    };
    return { flavor, env };
  });
  const apply = (...objects: (KubeObject | KubeObject[])[]) => applyForTest(stack.cluster, objects.flat());
  const expectAnswer = (...args: [string, string | number, object?]) => served(stack.gateways, ...args);

  it("closes a route with a tenant's Lua, and runs the platform's and Lockstep's own", async () => {
    const redirect = { type: 'RequestRedirect', requestRedirect: { scheme: 'https', statusCode: 301 } };
    await apply(
      plugin('blog/code', 'pre-function', LUA),
      plugin('blog/template', 'request-transformer', { add: { headers: ['x-sum:$(tostring(1 + 1))'] } }),
      plugin('blog/lookup', 'request-transformer', { add: { headers: ['x-copy:$(headers.host)'] } }),
      plugin('code', 'pre-function', LUA),
      clusterPlugin('offered', 'pre-function', LUA),
      ['code', 'template', 'lookup', 'offered'].map((name) => route(`blog/${name}`, { plugins: name })),
      route('trusted', { plugins: 'code' }),
      route('blog/moved', { rules: [{ matches: [{ path: { value: '/moved' } }], filters: [redirect] }] }),
    );
    const wanted = { code: 500, template: 500, lookup: 'blog/web', offered: 418, trusted: 418, moved: 301 };
    for (const [name, answer] of Object.entries(wanted)) await expectAnswer(`/${name}`, answer);
    expect((await routeCondition(stack.cluster, 'blog/code', 'Programmed', 'False')).message).toContain('pre-function');
  });

  it("holds an Ingress to a listener's allowedRoutes, and lets a certificate's challenge in", async () => {
    const listeners = [{ name: 'http', protocol: 'HTTP', port: 80, hostname: 'pay.test' }];
    const challenge = '/.well-known/acme-challenge/token';
    const solver = anIngress('blog/solver', { host: 'pay.test', paths: { [`Exact ${challenge}`]: 'web' } });
    await apply(
      gateway({ ...named('shop/pay'), listeners }),
      route('shop/pay', { path: '/', parentRefs: [{ name: 'pay' }] }),
      anIngress('shop/refunds', { host: 'pay.test' }),
      anIngress('blog/charges', { host: 'pay.test' }),
      { ...solver, metadata: { ...solver.metadata, labels: { 'acme.cert-manager.io/http01-solver': 'true' } } },
    );
    await expectAnswer(challenge, 'blog/web', on('pay.test'));
    await expect.poll(() => warningsText(stack, 'Ingress', 'blog/charges')).toContain('pay.test');
    for (const path of ['/charges', '/refunds']) await expectAnswer(path, 'shop/web', on('pay.test'));
  });

  it("tells both when a route takes a path from another namespace's, and refuses it once the host is reserved", async () => {
    const hostnames = ['api.shop.test'];
    await apply(
      plugin('shop/auth', 'key-auth'),
      route('shop/api', { hostnames, plugins: 'auth' }),
      route('blog/below', { hostnames, path: '/api/orders' }),
      route('blog/wide', { hostnames: ['*.test'], path: '/wide' }),
    );
    await expectAnswer('/api/orders', 'blog/web', on('api.shop.test'));
    await expectAnswer('/wide', 'blog/web', on('api.shop.test'));
    await expect.poll(() => warningsText(stack, 'HTTPRoute', 'shop/api')).toContain('namespace blog');
    await expect.poll(() => warningsText(stack, 'HTTPRoute', 'blog/below')).toContain('namespace shop');

    const reserve = (hosts: string) =>
      stack.cluster.api.apply(annotated(namespace('shop'), { 'lockstep.internal/hostnames': hosts }));
    onTestFinished(async () => {
      await reserve('');
    });
    await reserve('*.shop.test');
    await expectAnswer('/api/orders', 401, on('api.shop.test'));
    await expectAnswer('/wide', 404, on('api.shop.test'));
    await expectAnswer('/wide', 'blog/web', on('blog.test'));
    expect((await routeCondition(stack.cluster, 'blog/below', 'Accepted', 'False')).reason).toBe('HostnameReserved');
  });

  it('refuses an ExternalName that Kong resolves to a loopback or link-local address', async () => {
    const local = await listenEcho('local', '127.0.0.1', 8080);
    onTestFinished(() => local.close(true));
    await apply(
      ...['partner', 'loopback', 'link-local'].map((name) => [
        service({
          ...named(`blog/${name}`),
          spec: { type: 'ExternalName', externalName: `${name}.test`, ports: [{ port: 8080 }] },
        }),
        route(`blog/${name}`, { backends: [{ name, port: 8080 }] }),
      ]),
    );
    await expectAnswer('/partner', 'partner');
    for (const path of ['/loopback', '/link-local']) {
      await expectAnswer(path, 500);
      expect((await stack.gateways.proxy(stack.gateways.pod(), path)).body).toContain('loopback or link-local');
    }
  });

  it("answers 404 when a public request names an internal Gateway's port", async () => {
    const { cluster, gateways } = stack;
    const proxy = await cluster.api.get('Service', 'kong-proxy');
    const ports = [...proxy['spec'].ports, { name: 'internal', port: INTERNAL_PORT, targetPort: INTERNAL_PORT }];
    await cluster.api.patch('Service', 'kong-proxy', { spec: { ports } });
    await apply(
      gateway({
        name: 'internal',
        listeners: [{ name: 'http', protocol: 'HTTP', port: INTERNAL_PORT, allowedRoutes: EVERYONE }],
      }),
      route('shop/admin', { parentRefs: [named('internal')] }),
      route('shop/public'),
    );
    await expectAnswer('/public', 'shop/web');
    const inside = { port: INTERNAL_PORT, ...on(`shop.test:${INTERNAL_PORT}`) };
    await expectAnswer('/admin', 'shop/web', inside);
    expect(await answers(gateways, '/admin', on(`shop.test:${INTERNAL_PORT}`))).toEqual([404]);
    expect(await answers(gateways, '/admin', on('shop.test'))).toEqual([404]);
  });

  it("sends a cluster plugin's Secret to a tenant's own fleet only when it is marked as fit for tenants", async () => {
    const { cluster } = stack;
    const fleet = await gatewaysForTest(cluster, { ...named('blog/door'), flavor });
    const labels = { 'gateway.networking.k8s.io/gateway-name': 'door' };
    for (const name of ['door-admin', 'door-proxy'])
      await cluster.api.patch('Service', `blog/${name}`, { metadata: { labels } });
    const configFrom = { secretKeyRef: { ...named('signing'), key: 'config' } };
    const signing = { ...clusterPlugin('signing', 'request-transformer'), configFrom };
    const parentRefs = [{ name: 'door' }];
    await apply(
      annotated(gatewayClass({ name: 'dedicated' }), { 'lockstep.internal/fleet': 'dedicated' }),
      gateway({ ...named('blog/door'), className: 'dedicated' }),
      settings('signing', { add: { headers: ['x-token:platform-secret'] } }),
      signing,
      route('blog/signed', { parentRefs, plugins: 'signing' }),
      route('blog/plain', { parentRefs, rules: [rule('/plain')] }),
      route('blog/shared', { plugins: 'signing' }),
    );
    await served(fleet, '/plain', 'blog/web');
    await served(fleet, '/signed', 500);
    await expectAnswer('/shared', 'blog/web');
    await settled(stack.controller, stack.gateways);
    expect((await fleet.admin(fleet.pod(), '/config')).body).not.toContain('platform-secret');

    await cluster.api.apply(annotated(signing, { 'lockstep.internal/fit-for-tenants': 'true' }));
    await served(fleet, '/signed', 'blog/web');
    expect((await fleet.admin(fleet.pod(), '/config')).body).toContain('platform-secret');
  });
});
