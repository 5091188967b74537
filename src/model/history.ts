import type { ObjectKey } from './keys.ts';
import type { ClusterObject } from './objects/index.ts';
import type { Place } from './settings.ts';

interface Item {
  /** Counts up from 1. It is 0 for an object that was there before the history began. */
  readonly number: number;
  readonly at: number;
  /** Which of the brake's Secrets holds it. */
  readonly page: number;
}

/** An object as it was from one change until its next. */
export interface Version extends Item {
  readonly key: ObjectKey;
  /** Absent for a deletion. */
  readonly object?: ClusterObject;
  /** When every gateway first served it. */
  readonly servedAt?: number;
  /** Without it, this is an edit that took effect. A `paused` one did not, and an `order` is no edit: it put this in effect. */
  readonly origin?: 'paused' | 'order';
  /** No version was in effect before it. */
  readonly first?: true;
}

/** Where the leader took up an order. The one with an empty reason is where the history begins. */
export interface Mark extends Item {
  readonly reason: string;
}

export type HistoryItem = Version | Mark;

/** How the saved history has changed. */
export interface HistoryUpdate {
  /** New or amended. */
  readonly items: readonly HistoryItem[];
  readonly removedIds: readonly string[];
}

export const idOf = (item: HistoryItem): string => `${item.number} ${'key' in item ? item.key : item.reason}`;

export const pageName = ({ name }: Place, page: number): string => (page === 0 ? name : `${name}-${page}`);

export function sameVersion(a: ClusterObject | undefined, b: ClusterObject | undefined): boolean {
  return a?.uid === b?.uid && a?.version === b?.version;
}

/** How much of a Secret's content is known. A saved one has only the keys that were in use. */
export function keysIn(object: ClusterObject | undefined): number {
  return object?.kind === 'Secret' && object.content ? Object.keys(object.content.values).length : -1;
}
