import { expect, it } from 'vitest';
import * as make from '../manifests.ts';
import type { Flaw } from '../manifests.ts';
import { TIMES } from '../scene.ts';
import { editIn, editOn, start } from './start.ts';

it('a trial that passes after its search is over does not replace a newer revision', async () => {
  const { scene, world, write } = start();
  const pod = world.addPod(0);
  const replica = world.addReplica();
  await scene.pass(3000);
  const watch = replica.onStep;
  replica.onStep = (step) => {
    watch(step);
    const said = JSON.stringify(step.commands);
    if (said.includes('"push-rejected"')) scene.cluster.apply(make.endpoints('blue', { edit: 102 }));
    if (!said.includes('"bisecting"')) return;
    // The trial is under way when the term ends, and the cure comes meanwhile.
    pod.node.nextPostDelayMs = TIMES.postTimeoutMs - 200;
    scene.clock.after(100, () => write(103));
  };
  replica.link.spoil('down', 'Lease', TIMES.renewDeadlineMs + 2000);
  await scene.pass(2000);
  write(101, 'unnamed');
  await scene.pass(15_000);
  expect(editOn(pod)).toBe(103);
});

it('a trial does not take back a newer revision that another node has accepted', async () => {
  const { scene, world, write } = start();
  const hunter = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  // While one post is held up, the culprit and two innocents merge into one revision.
  hunter.node.nextPostDelayMs = 200;
  write(99);
  await scene.pass(50);
  hunter.node.nextPostDelayMs = 300;
  write(101, 'unnamed');
  const spec = { plugins: [], rules: [{ path: '/b', backend: 'red' }] };
  scene.cluster.apply(['cart', 'search'].map((name) => make.route(name, spec, { edit: 101 })));
  await scene.pass(650);
  // The cure comes before the refusal does, and a new pod takes it while the first trial is on its way.
  write(103);
  await scene.pass(370);
  hunter.node.nextPostDelayMs = 2500;
  const { node } = world.addPod(0);
  await scene.pass(1000);
  scene.cluster.apply(make.endpoints('blue', { edit: 104 }));
  await scene.pass(10_000);
  expect(node.earlier.map(({ config }) => editIn(config))).toEqual([103, 103]);
  expect(editOn(hunter)).toBe(103);
});

it('a trial does not send the broken version of a retained plugin on a validation route', async () => {
  const { scene, world } = start();
  const put = (name: string, plugins: string[], edit: number, flaw?: Flaw): void =>
    scene.cluster.apply(make.route(name, { plugins, rules: [{ path: '/a', backend: 'blue' }] }, { edit, flaw }));
  for (const name of ['cart', 'search']) scene.cluster.remove('HTTPRoute', make.NAMESPACE, name);
  put('pay', ['quota'], 101);
  const pod = world.addPod(0);
  const { steps } = world.addReplica();
  await scene.pass(3000);
  scene.cluster.apply(make.plugin('quota', { edit: 102, flaw: 'named' }));
  await scene.pass(2000);
  // While one post is held up, the plugin passes from one route to another in a single revision.
  pod.node.nextPostDelayMs = 300;
  put('pay', ['quota'], 103);
  await scene.pass(100);
  put('search', ['quota'], 104, 'unnamed');
  await scene.pass(50);
  put('pay', [], 105);
  await scene.pass(10_000);
  expect(JSON.stringify(steps)).toContain('"bisecting"');
  expect(steps.filter(({ input }) => /"verdict":"rejected".*misspelt/.test(JSON.stringify(input)))).toHaveLength(1);
  expect(editOn(pod)).toBe(105);
});

it('a trial does not apply a deletion without the global guard that came before it', async () => {
  const { scene, world, write } = start({ flavor: 'traditional' });
  scene.cluster.apply(
    make.route(
      'cart',
      { plugins: ['keys'], rules: [{ path: '/a/deep', backend: 'red' }], hosts: ['pay.test'] },
      { edit: 100 },
    ),
  );
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = 1000;
  write(101, 'unnamed');
  await scene.pass(100);
  scene.cluster.apply(make.plugin(make.GLOBAL_PLUGIN, { edit: 102 }));
  await scene.pass(100);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'cart');
  await scene.pass(10_000);
  expect([editOn(pod), editOn(pod, 'cart')]).toEqual([100, NaN]);
});

it.each(['HTTPRoute', 'Ingress'] as const)(
  'a trial does not give the requests of a deleted route to a match that an edit of an %s removes',
  async (kind) => {
    const { scene, world, write } = start({ flavor: 'expressions' });
    const put = (name: string, edit: number, path: string, plugins: string[]): void =>
      scene.cluster.apply(
        make.route(name, { kind, plugins, rules: [{ path, backend: 'blue' }], hosts: ['cart.test'] }, { edit }),
      );
    put('cart', 100, '/a/deep', ['office']);
    put('shelf', 100, '/a', []);
    const pod = world.addPod(0);
    world.addReplica();
    await scene.pass(3000);
    pod.node.nextPostDelayMs = 500;
    write(101, 'unnamed');
    await scene.pass(100);
    put('shelf', 102, '/b', []);
    await scene.pass(100);
    scene.cluster.remove(kind, make.NAMESPACE, 'cart');
    await scene.pass(10_000);
    const stored = scene.transcript().filter((line) => line.includes(' stores '));
    expect(stored.filter((line) => line.includes('shelf@100') && !line.includes('cart@100'))).toEqual([]);
    expect([editOn(pod), editOn(pod, 'shelf'), editOn(pod, 'cart')]).toEqual([100, 102, NaN]);
  },
);

it('a route is not Programmed on the strength of a trial that closes it', async () => {
  const { scene, world, write } = start({ oneAtATime: true, flavor: 'traditional' });
  const put = (edit: number, plugins: string[]): void =>
    scene.cluster.apply(make.route('cart', { plugins, rules: [{ path: '/a', backend: 'red' }] }, { edit }));
  const pods = [world.addPod(0), world.addPod(0)];
  world.addReplica();
  await scene.pass(3000);
  // One node takes the route. Before the other's turn, it asks for another guard, and a search begins.
  put(101, ['office']);
  while (!pods.some((pod) => editOn(pod, 'cart') === 101)) await scene.pass(1);
  put(102, ['keys']);
  write(103, 'unnamed');
  await scene.pass(20_000);
  expect(pods.map((pod) => editOn(pod, 'cart'))).toEqual([102, 102]);
});

it('a trial leaves serving the rules of a route that was closed in part', async () => {
  const { scene, world, write } = start({ flavor: 'traditional' });
  const rules = [
    { path: '/a', backend: 'red' },
    { path: '/b', backend: 'red', plugin: 'keys' },
  ];
  scene.cluster.apply([
    make.plugin('keys', { edit: 100, flaw: 'local' }),
    make.route('cart', { plugins: [], rules }, { edit: 100 }),
  ]);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  scene.cluster.apply(make.plugin('keys', { edit: 101 }));
  // With these before it, the first trial leaves the route out.
  for (const name of ['a', 'b', 'c'])
    scene.cluster.apply(make.route(name, { plugins: [], rules: rules.slice(0, 1) }, { edit: 102 }));
  write(102, 'unnamed');
  await scene.pass(10_000);
  const stored = scene.transcript().filter((line) => line.includes(' stores '));
  expect(stored.length).toBeGreaterThan(2);
  expect(stored.filter((line) => !line.includes('cart.test ~/a$ /a/ > red'))).toEqual([]);
  expect(editOn(pod)).toBe(100);
});

it('a trial does not give the requests of a deleted route to an edited one whose Service waits for a guard', async () => {
  const { scene, world, write } = start({ flavor: 'expressions' });
  const put = (name: string, edit: number, path: string, backend: string, plugins: string[] = []): void =>
    scene.cluster.apply(make.route(name, { plugins, rules: [{ path, backend }], hosts: ['cart.test'] }, { edit }));
  put('cart', 100, '/a/deep', 'red', ['office']);
  put('shelf', 100, '/a', 'green');
  scene.cluster.remove('KongPlugin', make.NAMESPACE, make.SERVICE_GUARD);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = 500;
  write(101, 'unnamed');
  await scene.pass(100);
  scene.cluster.apply(make.service('green', [make.SERVICE_GUARD], { edit: 102 }));
  put('shelf', 103, '/a', 'green');
  await scene.pass(100);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'cart');
  await scene.pass(10_000);
  const stored = scene.transcript().filter((line) => line.includes(' stores '));
  expect(stored.filter((line) => line.includes('> green') && !line.includes('cart@100'))).toEqual([]);
  expect(editOn(pod, 'cart')).toBeNaN();
});

it('a match that a trial closes is not added before the route that keeps it off a sound one', async () => {
  const { scene, world } = start({ flavor: 'traditional_compatible' });
  const put = (name: string, edit: number, rules: make.Rule[], flaw?: Flaw): void =>
    scene.cluster.apply(make.route(name, { plugins: ['keys'], rules, hosts: [] }, { edit, flaw }));
  const sound = { path: '/b', backend: 'red' };
  put('search', 100, [sound]);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  put('search', 101, [{ path: '/', backend: 'red', narrowing: 'method' }, sound]);
  put('news', 102, [{ path: '/a/deep', backend: 'green' }], 'unnamed');
  await scene.pass(10_000);
  expect(editOn(pod, 'search')).toBe(101);
});

it.each([
  ['serves a route whose Service waits for a guard', false],
  ['closes only the rules of an edited route that wait for a guard, when another route goes', true],
])('a trial %s', async (_, anotherGoes) => {
  const { scene, world, write } = start({ flavor: 'traditional' });
  const put = (name: string, edit: number, rules: make.Rule[]): void =>
    scene.cluster.apply(make.route(name, { plugins: ['keys'], rules, hosts: ['cart.test'] }, { edit }));
  const rules = [
    { path: '/a', backend: 'green' },
    { path: '/b', backend: 'red' },
  ];
  put('cart', 100, rules);
  put('news', 100, [{ path: '/a/deep', backend: 'red' }]);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = 500;
  write(101, 'unnamed');
  await scene.pass(100);
  scene.cluster.apply(make.service('red', [make.SERVICE_GUARD], { edit: 102 }));
  put('cart', 103, rules);
  if (anotherGoes) scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'news');
  await scene.pass(10_000);
  const stored = scene.transcript().filter((line) => line.includes(' stores '));
  expect(stored.filter((line) => !line.includes('> green'))).toEqual([]);
  expect(stored.some((line) => /(cart|news)@\d+[^;]*closed/.test(line))).toBe(anotherGoes);
  expect([editOn(pod), editOn(pod, 'cart')]).toEqual([100, 103]);
});

it('a culprit is retained, though an earlier trial had no use for one of its plugins', async () => {
  const { scene, world } = start({ flavor: 'traditional' });
  const put = (name: string, edit: number, rules: make.Rule[], flaw?: Flaw): void =>
    scene.cluster.apply(make.route(name, { plugins: [], rules, hosts: ['cart.test'] }, { edit, flaw }));
  const [stays, goes] = [
    { path: '/b', backend: 'green' },
    { path: '/a', backend: 'red', plugin: 'office' },
  ];
  for (const name of ['cart', 'news', 'search']) scene.cluster.remove('HTTPRoute', make.NAMESPACE, name);
  put('shelf', 100, [stays, goes]);
  put('gone', 100, [{ path: '/a/deep', backend: 'blue', plugin: 'keys' }]);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  // While this post is held up, the edits merge into one revision.
  pod.node.nextPostDelayMs = 500;
  scene.cluster.apply(make.endpoints('blue', { edit: 101 }));
  await scene.pass(50);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'gone');
  for (const name of ['a', 'b', 'c'])
    scene.cluster.apply(make.route(name, { plugins: [], rules: [stays] }, { edit: 102 }));
  put('shelf', 103, [stays], 'unnamed');
  await scene.pass(15_000);
  expect(editOn(pod, 'shelf')).toBe(100);
});
