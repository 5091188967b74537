import type { PausedEdit } from '../model/brake.ts';
import type { Change, StoredStatus } from '../model/changes.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Note, Weakness } from '../model/notes.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { RequestOf, ResultOf } from '../model/requests.ts';
import type { Finding, NodeProgress } from '../model/verdict.ts';
import { Complaints, isDeferred } from './complaints.ts';
import type { Complaint, DatedHold } from './complaints.ts';
import { Events } from './events.ts';
import type { EventsSnapshot } from './events.ts';
import { ourParents } from './paused.ts';
import { admitPush } from './push-limiter.ts';
import type { LastPushEvent } from './push-limiter.ts';
import type { ReporterSettings } from './settings.ts';
import { factsOf, isGateway } from './subject.ts';
import { Subjects } from './subjects.ts';
import type { SubjectsSnapshot } from './subjects.ts';
import { eventAboutPause, eventAboutPush, eventsAbout } from './wording.ts';
import type { PushNote } from './wording.ts';
import { Writer } from './writer.ts';
import type { WriterSnapshot } from './writer.ts';

export type ReporterRequest = RequestOf<'write-status' | 'record-event'>;

/** More findings than this at once are a bulk load, in which only edits of known objects go first. */
const BULK_SIZE = 20;

export interface ReporterSnapshot {
  readonly loaded: boolean;
  readonly now: number;
  readonly pushes: readonly LastPushEvent[];
  readonly complaints: readonly Complaint[];
  readonly subjects: SubjectsSnapshot;
  readonly writer: WriterSnapshot;
  readonly events: EventsSnapshot;
}

/** Turns findings and the fleet's progress into status writes, Events and notes. It has no clock and does no I/O. */
export class Reporter {
  readonly #settings: ReporterSettings;
  readonly #lookUp: (key: ObjectKey) => ClusterObject | undefined;
  readonly #isInUse: (key: ObjectKey) => boolean;
  readonly #subjects: Subjects;
  readonly #writer: Writer;
  readonly #complaints = new Complaints();
  readonly #events = new Events();
  #loaded = false;
  /** When writes last started, which is when abandoned ones are due again. */
  #now = 0;
  #pushes: readonly LastPushEvent[] = [];

  constructor(
    settings: ReporterSettings,
    lookUp: (key: ObjectKey) => ClusterObject | undefined,
    isInUse: (key: ObjectKey) => boolean = () => false,
  ) {
    this.#isInUse = isInUse;
    this.#settings = settings;
    this.#lookUp = lookUp;
    this.#subjects = new Subjects(settings);
    this.#writer = new Writer(settings, this.#subjects, lookUp);
  }

  /** When `take` next has something, if nothing else happens. It may lie in the past. */
  get dueAt(): number | undefined {
    const due = Math.min(this.#writer.dueAt ?? Infinity, this.#events.dueAt ?? Infinity);
    return this.#loaded && due < Infinity ? due : undefined;
  }

  /** How many objects have a status that is yet to be written. */
  get backlog(): number {
    return this.#writer.backlog;
  }

  get weakness(): Weakness | undefined {
    return this.#writer.weakness;
  }

  stored(key: ObjectKey): StoredStatus | undefined {
    return this.#subjects.get(key)?.stored;
  }

  holds(): readonly DatedHold[] {
    return this.#complaints.holds();
  }

  observe(change: Change, now: number): void {
    const { key } = change;
    const before = this.#subjects.get(key);
    this.#tellOfPause(key, change.deleted ? undefined : change.paused, now);
    if (change.deleted) {
      this.#subjects.deleted(key);
      this.#events.maintain(key, [], now);
    } else if (this.#settings.updateStatus && (change.stored ?? before)) {
      const object = change.paused?.object ?? change.object ?? (before?.object ? undefined : this.#lookUp(key));
      const facts = object ? factsOf(object) : before?.object;
      if (facts) this.#subjects.watched(key, facts, change, now);
    } else return;
    if (!this.#loaded) return;
    this.#writer.review(key, now);
    if (isGateway(key) && before?.object?.uid !== this.#subjects.get(key)?.object?.uid) {
      this.#review(this.#subjects.routesUnder(new Set([key])), now);
    }
  }

  report(findings: readonly Finding[], revision: number, now: number): Note[] {
    const notes: Note[] = [];
    const edited: ObjectKey[] = [];
    const changedHands = new Set<ObjectKey>();
    for (const finding of findings) {
      const { key, verdict } = finding;
      const before = this.#subjects.get(key)?.verdict;
      notes.push(...this.#admit(finding, revision, now));
      if (isGateway(key) && !before !== !verdict?.status) changedHands.add(key);
      const isEdit = before ? before.generation !== verdict?.generation : findings.length <= BULK_SIZE;
      if (this.#loaded && verdict?.status && isEdit) edited.push(key);
    }
    this.#writer.favour(edited);

    // An object with no finding may still carry something that we wrote before a restart.
    if (this.#loaded)
      this.#review([...findings.map(({ key }) => key), ...this.#subjects.routesUnder(changedHands)], now);
    else this.#review(this.#subjects.keys(), now);
    this.#loaded = true;
    return notes;
  }

  progress(nodes: readonly NodeProgress[], now: number): void {
    this.#review(this.#subjects.progress(nodes, now), now);
  }

  pushed(note: PushNote, now: number): void {
    const { emitEvents, pod } = this.#settings;
    if (!emitEvents || !pod) return;
    const pushes = admitPush(this.#pushes, note, now);
    if (!pushes) return;
    this.#pushes = pushes;
    this.#events.recordOnce(eventAboutPush(pod, note), now);
  }

  take(now: number): ReporterRequest[] {
    this.#now = now;
    return this.#loaded ? [...this.#writer.take(now), ...this.#events.take(now)] : [];
  }

  settle(request: ReporterRequest, result: ResultOf<ReporterRequest['type']>, now: number): Note[] {
    return request.type === 'write-status'
      ? this.#writer.settle(request, result as ResultOf<'write-status'>, now)
      : this.#events.settle(request, result, now);
  }

  abandon(): void {
    this.#writer.abandon(this.#now);
    this.#events.abandon(this.#now);
  }

  snapshot(): ReporterSnapshot {
    return {
      loaded: this.#loaded,
      now: this.#now,
      pushes: this.#pushes,
      complaints: this.#complaints.snapshot(),
      subjects: this.#subjects.snapshot(),
      writer: this.#writer.snapshot(),
      events: this.#events.snapshot(),
    };
  }

  restore(snapshot: ReporterSnapshot): void {
    this.#loaded = snapshot.loaded;
    this.#now = snapshot.now;
    this.#pushes = snapshot.pushes;
    this.#complaints.restore(snapshot.complaints);
    this.#subjects.restore(snapshot.subjects);
    this.#writer.restore(snapshot.writer);
    this.#events.restore(snapshot.events);
  }

  #tellOfPause(key: ObjectKey, paused: PausedEdit | undefined, now: number): void {
    const { emitEvents, ingressClass } = this.#settings;
    const isOurs = (edit: PausedEdit): boolean =>
      this.#isInUse(key) ||
      (edit.object.kind === 'Ingress' && edit.object.ingressClassName === ingressClass) ||
      ourParents(edit, this.#isInUse).length > 0;
    this.#events.maintain(
      `${key} paused`,
      paused && emitEvents && isOurs(paused) ? [eventAboutPause(paused)] : [],
      now,
    );
  }

  #admit(finding: Finding, revision: number, now: number): Note[] {
    const { key } = finding;
    const { updateStatus, emitEvents } = this.#settings;
    if (isDeferred(finding)) {
      if (updateStatus) this.#subjects.deferred(key, now);
      return [];
    }
    if (updateStatus) this.#subjects.judged(finding, revision, this.#writer.isWriting(key), now);
    const notes = this.#complaints.update(finding, now);
    const complaint = this.#complaints.get(key);
    const object = emitEvents && complaint && this.#lookUp(key);
    this.#events.maintain(key, object ? eventsAbout(object, complaint) : [], now);
    return notes;
  }

  #review(keys: Iterable<ObjectKey>, now: number): void {
    for (const key of keys) this.#writer.review(key, now);
  }
}
