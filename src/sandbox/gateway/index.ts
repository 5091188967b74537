import type { TlsOptions } from 'node:tls';
import { answerAdmin, answerStatus } from './admin/api.ts';
import type { Config } from './config/schemas.ts';
import { bracketed, send } from './http.ts';
import { listen, type Handler, type OpenListener } from './listen.ts';
import { GatewayNode, type Counters, type Post } from './node.ts';
import { withDefaults, type GatewayOptions, type Listener } from './options.ts';
import { Backends } from './proxy/backends.ts';
import { certificateFor } from './proxy/certificates.ts';
import { proxyHandler } from './proxy/proxy.ts';
import { selfSigned } from './self-signed.ts';

export type { Config } from './config/schemas.ts';
export { EMPTY_HASH } from './node.ts';
export { INSTANT_TIMING, type GatewayOptions, type RouterFlavor } from './options.ts';

/** A fake DB-less Kong node: it speaks the part of the Admin API that Lockstep uses, and really proxies. */
export interface EmbeddedGateway {
  /** Each throws if `listeners` left that one out. */
  readonly adminUrl: string;
  readonly statusUrl: string;
  readonly proxyUrl: string;
  readonly proxyTlsUrl: string;
  readonly counters: Readonly<Counters>;
  /** The latest thousand, oldest first. */
  readonly posts: readonly Post[];
  /** What was last accepted, with defaults filled in. Workers may not serve it yet. */
  readonly config: Config;
  readonly hash: string;
  /** Holds every Admin API request until the returned function is called; held posts then land. */
  hangAdmin(): () => void;
  /** Fails the valid configs that `when` picks, naming no culprit, until the returned function is called. */
  failConfigs(when: (config: Config) => boolean, status?: 400 | 500): () => void;
  /** As after a restart: no config, no connections, new worker pids. */
  wipe(): void;
  close(): Promise<void>;
}

function tlsOptions(node: GatewayNode, role: Listener['role']): TlsOptions {
  const { adminTls = {}, defaultCertificate = selfSigned() } = node.settings;
  if (role === 'admin') {
    const { cert = defaultCertificate.cert, key = defaultCertificate.key, clientCa } = adminTls;
    return { cert, key, ca: clientCa, requestCert: clientCa !== undefined, rejectUnauthorized: false };
  }
  return { ...defaultCertificate, SNICallback: (name, done) => done(null, certificateFor(node.stored.config, name)) };
}

export async function startGateway(options: GatewayOptions = {}): Promise<EmbeddedGateway> {
  const node = new GatewayNode(withDefaults(options));
  const backends = new Backends();
  const handlers: Record<Listener['role'], Handler> = {
    admin: async (request, response) => send(response, await answerAdmin(node, request)),
    status: (request, response) => send(response, answerStatus(node, request)),
    proxy: proxyHandler(node, backends),
  };

  const open: OpenListener[] = [];
  async function close(): Promise<void> {
    await Promise.all(open.map((listener) => listener.close()));
    node.stop();
    backends.close();
  }
  // The Admin API comes last, so that whoever reaches it learns of every other port.
  const adminLast = node.settings.listeners.toSorted((a, b) => Number(a.role === 'admin') - Number(b.role === 'admin'));
  try {
    for (const wanted of adminLast) {
      const listener = await listen(wanted, () => tlsOptions(node, wanted.role), handlers[wanted.role]);
      open.push(listener);
      node.listeners.push(listener);
    }
  } catch (error) {
    await close();
    throw error;
  }

  function url(role: Listener['role'], tls?: boolean): string {
    const found = open.find((listener) => listener.role === role && listener.tls === (tls ?? listener.tls));
    if (!found) throw new Error(`this gateway has no such ${role} listener`);
    return `${found.tls ? 'https' : 'http'}://${bracketed(found.host)}:${found.port}`;
  }

  return {
    get adminUrl() {
      return url('admin');
    },
    get statusUrl() {
      return url('status');
    },
    get proxyUrl() {
      return url('proxy', false);
    },
    get proxyTlsUrl() {
      return url('proxy', true);
    },
    get config() {
      return node.stored.config;
    },
    get hash() {
      return node.hash;
    },
    counters: node.counters,
    posts: node.posts,
    hangAdmin() {
      let resume: () => void;
      node.adminResumed = new Promise((resolve) => (resume = resolve));
      return () => resume();
    },
    failConfigs(when, status = 400) {
      node.failure = { when, status };
      return () => (node.failure = undefined);
    },
    wipe() {
      node.wipe();
      for (const listener of open) listener.dropConnections();
    },
    close,
  };
}
