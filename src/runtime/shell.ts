import type { Change } from '../model/changes.ts';
import type { Command } from '../model/commands.ts';
import type { Happening, Input } from '../model/inputs.ts';
import type { Request } from '../model/requests.ts';
import type { Cancel } from './clock.ts';
import { Feeds } from './feeds.ts';
import { LedgerStore } from './ledger/store.ts';
import { createPerformer, type Perform } from './requests/index.ts';
import type { Surroundings } from './surroundings.ts';

/** Sees each step before its commands are carried out. */
export type Observer = (input: Input, commands: readonly Command[], tookMs: number) => void;

export interface ShellOptions extends Surroundings {
  /**
   * Hears of a throw in the core, a stream or an observer, which is a bug. The shell has closed by then.
   * `input` is the one that the core threw on.
   */
  readonly onCrash: (error: unknown, input?: Input) => void;
}

const LEAST_GROWTH_TO_SWEEP = 256;

/** Feeds the core one input at a time, and carries out its commands. All its time comes from the clock it is given. */
export class Shell {
  readonly #options: ShellOptions;
  readonly #feeds: Feeds;
  readonly #perform: Perform;
  readonly #observers = new Set<Observer>();
  readonly #inFlight = new Map<string, AbortController>();
  readonly #queue: Happening[] = [];
  #gathered: (readonly Change[])[] = [];
  #cancelGathering: Cancel | undefined;
  #cancelWake: Cancel | undefined;
  #sweepAtSize = LEAST_GROWTH_TO_SWEEP;
  #inCore: Input | undefined;
  #stepping = false;
  #closed = false;

  constructor(options: ShellOptions) {
    this.#options = options;
    const ledger = new LedgerStore(options);
    this.#feeds = new Feeds(options, ledger, {
      next: (happening) => this.input(happening),
      error: (error) => this.#crash(error),
    });
    this.#perform = createPerformer(options, this.#feeds, ledger);
  }

  observe(observer: Observer): Cancel {
    this.#observers.add(observer);
    return () => void this.#observers.delete(observer);
  }

  /** The only way in. Changes to objects wait for the end of the turn, or for a result, and go in as one input. */
  input(happening: Happening): void {
    if (this.#closed) return;
    if (happening.type === 'objects') {
      this.#gathered.push(happening.changes);
      this.#cancelGathering ??= this.#options.clock.soon(() => {
        this.#queueGathered();
        this.#drain();
      });
      return;
    }
    if (happening.type === 'result') this.#queueGathered();
    this.#queue.push(happening);
    this.#drain();
  }

  /** Abandons every call and timer. The ports stay open, for whoever made them to close. */
  close(): void {
    this.#closed = true;
    this.#queue.length = 0;
    this.#cancelGathering?.();
    this.#cancelWake?.();
    for (const id of this.#inFlight.keys()) this.#cancel(id);
    this.#feeds.close();
  }

  #queueGathered(): void {
    const changes = this.#gathered.flat();
    this.#gathered = [];
    this.#cancelGathering?.();
    this.#cancelGathering = undefined;
    if (changes.length > 0) this.#queue.push({ type: 'objects', changes });
  }

  #drain(): void {
    if (this.#stepping) return;
    this.#stepping = true;
    try {
      for (let next = this.#queue.shift(); next; next = this.#queue.shift()) this.#step(next);
      this.#sweepIfGrown();
    } catch (error) {
      this.#crash(error);
    } finally {
      this.#stepping = false;
    }
  }

  #step(happening: Happening): void {
    // A request can be cancelled while its answer waits in the queue.
    if ('id' in happening && !this.#inFlight.has(happening.id)) return;
    if (happening.type === 'result') this.#inFlight.delete(happening.id);

    const { core, clock } = this.#options;
    const input = { ...happening, at: clock.now() };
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
    const answer = (happening: Happening): void => {
      if (!signal.aborted) this.input(happening);
    };
    this.#inFlight.set(id, controller);
    this.#perform(request, { signal, progress: () => answer({ type: 'progress', id }) }).then(
      (result) => answer({ type: 'result', id, result }),
      (error: unknown) => this.#crash(error),
    );
  }

  #cancel(id: string): void {
    this.#inFlight.get(id)?.abort();
    this.#inFlight.delete(id);
  }

  /** A sweep scans the whole core, so it waits until the vault has grown by as much as the core uses. */
  #sweepIfGrown(): void {
    const { core, vault } = this.#options;
    if (vault.size < this.#sweepAtSize || this.#gathered.length > 0) return;
    const live = core.handles();
    vault.sweep(live);
    this.#sweepAtSize = vault.size + Math.max(live.size, LEAST_GROWTH_TO_SWEEP);
  }

  #crash(error: unknown): void {
    if (this.#closed) return;
    this.close();
    this.#options.onCrash(error, this.#inCore);
  }
}
