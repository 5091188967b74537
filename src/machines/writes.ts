import type { Request, Result, ResultOf } from '../model/requests.ts';
import type { Reporter, ReporterRequest } from '../status/index.ts';
import type { Caller, Switchboard } from './switchboard.ts';

/** Connects the reporter's queue to the switchboard, for as long as this replica may write. */
export class Writes implements Caller {
  readonly #name: string;
  readonly #board: Switchboard;
  readonly #reporter: Reporter;
  readonly #allowed: () => boolean;

  constructor(name: string, board: Switchboard, reporter: Reporter, allowed: () => boolean) {
    this.#name = name;
    this.#board = board;
    this.#reporter = reporter;
    this.#allowed = allowed;
    board.connect(name, this);
  }

  get dueAt(): number | undefined {
    return this.#allowed() ? this.#reporter.dueAt : undefined;
  }

  due(at: number): void {
    if ((this.dueAt ?? Infinity) > at) return;
    for (const request of this.#reporter.take(at)) this.#board.request(this.#name, request);
  }

  answered(request: Request, result: Result, at: number): void {
    const notes = this.#reporter.settle(request as ReporterRequest, result as ResultOf<ReporterRequest['type']>, at);
    for (const note of notes) this.#board.note(note);
  }

  abandon(): void {
    this.#board.cancel(this.#name);
    this.#reporter.abandon();
  }
}
