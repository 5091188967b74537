import { lastValueFrom, Observable, takeUntil, tap, toArray, type Subscriber } from 'rxjs';
import { whenAborted } from '../../src/model/abort.ts';
import { failure, type Failure } from '../../src/model/failure.ts';
import type { Resource } from '../../src/model/kinds.ts';
import type {
  ClusterPort,
  Cursor,
  ListEvent,
  RawObject,
  Scope,
  WatchEvent,
  Written,
} from '../../src/model/ports/cluster.ts';
import type { Scene } from './scene.ts';

/**
 * - `down`: calls fail. `slow`: they, or their answers, take seconds. `lossy`: writes are made, but their answers lost.
 * - `conflicts`: writes lose a race. `lagging`: watch events come late.
 */
export const TROUBLES = ['down', 'slow', 'lossy', 'conflicts', 'lagging'] as const;
export type Trouble = (typeof TROUBLES)[number];

export const LONGEST_TRAVEL_MS = 3500;

const TIMED_OUT = failure('timeout', 'the API server did not answer in time');
const OUTAGES = [failure('unreachable', 'the API server cannot be reached'), failure('error', 'it answered 500')];

/** What is already on its way when the subscriber leaves still takes its time, and is then dropped. */
function relayed<T>(relay: (to: Subscriber<T>, signal: AbortSignal) => Promise<void>): Observable<T> {
  return new Observable((subscriber) => {
    const leaving = new AbortController();
    relay(subscriber, leaving.signal).then(
      () => subscriber.complete(),
      (error: unknown) => subscriber.error(error),
    );
    return () => leaving.abort();
  });
}

/** One replica's way to the API server, which can go wrong for one kind or for all. */
export class ApiLink {
  readonly port: ClusterPort;
  /** The newest resourceVersion that the replica has been shown, by kind. */
  readonly seen = new Map<string, number>();
  onShow: () => void = () => {};
  /** Hears of each write as it leaves. */
  onWrite: (resource: Resource, object: RawObject) => void = () => {};
  readonly #scene: Scene;
  readonly #inner: ClusterPort;
  readonly #troubles: { trouble: Trouble; only: Resource | undefined; until: number }[] = [];
  #lastHitAt: Partial<Record<Resource, number>> = {};

  constructor(scene: Scene, client: string) {
    const inner = scene.cluster.port(client);
    this.#scene = scene;
    this.#inner = inner;
    const write =
      (verb: 'create' | 'update' | 'updateStatus' | 'apply') =>
      (resource: Resource, object: RawObject, signal: AbortSignal) => {
        if (!signal.aborted) this.onWrite(resource, object);
        return this.#write(resource, () => inner[verb](resource, object, signal));
      };
    this.port = {
      list: (scope) => relayed((to, signal) => this.#list(scope, to, signal)),
      watch: (scope, from) => relayed((to, signal) => this.#watch(scope, from, to, signal)),
      get: (address, signal) => this.#call(address.resource, () => inner.get(address, signal)),
      create: write('create'),
      update: write('update'),
      updateStatus: write('updateStatus'),
      apply: write('apply'),
      remove: (...call) => inner.remove(...call),
      close: () => inner.close(),
    };
  }

  spoil(trouble: Trouble, only: Resource | undefined, ms: number): void {
    this.#troubles.push({ trouble, only, until: this.#scene.clock.now() + ms });
  }

  /** Whether a call about this kind has met trouble within the last `ms`. */
  troubled(resource: Resource, ms: number): boolean {
    return this.#scene.clock.now() - (this.#lastHitAt[resource] ?? -Infinity) <= ms;
  }

  #has(trouble: Trouble, resource: Resource): boolean {
    const now = this.#scene.clock.now();
    const hit = this.#troubles.some(
      (it) => it.trouble === trouble && now < it.until && (it.only ?? resource) === resource,
    );
    if (hit) this.#lastHitAt[resource] = now;
    return hit;
  }

  #travel(resource: Resource): Promise<void> {
    const { clock, dice } = this.#scene;
    return clock.sleep(this.#has('slow', resource) ? dice.between(200, LONGEST_TRAVEL_MS) : dice.between(1, 8));
  }

  async #call<T>(resource: Resource, make: () => Promise<T>): Promise<T | Failure> {
    await this.#travel(resource);
    if (this.#has('down', resource)) return this.#scene.dice.pick(OUTAGES);
    const answer = await make();
    await this.#travel(resource);
    return answer;
  }

  #write(resource: Resource, make: () => Promise<Written>): Promise<Written> {
    return this.#call(resource, async () => {
      if (this.#has('conflicts', resource) && this.#scene.dice.chance(0.7))
        return failure('conflict', 'it was modified');
      const written = await make();
      return this.#has('lossy', resource) ? TIMED_OUT : written;
    });
  }

  /** A list that fails may have given some of its pages. */
  async #list(scope: Scope, to: Subscriber<ListEvent>, signal: AbortSignal): Promise<void> {
    const answer = await this.#call(scope.resource, () =>
      lastValueFrom(this.#inner.list(scope).pipe(takeUntil(whenAborted(signal)), toArray())),
    );
    let events: ListEvent[] = Array.isArray(answer) ? answer : [{ type: 'listed', result: answer }];
    if (this.#has('lossy', scope.resource)) {
      events = [...events.filter(({ type }) => type === 'page').slice(0, 1), { type: 'listed', result: TIMED_OUT }];
    }
    for (const event of events) {
      if (event.type === 'listed' && event.result.ok) this.#show(scope, event.result.resourceVersion);
      to.next(event);
    }
  }

  /** The events of one watch keep their order, but those of different watches do not. */
  async #watch(scope: Scope, from: Cursor, to: Subscriber<WatchEvent>, signal: AbortSignal): Promise<void> {
    const { clock, dice } = this.#scene;
    await this.#travel(scope.resource);
    if (this.#has('down', scope.resource))
      return to.next({ type: 'closed', result: { ...dice.pick(OUTAGES), cursor: from } });
    let last = 0;
    const inTurn = (deliver: () => void): void => {
      const lag = this.#has('lagging', scope.resource) ? dice.between(300, 4000) : dice.between(1, 12);
      last = Math.max(last, clock.now() + lag);
      clock.at(last, deliver);
    };
    const relay = (event: WatchEvent): void => {
      if (event.type === 'opened') to.next(event);
      if (!('object' in event)) return;
      inTurn(() => {
        this.#show(scope, event.object.metadata.resourceVersion);
        to.next(event);
      });
    };
    const events = this.#inner.watch(scope, from).pipe(takeUntil(whenAborted(signal)), tap(relay));
    const final = await lastValueFrom(events, { defaultValue: undefined });
    await new Promise<void>((resolve) => inTurn(resolve));
    if (final?.type === 'closed') to.next(final);
  }

  #show({ resource, namespace }: Scope, resourceVersion: string | undefined): void {
    if (namespace) return;
    this.seen.set(resource, Number(resourceVersion));
    this.onShow();
  }
}
