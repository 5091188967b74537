import { randomBytes, randomInt } from 'node:crypto';
import { IncomingMessage, type ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import { pipeline } from 'node:stream/promises';
import { TLSSocket } from 'node:tls';
import { splitHostPort } from '../../../model/hosts.ts';
import type { Fields } from '../../../model/router/match.ts';
import { append, headersOf, htmlPage, readBody, send, type Reply } from '../http.ts';
import type { Handler } from '../listen.ts';
import type { GatewayNode, Worker } from '../node.ts';
import { runAccess, runResponse } from '../plugins/chain.ts';
import type { RouteRequest } from '../../../model/router/match.ts';
import { escapePath, normalisePath } from '../../../model/router/paths.ts';
import type { Backends } from './backends.ts';
import { refusal, type Exchange } from './exchange.ts';

interface Connection {
  worker: Worker;
  serial: number;
  requests: number;
}

const HOP_BY_HOP = ['connection', 'keep-alive', 'proxy-connection', 'te', 'trailer', 'transfer-encoding', 'upgrade'];
const MAX_REQUEST_BYTES = 64 * 1024 * 1024;

function endToEndHeaders(message: IncomingMessage): Fields {
  const headers = headersOf(message);
  for (const name of HOP_BY_HOP) headers.delete(name);
  return headers;
}

function routeRequest(
  message: IncomingMessage,
  path: string,
  rawQuery: string,
  portMaps: readonly string[],
): RouteRequest {
  const { socket, method = 'GET' } = message;
  const { host, port } = splitHostPort(message.headers.host ?? '');
  const outerPort = portMaps.find((pair) => pair.endsWith(`:${socket.localPort}`))?.split(':')[0];
  const query: Fields = new Map();
  for (const [name, value] of new URLSearchParams(rawQuery)) append(query, name, value);
  const servername = 'servername' in socket && socket.servername;
  return {
    protocol: socket instanceof TLSSocket ? 'https' : 'http',
    method,
    host,
    hostPort: port,
    serverPort: Number(outerPort ?? socket.localPort),
    sni: typeof servername === 'string' ? servername : undefined,
    path: normalisePath(path),
    query,
    headers: headersOf(message),
  };
}

function beginExchange(
  node: GatewayNode,
  message: IncomingMessage,
  { worker, serial, requests }: Connection,
): Exchange {
  const [, path = '/', query = ''] = /^([^?]*)\??(.*)$/s.exec(message.url ?? '/') ?? [];
  const { remoteAddress: clientIp = '', localAddress: serverIp = '' } = message.socket;
  const request = routeRequest(message, path, query, node.settings.portMaps);
  const routed = worker.router(request);
  const id = randomBytes(16).toString('hex');

  const headers = endToEndHeaders(message);
  headers.delete('host');
  headers.delete('expect');
  const forwarded = {
    via: `1.1 kong/${node.settings.version}`,
    'x-forwarded-for': [...(headers.get('x-forwarded-for') ?? []), clientIp].join(', '),
    'x-forwarded-proto': request.protocol,
    'x-forwarded-host': request.host.toLowerCase(),
    'x-forwarded-port': String(request.serverPort),
    'x-forwarded-path': path,
    'x-real-ip': clientIp,
    'x-kong-request-id': id,
  };
  for (const [name, value] of Object.entries(forwarded)) headers.set(name, [value]);

  const responseHeaders: Fields = new Map([['x-kong-request-id', [id]]]);
  if (routed?.route.name && message.headers['kong-debug']) responseHeaders.set('kong-route-name', [routed.route.name]);

  return {
    id,
    node,
    build: worker.build,
    connection: { serial, requests, workerPid: worker.pid, clientIp, serverIp },
    request,
    routed,
    outgoing: {
      method: request.method,
      path: escapePath(routed?.upstreamPath ?? request.path),
      query,
      headers,
      host: routed?.route.preserve_host ? message.headers.host : undefined,
    },
    responseHeaders,
  };
}

/** The answer to a request that no route takes, or that came by a protocol its route does not serve. */
function earlyReply(exchange: Exchange, url = '/'): Reply | undefined {
  const { routed, request } = exchange;
  if (!routed) return refusal(exchange, 404, 'no Route matched with those values');
  const { protocols, https_redirect_status_code: status } = routed.route;
  if (protocols.some((protocol) => protocol.startsWith('grpc'))) {
    return refusal(exchange, 415, 'Non-gRPC request matched gRPC route');
  }
  if (request.protocol === 'https' || protocols.includes('http')) return undefined;
  return status === 426
    ? refusal(exchange, 426, 'Please use HTTPS protocol', { upgrade: 'TLS/1.2, HTTP/1.1' })
    : htmlPage(status, undefined, { location: `https://${request.host}${url}` });
}

async function serve(
  exchange: Exchange,
  message: IncomingMessage,
  response: ServerResponse,
  backends: Backends,
): Promise<void> {
  const early = earlyReply(exchange, message.url);
  // No plugin sees such a request, but the global ones still edit the response.
  const { exit, plugins } = runAccess(early ? { ...exchange, routed: undefined } : exchange, early);
  const answer = exit ?? (await fetchAnswer(exchange, message, backends));

  const proxied = answer instanceof IncomingMessage;
  const headers = proxied ? endToEndHeaders(answer) : answer.headers;
  for (const [name, values] of exchange.responseHeaders) headers.set(name, values);
  runResponse(exchange, plugins, headers);
  const signature = `kong/${exchange.node.settings.version}`;
  if (!headers.has('server')) headers.set('server', [signature]);
  if (proxied || (!exit && [502, 504].includes(answer.status))) append(headers, 'via', `1.1 ${signature}`);

  if (!proxied) return send(response, answer);
  await pipeline(answer, response.writeHead(answer.statusCode ?? 502, Object.fromEntries(headers)));
}

async function fetchAnswer(
  exchange: Exchange,
  message: IncomingMessage,
  backends: Backends,
): Promise<IncomingMessage | Reply> {
  const service = exchange.routed?.service;
  if (!service) return refusal(exchange, 503, 'no Service found with those values');
  // Held whole, so that it can be sent again on a retry.
  const body = await readBody(message, MAX_REQUEST_BYTES);
  return body === 'too large' ? htmlPage(413) : backends.forward(exchange, service, body);
}

/** Serves proxy requests. Each connection falls to one worker by chance, as it does under `reuseport`. */
export function proxyHandler(node: GatewayNode, backends: Backends): Handler {
  const connections = new WeakMap<Socket, Connection>();
  let serial = 0;
  return (message, response) => {
    const connection = connections.get(message.socket) ?? {
      worker: node.workers[randomInt(node.workers.length)] as Worker,
      serial: ++serial,
      requests: 0,
    };
    connections.set(message.socket, connection);
    connection.requests++;
    node.counters.proxyRequests++;
    return serve(beginExchange(node, message, connection), message, response, backends);
  };
}
