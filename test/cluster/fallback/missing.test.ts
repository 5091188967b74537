import { beforeAll, describe, expect, it } from 'vitest';
import { refOf, sleep, type Cluster, type Gateways, type KubeObject } from '../harness/index.ts';
import {
  addBackend,
  answers,
  applyForTest,
  controllerForTest,
  KEY_HOLDER,
  plugin,
  pluginFromSecret,
  printFigures,
  route,
  routeCondition,
  served,
  settings,
  settled,
  startProbing,
  startStack,
  warningsOn,
  WITH_KEY,
  type Probe,
} from '../support/index.ts';

let cluster: Cluster;
let gateways: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ replicas: 2 }));
  await cluster.api.applyAll(KEY_HOLDER);
});

// Not key-auth's default header, so a request that gets in shows that the Secret is in effect.
const headers = { 'x-key': WITH_KEY.apikey };

function trio(name: string): Record<'route' | 'plugin' | 'secret', KubeObject> {
  return {
    route: route(name, { plugins: name }),
    plugin: pluginFromSecret(name, 'key-auth'),
    secret: settings(name, { key_names: Object.keys(headers) }),
  };
}

const remove = (object: KubeObject): Promise<void> => cluster.api.delete(object.kind, refOf(object));

describe("a route, its plugin and the plugin's Secret", () => {
  const GAP_MS = 2000;
  const PARTS = ['route', 'plugin', 'secret'] as const;
  const ORDERS = PARTS.flatMap((first) => {
    const rest = PARTS.filter((part) => part !== first);
    return [rest, rest.toReversed()].map((others) => [first, ...others]);
  });
  const sequences = (verb: string) =>
    ORDERS.map((order) => {
      const name = [verb, ...order].join('-');
      return { name, objects: order.map((part) => trio(name)[part]) };
    });

  it('cause no 5xx when applied or pruned seconds apart, in every order (F17)', async () => {
    const [applied, pruned] = [sequences('apply'), sequences('prune')];
    await cluster.api.applyAll(pruned.flatMap(({ objects }) => objects));
    const controller = await controllerForTest(cluster);
    await gateways.waitReady();
    for (const { name } of pruned) await served(gateways, `/${name}`, 'web', { headers });

    const probes = [...applied, ...pruned].flatMap(({ name }): [string, Probe][] => [
      [`${name} with a key`, { path: `/${name}`, headers, allowed: [404, 'web'] }],
      [`${name} without`, { path: `/${name}`, allowed: [404, 401] }],
    ]);
    const probing = startProbing(gateways, Object.fromEntries(probes), 50);
    await Promise.all([
      ...applied.map(async ({ name, objects }) => {
        for (const object of objects) await sleep(GAP_MS).then(() => cluster.api.apply(object));
        await served(gateways, `/${name}`, 'web', { headers });
      }),
      ...pruned.map(async ({ name, objects }) => {
        for (const object of objects) {
          await sleep(GAP_MS);
          if (object.kind === 'HTTPRoute')
            expect(await answers(gateways, `/${name}`, { headers }), name).toEqual(['web']);
          await remove(object);
        }
        await served(gateways, `/${name}`, 404, { headers });
      }),
    ]);
    await expect.poll(async () => (await settled(controller, gateways)).holds).toEqual([]);
    const findings = await probing.stop();

    printFigures({ orders: applied.length + pruned.length, ...findings });
    expect(findings.wrong).toEqual({});
  });
});

describe('a route whose auth plugin cannot be had', () => {
  beforeAll(async () => {
    await addBackend(cluster, 'broad');
    await cluster.api.apply(route('broad', { path: '/', backends: ['broad'] }));
  });

  it('closes after the settle time, slips to no broader route, and says what is missing (F17)', async () => {
    const [noPlugin, noSecret] = [trio('no-plugin'), trio('no-secret')];
    const [lostPlugin, lostSecret] = [trio('lost-plugin'), trio('lost-secret')];
    await applyForTest(cluster, [...Object.values(lostPlugin), ...Object.values(lostSecret)]);
    await settled(await controllerForTest(cluster, { args: ['--settle-time=2s'] }), gateways);
    await gateways.waitReady();
    for (const path of ['/lost-plugin', '/lost-secret']) await served(gateways, path, 401);

    // A closed route has no service, so it gives 503 until the worker has loaded the plugin that makes it 500.
    const closed = [500, 503];
    const probes: Record<string, Probe> = {
      'no-plugin': { path: '/no-plugin', allowed: ['broad', ...closed] },
      'no-secret': { path: '/no-secret', allowed: ['broad', ...closed] },
      'lost-plugin': { path: '/lost-plugin', allowed: [401, ...closed] },
      'lost-secret': { path: '/lost-secret', allowed: [401, ...closed] },
    };
    const probing = startProbing(gateways, probes, 10);
    await applyForTest(cluster, [noPlugin.route, noSecret.route, noSecret.plugin]);
    await Promise.all([remove(lostPlugin.plugin), remove(lostSecret.secret)]);

    for (const name of Object.keys(probes)) {
      await served(gateways, `/${name}`, 500, { headers });
      const cause = name.endsWith('secret') ? `Secret "${name}" does not exist` : name;
      expect((await routeCondition(cluster, name, 'Programmed', 'False'))['message']).toContain(cause);
      await expect
        .poll(async () => (await warningsOn(cluster, 'HTTPRoute', name)).map((event) => event['message']))
        .toContainEqual(expect.stringContaining(cause));
    }
    for (const name of ['no-plugin', 'lost-plugin']) {
      expect((await routeCondition(cluster, name, 'ResolvedRefs', 'False'))['message']).toContain(name);
    }
    expect(await answers(gateways, '/elsewhere')).toEqual(['broad']);
    expect((await probing.stop()).wrong).toEqual({});

    await applyForTest(cluster, [noPlugin, noSecret, lostPlugin, lostSecret].flatMap(Object.values));
    for (const name of Object.keys(probes)) {
      await served(gateways, `/${name}`, 'web', { headers });
      await served(gateways, `/${name}`, 401);
      await routeCondition(cluster, name, 'Programmed', 'True');
    }
  });

  it('closes at once on a fresh start (F17)', async () => {
    await applyForTest(cluster, [route('orphan', { plugins: 'absent' })]);
    await settled(await controllerForTest(cluster, { args: ['--settle-time=1h'] }), gateways);
    expect(await answers(gateways, '/orphan')).toEqual([500]);
  });

  it('closes, and does not fall back to its open version, when Kong refuses the plugin (F17)', async () => {
    await applyForTest(cluster, [route('was-open'), plugin('misspelt', 'key-auth', { key_nmaes: ['x-key'] })]);
    await controllerForTest(cluster, { args: ['--settle-time=1h'] });
    await served(gateways, '/was-open', 'web');

    await cluster.api.apply(route('was-open', { plugins: 'misspelt' }));
    await served(gateways, '/was-open', 500);
    await expect
      .poll(async () => (await routeCondition(cluster, 'was-open', 'Programmed', 'False'))['message'])
      .toContain('key_nmaes');
  });
});
