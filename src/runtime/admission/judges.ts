import type { Proposal } from '../../adapters/http/admission.ts';
import type { Input } from '../../model/inputs.ts';
import type { ShellDeps } from '../deps.ts';
import { Judge, type Judged } from './judge.ts';

/** One judge for each fleet. A write is refused if any fleet could not serve it. */
export class Judges {
  readonly #surroundings: ShellDeps;
  /** The shared fleet's comes first. */
  readonly #all = new Map<string, Judge>();

  constructor(surroundings: ShellDeps) {
    this.#surroundings = surroundings;
    this.#followFleets();
  }

  observe(input: Input): void {
    this.#followFleets();
    for (const judge of this.#all.values()) judge.observe(input);
  }

  async judge(proposal: Proposal, signal: AbortSignal): Promise<Judged> {
    const rulings = await Promise.all([...this.#all.values()].map((judge) => judge.judge(proposal, signal)));
    const warnings = [...new Set(rulings.flatMap((ruling) => ruling.warnings))];
    // One tenant's fleet that has no pods is no news to everyone else who writes.
    return rulings.find(({ refusal }) => refusal) ?? { ...rulings[0], warnings };
  }

  close(): void {
    for (const judge of this.#all.values()) judge.close();
  }

  #followFleets(): void {
    const { fleets } = this.#surroundings.core;
    for (const [name, judge] of this.#all) {
      if (fleets.some((fleet) => fleet.name === name)) continue;
      judge.close();
      this.#all.delete(name);
    }
    for (const fleet of fleets)
      if (!this.#all.has(fleet.name)) this.#all.set(fleet.name, new Judge(this.#surroundings, fleet));
  }
}
