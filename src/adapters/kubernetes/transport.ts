import http from 'node:http';
import https from 'node:https';
import { pipeline, type Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import type { ConnectionOptions } from 'node:tls';
import { createGunzip } from 'node:zlib';
import { catchError, concat, defer, firstValueFrom, map, merge, Observable, of, ReplaySubject } from 'rxjs';
import { switchMap, takeWhile, tap, type ObservableInput } from 'rxjs';
import { interruptWith, whenAborted } from '../../model/abort.ts';
import { failure, messageOf, type Failure, type Outcome } from '../../model/failure.ts';
import { onConnected } from '../connected.ts';
import { timeLimit } from '../time-limit.ts';
import { Credentials } from './credentials.ts';
import { Http2Pool, type Answer } from './http2-pool.ts';
import type { Connection } from './kubeconfig.ts';
import { failureOfApiError } from './api-error.ts';

export interface Call {
  /** How messages name it: `list secrets in shop`. */
  readonly action: string;
  readonly path: string;
  readonly method?: 'POST' | 'PUT' | 'PATCH' | 'DELETE';
  readonly headers?: Readonly<Record<string, string>>;
  readonly body?: unknown;
  /** It is on one object. */
  readonly single?: boolean;
  /** A GET that stays open for long, and so shares its connection if it can. */
  readonly lasting?: boolean;
  /** For all of it, from the credentials to the last byte. */
  readonly timeoutMs: number;
  readonly signal?: AbortSignal;
}

/** Below the idle limits of API servers (90 s) and common load balancers (60 s). */
const IDLE_SOCKET_MS = 30_000;
const READ = Symbol('read');

/** HTTP to one API server: connections, deadlines, and every way to fail turned into an outcome. */
export class Transport {
  readonly #connection: Connection;
  readonly #credentials: Credentials;
  readonly #client: typeof http | typeof https;
  readonly #agent: http.Agent;
  readonly #pool: Http2Pool;
  readonly #closed = new ReplaySubject<void>(1);

  constructor(connection: Connection) {
    this.#connection = connection;
    this.#credentials = new Credentials(connection);
    this.#client = connection.server.protocol === 'https:' ? https : http;
    this.#agent = new this.#client.Agent({ keepAlive: true, timeout: IDLE_SOCKET_MS });
    this.#pool = new Http2Pool(connection.server);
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
        switchMap((credentials) => this.#exchange(call, credentials, () => (connected = true))),
        // An exchange lasts until its answer has been read.
        switchMap((answer) =>
          concat(
            defer(() => this.#read(call, answer, read, onFailure)),
            of(READ),
          ),
        ),
        takeWhile((value): value is T => value !== READ),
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
    this.#credentials.reset();
  }

  /** Emits the answer and stays open. Unsubscribing ends the request. */
  #exchange(call: Call, credentials: https.RequestOptions, whenConnected: () => void): Observable<Answer> {
    const { server, cluster } = this.#connection;
    const { agent: proxyAgent, headers: identity, ...security } = credentials;
    const body = JSON.stringify(call.body);
    const path = server.pathname.replace(/\/$/, '') + call.path;
    const headers = {
      ...(identity as http.OutgoingHttpHeaders),
      accept: 'application/json',
      'user-agent': 'lockstep',
      ...(body && { 'content-type': 'application/json' }),
      ...call.headers,
    };
    const alone = new Observable<Answer>((subscriber) => {
      const agent = cluster['proxy-url'] ? proxyAgent : this.#agent;
      const request = this.#client.request(server, { ...security, agent, method: call.method, path, headers });
      onConnected(request, whenConnected);
      // An error after the head of the answer reaches whoever reads its body.
      let answered = false;
      request.on('error', (error) => answered || subscriber.error(error));
      request.on('response', (response) => {
        answered = true;
        subscriber.next({ code: response.statusCode ?? 0, headers: response.headers, body: response });
      });
      request.end(body);
      // After a whole answer the socket is back in the pool, and this leaves it there.
      return () => request.destroy();
    });
    if (!call.lasting || this.#client !== https || cluster['proxy-url'] || security.auth) return alone;
    return this.#pool
      .get({ ...headers, ':path': path }, security as ConnectionOptions, whenConnected)
      .pipe(switchMap((answer) => (answer ? of(answer) : alone)));
  }

  #read<T>(
    call: Call,
    { code, headers, body: raw }: Answer,
    read: (body: Readable) => ObservableInput<T>,
    onFailure: (failed: Failure) => T,
  ): ObservableInput<T> {
    const gzipped = headers['content-encoding'] === 'gzip';
    // An error in the pipeline reaches whoever reads its end.
    const body: Readable = gzipped ? pipeline(raw, createGunzip({ chunkSize: 65_536 }), () => {}) : raw;
    if (code >= 200 && code < 300) return read(body);
    if (code === 401) this.#credentials.forget();
    const error = {
      code,
      retryAfter: headers['retry-after'],
      reading: call.body === undefined,
      single: call.single,
    };
    return json(body)
      .catch(() => undefined)
      .then((status) => onFailure(failureOfApiError(call.action, { ...error, body: status })));
  }

  /** Whatever stalled one connection has likely stalled the others, and each would cost a deadline to find out. */
  #startAfresh(connected: boolean): void {
    for (const socket of Object.values(this.#agent.freeSockets).flat()) socket?.destroy();
    this.#pool.check();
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
