import { once } from 'node:events';
import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { createGunzip } from 'node:zlib';
import { catchError, defer, finalize, firstValueFrom, from, map, merge, of, ReplaySubject } from 'rxjs';
import { switchMap, tap, type Observable, type ObservableInput } from 'rxjs';
import { interruptWith, whenAborted } from '../../model/abort.ts';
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
  readonly signal?: AbortSignal;
}

/** Below the idle limits of API servers (90 s) and common load balancers (60 s). */
const IDLE_SOCKET_MS = 30_000;

/** HTTP to one API server: connections, deadlines, and every way to fail turned into an outcome. */
export class Transport {
  readonly #connection: Connection;
  readonly #credentials: Credentials;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #closed = new ReplaySubject<void>(1);

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#credentials = new Credentials(connection);
    this.#client = connection.server.protocol === 'https:' ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
  }

  /** Emits what `read` makes of the body of a 2xx answer. If the call fails, it ends with what `onFailure` makes of that. */
  stream<T>(
    call: Call,
    read: (body: Readable) => ObservableInput<T>,
    onFailure: (failed: Failure) => T,
  ): Observable<T> {
    return defer(() => {
      let connected = false;
      const fail = (reason: Failure['reason'], cause: string): T =>
        onFailure(failure(reason, `${call.action}: ${cause}`));
      const abandoned = this.abandonment(call.signal).pipe(map(() => fail('interrupted', 'abandoned')));
      const expired = timeLimit(call.timeoutMs).pipe(
        tap(() => this.#startAfresh(connected)),
        map(() => `within ${call.timeoutMs / 1000} s`),
        map((limit) =>
          connected ? fail('timeout', `no complete answer ${limit}`) : fail('unreachable', `no connection ${limit}`),
        ),
      );
      return defer(() => this.#credentials.resolve()).pipe(
        switchMap((credentials) => {
          const request = this.#open(call, credentials);
          onConnected(request, () => (connected = true));
          return from(once(request, 'response')).pipe(
            switchMap(([response]) => this.#read(call, response as IncomingMessage, read, onFailure)),
            // After a whole answer the socket is back in the pool, and this leaves it there.
            finalize(() => request.destroy()),
          );
        }),
        catchError((error: unknown) => of(fail(...explain(error, connected)))),
        interruptWith(merge(abandoned, expired)),
      );
    });
  }

  send<T>(call: Call, read: (body: Readable) => Promise<Outcome<T>>): Promise<Outcome<T>> {
    return firstValueFrom(this.stream(call, read, (failed) => failed));
  }

  /** For small answers. */
  json(call: Call): Promise<Outcome<{ body: unknown }>> {
    return this.send(call, async (body) => ({ ok: true, body: await json(body) }));
  }

  /** Emits when the transport is closed or the signal is aborted. */
  abandonment(signal?: AbortSignal): Observable<unknown> {
    return signal ? merge(this.#closed, whenAborted(signal)) : this.#closed;
  }

  close(): void {
    this.#closed.next();
    this.#agent.destroy();
  }

  #open(call: Call, { agent: proxyAgent, headers, ...security }: https.RequestOptions): http.ClientRequest {
    const { server, cluster } = this.#connection;
    const body = JSON.stringify(call.body);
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
    // An error after the head of the answer also reaches whoever reads its body.
    return request.on('error', () => {}).end(body);
  }

  #read<T>(
    call: Call,
    response: IncomingMessage,
    read: (body: Readable) => ObservableInput<T>,
    onFailure: (failed: Failure) => T,
  ): ObservableInput<T> {
    const code = response.statusCode ?? 0;
    const gzipped = response.headers['content-encoding'] === 'gzip';
    // An error in the pipeline reaches whoever reads its end.
    const body: Readable = gzipped ? pipeline(response, createGunzip({ chunkSize: 65_536 }), () => {}) : response;
    if (code >= 200 && code < 300) return read(body);
    if (code === 401) this.#credentials.reset();
    const error = {
      code,
      retryAfter: response.headers['retry-after'],
      reading: call.body === undefined,
      single: call.single,
    };
    return json(body)
      .catch(() => undefined)
      .then((status) => onFailure(failureOfApiError(call.action, { ...error, body: status })));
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
