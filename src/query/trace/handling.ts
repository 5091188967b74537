// What Kong does with a request that passes the guards: it answers by itself, or forwards the request.
import type { HeaderModifier, NameValue } from '../../model/objects/index.ts';
import type { Entity, Profile } from '../../model/plan.ts';
import type { PathMatch } from '../../model/router/match.ts';
import { escapePath, upstreamPath } from '../../model/router/paths.ts';
import type { Entrance } from '../../model/routing-model.ts';
import { isSealed, type SealedJson } from '../../model/sealed.ts';
import type { Filter } from '../../translate/kong/index.ts';
import { isRecord } from '../../translate/values.ts';
import { entrancesFor } from './client-certificates.ts';
import type { Parts } from './configuration.ts';
import { configOf, filtersOf, inRunningOrder, isUsers, listIn, typeOf } from './plugins.ts';
import { DEFAULT_PORTS, isGrpc, isStream, type Request } from './request.ts';

export const SEALED = '(redacted)';

export interface Answer {
  /** Absent for a stream, and where a user's plugin decides it. */
  readonly status?: number;
  readonly location?: string;
  readonly why:
    | 'no route'
    | 'needs tls'
    | 'needs grpc'
    | 'other port'
    | 'encoded slash'
    | 'preflight'
    | 'redirect'
    | 'fails'
    | 'plugin';
  readonly by?: Entity;
}

/** The request on its way to a backend. */
export interface Outgoing {
  method: string;
  path: string;
  query: string;
  /** What the path was made from, where that names groups of a pattern. */
  template?: string;
  readonly headerChanges: HeaderModifier[];
  /** The part of the requests, from 0 to 1, that is meant for an invalid backend. */
  invalidShare: number;
  /** The listeners that it may have come by, if the route checks client certificates. */
  entrances?: readonly Entrance[];
  /** Kong's service says `grpc` for this. */
  protocol?: 'h2c';
}

export interface Handling {
  /** In order, and none if Kong answers before it runs any. */
  readonly plugins: readonly Entity[];
  readonly answer?: Answer;
  readonly outgoing?: Outgoing;
}

export function withoutRoute(request: Request): Handling {
  return { plugins: [], answer: { why: 'no route', ...(!isStream(request) && { status: 404 }) } };
}

interface Exchange {
  readonly request: Request;
  readonly captures: PathMatch['captures'];
  readonly outgoing: Outgoing;
  /** What the prefix filter made of the path, for a redirect that follows it. */
  prefixed?: string;
}

interface RedirectArguments {
  readonly status: number;
  readonly scheme?: string;
  readonly host?: string;
  readonly port?: number;
  readonly listeners?: Partial<Record<string, readonly number[]>>;
  readonly path?: string;
}

const withQuery = (path: string, query: string): string => path + (query && (path.includes('?') ? '&' : '?') + query);

function isPreflight({ method, headers }: Request): boolean {
  return method === 'OPTIONS' && headers.has('origin') && headers.has('access-control-request-method');
}

function redirectOf({ request, prefixed }: Exchange, args: RedirectArguments): Answer {
  const { status, scheme = request.protocol, host = request.host.toLowerCase(), listeners } = args;
  const ports = listeners?.[scheme] ?? [];
  const usual = DEFAULT_PORTS[scheme];
  const named = [request.hostPort ?? usual, request.serverPort].find((one) => ports.includes(one ?? 0));
  const port = args.port ?? named ?? ports[0] ?? usual;
  const [, path = '', fragment] = /^([^#]*)(.*)$/.exec(args.path ?? prefixed ?? request.rawPath) ?? [];
  const origin = `${scheme}://${host}${port === usual ? '' : `:${port}`}`;
  return { status, why: 'redirect', location: origin + withQuery(path, request.rawQuery) + fragment };
}

/** As `kong-plugin/lockstep/filter_NAME.lua` does. */
function runFilter([name, args]: Filter, exchange: Exchange): Answer | undefined {
  const { request, outgoing, captures } = exchange;
  if (name === 'port_check' && (args['refused'] as number[]).includes(request.serverPort))
    return { status: 404, why: 'other port' };
  if (name === 'client_check') outgoing.entrances = entrancesFor(args, request);
  if (outgoing.entrances?.length === 0) return { status: 404, why: 'other port' };
  if (name === 'h2c' && /%2f/i.test(outgoing.path)) return { status: 400, why: 'encoded slash' };
  if (name === 'h2c') outgoing.protocol = name;
  if (name === 'preflight' && isPreflight(request)) return { status: 204, why: 'preflight' };
  if (name === 'respond') return { status: args['status'] as number, why: 'fails' };
  if (name === 'redirect') return redirectOf(exchange, args as unknown as RedirectArguments);
  if (name === 'split') {
    // A share with 503 is that of the backends without endpoints, and for gRPC it may come after the invalid ones'.
    const [first, second] = args['shares'] as { weight: number; status?: number }[];
    if (first?.status === 500 || (first?.status && (second || isGrpc(request))))
      outgoing.invalidShare = first.weight / (args['total'] as number);
  }
  if (name === 'headers' && !args['shares']) outgoing.headerChanges.push(args as unknown as HeaderModifier);
  if (name === 'prefix') {
    const rest = Buffer.from(request.path === '/' ? '' : request.path).subarray(args['length'] as number);
    const tail = args['slash'] ? rest.toString().replace(/^[^/]/, '/$&') : rest.toString();
    exchange.prefixed = outgoing.path = (args['replacement'] as string) + escapePath(tail) || '/';
  }
  if (name === 'path') {
    const pieces = (args['pieces'] as (string | number)[]).map((one) =>
      typeof one === 'string' ? one : (captures.get(String(one)) ?? ''),
    );
    const [path = '', ...query] = escapePath(pieces.join('')).split('?');
    outgoing.path = path;
    outgoing.template = (args['pieces'] as unknown[])
      .map((one) => (typeof one === 'number' ? `$${one}` : one))
      .join('');
    if (query.length > 0) outgoing.query = [query.join('?'), request.rawQuery].filter(Boolean).join('&');
  }
  return undefined;
}

/** Lockstep's own entries in a `request-transformer` or `response-transformer`. */
export function headerChangesOf(plugin: Entity): HeaderModifier {
  const entries = (step: string): string[] => {
    const fields = configOf(plugin)[step];
    return listIn(isRecord(fields) ? fields['headers'] : []).filter((one) => typeof one === 'string');
  };
  const pairOf = (entry: string): NameValue => {
    const [name = '', ...value] = entry.split(':');
    return { name, value: value.join(':') };
  };
  return { remove: entries('remove'), set: entries('replace').map(pairOf), add: entries('append').map(pairOf) };
}

function transform(plugin: Entity, { outgoing, captures }: Exchange): undefined {
  const { replace, http_method: method } = configOf(plugin);
  const uri = isRecord(replace) ? replace['uri'] : undefined;
  const filled = (text: string): string =>
    text.replaceAll(/\$\(uri_captures\[(\d+)\]\)/g, (_, group: string) => captures.get(group) ?? '');
  if (uri) outgoing.path = typeof uri === 'string' ? escapePath(filled(uri)) : SEALED;
  if (typeof uri === 'string') outgoing.template = uri.replaceAll(/\(uri_captures\[(\d+)\]\)/g, '$1');
  if (method) outgoing.method = SEALED;
  outgoing.headerChanges.push(headerChangesOf(plugin));
}

function runPlugin(plugin: Entity, exchange: Exchange): Answer | undefined {
  const { request } = exchange;
  const config = configOf(plugin);
  const statusOr = (usual: number): number | undefined => {
    const status: SealedJson = isSealed(plugin.body['config']) ? null : (config['status_code'] ?? usual);
    return typeof status === 'number' ? status : undefined;
  };
  switch (typeOf(plugin)) {
    case 'request-transformer':
      return transform(plugin, exchange);
    case 'cors':
      return isPreflight(request) && !config['preflight_continue'] ? { status: 200, why: 'preflight' } : undefined;
    case 'aws-lambda':
    case 'azure-functions':
      return { why: 'plugin' };
    case 'request-termination':
      return config['trigger'] ? undefined : { status: statusOr(503), why: isUsers(plugin) ? 'plugin' : 'fails' };
    case 'redirect': {
      const { location, keep_incoming_path: keepsPath } = config;
      if (typeof location !== 'string') return { status: statusOr(301), why: 'plugin' };
      const kept = location.replace(/\/$/, '') + withQuery(escapePath(request.path), request.rawQuery);
      return { status: statusOr(301), why: 'redirect', location: keepsPath ? kept : location };
    }
  }
  for (const filter of filtersOf(plugin, ['access'])) {
    const answer = runFilter(filter, exchange);
    if (answer) return answer;
  }
  return undefined;
}

/** For a request that came by a protocol which its route does not serve. */
function refusalOf({ route: { body } }: Parts, request: Request): Answer | undefined {
  const has = (protocol: string): boolean => body.protocols.includes(protocol);
  const plain = request.protocol === 'http';
  if (plain && has('https') && !has('http')) {
    const status = (body['https_redirect_status_code'] as number | undefined) ?? 426;
    const location = `https://${request.host.toLowerCase()}${withQuery(request.rawPath, request.rawQuery)}`;
    return status === 426 ? { status, why: 'needs tls' } : { status, why: 'redirect', location };
  }
  if ((has('grpc') || has('grpcs')) && !isGrpc(request)) return { status: 415, why: 'needs grpc' };
  return plain && has('grpcs') && !has('grpc') ? { why: 'needs tls' } : undefined;
}

export function handle(parts: Parts, match: PathMatch, request: Request, flavor: Profile['flavor']): Handling {
  const { route, service } = parts;
  const refusal = refusalOf(parts, request);
  if (refusal) return { plugins: [], answer: refusal };

  const plugins = inRunningOrder(parts.plugins, request.protocol);
  const base = (service?.body['path'] as string | undefined) ?? '/';
  const path = escapePath(upstreamPath(request.path, { ...match, route: route.body }, base, flavor));
  const outgoing: Outgoing = {
    method: request.method,
    path,
    query: request.rawQuery,
    headerChanges: [],
    invalidShare: 0,
  };
  const exchange: Exchange = { request, captures: match.captures, outgoing };
  for (const plugin of plugins) {
    const answer = plugin.body['consumer'] ? undefined : runPlugin(plugin, exchange);
    if (answer) return { plugins, answer: { ...answer, by: plugin } };
  }
  return service
    ? { plugins, outgoing }
    : { plugins, answer: { why: 'fails', ...(!isStream(request) && { status: 503 }) } };
}
