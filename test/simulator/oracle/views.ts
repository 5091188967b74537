import type { History } from './history.ts';
import { Reading } from './reading.ts';

/**
 * A version of the manifests that a replica has been shown. Each kind has its own watch, so a replica can be further on
 * with one than with another. `from` and `until` are moments, which count the changes of any replica's view.
 */
export interface View {
  readonly replica: string;
  readonly reading: Reading;
  readonly from: number;
  until: number;
}

/** Every view that any replica has had. */
export class Views {
  /** Oldest first. */
  readonly all: View[] = [];
  /** Nothing that a mere standby has seen is in effect. */
  readonly acting = new Set<string>();
  /** Whether some replica or the cluster still has the installation paused. */
  paused: () => boolean = () => false;
  moment = 0;
  readonly #history: History;
  readonly #current = new Map<string, View>();
  readonly #mixtures = new Map<string, View>();
  readonly #readings = new Map<string, Reading>();

  constructor(history: History) {
    this.#history = history;
  }

  /** The manifests as they are. */
  get present(): Reading {
    return this.#readingUpTo(() => Infinity);
  }

  of(replica: string): View | undefined {
    return this.#current.get(replica);
  }

  /** `seen` has the newest resourceVersion of each kind. */
  shown(replica: string, seen: ReadonlyMap<string, number>): void {
    if (!this.#history.versions.every(({ kind }) => seen.has(kind))) return;
    const reading = this.#readingUpTo((kind) => seen.get(kind) ?? 0);
    if (reading === this.of(replica)?.reading) return;
    this.#end(this.of(replica));
    const view = { replica, reading, from: this.moment, until: Infinity };
    this.all.push(view);
    this.#current.set(replica, view);
  }

  /** What it serves under an order counts beside what it has been shown, until it is given another or none. */
  mixed(replica: string, reading: Reading | undefined): void {
    this.#end(this.#mixtures.get(replica));
    if (!reading) return;
    const view = { replica, reading, from: this.moment, until: Infinity };
    this.all.push(view);
    this.#mixtures.set(replica, view);
  }

  ended(replica: string): void {
    this.#end(this.of(replica));
    this.mixed(replica, undefined);
  }

  #end(view: View | undefined): void {
    if (view) view.until = Math.min(view.until, this.moment);
    this.moment++;
  }

  /** Those that were some acting replica's between two moments. */
  between(first: number, last: number): View[] {
    return this.all.filter(({ replica, from, until }) => until >= first && from <= last && this.acting.has(replica));
  }

  #readingUpTo(newest: (kind: string) => number): Reading {
    const versions = this.#history.versions.filter(({ kind, resourceVersion }) => resourceVersion <= newest(kind));
    const key = versions.map(({ resourceVersion }) => resourceVersion).join();
    const reading = this.#readings.get(key) ?? new Reading(this.#history, versions);
    this.#readings.set(key, reading);
    return reading;
  }
}
