/** Whether every request for `narrow` is one for `wide` too. A pattern is a name, `*.name`, `name.*`, or `*` or empty for any. */
export function coversHost(wide: string, narrow: string): boolean {
  if (wide === narrow || wide === '') return true;
  if (wide.endsWith('*')) return narrow.startsWith(wide.slice(0, -1));
  return wide.startsWith('*') && narrow.endsWith(wide.slice(1));
}
