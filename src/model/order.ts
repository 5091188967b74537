/** By code unit, so that the order is the same under every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export interface Aged {
  readonly createdAt: string;
  readonly namespace: string;
  readonly name: string;
}

/** The order of every conflict: the oldest object wins, then namespace/name. */
export function compareAge(a: Aged, b: Aged): number {
  return compareText(a.createdAt, b.createdAt) || compareText(`${a.namespace}/${a.name}`, `${b.namespace}/${b.name}`);
}

export function sortedUnique<T extends string>(values: Iterable<T>): T[] {
  return [...new Set(values)].sort(compareText);
}
