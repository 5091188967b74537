import { describe, expect, it } from 'vitest';
import type { Config } from '../../../src/sandbox/gateway/config/schemas.ts';
import { NO_CONFIG } from '../kong/worker.ts';
import * as make from '../manifests.ts';
import type { Flaw } from '../manifests.ts';
import { tagged } from '../oracle/history.ts';
import type { Pod } from '../pod.ts';
import { TIMES } from '../scene.ts';
import { editOn, heldBy, start } from './start.ts';

it('a plugin is not blamed for a closed route that its fix opens', async () => {
  const { scene, world } = start();
  const rules = [
    { path: '/a', backend: 'red' },
    { path: '/b', backend: 'red', plugin: 'quota' },
  ];
  const plugins = (edit: number, flaw?: Flaw) => ['keys', 'quota'].map((name) => make.plugin(name, { edit, flaw }));
  scene.cluster.apply([
    ...plugins(101, 'local'),
    make.route('pay', { plugins: ['keys'], rules }, { edit: 102, flaw: 'unnamed' }),
  ]);
  world.addPod(0);
  const { steps } = world.addReplica();
  await scene.pass(3000);
  scene.cluster.apply(plugins(103));
  await scene.pass(10_000);
  const holds = steps.flatMap(({ commands }) =>
    commands.flatMap((one) => (one.type === 'note' && one.note.what === 'held' ? one.note.hold : [])),
  );
  const blamed = holds.flatMap(({ faults }) =>
    faults.filter(({ kind }) => kind === 'rejected').map(({ culprit }) => culprit),
  );
  expect(new Set(blamed)).toEqual(new Set(['HTTPRoute/shop/pay']));
});

it("a sidecar does not repost what the leader's ledger has explained meanwhile", async () => {
  const { scene, world, write } = start({ mode: 'sidecar' });
  const pods = [world.addPod(0), world.addPod(0)];
  for (const { node } of pods) {
    world.addReplica(node);
    await scene.pass(2000);
  }
  pods[1]!.node.nextPostDelayMs = 1500;
  write(101, 'named');
  await scene.pass(5000);
  expect(pods.map((pod) => editOn(pod))).toEqual([100, 100]);
});

it('a culprit is found though a staged push has brought the Service that only it uses', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  for (const name of ['cart', 'search']) scene.cluster.remove('HTTPRoute', make.NAMESPACE, name);
  const pod = world.addPod(0);
  const { steps } = world.addReplica();
  await scene.pass(3000);
  const rules = [{ path: '/a', backend: 'green' }];
  scene.cluster.apply(make.route('pay', { plugins: [], rules }, { edit: 101, flaw: 'unnamed' }));
  await scene.pass(5000);
  expect(editOn(pod)).toBe(100);
  expect(JSON.stringify(steps).match(/"what":"bisecting"/g)).toHaveLength(1);
});

it("a sidecar closes no valid route in search of a culprit that the leader's ledger has named meanwhile", async () => {
  const { scene, world, write } = start({ mode: 'sidecar' });
  const pods = [world.addPod(0), world.addPod(0)];
  const replicas = [];
  for (const { node } of pods) {
    replicas.push(world.addReplica(node));
    await scene.pass(2000);
  }
  const { node } = pods[1]!;
  const terminated: unknown[] = [];
  const { onChange } = node;
  node.onChange = (replaced) => {
    onChange(replaced);
    terminated.push(...node.stored.config.plugins.filter(({ name }) => name === 'request-termination'));
  };
  // While one post is held up, the next two edits merge into one revision.
  node.nextPostDelayMs = 200;
  write(101);
  await scene.pass(150);
  // The leader finds the culprit while the sidecar's post of that revision is on its way.
  pods[0]!.node.nextPostDelayMs = 1500;
  node.nextPostDelayMs = 2500;
  write(102, 'unnamed');
  scene.cluster.apply(make.route('search', { plugins: [], rules: [{ path: '/a', backend: 'blue' }] }, { edit: 103 }));
  await scene.pass(8000);
  expect(JSON.stringify(replicas[1]!.steps)).toContain('"bisecting","fleet":"default","suspects":2');
  expect([editOn(pods[1]!), editOn(pods[1]!, 'search')]).toEqual([101, 103]);
  expect(terminated.filter((plugin) => JSON.stringify(plugin).includes('search'))).toEqual([]);
});

it('a culprit that one node names while another searches is not sent again', async () => {
  const { scene, world, write } = start();
  const [hunter, other] = [world.addPod(0), world.addPod(0)];
  const { steps } = world.addReplica();
  await scene.pass(3000);
  // The hunt waits on a slow node, and the other is late enough to be sent both faults.
  other.node.nextPostDelayMs = 600;
  scene.cluster.apply(make.endpoints('blue', { edit: 101 }));
  await scene.pass(400);
  hunter.node.nextPostDelayMs = 100;
  write(102, 'unnamed');
  await scene.pass(50);
  hunter.node.nextPostDelayMs = 2000;
  const rules = [{ path: '/a', backend: 'blue' }];
  scene.cluster.apply(make.route('cart', { plugins: [], rules }, { edit: 103, flaw: 'named' }));
  await scene.pass(15_000);
  expect(JSON.stringify(steps)).toContain('not to my liking');
  expect([editOn(hunter), editOn(other)]).toEqual([100, 100]);
});

it('routes that a first push has held back are served, though an unnamed culprit comes before the next', async () => {
  const { scene, world, write } = start({ flavor: 'expressions', gated: false });
  const pod = world.addPod(0);
  const { onChange } = pod.node;
  pod.node.onChange = (replaced) => {
    onChange(replaced);
    if (replaced && !replaced.hash) write(101, 'unnamed');
  };
  world.addReplica();
  await scene.pass(10_000);
  const isParked = ({ services }: Config): boolean => services.some(({ enabled }) => enabled === false);
  expect([isParked(pod.node.earlier[0]!.config), isParked(pod.node.stored.config), editOn(pod)]).toEqual([
    true,
    false,
    100,
  ]);
});

describe('a culprit that an older route hid is the one blamed', () => {
  const onPay = (name: string, paths: string[], edit: number, flaw?: Flaw) => {
    const rules = paths.map((path) => ({ path, backend: 'blue' }));
    return make.route(name, { hosts: ['pay.test'], plugins: flaw ? ['keys'] : [], rules }, { edit, flaw });
  };

  it.each([
    ['when it came with the edit that uncovers it', 0],
    ['when it came earlier', 3000],
  ])('%s', async (_, gapMs) => {
    const { scene, world } = start({ flavor: 'traditional_compatible' });
    scene.cluster.apply(onPay('pay', ['/a', '/b'], 101));
    const pod = world.addPod(0);
    const { steps } = world.addReplica();
    await scene.pass(3000);
    // While this post is held up, edits without a gap merge into one revision.
    pod.node.nextPostDelayMs = 500;
    scene.cluster.apply(make.endpoints('blue', { edit: 102 }));
    await scene.pass(50);
    scene.cluster.apply(onPay('admin', ['/b'], 103, 'unnamed'));
    await scene.pass(gapMs);
    scene.cluster.apply(onPay('pay', ['/a'], 104));
    await scene.pass(10_000);
    const holds = steps.flatMap(({ commands }) =>
      commands.flatMap((one) => (one.type === 'note' && one.note.what === 'held' ? one.note.hold.key : [])),
    );
    expect([holds, editOn(pod)]).toEqual([['HTTPRoute/shop/admin'], 104]);
  });
});

it('a plugin that was blamed for a rule that an older route hid is released when the rule is mended', async () => {
  const { scene, world } = start({ flavor: 'traditional' });
  const put = (name: string, edit: number, paths: string[], plugins: string[], flaw?: Flaw): void => {
    const rules = paths.map((path) => ({ path, backend: path === '/a' ? 'red' : 'blue' }));
    scene.cluster.apply(make.route(name, { kind: 'Ingress', hosts: ['cart.test'], plugins, rules }, { edit, flaw }));
  };
  put('cart', 100, ['/a'], []);
  world.addPod(0);
  const replica = world.addReplica();
  await scene.pass(3000);
  scene.cluster.apply(make.plugin('badge', { edit: 101, flaw: 'named' }));
  scene.cluster.apply(make.service('blue', ['badge'], { edit: 101 }));
  put('shelf', 101, ['/a', '/b'], ['quota'], 'unnamed');
  await scene.pass(5000);
  scene.cluster.remove('Ingress', make.NAMESPACE, 'cart');
  await scene.pass(10_000);
  expect(heldBy(replica)).toContain('KongPlugin/shop/quota');
  put('shelf', 103, ['/a', '/b'], ['quota']);
  await scene.pass(10_000);
  expect(heldBy(replica)).not.toContain('KongPlugin/shop/quota');
});

it('endpoints reach the other nodes while the one that searches for a culprit is stalled', async () => {
  const { scene, world, write } = start();
  const pods = [world.addPod(0), world.addPod(0)];
  const replica = world.addReplica();
  await scene.pass(3000);
  const watch = replica.onStep;
  let stalled: Pod | undefined;
  replica.onStep = (step) => {
    watch(step);
    const repost = step.commands.find(
      (one) => one.type === 'request' && 'flatten' in one.request && !one.request.flatten,
    );
    stalled ??= pods.find(({ node }) => repost && JSON.stringify(repost).includes(node.url));
    if (stalled) stalled.node.nextPostDelayMs = TIMES.postTimeoutMs - 200;
  };
  write(101, 'unnamed');
  await scene.pass(1500);
  const other = pods.find((pod) => pod !== stalled)!;
  const targets = () => JSON.stringify(other.node.stored.config.targets);
  const before = targets();
  scene.cluster.apply(make.endpoints('blue', { edit: 102 }));
  await scene.pass(1000);
  expect(stalled).toBeDefined();
  expect(JSON.stringify(replica.steps)).not.toContain('"what":"held"');
  expect([targets() === before, editOn(other)]).toEqual([false, 100]);
});

it("an incompatible node with an outsider's configuration does not keep an empty fleet from finding the culprit", async () => {
  const { scene, world, write } = start({ gated: false });
  const first = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  first.node.hungUntil = scene.clock.now() + 2500;
  write(101, 'unnamed');
  const second = world.addPod(0);
  await scene.pass(1500);
  second.node.store({ config: { ...NO_CONFIG }, hash: 'foreign', basis: undefined });
  first.node.stop();
  first.node.start();
  await scene.pass(40_000);
  expect([editOn(first), editOn(second)]).toEqual([100, 100]);
});

it('a culprit that one flavor hides behind an older route is closed, and not dropped', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (name: string, edit: number, path: string, flaw?: Flaw): void =>
    scene.cluster.apply(
      make.route(name, { plugins: [], rules: [{ path, backend: 'red' }], hosts: ['cart.test'] }, { edit, flaw }),
    );
  put('cart', 100, '/a');
  const pod = world.addPod(0);
  world.flavor = 'traditional';
  world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  put('shelf', 101, '/a', 'unnamed');
  await scene.pass(5000);
  put('cart', 102, '/b');
  await scene.pass(5000);
  const shelf = pod.node.stored.config.routes.filter(({ tags }) => tagged(tags, 'k8s-name:') === 'shelf');
  expect(shelf.map(({ service }) => !!service)).toEqual([false]);
});

it("a plugin that one flavor's plan lacks is not blamed for the route that names it", async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (edit: number, rules: make.Rule[], flaw?: Flaw): void =>
    scene.cluster.apply(make.route('cart', { plugins: ['office'], rules }, { edit, flaw }));
  // The traditional router has no queries, so there the guarded rule is closed.
  put(100, [{ path: '/b', backend: 'red', narrowing: 'query' }]);
  world.addPod(0);
  const replica = world.addReplica();
  await scene.pass(2000);
  world.flavor = 'traditional';
  world.addPod(0);
  await scene.pass(3000);
  put(101, [{ path: '/a', backend: 'red' }], 'unnamed');
  await scene.pass(10_000);
  expect(heldBy(replica)).toEqual(['HTTPRoute/shop/cart']);
});

it('the culprit is found though a node whose flavor hides it takes the revision during the search', async () => {
  const { scene, world } = start({ flavor: 'traditional' });
  const put = (name: string, edit: number, flaw?: Flaw): void =>
    scene.cluster.apply(
      make.route(name, { plugins: [], rules: [{ path: '/a', backend: 'red' }], hosts: ['cart.test'] }, { edit, flaw }),
    );
  put('cart', 100);
  const hiding = world.addPod(0);
  world.flavor = 'expressions';
  world.addPod(0);
  const replica = world.addReplica();
  await scene.pass(3000);
  hiding.node.nextPostDelayMs = 700;
  for (const name of ['a', 'b', 'c'])
    scene.cluster.apply(make.route(name, { plugins: [], rules: [{ path: '/a', backend: 'red' }] }, { edit: 101 }));
  put('shelf', 102, 'unnamed');
  await scene.pass(10_000);
  expect(heldBy(replica)).toEqual(['HTTPRoute/shop/shelf']);
});

it('a culprit that waits for a deleted plugin during its trial is not cleared by it', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const rules = [
    { path: '/a', backend: 'blue' },
    { path: '/b', backend: 'blue', plugin: 'keys' },
  ];
  const put = (name: string, edit: number, flaw?: Flaw): void =>
    scene.cluster.apply(
      make.route(name, { plugins: [], rules: name === 'news' ? rules : [rules[0]!] }, { edit, flaw }),
    );
  for (const name of ['cart', 'news', 'search']) put(name, 100);
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  scene.cluster.remove('KongPlugin', make.NAMESPACE, 'keys');
  // The plugin's settle time ends during the post, and the route's between two trials.
  await scene.pass(TIMES.settleMs - 200);
  pod.node.nextPostDelayMs = TIMES.settleMs - 100;
  for (const name of ['cart', 'news', 'search']) put(name, 101, name === 'news' ? 'unnamed' : undefined);
  await scene.pass(20_000);
  expect([editOn(pod, 'cart'), editOn(pod, 'search')]).toEqual([101, 101]);
});
