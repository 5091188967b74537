import type { Failure } from '../model/failure.ts';
import type { LookUp } from '../model/fleets.ts';
import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import { KINDS } from '../model/kinds.ts';
import type { Note, Weakness } from '../model/notes.ts';
import { sortedUnique } from '../model/order.ts';
import type { RequestOf, ResultOf } from '../model/requests.ts';
import { composeStatus } from './compose.ts';
import { sameJson } from './json.ts';
import { failed, FAILURES_WORTH_A_NOTE, nextWriteAt, refreshed, started } from './pace.ts';
import { Queue } from './queue.ts';
import type { QueueSnapshot } from './queue.ts';
import type { ReporterSettings } from './settings.ts';
import { isGateway } from './subject.ts';
import type { Subject } from './subject.ts';
import type { Subjects } from './subjects.ts';

type Write = RequestOf<'write-status'>;

const MAX_IN_FLIGHT = 8;
/** Most changes reach the fleet within this time, and then need one write rather than two. */
const UNKNOWN_HOLD_MS = 2_000;
const SERVER_TROUBLE: readonly Failure['reason'][] = ['throttled', 'unreachable', 'timeout'];

export interface WriterSnapshot {
  readonly queue: QueueSnapshot<ObjectKey>;
  readonly inFlight: readonly Write[];
  readonly forbidden: readonly ObjectKey[];
  readonly failing?: Failure['reason'];
}

const generationOf = ({ verdict, object }: Subject): number => verdict?.generation ?? object?.generation ?? 0;

/** Decides which statuses to write, and when. It queues keys, and composes each status as its write starts. */
export class Writer {
  readonly #settings: ReporterSettings;
  readonly #subjects: Subjects;
  readonly #lookUp: LookUp;
  readonly #queue = new Queue<ObjectKey>();
  #inFlight = new Map<ObjectKey, Write>();
  /** Keys that still need a write, and whose last was forbidden. */
  #forbidden = new Set<ObjectKey>();
  #failing: Failure['reason'] | undefined;

  constructor(settings: ReporterSettings, subjects: Subjects, lookUp: LookUp) {
    this.#lookUp = lookUp;
    this.#settings = settings;
    this.#subjects = subjects;
  }

  get dueAt(): number | undefined {
    return this.#inFlight.size < MAX_IN_FLIGHT ? this.#queue.dueAt : undefined;
  }

  get backlog(): number {
    return this.#queue.size + this.#inFlight.size;
  }

  get weakness(): Weakness | undefined {
    if (this.#forbidden.size === 0) return undefined;
    const resources = sortedUnique([...this.#forbidden].map((key) => `${KINDS[parseKey(key).kind].plural}/status`));
    return {
      id: 'status-forbidden',
      promise: 'Status is true and settles.',
      problem: 'Status writes are forbidden, so conditions go stale.',
      remedy: `Grant the controller's service account "update" on ${resources.join(', ')}, or set --update-status=false.`,
    };
  }

  isWriting(key: ObjectKey): boolean {
    return this.#inFlight.has(key);
  }

  favour(keys: readonly ObjectKey[]): void {
    this.#queue.favour(keys);
  }

  /** Queues the key if its status differs from what it should be, and takes it out if not. */
  review(key: ObjectKey, now: number): void {
    if (this.#inFlight.has(key)) return;
    const subject = this.#subjects.get(key);
    if (!subject || !this.#writeFor(subject, now)) {
      this.#queue.remove(key);
      this.#forbidden.delete(key);
      return;
    }
    const heldUntil = subject.waitingSince === undefined ? 0 : subject.waitingSince + UNKNOWN_HOLD_MS;
    const restsUntil = nextWriteAt(subject.pace, isGateway(key), generationOf(subject));
    this.#queue.schedule(key, Math.max(heldUntil, restsUntil), now);
  }

  take(now: number): Write[] {
    const writes: Write[] = [];
    while (this.#inFlight.size < MAX_IN_FLIGHT) {
      const key = this.#queue.next(now);
      if (!key) break;
      const subject = this.#subjects.get(key);
      const write = subject && this.#writeFor(subject, now);
      if (!write) continue;
      this.#subjects.amend(key, { pace: started(subject.pace, isGateway(key), generationOf(subject), now) }, now);
      this.#inFlight.set(key, write);
      writes.push(write);
    }
    return writes;
  }

  settle(write: Write, result: ResultOf<'write-status'>, now: number): Note[] {
    const { key } = write;
    const flight = this.#inFlight.get(key);
    if (flight?.uid !== write.uid || flight.resourceVersion !== write.resourceVersion) return [];
    this.#inFlight.delete(key);
    const subject = this.#subjects.get(key);
    let notes: Note[] = [];
    if (subject?.object?.uid === write.uid) {
      if (result.ok) this.#succeeded(subject, write, result, now);
      else notes = this.#failed(subject, write, result, now);
    }
    this.review(key, now);
    return notes;
  }

  abandon(now: number): void {
    const keys = [...this.#inFlight.keys()];
    this.#inFlight.clear();
    this.#forbidden.clear();
    for (const key of keys) this.review(key, now);
  }

  snapshot(): WriterSnapshot {
    return {
      queue: this.#queue.snapshot(),
      inFlight: [...this.#inFlight.values()],
      forbidden: [...this.#forbidden],
      failing: this.#failing,
    };
  }

  restore({ queue, inFlight, forbidden, failing }: WriterSnapshot): void {
    this.#queue.restore(queue);
    this.#inFlight = new Map(inFlight.map((write) => [write.key, write]));
    this.#forbidden = new Set(forbidden);
    this.#failing = failing;
  }

  #writeFor(subject: Subject, now: number): Write | undefined {
    const { key, object, stored, altered } = subject;
    const status = composeStatus(
      subject,
      { settings: this.#settings, subject: (key) => this.#subjects.get(key), lookUp: this.#lookUp },
      now,
    );
    if (!status || !object || !stored || sameJson(status, stored.status)) return undefined;
    if (altered && sameJson(status, altered.sent) && sameJson(stored.status, altered.kept)) return undefined;
    const { apiVersion, uid } = object;
    return { type: 'write-status', key, apiVersion, uid, resourceVersion: stored.resourceVersion, status };
  }

  #succeeded(
    { key, pace }: Subject,
    write: Write,
    { stored }: Extract<ResultOf<'write-status'>, { ok: true }>,
    now: number,
  ): void {
    this.#queue.succeeded();
    this.#forbidden.delete(key);
    if (pace?.failures) this.#failing = undefined;
    const altered = sameJson(write.status, stored.status) ? undefined : { sent: write.status, kept: stored.status };
    this.#subjects.amend(key, { altered, pace: pace && { ...pace, failures: 0 } }, now);
    this.#subjects.written(key, write, stored, now);
  }

  #failed({ key, stored, pace: before }: Subject, write: Write, failure: Failure, now: number): Note[] {
    if (!before || failure.reason === 'not-found' || failure.reason === 'absent') {
      this.#subjects.amend(key, { stored: undefined }, now);
      return [];
    }
    const pace = failed(before, failure, now);
    const overtaken = stored?.resourceVersion !== write.resourceVersion;
    this.#subjects.amend(key, { pace: overtaken ? refreshed(pace) : pace }, now);
    if (SERVER_TROUBLE.includes(failure.reason)) this.#queue.pause(failure, now);

    if (failure.reason === 'forbidden') {
      const first = this.#forbidden.size === 0;
      this.#forbidden.add(key);
      const weakness = first && this.weakness;
      return weakness ? [{ what: 'weakened', weakness }] : [];
    }
    if (Math.max(pace.failures, this.#queue.setbacks) < FAILURES_WORTH_A_NOTE || this.#failing === failure.reason)
      return [];
    this.#failing = failure.reason;
    return [{ what: 'call-failing', call: 'write-status', failure }];
  }
}
