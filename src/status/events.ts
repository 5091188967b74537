import { retryMs } from '../model/backoff.ts';
import { digestOf } from '../model/digest.ts';
import type { Failure, Outcome } from '../model/failure.ts';
import type { Note } from '../model/notes.ts';
import { BACKOFF, FAILURES_WORTH_A_NOTE } from './pace.ts';
import { Queue } from './queue.ts';
import type { QueueSnapshot } from './queue.ts';
import type { EventRequest } from './wording.ts';

const MAX_IN_FLIGHT = 2;
/** The API server keeps an Event for an hour. */
const RENEW_MS = 45 * 60_000;
const MAX_PASSING = 64;
const PASSING_LIFE_MS = 5 * 60_000;

interface Item {
  readonly id: string;
  readonly event: EventRequest;
  readonly failures: number;
  /** Only for an Event about a moment, which is recorded once, and not at all when it is too late. */
  readonly expiresAt?: number;
}

export interface EventsSnapshot {
  readonly items: readonly Item[];
  readonly lasting: readonly (readonly [string, readonly string[]])[];
  readonly passing: readonly string[];
  readonly inFlight: readonly string[];
  readonly queue: QueueSnapshot<string>;
  readonly failing?: Failure['reason'];
}

function idOf({ subject, reason, message }: EventRequest): string {
  return digestOf([subject.kind, subject.namespace, subject.name, subject.uid, reason, message]);
}

/** Events to record. They have a queue and calls of their own, so they never hold up a status. */
export class Events {
  readonly #queue = new Queue<string>();
  #items = new Map<string, Item>();
  #lasting = new Map<string, readonly string[]>();
  #passing: readonly string[] = [];
  #inFlight = new Set<string>();
  #failing: Failure['reason'] | undefined;

  get dueAt(): number | undefined {
    return this.#inFlight.size < MAX_IN_FLIGHT ? this.#queue.dueAt : undefined;
  }

  /** Keeps these Events, and no others, alive on an object. */
  maintain(key: string, events: readonly EventRequest[], now: number): void {
    const ids = events.map(idOf);
    for (const id of this.#lasting.get(key) ?? []) if (!ids.includes(id)) this.#drop(id);
    for (const event of events) if (!this.#items.has(idOf(event))) this.#add(event, now);
    if (ids.length > 0) this.#lasting.set(key, ids);
    else this.#lasting.delete(key);
  }

  recordOnce(event: EventRequest, now: number): void {
    const id = this.#add(event, now, now + PASSING_LIFE_MS);
    const passing = [...this.#passing.filter((other) => other !== id), id];
    for (const oldest of passing.slice(0, -MAX_PASSING)) this.#drop(oldest);
    this.#passing = passing.slice(-MAX_PASSING);
  }

  take(now: number): EventRequest[] {
    const events: EventRequest[] = [];
    while (this.#inFlight.size < MAX_IN_FLIGHT) {
      const item = this.#items.get(this.#queue.next(now) ?? '');
      if (!item) break;
      if (now > (item.expiresAt ?? Infinity)) this.#drop(item.id);
      else {
        this.#inFlight.add(item.id);
        events.push(item.event);
      }
    }
    return events;
  }

  settle(event: EventRequest, result: Outcome, now: number): Note[] {
    const id = idOf(event);
    const item = this.#inFlight.delete(id) && this.#items.get(id);
    if (!item) return [];
    if (result.ok) {
      this.#queue.succeeded();
      if (item.failures > 0) this.#failing = undefined;
      if (item.expiresAt === undefined) this.#schedule({ ...item, failures: 0 }, now + RENEW_MS, now);
      else this.#drop(id);
      return [];
    }
    const failures = item.failures + 1;
    this.#schedule({ ...item, failures }, now + retryMs(BACKOFF, failures, result), now);
    // A refusal may be one namespace's alone, so the others pause only as for any error.
    this.#queue.pause({ ...result, reason: 'error' }, now);
    if (Math.max(failures, this.#queue.setbacks) < FAILURES_WORTH_A_NOTE || this.#failing === result.reason) return [];
    this.#failing = result.reason;
    return [{ what: 'call-failing', call: 'record-event', failure: result }];
  }

  abandon(now: number): void {
    for (const id of this.#inFlight) if (this.#items.has(id)) this.#queue.schedule(id, now, now);
    this.#inFlight.clear();
  }

  snapshot(): EventsSnapshot {
    return {
      items: [...this.#items.values()],
      lasting: [...this.#lasting],
      passing: this.#passing,
      inFlight: [...this.#inFlight],
      queue: this.#queue.snapshot(),
      failing: this.#failing,
    };
  }

  restore(snapshot: EventsSnapshot): void {
    this.#items = new Map(snapshot.items.map((item) => [item.id, item]));
    this.#lasting = new Map(snapshot.lasting);
    this.#passing = snapshot.passing;
    this.#inFlight = new Set(snapshot.inFlight);
    this.#queue.restore(snapshot.queue);
    this.#failing = snapshot.failing;
  }

  #add(event: EventRequest, now: number, expiresAt?: number): string {
    const id = idOf(event);
    this.#schedule({ id, event, failures: 0, expiresAt }, now, now);
    return id;
  }

  #schedule(item: Item, at: number, now: number): void {
    this.#items.set(item.id, item);
    if (!this.#inFlight.has(item.id)) this.#queue.schedule(item.id, at, now);
  }

  #drop(id: string): void {
    this.#items.delete(id);
    this.#queue.remove(id);
  }
}
