import { digestOf } from '../model/digest.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Condition, NodeProgress } from '../model/verdict.ts';

/** A list of conditions whose `Programmed` follows the fleet: an object's own, a listener's or a route parent's. */
export interface Place {
  readonly id: string;
  readonly conditions: readonly Condition[];
}

export interface Wait {
  readonly place: string;
  /** A digest of the place's conditions. While it waits, a change to them needs a newer revision. */
  readonly content: string;
  /** Absent while no revision is known to hold it. */
  readonly revision?: number;
  /** A stored True may date from before the verdict last said False. */
  readonly doubted: boolean;
  readonly noNodes?: boolean;
  readonly laggard?: string;
}

/** How far one generation of an object has come. Every step gives the same value back when nothing changed. */
export interface Delivery {
  readonly generation: number;
  readonly served: readonly string[];
  readonly waits: readonly Wait[];
  /** The revision that was waited for, once some place is served. */
  readonly servedBy?: number;
}

export interface FleetNode extends Omit<NodeProgress, 'withheld'> {
  readonly withheld: ReadonlySet<string>;
}

/** Takes in a verdict's places. `mayBeStoredTrue` is asked of those that return within one generation. */
export function expectDelivery(
  before: Delivery | undefined,
  { generation, revision, places }: { generation: number; revision: number; places: readonly Place[] },
  mayBeStoredTrue: (place: string) => boolean,
): Delivery {
  const earlier = before?.generation === generation ? before : undefined;
  const served = places.map(({ id }) => id).filter((id) => earlier?.served.includes(id));
  const waits = places
    .filter(({ id }) => !served.includes(id))
    .map(({ id, conditions }): Wait => {
      const content = digestOf(conditions.map(({ type, status, reason }) => [type, status, reason]));
      const wait = earlier?.waits.find(({ place }) => place === id);
      if (!wait) return { place: id, content, revision, doubted: earlier !== undefined && mayBeStoredTrue(id) };
      return wait.content === content && wait.revision !== undefined ? wait : { ...wait, content, revision };
    });
  return { generation, served, waits, servedBy: earlier?.servedBy };
}

/** Later revisions may omit the object, so serving one does not make it Programmed. */
export function suspend(delivery: Delivery): Delivery {
  return { ...delivery, waits: delivery.waits.map((wait) => ({ ...wait, revision: undefined })) };
}

/** These places must earn their True again, as when a node has lost its configuration. */
export function retract(delivery: Delivery, places: readonly Place[]): Delivery {
  const { generation, served, servedBy: revision } = delivery;
  const retracted = places.filter(({ id }) => served.includes(id));
  if (retracted.length === 0 || revision === undefined) return delivery;
  const { waits } = expectDelivery(undefined, { generation, revision, places: retracted }, () => false);
  return {
    ...delivery,
    served: served.filter((id) => !places.some((place) => place.id === id)),
    waits: [...delivery.waits, ...waits],
  };
}

function step(delivery: Delivery, next: (wait: Wait) => Wait | 'served'): Delivery {
  const results = delivery.waits.map(next);
  if (results.every((result, i) => result === delivery.waits[i])) return delivery;
  const arrived = delivery.waits.filter((_, i) => results[i] === 'served');
  return {
    generation: delivery.generation,
    served: [...delivery.served, ...arrived.map(({ place }) => place)],
    servedBy: arrived.find(({ revision }) => revision !== undefined)?.revision ?? delivery.servedBy,
    waits: results.filter((result) => result !== 'served'),
  };
}

/** Trusts a Programmed=True that an earlier leader wrote, or this one before a restart. */
export function followStored(delivery: Delivery, isStoredTrue: (place: string) => boolean): Delivery {
  return step(delivery, (wait) => (!wait.doubted && isStoredTrue(wait.place) ? 'served' : wait));
}

/** For a new version of the stored status: once the outdated Programmed=True is gone, a later True can be trusted. */
export function trustStoredAgain(delivery: Delivery, isStoredTrue: (place: string) => boolean): Delivery {
  return step(delivery, (wait) => (wait.doubted && !isStoredTrue(wait.place) ? { ...wait, doubted: false } : wait));
}

export function followFleet(delivery: Delivery, key: ObjectKey, nodes: readonly FleetNode[]): Delivery {
  const noNodes = nodes.length === 0;
  return step(delivery, (wait) => {
    const needed = wait.revision ?? Infinity;
    const behind = nodes.filter(
      ({ revision, withheld }) => revision === undefined || revision < needed || withheld.has(key),
    );
    if (!noNodes && behind.length === 0) return 'served';
    // Only a node in trouble is named, and it stays named until it catches up, so that the wording holds still.
    const named = behind.find(({ name }) => name === wait.laggard) ?? behind.find(({ trouble }) => trouble);
    const laggard = named?.name;
    return noNodes === wait.noNodes && laggard === wait.laggard ? wait : { ...wait, noNodes, laggard };
  });
}
