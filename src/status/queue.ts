import { retryMs } from '../model/backoff.ts';
import type { Failure } from '../model/failure.ts';
import { BACKOFF } from './pace.ts';

const MAX_FAVOURITES = 256;
/** One turn in so many goes to whichever key has waited longest, so that prioritised keys cannot starve the others. */
const FAIR_TURN = 4;

interface Turns<K> {
  /** The newest is last. */
  readonly favourites: readonly K[];
  readonly turn: number;
  readonly pausedUntil: number;
  readonly setbacks: number;
}

export interface QueueSnapshot<K> extends Turns<K> {
  readonly ready: readonly (readonly [K, number])[];
  readonly later: readonly (readonly [K, number])[];
}

/** Keys that are due at some time, each held once. */
export class Queue<K extends string> {
  #ready = new Map<K, number>();
  #later = new Map<K, number>();
  /** Caches the least time in `#later`, and how many keys have it: after a bulk load, all do. */
  #earliest: { at: number; count: number } | undefined;
  #turns: Turns<K> = { favourites: [], turn: 0, pausedUntil: 0, setbacks: 0 };

  get size(): number {
    return this.#ready.size + this.#later.size;
  }

  /** Pauses since the last success. */
  get setbacks(): number {
    return this.#turns.setbacks;
  }

  get dueAt(): number | undefined {
    if (this.size === 0) return undefined;
    return Math.max(this.#turns.pausedUntil, this.#ready.values().next().value ?? this.#earliestLater());
  }

  /** A key that is already due keeps its place. */
  schedule(key: K, at: number, now: number): void {
    if (at <= now ? this.#ready.has(key) : this.#later.get(key) === at) return;
    this.remove(key);
    if (at <= now) this.#ready.set(key, now);
    else {
      this.#later.set(key, at);
      this.#count(at);
    }
  }

  remove(key: K): void {
    const earliest = this.#earliest;
    if (earliest && this.#later.get(key) === earliest.at && --earliest.count === 0) this.#earliest = undefined;
    this.#later.delete(key);
    this.#ready.delete(key);
  }

  /** Lets the keys go ahead of the rest whenever they are due, until newer favourites displace them. */
  favour(keys: readonly K[]): void {
    if (keys.length === 0) return;
    const added = new Set(keys);
    const favourites = [...this.#turns.favourites.filter((key) => !added.has(key)), ...added].slice(-MAX_FAVOURITES);
    this.#turns = { ...this.#turns, favourites };
  }

  /** Holds every key back, for a failure that the next one would meet too. Calls that fail together count once. */
  pause(failure: Failure, now: number): void {
    const { pausedUntil } = this.#turns;
    const setbacks = this.#turns.setbacks + (now < pausedUntil ? 0 : 1);
    this.#turns = {
      ...this.#turns,
      setbacks,
      pausedUntil: Math.max(pausedUntil, now + retryMs(BACKOFF, setbacks, failure)),
    };
  }

  succeeded(): void {
    this.#turns = { ...this.#turns, setbacks: 0 };
  }

  next(now: number): K | undefined {
    if ((this.dueAt ?? Infinity) > now) return undefined;
    if (this.#earliestLater() <= now) {
      for (const [key, at] of this.#later) if (at <= now) this.schedule(key, at, now);
    }
    const turn = (this.#turns.turn + 1) % FAIR_TURN;
    this.#turns = { ...this.#turns, turn };
    const favourite = turn === 0 ? undefined : this.#turns.favourites.findLast((key) => this.#ready.has(key));
    const key = favourite ?? this.#ready.keys().next().value;
    if (key !== undefined) this.remove(key);
    return key;
  }

  snapshot(): QueueSnapshot<K> {
    return { ...this.#turns, ready: [...this.#ready], later: [...this.#later] };
  }

  restore({ ready, later, ...turns }: QueueSnapshot<K>): void {
    this.#ready = new Map(ready);
    this.#later = new Map(later);
    this.#earliest = undefined;
    this.#turns = turns;
  }

  #earliestLater(): number {
    if (!this.#earliest) {
      this.#earliest = { at: Infinity, count: 0 };
      for (const at of this.#later.values()) this.#count(at);
    }
    return this.#earliest.at;
  }

  #count(at: number): void {
    if (this.#earliest?.at === at) this.#earliest.count++;
    else if (this.#earliest && at < this.#earliest.at) this.#earliest = { at, count: 1 };
  }
}
