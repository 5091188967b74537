import type { ObjectKey } from '../model/keys.ts';
import type { Note } from '../model/notes.ts';
import { compareText } from '../model/order.ts';
import type { Fault } from '../model/overlay.ts';
import type { Finding, Hold } from '../model/verdict.ts';
import { sameJson } from './json.ts';

export type DatedHold = Hold & { readonly since: number };

/** What is wrong with one object. */
export interface Complaint {
  readonly key: ObjectKey;
  readonly hold?: Hold;
  readonly heldSince?: number;
  /** The hold as its owner is told of it. A Secret that is being fetched neither begins nor ends that. */
  readonly told?: Hold;
  readonly warnings: readonly Fault[];
}

const isWorthTelling = ({ kind }: Fault): boolean => kind !== 'deferred' && kind !== 'unread';

/** Left out of a trial through no fault of its own, so the finding says nothing about the object. */
export function isDeferred({ hold }: Finding): boolean {
  return (
    hold !== undefined &&
    hold.faults.length > 0 &&
    hold.faults.every(({ kind }) => kind === 'deferred' || kind === 'unread')
  );
}

function toldOf(hold: Hold, before: Hold | undefined): Hold | undefined {
  const faults = hold.faults.filter(isWorthTelling);
  return faults.length === 0 && hold.faults.length > 0 ? before : { ...hold, faults };
}

/** Remembers holds and warnings, so that each is noted once. */
export class Complaints {
  #all = new Map<ObjectKey, Complaint>();

  get(key: ObjectKey): Complaint | undefined {
    return this.#all.get(key);
  }

  holds(): DatedHold[] {
    return [...this.#all.values()]
      .flatMap(({ hold, heldSince = 0 }) => (hold ? [{ ...hold, since: heldSince }] : []))
      .sort((a, b) => compareText(a.key, b.key));
  }

  update({ key, verdict, hold }: Finding, now: number): Note[] {
    const before = this.#all.get(key);
    const told = hold && toldOf(hold, before?.told);
    const warnings = (verdict?.warnings ?? []).filter(
      (warning, i, all) => isWorthTelling(warning) && all.findIndex((other) => sameJson(other, warning)) === i,
    );
    const held = hold && {
      hold: { ...hold, faults: hold.faults.filter(({ kind }) => kind !== 'deferred') },
      heldSince: before?.heldSince ?? now,
    };
    if (hold || warnings.length > 0) this.#all.set(key, { key, ...held, told, warnings });
    else this.#all.delete(key);

    const notes: Note[] = [];
    if (!sameJson(told, before?.told)) notes.push(told ? { what: 'held', hold: told } : { what: 'released', key });
    for (const warning of warnings) {
      if (!before?.warnings.some((known) => sameJson(known, warning))) notes.push({ what: 'warning', key, warning });
    }
    return notes;
  }

  snapshot(): readonly Complaint[] {
    return [...this.#all.values()];
  }

  restore(snapshot: readonly Complaint[]): void {
    this.#all = new Map(snapshot.map((complaint) => [complaint.key, complaint]));
  }
}
