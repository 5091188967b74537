import http from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';

export interface RequestOptions extends https.RequestOptions {
  body?: string | undefined;
  timeoutMs?: number;
}

export interface Reply {
  status: number;
  headers: http.IncomingHttpHeaders;
  body: string;
  json(): any;
}

/** Resolves with the headers. Uses a fresh connection unless given an agent, and checks TLS only when given a `ca`. */
export function open(url: string, options: RequestOptions = {}): Promise<http.IncomingMessage> {
  const { body, timeoutMs = 30_000, ...rest } = options;
  const defaults = { agent: false, rejectUnauthorized: 'ca' in rest, signal: AbortSignal.timeout(timeoutMs) };
  return new Promise((resolve, reject) => {
    const outgoing = (url.startsWith('https:') ? https : http).request(url, { ...defaults, ...rest }, resolve);
    // Node leaves the length out for DELETE, and the server then ignores the body.
    if (body !== undefined) outgoing.setHeader('content-length', Buffer.byteLength(body));
    outgoing.on('error', reject).end(body);
  });
}

/** One request. Unlike `fetch`, it can set Host and a TLS server name. */
export async function request(url: string, options: RequestOptions = {}): Promise<Reply> {
  const response = await open(url, options);
  const body = await text(response);
  return { status: response.statusCode ?? 0, headers: response.headers, body, json: () => JSON.parse(body) };
}
