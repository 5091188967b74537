export const START = Date.UTC(2025, 0, 1);

const MOST_TASKS_AT_ONCE = 100_000;

interface Timer {
  readonly time: number;
  task: (() => void) | undefined;
}

/** From inside a microtask, the next tick comes only once no other is left. */
const promisesSettled = (): Promise<void> => new Promise((resolve) => process.nextTick(resolve));

/** Time that moves only from one task to the next. Tasks of the same moment run in the order they were set. */
export class VirtualClock {
  #now = START;
  /** Latest first. */
  readonly #timers: Timer[] = [];

  now(): number {
    return this.#now;
  }

  at(time: number, task: () => void): () => void {
    const timer: Timer = { time: Math.max(time, this.#now), task };
    this.#timers.splice(this.#timers.findLastIndex((other) => other.time > timer.time) + 1, 0, timer);
    return () => (timer.task = undefined);
  }

  after(ms: number, task: () => void): () => void {
    return this.at(this.#now + Math.round(ms), task);
  }

  soon(task: () => void): () => void {
    return this.at(this.#now, task);
  }

  sleep(ms: number): Promise<void> {
    return new Promise((resolve) => this.after(ms, resolve));
  }

  /** Runs the tasks of the next `ms`, and all that each sets off, unless `halted` ends it sooner. */
  async advance(ms: number, halted: () => boolean): Promise<void> {
    const end = this.#now + ms;
    let atOnce = 0;
    await Promise.resolve().then(promisesSettled);
    while (!halted() && (this.#timers.at(-1)?.time ?? Infinity) <= end) {
      const { time, task } = this.#timers.pop() as Timer;
      if (!task) continue;
      atOnce = time === this.#now ? atOnce + 1 : 0;
      if (atOnce > MOST_TASKS_AT_ONCE) throw new Error('tasks set off tasks without end, and time stands still');
      this.#now = time;
      task();
      await promisesSettled();
    }
    if (!halted()) this.#now = end;
  }
}
