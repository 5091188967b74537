import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import {
  deployGateways,
  hostPort,
  startController,
  startEcho,
  type Cluster,
  type Controller,
  type Gateways,
  type KubeObject,
} from '../harness/index.ts';
import {
  flavorsAtScale,
  KEY_HOLDER,
  plugin,
  printFigures,
  pushes,
  route,
  rule,
  served,
  settled,
  startProbing,
  startWebCluster,
  times,
  WITH_KEY,
  type Probe,
} from '../support/index.ts';

const ROUTES = 3000;
const PAUSE_MS = 10;

/** Even routes ask for a key. Odd ones have a plugin that lets everyone in. */
const isProtected = (index: number): boolean => index % 2 === 0;
const someRoute = (offset: number) => (index: number) => `/route-${(index * 14 + offset) % ROUTES}`;

const LIVE_ROUTES: Record<string, Probe> = {
  'an open route': { path: someRoute(1), allowed: ['web'] },
  'a protected route, with a key': { path: someRoute(0), headers: WITH_KEY, allowed: ['web'] },
  'a protected route, without': { path: someRoute(0), allowed: [401] },
};

const comingProtected = (path: string): Record<string, Probe> => ({
  [`${path} without a key`]: { path, allowed: [404, 401] },
  [`${path} with a key`]: { path, headers: WITH_KEY, allowed: [404, 'web'] },
});

const liveProtected = (path: string): Record<string, Probe> => ({
  [`${path} without a key`]: { path, allowed: [401] },
  [`${path} with a key`]: { path, headers: WITH_KEY, allowed: ['web'] },
});

const shop = (...first: object[]): KubeObject =>
  route('shop', { plugins: 'auth', rules: [...first, rule('/shop/cart'), rule('/shop/orders')] });
const mixed = (...first: object[]): KubeObject =>
  route('mixed', { rules: [...first, rule('/mixed/open', 'trace'), rule('/mixed/private', 'auth')] });
const vault = (plugins: string): KubeObject => route('vault', { path: '/hall/vault', plugins });

const CHANGES = {
  'adding a route with key-auth': { object: route('added', { plugins: 'auth' }), path: '/added', live: {} },
  'inserting a rule into a protected route': {
    object: shop(rule('/shop/admin')),
    path: '/shop/admin',
    live: { ...liveProtected('/shop/cart'), ...liveProtected('/shop/orders') },
  },
  // Every position changes sides: the first turns protected, the second open, and the third is new.
  'inserting a rule whose plugins differ by ExtensionRef': {
    object: mixed(rule('/mixed/admin', 'auth')),
    path: '/mixed/admin',
    live: { ...liveProtected('/mixed/private'), '/mixed/open': { path: '/mixed/open', allowed: ['web'] } },
  },
};

let cluster: Cluster;
beforeAll(async () => {
  cluster = await startWebCluster();
  await cluster.api.createAll([
    ...KEY_HOLDER,
    plugin('auth', 'key-auth'),
    plugin('trace', 'correlation-id'),
    plugin('unknown', 'no-such-plugin'),
    route('hall'),
    vault('auth'),
    ...times(ROUTES, (index) => route(`route-${index}`, { plugins: isProtected(index) ? 'auth' : 'trace' })),
  ]);
});

describe.each(flavorsAtScale('expressions', 'traditional_compatible'))('at 3,000 routes under %s', (flavor) => {
  let gateways: Gateways;
  let controller: Controller;
  beforeAll(async () => {
    await cluster.api.delete('HTTPRoute', 'added');
    await cluster.api.applyAll([shop(), mixed()]);
    gateways = await deployGateways(cluster, { flavor });
    controller = await startController(cluster, { args: ['--update-status=false', '--proxy-timeout-seconds=120'] });
    await settled(controller, gateways);
    await gateways.waitReady();
  });
  afterAll(async () => {
    await controller.stop();
    await gateways.remove();
  });

  it.each(Object.entries(CHANGES))(
    '%s lets nobody in without a key and fails no request',
    async (_, { object, path, live }) => {
      const [before = 0] = await pushes(controller, gateways);
      const probing = startProbing(gateways, { ...LIVE_ROUTES, ...live, ...comingProtected(path) }, PAUSE_MS);
      const start = Date.now();
      await cluster.api.apply(object);
      await served(gateways, path, 'web', { headers: WITH_KEY });
      await settled(controller, gateways);
      const tookMs = Date.now() - start;
      const findings = await probing.stop();

      const [after = 0] = await pushes(controller, gateways);
      printFigures({ ...findings, pushes: after - before, tookMs });
      expect(findings.wrong).toEqual({});
    },
  );

  it('closing a protected route and mending it lets nothing slip to the open route above it (F17)', async () => {
    const probing = startProbing(gateways, { keyless: { path: '/hall/vault', allowed: [401, 500, 503] } }, PAUSE_MS);
    await cluster.api.apply(vault('auth,unknown'));
    await served(gateways, '/hall/vault', 500, { headers: WITH_KEY });
    await settled(controller, gateways);
    await cluster.api.apply(vault('auth'));
    await served(gateways, '/hall/vault', 'web', { headers: WITH_KEY });
    await settled(controller, gateways);
    const findings = await probing.stop();
    printFigures(findings);
    expect(findings.wrong).toEqual({});
  });

  it('the same probing catches a bare push letting requests in without a key', async () => {
    await controller.stop();
    const { address, port } = await startEcho(cluster, 'bare');
    const post = async (added: string[]): Promise<void> => {
      const names = [...times(ROUTES, (index) => `route-${index}`), ...added];
      const matching = (name: string): object =>
        flavor === 'expressions' ? { expression: `http.path ^= "/${name}/"` } : { paths: [`/${name}/`] };
      const body = JSON.stringify({
        _format_version: '3.0',
        upstreams: [{ name: 'bare' }],
        targets: [{ upstream: 'bare', target: hostPort(address, port) }],
        services: names.map((name) => ({ name, host: 'bare' })),
        routes: names.map((name) => ({ name, service: name, ...matching(name) })),
        plugins: names.map((name) => ({ name: 'key-auth', route: name })),
      });
      const options = { method: 'POST', headers: { 'content-type': 'text/yaml' }, body, timeoutMs: 120_000 };
      expect((await gateways.admin(gateways.pod(), '/config', options)).status).toBe(201);
      await served(gateways, `/${names.at(-1)}/`, 401);
    };

    const added = ['bare-0'];
    await post(added);
    let leaks = 0;
    while (leaks === 0 && added.length <= 5) {
      const name = `bare-${added.length}`;
      added.push(name);
      const probing = startProbing(gateways, { keyless: { path: `/${name}`, allowed: [404, 401] } }, PAUSE_MS);
      await post(added);
      leaks = (await probing.stop()).wrong['keyless: bare'] ?? 0;
    }
    printFigures({ pushes: added.length - 1, leaks });
    expect(leaks).toBeGreaterThan(0);
  });
});
