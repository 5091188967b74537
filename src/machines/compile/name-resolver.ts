import { sortedUnique } from '../../model/order.ts';
import type { Request, Result, ResultOf } from '../../model/requests.ts';
import type { Compiler } from '../compiler.ts';
import type { Caller, EffectDispatcher } from '../effect-dispatcher.ts';

const AGAIN_MS = 30_000;

export interface NameResolverState {
  readonly next: readonly (readonly [string, number])[];
  readonly inFlight: readonly string[];
  readonly unanswered: readonly string[];
}

/** Looks up the names of the ExternalName Services in use, now and then, to tell those that lead to the gateway itself. */
export class NameResolver implements Caller {
  readonly #name: string;
  readonly #dispatcher: EffectDispatcher;
  readonly #compiler: Compiler;
  readonly #inUse = new Set<string>();
  /** When each is looked up again. */
  readonly #next = new Map<string, number>();
  /** Those that have come into use, and have had no answer yet. */
  readonly #unanswered = new Set<string>();
  readonly #inFlight = new Set<string>();

  constructor(name: string, dispatcher: EffectDispatcher, compiler: Compiler) {
    this.#name = name;
    this.#dispatcher = dispatcher;
    this.#compiler = compiler;
    dispatcher.connect(name, this);
    compiler.externalNames.onChange((host, read) => void this.#inUse[read === undefined ? 'delete' : 'add'](host));
  }

  get awaits(): boolean {
    return this.#unanswered.size > 0 || this.#unknown().length > 0;
  }

  get dueAt(): number | undefined {
    return this.#next.size > 0 ? Math.min(...this.#next.values()) : undefined;
  }

  due(at: number): void {
    for (const host of this.#unknown()) {
      this.#unanswered.add(host);
      this.#next.set(host, at);
    }
    for (const [host, time] of this.#next) {
      if (time > at) continue;
      this.#next.delete(host);
      if (this.#inUse.has(host)) {
        this.#inFlight.add(host);
        this.#dispatcher.request(this.#name, { type: 'resolve', host });
      } else this.#compiler.localAddresses.set(host, undefined);
    }
  }

  /** A lookup that fails leaves what was known. */
  answered(request: Request, result: Result, at: number): void {
    if (request.type !== 'resolve') return;
    const { host } = request;
    const answer = result as ResultOf<'resolve'>;
    this.#inFlight.delete(host);
    this.#unanswered.delete(host);
    this.#next.set(host, at + AGAIN_MS);
    if (answer.ok) this.#compiler.localAddresses.set(host, answer.localAddress);
  }

  save(): NameResolverState {
    return { next: [...this.#next], inFlight: [...this.#inFlight], unanswered: [...this.#unanswered] };
  }

  restore({ next, inFlight, unanswered }: NameResolverState): void {
    for (const [host, time] of next) this.#next.set(host, time);
    for (const host of inFlight) this.#inFlight.add(host);
    for (const host of unanswered) this.#unanswered.add(host);
  }

  #unknown(): string[] {
    return sortedUnique([...this.#inUse].filter((host) => !this.#next.has(host) && !this.#inFlight.has(host)));
  }
}
