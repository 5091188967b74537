import { parseKey } from './keys.ts';
import type { ObjectKey } from './keys.ts';
import type { ClusterObject } from './objects/index.ts';

/** On the brake's ConfigMap it pauses the installation, and on a gateway's pod it has that pod left alone. */
export const PAUSED_ANNOTATION = 'lockstep.internal/paused';

/** Of the brake's ConfigMap and first Secret, which lie beside the Lease. */
export const brakeName = (electionId: string): string => `${electionId}-brake`;

/** The text of the annotation, unless it says no. */
export function pausedBecause(annotations: unknown): string | undefined {
  const value: unknown = (annotations as Record<string, unknown> | null | undefined)?.[PAUSED_ANNOTATION];
  return typeof value === 'string' && !/^(false|)$/i.test(value.trim()) ? value : undefined;
}

/** The objects in these namespaces, and these objects. With neither, all. */
export interface Selection {
  readonly namespaces: readonly string[];
  readonly objects: readonly ObjectKey[];
}

/** What an operator has asked for. A rollback is a pause at an earlier point of the history. */
export interface Order extends Selection {
  readonly verb: 'pause' | 'rollback' | 'resume';
  /** It also tells this order from every other. */
  readonly reason: string;
  /** For a rollback: the number of the last change that counts. */
  readonly to?: number;
}

/** What the annotation means by itself. */
export const pauseOfAll = (reason: string): Order => ({ verb: 'pause', reason, namespaces: [], objects: [] });

export const selectsAll = ({ namespaces, objects }: Selection): boolean => namespaces.length + objects.length === 0;

export function selects(selection: Selection, key: ObjectKey): boolean {
  const { namespaces, objects } = selection;
  return selectsAll(selection) || objects.includes(key) || namespaces.includes(parseKey(key).namespace);
}

/** The order that pauses an object, if any. A later one prevails, except that a pause keeps what is paused already. */
export function orderOn(orders: readonly Order[], key: ObjectKey): Order | undefined {
  let found: Order | undefined;
  for (const order of orders) {
    if (!selects(order, key) || (order.verb === 'pause' && found)) continue;
    found = order.verb === 'resume' ? undefined : order;
  }
  return found;
}

/**
 * Adds an order, and leaves out what no longer has an effect. So resuming a namespace removes a pause of that namespace, but
 * is listed after a pause of everything, as an exception to it.
 */
export function withOrder(orders: readonly Order[], order: Order): Order[] {
  if (order.verb === 'pause') return [...orders, order];
  const earlier = (selectsAll(order) ? [] : orders).flatMap((one) => {
    const namespaces = one.namespaces.filter((name) => !order.namespaces.includes(name));
    const rest = { ...one, namespaces, objects: one.objects.filter((key) => !selects(order, key)) };
    return selectsAll(rest) && !selectsAll(one) ? [] : rest;
  });
  const pauses = (one: Order): boolean => one.verb !== 'resume';
  const reaches = (one: Order): boolean => selectsAll(one) || order.objects.some((key) => selects(one, key));
  const all = pauses(order) || earlier.filter(pauses).some(reaches) ? [...earlier, order] : earlier;
  return all.some(pauses) ? all.slice(all.findIndex(pauses)) : [];
}

/** An edit that the cluster has and the fleets do not. */
export interface PausedEdit {
  readonly object: ClusterObject;
  /** For its owner: since when, and why. */
  readonly notice: string;
}

/** A pause in format 1 of the brake's Secret, which had no history. */
export interface SavedPause {
  /** Tells this pause from an earlier one. */
  readonly reason: string;
  /** The edited objects, as they were when the pause began. One that was created since has no `object`. */
  readonly originals: readonly { readonly key: ObjectKey; readonly object?: ClusterObject }[];
}
