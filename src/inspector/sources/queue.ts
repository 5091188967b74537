import { setTimeout as sleep } from 'node:timers/promises';
import { HttpError } from '../http-error.ts';

const MOST_WAITING = 64;

/** Runs jobs one at a time, and refuses more than it can hold. */
export class Queue {
  readonly #restFactor: number;
  #last: Promise<unknown> = Promise.resolve();
  #waiting = 0;

  /** After each job it rests for `restFactor` times as long as the job took. */
  constructor(restFactor = 0) {
    this.#restFactor = restFactor;
  }

  async run<T>(job: () => T | Promise<T>): Promise<T> {
    if (this.#waiting >= MOST_WAITING) throw new HttpError(503, 'The inspector has too many questions to answer.');
    this.#waiting++;
    let began = 0;
    const result = this.#last.then(() => {
      began = performance.now();
      return job();
    });
    const rest = async (): Promise<void> => {
      await sleep((performance.now() - began) * this.#restFactor);
      this.#waiting--;
    };
    this.#last = result.then(rest, rest);
    return result;
  }
}
