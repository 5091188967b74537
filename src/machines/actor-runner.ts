import { createActor } from 'xstate';
import type { AnyActorRef, AnyEventObject, AnyMachineSnapshot, AnyStateMachine, ContextFrom } from 'xstate';
import type { EmittedFrom, EventFromLogic, InputFrom, InspectionEvent, Snapshot, SnapshotFrom } from 'xstate';
import type { Request, RequestType, Result } from '../model/requests.ts';
import type { Caller, EffectDispatcher } from './effect-dispatcher.ts';
import type { Effects, Noted } from './effects.ts';

type Unstamped<E> = E extends unknown ? Omit<E, 'at'> : never;

type Deliver = (event: AnyEventObject, at: number) => void;

export interface RunnerOptions<M extends AnyStateMachine> {
  readonly name: string;
  readonly dispatcher: EffectDispatcher;
  readonly input: InputFrom<M>;
  /** Called after each event, with whatever the actor emitted. Notes have become commands by then. */
  readonly onStep?: (emitted: readonly EmittedFrom<M>[], at: number) => void;
}

export interface ActorState {
  readonly snapshot: Snapshot<unknown>;
  /** By actor name, the deadlines that have been delivered. */
  readonly fired: Readonly<Record<string, Effects['deadlines']>>;
}

/** Turns the requests and deadlines in one actor's context into commands, and their outcomes into events. */
class ActorEffects implements Caller {
  readonly name: string;
  readonly actor: AnyActorRef;
  dueAt: number | undefined;
  fired: Effects['deadlines'];
  readonly #deliver: Deliver;
  #asked: Effects['requests'];

  constructor(name: string, actor: AnyActorRef, deliver: Deliver, restored: ActorState | undefined) {
    this.name = name;
    this.actor = actor;
    this.fired = restored?.fired[name] ?? {};
    this.#deliver = deliver;
    this.#asked = restored ? this.#effects.requests : {};
  }

  get snapshot(): AnyMachineSnapshot {
    return this.actor.getSnapshot() as AnyMachineSnapshot;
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
      if (time === undefined || time > at || this.fired[name] === time) continue;
      this.fired = { ...this.fired, [name]: time };
      this.#deliver({ type: `${name}.due` }, at);
    }
  }

  dispatchTo(dispatcher: EffectDispatcher): void {
    const { requests, deadlines } = this.#effects;
    for (const type of Object.keys({ ...this.#asked, ...requests }) as RequestType[]) {
      const request = requests[type];
      if (request === this.#asked[type]) continue;
      if (this.#asked[type]) dispatcher.cancel(this.name, type);
      if (request) dispatcher.request(this.name, request);
    }
    this.#asked = requests;

    const entries = Object.entries(deadlines);
    this.fired = Object.fromEntries(entries.filter(([name, time]) => this.fired[name] === time));
    const waiting = entries.filter(([name]) => !(name in this.fired)).map(([, time]) => time);
    this.dueAt = waiting.length > 0 ? Math.min(...waiting) : undefined;
  }

  get #effects(): Effects {
    return this.snapshot.context as Effects;
  }
}

/** Runs one actor, and the children that it invokes for its whole life. A child is named `parent/id`. */
export class ActorRunner<M extends AnyStateMachine> {
  readonly name: string;
  readonly #options: RunnerOptions<M>;
  readonly #machine: M;
  #root: AnyActorRef;
  #all: readonly ActorEffects[] = [];
  #emitted: AnyEventObject[] = [];
  #crash: { readonly error: unknown } | undefined;

  constructor(machine: M, options: RunnerOptions<M>) {
    this.name = options.name;
    this.#options = options;
    this.#machine = machine;
    this.#root = this.#start();
  }

  save(): ActorState {
    const fired = Object.fromEntries(this.#all.map((each) => [each.name, each.fired]));
    return { snapshot: this.#root.getPersistedSnapshot(), fired };
  }

  restore(state: ActorState): void {
    this.#root = this.#start(state);
    for (const each of this.#all) each.dispatchTo(this.#options.dispatcher);
  }

  get snapshot(): SnapshotFrom<M> {
    return this.#root.getSnapshot() as SnapshotFrom<M>;
  }

  get context(): ContextFrom<M> {
    return (this.snapshot as AnyMachineSnapshot).context as ContextFrom<M>;
  }

  /** The actor itself, then its children. */
  get actors(): readonly { readonly name: string; readonly snapshot: AnyMachineSnapshot }[] {
    return this.#all;
  }

  send(event: Unstamped<EventFromLogic<M>>, at: number): void {
    this.#deliver(this.#root, event as unknown as AnyEventObject, at);
  }

  /** Cancels whatever it has asked for. */
  close(): void {
    for (const { name } of this.#all) this.#options.dispatcher.disconnect(name);
  }

  #start(restored?: ActorState): AnyActorRef {
    const { name, input, dispatcher } = this.#options;
    const inspect = (seen: InspectionEvent): void => this.#reportTransition(seen);
    const root = createActor<AnyStateMachine>(this.#machine, {
      id: name,
      input,
      snapshot: restored?.snapshot,
      inspect,
    });
    const children = Object.entries((root.getSnapshot() as AnyMachineSnapshot).children as Record<string, AnyActorRef>);
    const actors = [[name, root] as const, ...children.map(([id, child]) => [`${name}/${id}`, child] as const)];
    this.#all = actors.map(([own, actor]) => {
      const effects = new ActorEffects(own, actor, (event, at) => this.#deliver(actor, event, at), restored);
      actor.on('*', (event: AnyEventObject) => this.#emitted.push(event));
      actor.subscribe({ error: (error: unknown) => (this.#crash ??= { error }) });
      dispatcher.connect(own, effects);
      return effects;
    });
    return root.start();
  }

  #reportTransition(seen: InspectionEvent): void {
    if (seen.type !== '@xstate.snapshot' || !('at' in seen.event)) return;
    const { name = '' } = this.#all.find(({ actor }) => actor === seen.actorRef) ?? {};
    const { value, context } = seen.snapshot as AnyMachineSnapshot;
    this.#options.dispatcher.onTransition?.({
      actor: name,
      event: seen.event.type,
      value,
      context,
      at: seen.event['at'] as number,
    });
  }

  #deliver(actor: AnyActorRef, event: AnyEventObject, at: number): void {
    const { dispatcher, onStep } = this.#options;
    actor.send({ ...event, at });
    // XState would report this on a timer, and leave a dead actor behind.
    if (this.#crash) throw this.#crash.error;

    const emitted = this.#emitted;
    this.#emitted = [];
    for (const each of emitted) if (each.type === 'note') dispatcher.note((each as Noted).note);
    for (const each of this.#all) each.dispatchTo(dispatcher);
    onStep?.(emitted as EmittedFrom<M>[], at);
  }
}
