import type { Step } from '../replica.ts';

/** How far one replica had followed the routes when a pause stopped it. The figures are resourceVersions. */
export class PauseWatch {
  /** Of the pause that it knows of. */
  reason: string | undefined;
  /** It has let through nothing newer. */
  atMost = 0;
  /** For each pause, by its reason: it had let through all up to this. */
  readonly atLeast = new Map<string | undefined, number>();
  #taken = 0;
  #loaded = false;

  stepped({ input, commands }: Step, seen: number): void {
    if (input.type === 'objects') this.#taken = seen;
    if (!this.reason || !this.#loaded || input.type === 'brake') this.atMost = seen;
    if (input.type === 'brake') this.reason = input.reason;
    if (this.reason && !this.atLeast.has(this.reason)) this.atLeast.set(this.reason, this.#taken);
    this.#loaded ||= commands.some((command) => command.type === 'note' && command.note.what === 'loaded');
  }

  /**
   * Between which versions of the routes it may stand, if it is paused. Replicas hear of a pause at different times, and
   * all go by the one that saved it.
   */
  bounds(all: readonly PauseWatch[]): { readonly least: number; readonly most: number } | undefined {
    if (!this.reason) return undefined;
    return {
      least: Math.min(...all.map(({ atLeast }) => atLeast.get(this.reason) ?? Infinity)),
      most: Math.max(...all.map(({ atMost }) => atMost)),
    };
  }
}
