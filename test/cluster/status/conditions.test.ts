import { beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import {
  CONTROLLER_NAME,
  deployGateways,
  gateway,
  gatewayClass,
  namespace,
  request,
  type Cluster,
  type Gateways,
  type KubeObject,
} from '../harness/index.ts';
import {
  addBackend,
  answerOf,
  answers,
  applyForTest,
  conditionIn,
  controllerForTest,
  isProgrammed,
  listenerOf,
  parentsOf,
  plugin,
  route,
  routeCondition,
  served,
  serviceGrant,
  settled,
  startStack,
  writesDuring,
} from '../support/index.ts';

const env = { KONG_PROXY_LISTEN: '0.0.0.0:8000, 0.0.0.0:8080, 0.0.0.0:8443 ssl' };

let cluster: Cluster;
/** Two fleets, whose Services are `kong-*` and `second-*`. */
let gateways: Gateways;
let second: Gateways;
beforeAll(async () => {
  ({ cluster, gateways } = await startStack({ flavor: 'expressions', env }));
  second = await deployGateways(cluster, { name: 'second', flavor: 'traditional_compatible', env });
  for (const name of ['kong-proxy', 'second-proxy']) {
    const patch = { spec: { ports: [{ name: 'other', port: 8080, targetPort: 8080 }] } };
    await cluster.api.patch('Service', name, patch, { type: 'strategic-merge' });
  }
  await cluster.api.createAll([namespace('red'), namespace('blue')]);
  for (const ref of ['red/web', 'blue/web']) await addBackend(cluster, ref);
});

const installation = ({ name }: Gateways, ...more: string[]) => ({
  args: [
    `--kong-admin-svc=default/${name}-admin`,
    `--publish-service=default/${name}-proxy`,
    `--election-id=${name}`,
    ...more,
  ],
});
const listener = (name: string, fields: object = {}) => ({ name, protocol: 'HTTP', port: 80, ...fields });
const on = (host: string) => ({ headers: { host } });
const parentNames = (object: KubeObject): string[] =>
  parentsOf(object)
    .map((parent): string => parent['parentRef'].name)
    .sort();

describe('beside other controllers', () => {
  it("another controller's entries and conditions survive every write of ours (F21)", async () => {
    const controllerName = 'example.com/other';
    const parentRefs = [{ name: 'foreign' }, { name: 'kong' }];
    await applyForTest(cluster, [
      gatewayClass({ name: 'foreign', controllerName }),
      gateway({ name: 'foreign', className: 'foreign' }),
      route('shared', { parentRefs }),
    ]);
    const theirs = {
      type: 'Accepted',
      status: 'False',
      reason: 'Theirs',
      message: 'Not ours to judge',
      observedGeneration: 1,
      lastTransitionTime: '2020-01-01T00:00:00Z',
    };
    const foreignType = { ...theirs, type: 'example.com/Audited' };
    const parents = [
      { parentRef: parentRefs[0], controllerName, conditions: [theirs] },
      { parentRef: parentRefs[1], controllerName: CONTROLLER_NAME, conditions: [foreignType] },
    ];
    const written = await cluster.api.patch('HTTPRoute', 'shared', { status: { parents } }, { subresource: 'status' });
    const foreign = () => Promise.all(['GatewayClass', 'Gateway'].map((kind) => cluster.api.get(kind, 'foreign')));
    const before = await foreign();

    await controllerForTest(cluster);
    const ours = (object: KubeObject) => conditionIn(parentsOf(object)[1], 'Programmed')?.['status'] === 'True';
    const judged = await cluster.api.waitFor('HTTPRoute', 'shared', ours);
    expect(parentsOf(judged)[0]).toEqual(parentsOf(written)[0]);
    expect(conditionIn(parentsOf(judged)[1], foreignType.type)).toEqual(foreignType);

    await cluster.api.apply(route('shared', { parentRefs: parentRefs.slice(0, 1) }));
    const left = await cluster.api.waitFor('HTTPRoute', 'shared', (object) => parentsOf(object).length < 2);
    expect(parentsOf(left)).toEqual(parentsOf(written).slice(0, 1));
    expect(await foreign()).toEqual(before);
  });

  it('two installations with one controller name share a route and a KongPlugin, and settle (F21)', async () => {
    const shared = (...names: string[]) =>
      route('both', { plugins: 'trace', parentRefs: names.map((name) => ({ name })) });
    await applyForTest(cluster, [
      gateway({ name: 'second' }),
      plugin('trace', 'correlation-id'),
      shared('kong', 'second'),
    ]);
    const fleets = await Promise.all(
      [gateways, second].map(async (fleet) => {
        const controller = await controllerForTest(
          cluster,
          installation(fleet, `--gateway-to-reconcile=default/${fleet.name}`),
        );
        return () => settled(controller, fleet);
      }),
    );
    const bothSettled = () => Promise.all(fleets.map((wait) => wait()));
    const pluginSays = (status: string) =>
      cluster.api.waitFor('KongPlugin', 'trace', (object) => {
        const found = conditionIn(object['status'], 'Programmed');
        return found?.['status'] === status && found['observedGeneration'] === object.metadata['generation'];
      });
    const statusWrites = async () => Object.keys(await writesDuring(cluster)).filter((key) => key.endsWith('/status'));

    expect(parentNames(await cluster.api.waitFor('HTTPRoute', 'both', isProgrammed))).toEqual(['kong', 'second']);
    await pluginSays('True');
    await bothSettled();
    expect(await statusWrites()).toEqual([]);

    // One installation now has no use for the plugin, and must leave the other's word on it alone.
    await cluster.api.apply(shared('second'));
    await served(gateways, '/both', 404);
    await expect.poll(async () => parentNames(await cluster.api.get('HTTPRoute', 'both'))).toEqual(['second']);
    await cluster.api.waitFor('HTTPRoute', 'both', isProgrammed);
    await pluginSays('True');
    await bothSettled();
    expect(await statusWrites()).toEqual([]);
    expect(await answers(second, '/both')).toEqual(['web']);
  });
});

describe('traffic and status follow', () => {
  it('a ReferenceGrant that comes and goes, with no edit to the route (F22)', async () => {
    await applyForTest(cluster, [route('across', { backends: [{ name: 'web', namespace: 'red' }] })]);
    await controllerForTest(cluster);
    const refused = async (): Promise<void> => {
      const unresolved = await routeCondition(cluster, 'across', 'ResolvedRefs', 'False');
      expect(unresolved).toMatchObject({ reason: 'RefNotPermitted', observedGeneration: 1 });
      await served(gateways, '/across', 500);
    };

    await refused();
    await applyForTest(cluster, [serviceGrant('red')]);
    await routeCondition(cluster, 'across', 'ResolvedRefs', 'True');
    await served(gateways, '/across', 'red/web');
    await cluster.api.delete('ReferenceGrant', 'red/routes');
    await refused();
  });

  it('a matching listener that comes and goes, with no edit to the route (F22)', async () => {
    const edge = (...names: string[]) =>
      gateway({ name: 'edge', listeners: names.map((name) => listener(name, { hostname: `${name}.test` })) });
    await applyForTest(cluster, [
      edge('old'),
      route('early', { parentRefs: [{ name: 'edge' }], hostnames: ['new.test'] }),
    ]);
    await controllerForTest(cluster);
    const refused = async (): Promise<void> => {
      expect(await routeCondition(cluster, 'early', 'Accepted', 'False')).toMatchObject({
        reason: 'NoMatchingListenerHostname',
      });
      await served(gateways, '/early', 404, on('new.test'));
    };

    await refused();
    await cluster.api.apply(edge('old', 'new'));
    expect(await routeCondition(cluster, 'early', 'Programmed', 'True')).toMatchObject({ observedGeneration: 1 });
    expect(await answers(gateways, '/early', on('new.test'))).toEqual(['web']);
    const { status } = await cluster.api.waitFor(
      'Gateway',
      'edge',
      (object) => listenerOf(object, 'new')?.['attachedRoutes'] === 1,
    );
    const conditions = [status, ...status.listeners].flatMap((holder) => holder.conditions);
    expect(new Set(conditions.map((each) => each.observedGeneration))).toEqual(new Set([2]));

    await cluster.api.apply(edge('old'));
    await refused();
    await cluster.api.waitFor('Gateway', 'edge', (object) => !listenerOf(object, 'new'));
  });

  it('a parentRef that is dropped, also while the controller is down (F22)', async () => {
    const NAMES = ['a', 'b', 'c'];
    const attached = (names: string[]) => route('leaving', { parentRefs: names.map((name) => ({ name })) });
    const edges = NAMES.map((name) => gateway({ name, listeners: [listener('http', { hostname: `${name}.test` })] }));
    const expectOnly = async (names: string[]): Promise<void> => {
      const object = await cluster.api.waitFor('HTTPRoute', 'leaving', isProgrammed);
      expect(parentNames(object)).toEqual(names);
      const generations = parentsOf(object).flatMap(({ conditions = [] }) =>
        conditions.map((each) => each['observedGeneration']),
      );
      expect(new Set(generations)).toEqual(new Set([object.metadata['generation']]));
      for (const name of NAMES) {
        const kept = names.includes(name);
        await served(gateways, '/leaving', kept ? 'web' : 404, on(`${name}.test`));
        await cluster.api.waitFor(
          'Gateway',
          name,
          (edge) => listenerOf(edge, 'http')?.['attachedRoutes'] === Number(kept),
        );
      }
    };

    await applyForTest(cluster, [...edges, attached(NAMES)]);
    const controller = await controllerForTest(cluster);
    await expectOnly(NAMES);
    await cluster.api.apply(attached(['a', 'b']));
    await expectOnly(['a', 'b']);
    await controller.stop();
    await cluster.api.apply(attached(['a']));
    await controllerForTest(cluster);
    await expectOnly(['a']);
  });
});

describe.each([
  { flavor: 'expressions', fleet: () => gateways, acrossPorts: [404] },
  { flavor: 'traditional_compatible', fleet: () => second, acrossPorts: [404, 'web'] },
])('on one fleet under $flavor', ({ fleet, acrossPorts }) => {
  const NOT_ISOLATED = 'lockstep.internal/NotIsolated';

  /** These listeners are the fleet's only ones. */
  async function startWith(objects: KubeObject[]): Promise<void> {
    await cluster.api.delete('Gateway', 'kong');
    onTestFinished(async () => {
      await cluster.api.apply(gateway());
    });
    await applyForTest(cluster, objects);
    await settled(await controllerForTest(cluster, installation(fleet())), fleet());
  }

  const warningOn = async (ref: string, name: string) =>
    conditionIn(listenerOf(await cluster.api.get('Gateway', ref), name), NOT_ISOLATED);

  it('the routes of two Gateways answer only on their own, and status says when hostnames overlap (F23)', async () => {
    const edge = (team: string, hostname: string) =>
      gateway({ name: 'edge', namespace: team, listeners: [listener('http', { hostname })] });
    const teams = ['red', 'blue'];
    await startWith(
      teams.flatMap((team) => [
        edge(team, `${team}.test`),
        route(`${team}/only-${team}`, { parentRefs: [{ name: 'edge' }] }),
        route(`${team}/same`, { parentRefs: [{ name: 'edge' }] }),
      ]),
    );
    for (const team of teams) {
      const ask = (path: string) => answers(fleet(), path, on(`${team}.test`));
      const own = (path: string) => [path === '/same' || path.endsWith(team) ? `${team}/web` : 404];
      for (const path of ['/same', '/only-red', '/only-blue']) expect(await ask(path), team + path).toEqual(own(path));
      await cluster.api.waitFor(
        'Gateway',
        `${team}/edge`,
        (object) => listenerOf(object, 'http')?.['attachedRoutes'] === 2,
      );
      expect(await warningOn(`${team}/edge`, 'http')).toBeUndefined();
    }
    expect(await answers(fleet(), '/same', on('neither.test'))).toEqual([404]);

    await cluster.api.apply(edge('blue', '*.test'));
    for (const team of teams) {
      await expect
        .poll(() => warningOn(`${team}/edge`, 'http'))
        .toMatchObject({ status: 'True', reason: 'SharedAcrossGateways' });
    }
  });

  it('a route stays off the other port where Kong can tell them apart, and status warns of it (F23)', async () => {
    await startWith([
      gateway({ name: 'ports', listeners: [listener('public'), listener('internal', { port: 8080 })] }),
      ...['public', 'internal'].map((name) => route(name, { parentRefs: [{ name: 'ports', sectionName: name }] })),
    ]);
    const ask = async (port: number, path: string) => answerOf(await request(fleet().pod().url(port, path)));

    expect([await ask(8000, '/public'), await ask(8080, '/internal')]).toEqual(['web', 'web']);
    expect(acrossPorts).toContain(await ask(8000, '/internal'));
    expect(acrossPorts).toContain(await ask(8080, '/public'));
    for (const name of ['public', 'internal']) {
      await expect.poll(() => warningOn('ports', name)).toMatchObject({ status: 'True', reason: 'SharedAcrossPorts' });
    }
  });
});
