import { gunzipSync } from 'node:zlib';
import { expect, onTestFinished } from 'vitest';
import type { ObjectKey } from '../../src/model/keys.ts';
import type { Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { until, World } from '../support/daemon.ts';
import type { Replica, ReplicaOptions } from '../support/daemon.ts';
import { FOUNDATION, route } from '../support/manifests.ts';
import { expectSameOnReplay } from '../support/replay.ts';

export interface StageOptions extends ReplicaOptions {
  objects?: readonly RawObject[];
  flavor?: Profile['flavor'];
}

export interface Stage {
  world: World;
  cluster: World['cluster'];
  daemon: Replica;
}

/** A Gateway, the backends `web` and `other`, and a bystander's route, but no node or controller yet. Every run is replayed at its end. */
export async function emptyStage(objects: readonly RawObject[] = []): Promise<World> {
  const world = new World();
  onTestFinished(() => {
    for (const { settings, steps } of world.replicas) expectSameOnReplay(settings, steps);
  });
  world.cluster.apply([...FOUNDATION, route('bystander')]);
  await Promise.all([world.addBackend('web'), world.addBackend('other')]);
  for (const object of objects) world.cluster.apply(object);
  return world;
}

/** The same, served by one node: real Kong when `KONG_BIN` is set. */
export async function stage({ objects, flavor = 'expressions', ...replica }: StageOptions = {}): Promise<Stage> {
  const world = await emptyStage(objects);
  await world.addTestPod({ flavor, workers: 2 });
  const daemon = await world.addReplica(replica);
  await settled(daemon);
  return { world, cluster: world.cluster, daemon };
}

/** Waits until every node that can serves the newest revision, and stays so for two looks. */
export async function settled(daemon: Replica): Promise<void> {
  let last: string | undefined;
  await until('the fleet to settle', async () => {
    await new Promise((resolve) => setTimeout(resolve, 40));
    const { compiling, isolating, revision, gateways } = daemon.fleet();
    const busy = gateways.filter(({ activity }) => activity !== 'serving' && activity !== 'incompatible');
    if (compiling !== 'idle' || isolating === 'isolating' || gateways.length === 0 || busy.length > 0) {
      last = undefined;
      throw new Error(JSON.stringify(daemon.fleet(), undefined, 1));
    }
    const same = last === String(revision);
    last = String(revision);
    return same;
  });
}

export async function historySaved({ core: { brake } }: Replica): Promise<void> {
  const isSaved = () => brake.actor.snapshot.matches({ loaded: { history: { recording: 'saved' } } });
  await until('the history to be saved', () => isSaved() && brake.history.isSavedUpTo(brake.history.last.number));
}

/** All that the pages of the history hold. */
export function savedText({ cluster }: World): string {
  const pages = cluster.all('Secret').flatMap((one: any) => one.data?.['history.json.gz'] ?? []);
  return pages.map((page) => gunzipSync(Buffer.from(page, 'base64'))).join('\n');
}

export function holds(daemon: Replica): Record<string, string> {
  return Object.fromEntries(daemon.fleet().holds.map(({ key, state }) => [key, state]));
}

export async function expectHolds(daemon: Replica, expected: Partial<Record<ObjectKey, string>>): Promise<void> {
  await expect.poll(() => holds(daemon), { timeout: 30_000 }).toEqual(expected);
  await settled(daemon);
  expect(holds(daemon)).toEqual(expected);
}

export function culprits(daemon: Replica): ObjectKey[] {
  return [...new Set(daemon.fleet().holds.flatMap(({ faults }) => faults.map(({ culprit }) => culprit)))].sort();
}

/** What the first node answers: the backend's name, or else the status. */
export async function answer(world: World, path: string, headers?: Record<string, string>): Promise<string | number> {
  const [reply] = await world.ask(path, headers);
  return reply?.status === 200 ? JSON.parse(reply.body).backend : (reply?.status ?? 0);
}

/** Proves that changes still flow, with a route that nothing else touches. */
export async function expectFlow({ world, cluster, daemon }: Stage): Promise<void> {
  const name = `probe-${cluster.all('HTTPRoute').length}`;
  cluster.apply(route(name));
  await world.answers(`/${name}`, 200);
  await settled(daemon);
  expect(await answer(world, '/bystander')).toBe('web');
}
