import { STATUS_CODES, type IncomingMessage, type ServerResponse } from 'node:http';
import { isIPv6 } from 'node:net';
import type { Fields } from '../../model/router/match.ts';

export interface Reply {
  status: number;
  headers: Fields;
  body: string;
}

export function reply(status: number, body = '', headers: Record<string, string> = {}): Reply {
  return { status, body, headers: new Map(Object.entries(headers).map(([name, value]) => [name, [value]])) };
}

export function json(status: number, body: unknown, headers: Record<string, string> = {}): Reply {
  return reply(status, JSON.stringify(body), { 'content-type': 'application/json; charset=utf-8', ...headers });
}

/** The page nginx sends when it answers before Kong's own code runs. */
export function htmlPage(status: number, title = STATUS_CODES[status], headers: Record<string, string> = {}): Reply {
  const text = `${status} ${title}`;
  const body = `<html>\r\n<head><title>${text}</title></head>\r\n<body>\r\n<center><h1>${text}</h1></center>\r\n</body>\r\n</html>\r\n`;
  return reply(status, body, { 'content-type': 'text/html; charset=UTF-8', ...headers });
}

export const UNEXPECTED = { message: 'An unexpected error occurred' };

export function send(response: ServerResponse, { status, headers, body }: Reply): void {
  response.statusCode = status;
  for (const [name, values] of headers) response.setHeader(name, values);
  response.end(body);
}

/** Reads to the end, but keeps nothing once the limit is passed. Rejects if the client hangs up first. */
export async function readBody(request: IncomingMessage, limit: number): Promise<Buffer | 'too large'> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of request as AsyncIterable<Buffer>) {
    size += chunk.length;
    if (size <= limit) chunks.push(chunk);
  }
  return size > limit ? 'too large' : Buffer.concat(chunks);
}

export function headersOf(message: IncomingMessage): Fields {
  return new Map(Object.entries(message.headersDistinct).map(([name, values = []]) => [name, [...values]]));
}

export function append(fields: Fields, name: string, value: string): void {
  fields.set(name, [...(fields.get(name) ?? []), value]);
}

export function bracketed(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}
