import { repertoire, startReplica } from './moves.ts';
import type { Version } from './oracle/history.ts';
import { Outcome } from './oracle/outcome.ts';
import { ADMIN_SERVICE, type Pod } from './pod.ts';
import type { Replica } from './replica.ts';
import { differenceOnReplay, freshHash } from './rerun.ts';
import { Scene, TIMES, type Setup, type Violation } from './scene.ts';
import { World } from './world.ts';

export interface Run {
  readonly seed: number;
  readonly setup: Setup;
  readonly violation: Violation | undefined;
  readonly replicas: readonly Replica[];
  transcript(): string[];
}

const PAUSES_MS = [0, 0, 5, 30, 100, 300, 800, 2000];
/** Longer than the rarest retry, which is the one after a refusal that blamed nobody. */
const LONG_MS = 100_000;
const SILENCE_MS = TIMES.probeIntervalMs + 600;
const LOOK_MS = 650;
const REPLAYED_ONE_IN = 10;
const LONG_SILENCE_ONE_IN = 50;

async function playHavoc(world: World, length: number): Promise<void> {
  const { scene } = world;
  const { dice, clock, setup } = scene;
  const sidecar = setup.mode === 'sidecar';
  for (let left = dice.between(2, 3); left > 0; left--) world.routes.create();
  for (let left = sidecar ? setup.replicas : dice.between(1, 2); left > 0; left--) world.addPod(dice.between(0, 100));
  for (let i = 0; i < setup.replicas; i++) startReplica(world, sidecar ? world.pods[i]?.node : undefined);
  await scene.pass(dice.pick([30, 1500, 1500]));

  const moves = repertoire(world);
  let troubleEnds = 0;
  for (let left = dice.between(4, 14) * length; left > 0 && !scene.violation; left--) {
    troubleEnds = Math.max(troubleEnds, clock.now() + (dice.pick(moves)(world) ?? 0));
    await scene.pass(dice.pick(PAUSES_MS));
  }
  for (const { node } of world.pods) node.nextPostDelayMs = 0;
  await scene.pass(Math.max(0, troubleEnds - clock.now()));
  await scene.pass(Math.max(0, ...world.pods.map(({ node }) => node.lastPostLandsAt - clock.now())));
}

/** Waits for silence with nothing amiss. */
async function comeToRest(world: World, promise: string, amiss: () => string | undefined): Promise<void> {
  const { scene } = world;
  const { clock } = scene;
  const [began, deadline] = [clock.now(), clock.now() + LONG_MS];
  while (!scene.violation) {
    await scene.pass(Math.max(LOOK_MS, Math.max(began, world.lastActiveAt) + SILENCE_MS - clock.now()));
    const why = clock.now() - world.lastActiveAt < SILENCE_MS ? 'posts or writes go on' : amiss();
    if (!why) return;
    if (clock.now() >= deadline) scene.violate(promise, why);
  }
}

function amissAtRest(world: World): string | undefined {
  const { scene, history, pods, replicas } = world;
  const { present } = world.views;
  const outcome = new Outcome(scene, history, present);
  const lease = scene.cluster.read('Lease', ADMIN_SERVICE.namespace, 'lockstep');
  const holder = (lease?.['spec'] as { holderIdentity?: string } | undefined)?.holderIdentity;
  const leader = replicas.find(({ name }) => name === holder);
  if (!leader || replicas.length < scene.setup.replicas) return 'a replica is missing, or none leads';
  if (replicas.some(({ name }) => !world.views.of(name))) return 'a replica has not listed everything';
  const isHeld = ({ node }: Pod): boolean =>
    present.mayHoldPushes && (replicas.find(({ sidecarOf }) => sidecarOf === node) ?? leader).holdsPushes;
  const { fallback } = scene.setup;
  const mode = fallback === 'retain' && world.everyReplica.length > 1 ? 'unsure' : fallback;
  // What one flavor hides, Kong judges only under another, and a new node of that one is then `incompatible`.
  const serving = pods.filter(({ node }) => node.stored.hash !== undefined).map(({ node }) => node.flavor);
  const isFirstOfFlavor = ({ node }: Pod): boolean => serving.length > 0 && !serving.includes(node.flavor);
  const isExcused = (pod: Pod): boolean => isHeld(pod) || (present.hasRefused && isFirstOfFlavor(pod));
  const amiss = pods
    .map((pod) => (isExcused(pod) ? outcome.amissInEndpoints(pod) : outcome.amissOn(pod, mode)))
    .find(Boolean);
  const vouchedFor = pods.filter(({ node }) => node === (leader.sidecarOf ?? node));
  // A node that is held empty, or as it drifted, says nothing of what was served when the status was written.
  const isFromLeader = (pod: Pod, route: Version): boolean => {
    const traffic = world.trafficOf(pod);
    return pod.node.stored.hash !== undefined && traffic?.configuredBy === leader.name && !traffic.hasLost(route);
  };
  const following = (route: Version): Pod[] => vouchedFor.filter((pod) => !isExcused(pod) || isFromLeader(pod, route));
  return (
    amiss ||
    outcome.amissInStatus(
      following,
      vouchedFor.map(({ node }) => node.sayable),
      vouchedFor.some(isHeld),
    )
  );
}

function unlikeFresh({ scene, pods, replicas: [replica] }: World): string | undefined {
  const hashes = new Map<string, string | undefined>();
  for (const { node } of pods) {
    const kind = `${node.flavor} ${node.takesDeltas}`;
    if (replica && !hashes.has(kind)) hashes.set(kind, freshHash(scene, replica.settings, node));
    if (node.stored.hash !== hashes.get(kind)) return `${node.name} does not have a fresh translation`;
  }
  return undefined;
}

/** Havoc, rest with the broken objects left as they are, and rest again once they are mended. */
async function play(world: World, seed: number, length: number): Promise<void> {
  const { scene } = world;
  await playHavoc(world, length);

  scene.tell('run', 'the faults are over');
  await comeToRest(world, 'fallback', () => amissAtRest(world));
  for (const { name } of world.replicas) world.views.acting.add(name);
  for (const traffic of scene.violation ? [] : world.traffic) traffic.rested();
  const converged = (): string | undefined => amissAtRest(world) ?? unlikeFresh(world);
  if (!scene.violation && (world.tenants.mend(Infinity) || unlikeFresh(world))) {
    await comeToRest(world, 'convergence', converged);
  }

  if (seed % LONG_SILENCE_ONE_IN === 0) {
    // A write that failed may still be waiting for its retry.
    await scene.pass(4 * TIMES.postTimeoutMs);
    await comeToRest(world, 'convergence', converged);
    const { lastActiveAt } = world;
    await scene.pass(LONG_MS);
    if (world.lastActiveAt > lastActiveAt) scene.violate('silence', 'a quiet cluster caused a post or a write');
  }
  const replayed = seed % REPLAYED_ONE_IN === 1 && !scene.violation ? world.everyReplica : [];
  const difference = replayed.map(differenceOnReplay).find(Boolean);
  if (difference) scene.violate('P6', difference);
}

/** `length` multiplies the number of moves. */
export async function simulate(seed: number, given: Partial<Setup> = {}, length = 1): Promise<Run> {
  const scene = new Scene(seed, given);
  const world = new World(scene);
  await play(world, seed, length).catch((error: unknown) => scene.crash('the run', error));
  const replicas = world.everyReplica;
  for (const replica of replicas) replica.kill();
  return { seed, setup: scene.setup, violation: scene.violation, replicas, transcript: () => scene.transcript() };
}
