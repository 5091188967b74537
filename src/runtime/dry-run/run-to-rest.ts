import { setImmediate as nextTurn } from 'node:timers/promises';
import { Core } from '../../machines/core.ts';
import type { Failure } from '../../model/failure.ts';
import type { RequestType } from '../../model/requests.ts';
import type { CoreView } from '../../model/view.ts';
import { systemClock, type Clock } from '../clock.ts';
import { Shell } from '../shell.ts';
import type { ShellDeps } from '../deps.ts';

const KONG_CALLS: ReadonlySet<RequestType> = new Set(['probe', 'vet', 'post']);
const MOST_TIMERS = 10_000;

/** Time passes only when there is nothing else to do, so no verdict depends on how fast the machine or Kong is. */
class IdleClock implements Clock {
  #now = systemClock.now();
  readonly #timers = new Set<{ readonly time: number; readonly task: () => void }>();

  now(): number {
    return this.#now;
  }

  at(time: number, task: () => void): () => void {
    const timer = { time, task };
    this.#timers.add(timer);
    return () => void this.#timers.delete(timer);
  }

  soon(task: () => void): () => void {
    return this.at(this.#now, task);
  }

  fireNext(): void {
    const [next] = [...this.#timers].sort((a, b) => a.time - b.time);
    if (!next) return;
    this.#timers.delete(next);
    this.#now = Math.max(this.#now, next.time);
    next.task();
  }
}

function isAtRest({ fleets: [fleet] }: CoreView): boolean {
  const [node] = fleet?.gateways ?? [];
  if (node?.activity === 'incompatible') throw new Error(`${node.url} cannot be used: ${node.lastError?.message}`);
  if (fleet?.compiling !== 'idle' || node?.state !== 'ready') return false;
  return fleet.pushesHeld !== undefined || (node.activity === 'serving' && node.runningRevision === fleet.revision);
}

/** Runs a new core, for a fleet of one node, until it has no more to do. Throws one line if a call to Kong fails. */
export async function runToRest(surroundings: Omit<ShellDeps, 'core' | 'clock'>): Promise<Core> {
  const core = new Core(surroundings.settings);
  const clock = new IdleClock();
  const awaited = new Set<string>();
  let trouble: unknown;
  let stepped = (): void => {};
  const shell = new Shell({
    ...surroundings,
    core,
    clock,
    onCrash(error) {
      trouble = error;
      stepped();
    },
  });
  shell.observe((input, commands) => {
    if (input.type === 'result' && awaited.delete(input.id) && !input.result.ok) {
      trouble ??= new Error(`Kong stopped answering: ${(input.result as Failure).message}`);
    }
    for (const command of commands) {
      if (command.type === 'request' && KONG_CALLS.has(command.request.type)) awaited.add(command.id);
      if (command.type === 'cancel') awaited.delete(command.id);
    }
    stepped();
  });

  try {
    shell.input({ type: 'started' });
    for (let timers = 0; timers < MOST_TIMERS;) {
      // All but Kong is in memory, and has answered by the end of the turn.
      await nextTurn();
      if (trouble) throw trouble;
      if (awaited.size > 0) await new Promise<void>((resolve) => (stepped = resolve));
      else if (isAtRest(core.view())) return core;
      else {
        timers++;
        clock.fireNext();
      }
    }
    throw new Error('the controller did not come to rest, which is a bug in Lockstep');
  } finally {
    shell.close();
  }
}
