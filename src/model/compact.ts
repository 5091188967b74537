const NO_ITEMS = Object.freeze([]);
const NO_FIELDS = Object.freeze({});
const MOST_TEXTS = 4096;

/** Recent ones only: equal texts mostly come close together, and a cache of all would never let one go. */
const texts = new Map<string, string>();

function shared(text: string): string {
  const known = texts.get(text);
  if (known !== undefined) return known;
  if (texts.size >= MOST_TEXTS) texts.clear();
  texts.set(text, text);
  return text;
}

/**
 * Equal plain data that is frozen and takes less room, for what is kept long. V8 gives a growing array 17 slots, and
 * each `[]` and each joined text an object of its own. Objects keep their identity, and frozen parts are not revisited.
 */
export function compact<V>(value: V): V {
  if (typeof value === 'string') return shared(value) as V;
  if (typeof value !== 'object' || value === null || Object.isFrozen(value)) return value;
  if (Array.isArray(value)) return (value.length === 0 ? NO_ITEMS : Object.freeze(value.map(compact))) as V;
  let empty = true;
  for (const key in value) {
    value[key] = compact(value[key]);
    empty = false;
  }
  return (empty ? NO_FIELDS : Object.freeze(value)) as V;
}
