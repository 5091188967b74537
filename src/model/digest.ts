import { hash } from 'node:crypto';

/** A short name for plain data. Key order counts. */
export function digestOf(value: unknown): string {
  return hash('sha256', JSON.stringify(value) ?? '').slice(0, 16);
}

/** A name-based UUID (RFC 9562, version 5). */
export function uuid5(namespace: string, name: string): string {
  const hex = hash('sha1', Buffer.concat([Buffer.from(namespace.replaceAll('-', ''), 'hex'), Buffer.from(name)]));
  const variant = ((Number.parseInt(hex.charAt(16), 16) & 0x3) | 0x8).toString(16);
  const groups = [hex.slice(0, 8), hex.slice(8, 12), `5${hex.slice(13, 16)}`, variant + hex.slice(17, 20)];
  return [...groups, hex.slice(20, 32)].join('-');
}
