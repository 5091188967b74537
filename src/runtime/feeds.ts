import { map, pipe, Subject, type OperatorFunction } from 'rxjs';
import { pausedBecause } from '../model/brake.ts';
import type { InputEvent } from '../model/inputs.ts';
import { DEFAULT_FLEET } from '../model/node.ts';
import type { WatchSpec } from '../model/requests.ts';
import { fleetMembers, objectChanges, podsLeftAlone, soleObject, type WatchEvent } from '../streams/index.ts';
import type { LedgerStore } from './ledger/store.ts';
import type { ShellDeps } from './deps.ts';

export interface Sink {
  next(event: InputEvent): void;
  error(error: unknown): void;
}

/** One stream for each watch, from its raw events to the input that it feeds. */
export class Feeds {
  readonly #deps: ShellDeps;
  readonly #ledger: LedgerStore;
  readonly #sink: Sink;
  readonly #streams = new Map<string, { readonly spec: WatchSpec; readonly events: Subject<WatchEvent> }>();

  constructor(deps: ShellDeps, ledger: LedgerStore, sink: Sink) {
    this.#deps = deps;
    this.#ledger = ledger;
    this.#sink = sink;
  }

  send(spec: WatchSpec, event: WatchEvent): void {
    let stream = this.#streams.get(spec.id);
    if (!stream) {
      if (spec.discovery?.byGatewayLabel) this.#dropEndedFleets();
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

  #operatorFor({
    id,
    feeds,
    fleet = DEFAULT_FLEET,
    scope,
    discovery,
  }: WatchSpec): OperatorFunction<WatchEvent, InputEvent> {
    const into = <T>(read: OperatorFunction<WatchEvent, T>, wrap: (value: T) => InputEvent) => pipe(read, map(wrap));
    switch (feeds) {
      case 'objects':
        return into(objectChanges(this.#deps.vault), (changes) => ({ type: feeds, changes }));
      case 'members':
        if (!discovery) throw new Error(`watch ${id} does not say whose members it brings`);
        return into(fleetMembers(discovery), (members) => ({ type: feeds, fleet, members }));
      case 'left-alone':
        return into(podsLeftAlone(), (pods) => ({ type: feeds, fleet, pods }));
      case 'ledger':
        return into(soleObject(), (raw) => ({ type: feeds, fleet, saved: this.#ledger.read(scope.resource, raw) }));
      case 'brake':
        return into(soleObject(), (raw) => ({ type: feeds, reason: pausedBecause(raw?.metadata['annotations']) }));
      case 'saved-pause':
        return into(soleObject(), (raw) => ({ type: feeds, saved: this.#ledger.readPause(raw) }));
    }
  }

  #dropEndedFleets(): void {
    const live = new Set(this.#deps.core.view().fleets.map(({ name }) => name));
    for (const [id, { spec }] of this.#streams) if (spec.fleet && !live.has(spec.fleet)) this.#streams.delete(id);
  }
}
