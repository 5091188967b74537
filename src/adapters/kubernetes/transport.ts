import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { failure, messageOf, type Failure, type Outcome } from '../../model/failure.ts';
import { onConnected } from '../connected.ts';
import { timeLimit } from '../time-limit.ts';
import { Credentials } from './credentials.ts';
import type { Connection } from './kubeconfig.ts';
import { failureOfApiError } from './api-error.ts';

export interface Call {
  /** How messages name it: `list secrets in shop`. */
  readonly action: string;
  readonly path: string;
  readonly method?: 'POST' | 'PUT';
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** It is on one object. */
  readonly single?: boolean;
  /** For all of it, from the credentials to the last byte. */
  readonly timeoutMs: number;
  readonly signal: AbortSignal;
}

/** Reads the body of a 2xx answer. It must hand nothing on once `signal` is aborted. */
export type Reader<T> = (body: AsyncIterable<Buffer>, signal: AbortSignal) => Promise<Outcome<T>>;

/** Below the idle limits of API servers (90 s) and common load balancers (60 s). */
const IDLE_SOCKET_MS = 30_000;

/** HTTP to one API server: connections, deadlines, and every way to fail turned into an outcome. */
export class Transport {
  readonly #connection: Connection;
  readonly #credentials: Credentials;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #inFlight = new Set<() => void>();
  #closed = false;

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#credentials = new Credentials(connection);
    this.#client = connection.server.protocol === 'https:' ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  }

  send<T>(call: Call, read: Reader<T>): Promise<Outcome<T>> {
    const fail = (reason: Failure['reason'], cause: string) => failure(reason, `${call.action}: ${cause}`);
    if (this.#closed || call.signal.aborted) return Promise.resolve(fail('interrupted', 'abandoned'));
    return new Promise((resolve) => {
      const ending = new AbortController();
      let connected = false;
      const end = (outcome: Outcome<T>) => {
        limit.unsubscribe();
        call.signal.removeEventListener('abort', abandon);
        this.#inFlight.delete(abandon);
        resolve(outcome);
      };
      const cutOff = (outcome: Failure) => {
        end(outcome);
        ending.abort();
      };
      const abandon = () => cutOff(fail('interrupted', 'abandoned'));
      const limit = timeLimit(call.timeoutMs).subscribe(() => {
        const awaited = connected ? 'complete answer' : 'connection';
        cutOff(fail(connected ? 'timeout' : 'unreachable', `no ${awaited} within ${call.timeoutMs / 1000} s`));
        this.#startAfresh(connected);
      });
      call.signal.addEventListener('abort', abandon);
      this.#inFlight.add(abandon);

      this.#open(call, ending.signal, () => (connected = true))
        .then((response) => this.#read(call, response, read, ending.signal))
        .then(
          (outcome) => (outcome.ok ? end(outcome) : cutOff(outcome)),
          (error: unknown) => cutOff(fail(...explain(error, connected))),
        );
    });
  }

  /** For small answers. */
  json(call: Call): Promise<Outcome<{ body: unknown }>> {
    return this.send(call, async (body) => ({ ok: true, body: await json(body) }));
  }

  close(): void {
    this.#closed = true;
    for (const abandon of this.#inFlight) abandon();
    this.#agent.destroy();
  }

  async #open(call: Call, signal: AbortSignal, connected: () => void): Promise<IncomingMessage> {
    const { server, cluster } = this.#connection;
    const { agent: proxyAgent, headers, ...security } = await this.#credentials.resolve();
    signal.throwIfAborted();
    const body = JSON.stringify(call.body);
    return new Promise((resolve, reject) => {
      const request = this.#client.request(server, {
        ...security,
        agent: cluster['proxy-url'] ? proxyAgent : this.#agent,
        method: call.method,
        path: server.pathname.replace(/\/$/, '') + call.path,
        headers: {
          ...(headers as http.OutgoingHttpHeaders),
          accept: 'application/json',
          'user-agent': 'lockstep',
          ...(body && { 'content-type': 'application/json' }),
          ...call.headers,
        },
      });
      // Not the `signal` option: it would also destroy a socket that has gone back to the pool.
      signal.addEventListener('abort', () => request.destroy());
      onConnected(request, connected);
      request.on('response', resolve).on('error', reject).end(body);
    });
  }

  async #read<T>(call: Call, response: IncomingMessage, read: Reader<T>, signal: AbortSignal): Promise<Outcome<T>> {
    const code = response.statusCode ?? 0;
    const gzipped = response.headers['content-encoding'] === 'gzip';
    // An error in the pipeline reaches whoever reads its end.
    const body: Readable = gzipped ? pipeline(response, createGunzip({ chunkSize: 65_536 }), () => {}) : response;
    if (code >= 200 && code < 300) return read(body, signal);
    if (code === 401) this.#credentials.reset();
    return failureOfApiError(call.action, {
      code,
      body: await json(body).catch(() => undefined),
      retryAfter: response.headers['retry-after'],
      reading: call.body === undefined,
      single: call.single,
    });
  }

  /** Whatever stalled one connection has likely stalled the idle ones, and each would cost a deadline to find out. */
  #startAfresh(connected: boolean): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
    if (!connected) this.#credentials.reset();
  }
}

function explain(error: unknown, connected: boolean): [Failure['reason'], string] {
  // The parser's message would quote the answer.
  if (error instanceof SyntaxError) return ['error', 'the answer is not valid JSON'];
  const code = (error as NodeJS.ErrnoException | undefined)?.code;
  const cause = messageOf(error).trim() || String(code);
  if (!connected) return ['unreachable', cause];
  return code ? ['interrupted', `the connection was lost (${code})`] : ['error', cause];
}
