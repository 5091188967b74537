import { once } from 'node:events';
import type { IncomingHttpHeaders, OutgoingHttpHeaders } from 'node:http';
import http2, { type ClientHttp2Session, type IncomingHttpStatusHeader, type Settings } from 'node:http2';
import { isIP } from 'node:net';
import type { Readable } from 'node:stream';
import tls, { type ConnectionOptions, type TLSSocket } from 'node:tls';
import { urlToHttpOptions } from 'node:url';
import { dequal } from 'dequal';
import { concat, defer, finalize, fromEvent, map, merge, NEVER, of, switchMap, take, type Observable } from 'rxjs';

/** Unless the server allows fewer. */
const MOST_STREAMS = 64;
const PING_PATIENCE_MS = 5000;

export interface Answer {
  readonly code: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: Readable;
}

interface Shared {
  readonly security: ConnectionOptions;
  readonly socket: TLSSocket;
  /** Resolves with nothing if the server speaks only HTTP/1.1. */
  readonly session: Promise<ClientHttp2Session | undefined>;
  streams: number;
}

/** Lets many watches share a few connections. One is closed when its last stream ends. */
export class Http2Pool {
  readonly #server: URL;
  /** Those that take new streams. */
  readonly #open = new Set<Shared>();
  #declined = false;
  #mostStreams = MOST_STREAMS;

  constructor(server: URL) {
    this.#server = server;
  }

  /** Emits the answer to a GET, or nothing in its place if the server lacks HTTP/2. Unsubscribing ends the stream. */
  get(
    headers: OutgoingHttpHeaders,
    security: ConnectionOptions,
    onConnected: () => void,
  ): Observable<Answer | undefined> {
    if (this.#declined) return of(undefined);
    const isFree = (one: Shared): boolean => one.streams < this.#mostStreams && dequal(one.security, security);
    return defer(() => {
      const shared = [...this.#open].find(isFree) ?? this.#connect(security);
      const place = ++shared.streams;
      return defer(() => shared.session).pipe(
        switchMap((session) => {
          if (!session) return of(undefined);
          // A stream past the server's limit would wait without a word.
          if (place > this.#mostStreams) return this.get(headers, security, onConnected);
          onConnected();
          return request(session, headers);
        }),
        finalize(() => {
          if (--shared.streams === 0) this.#drop(shared);
        }),
      );
    });
  }

  /** Ends each connection that does not answer a ping, and so its streams. */
  check(): void {
    for (const shared of this.#open) {
      const timer = setTimeout(() => this.#drop(shared), PING_PATIENCE_MS).unref();
      const ping = (session?: ClientHttp2Session): unknown => session?.ping((error) => error ?? clearTimeout(timer));
      shared.session.then(ping).catch(() => this.#drop(shared));
    }
  }

  #drop(shared: Shared): void {
    this.#open.delete(shared);
    shared.socket.destroy(lost());
  }

  #connect(security: ConnectionOptions): Shared {
    const host = urlToHttpOptions(this.#server).hostname ?? '';
    const address = { host, port: Number(this.#server.port || 443), ...(!isIP(host) && { servername: host }) };
    const socket = tls.connect({ ...address, ...security, ALPNProtocols: ['h2', 'http/1.1'] });
    const retire = (): void => void this.#open.delete(shared);
    socket.on('error', retire).on('close', retire);
    const session = once(socket, 'secureConnect').then(async () => {
      this.#declined = socket.alpnProtocol !== 'h2';
      if (this.#declined) return undefined;
      const opened = http2.connect(this.#server.origin, { createConnection: () => socket });
      opened.on('error', retire).on('goaway', retire);
      const [settings] = (await once(opened, 'remoteSettings')) as [Settings];
      this.#mostStreams = Math.max(1, Math.min(MOST_STREAMS, settings.maxConcurrentStreams ?? Infinity));
      return opened;
    });
    const shared = { security, socket, session, streams: 0 };
    this.#open.add(shared);
    return shared;
  }
}

const lost = (): Error => Object.assign(new Error('the connection was closed'), { code: 'ECONNRESET' });

function request(session: ClientHttp2Session, headers: OutgoingHttpHeaders): Observable<Answer> {
  // An error also closes the stream, and after the head of the answer it reaches whoever reads the body.
  const stream = session.request(headers).on('error', () => {});
  const answered = fromEvent(stream, 'response', (head: IncomingHttpHeaders & IncomingHttpStatusHeader) => head).pipe(
    map((head) => ({ code: head[':status'] ?? 0, headers: head, body: stream })),
  );
  const closed = fromEvent(stream, 'close').pipe(
    map(() => {
      throw lost();
    }),
  );
  return concat(merge(answered, closed).pipe(take(1)), NEVER).pipe(
    finalize(() => stream.close(http2.constants.NGHTTP2_CANCEL)),
  );
}
