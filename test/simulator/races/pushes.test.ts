import { expect, it } from 'vitest';
import { NO_CONFIG } from '../kong/worker.ts';
import * as make from '../manifests.ts';
import { programmedIn } from '../oracle/history.ts';
import { TIMES } from '../scene.ts';
import { editOn, start } from './start.ts';

it('a fix that comes during a post that will be refused is pushed at once', async () => {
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
