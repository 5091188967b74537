// Estimates of heap use, in bytes, for plain data. They lean high, and serialise nothing.

const SLOT = 8;
const HEADER = 32;

export function heapSize(value: unknown): number {
  if (typeof value === 'string') return 2 * SLOT + value.length;
  if (typeof value !== 'object' || value === null) return 0;
  let bytes = HEADER;
  if (Array.isArray(value)) for (const item of value) bytes += SLOT + heapSize(item);
  else for (const key in value) bytes += SLOT + heapSize((value as Record<string, unknown>)[key]);
  return bytes;
}

/** What `value` keeps alive that `successor` does not. It walks only where the two differ. */
export function unsharedHeapSize(value: unknown, successor: unknown, seen = new Set<unknown>()): number {
  if (value === successor || seen.has(value)) return 0;
  if (typeof value !== 'object' || value === null) return heapSize(value);
  seen.add(value);
  const counterparts = (successor ?? {}) as Record<string, unknown>;
  // Rows move within a list, so they are matched by identity first.
  if (Array.isArray(successor)) for (const item of successor) if (typeof item === 'object') seen.add(item);
  let bytes = HEADER;
  for (const [key, child] of Array.isArray(value) ? value.entries() : Object.entries(value)) {
    bytes += SLOT + unsharedHeapSize(child, counterparts[key], seen);
  }
  return bytes;
}
