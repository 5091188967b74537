import http, { type IncomingMessage } from 'node:http';
import https from 'node:https';
import { isIP } from 'node:net';
import type { Service } from '../config/schemas.ts';
import { bracketed, reply, type Reply } from '../http.ts';
import type { Balancer, Peer } from './balancer.ts';
import { refusal, type Exchange } from './exchange.ts';

interface Failure {
  timedOut: boolean;
  /** Whether the backend may have acted on the request. */
  delivered: boolean;
}

const NOT_REPEATABLE = ['POST', 'PATCH', 'LOCK'];

/** The fake Kong asks no DNS server, so any other name fails as it does in a Kong that reaches none. */
const isResolvable = (host: string) => isIP(host) !== 0 || host === 'localhost';

/** Sends requests on to backends, over connections that are kept alive. */
export class Backends {
  readonly #plain = new http.Agent({ keepAlive: true });
  // Kong does not verify backends unless told to.
  readonly #secure = new https.Agent({ keepAlive: true, rejectUnauthorized: false });

  /** A backend's response, or the gateway's own if there is none. */
  async forward(exchange: Exchange, service: Service, body: Buffer): Promise<IncomingMessage | Reply> {
    const direct: Balancer | undefined = isResolvable(service.host) ? { next: () => service } : undefined;
    const balancer = exchange.build.balancers.get(service.host) ?? direct;
    if (!balancer) return refusal(exchange, 500, `failed the initial dns/balancer resolve for '${service.host}'`);

    let timedOut = false;
    for (let attempt = 0; attempt <= service.retries; attempt++) {
      const peer = balancer.next();
      if (!peer || !isResolvable(peer.host))
        return refusal(exchange, 503, 'failure to get a peer from the ring-balancer');
      const result = await this.#attempt(exchange, service, { ...peer, hostHeader: balancer.hostHeader }, body);
      if (result instanceof http.IncomingMessage) return result;
      timedOut = result.timedOut;
      if (result.delivered && NOT_REPEATABLE.includes(exchange.outgoing.method)) break;
    }
    const message = timedOut
      ? 'The upstream server is timing out'
      : 'An invalid response was received from the upstream server';
    return reply(timedOut ? 504 : 502, `${message}\nrequest_id: ${exchange.id}\n`, {
      'content-type': 'text/plain; charset=utf-8',
    });
  }

  close(): void {
    this.#plain.destroy();
    this.#secure.destroy();
  }

  #attempt(
    { outgoing }: Exchange,
    service: Service,
    { host, port, hostHeader }: Peer & Pick<Balancer, 'hostHeader'>,
    body: Buffer,
  ): Promise<IncomingMessage | Failure> {
    const secure = service.protocol === 'https';
    const authority = bracketed(host) + (port === (secure ? 443 : 80) ? '' : `:${port}`);
    const request = (secure ? https : http).request({
      agent: secure ? this.#secure : this.#plain,
      host,
      port,
      method: outgoing.method,
      path: outgoing.query ? `${outgoing.path}?${outgoing.query}` : outgoing.path,
      headers: {
        ...Object.fromEntries(outgoing.headers),
        ...(body.length > 0 && { 'content-length': body.length }),
        host: outgoing.host ?? hostHeader ?? authority,
      },
      timeout: service.connect_timeout,
    });

    return new Promise((resolve) => {
      const failure = { timedOut: false, delivered: false };
      request.setTimeout(service.read_timeout, () => {
        failure.timedOut = true;
        request.destroy();
      });
      // A kept connection that the backend closed meanwhile has delivered nothing.
      request.on('socket', (socket) => socket.connecting && socket.once('connect', () => (failure.delivered = true)));
      request.on('error', () =>
        resolve({ ...failure, delivered: failure.delivered || (failure.timedOut && request.reusedSocket) }),
      );
      request.on('response', resolve).end(body);
    });
  }
}
