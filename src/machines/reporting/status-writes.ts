import type { Request, Result, ResultOf } from '../../model/requests.ts';
import type { Reporter, ReporterRequest } from '../../status/index.ts';
import type { Caller, EffectDispatcher } from '../effect-dispatcher.ts';

/** Connects the reporter's queue to the dispatcher, for as long as this replica may write. */
export class StatusWrites implements Caller {
  readonly #name: string;
  readonly #dispatcher: EffectDispatcher;
  readonly #reporter: Reporter;
  readonly #allowed: () => boolean;

  constructor(name: string, dispatcher: EffectDispatcher, reporter: Reporter, allowed: () => boolean) {
    this.#name = name;
    this.#dispatcher = dispatcher;
    this.#reporter = reporter;
    this.#allowed = allowed;
    dispatcher.connect(name, this);
  }

  get dueAt(): number | undefined {
    return this.#allowed() ? this.#reporter.dueAt : undefined;
  }

  due(at: number): void {
    if ((this.dueAt ?? Infinity) > at) return;
    for (const request of this.#reporter.take(at)) this.#dispatcher.request(this.#name, request);
  }

  answered(request: Request, result: Result, at: number): void {
    const notes = this.#reporter.settle(request as ReporterRequest, result as ResultOf<ReporterRequest['type']>, at);
    for (const note of notes) this.#dispatcher.note(note);
  }

  abandon(): void {
    this.#dispatcher.cancel(this.#name);
    this.#reporter.abandon();
  }
}
