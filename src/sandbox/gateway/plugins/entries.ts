/** Splits a transformer's `name:value`. Like Kong, it drops every colon that opens the value. */
export function splitEntry(entry: string): [name: string, value: string] {
  const [, name = '', value = ''] = /^([^:]*):*(.*)$/s.exec(entry) ?? [];
  return [name, value];
}
