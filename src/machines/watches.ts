import type { ObjectKey } from '../model/keys.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { WatchSpec } from '../model/requests.ts';
import type { WatchView } from '../model/view.ts';
import { activeName } from './gateway/summary.ts';
import { ActorRunner } from './actor-runner.ts';
import type { ActorState } from './actor-runner.ts';
import type { EffectDispatcher } from './effect-dispatcher.ts';
import { watchMachine } from './watch.ts';
import type { WatchContext } from './watch.ts';

type WatchRunner = ActorRunner<typeof watchMachine>;

export interface WatchesState {
  readonly actors: readonly { readonly spec: WatchSpec; readonly actor: ActorState }[];
  readonly heardAt: readonly (readonly [string, number])[];
}

/** What RBAC puts out of reach of these watches weakens a promise, but must not keep the controller from starting. */
function isDenied({ spec, error }: WatchContext): boolean {
  const isNeeded = (spec.feeds === 'objects' && !spec.optional) || spec.feeds === 'members';
  return !isNeeded && error?.reason === 'forbidden';
}

export function isListed(watch: WatchContext): boolean {
  return watch.loaded || isDenied(watch);
}

/** The watch actors. Those of a dedicated fleet come and go with it. */
export class Watches {
  readonly #dispatcher: EffectDispatcher;
  readonly #seed: string;
  readonly #actors = new Map<string, WatchRunner>();
  readonly #heardAt = new Map<string, number>();

  constructor(dispatcher: EffectDispatcher, seed: string) {
    this.#dispatcher = dispatcher;
    this.#seed = seed;
  }

  get all(): WatchRunner[] {
    return [...this.#actors.values()];
  }

  /** The common watches plus this fleet's own. Every fleet needs the shared fleet's members, to exclude those nodes. */
  neededBy(fleet: string | undefined): WatchContext[] {
    return this.all
      .map(({ context }) => context)
      .filter(
        ({ spec }) => (spec.fleet ?? fleet) === fleet || (spec.fleet === DEFAULT_FLEET && spec.feeds === 'members'),
      );
  }

  /** Why one of these watches may not read what it should. */
  denial(feeds: WatchSpec['feeds'], fleet?: string): string | undefined {
    for (const { context } of this.#actors.values()) {
      const { spec, error } = context;
      if (spec.feeds === feeds && (fleet ?? spec.fleet) === spec.fleet && isDenied(context)) return error?.message;
    }
    return undefined;
  }

  relist(feeds: WatchSpec['feeds'], at: number): void {
    for (const actor of this.all) if (actor.context.spec.feeds === feeds) actor.send({ type: 'relist' }, at);
  }

  get relisting(): boolean {
    return this.all.some(({ context }) => context.relisting && !isDenied(context));
  }

  open(specs: readonly WatchSpec[], at: number): void {
    for (const spec of specs) (this.#actors.get(spec.id) ?? this.add(spec)).send({ type: 'start' }, at);
  }

  add(spec: WatchSpec): WatchRunner {
    const actor: WatchRunner = new ActorRunner(watchMachine, {
      name: `watch/${spec.id}`,
      dispatcher: this.#dispatcher,
      input: { spec, seed: this.#seed },
      onStep: (emitted, at) => {
        if (actor.snapshot.matches('watching')) this.#heardAt.set(spec.id, at);
        // After an outage the kinds should catch up together, not each after a backoff of its own.
        if (!emitted.some(({ note }) => note.what === 'watch-recovered')) return;
        for (const other of this.all) if (other !== actor) other.send({ type: 'nudge' }, at);
      },
    });
    this.#actors.set(spec.id, actor);
    return actor;
  }

  close(fleet: string): void {
    for (const [id, actor] of this.#actors) {
      if (actor.context.spec.fleet !== fleet) continue;
      actor.close();
      this.#actors.delete(id);
      this.#heardAt.delete(id);
    }
  }

  heardOf(key: ObjectKey, at: number): void {
    const [kind = '', namespace] = key.split('/');
    this.#heardAt.set(this.#actors.has(kind) ? kind : `${kind}/${namespace}`, at);
  }

  view(): WatchView[] {
    return this.all.map(({ snapshot: { value, context } }) => {
      const { spec, loaded, staleSince, error } = context;
      const lastHeardAt = this.#heardAt.get(spec.id);
      return { id: spec.id, state: activeName(value), loaded, staleSince, lastHeardAt, error: error?.message };
    });
  }

  save(): WatchesState {
    return {
      actors: this.all.map((actor) => ({ spec: actor.context.spec, actor: actor.save() })),
      heardAt: [...this.#heardAt],
    };
  }

  restore({ actors, heardAt }: WatchesState): void {
    for (const { spec, actor } of actors) (this.#actors.get(spec.id) ?? this.add(spec)).restore(actor);
    for (const [id, at] of heardAt) this.#heardAt.set(id, at);
  }
}
