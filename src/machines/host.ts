import { createActor } from 'xstate';
import type { Actor, AnyEventObject, AnyStateMachine, ContextFrom, EmittedFrom } from 'xstate';
import type { EventFromLogic, InputFrom, Snapshot, SnapshotFrom } from 'xstate';
import type { Request, RequestType, Result } from '../model/requests.ts';
import type { Effects, Noted } from './effects.ts';
import type { Caller, Switchboard } from './switchboard.ts';

type Unstamped<E> = E extends unknown ? Omit<E, 'at'> : never;

export interface HostOptions<M extends AnyStateMachine> {
  readonly name: string;
  readonly board: Switchboard;
  readonly input: InputFrom<M>;
  /** Called after each event, with whatever the actor emitted. Notes have become commands by then. */
  readonly onStep?: (emitted: readonly EmittedFrom<M>[], at: number) => void;
}

export interface HostState {
  readonly snapshot: Snapshot<unknown>;
  readonly fired: Effects['deadlines'];
}

/** Runs one actor, and turns the requests and deadlines in its context into commands. */
export class Host<M extends AnyStateMachine> implements Caller {
  readonly name: string;
  dueAt: number | undefined;
  readonly #options: HostOptions<M>;
  readonly #machine: M;
  #actor: Actor<AnyStateMachine>;
  /** What the switchboard has been told, and the deadlines that have been fired. */
  #asked: Effects['requests'] = {};
  #fired: Effects['deadlines'] = {};
  #emitted: EmittedFrom<M>[] = [];
  #crash: { readonly error: unknown } | undefined;

  constructor(machine: M, options: HostOptions<M>) {
    this.name = options.name;
    this.#options = options;
    this.#machine = machine;
    this.#actor = this.#start();
    options.board.connect(options.name, this);
  }

  save(): HostState {
    return { snapshot: this.#actor.getPersistedSnapshot(), fired: this.#fired };
  }

  restore({ snapshot, fired }: HostState): void {
    this.#actor = this.#start(snapshot);
    this.#asked = this.#effects.requests;
    this.#fired = fired;
    this.#syncEffects();
  }

  get snapshot(): SnapshotFrom<M> {
    return this.#actor.getSnapshot() as SnapshotFrom<M>;
  }

  get context(): ContextFrom<M> {
    return this.#effects as ContextFrom<M>;
  }

  send(event: Unstamped<EventFromLogic<M>>, at: number): void {
    this.#deliver(event as unknown as AnyEventObject, at);
  }

  answered(request: Request, result: Result, at: number): void {
    this.#deliver({ type: `${request.type}.done`, request, result }, at);
  }

  progressed(request: Request, at: number): void {
    this.#deliver({ type: `${request.type}.progress` }, at);
  }

  due(at: number): void {
    for (const name of Object.keys(this.#effects.deadlines)) {
      const time = this.#effects.deadlines[name];
      if (time === undefined || time > at || this.#fired[name] === time) continue;
      this.#fired = { ...this.#fired, [name]: time };
      this.#deliver({ type: `${name}.due` }, at);
    }
  }

  get #effects(): Effects {
    return (this.#actor.getSnapshot() as { context: Effects }).context;
  }

  #start(snapshot?: Snapshot<unknown>): Actor<AnyStateMachine> {
    const actor = createActor<AnyStateMachine>(this.#machine, { id: this.name, input: this.#options.input, snapshot });
    actor.on('*', (event: AnyEventObject) => this.#emitted.push(event as EmittedFrom<M>));
    actor.subscribe({ error: (error) => (this.#crash = { error }) });
    return actor.start();
  }

  #deliver(event: AnyEventObject, at: number): void {
    const { board, onStep } = this.#options;
    this.#actor.send({ ...event, at });
    // XState would report this on a timer, and leave a dead actor behind.
    if (this.#crash) throw this.#crash.error;

    const emitted = this.#emitted;
    this.#emitted = [];
    for (const each of emitted as readonly AnyEventObject[]) if (each.type === 'note') board.note((each as Noted).note);
    this.#syncEffects();
    board.onTransition?.({ actor: this.name, event: event.type, value: this.#actor.getSnapshot().value, at });
    onStep?.(emitted, at);
  }

  #syncEffects(): void {
    const { board } = this.#options;
    const { requests, deadlines } = this.#effects;
    for (const type of Object.keys({ ...this.#asked, ...requests }) as RequestType[]) {
      const request = requests[type];
      if (request === this.#asked[type]) continue;
      if (this.#asked[type]) board.cancel(this.name, type);
      if (request) board.request(this.name, request);
    }
    this.#asked = requests;

    const entries = Object.entries(deadlines);
    this.#fired = Object.fromEntries(entries.filter(([name, time]) => this.#fired[name] === time));
    const waiting = entries.filter(([name]) => !(name in this.#fired)).map(([, time]) => time);
    this.dueAt = waiting.length > 0 ? Math.min(...waiting) : undefined;
  }
}
