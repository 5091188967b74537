import { once } from 'node:events';
import * as plain from 'node:http';
import * as secure from 'node:https';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';

export interface Visit {
  status: number;
  headers: plain.IncomingHttpHeaders;
  body: string;
  /** The common name of the certificate that was shown. */
  certificate?: string;
}

/** Sends `[METHOD ]URL` to a gateway's own address, as if the URL's host resolved to it. */
export async function visit(
  gateway: { proxyUrl: string; proxyTlsUrl: string },
  line: string,
  headers: Record<string, string> = {},
): Promise<Visit> {
  const [, method = 'GET', scheme, host = '', path = '/'] = /^(?:(\w+) )?(https?):\/\/([^/]+)(\/.*)?$/.exec(line) ?? [];
  const { hostname, port } = new URL(scheme === 'https' ? gateway.proxyTlsUrl : gateway.proxyUrl);
  const request = (scheme === 'https' ? secure : plain).request({
    host: hostname,
    port,
    method,
    path,
    headers: { host, ...headers },
    servername: host,
    rejectUnauthorized: false,
    agent: false,
    signal: AbortSignal.timeout(30_000),
  });
  const [response] = (await once(request.end(), 'response')) as [plain.IncomingMessage];
  const certificate =
    scheme === 'https' ? String((response.socket as TLSSocket).getPeerCertificate().subject.CN) : undefined;
  return { status: response.statusCode ?? 0, headers: response.headers, body: await text(response), certificate };
}
