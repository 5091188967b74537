import type { Derivations, Memo, Source } from '../model/derive/index.ts';

/** Lets a derivation depend on a moment having passed, without depending on the time. */
export class Alarms {
  readonly #rung: Source<true>;
  readonly #passed: Memo<boolean>;
  readonly #pending = new Set<number>();
  #now = 0;

  constructor(graph: Derivations) {
    this.#rung = graph.source('rung');
    this.#passed = graph.memo('passed', (time) => this.#rung.get(time) ?? Number(time) <= this.#now);
    this.#passed.onChange((time, passed) => {
      if (passed === false) this.#pending.add(Number(time));
      else this.#pending.delete(Number(time));
      if (passed === undefined) this.#rung.set(time, undefined);
    });
  }

  hasPassed(time: number): boolean {
    return this.#passed.get(String(time));
  }

  advanceTo(now: number): void {
    this.#now = now;
    for (const time of this.#pending) if (time <= now) this.#rung.set(String(time), true);
  }

  get next(): number | undefined {
    let first: number | undefined;
    for (const time of this.#pending) first = Math.min(time, first ?? time);
    return first;
  }
}
