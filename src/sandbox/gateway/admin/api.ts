import type { IncomingMessage } from 'node:http';
import { TLSSocket } from 'node:tls';
import { COMPANION } from '../../../model/companion.ts';
import { checkEntity } from '../config/entity.ts';
import { TABLES, type Table } from '../config/schemas.ts';
import { htmlPage, json, readBody, type Reply } from '../http.ts';
import { EMPTY_HASH, type GatewayNode } from '../node.ts';
import { answerCompanion } from './companion.ts';
import { information } from './information.ts';
import { parseObject, postConfig } from './post-config.ts';
import { schemaViolation } from './rejections.ts';

const notFound = () => json(404, { message: 'Not found' });
const status = (node: GatewayNode) => json(200, { configuration_hash: node.hash });
const urlOf = (request: IncomingMessage) => new URL(`http://gateway${request.url}`);

export function answerStatus(node: GatewayNode, request: IncomingMessage): Reply {
  const { pathname } = urlOf(request);
  if (request.method !== 'GET') return htmlPage(415);
  if (pathname === '/status') return status(node);
  if (pathname !== '/status/ready') return notFound();
  return node.hash === EMPTY_HASH
    ? json(503, { message: 'no configuration available (empty configuration present)' })
    : json(200, { message: 'ready' });
}

export async function answerAdmin(node: GatewayNode, request: IncomingMessage): Promise<Reply> {
  const { adminTls, adminToken, maxBodyBytes } = node.settings;
  const { method, headers, socket } = request;
  const { pathname, searchParams } = urlOf(request);
  node.counters.adminRequests++;
  const body = await readBody(request, maxBodyBytes);
  await node.adminResumed;

  // nginx completes the handshake and turns the client away in HTTP.
  if (adminTls?.clientCa && socket instanceof TLSSocket && !socket.authorized) {
    return htmlPage(
      400,
      socket.getPeerX509Certificate() ? 'The SSL certificate error' : 'No required SSL certificate was sent',
    );
  }
  if (adminToken !== undefined && headers['kong-admin-token'] !== adminToken) {
    return json(401, { message: 'Invalid credentials. Token or User credentials required' });
  }
  if (body === 'too large') {
    if (pathname === '/config') node.logPost(413);
    return htmlPage(413, 'Request Entity Too Large');
  }

  if (pathname === '/config') {
    if (method !== 'POST') return json(405, { message: 'Method not allowed' });
    return headers['content-type']?.startsWith('text/yaml') ? postConfig(node, body, searchParams) : htmlPage(415);
  }
  const companion = node.settings.customPlugins.includes(COMPANION) && answerCompanion(node, pathname, body);
  if (companion) return companion;
  if (method === 'POST') {
    const table = TABLES.find((name) => pathname === `/schemas/${name}/validate`);
    return table ? validate(node, table, body) : notFound();
  }
  if (method !== 'GET') return json(405, { message: 'Method not allowed' });
  if (pathname === '/') return json(200, information(node));
  if (pathname === '/status') return status(node);
  const { config } = node.stored;
  const owner = config.upstreams.find(({ id }) => pathname === `/upstreams/${id}/targets`);
  if (owner)
    return page(
      config.targets.filter(({ upstream }) => upstream.id === owner.id),
      pathname,
      searchParams,
    );
  const table = TABLES.find((name) => pathname === `/${name}`);
  return table ? page(config[table], pathname, searchParams) : notFound();
}

function validate(node: GatewayNode, table: Table, body: Buffer): Reply {
  const input = parseObject(body);
  if (!input) return json(400, { message: 'Cannot parse JSON body' });
  const problems = [
    // Unlike a config, this endpoint takes references only as `{ id }`.
    ...['service', 'route', 'consumer']
      .filter((field) => typeof input[field] === 'string')
      .map((field) => ({ path: [field, 'id'], message: 'missing primary key' })),
    ...checkEntity(table, input, node.settings).problems,
  ];
  return problems.length > 0 ? schemaViolation(problems) : json(200, { message: 'schema validation successful' });
}

/** Pages run in order of id, and an offset names the id to go on from. */
function page(entities: readonly { id: string }[], path: string, query: URLSearchParams): Reply {
  const size = Number(query.get('size') ?? 100);
  if (!Number.isInteger(size) || size < 1 || size > 1000) {
    return json(400, { code: 9, name: 'invalid size', message: 'size must be an integer between 1 and 1000' });
  }
  const from = Buffer.from(query.get('offset') ?? '', 'base64url').toString();
  const rest = entities.filter(({ id }) => id >= from).sort((a, b) => (a.id < b.id ? -1 : 1));
  const following = rest[size];
  const offset = following && Buffer.from(following.id).toString('base64url');
  return json(200, {
    data: rest.slice(0, size),
    offset,
    next: offset ? `${path}?offset=${offset}&size=${size}` : null,
  });
}
