import { expect } from 'vitest';
import { Core } from '../../src/machines/core.ts';
import type { Command } from '../../src/model/commands.ts';
import type { Input } from '../../src/model/inputs.ts';
import type { Settings } from '../../src/model/settings.ts';

const CHECKPOINTS_TRIED = 2;

const throughJson = <T>(value: T): T => JSON.parse(JSON.stringify(value));

/** A run's inputs, passed through JSON to a fresh core, give the same commands; also from checkpoints on the way. */
export function expectSameOnReplay(
  settings: Settings,
  steps: readonly { input: Input; commands: readonly Command[] }[],
): void {
  const cores = [new Core(throughJson(settings))];
  const spacing = Math.ceil(steps.length / (CHECKPOINTS_TRIED + 1));
  steps.forEach(({ input, commands }, position) => {
    cores.forEach((core, which) => {
      const replayed = JSON.stringify(core.step(throughJson(input)));
      if (replayed === JSON.stringify(commands)) return;
      expect(JSON.parse(replayed), `step ${position}, from checkpoint ${which}`).toEqual(throughJson(commands));
    });
    const checkpoint = position >= cores.length * spacing && cores[0]?.checkpoint();
    if (checkpoint) cores.push(Core.restore(settings, throughJson(checkpoint)));
  });
}
