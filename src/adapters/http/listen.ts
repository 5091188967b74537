import { isIPv6, type AddressInfo, type Server } from 'node:net';
import type { SecureContextOptions } from 'node:tls';
import { fastify, type FastifyInstance } from 'fastify';
import { messageOf } from '../../model/failure.ts';

export interface BindAddress {
  /** Empty for every interface. */
  readonly host: string;
  /** 0 takes any free port. */
  readonly port: number;
}

export interface Listening {
  readonly url: string;
  readonly server: Server;
  close(): Promise<void>;
}

export type Routes = (app: FastifyInstance) => void;

const REQUEST_TIMEOUT_MS = 30_000;
const NO_IPV6 = new Set(['EAFNOSUPPORT', 'EADDRNOTAVAIL', 'EPROTONOSUPPORT']);
const CAUSES: Record<string, string> = {
  EADDRINUSE: 'the port is in use',
  EACCES: 'permission denied',
  EADDRNOTAVAIL: 'this machine has no such address',
};

const codeOf = (error: unknown): string => (error as NodeJS.ErrnoException).code ?? '';
const hostPort = (host: string, port: number): string => `${isIPv6(host) ? `[${host}]` : host}:${port}`;

async function listenOn(host: string, port: number, routes: Routes, tls?: SecureContextOptions): Promise<Listening> {
  const app = fastify({ https: tls ?? null, forceCloseConnections: true, requestTimeout: REQUEST_TIMEOUT_MS });
  app.addHook('onRequest', async (_, reply) => void reply.header('x-content-type-options', 'nosniff'));
  routes(app);
  await app.listen({ host, port });
  const bound = app.server.address() as AddressInfo;
  return {
    url: `${tls ? 'https' : 'http'}://${hostPort(bound.address, bound.port)}`,
    server: app.server,
    close: () => app.close(),
  };
}

/** `what` names the server in the error for an address that cannot be had. */
export async function listen(
  what: string,
  { host, port }: BindAddress,
  routes: Routes,
  tls?: SecureContextOptions,
): Promise<Listening> {
  try {
    return await listenOn(host || '::', port, routes, tls).catch((error: unknown) => {
      if (host || !NO_IPV6.has(codeOf(error))) throw error;
      return listenOn('0.0.0.0', port, routes, tls);
    });
  } catch (error) {
    const cause = CAUSES[codeOf(error)] ?? messageOf(error);
    throw new Error(`cannot serve ${what} on ${hostPort(host, port)}: ${cause}`, { cause: error });
  }
}
