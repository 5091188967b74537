import { coversHost } from './hosts.ts';
import type { Prefix } from './route-match.ts';

export const EVERYWHERE: Prefix = { host: '', path: '' };

export function overlap(a: Prefix, b: Prefix): boolean {
  const onOneHost = coversHost(a.host, b.host) || coversHost(b.host, a.host);
  return onOneHost && (a.path.startsWith(b.path) || b.path.startsWith(a.path));
}
