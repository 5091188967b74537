import { backoffMs } from '../../model/backoff.ts';
import type { Memo } from '../../model/derive/index.ts';
import type { Failure } from '../../model/failure.ts';
import type { LookUp } from '../../model/fleets.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Secret } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Request, Result } from '../../model/requests.ts';
import type { Store } from '../../model/store.ts';
import type { Caller, EffectDispatcher } from '../effect-dispatcher.ts';

const MOST_IN_FLIGHT = 16;
const RETRY = { firstMs: 250, capMs: 10_000 };

interface Fetch {
  readonly failures: number;
  readonly notBefore: number;
}

export interface SecretFetcherState {
  readonly queue: readonly (readonly [ObjectKey, Fetch])[];
  readonly inFlight: readonly (readonly [ObjectKey, Fetch])[];
  readonly released: readonly ObjectKey[];
  readonly lastFailure: Failure | undefined;
}

/** Fetches the Secrets that translation reads, and lets go of the content of those it no longer does. */
export class SecretFetcher implements Caller {
  readonly #name: string;
  readonly #dispatcher: EffectDispatcher;
  readonly #store: Store;
  readonly #beforePause: LookUp;
  readonly #needed = new Set<ObjectKey>();
  readonly #released = new Set<ObjectKey>();
  /** Asked for during this step, in an order that depends on the graph's history. They join the queue sorted. */
  readonly #asked = new Set<ObjectKey>();
  readonly #queue = new Map<ObjectKey, Fetch>();
  readonly #inFlight = new Map<ObjectKey, Fetch>();
  #lastFailure: Failure | undefined;

  constructor(name: string, dispatcher: EffectDispatcher, store: Store, reads: Memo<unknown>, beforePause: LookUp) {
    this.#name = name;
    this.#dispatcher = dispatcher;
    this.#store = store;
    this.#beforePause = beforePause;
    dispatcher.connect(name, this);
    reads.onChange((text, read) => {
      const key = text as ObjectKey;
      if (read === undefined) this.#needed.delete(key);
      else this.#needed.add(key);
      if (read === undefined) this.#released.add(key);
      if (read === 'unread') this.#asked.add(key);
      else if (read === undefined || read === 'missing')
        for (const keys of [this.#asked, this.#queue]) keys.delete(key);
    });
  }

  /** Stores a Secret. An edit to one in use leaves the old content in place until the new has been fetched. */
  take(secret: Secret): void {
    const key = keyOf(secret);
    const known = this.#store.all('Secret').get(key);
    const inUse = this.#needed.has(key);
    if (inUse && !secret.content) this.#asked.add(key);
    if (!inUse && secret.content) this.#released.add(key);
    if (secret.content || !inUse || !known?.content || known.uid !== secret.uid) this.#store.set(key, secret);
  }

  /** Some Secret in use has been asked for and not yet answered; with `failing`, also one whose fetch failed. */
  awaits({ failing }: { failing: boolean }): boolean {
    for (const fetches of [this.#inFlight, this.#queue]) {
      for (const { failures } of fetches.values()) if (failing || failures === 0) return true;
    }
    return [...this.#asked].some((key) => !this.#queue.has(key));
  }

  get trouble(): string | undefined {
    return this.#lastFailure?.message;
  }

  get dueAt(): number | undefined {
    if (this.#inFlight.size >= MOST_IN_FLIGHT) return undefined;
    let first: number | undefined;
    for (const [key, { notBefore }] of this.#queue) {
      if (!this.#inFlight.has(key)) first = Math.min(notBefore, first ?? notBefore);
    }
    return first;
  }

  /** Starts the fetches that may start. */
  due(at: number): void {
    for (const key of sortedUnique(this.#asked))
      if (!this.#queue.has(key)) this.#queue.set(key, { failures: 0, notBefore: 0 });
    this.#asked.clear();
    for (const [key, fetch] of this.#queue) {
      if (this.#inFlight.size >= MOST_IN_FLIGHT) break;
      if (fetch.notBefore > at || this.#inFlight.has(key)) continue;
      this.#queue.delete(key);
      this.#inFlight.set(key, fetch);
      this.#dispatcher.request(this.#name, { type: 'fetch-secret', key });
    }
  }

  /** Call it only when nothing is half decided: a trial stops reading Secrets that the next revision needs again. */
  dropUnused(): void {
    for (const key of this.#released) {
      const { content, ...metadata } = this.#store.all('Secret').get(key) ?? {};
      if (content && !this.#needed.has(key)) this.#store.set(key, metadata as Secret);
    }
    this.#released.clear();
  }

  answered(request: Request, result: Result, at: number): void {
    if (request.type !== 'fetch-secret') return;
    const { key } = request;
    const failures = (this.#inFlight.get(key)?.failures ?? 0) + 1;
    this.#inFlight.delete(key);
    // The cluster no longer has the version that a pause keeps in effect, so no fetch can bring it.
    const held = this.#beforePause(key);
    if (held?.kind === 'Secret' && held.content) return this.take(held);
    const secret = this.#store.all('Secret').get(key);
    // A fetch can also succeed and bring nothing, when the watch has meanwhile seen the Secret replaced.
    if (this.#needed.has(key) && secret && !(result.ok && secret.content)) {
      this.#queue.set(key, { failures, notBefore: at + backoffMs(RETRY, failures, key) });
    }
    if (!result.ok && result.reason !== 'not-found' && result.reason !== this.#lastFailure?.reason) {
      this.#dispatcher.note({ what: 'call-failing', call: `reading ${key}`, failure: result });
    }
    this.#lastFailure = result.ok ? undefined : result;
  }

  save(): SecretFetcherState {
    return {
      queue: [...this.#queue],
      inFlight: [...this.#inFlight],
      released: [...this.#released],
      lastFailure: this.#lastFailure,
    };
  }

  restore({ queue, inFlight, released, lastFailure }: SecretFetcherState): void {
    this.#asked.clear();
    for (const [key, fetch] of queue) this.#queue.set(key, fetch);
    for (const [key, fetch] of inFlight) this.#inFlight.set(key, fetch);
    for (const key of released) this.#released.add(key);
    this.#lastFailure = lastFailure;
  }
}
