import { isIP } from 'node:net';
import { canonicalHost, isLocalHost } from '../model/hosts.ts';
import type { TranslationInputs } from '../model/translation.ts';

const NEEDS_FLAG = 'a loopback or link-local address, which needs --allow-local-external-names';

/** Why Kong may not proxy to this name, if so. Kong's own loopback has its Admin API, which exposes every secret. */
export function externalNameProblem(
  name: string,
  allowLocal: boolean,
  localAddressOf?: TranslationInputs['localAddressOf'],
): string | undefined {
  const host = canonicalHost(name);
  if (!host) return 'is not a host name or an IP address';
  if (allowLocal) return undefined;
  if (isLocalHost(host)) return `names ${NEEDS_FLAG}`;
  const address = isIP(host) ? undefined : localAddressOf?.(host);
  return address && `resolves to ${address}, ${NEEDS_FLAG}`;
}
