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

/** Kong's defaults for `dictionary_name` and `hostdomain`. */
const DEFAULTS = new Set(['kong_db_cache', 'azurewebsites.net']);

const TERM = String.raw`(?:(?:headers|query_params|uri_captures)(?:\.\w+|\[(?:\d+|'[\w.-]*'|"[\w.-]*")\])|'[^'\\()]*'|"[^"\\()]*")`;
/** A `request-transformer` template that only puts together parts of the request and plain text. */
const LOOKUP = new RegExp(String.raw`\$\(\s*${TERM}(?:\s*(?:or\b|\.\.)\s*${TERM})*\s*\)`, 'g');

const ADMIN_URL = /^https?:\/\/(?:[^/]*@)?\[?([^/@[\]]+)\]?:0*(?:8001|8444)(?![^/?#])/i;

const OF_TEXT = {
  'vault reference': (text: string): boolean => text.startsWith('{vault://'),
  'lua template': (text: string): boolean => text.replaceAll(LOOKUP, '').includes('$('),
  'admin url': (text: string): boolean => isLocalHost(ADMIN_URL.exec(text)?.[1] ?? ''),
  'own group': (text: string): boolean => text.startsWith(OWN_GROUPS),
  bedrock: (text: string): boolean => text === 'bedrock',
};

export type Field = (typeof FIELDS)[number];

/** `unset` is of a whole value that leaves its field without effect, and `skips preflight` is `run_on_preflight: false`. */
export type Trait = Field | keyof typeof OF_TEXT | 'unset' | 'skips preflight';

function isUnset(value: SealedJson | undefined): boolean {
  if (isSealed(value)) return value.traits?.includes('unset') ?? false;
  if (typeof value === 'object' && value !== null) return Object.keys(value).length === 0;
  return !value || (typeof value === 'string' && DEFAULTS.has(value));
}

function collect(value: SealedJson | undefined, found: Set<Trait>): void {
  if (typeof value === 'string') {
    for (const [trait, holds] of Object.entries(OF_TEXT)) if (holds(value)) found.add(trait as Trait);
  } else if (isSealed(value)) {
    for (const trait of value.traits ?? []) found.add(trait as Trait);
  } else if (typeof value === 'object' && value !== null) {
    for (const [key, child] of Object.entries(value)) {
      if (FIELDS.includes(key as Field) && !isUnset(child)) found.add(key as Field);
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
