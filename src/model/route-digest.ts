import { digestOf } from './digest.ts';
import { compareText } from './order.ts';

const MATCH_FIELDS = ['hosts', 'paths', 'methods', 'headers', 'snis', 'expression', 'sources', 'destinations'];
const DEFAULT_PROTOCOLS = ['http', 'https'];

/** Kong fills in nulls, keeps no order of keys, and writes an empty list as `{}`. */
function normal(value: unknown): unknown {
  if (typeof value !== 'object' || value === null) return value ?? null;
  const entries = Object.entries(value).map(([key, child]) => [key, normal(child)] as const);
  const kept = entries.filter(([, child]) => child !== null).sort(([a], [b]) => compareText(a, b));
  return kept.length > 0 ? kept : null;
}

/** Names what a Kong route matches and the service that it goes to, alike for one that is sent and one that is read back. */
export function routeDigest(route: Readonly<Record<string, unknown>>): string {
  const { service, protocols } = route;
  const serviceId = typeof service === 'string' ? service : (service as { id?: unknown } | null | undefined)?.id;
  return digestOf([serviceId, protocols ?? DEFAULT_PROTOCOLS, ...MATCH_FIELDS.map((field) => normal(route[field]))]);
}
