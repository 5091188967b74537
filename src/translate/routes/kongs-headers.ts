import type { HeaderModifier } from '../../model/objects/index.ts';
import type { Rule } from './filters.ts';

export const REAL_IP = 'x-real-ip';

const SERVER_TOKENS = "unless the gateways' setting headers leaves out server_tokens";

const isAmong = (names: readonly string[] | undefined, header: string): boolean =>
  names?.some((name) => name.toLowerCase() === header) ?? false;

export function changesHeader(modifier: HeaderModifier | undefined, header: string): boolean {
  const written = modifier && [...modifier.set, ...modifier.add].map(({ name }) => name);
  return isAmong(written, header) || isAmong(modifier?.remove, header);
}

/** One message for each change that a rule asks for in a header that Kong writes after every plugin has run. */
export function overriddenChanges({ filters, backendRefs }: Rule, hasCompanion: () => boolean): string[] {
  const all = [...filters, ...backendRefs.flatMap((backend) => backend.filters)];
  const messages = all.flatMap(({ requestHeaderModifier: request, responseHeaderModifier: response }) => [
    changesHeader(request, REAL_IP) &&
      !hasCompanion() &&
      "Kong sends the client's address in X-Real-IP unless it has the lockstep plugin: add that, or use another header",
    isAmong(request?.remove, 'host') && 'Kong always sends Host: set it instead of removing it',
    isAmong(response?.remove, 'server') &&
      `Kong puts in its own Server ${SERVER_TOKENS}: set it instead of removing it`,
    changesHeader(response, 'via') && `Kong writes Via ${SERVER_TOKENS}`,
  ]);
  return [...new Set(messages.filter((message) => message !== false))];
}
