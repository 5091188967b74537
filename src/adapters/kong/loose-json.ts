/** Readers for Kong's JSON, in which an empty or sparse list comes as an object. */

export function fieldsOf(value: unknown): Readonly<Record<string, unknown>> {
  return typeof value === 'object' && value !== null ? (value as Record<string, unknown>) : {};
}

export function itemsOf(value: unknown): unknown[] {
  return Object.values(fieldsOf(value)).filter((item) => item !== null);
}

export function textOf(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}
