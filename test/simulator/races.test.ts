// Races that the simulator found. They are scripted, since a seed means another run after any change to the core.
import { describe, expect, it, onTestFinished } from 'vitest';
import { PAUSED_ANNOTATION } from '../../src/model/brake.ts';
import { ORDERS_KEY } from '../../src/model/questions.ts';
import type { Config } from '../../src/sandbox/gateway/config/schemas.ts';
import { NO_CONFIG } from './kong/worker.ts';
import * as make from './manifests.ts';
import type { Flaw } from './manifests.ts';
import { programmedIn, tagged } from './oracle/history.ts';
import type { Pod } from './pod.ts';
import type { Replica } from './replica.ts';
import { Scene, TIMES, type Setup } from './scene.ts';
import { World } from './world.ts';

function start(setup: Partial<Setup> = {}) {
  const scene = new Scene(1, { mode: 'discovery', fallback: 'retain', vetLimit: 0, ...setup });
  const world = new World(scene);
  onTestFinished(() => {
    for (const replica of world.replicas) replica.kill();
    expect(scene.violation, scene.transcript().join('\n')).toBeUndefined();
  });
  const write = (edit: number, flaw?: Flaw): void =>
    scene.cluster.apply(make.route('pay', { plugins: [], rules: [{ path: '/a', backend: 'blue' }] }, { edit, flaw }));
  write(100);
  return { scene, world, write };
}

const editOn = ({ node }: Pod, name?: string): number => editIn(node.stored.config, name);

const heldBy = ({ brake }: Replica): string[] => brake.fleets.shared.reporter.holds().map(({ key }) => key);

function editIn(config: Config, name = 'pay'): number {
  const route = config.routes.find(({ tags }) => tagged(tags, 'k8s-name:') === name);
  return Number(tagged(route?.tags, 'edit-'));
}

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

it('a cure that comes during a hopeless post is pushed at once', async () => {
  const { scene, world, write } = start();
  write(101, 'unnamed');
  const pod = world.addPod(0);
  pod.node.nextPostDelayMs = 2000;
  world.addReplica();
  await scene.pass(1000);
  write(102);
  await scene.pass(5000);
  expect(editOn(pod)).toBe(102);
});

it('a node that waits its turn is not sent what the one before it refused', async () => {
  const { scene, world, write } = start({ oneAtATime: true, vetLimit: 16 });
  const pods = [world.addPod(0), world.addPod(0)];
  const replica = world.addReplica();
  await scene.pass(3000);
  write(101, 'named');
  await scene.pass(5000);
  expect(pods.map((pod) => editOn(pod))).toEqual([100, 100]);
  expect(replica.steps.filter(({ input }) => JSON.stringify(input).includes('"rejected"'))).toHaveLength(1);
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

it('a replica whose claim is answered after the renew deadline does not lead', async () => {
  const { scene, world } = start();
  world.addPod(0);
  const { link, steps } = world.addReplica();
  const create = link.port.create.bind(link.port);
  link.port.create = async (...call) => {
    const written = await create(...call);
    if (call[0] === 'Lease') await scene.clock.sleep(TIMES.renewDeadlineMs + 1);
    return written;
  };
  await scene.pass(TIMES.renewDeadlineMs + 100);
  expect(JSON.stringify(steps)).toContain('"holder":"lockstep-1"');
  expect(JSON.stringify(steps)).not.toContain('"leading":true');
});

it('a plugin is not blamed for a closed route that its cure opens', async () => {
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

it('a leader that has read a pod does not open its gate once the term is over', async () => {
  const { scene, world } = start({ gated: true });
  const pod = world.addPod(0);
  const { link } = world.addReplica();
  const get = link.port.get.bind(link.port);
  link.port.get = async (...call) => {
    const read = await get(...call);
    if (call[0].resource !== 'Pod' || !pod.node.stored.hash) return read;
    link.spoil('down', 'Lease', 60_000);
    await scene.clock.sleep(TIMES.renewDeadlineMs + 100);
    return read;
  };
  await scene.pass(10_000);
  expect([editOn(pod), pod.ready]).toEqual([100, false]);
});

it('a trial that passes after its hunt is over does not replace a newer revision', async () => {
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

it("a sidecar closes no innocent in search of a culprit that the leader's ledger has named meanwhile", async () => {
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

it('a culprit that one node names while another hunts is not sent again', async () => {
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

it('routes that a first push has parked are served, though an unnamed culprit comes before the next', async () => {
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

it('a trial does not send the broken version of a retained plugin as a specimen', async () => {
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

it('a new leader plans from what the node has now, not from what it had at the last probe', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const pod = world.addPod(0);
  const leader = world.addReplica();
  await scene.pass(1000);
  const { steps } = world.addReplica();
  await scene.pass(3000);
  const seen = steps.length;
  leader.stop();
  scene.cluster.apply(make.endpoints('blue', { edit: 101 }));
  await scene.pass(5000);
  const deeds = steps
    .slice(seen)
    .flatMap(({ commands }) =>
      commands.flatMap((one) =>
        one.type === 'request'
          ? one.request.type
          : one.type === 'note' && one.note.what === 'leadership'
            ? 'leads'
            : [],
      ),
    );
  const since = deeds.slice(deeds.indexOf('leads')).filter((deed) => deed === 'probe' || deed === 'post');
  expect([since.slice(0, 2), editOn(pod)]).toEqual([['probe', 'post'], 100]);
});

it('a node is not taken on to an old revision when a step toward it lands late', async () => {
  const { scene, world } = start({ flavor: 'expressions' });
  const put = (edit: number, path: string): void =>
    scene.cluster.apply(make.route('late', { plugins: ['keys'], rules: [{ path, backend: 'red' }] }, { edit }));
  const pod = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  pod.node.nextPostDelayMs = 20_000;
  put(101, '/b');
  await scene.pass(100);
  put(102, '/a/deep');
  await scene.pass(19_000);
  const since = scene.transcript().length;
  await scene.pass(10_000);
  const posts = scene
    .transcript()
    .slice(since)
    .join('\n')
    .match(/(?<= posts )\d+/g);
  expect([new Set(posts).size, editOn(pod, 'late')]).toEqual([1, 102]);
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

it('an edit that comes while another is being vetted waits for its own vetting', async () => {
  const { scene, world } = start({ vetLimit: 16 });
  const write = (edit: number): void =>
    scene.cluster.apply(make.route('pay', { plugins: ['keys'], rules: [{ path: '/a', backend: 'blue' }] }, { edit }));
  write(100);
  world.addPod(0);
  world.addReplica();
  for (let edit = 101; edit <= 130; edit++) {
    scene.cluster.apply(make.plugin('keys', { edit }));
    await scene.pass(3000);
    write(edit);
    await scene.pass(edit % 10);
    scene.cluster.apply(make.plugin('keys', { edit: edit + 100, flaw: 'named' }));
    await scene.pass(1000);
  }
  const count = (what: string) => scene.transcript().filter((line) => line.includes(what)).length;
  expect([count('held hold={"key":"KongPlugin/shop/keys"'), count('push-rejected')]).toEqual([30, 0]);
});

it('a node that was incompatible when it was new is believed once it serves', async () => {
  const { scene, world, write } = start({ brake: true });
  const first = world.addPod(0);
  const { steps } = world.addReplica();
  await scene.pass(3000);
  // While it is left alone, the first node keeps an earlier version, and the second is the only one to judge the next.
  const annotate = (annotations: object): void => {
    const pod = scene.cluster.read('Pod', make.BRAKE.namespace, first.node.name)!;
    scene.cluster.apply({ ...pod, metadata: { ...pod.metadata, annotations } });
  };
  annotate({ 'lockstep.internal/paused': 'debugging' });
  await scene.pass(100);
  write(101, 'named');
  await scene.pass(100);
  const second = world.addPod(0);
  await scene.pass(3000);
  const incompatible = () => steps.filter(({ commands }) => JSON.stringify(commands).includes('"incompatible"'));
  expect(incompatible()).toHaveLength(1);

  write(102);
  await scene.pass(3000);
  expect(editOn(second)).toBe(102);
  write(103, 'named');
  await scene.pass(3000);
  expect(incompatible()).toHaveLength(1);
  annotate({});
  await scene.pass(3000);
  expect(editOn(first)).toBe(102);
});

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

it('endpoints reach an upstream that only a step brought, once its route is deleted and edits are held', async () => {
  const { scene, world } = start({ flavor: 'expressions', gated: false, catchAll: true, vetLimit: 16 });
  const rules = [{ path: '/a', backend: 'red' }];
  scene.cluster.apply(make.route('cart', { plugins: ['office'], rules, hosts: [] }, { edit: 101 }));
  const pod = world.addPod(0);
  world.addReplica();
  const hasLoadedStep = () => scene.transcript().some((line) => / stores .*cart@101/.test(line));
  while (!hasLoadedStep()) await scene.pass(1);
  scene.cluster.apply(make.plugin(make.GLOBAL_PLUGIN, { edit: 102, flaw: 'named' }));
  await scene.pass(1000);
  scene.cluster.remove('HTTPRoute', make.NAMESPACE, 'cart');
  await scene.pass(3000);
  scene.cluster.apply(make.endpoints('red', { edit: 103 }));
  await scene.pass(3000);
  expect(pod.node.stored.config.targets.map(({ target }) => target).join()).toContain(make.addressOf('red', 103));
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

it('a node that comes back from a hang is not pushed to until a post that timed out has had time to land', async () => {
  const { scene, world, write } = start();
  const { node } = world.addPod(0);
  world.addReplica();
  await scene.pass(3000);
  node.hungUntil = scene.clock.now() + 2 * TIMES.postTimeoutMs;
  node.nextPostDelayMs = 2 * TIMES.postTimeoutMs + 1000;
  write(101);
  await scene.pass(100);
  write(102);
  await scene.pass(20_000);
  const stored = scene.transcript().flatMap((line) => / stores .*pay@(\d+)/.exec(line)?.[1] ?? []);
  expect([...new Set(stored)]).toEqual(['100', '101', '102']);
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

it('a node that drifts before we hear that its pod is Ready holds Programmed back', async () => {
  const { scene, world } = start({ gated: true, companions: 'all', flavor: 'expressions' });
  const [, { node }] = [world.addPod(0), world.addPod(0)];
  await scene.pass(10);
  const apply = scene.cluster.apply.bind(scene.cluster);
  scene.cluster.apply = (objects) =>
    apply([objects].flat().filter(({ kind, metadata }) => kind !== 'EndpointSlice' || metadata.name !== node.name));
  world.addReplica();
  await scene.pass(3000);
  node.store({ config: { ...NO_CONFIG }, hash: 'foreign' });
  node.nextPostDelayMs = TIMES.postTimeoutMs;
  await scene.pass(TIMES.probeIntervalMs + 100);
  apply(make.route('news', { plugins: [], rules: [{ path: '/b', backend: 'red' }] }, { edit: 101 }));
  const programmed = () => programmedIn(scene.cluster.read('HTTPRoute', make.NAMESPACE, 'news'));
  await scene.pass(300);
  expect(programmed()).toBeUndefined();
  await scene.pass(20_000);
  expect(programmed()).toBe(1);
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
