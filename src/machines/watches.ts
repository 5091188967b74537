import type { ObjectKey } from '../model/keys.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { WatchSpec } from '../model/requests.ts';
import type { WatchView } from '../model/view.ts';
import { activeName } from './gateway/standing.ts';
import { Host } from './host.ts';
import type { HostState } from './host.ts';
import type { Switchboard } from './switchboard.ts';
import { watchMachine } from './watch.ts';
import type { WatchContext } from './watch.ts';

type WatchHost = Host<typeof watchMachine>;

export interface WatchesState {
  readonly hosts: readonly { readonly spec: WatchSpec; readonly host: HostState }[];
  readonly heardAt: readonly (readonly [string, number])[];
}

/** What RBAC puts out of reach of these watches weakens a promise, but must not keep the controller from starting. */
function isDenied({ spec, error }: WatchContext): boolean {
  return spec.feeds !== 'objects' && spec.feeds !== 'members' && error?.reason === 'forbidden';
}

export function isListed(watch: WatchContext): boolean {
  return watch.loaded || isDenied(watch);
}

/** The watch actors. Those of a dedicated fleet come and go with it. */
export class Watches {
  readonly #board: Switchboard;
  readonly #seed: string;
  readonly #hosts = new Map<string, WatchHost>();
  readonly #heardAt = new Map<string, number>();

  constructor(board: Switchboard, seed: string) {
    this.#board = board;
    this.#seed = seed;
  }

  get all(): WatchHost[] {
    return [...this.#hosts.values()];
  }

  /** Those that all need, and a fleet's own. The former take in the shared fleet's members, which others keep off. */
  neededBy(fleet: string | undefined): WatchContext[] {
    return this.all
      .map(({ context }) => context)
      .filter(
        ({ spec }) => (spec.fleet ?? fleet) === fleet || (spec.fleet === DEFAULT_FLEET && spec.feeds === 'members'),
      );
  }

  /** Why one of these watches may not read what it should. */
  denial(feeds: WatchSpec['feeds'], fleet?: string): string | undefined {
    for (const { context } of this.#hosts.values()) {
      const { spec, error } = context;
      if (spec.feeds === feeds && (fleet ?? spec.fleet) === spec.fleet && isDenied(context)) return error?.message;
    }
    return undefined;
  }

  open(specs: readonly WatchSpec[], at: number): void {
    for (const spec of specs) (this.#hosts.get(spec.id) ?? this.add(spec)).send({ type: 'start' }, at);
  }

  add(spec: WatchSpec): WatchHost {
    const host: WatchHost = new Host(watchMachine, {
      name: `watch/${spec.id}`,
      board: this.#board,
      input: { spec, seed: this.#seed },
      onStep: (emitted, at) => {
        if (host.snapshot.matches('watching')) this.#heardAt.set(spec.id, at);
        // After an outage the kinds should catch up together, not each after a backoff of its own.
        if (!emitted.some(({ note }) => note.what === 'watch-recovered')) return;
        for (const other of this.all) if (other !== host) other.send({ type: 'nudge' }, at);
      },
    });
    this.#hosts.set(spec.id, host);
    return host;
  }

  close(fleet: string): void {
    for (const [id, host] of this.#hosts) {
      if (host.context.spec.fleet !== fleet) continue;
      this.#board.disconnect(host.name);
      this.#hosts.delete(id);
      this.#heardAt.delete(id);
    }
  }

  heardOf(key: ObjectKey, at: number): void {
    const [kind = '', namespace] = key.split('/');
    this.#heardAt.set(this.#hosts.has(kind) ? kind : `${kind}/${namespace}`, at);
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
      hosts: this.all.map((host) => ({ spec: host.context.spec, host: host.save() })),
      heardAt: [...this.#heardAt],
    };
  }

  restore({ hosts, heardAt }: WatchesState): void {
    for (const { spec, host } of hosts) (this.#hosts.get(spec.id) ?? this.add(spec)).restore(host);
    for (const [id, at] of heardAt) this.#heardAt.set(id, at);
  }
}
