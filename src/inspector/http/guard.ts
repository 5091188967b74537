import { hash, timingSafeEqual } from 'node:crypto';
import { BlockList, isIP } from 'node:net';
import type { FastifyInstance, FastifyRequest } from 'fastify';

export interface Access {
  /** The address that is listened on. Empty for every interface. */
  readonly host: string;
  readonly token?: string;
}

const MOST_CONNECTIONS = 256;
/** A connection on which nothing moves for this long is closed, which frees what a stuck download holds. */
const IDLE_MS = 120_000;

const HEADERS = {
  'content-security-policy': [
    "default-src 'none'",
    "script-src 'self'",
    "style-src 'self'",
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ].join('; '),
  'cross-origin-resource-policy': 'same-origin',
  'referrer-policy': 'no-referrer',
  'cache-control': 'no-store',
};

const LOOPBACK = new BlockList();
LOOPBACK.addSubnet('127.0.0.0', 8);
LOOPBACK.addAddress('::1', 'ipv6');

function isLoopback(host: string): boolean {
  const address = host.replace(/^\[(.*)\]$/, '$1');
  const family = isIP(address);
  return family ? LOOPBACK.check(address, family === 6 ? 'ipv6' : 'ipv4') : host.toLowerCase() === 'localhost';
}

/** Throws one line for an address that would let anyone in. */
export function checkAccess({ host, token }: Access): void {
  if (token || isLoopback(host)) return;
  throw new Error(
    `the inspector would listen on ${host || 'every interface'}, which is not loopback: ` +
      'give --inspector-token, or set --inspector-bind-address to a loopback address or off',
  );
}

/** A bearer token, or the password of Basic authentication, which a browser asks for and then sends by itself. */
function tokenIn({ headers }: FastifyRequest): string {
  const [, scheme = '', value = ''] = /^(bearer|basic) +(.*)$/i.exec(headers.authorization ?? '') ?? [];
  if (scheme.toLowerCase() !== 'basic') return value;
  const pair = Buffer.from(value, 'base64').toString();
  return pair.slice(pair.indexOf(':') + 1);
}

/** Another site may link to the inspector, but its scripts and forms may not call it. */
function isFromAnotherSite({ method, headers, host }: FastifyRequest): boolean {
  if (method === 'GET' && headers['sec-fetch-dest'] === 'document') return false;
  const site = headers['sec-fetch-site'];
  if (site) return site !== 'same-origin' && site !== 'none';
  return headers.origin !== undefined && headers.origin.replace(/^https?:\/\//, '') !== host;
}

/** Covers every route of the server, whoever adds it. */
export function guard(app: FastifyInstance, access: Access): void {
  checkAccess(access);
  const digest = (text: string): Buffer => hash('sha256', text, 'buffer');
  const expected = access.token ? digest(access.token) : undefined;
  const local = isLoopback(access.host);
  app.server.maxConnections = MOST_CONNECTIONS;
  app.server.setTimeout(IDLE_MS);

  app.addHook('onRequest', (request, reply, done) => {
    const refuse = (status: number, why: string): void => void reply.code(status).send(`${why}\n`);
    void reply.headers(HEADERS);
    // A web page could otherwise reach loopback under a name of its own, by DNS rebinding.
    if (local && !isLoopback(request.hostname)) {
      return refuse(403, 'This server answers only to localhost and loopback addresses.');
    }
    if (isFromAnotherSite(request)) return refuse(403, 'This server does not answer the pages of other sites.');
    if (expected && !timingSafeEqual(digest(tokenIn(request)), expected)) {
      void reply.header('www-authenticate', 'Basic realm="Lockstep inspector", charset="UTF-8"');
      return refuse(401, "Give the inspector's token: as a bearer token, or as the password with any user name.");
    }
    done();
  });
}
