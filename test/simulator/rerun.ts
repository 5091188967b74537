import { Renderer } from '../../src/adapters/kong/render.ts';
import { Compiler } from '../../src/machines/compiler.ts';
import { Core } from '../../src/machines/core.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { Settings } from '../../src/model/settings.ts';
import { readObject, Vault } from '../../src/streams/index.ts';
import type { ModelNode } from './kong/node.ts';
import { factsOf } from './kong/port.ts';
import type { Replica } from './replica.ts';
import type { Scene } from './scene.ts';

const CHECKPOINTS_TRIED = 2;

const throughJson = <T>(value: T): T => JSON.parse(JSON.stringify(value)) as T;

/** The hash that a controller with no past would give a node. */
export function freshHash(scene: Scene, settings: Settings, node: ModelNode): string | undefined {
  const described = factsOf(node, scene);
  if (!described.ok) return undefined;
  const { profile, listeners } = described.facts;
  const vault = new Vault(Buffer.from('fresh'));
  const compiler = new Compiler(settings);
  for (const raw of settings.kinds.flatMap((kind) => scene.cluster.all(kind))) {
    const object = readObject(raw, vault);
    compiler.store.set(keyOf(object), object);
  }
  compiler.setFleet({ profiles: [profile], listeners });
  const plan = compiler.compile(scene.clock.now(), { fresh: true }).plans[profile.id];
  return plan && new Renderer(vault).renderingOf(plan).hash;
}

/** Feeds a replica's inputs, through JSON, to a new core and to cores restored on the way. Says where one differs. */
export function differenceOnReplay({ name, settings, steps }: Replica): string | undefined {
  const cores = [new Core(throughJson(settings))];
  const spacing = steps.length / (CHECKPOINTS_TRIED + 1);
  for (const [position, { input, commands }] of steps.entries()) {
    const recorded = JSON.stringify(commands);
    for (const [which, core] of cores.entries()) {
      const replayed = JSON.stringify(core.step(throughJson(input)));
      if (replayed === recorded) continue;
      return `step ${position} of ${name}, from checkpoint ${which}, gives ${replayed} in place of ${recorded}`;
    }
    const checkpoint = position >= cores.length * spacing && cores[0]?.checkpoint();
    if (checkpoint) cores.push(Core.restore(settings, throughJson(checkpoint)));
  }
  return undefined;
}
