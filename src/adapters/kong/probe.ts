import http from 'node:http';
import net from 'node:net';
import tls from 'node:tls';
import { messageOf } from '../../model/failure.ts';
import type { ProxyListener } from '../../model/node.ts';
import { MARKER_HOST } from '../../model/plan.ts';
import { timeLimit } from '../time-limit.ts';
import { textOf } from './loose-json.ts';
import { REVISION_HEADER, WORKER_HEADER } from './marker.ts';

export type ProbeResult =
  | { readonly saw: 'marker'; readonly marker: string; readonly worker: string | undefined }
  /** `busy` is what a node does while it rebuilds. `other` is an answer that is not the marker route's. */
  | { readonly saw: 'busy' | 'other' | 'nothing'; readonly detail: string };

export interface ProbeLimits {
  readonly connectMs: number;
  readonly answerMs: number;
}

function proxyHeader({ remoteFamily, localAddress, remoteAddress, localPort, remotePort }: net.Socket): string {
  const family = remoteFamily === 'IPv6' ? 'TCP6' : 'TCP4';
  return `PROXY ${family} ${localAddress} ${remoteAddress} ${localPort} ${remotePort}\r\n`;
}

function readAnswer({ statusCode, headers }: http.IncomingMessage): ProbeResult {
  const marker = textOf(headers[REVISION_HEADER.toLowerCase()]);
  if (marker) return { saw: 'marker', marker, worker: textOf(headers[WORKER_HEADER.toLowerCase()])?.split('#')[0] };
  return { saw: statusCode === 404 ? 'busy' : 'other', detail: `answers ${statusCode} without the marker` };
}

/** Asks for the marker over a new connection, which any worker may take. */
export function probe(
  host: string,
  listener: ProxyListener,
  limits: ProbeLimits,
  signal: AbortSignal,
): Promise<ProbeResult> {
  return new Promise((resolve) => {
    const socket = net.connect({ host, port: listener.port, noDelay: true });
    let request: http.ClientRequest | undefined;
    const finish = (result: ProbeResult): void => {
      limit.unsubscribe();
      signal.removeEventListener('abort', abandon);
      request?.destroy();
      socket.destroy();
      resolve(result);
    };
    const broke = (error: unknown): void =>
      finish({ saw: 'nothing', detail: `cannot be reached (${messageOf(error).trim() || 'no connection'})` });
    const abandon = (): void => broke('abandoned');
    let limit = timeLimit(limits.connectMs).subscribe(() => broke('no connection in time'));

    const ask = (): void => {
      if (socket.destroyed) return;
      // The proxy's certificates are for its users' hosts, and nothing secret is sent or trusted here.
      const connection = listener.ssl ? tls.connect({ socket, rejectUnauthorized: false }) : socket;
      connection.on('error', broke);
      request = http.get({ createConnection: () => connection, headers: { Host: MARKER_HOST } }, (response) =>
        finish(readAnswer(response)),
      );
      request.on('error', broke);
    };
    signal.addEventListener('abort', abandon);
    socket.on('error', broke);
    socket.once('connect', () => {
      limit.unsubscribe();
      limit = timeLimit(limits.answerMs).subscribe(() => finish({ saw: 'busy', detail: 'is slow to answer' }));
      if (listener.proxyProtocol) socket.write(proxyHeader(socket), ask);
      else ask();
    });
  });
}
