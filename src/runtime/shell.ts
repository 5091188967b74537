import { merge, Subject, tap, type Subscription } from 'rxjs';
import type { Command } from '../model/commands.ts';
import type { InputEvent, Input } from '../model/inputs.ts';
import type { Request } from '../model/requests.ts';
import { batchChanges } from './batch-changes.ts';
import type { Cancel } from './clock.ts';
import { LedgerStore } from './ledger/store.ts';
import { createRequestHandler, type RequestHandler } from './requests/index.ts';
import type { ShellDeps } from './deps.ts';
import { isWatchRequest, watchInputs, type WatchCall } from './watches.ts';

/** Sees each step before its commands are carried out. */
export type Observer = (input: Input, commands: readonly Command[], tookMs: number) => void;

export interface ShellOptions extends ShellDeps {
  /**
   * Called when the core, a stream or an observer throws, which is a bug. The shell has closed by then.
   * `input` is the one that the core threw on.
   */
  readonly onCrash: (error: unknown, input?: Input) => void;
}

const MIN_GROWTH_TO_PRUNE = 256;

/** Feeds the core one input at a time, and carries out its commands. All its time comes from the clock it is given. */
export class Shell {
  readonly #options: ShellOptions;
  readonly #events = new Subject<InputEvent>();
  readonly #watchCalls = new Subject<WatchCall>();
  readonly #inputs: Subscription;
  readonly #handle: RequestHandler;
  readonly #observers = new Set<Observer>();
  readonly #inFlight = new Map<string, AbortController>();
  readonly #queue: InputEvent[] = [];
  /** Changes are waiting in a batch. Their handles are not in the core yet, so the vault must not be pruned. */
  #batching = false;
  #cancelWake: Cancel | undefined;
  #pruneAtSize = MIN_GROWTH_TO_PRUNE;
  #inCore: Input | undefined;
  #stepping = false;
  #closed = false;

  constructor(options: ShellOptions) {
    this.#options = options;
    const ledger = new LedgerStore(options);
    this.#handle = createRequestHandler(options, ledger);
    this.#inputs = merge(this.#events, this.#watchCalls.pipe(watchInputs(options, ledger)))
      .pipe(
        tap(({ type }) => (this.#batching ||= type === 'objects')),
        batchChanges(options.clock),
      )
      .subscribe({ next: (events) => this.#take(events), error: (error) => this.#crash(error) });
  }

  observe(observer: Observer): Cancel {
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  input(event: InputEvent): void {
    this.#events.next(event);
  }

  /** Abandons every call and timer. The ports stay open, for whoever made them to close. */
  close(): void {
    this.#closed = true;
    this.#queue.length = 0;
    this.#inputs.unsubscribe();
    this.#cancelWake?.();
    for (const id of this.#inFlight.keys()) this.#cancel(id);
  }

  /** An input that arrives during a step waits until that step is over. */
  #take(events: readonly InputEvent[]): void {
    if (events.some(({ type }) => type === 'objects')) this.#batching = false;
    this.#queue.push(...events);
    if (this.#stepping) return;
    this.#stepping = true;
    try {
      for (let next = this.#queue.shift(); next; next = this.#queue.shift()) this.#step(next);
      this.#pruneVaultIfGrown();
    } catch (error) {
      this.#crash(error);
    } finally {
      this.#stepping = false;
    }
  }

  #step(event: InputEvent): void {
    // A request can be cancelled while its answer waits in the queue.
    if ('id' in event && !this.#inFlight.has(event.id)) return;
    if (event.type === 'result') this.#inFlight.delete(event.id);

    const { core, clock } = this.#options;
    const input = { ...event, at: clock.now() };
    this.#inCore = input;
    const commands = core.step(input);
    this.#inCore = undefined;
    const tookMs = clock.now() - input.at;
    for (const observer of this.#observers) observer(input, commands, tookMs);
    for (const command of commands) if (!this.#closed) this.#carryOut(command);
  }

  /** Notes are for observers alone. */
  #carryOut(command: Command): void {
    if (command.type === 'request') this.#start(command.id, command.request);
    if (command.type === 'cancel') this.#cancel(command.id);
    if (command.type === 'wake') {
      this.#cancelWake?.();
      this.#cancelWake = this.#options.clock.at(command.at, () => this.input({ type: 'tick' }));
    }
  }

  #start(id: string, request: Request): void {
    const controller = new AbortController();
    const { signal } = controller;
    this.#inFlight.set(id, controller);
    if (isWatchRequest(request)) return this.#watchCalls.next({ id, request, signal });
    this.#handle(request, signal).then(
      (result) => signal.aborted || this.input({ type: 'result', id, result }),
      (error: unknown) => this.#crash(error),
    );
  }

  #cancel(id: string): void {
    this.#inFlight.get(id)?.abort();
    this.#inFlight.delete(id);
  }

  /** Pruning scans the whole core, so it waits until the vault has grown by as much as the core uses. */
  #pruneVaultIfGrown(): void {
    const { core, vault } = this.#options;
    if (vault.size < this.#pruneAtSize || this.#batching) return;
    const live = core.handles();
    vault.prune(live);
    this.#pruneAtSize = vault.size + Math.max(live.size, MIN_GROWTH_TO_PRUNE);
  }

  #crash(error: unknown): void {
    if (this.#closed) return;
    this.close();
    this.#options.onCrash(error, this.#inCore);
  }
}
