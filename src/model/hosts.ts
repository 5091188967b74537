import { isIP } from 'node:net';

// Both are for addresses in their canonical form. The second has the first's ranges too, as IPv6 maps them.
const LOCAL_V4 = /^(0|127|169\.254)\./;
const LOCAL_V6 = /^(::1?$|fe[89ab][\da-f]:|::ffff:((7f)?[\da-f]{2}|[\da-f]|a9fe):)/;

/** The names that `/etc/hosts` or a cloud's resolver commonly gives to such addresses. */
const LOCAL_NAMES =
  /(^|\.)localhost[46]?(\.localdomain[46]?)?$|^ip6-(localhost|loopback)$|^metadata(\.google\.internal|\.goog)?$/;

/** Whether every request for `narrow` is one for `wide` too. A pattern is a name, `*.name`, `name.*`, or `*` or empty for any. */
export function coversHost(wide: string, narrow: string): boolean {
  if (wide === narrow || wide === '') return true;
  if (wide.endsWith('*')) return narrow.startsWith(wide.slice(0, -1));
  return wide.startsWith('*') && narrow.endsWith(wide.slice(1));
}

/** The host patterns that take this one's requests. */
export function patternsOf(host: string): string[] {
  const labels = host.split('.');
  return [...new Set([host, ...labels.slice(1).map((_, i) => ['*', ...labels.slice(i + 1)].join('.')), ''])];
}

/** As a resolver reads it, for which `127.1` and `0x7f000001` are addresses too. Undefined for no host at all. */
export function canonicalHost(name: string): string | undefined {
  if (!isIP(name) && !/^[\w-]+(\.[\w-]+)*\.?$/.test(name)) return undefined;
  const url = `http://${isIP(name) === 6 ? `[${name}]` : name}`;
  return URL.canParse(url) ? new URL(url).hostname.replaceAll(/^\[|[\].]$/g, '') : undefined;
}

/** Whether it is a loopback or link-local address, or a usual name for one. */
export function isLocalHost(name: string): boolean {
  const host = canonicalHost(name) ?? '';
  return ({ 4: LOCAL_V4, 6: LOCAL_V6 }[isIP(host)] ?? LOCAL_NAMES).test(host);
}

/** The host comes without the brackets of an IPv6 address. */
export function splitHostPort(text: string): { host: string; port?: number } {
  const [, bracketed, plain, port] = /^(?:\[(.*)\]|([^:]*))(?::(\d+))?$/.exec(text) ?? [];
  return { host: bracketed ?? plain ?? text, port: port === undefined ? undefined : Number(port) };
}
