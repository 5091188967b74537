// Races that the simulator found. They are scripted, since a seed means another run after any change to the core.
import { expect, onTestFinished } from 'vitest';
import type { Config } from '../../../src/sandbox/gateway/config/schemas.ts';
import * as make from '../manifests.ts';
import type { Flaw } from '../manifests.ts';
import { tagged } from '../oracle/history.ts';
import type { Pod } from '../pod.ts';
import type { Replica } from '../replica.ts';
import { Scene, type Setup } from '../scene.ts';
import { World } from '../world.ts';

export function start(setup: Partial<Setup> = {}) {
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

export const editOn = ({ node }: Pod, name?: string): number => editIn(node.stored.config, name);

export const heldBy = ({ brake }: Replica): string[] => brake.fleets.shared.reporter.holds().map(({ key }) => key);

export function editIn(config: Config, name = 'pay'): number {
  const route = config.routes.find(({ tags }) => tagged(tags, 'k8s-name:') === name);
  return Number(tagged(route?.tags, 'edit-'));
}
