import { request as send, type IncomingHttpHeaders } from 'node:http';
import { messageOf } from '../../model/failure.ts';

export interface Reply {
  /** 0 when no answer came; `body` then says why. */
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

const TIMEOUT_MS = 10_000;

/** A GET on a connection of its own. Unlike `fetch`, it can set `host`. */
export function request(url: string, headers: Readonly<Record<string, string>> = {}): Promise<Reply> {
  return new Promise((resolve) => {
    const fail = (error: unknown): void => resolve({ status: 0, headers: {}, body: messageOf(error) });
    send(url, { headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) }, (response) => {
      let body = '';
      response.setEncoding('utf8').on('data', (chunk: string) => (body += chunk));
      response.on('end', () => resolve({ status: response.statusCode ?? 0, headers: response.headers, body }));
      response.on('error', fail);
    })
      .on('error', fail)
      .end();
  });
}
