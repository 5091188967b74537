import { isLocalHost } from './hosts.ts';
import { OWN_GROUPS } from './own-groups.ts';
import { isSealed } from './sealed.ts';
import type { SealedJson } from './sealed.ts';

// The core never sees the text of a plugin's configuration or of a Secret. It is told which of these fixed traits the
// text has, and that is all it needs to tell what a tenant may use.

/** Each is a trait of a configuration that sets a field of this name, at any depth. */
const FIELDS = [
  'anonymous',
  'api_endpoint',
  'aws_access_key_id',
  'aws_key',
  'aws_secret',
  'aws_secret_access_key',
  'aws_sts_endpoint_url',
  'custom_fields_by_lua',
  'dictionary_name',
  'gcp_use_service_account',
  'host',
  'hostdomain',
  'http_proxy_host',
  'https_proxy_host',
  'logs_endpoint',
  'proto',
  'proxy_url',
  'upstream_url',
] as const;

/** Kong puts these into a URL unchecked, as part of its host. Each is a trait where it is more than a name. */
const HOST_PARTS = ['appname', 'aws_region', 'azure_instance'] as const;

/** Kong's defaults for `dictionary_name` and `hostdomain`. */
const DEFAULTS = new Set(['kong_db_cache', 'azurewebsites.net']);

/** The last is how a Secret's JSON spells it. Taken as Lua, that does not compile. */
const TEXT = String.raw`'[^'\\()]*'|"[^"\\()]*"|\\"[^"\\()]*\\"`;
const TERM = String.raw`(?:(?:headers|query_params|uri_captures)(?:\.\w+|\[(?:\d+|${TEXT})\])|${TEXT})`;
/** A `request-transformer` template that only puts together parts of the request and plain text. */
const LOOKUP = new RegExp(String.raw`\$\(\s*${TERM}(?:\s*(?:or\b|\.\.)\s*${TERM})*\s*\)`, 'g');

const AUTHORITY = /^https?:\/\/([^/?#]*)/i;
const ADMIN_PORTS = new Set([8001, 8444]);

/** Lua reads a port as any number, such as `0x1f41`, so one that is not plain digits may be the Admin API's. */
function isAdminUrl(text: string): boolean {
  const address = AUTHORITY.exec(text)?.[1]?.split('@').at(-1) ?? '';
  const colon = address.lastIndexOf(':');
  if (colon <= address.lastIndexOf(']')) return false;
  const [host, port] = [address.slice(0, colon).replaceAll(/[[\]]/g, ''), address.slice(colon + 1)];
  return isLocalHost(host) && (/\D/.test(port) || ADMIN_PORTS.has(Number(port)));
}

const OF_TEXT = {
  'vault reference': (text: string): boolean => text.startsWith('{vault://'),
  'lua template': (text: string): boolean => text.replaceAll(LOOKUP, '').includes('$('),
  'admin url': isAdminUrl,
  'url syntax': (text: string): boolean => /[:/?#@[\]$]/.test(text),
  'own group': (text: string): boolean => text.startsWith(OWN_GROUPS),
  bedrock: (text: string): boolean => text === 'bedrock',
};

export type Field = (typeof FIELDS | typeof HOST_PARTS)[number];

/** `unset` is of a whole value that leaves its field without effect, and `skips preflight` is `run_on_preflight: false`. */
export type Trait = Field | keyof typeof OF_TEXT | 'unset' | 'skips preflight';

function isUnset(value: SealedJson | undefined): boolean {
  if (isSealed(value)) return value.traits?.includes('unset') ?? false;
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return !value || (typeof value === 'string' && DEFAULTS.has(value));
}

function hasUrlSyntax(value: SealedJson | undefined): boolean {
  if (isSealed(value)) return value.traits?.includes('url syntax') ?? false;
  return typeof value === 'string' && OF_TEXT['url syntax'](value);
}

function collect(value: SealedJson | undefined, found: Set<Trait>): void {
  if (typeof value === 'string') {
    for (const [trait, holds] of Object.entries(OF_TEXT)) if (holds(value)) found.add(trait as Trait);
  } else if (isSealed(value)) {
    for (const trait of value.traits ?? []) found.add(trait as Trait);
  } else if (typeof value === 'object' && value !== null) {
    for (const [key, child] of Object.entries(value)) {
      const isAmong = (fields: readonly string[]): boolean => fields.includes(key);
      if (isAmong(FIELDS) ? !isUnset(child) : isAmong(HOST_PARTS) && hasUrlSyntax(child)) found.add(key as Field);
      if (key === 'run_on_preflight' && isUnset(child)) found.add('skips preflight');
      collect(child, found);
    }
  }
}

/** Of plain data, or of data whose handles carry their own. */
export function traitsOf(value: SealedJson): Set<Trait> {
  const found = new Set<Trait>();
  collect(value, found);
  found[isUnset(value) ? 'add' : 'delete']('unset');
  return found;
}
