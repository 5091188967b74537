export type Json = null | boolean | number | string | readonly Json[] | { readonly [key: string]: Json };

/**
 * Stands in for a secret text. Handles are per-process HMACs: equal texts give equal handles, and nothing else may be
 * read into them, least of all an order. Being an object, a handle cannot be forged from any text a user writes.
 */
export interface Sealed {
  readonly $sealed: string;
  /** How the text is filled in: parsed as JSON or YAML, or split at commas. By default it stays a string. */
  readonly as?: 'parsed' | 'list';
  /** Plain text that is filled in ahead of it. */
  readonly prefix?: string;
  /** See `traitsOf`. */
  readonly traits?: readonly string[];
  /** Its bytes, rounded up to a multiple of `SIZE_STEP`. A text no longer than that, such as a password, has none. */
  readonly size?: number;
}

export const SIZE_STEP = 64;

export type SealedJson =
  | null
  | boolean
  | number
  | string
  | Sealed
  | readonly SealedJson[]
  | { readonly [key: string]: SealedJson | undefined };

export type SealedObject = { readonly [key: string]: SealedJson | undefined };

export function isSealed(value: unknown): value is Sealed {
  return typeof value === 'object' && value !== null && typeof (value as Partial<Sealed>).$sealed === 'string';
}

/** Calls `visit` for every handle inside plain data. */
export function forEachSealed(value: unknown, visit: (sealed: Sealed) => void): void {
  if (isSealed(value)) visit(value);
  else if (typeof value === 'object' && value !== null) {
    for (const child of Object.values(value)) forEachSealed(child, visit);
  }
}

/** The one way back from a handle. Only the shell and adapters hold one. */
export interface Unsealer {
  /** The value to put in the handle's place. Throws for a handle that this process did not make. */
  open(sealed: Sealed): Json;
}

const LEAST_SIZE_KEPT = 1024;
const sizes = new WeakMap<object, number>();

/** About how many bytes it comes to as JSON, with its handles filled in. Immutable data that recurs is walked once. */
export function sizeOf(value: SealedJson | undefined): number {
  if (typeof value !== 'object' || value === null) return String(value).length + 3;
  if (isSealed(value)) return value.size ?? SIZE_STEP / 2;
  const known = sizes.get(value);
  if (known !== undefined) return known;
  let size = 3 + (Array.isArray(value) ? 0 : Object.keys(value).join('":"').length);
  for (const child of Object.values(value)) size += sizeOf(child);
  if (size > LEAST_SIZE_KEPT) sizes.set(value, size);
  return size;
}
