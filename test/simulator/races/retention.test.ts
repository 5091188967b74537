import { describe, expect, it } from 'vitest';
import { PAUSED_ANNOTATION } from '../../../src/model/brake.ts';
import { ORDERS_KEY } from '../../../src/model/questions.ts';
import * as make from '../manifests.ts';
import type { Flaw } from '../manifests.ts';
import { programmedIn, tagged } from '../oracle/history.ts';
import { sight } from '../oracle/sightings.ts';
import { PROBES } from '../probes.ts';
import { Scene, TIMES } from '../scene.ts';
import { editIn, editOn, start } from './start.ts';

it('the version that a late post brought is the one retained', async () => {
  const { scene, world, write } = start();
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = TIMES.postTimeoutMs + 100;
  write(101);
  await scene.pass(100);
  write(102, 'named');
  await scene.pass(10_000);
  expect(editOn(pod)).toBe(101);
});

it('a route that a staged push has made live is retained, though the rest of its revision never arrives', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (name: string, edit: number, flaw?: Flaw): void =>
    scene.cluster.apply(
      make.route(name, { plugins: ['keys'], rules: [{ path: '/a', backend: 'red' }] }, { edit, flaw }),
    );
  for (const name of ['cart', 'search']) scene.cluster.remove('HTTPRoute', make.NAMESPACE, name);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  // Each edit comes while the post before it is held up: search is parked, then live beside a parked cart.
  for (const [name, edit] of [
    ['search', 101],
    ['cart', 102],
  ] as const) {
    pod.node.nextPostDelayMs = 1000;
    put(name, edit);
    await scene.pass(name === 'search' ? 500 : 1200);
  }
  put('search', 103, 'named');
  await scene.pass(10_000);
  expect(editOn(pod, 'search')).toBe(101);
});

it('a route that is closed in part does not wait for a new guard with that match open', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (edit: number, plugins: string[]): void => {
    const rules = [
      { path: '/a', backend: 'blue' },
      { path: '/b', backend: 'blue', plugin: 'office' },
    ];
    scene.cluster.apply(make.route('pay', { plugins, rules }, { edit }));
  };
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'office');
  put(101, []);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(1000);
  const open = () =>
    pod.node.stored.config.routes.filter((one) => tagged(one.tags, 'k8s-name:') === 'pay' && one.service);
  expect(open()).toHaveLength(1);
  put(102, ['office']);
  await scene.pass(1000);
  expect(open()).toEqual([]);
});

it('a route stops waiting for its guard when the closed route above it goes', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (name: string, edit: number, path: string, plugins: string[]): void =>
    scene.cluster.apply(
      make.route(name, { plugins, rules: [{ path, backend: 'blue' }], hosts: ['pay.test'] }, { edit }),
    );
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'keys');
  put('cart', 101, '/a/deep', ['keys']);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  put('pay', 102, '/a', ['keys']);
  await scene.pass(100);
  expect(editOn(pod)).toBe(100);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'cart');
  await scene.pass(1500);
  expect(editOn(pod)).toBe(102);
});

describe.each(['traditional', 'expressions'] as const)('under %s', (flavor) => {
  it('a trial leaves a guarded route serving while an edit that adds a host waits', async () => {
    const { scene, world, write } = start({ flavor });
    const put = (edit: number, hosts: string[]): void =>
      scene.cluster.apply(
        make.route('shelf', { plugins: ['keys'], rules: [{ path: '/b', backend: 'red' }], hosts }, { edit }),
      );
    put(100, ['pay.test']);
    const pod = world.addPod(0);
    world.addReplica();
    await scene.pass(3000);
    pod.node.nextPostDelayMs = 500;
    write(101, 'unnamed');
    await scene.pass(100);
    put(102, ['pay.test', 'cart.test']);
    await scene.pass(10_000);
    expect(scene.transcript().join('\n')).toMatch(/shelf@\d+ (cart\.test )?\S*\/b.* > nothing \+closed/);
    expect([editOn(pod), editOn(pod, 'shelf')]).toEqual([100, 102]);
  });
});

it("a route that is made anew while its plugin is missing gets its own status, not its predecessor's generation", async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (edit: number, path: string, plugin?: string): void =>
    scene.cluster.apply(make.route('pay', { plugins: [], rules: [{ path, backend: 'blue', plugin }] }, { edit }));
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'keys');
  put(101, '/b');
  world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'pay');
  put(102, '/b', 'keys');
  await scene.pass(500);
  scene.cluster.apply(make.plugin('keys', { edit: 103 }));
  await scene.pass(5000);
  expect(programmedIn(scene.cluster.read('HTTPRoute', make.NAMESPACE, 'pay'))).toBe(1);
});

it('a route whose Service waits for a guard does not take the requests of a guarded route that goes', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const rules = [{ path: '/a/deep', backend: 'red' }];
  scene.cluster.apply(make.route('cart', { plugins: ['keys'], rules, hosts: ['pay.test'] }, { edit: 100 }));
  scene.cluster.remove('KongPlugin', make.NAMESPACE, make.SERVICE_GUARD);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  const isOpen = () =>
    pod.node.stored.config.routes.some((one) => tagged(one.tags, 'k8s-name:') === 'pay' && one.service);
  scene.cluster.apply(make.service('blue', [make.SERVICE_GUARD], { edit: 101 }));
  await scene.pass(200);
  expect(isOpen()).toBe(true);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'cart');
  await scene.pass(1200);
  expect(isOpen()).toBe(false);
});

it('a version that is accepted while an earlier one is being retained ends up as the only one', async () => {
  const { scene, world, write } = start({ companions: 'all' });
  const pod = world.addPod(0);
  const { steps } = world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = 500;
  write(101);
  await scene.pass(100);
  write(102, 'local');
  await scene.pass(2000);
  const posts = () => steps.filter(({ request }) => request?.type === 'post').length;
  const sofar = posts();
  await scene.pass(1000);
  expect([posts(), editOn(pod)]).toEqual([sofar, 101]);
});

function rollBack({ cluster }: Scene, inForce: boolean): void {
  const orders = [{ verb: 'rollback', reason: 'undo', namespaces: [], objects: [], to: 0 }];
  const metadata = { ...make.BRAKE, annotations: inForce ? { [PAUSED_ANNOTATION]: 'undo' } : {} };
  cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { [ORDERS_KEY]: JSON.stringify(orders) } });
}

it('a rollback to a broken version closes the route, and does not retain the version that it undoes', async () => {
  const { scene, world, write } = start({ brake: true });
  write(101, 'local');
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  write(102);
  await scene.pass(3000);
  expect(editOn(pod)).toBe(102);
  rollBack(scene, true);
  await scene.pass(3000);
  const pay = pod.node.stored.config.routes.filter(({ tags }) => tagged(tags, 'k8s-name:') === 'pay');
  expect(pay.map(({ service }) => !!service)).toEqual([false]);
});

it('a broken edit that a resume lets in is stood in for by what the rollback served, not by what it took out', async () => {
  const { scene, world, write } = start({ brake: true });
  const writeCart = (edit: number, flaw?: Flaw): void =>
    scene.cluster.apply(make.route('cart', { plugins: [], rules: [{ path: '/a', backend: 'red' }] }, { edit, flaw }));
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  write(101);
  writeCart(101);
  await scene.pass(3000);
  rollBack(scene, true);
  await scene.pass(3000);
  write(102, 'local');
  writeCart(102, 'local');
  await scene.pass(100);
  rollBack(scene, false);
  await scene.pass(5000);
  const cart = pod.node.stored.config.routes.filter(({ tags }) => tagged(tags, 'k8s-name:') === 'cart');
  expect(editOn(pod)).toBe(100);
  expect(cart.map(({ service }) => !!service)).toEqual([false]);
});

it('a path that a retained Ingress closes has the criteria of the version that adds it', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (edit: number, paths: string[], methods?: string, flaw?: Flaw): void => {
    const rules = paths.map((path) => ({ path, backend: 'red' }));
    const spec = { kind: 'Ingress', hosts: ['pay.test'], plugins: ['keys'], rules, methods } as const;
    scene.cluster.apply(make.route('news', spec, { edit, flaw }));
  };
  put(101, ['/b']);
  const { node } = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  put(102, ['/b', '/a/deep'], 'POST', 'named');
  await scene.pass(5000);
  const closed = node.stored.config.routes.filter(({ expression }) => expression?.includes('/a/deep'));
  expect(closed.map(({ expression }) => expression)).toEqual([expect.stringContaining('POST')]);
});

it('an earlier version that serves in part also closes the hosts that a waiting edit adds', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (edit: number, hosts: string[], plugin: string): void => {
    const rules = [
      { path: '/a/deep', backend: 'red' },
      { path: '/b', backend: 'red', plugin },
    ];
    scene.cluster.apply(make.route('news', { plugins: [], rules, hosts }, { edit }));
  };
  scene.cluster.apply(make.plugin('keys', { edit: 101, flaw: 'local' }));
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'office');
  put(102, ['pay.test'], 'keys');
  const { node } = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  put(103, ['pay.test', 'cart.test'], 'office');
  await scene.pass(1000);
  const added = node.stored.config.routes.filter(({ expression }) => expression?.includes('cart.test'));
  expect(added.map(({ service }) => service ?? 'closed')).toEqual(['closed']);
});

it('a match is closed while the Secret of a guard that its edit adds cannot be read', async () => {
  const { scene, world } = start({ flavor: 'expressions', consumers: false });
  const { node } = world.addPod(0);
  const replica = world.addReplica();
  await scene.pass(3000);
  replica.link.spoil('down', 'Secret', 8000);
  scene.cluster.apply(
    make.route('pay', { plugins: ['office'], rules: [{ path: '/a', backend: 'blue' }] }, { edit: 101 }),
  );
  await scene.pass(5000);
  const own = node.stored.config.routes.filter(({ tags }) => tagged(tags, 'k8s-name:') === 'pay');
  expect(own.map(({ service }) => service ?? 'closed')).toEqual(['closed']);
  await scene.pass(20_000);
  expect(editIn(node.stored.config)).toBe(101);
});

it.each([
  ['broken', { flaw: 'local' }],
  ['made anew without its plugin', { deleted: true, plugins: ['office'] }],
] as const)('a version that a delta has replaced does not come back when the route is %s', async (_, next) => {
  const { scene, world } = start({ flavor: 'expressions', companions: 'all' });
  const put = (edit: number, { flaw, plugins = [] }: { flaw?: Flaw; plugins?: readonly string[] } = {}): void =>
    scene.cluster.apply(make.route('pay', { plugins, rules: [{ path: '/b', backend: 'blue' }] }, { edit, flaw }));
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'office');
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = 500;
  if ('deleted' in next) scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'pay');
  else put(101);
  await scene.pass(100);
  put(102, next);
  await scene.pass(10_000);
  const hasFirst = scene.transcript().flatMap((line) => (line.includes(' stores ') ? /pay@100 /.test(line) : []));
  expect(hasFirst.indexOf(false)).toBe(hasFirst.lastIndexOf(true) + 1);
  expect(editOn(pod)).toBe('deleted' in next ? 102 : 101);
});

it('a new leader whose watch is behind keeps the history that the last one saved, and so its rollback', async () => {
  const { scene, world, write } = start({ brake: true });
  const pod = world.addPod(0);
  const leader = world.addReplica();
  await scene.pass(200);
  const standby = world.addReplica();
  await scene.pass(200);
  standby.link.spoil('down', 'Secret', 5000);
  scene.cluster.cutWatches('Secret');
  await scene.pass(1000);
  write(101);
  await scene.pass(1500);
  rollBack(scene, true);
  await scene.pass(100);
  leader.stop();
  await scene.pass(10_000);
  expect([standby.brake.recording, editOn(pod)]).toEqual([true, 100]);
});

it.each(make.ROUTE_KINDS)("an %s that is made anew closes no match with its predecessor's age", async (kind) => {
  const { scene, world } = start({ flavor: 'traditional_compatible', companions: 'all' });
  const put = (name: string, edit: number, path: string, plugins: string[] = []): void =>
    scene.cluster.apply(
      make.route(name, { kind, plugins, rules: [{ path, backend: 'blue' }], hosts: ['cart.test'] }, { edit }),
    );
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'office');
  put('older', 101, '/a');
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(2000);
  put('rival', 102, '/b');
  await scene.pass(2000);
  scene.cluster.remove(kind, make.NAMESPACE, 'older');
  put('older', 103, '/b', ['office']);
  await scene.pass(1000);
  const probe = PROBES.find(({ host, path }) => host === 'cart.test' && path === '/b')!;
  const { by, backend } = sight(world.history, pod.node, pod.node.workers[0]!, probe);
  expect([editOn(pod, 'older'), by?.edit, backend]).toEqual([101, 102, 'blue']);
});
