import { BlockList, isIP } from 'node:net';
import { urlToHttpOptions } from 'node:url';

const familyOf = (address: string): 'ipv4' | 'ipv6' => (isIP(address) === 6 ? 'ipv6' : 'ipv4');

function inRange(host: string, entry: string): boolean {
  const [, address = '', written] = /^([^/]+)(?:\/(\d+))?$/.exec(entry) ?? [];
  const most = isIP(address) === 6 ? 128 : 32;
  const bits = Number(written ?? most);
  if (!isIP(host) || !isIP(address) || bits > most) return false;
  const range = new BlockList();
  range.addSubnet(address, bits, familyOf(address));
  return range.check(host, familyOf(host));
}

/** An entry is `*`, an address, a range, or a domain with its subdomains. A leading dot leaves out the domain itself. */
function isExempt(host: string, port: string, entry: string): boolean {
  const [, name = entry, onlyPort = port] = /^\[(.*)\](?::(\d+))?$/.exec(entry) ?? /^([^:]*):(\d+)$/.exec(entry) ?? [];
  if (onlyPort !== port) return false;
  return name === '*' || name === host || inRange(host, name) || host.endsWith(name.replace(/^(\*?\.)?/, '.'));
}

/** The proxy that the environment names for a server, by the rules of Go programs such as kubectl. */
export function proxyFor(server: URL, env: NodeJS.ProcessEnv): string | undefined {
  const variable = (name: string): string => env[name] || env[name.toLowerCase()] || '';
  const secure = server.protocol === 'https:';
  const proxy = variable(secure ? 'HTTPS_PROXY' : 'HTTP_PROXY');
  const host = urlToHttpOptions(server).hostname ?? '';
  const exempt = [
    'localhost',
    '127.0.0.0/8',
    '::1',
    ...(variable('NO_PROXY')
      .toLowerCase()
      .match(/[^\s,]+/g) ?? []),
  ];
  if (!proxy || exempt.some((entry) => isExempt(host, server.port || (secure ? '443' : '80'), entry))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}
