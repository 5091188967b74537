import type { StoredStatus } from '../model/changes.ts';
import { compact } from '../model/compact.ts';
import { parseKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import { compareText } from '../model/order.ts';
import type { Finding, NodeProgress } from '../model/verdict.ts';
import { trustStoredAgain, expectDelivery, followFleet, followStored, retract, suspend } from './delivery.ts';
import type { FleetNode } from './delivery.ts';
import { fieldsOf } from './json.ts';
import { refreshed } from './pace.ts';
import { entriesOf, gatewayOf } from './parents.ts';
import { placesOf, storedTrue } from './programmed.ts';
import type { ReporterSettings } from './settings.ts';
import { isOlder } from './subject.ts';
import type { ObjectFacts, Subject } from './subject.ts';

export interface SubjectsSnapshot {
  readonly all: readonly Subject[];
  readonly waiting: readonly ObjectKey[];
  readonly nodes: readonly NodeProgress[];
}

/** What is known of every object that has a status: the stored one, the verdict, and how far the fleet has come. */
export class Subjects {
  readonly #settings: ReporterSettings;
  #all = new Map<ObjectKey, Subject>();
  #waiting = new Set<ObjectKey>();
  #nodes: readonly NodeProgress[] = [];
  /** Caches `#nodes` in the form that delivery asks. */
  #fleet: readonly FleetNode[] | undefined;

  constructor(settings: ReporterSettings) {
    this.#settings = settings;
  }

  get(key: ObjectKey): Subject | undefined {
    return this.#all.get(key);
  }

  keys(): Iterable<ObjectKey> {
    return this.#all.keys();
  }

  /** The routes with an entry under our controller name for one of these Gateways. */
  routesUnder(gateways: ReadonlySet<ObjectKey | undefined>): ObjectKey[] {
    const under = ({ key, stored }: Subject): boolean =>
      entriesOf(fieldsOf(stored?.status), this.#settings.controllerName).some(({ parentRef }) =>
        gateways.has(gatewayOf(parentRef, parseKey(key).namespace)),
      );
    return gateways.size === 0 ? [] : [...this.#all.values()].filter(under).map(({ key }) => key);
  }

  amend(key: ObjectKey, fields: Partial<Subject>, now: number): void {
    const subject = this.#advance({ ...this.#all.get(key), ...fields, key }, now);
    if (subject.object ?? subject.verdict ?? subject.unjudged) this.#all.set(key, subject);
    else this.#all.delete(key);
    if (subject.waitingSince === undefined) this.#waiting.delete(key);
    else this.#waiting.add(key);
  }

  watched(
    key: ObjectKey,
    object: ObjectFacts,
    { stored, paused }: Pick<Subject, 'stored' | 'paused'>,
    now: number,
  ): void {
    const before = this.#all.get(key);
    // What was created during a pause keeps its status until it has a verdict.
    if (paused ?? before?.paused)
      this.amend(key, { object, paused, ...(!paused && !before?.verdict && { unjudged: true }) }, now);
    const outdated = stored && before?.stored && before.aheadOfWatch && isOlder(stored, before.stored);
    this.amend(key, { object, ...(stored && !outdated && this.#adopt(key, stored, false)) }, now);
  }

  /** The watch may have brought this version already, or a later one. */
  written(key: ObjectKey, base: StoredStatus, stored: StoredStatus, now: number): void {
    const known = this.#all.get(key)?.stored;
    if (!known || (known.resourceVersion !== base.resourceVersion && !isOlder(known, stored))) return;
    this.amend(key, this.#adopt(key, stored, stored.resourceVersion !== base.resourceVersion), now);
  }

  /** An object that is created again under the same name starts with no state, and waits for its own verdict. */
  deleted(key: ObjectKey): void {
    const before = this.#all.get(key);
    if (before?.verdict ?? before?.unjudged) this.#all.set(key, { key, verdict: before.verdict, unjudged: true });
    else this.#all.delete(key);
    this.#waiting.delete(key);
  }

  /** `writing` says that a write is in flight. */
  judged({ key, uid, verdict, hold }: Finding, revision: number, writing: boolean, now: number): void {
    const before = this.#all.get(key);
    const earlier = (before?.judgedUid ?? uid) === uid ? before?.delivery : undefined;
    const generation = verdict?.generation ?? earlier?.generation;
    const places = verdict ? placesOf(verdict) : [];
    // A write that is in flight, or that failed without an answer, may yet store a True.
    const unsure = writing || (before?.pace?.failures ?? 0) > 0;
    const delivery =
      generation === undefined
        ? undefined
        : expectDelivery(
            earlier,
            { generation, revision, places },
            (place) => unsure || this.#storedTrue(key, before?.stored, generation)(place),
          );
    const unjudged = hold !== undefined && !verdict?.status;
    this.amend(key, { verdict: verdict?.status && verdict, judgedUid: uid, unjudged, delivery }, now);
  }

  deferred(key: ObjectKey, now: number): void {
    const delivery = this.#all.get(key)?.delivery;
    this.amend(key, { unjudged: true, delivery: delivery && suspend(delivery) }, now);
  }

  /** Returns the keys that this changes something for. */
  progress(nodes: readonly NodeProgress[], now: number): ObjectKey[] {
    const served = new Set(this.#nodes.flatMap(({ name, revision }) => (revision === undefined ? [] : name)));
    const hasLost = nodes.some(({ name, revision }) => revision === undefined && served.has(name));
    this.#nodes = nodes;
    this.#fleet = undefined;
    const retracted = hasLost ? this.#retractUnwritten(now) : [];
    const advanced = [...this.#waiting].filter((key) => {
      const before = this.#all.get(key)?.delivery;
      const delivery = before && followFleet(before, key, this.#fleetNodes());
      if (delivery !== before) this.amend(key, { delivery }, now);
      return delivery !== before;
    });
    return [...retracted, ...advanced];
  }

  snapshot(): SubjectsSnapshot {
    return { all: [...this.#all.values()], waiting: [...this.#waiting], nodes: this.#nodes };
  }

  restore({ all, waiting, nodes }: SubjectsSnapshot): void {
    this.#all = new Map(all.map((subject) => [subject.key, subject]));
    this.#waiting = new Set(waiting);
    this.#nodes = nodes;
    this.#fleet = undefined;
  }

  /** A True that is stored stays. */
  #retractUnwritten(now: number): ObjectKey[] {
    return [...this.#all.values()].flatMap(({ key, verdict, stored, delivery: before }) => {
      if (!before || !verdict) return [];
      const isTrue = this.#storedTrue(key, stored, before.generation);
      const delivery = retract(
        before,
        placesOf(verdict).filter(({ id }) => !isTrue(id)),
      );
      if (delivery === before) return [];
      this.amend(key, { delivery }, now);
      return key;
    });
  }

  #adopt(key: ObjectKey, given: StoredStatus, aheadOfWatch: boolean): Partial<Subject> {
    const stored = compact(given);
    const { stored: known, verdict, delivery, pace } = this.#all.get(key) ?? {};
    if (known?.resourceVersion === stored.resourceVersion) return { stored, aheadOfWatch };
    const adopted = { stored, aheadOfWatch, pace: refreshed(pace) };
    if (!delivery) return adopted;
    const [wasTrue, isTrue] = [
      this.#storedTrue(key, known, delivery.generation),
      this.#storedTrue(key, stored, delivery.generation),
    ];
    // A standby takes a True from the leader, so it gives that up when the leader does.
    const withdrawn = verdict ? placesOf(verdict).filter(({ id }) => wasTrue(id) && !isTrue(id)) : [];
    return { ...adopted, delivery: trustStoredAgain(retract(delivery, withdrawn), isTrue) };
  }

  #advance(subject: Subject, now: number): Subject {
    const { key, stored, delivery: before } = subject;
    if (!before?.waits.length) return { ...subject, waitingSince: undefined };
    const believed = followStored(before, this.#storedTrue(key, stored, before.generation));
    const delivery = followFleet(believed, key, this.#fleetNodes());
    return { ...subject, delivery, waitingSince: delivery.waits.length ? (subject.waitingSince ?? now) : undefined };
  }

  #storedTrue(key: ObjectKey, stored: StoredStatus | undefined, generation: number): (place: string) => boolean {
    return storedTrue(fieldsOf(stored?.status), parseKey(key).namespace, generation, this.#settings);
  }

  #fleetNodes(): readonly FleetNode[] {
    return (this.#fleet ??= this.#nodes
      .map((node) => ({ ...node, withheld: new Set(node.withheld) }))
      .sort((a, b) => compareText(a.name, b.name)));
  }
}
