import type { StateValue } from 'xstate';
import type { Command } from '../model/commands.ts';
import type { Note } from '../model/notes.ts';
import type { Request, Result } from '../model/requests.ts';

/** A part of the core that makes requests and sets deadlines. */
export interface Caller {
  answered(request: Request, result: Result, at: number): void;
  progressed?(request: Request, at: number): void;
  /** The earliest of its deadlines. */
  readonly dueAt: number | undefined;
  due(at: number): void;
}

export interface Call {
  readonly caller: string;
  readonly request: Request;
}

export interface DispatcherState {
  /** Deadlines of one moment fire in this order. */
  readonly callers: readonly string[];
  readonly calls: readonly (readonly [string, Call])[];
  readonly serial: number;
  readonly wakeAt: number | undefined;
}

/** An actor has handled an event. `value` and `context` are as it has them afterwards. */
export interface Transition {
  readonly actor: string;
  readonly event: string;
  readonly value: StateValue;
  readonly context: unknown;
  readonly at: number;
}

/** Collects the commands of one step, and takes results and timer firings back to whoever asked. */
export class EffectDispatcher {
  /** For whoever wants to show the actors at work. It has no say in anything. */
  onTransition: ((transition: Transition) => void) | undefined;
  readonly #callers = new Map<string, Caller>();
  readonly #calls = new Map<string, Call>();
  readonly #woken = new Set<string>();
  #commands: Command[] = [];
  #serial = 0;
  #wakeAt: number | undefined;

  save(): DispatcherState {
    return { callers: [...this.#callers.keys()], calls: [...this.#calls], serial: this.#serial, wakeAt: this.#wakeAt };
  }

  /** Call it once every caller is connected again. */
  restore({ callers, calls, serial, wakeAt }: DispatcherState): void {
    for (const name of callers) {
      const caller = this.#callers.get(name);
      if (caller && this.#callers.delete(name)) this.#callers.set(name, caller);
    }
    for (const [id, call] of calls) this.#calls.set(id, call);
    this.#serial = serial;
    this.#wakeAt = wakeAt;
  }

  connect(name: string, caller: Caller): void {
    this.#callers.set(name, caller);
  }

  disconnect(name: string): void {
    this.cancel(name);
    this.#callers.delete(name);
  }

  request(caller: string, request: Request): void {
    const id = String(++this.#serial);
    this.#calls.set(id, { caller, request });
    this.#commands.push({ type: 'request', id, request });
  }

  /** Cancels a caller's requests of one type, or all of them. */
  cancel(caller: string, type?: Request['type']): void {
    for (const [id, call] of this.#calls) {
      if (call.caller !== caller || (type && call.request.type !== type)) continue;
      this.#calls.delete(id);
      this.#commands.push({ type: 'cancel', id });
    }
  }

  note(note: Note): void {
    this.#commands.push({ type: 'note', note });
  }

  /** A result that was cancelled on its way finds no call, and is dropped. */
  answer(id: string, result: Result, at: number): void {
    const call = this.#calls.get(id);
    this.#calls.delete(id);
    if (call) this.#wake(call.caller)?.answered(call.request, result, at);
  }

  progress(id: string, at: number): void {
    const call = this.#calls.get(id);
    if (call) this.#wake(call.caller)?.progressed?.(call.request, at);
  }

  /** Runs before every input, so that nothing acts on a right whose time is up, however late the timer is. */
  fireDeadlines(at: number): void {
    if (this.#wakeAt === undefined || this.#wakeAt > at) return;
    this.#wakeAt = undefined;
    for (const [name, { dueAt = Infinity }] of this.#callers) if (dueAt <= at) this.#wake(name)?.due(at);
  }

  /** The callers that have had a result or a deadline in this step. */
  get woken(): string[] {
    return [...this.#woken];
  }

  takeCommands(): Command[] {
    let first = Infinity;
    for (const { dueAt } of this.#callers.values()) first = Math.min(first, dueAt ?? Infinity);
    // A timer that is too early costs one idle tick, which is less than moving it every time.
    if (first < (this.#wakeAt ?? Infinity)) {
      this.#wakeAt = first;
      this.#commands.push({ type: 'wake', at: first });
    }
    const commands = this.#commands;
    this.#commands = [];
    this.#woken.clear();
    return commands;
  }

  #wake(name: string): Caller | undefined {
    this.#woken.add(name);
    return this.#callers.get(name);
  }
}
