import { once } from 'node:events';
import http from 'node:http';
import https from 'node:https';
import { Readable } from 'node:stream';
import { createSecureContext } from 'node:tls';
import { dequal } from 'dequal/lite';
import { defer, filter, firstValueFrom, map, merge } from 'rxjs';
import { whenAborted } from '../../model/abort.ts';
import { failure, messageOf, type Failure, type Outcome } from '../../model/failure.ts';
import type { NodeAddress } from '../../model/ports/kong.ts';
import { onConnected } from '../connected.ts';
import { timeLimit } from '../time-limit.ts';

/** Certificates and keys are PEM. */
export interface AdminTls {
  readonly skipVerify: boolean;
  /** For nodes that bring no name of their own. */
  readonly serverName?: string;
  readonly ca?: string;
  readonly cert?: string;
  readonly key?: string;
}

export interface Call {
  readonly path: string;
  /** Makes it a POST. */
  readonly body?: { readonly type: string; readonly chunks: readonly Buffer[] };
  readonly timeoutMs: number;
  /**
   * Goes over a connection of its own and is never repeated: when a kept connection dies, there is no telling
   * whether the request arrived. Of a successful answer only the status is kept.
   */
  readonly changesNode?: true;
  /** The last byte has left. */
  onSent?(): void;
}

export interface Reply {
  readonly status: number;
  readonly headers: http.IncomingHttpHeaders;
  /** Undefined for anything but JSON. It may echo secrets. */
  readonly json: unknown;
}

type Answer = Outcome<{ readonly reply: Reply }>;

/** Below nginx's 75 s, so that we close first, and a node that has left keeps no socket. */
const IDLE_MS = 30_000;
const MAX_REPLY_BYTES = 256 * 2 ** 20;
/** One side does not trust the other, or the port does not speak TLS. Unlike with a closed port, a retry will not help. */
const TLS_ERROR = /certificate|alert (\w+ )?(unknown ca|handshake failure)|wrong version number/;

function parseJson(chunks: readonly Buffer[]): unknown {
  try {
    return JSON.parse(Buffer.concat(chunks).toString());
  } catch {
    return undefined;
  }
}

function describeError(error: unknown): string {
  // A name with several addresses fails with one error for each, and no message of its own.
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error;
  // Node's own advice is a flag of Node's.
  return messageOf(cause)
    .trim()
    .replace(/; if the root CA .*/, '; add its CA to --kong-admin-ca-cert');
}

type Agents = Readonly<Record<string, http.Agent>>;

/** The connections that are made with one set of certificates. */
interface Pools {
  readonly tls: AdminTls;
  readonly kept: Agents;
  readonly fresh: Agents;
}

function makePools(tls: AdminTls): Pools {
  const secure = {
    secureContext: createSecureContext({ ca: tls.ca, cert: tls.cert, key: tls.key }),
    rejectUnauthorized: !tls.skipVerify,
    // A resumed session is not checked again, and the next pod at an address is another server.
    maxCachedSessions: 0,
  };
  const agents = (options: https.AgentOptions): Agents => ({
    'http:': new http.Agent(options),
    'https:': new https.Agent(options),
  });
  return {
    tls,
    kept: agents({ ...secure, keepAlive: true, maxFreeSockets: 4, timeout: IDLE_MS }),
    fresh: agents(secure),
  };
}

/**
 * Calls to Admin APIs. The agents keep connections by address and server name, so nothing here is per node. It is on
 * `node:http` because `fetch` does not tell whether a failed post was sent, which decides if it may still take effect.
 */
export class HttpClient {
  readonly #headers: Readonly<Record<string, string>>;
  readonly #tls: () => AdminTls;
  readonly #connectTimeoutMs: number;
  #pools: Pools;
  /** By server name, for the fleets that have certificates of their own. */
  readonly #ownPools = new Map<string | undefined, Pools>();

  constructor(tls: AdminTls | (() => AdminTls), headers: Readonly<Record<string, string>>, connectTimeoutMs: number) {
    for (const [name, value] of Object.entries(headers)) {
      http.validateHeaderName(name);
      http.validateHeaderValue(name, value);
    }
    this.#headers = headers;
    this.#tls = typeof tls === 'function' ? tls : () => tls;
    this.#connectTimeoutMs = connectTimeoutMs;
    this.#pools = makePools(this.#tls());
  }

  async call(node: NodeAddress, call: Call, signal: AbortSignal): Promise<Answer> {
    const deadline = performance.now() + call.timeoutMs;
    try {
      const { kept, fresh } = this.#poolsFor(node);
      const first = this.#open(node, call, call.changesNode ? fresh : kept);
      const answer = await this.#exchange(first, call, deadline, signal);
      const wasStale = !answer.ok && answer.reason === 'interrupted' && first.reusedSocket && !signal.aborted;
      return wasStale ? await this.#exchange(this.#open(node, call, fresh), call, deadline, signal) : answer;
    } catch (error) {
      return failure('unreachable', describeError(error));
    }
  }

  useTls(serverName: string, own: Pick<AdminTls, 'ca' | 'cert' | 'key'> | undefined): void {
    const tls = { ...own, skipVerify: false };
    if (!own) this.#ownPools.delete(serverName);
    else if (!dequal(tls, this.#ownPools.get(serverName)?.tls)) this.#ownPools.set(serverName, makePools(tls));
  }

  close(): void {
    const all = [this.#pools, ...this.#ownPools.values()];
    for (const agent of all.flatMap(({ kept, fresh }) => [...Object.values(kept), ...Object.values(fresh)]))
      agent.destroy();
  }

  /** When certificates change, calls in flight finish on the old connections, which then time out. */
  #poolsFor({ serverName, tenant }: NodeAddress): Pools {
    const tls = this.#tls();
    if (tls !== this.#pools.tls) this.#pools = makePools(tls);
    return (tenant && this.#ownPools.get(serverName)) ?? this.#pools;
  }

  #open(node: NodeAddress, { path, body }: Call, agents: Agents): http.ClientRequest {
    const url = new URL(node.url.replace(/\/+$/, '') + path);
    const servername = node.serverName ?? this.#pools.tls.serverName;
    const length = body?.chunks.reduce((sum, chunk) => sum + chunk.length, 0);
    return (url.protocol === 'https:' ? https : http).request(url, {
      method: body ? 'POST' : 'GET',
      agent: agents[url.protocol],
      headers: {
        ...(!node.tenant && this.#headers),
        ...(body && { 'content-type': body.type, 'content-length': length }),
      },
      ...(servername && { servername }),
    });
  }

  async #exchange(request: http.ClientRequest, call: Call, deadline: number, signal: AbortSignal): Promise<Answer> {
    const body = Readable.from(call.body?.chunks ?? []);
    let connected = false;
    /** Set when the status alone decides the call, even if the rest of the answer is lost. */
    let accepted: Answer | undefined;
    const fail = (reason: Failure['reason'], message: string) => failure(connected ? reason : 'unreachable', message);
    const failWith = (error: unknown): Failure => {
      const message = describeError(error);
      return TLS_ERROR.test(message) ? failure('forbidden', message) : fail('interrupted', message);
    };

    async function send(): Promise<Answer> {
      body.pipe(request);
      const [response] = (await once(request, 'response')) as [http.IncomingMessage];
      const head = { status: response.statusCode ?? 0, headers: response.headers };
      if (call.changesNode && head.status < 400) accepted = { ok: true, reply: { ...head, json: undefined } };
      const chunks: Buffer[] = [];
      let bytes = 0;
      for await (const chunk of response as AsyncIterable<Buffer>) {
        if (accepted) continue;
        if ((bytes += chunk.length) > MAX_REPLY_BYTES) return fail('error', 'the answer is too long to read');
        chunks.push(chunk);
      }
      return { ok: true, reply: { ...head, json: parseJson(chunks) } };
    }

    onConnected(request, () => (connected = true));
    // Destroying the request below may raise an error that nothing waits for.
    request.on('error', () => {}).once('finish', () => call.onSent?.());
    const answer = await firstValueFrom(
      merge(
        whenAborted(signal).pipe(map(() => fail('interrupted', 'the call was abandoned'))),
        timeLimit(deadline - performance.now()).pipe(
          map(() => fail('timeout', `no ${connected ? 'answer' : 'connection'} within ${call.timeoutMs} ms`)),
        ),
        timeLimit(this.#connectTimeoutMs).pipe(
          filter(() => !connected),
          map(() => fail('unreachable', `no connection within ${this.#connectTimeoutMs} ms`)),
        ),
        defer(() => send().catch(failWith)),
      ),
    );
    body.destroy();
    if (!answer.ok || !request.writableFinished) request.destroy();
    return accepted ?? answer;
  }
}
