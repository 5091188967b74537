import { PAUSED_ANNOTATION, pausedBecause } from '../../src/model/brake.ts';
import type { Resource } from '../../src/model/kinds.ts';
import { ROUTER_FLAVORS } from '../../src/sandbox/gateway/options.ts';
import { TROUBLES } from './api-link.ts';
import type { Load } from './kong/node.ts';
import { NO_CONFIG } from './kong/worker.ts';
import { BRAKE } from './manifests.ts';
import type { Pod } from './pod.ts';
import type { Replica } from './replica.ts';
import { TIMES, type Scene } from './scene.ts';
import type { World } from './world.ts';

/** Does one thing to the world. A fault says how long its trouble lasts. */
type Move = (world: World) => number | void;

const MOST_PODS = 3;
const WATCHED: readonly Resource[] = [
  'HTTPRoute',
  'Ingress',
  'KongPlugin',
  'KongClusterPlugin',
  'Secret',
  'EndpointSlice',
];
const SPOILT: readonly (Resource | undefined)[] = [
  undefined,
  undefined,
  'Lease',
  'Lease',
  'Pod',
  'ConfigMap',
  ...WATCHED,
];

function onPod(what: string, act: (pod: Pod, world: World) => number | void): Move {
  return (world) => {
    const pod = world.scene.dice.pick(world.pods);
    if (!pod) return 0;
    world.scene.tell(pod.node.name, what);
    return act(pod, world);
  };
}

function spoilApi({ scene }: World, replica: Replica | undefined): number {
  const { dice, cluster } = scene;
  if (!replica) return 0;
  const [trouble, only, ms] = [dice.pick(TROUBLES), dice.pick(SPOILT), dice.between(300, 7000)];
  scene.tell(replica.name, `has API trouble for ${ms} ms: ${trouble}, for ${only ?? 'every kind'}`);
  replica.link.spoil(trouble, only, ms);
  if (trouble === 'down') cluster.cutWatches(only);
  return ms;
}

/** Some replicas start into trouble, so that they have only part of the picture for a while. */
export function startReplica(world: World, beside?: Pod['node']): number {
  const replica = world.addReplica(beside);
  return world.scene.dice.chance(0.25) ? spoilApi(world, replica) : 0;
}

function replaceReplica(how: 'kill' | 'stop'): Move {
  return (world) => {
    const { scene } = world;
    const replica = scene.dice.pick(world.replicas);
    if (!replica) return 0;
    scene.tell(replica.name, how === 'kill' ? 'crashes' : 'is told to stop');
    replica[how]();
    const ms = scene.dice.between(10, 1500);
    scene.clock.after(ms, () => startReplica(world, replica.sidecarOf));
    return ms;
  };
}

const addPod: Move = (world) => {
  const { dice, setup } = world.scene;
  if (setup.mode === 'sidecar' || world.pods.length >= MOST_PODS) return;
  if (dice.chance(0.15)) world.flavor = dice.pick(ROUTER_FLAVORS);
  world.addPod(dice.between(0, 600));
};

const deletePod: Move = (world) => {
  if (world.scene.setup.mode === 'sidecar') return 0;
  return onPod('is deleted', (pod, { scene }) => {
    pod.terminate();
    scene.clock.after(scene.dice.between(0, 1500), () => pod.remove());
    if (world.pods.length === 0 || scene.dice.chance(0.5)) addPod(world);
  })(world);
};

const restartNode = onPod('restarts, empty', (pod, { scene }) => {
  const ms = scene.dice.between(10, 1000);
  pod.node.stop();
  scene.clock.after(ms, () => pod.terminating || pod.node.running || pod.node.start());
  return ms;
});

const hangNode = onPod('hangs', ({ node }, { scene }) => {
  const ms = scene.dice.between(300, 2 * TIMES.postTimeoutMs);
  node.hungUntil = scene.clock.now() + ms;
  return ms;
});

const delayPost = onPod('will get its next post late', ({ node }, { scene }) => {
  node.nextPostDelayMs = scene.dice.between(500, 4 * TIMES.postTimeoutMs);
});

const driftNode = onPod('drifts', ({ node }, { scene }) => {
  const { config, hash, basis }: Load = scene.dice.pick([
    ...node.earlier,
    { config: { ...NO_CONFIG }, hash: 'foreign' },
  ]);
  if (node.running && hash !== node.stored.hash) node.store({ config, hash, basis });
});

const cutWatches: Move = ({ scene }) => {
  const { dice, cluster } = scene;
  const [only, expired] = [dice.pick([undefined, ...WATCHED]), dice.chance(0.5)];
  scene.tell('api', `cuts the watches on ${only ?? 'every kind'}${expired ? ', and forgets its history' : ''}`);
  cluster.cutWatches(only);
  if (expired) scene.clock.after(dice.between(0, 200), () => cluster.forgetHistory());
};

/** Annotates an object as paused, for a while. */
function pauseFor(scene: Scene, kind: 'ConfigMap' | 'Pod', name: string): number {
  const { clock, cluster, dice } = scene;
  const annotate = (annotations: object): void => {
    const object = cluster.read(kind, BRAKE.namespace, name);
    if (object) cluster.apply({ ...object, metadata: { ...object.metadata, annotations } });
    scene.tell('operator', `annotates ${kind} ${name} with ${JSON.stringify(annotations)}`);
  };
  const ms = dice.between(100, 6000);
  annotate({ [PAUSED_ANNOTATION]: `since ${clock.now()}` });
  clock.after(ms, () => annotate({}));
  return ms;
}

const pause: Move = ({ scene }) => {
  const { cluster } = scene;
  const brake = cluster.read('ConfigMap', BRAKE.namespace, BRAKE.name);
  if (pausedBecause(brake?.metadata['annotations'])) return 0;
  cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: BRAKE });
  return pauseFor(scene, 'ConfigMap', BRAKE.name);
};

const pausePod = onPod('is to be left alone', ({ node }, { scene }) => pauseFor(scene, 'Pod', node.name));

type Weighted = readonly [weight: number, move: Move];

/** Each needs the part of the set-up that it is named for. */
const SPECIAL_MOVES: Readonly<Record<'brake' | 'consumers' | 'tls', readonly Weighted[]>> = {
  brake: [
    [4, pause],
    [6, ({ operator }) => operator.pause()],
    [8, ({ operator }) => operator.rollBack()],
    [2, ({ operator }) => operator.resumeSome()],
    [3, pausePod],
  ],
  consumers: [
    [5, ({ tenants }) => tenants.editConsumer()],
    [9, ({ tenants }) => tenants.editStranger()],
  ],
  tls: [[2, ({ tenants }) => tenants.renewCertificate()]],
};

const MOVES: readonly Weighted[] = [
  [9, ({ routes }) => routes.edit(false)],
  [3, ({ routes }) => routes.edit(true)],
  [1, ({ routes }) => routes.delete()],
  [3, ({ routes }) => routes.rename()],
  [3, ({ routes }) => routes.split()],
  [2, ({ routes }) => routes.merge()],
  [3, ({ routes }) => routes.applyTogether()],
  [1, ({ routes }) => routes.deleteTogether()],
  [1, ({ routes }) => routes.moveGuardToService()],
  [1, ({ tenants }) => tenants.editService()],
  [2, ({ tenants }) => tenants.editPlugin(false)],
  [3, ({ tenants }) => tenants.editPlugin(true)],
  [1, ({ tenants }) => tenants.deletePlugin()],
  [1, ({ tenants, scene }) => tenants.editSecret(scene.dice.chance(0.6))],
  [1, ({ tenants }) => tenants.deleteSecret()],
  [3, ({ tenants }) => tenants.moveEndpoints()],
  [2, ({ tenants }) => void tenants.mend(1)],
  [2, addPod],
  [2, deletePod],
  [2, restartNode],
  [1, hangNode],
  [1, delayPost],
  [2, driftNode],
  [2, cutWatches],
  [4, (world) => spoilApi(world, world.scene.dice.pick(world.replicas))],
  [1, replaceReplica('kill')],
  [2, replaceReplica('stop')],
];

/** The moves of one run. Leaving out a different third each time lets the rest meet more often. */
export function repertoire({ scene }: World): Move[] {
  const chosen = MOVES.filter((_, i) => i === 0 || scene.dice.chance(2 / 3));
  const special = (['brake', 'consumers', 'tls'] as const).flatMap((part) =>
    scene.setup[part] ? SPECIAL_MOVES[part] : [],
  );
  return [...chosen, ...special].flatMap(([weight, move]) => Array.from({ length: weight }, () => move));
}
