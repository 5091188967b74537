import { once } from 'node:events';
import type { IncomingMessage, ServerResponse } from 'node:http';
import https from 'node:https';
import type { ControlPlane, Identity } from './control-plane.ts';
import { hostPort } from './network.ts';
import { sleep } from './wait.ts';

export interface ProxiedRequest {
  method: string;
  url: string;
  /** As in RBAC: get, list, watch, create, update, patch or delete. */
  verb: string;
  /** Such as `httproutes` or `httproutes/status`. Empty for discovery. */
  resource: string;
  namespace: string | undefined;
  name: string | undefined;
  /** `Date.now()` on arrival. */
  time: number;
  status?: number;
}

export type Match = (request: ProxiedRequest) => boolean;

interface Rule {
  match: Match;
  /** Resolves to true when the request should go on to the API server. */
  act(response: ServerResponse): boolean | Promise<boolean>;
}

const WRITE_VERBS: Record<string, string> = { POST: 'create', PUT: 'update', PATCH: 'patch', DELETE: 'delete' };

/** Stands between one client and the API server. Each fault lasts until the function it returns is called. */
export class FaultProxy {
  readonly requests: ProxiedRequest[] = [];
  url = '';
  /** Give this to the controller under test. */
  kubeconfig = '';
  readonly #plane: ControlPlane;
  readonly #server: https.Server;
  readonly #agent: https.Agent;
  readonly #rules = new Set<Rule>();
  readonly #open = new Map<ServerResponse, ProxiedRequest>();
  readonly #stalled = new WeakSet<ServerResponse>();

  constructor(plane: ControlPlane) {
    this.#plane = plane;
    this.#agent = new https.Agent({ keepAlive: true, ca: plane.tls().cert });
    // Like the API server, it leaves idle connections open.
    const options = { ...plane.tls(), keepAliveTimeout: 0, requestTimeout: 0 };
    this.#server = https.createServer(options, (incoming, response) => void this.#handle(incoming, response));
  }

  async start({ user, token }: Identity): Promise<void> {
    await once(this.#server.listen(0, this.#plane.address), 'listening');
    const { port } = this.#server.address() as { port: number };
    this.url = `https://${hostPort(this.#plane.address, port)}`;
    this.kubeconfig = this.#plane.identity(user, token, this.url).kubeconfig;
  }

  /** Holds each request for `ms`, or until the fault ends if that is sooner. */
  delay(match: Match, ms: number): () => void {
    const ended = new AbortController();
    const end = this.#add({
      match,
      act: () => sleep(ms, true, { signal: ended.signal, ref: false }).catch(() => true),
    });
    return () => {
      end();
      ended.abort();
    };
  }

  /** Answers new requests with an error. To end watches that are already open, `disconnect` them too. */
  fail(match: Match, status = 500): () => void {
    return this.#add({ match, act: (response) => refuse(response, status) });
  }

  throttle(match: Match, retryAfterSeconds = 1): () => void {
    return this.#add({ match, act: (response) => refuse(response.setHeader('retry-after', retryAfterSeconds), 429) });
  }

  /** New and open requests go silent with their connection up. Those caught stay so after the fault ends. */
  stall(match: Match): () => void {
    for (const [response, request] of this.#open) if (match(request)) this.#stalled.add(response);
    return this.#add({ match, act: () => false });
  }

  /** Cuts the connections of open requests, such as watches. */
  disconnect(match: Match = () => true): void {
    for (const [response, request] of this.#open) if (match(request)) response.destroy();
  }

  close(): void {
    this.#server.close();
    this.#server.closeAllConnections();
    this.#agent.destroy();
  }

  #add(rule: Rule): () => void {
    this.#rules.add(rule);
    return () => void this.#rules.delete(rule);
  }

  async #handle(incoming: IncomingMessage, response: ServerResponse): Promise<void> {
    const request = describe(incoming);
    this.requests.push(request);
    this.#open.set(response, request);
    response.on('close', () => this.#open.delete(response));
    for (const rule of this.#rules) {
      if (!rule.match(request) || (await rule.act(response))) continue;
      if (response.headersSent) request.status = response.statusCode;
      return;
    }
    if (this.#open.has(response)) this.#forward(incoming, response, request);
  }

  #forward(incoming: IncomingMessage, response: ServerResponse, request: ProxiedRequest): void {
    const unlessStalled = (action: () => unknown): void => {
      if (!this.#stalled.has(response)) action();
    };
    const options = { method: request.method, headers: incoming.headers, agent: this.#agent };
    const outgoing = https.request(this.#plane.url + request.url, options, (upstream) => {
      unlessStalled(() => {
        request.status = upstream.statusCode ?? 502;
        response.writeHead(request.status, upstream.headers).flushHeaders();
      });
      upstream.on('data', (chunk) => unlessStalled(() => response.write(chunk)));
      upstream.on('end', () => unlessStalled(() => response.end()));
      upstream.on('error', () => unlessStalled(() => response.destroy()));
    });
    outgoing.on('error', () => unlessStalled(() => response.destroy()));
    response.on('close', () => response.writableFinished || outgoing.destroy());
    incoming.pipe(outgoing);
  }
}

function refuse(response: ServerResponse, code: number): false {
  response.writeHead(code, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ apiVersion: 'v1', kind: 'Status', status: 'Failure', message: 'injected', code }));
  return false;
}

function describe({ method = 'GET', url = '/' }: IncomingMessage): ProxiedRequest {
  const [path = '', query] = url.split('?');
  const [, namespace, plural, name, subresource] =
    /^\/(?:api|apis\/[^/]+)\/[^/]+(?:\/namespaces\/([^/]+))?\/([^/]+)(?:\/([^/]+))?(?:\/([^/]+))?$/.exec(path) ?? [];
  const watching = ['true', '1'].includes(new URLSearchParams(query).get('watch') ?? '');
  const verb = WRITE_VERBS[method] ?? (watching ? 'watch' : plural && !name ? 'list' : 'get');
  const resource = [plural, subresource].filter(Boolean).join('/');
  return { method, url, verb, resource, namespace, name, time: Date.now() };
}
