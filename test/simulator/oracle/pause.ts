import type { Step } from '../replica.ts';

/** How far one replica had followed the HTTPRoutes when a pause stopped it. */
export class PauseWatch {
  /** Of the pause that it knows of. */
  reason: string | undefined;
  /** It has let through no newer resourceVersion. */
  atMost = 0;
  /** It knew of the pause before it had loaded, and has offered no revision since that ended. */
  inherited = false;
  #loaded = false;

  stepped({ input, commands }: Step, seen: number): void {
    if (!this.reason || !this.#loaded || input.type === 'brake') this.atMost = seen;
    if (input.type === 'brake') this.reason = input.reason;
    const noted = (what: string): boolean => commands.some((one) => one.type === 'note' && one.note.what === what);
    this.inherited = this.reason
      ? this.inherited || !this.#loaded
      : this.inherited && this.#loaded && !noted('revision');
    this.#loaded ||= noted('loaded');
  }

  /** If it is paused. Replicas hear of a pause at different times, and all go by the one that saved it. */
  newestAllowed(all: readonly PauseWatch[]): number | undefined {
    return this.reason ? Math.max(...all.map(({ atMost }) => atMost)) : undefined;
  }
}
