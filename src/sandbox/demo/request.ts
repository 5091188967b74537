import { get, type IncomingHttpHeaders, type IncomingMessage } from 'node:http';
import { text } from 'node:stream/consumers';
import { messageOf } from '../../model/failure.ts';

export interface Reply {
  /** 0 when no answer came; `body` then says why. */
  readonly status: number;
  readonly headers: IncomingHttpHeaders;
  readonly body: string;
}

const TIMEOUT_MS = 10_000;

/** A GET on a connection of its own. Unlike `fetch`, it can set `host`. */
export async function request(url: string, headers: Readonly<Record<string, string>> = {}): Promise<Reply> {
  try {
    const options = { headers, agent: false, signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = await new Promise<IncomingMessage>((resolve, reject) =>
      get(url, options, resolve).on('error', reject),
    );
    return { status: response.statusCode ?? 0, headers: response.headers, body: await text(response) };
  } catch (error) {
    return { status: 0, headers: {}, body: messageOf(error) };
  }
}
