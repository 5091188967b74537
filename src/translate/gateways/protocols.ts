import type { Listener } from '../../model/objects/index.ts';
import type { Scheme, Transport } from '../../model/routing-model.ts';

interface Protocol {
  readonly scheme: Scheme;
  /** The route kinds that it can carry. */
  readonly kinds: readonly string[];
}

export const PROTOCOLS: ReadonlyMap<string, Protocol> = new Map<string, Protocol>([
  ['HTTP', { scheme: 'http', kinds: ['HTTPRoute', 'GRPCRoute'] }],
  ['HTTPS', { scheme: 'https', kinds: ['HTTPRoute', 'GRPCRoute'] }],
  ['TLS', { scheme: 'tls', kinds: ['TLSRoute'] }],
  ['TCP', { scheme: 'tcp', kinds: ['TCPRoute'] }],
  ['UDP', { scheme: 'udp', kinds: ['UDPRoute'] }],
]);

export function protocolOf({ protocol, tls }: Listener): Protocol | undefined {
  const known = PROTOCOLS.get(protocol);
  return known?.scheme === 'tls' && tls?.mode === 'Passthrough' ? { ...known, scheme: 'tls_passthrough' } : known;
}

/** Listeners of one family can share a port of Kong's, and are told apart by host name. */
export function familyOf(scheme: Scheme | undefined): Scheme | undefined {
  return scheme === 'tls_passthrough' ? 'tls' : scheme;
}

export function transportOf(scheme: Scheme | undefined): Transport {
  return scheme === 'udp' ? 'UDP' : 'TCP';
}

/** Whether Kong serves it from `stream_listen`. */
export function isStream(scheme: Scheme | undefined): boolean {
  return scheme !== undefined && scheme !== 'http' && scheme !== 'https';
}

export function needsCertificate(scheme: Scheme | undefined): boolean {
  return scheme === 'https' || scheme === 'tls';
}
