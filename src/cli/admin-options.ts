import { createPrivateKey, X509Certificate } from 'node:crypto';
import { readFileSync } from 'node:fs';
import type { AdminTls, KongAdminOptions } from '../adapters/kong/index.ts';
import { messageOf } from '../model/failure.ts';
import type { Flags } from './flags/index.ts';

const TOKEN_HEADER = 'kong-admin-token';

type WithFileForm =
  'kong-admin-ca-cert' | 'kong-admin-tls-client-cert' | 'kong-admin-tls-client-key' | 'kong-admin-token';

/** `check` throws for text that is not `expected`; its own error is dropped, as it may quote a secret. */
function valueOrFile(flags: Flags, name: WithFileForm, expected: string, check: (text: string) => unknown) {
  const path = flags[`${name}-file`];
  let text = flags[name];
  if (path && text) throw new Error(`give --${name} or --${name}-file, not both`);
  try {
    if (path) text = readFileSync(path, 'utf8');
  } catch (error) {
    throw new Error(`cannot read --${name}-file ${path}: ${messageOf(error).split(',')[0]}`);
  }
  try {
    if (text === undefined || check(text)) return text;
  } catch {
    // Reported below.
  }
  throw new Error(`${path ? `--${name}-file ${path}` : `--${name}`} is not ${expected}`);
}

export function adminTlsOf(flags: Flags): AdminTls {
  const certificate = (name: WithFileForm) =>
    valueOrFile(flags, name, 'a PEM certificate', (text) => new X509Certificate(text));
  const ca = certificate('kong-admin-ca-cert');
  const cert = certificate('kong-admin-tls-client-cert');
  const key = valueOrFile(flags, 'kong-admin-tls-client-key', 'an unencrypted PEM private key', createPrivateKey);
  if (!cert !== !key) throw new Error('--kong-admin-tls-client-cert and --kong-admin-tls-client-key go together');
  if (cert && key && !new X509Certificate(cert).checkPrivateKey(createPrivateKey(key))) {
    throw new Error('--kong-admin-tls-client-key does not match --kong-admin-tls-client-cert');
  }
  return {
    skipVerify: flags['kong-admin-tls-skip-verify'],
    serverName: flags['kong-admin-tls-server-name'],
    ca,
    cert,
    key,
  };
}

function headersOf(flags: Flags): Record<string, string> {
  const headers = new Map<string, string>();
  for (const [name, value] of flags['kong-admin-header']) {
    headers.set(name, headers.has(name) ? `${headers.get(name)}, ${value}` : value);
  }
  const token = valueOrFile(flags, TOKEN_HEADER, 'one line of ASCII text', (text) => /^[ -~]+$/.test(text.trim()));
  if (token && !headers.has(TOKEN_HEADER)) headers.set(TOKEN_HEADER, token.trim());
  return Object.fromEntries(headers);
}

/** Reads the files that the flags name, and throws one line for any that cannot be used. */
export function adminOptionsOf(flags: Flags): Omit<KongAdminOptions, 'unsealer'> {
  return {
    tls: adminTlsOf(flags),
    headers: headersOf(flags),
    probeTimeoutMs: flags['gateway-discovery-readiness-check-timeout'],
    postTimeoutMs: flags['proxy-timeout-seconds'],
  };
}
