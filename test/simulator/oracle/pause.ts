import { selectsAll } from '../../../src/model/brake.ts';
import type { Step } from '../replica.ts';

/** How far one replica had followed the HTTPRoutes when a pause of everything stopped it. */
export class PauseWatch {
  /** Of the orders that it knows of. */
  reason: string | undefined;
  /** It has let through no newer resourceVersion. */
  atMost = 0;
  #pausesAll = false;
  #loaded = false;

  stepped({ input, commands }: Step, seen: number): void {
    if (!this.#pausesAll || !this.#loaded || input.type === 'brake') this.atMost = seen;
    if (input.type === 'brake') {
      const last = input.orders?.at(-1);
      this.reason = input.reason;
      this.#pausesAll = !!last && selectsAll(last);
    }
    this.#loaded ||= commands.some((one) => one.type === 'note' && one.note.what === 'loaded');
  }

  /** If it is paused. Replicas hear of a pause at different times, and all go by the one that saved it. */
  newestAllowed(all: readonly PauseWatch[]): number | undefined {
    return this.#pausesAll ? Math.max(...all.map(({ atMost }) => atMost)) : undefined;
  }
}
