export type Cancel = () => void;

/** The shell's only source of time, so that the simulator can replace it. */
export interface Clock {
  /** Whole epoch milliseconds that never go back. */
  now(): number;
  /** Runs `task` once `now()` has reached `time`, and never before this call returns. */
  at(time: number, task: () => void): Cancel;
  /** Runs `task` once this turn of the event loop is over. */
  soon(task: () => void): Cancel;
}

/** Node fires a longer timeout at once. */
const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;

/** The wall clock is read once, at start, so setting it later moves no deadline. */
const now = (): number => Math.floor(performance.timeOrigin + performance.now());

export const systemClock: Clock = {
  now,
  at(time, task) {
    const fire = (): void => (now() >= time ? task() : void (cancel = arm()));
    const arm = (): Cancel => {
      const timer = setTimeout(fire, Math.min(Math.max(time - now(), 0), LONGEST_TIMEOUT_MS));
      return () => clearTimeout(timer);
    };
    let cancel = arm();
    return () => cancel();
  },
  soon(task) {
    const immediate = setImmediate(task);
    return () => clearImmediate(immediate);
  },
};
