import { map, mergeMap, Subject, type OperatorFunction } from 'rxjs';
import type { Happening } from '../model/inputs.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import type { WatchSpec } from '../model/requests.ts';
import { fleetMembers, objectChanges, type WatchEvent } from '../streams/index.ts';
import type { LedgerStore } from './ledger/store.ts';
import type { Surroundings } from './surroundings.ts';

export interface Sink {
  next(happening: Happening): void;
  error(error: unknown): void;
}

/** One stream for each watch, from its raw events to the input that it feeds. */
export class Feeds {
  readonly #surroundings: Surroundings;
  readonly #ledger: LedgerStore;
  readonly #sink: Sink;
  readonly #streams = new Map<string, { readonly spec: WatchSpec; readonly events: Subject<WatchEvent> }>();

  constructor(surroundings: Surroundings, ledger: LedgerStore, sink: Sink) {
    this.#surroundings = surroundings;
    this.#ledger = ledger;
    this.#sink = sink;
  }

  send(spec: WatchSpec, event: WatchEvent): void {
    let stream = this.#streams.get(spec.id);
    if (!stream) {
      stream = { spec, events: new Subject() };
      stream.events.pipe(this.#operatorFor(spec)).subscribe(this.#sink);
      this.#streams.set(spec.id, stream);
    }
    stream.events.next(event);
  }

  /** The watch that has the metadata of this namespace's Secrets. */
  secretWatch(namespace: string): WatchSpec | undefined {
    return [...this.#streams.values()]
      .map(({ spec }) => spec)
      .find(
        ({ feeds, scope }) =>
          feeds === 'objects' && scope.resource === 'Secret' && (scope.namespace || namespace) === namespace,
      );
  }

  close(): void {
    for (const { events } of this.#streams.values()) events.complete();
  }

  #operatorFor({ feeds, fleet = DEFAULT_FLEET, scope }: WatchSpec): OperatorFunction<WatchEvent, Happening> {
    const { vault, settings } = this.#surroundings;
    if (feeds === 'objects') {
      return (events) =>
        events.pipe(
          objectChanges(vault),
          map((changes) => ({ type: 'objects', changes })),
        );
    }
    if (feeds === 'ledger') {
      return (events) =>
        events.pipe(
          soleObject(),
          map((raw) => ({ type: 'ledger', fleet, saved: this.#ledger.read(scope.resource, raw) })),
        );
    }
    if (!('discovery' in settings.fleet)) throw new Error('a fleet of fixed nodes has no members to watch');
    const { discovery } = settings.fleet;
    return (events) =>
      events.pipe(
        fleetMembers(discovery),
        map((members) => ({ type: 'members', fleet, members })),
      );
  }
}

/** For a watch on one name: that object after each list and each change, or `undefined` when there is none. */
function soleObject(): OperatorFunction<WatchEvent, RawObject | undefined> {
  let listed: RawObject | undefined;
  return mergeMap((event) => {
    if (event.type === 'list-started') listed = undefined;
    if (event.type === 'page') listed = event.items[0] ?? listed;
    if (event.type === 'list-finished') return [listed];
    return event.type === 'event' ? [event.action === 'DELETED' ? undefined : event.object] : [];
  });
}
