// Which version of each object a list of orders comes to. Nothing here changes any state, so a dry run asks the same.
import { orderOn } from '../../model/brake.ts';
import type { Order } from '../../model/brake.ts';
import type { Change } from '../../model/changes.ts';
import { sameVersion } from '../../model/history.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Fleets } from '../fleets/index.ts';
import type { Versions } from '../preview.ts';
import { isCertificate, whilePaused } from './flowing.ts';
import type { HeldEdits } from './held-edits.ts';
import type { History } from './history.ts';
import { unsafeAmong } from './mixture.ts';

export interface BrakeFacts {
  readonly orders: readonly Order[];
  readonly recording: boolean;
  readonly history: History;
  readonly edits: HeldEdits;
  readonly fleets: Fleets;
}

/** The last change that counts under an order. A standby has the history up to there only once it has the order's mark. */
function pointOf({ history, recording }: BrakeFacts, { to, reason }: Order): number | undefined {
  const mark = history.markOf(reason);
  // A history that was lost is numbered anew, and what serves at the new mark is then the best there is.
  if (mark) return Math.min(to ?? Infinity, mark.number);
  return recording ? to : undefined;
}

/** The objects that these orders, or the end of those in force, may give another version. */
export function editedSince(facts: BrakeFacts, orders: readonly Order[]): ObjectKey[] {
  const { history, edits } = facts;
  const earliest = Math.min(...orders.map((order) => pointOf(facts, order) ?? Infinity));
  const isEdited = (key: ObjectKey): boolean => {
    const { number = 0, object } = history.inEffect(key) ?? {};
    return number > earliest || !sameVersion(object, edits.of(key).served);
  };
  return sortedUnique([
    ...(earliest < Infinity ? history.keys.filter(isEdited) : []),
    ...edits.all.map(({ key }) => key),
  ]);
}

/** What the fleets have, with these versions in place of their own. A Secret comes with its content if that is known. */
export function servedObjects({ fleets, history }: BrakeFacts, versions: Versions): ClusterObject[] {
  const keys = new Set([...[...fleets.shared.store.objects()].map(keyOf), ...versions.keys()]);
  return [...keys].flatMap((key) => {
    const object = versions.has(key) ? versions.get(key) : fleets.object(key);
    if (object?.kind !== 'Secret' || object.content) return object ?? [];
    return history.versionsOf(key).findLast((version) => sameVersion(version.object, object))?.object ?? object;
  });
}

/** For these objects, and for any whose edit waits for a paused one. */
export function versionsUnder(
  facts: BrakeFacts,
  orders: readonly Order[],
  keys: readonly ObjectKey[],
  now: number,
): Versions {
  const { history, edits, fleets } = facts;
  const unselected = edits.all.filter(({ key }) => !orderOn(orders, key));
  const versions = new Map<ObjectKey, ClusterObject | undefined>();
  for (const key of keys) {
    const order = orderOn(orders, key);
    if (!order) continue;
    const { served, latest } = edits.of(key);
    const point = pointOf(facts, order);
    const then = point === undefined || isCertificate(served) ? undefined : history.asOf(key, point);
    versions.set(key, whilePaused(then ? then.object : served, latest));
  }
  if (unselected.length === 0) return versions;

  const paused = [...new Set([...edits.all.map(({ key }) => key), ...versions.keys()])]
    .filter((key) => orderOn(orders, key))
    .map((key) => ({ ...edits.of(key), ...(versions.has(key) && { served: versions.get(key) }) }))
    .filter(({ served, latest }) => !sameVersion(served, latest));
  // A Secret's new content is not known until it has passed, and a guard is not added or removed by it.
  const judged = unselected.filter(
    ({ key, served, latest }) => !key.startsWith('Secret/') && !sameVersion(served, latest),
  );
  const mixture = { fleets: fleets.all, served: () => servedObjects(facts, versions), paused };
  const unsafe = unsafeAmong(judged, mixture, now);
  for (const { key, served, latest } of unselected) versions.set(key, unsafe.includes(key) ? served : latest);
  return versions;
}

/** Tells fallback which versions must not stand in, should the one that a rollback brings back be broken. */
export function withUndone({ orders, history, edits }: BrakeFacts, change: Change): Change {
  const { to } = orderOn(orders, change.key) ?? {};
  if (change.deleted || !change.object || to === undefined || !edits.has(change.key)) return change;
  const later = history.versionsOf(change.key).flatMap(({ number, object }) => (number > to && object?.version) || []);
  const undoes = sortedUnique(later).filter((version) => version !== change.object?.version);
  return undoes.length > 0 ? { ...change, object: { ...change.object, undoes } } : change;
}

/** What the owner of an object is told while an edit to it is paused. */
export function noticeOf({ orders, history }: Pick<BrakeFacts, 'orders' | 'history'>, key: ObjectKey): string {
  const own = orderOn(orders, key);
  const { verb, reason = '' } = own ?? orders.findLast((order) => order.verb !== 'resume') ?? {};
  const at = history.markOf(reason)?.at;
  const since = at === undefined ? '' : ` since ${new Date(at).toISOString().replace(/\.\d+Z$/, 'Z')}`;
  if (!own)
    return `This edit is held, as it could let requests past a guard while others are paused${since}: ${reason}`;
  return `Edits to this object are held by a ${verb}${since}: ${reason}`;
}
