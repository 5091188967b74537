import { isSealed } from '../model/sealed.ts';
import type { SealedJson, SealedObject } from '../model/sealed.ts';

export function sum<T>(items: readonly T[], amountOf: (item: T) => number): number {
  return items.reduce((total, item) => total + amountOf(item), 0);
}

/** Of items with the same key, keeps the last, in the position of the first. */
export function distinctBy<T>(items: readonly T[], keyFor: (item: T) => string = (item) => JSON.stringify(item)): T[] {
  return items.length < 2 ? [...items] : [...new Map(items.map((item) => [keyFor(item), item])).values()];
}

export function sortedNumbers(numbers: readonly number[]): number[] {
  return [...new Set(numbers)].sort((a, b) => a - b);
}

/** Without its undefined fields, so that what is not set leaves no trace in a digest or a comparison. */
export function definedFields<T extends object>(fields: T): Partial<T> {
  return Object.fromEntries(Object.entries(fields).filter(([, value]) => value !== undefined)) as Partial<T>;
}

export function isRecord(value: SealedJson | undefined): value is SealedObject {
  return typeof value === 'object' && value !== null && !Array.isArray(value) && !isSealed(value);
}
