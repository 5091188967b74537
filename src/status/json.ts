import type { Json } from '../model/sealed.ts';

export type Fields = { readonly [field: string]: Json };

function isFields(value: unknown): value is Fields {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Anyone may have written a stored status, so its shape is never taken on trust. */
export function fieldsOf(value: unknown): Fields {
  return isFields(value) ? value : {};
}

export function listOf(value: unknown): Fields[] {
  return Array.isArray(value) ? value.filter(isFields) : [];
}

export function textOf(value: unknown, fallback = ''): string {
  return typeof value === 'string' ? value : fallback;
}

function isBlank(value: unknown): boolean {
  return value === undefined || value === null || (Array.isArray(value) && value.length === 0);
}

/** Equality as an API server sees it: key order does not count, and an empty list is as good as none. */
export function sameJson(a: unknown, b: unknown): boolean {
  if (a === b || (isBlank(a) && isBlank(b))) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => sameJson(item, b[i]));
  if (!isFields(a) || !isFields(b)) return false;
  return Object.keys({ ...a, ...b }).every((field) => sameJson(a[field], b[field]));
}

/** Fits a text into so many bytes of UTF-8. Half a character would come back from the server as another text. */
export function clip(text: string, bytes: number): string {
  const whole = text.replaceAll(/\p{Surrogate}/gu, '\uFFFD');
  if (Buffer.byteLength(whole) <= bytes) return whole;
  const { read } = new TextEncoder().encodeInto(whole, new Uint8Array(bytes - '...'.length));
  return `${whole.slice(0, read)}...`;
}
