// One scripted incident in the simulator's world, so that its journal is the same every time.
import { PAUSED_ANNOTATION } from '../../src/model/brake.ts';
import * as make from '../simulator/manifests.ts';
import type { Replica } from '../simulator/replica.ts';
import { journalOf } from '../simulator/report.ts';
import { Scene } from '../simulator/scene.ts';
import { World } from '../simulator/world.ts';

const to = (backend: string, plugin?: string) => ({ plugins: [], rules: [{ path: '/a', backend, plugin }] });

/**
 * On 2025-01-01, with the gateway kong-1:
 *
 * - 00:00:00 `pay` serves `blue`.
 * - 00:00:04 It is moved to `green` in a version that Kong rejects, so the first is retained.
 * - 00:00:08 `cart` is written with a broken guard, and is closed.
 * - 00:00:12 Both are mended.
 * - 00:00:16 An operator pauses, and then `search` is written.
 */
export async function playStory(): Promise<{ leader: Replica; standby: Replica }> {
  const setup = { mode: 'discovery', flavor: 'expressions', gated: true, fallback: 'retain', vetLimit: 0 } as const;
  const scene = new Scene(1, { ...setup, catchAll: false, brake: true });
  const world = new World(scene);
  const { cluster } = scene;
  cluster.apply(make.route('pay', to('blue'), { edit: 101 }));
  world.addPod(0);
  const leader = world.addReplica();
  await scene.pass(1000);
  const standby = world.addReplica();
  await scene.pass(3000);

  cluster.apply(make.route('pay', to('green'), { edit: 102, flaw: 'named' }));
  await scene.pass(4000);
  cluster.apply(make.plugin('keys', { edit: 103, flaw: 'named' }));
  await scene.pass(100);
  cluster.apply(make.route('cart', to('red', 'keys'), { edit: 104 }));
  await scene.pass(3900);
  cluster.apply([make.plugin('keys', { edit: 105 }), make.route('pay', to('green'), { edit: 106 })]);
  await scene.pass(4000);

  const annotations = { [PAUSED_ANNOTATION]: 'a sale' };
  cluster.apply({ apiVersion: 'v1', kind: 'ConfigMap', metadata: { ...make.BRAKE, annotations } });
  await scene.pass(100);
  cluster.apply(make.route('search', to('red'), { edit: 107 }));
  await scene.pass(1000);

  for (const replica of world.replicas) replica.kill();
  if (scene.violation) throw new Error(scene.transcript().join('\n'));
  return { leader, standby };
}

export async function bytesOf(chunks: AsyncIterable<Uint8Array>): Promise<Buffer> {
  const all: Uint8Array[] = [];
  for await (const chunk of chunks) all.push(chunk);
  return Buffer.concat(all);
}

export const journalBytes = (...args: Parameters<typeof journalOf>): Promise<Buffer> => bytesOf(journalOf(...args));
