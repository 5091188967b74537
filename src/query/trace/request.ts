import { isIP } from 'node:net';
import { groupBy } from '../../model/group.ts';
import { splitHostPort } from '../../model/hosts.ts';
import type { Fields, RouteRequest } from '../../model/router/match.ts';
import { normalisePath } from '../../model/router/paths.ts';
import type { AskedRequest } from '../../model/trace.ts';

/** A request as Kong sees it. */
export interface Request extends RouteRequest {
  /** These three are as they were sent. */
  readonly authority: string;
  readonly rawPath: string;
  readonly rawQuery: string;
}

export const DEFAULT_PORTS: Partial<Record<string, number>> = { http: 80, https: 443 };

const PROTOCOLS: readonly Request['protocol'][] = ['http', 'https', 'tcp', 'tls', 'udp'];
const TOKEN = /^[\w!#$%&'*+.^`|~-]+$/;
/** The longest line that Kong takes by default. */
const LONGEST_LINE = 8192;

export const isStream = ({ protocol }: Pick<Request, 'protocol'>): boolean => !protocol.startsWith('http');

export function isGrpc({ headers }: Request): boolean {
  return headers.get('content-type')?.[0]?.startsWith('application/grpc') ?? false;
}

function fieldsOf(pairs: Iterable<readonly [string, string]>): Fields {
  return new Map([...groupBy(pairs, ([name]) => name)].map(([name, all]) => [name, all.map(([, value]) => value)]));
}

/** The errors do not quote a header, which may hold a secret. */
function parseHeader(line: string, index: number): readonly [string, string] {
  const [, name = '', value = ''] = /^([^:]*):(.*)$/.exec(line) ?? [];
  if (!TOKEN.test(name.trim())) throw new Error(`header ${index + 1} is not of the form "Name: value"`);
  return [name.trim().toLowerCase(), value.trim()];
}

/** As curl does, it takes a URL without a scheme for HTTP, and a backslash for no slash. */
export function parseUrl(written: string): URL {
  const text = written.trim().replaceAll('\\', '%5C');
  // Without a dot, the host is more likely a mistyped scheme.
  const whole = /^[a-z][\w+.-]*:\/\//i.test(text)
    ? text
    : /^([^/]*[.[]|localhost\b)/.test(text)
      ? `http://${text}`
      : '';
  const url = URL.canParse(whole) ? new URL(whole) : undefined;
  if (!url?.hostname) throw new Error('that is not a URL with a host, such as https://shop.example/cart');
  if (/%(?![\da-f]{2})|%00/i.test(url.pathname))
    throw new Error('the path has a bad % escape, which Kong answers with 400');
  return url;
}

/** Throws one line for a request that cannot be sent. */
export function parseRequest({ url: text, method = 'GET', headers: lines = [] }: AskedRequest): Request {
  if ([text, ...lines].some(({ length }) => length > LONGEST_LINE))
    throw new Error(`Kong refuses a URL or a header of over ${LONGEST_LINE} bytes`);
  const url = parseUrl(text);
  const protocol = PROTOCOLS.find((one) => `${one}:` === url.protocol);
  if (!protocol) throw new Error(`the URL's scheme must be one of ${PROTOCOLS.join(', ')}`);
  const serverPort = Number(url.port) || DEFAULT_PORTS[protocol];
  if (!serverPort) throw new Error(`a ${protocol} URL needs a port`);
  if (!/^[A-Z][A-Z_-]*$/.test(method.toUpperCase())) throw new Error('the method must be a word, such as POST');

  const headers = fieldsOf(lines.map(parseHeader));
  if (url.username && !headers.has('authorization')) headers.set('authorization', ['Basic (from the URL)']);
  const authority = headers.get('host')?.[0] || url.host;
  headers.delete('host');
  const { host, port: hostPort } = splitHostPort(authority);
  const serverName = splitHostPort(url.host).host.toLowerCase();
  const rawPath = url.pathname || '/';
  return {
    protocol,
    method: method.toUpperCase(),
    authority,
    host,
    hostPort,
    serverPort,
    sni: ['https', 'tls'].includes(protocol) && !isIP(serverName) ? serverName : undefined,
    rawPath,
    path: normalisePath(rawPath),
    rawQuery: url.search.slice(1),
    query: fieldsOf(url.searchParams),
    headers,
  };
}

export function describeRequest(request: Request): string {
  const { method, protocol, authority, rawPath, rawQuery } = request;
  if (isStream(request)) return `${protocol}://${authority}`;
  return `${method} ${protocol}://${authority}${rawPath}${rawQuery && `?${rawQuery}`}`;
}
