import { execFile } from 'node:child_process';
import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { chmod, mkdtemp, readFile, rm } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { startGateway, type RouterFlavor } from '../../src/sandbox/gateway/index.ts';
import { COMPANION_BY_DEFAULT, withCompanionIn } from './companion.ts';

export interface TestGatewayOptions {
  flavor: RouterFlavor;
  workers?: number;
  /** The stand-in reports `off` whatever this says, but fails on `$(...)` templates only when it is `off`. */
  untrustedLua?: 'on' | 'sandbox' | 'off';
  /** On the plain proxy port. */
  proxyProtocol?: boolean;
  companion?: boolean;
  /** Gives real Kong stream ports. */
  streams?: boolean;
  /** A second TLS port for real Kong. */
  secondTlsPort?: number;
  /** More of Kong's variables, which the stand-in does without. */
  env?: Record<string, string>;
}

export interface TestGateway {
  real: boolean;
  adminUrl: string;
  statusUrl: string;
  proxyUrl: string;
  proxyTlsUrl: string;
  /** HTTP/2 without TLS. Only real Kong has it. */
  grpcPort?: number;
  streamPorts?: { tcp: number; tls: number; udp: number };
  /** Runs a command of real Kong's on this node, such as `reload`. */
  kong?(command: string, env?: Record<string, string>): Promise<unknown>;
  errorLog?(): Promise<string>;
  stop(): Promise<void>;
}

const HOST = '127.0.0.1';
const POLL_MS = 50;
const PATIENCE_MS = 50_000;
const PORT_ATTEMPTS = 3;

/** An empty gateway on free loopback ports: real Kong if `KONG_BIN` names one, else the embedded stand-in. */
export async function startTestGateway(options: TestGatewayOptions): Promise<TestGateway> {
  const bin = process.env['KONG_BIN'];
  if (!bin) return startStandIn(options);
  for (let attempt = 1; ; attempt++) {
    try {
      return await startKong(bin, options);
    } catch (error) {
      // Something else can take a free port before Kong binds it.
      if (attempt === PORT_ATTEMPTS || !String(error).includes('Address already in use')) throw error;
    }
  }
}

async function startStandIn({
  flavor,
  workers,
  untrustedLua,
  proxyProtocol,
  companion = COMPANION_BY_DEFAULT,
}: TestGatewayOptions): Promise<TestGateway> {
  const gateway = await startGateway({
    routerFlavor: flavor,
    workers,
    proxyProtocol,
    customPlugins: companion ? ['lockstep'] : [],
    refuseTemplates: untrustedLua === 'off',
  });
  const { adminUrl, statusUrl, proxyUrl, proxyTlsUrl } = gateway;
  return { real: false, adminUrl, statusUrl, proxyUrl, proxyTlsUrl, stop: () => gateway.close() };
}

async function startKong(bin: string, options: TestGatewayOptions): Promise<TestGateway> {
  const { flavor, workers = 1, untrustedLua = 'sandbox', proxyProtocol = false } = options;
  const [admin, status, proxy, proxyTls, grpcPort, tcp = 0, tls = 0, udp = 0] = await freePorts(8);
  const prefix = await mkdtemp(join(tmpdir(), 'kong-'));
  // Started as root, nginx runs its workers as another user.
  await chmod(prefix, 0o755);
  const env = {
    ...process.env,
    KONG_DATABASE: 'off',
    KONG_ANONYMOUS_REPORTS: 'off',
    KONG_ADMIN_GUI_LISTEN: 'off',
    KONG_ADMIN_LISTEN: `${HOST}:${admin}`,
    KONG_STATUS_LISTEN: `${HOST}:${status}`,
    KONG_PROXY_LISTEN: [
      // Without `reuseport` one worker takes nearly every connection.
      `${HOST}:${proxy} reuseport${proxyProtocol ? ' proxy_protocol' : ''}`,
      `${HOST}:${proxyTls} ssl reuseport`,
      `${HOST}:${grpcPort} http2 reuseport`,
      ...(options.secondTlsPort ? [`${HOST}:${options.secondTlsPort} ssl`] : []),
    ].join(', '),
    ...(options.streams && { KONG_STREAM_LISTEN: `${HOST}:${tcp}, ${HOST}:${tls} ssl, ${HOST}:${udp} udp` }),
    // Keeps look-ups of unknown service hosts on this machine.
    KONG_DNS_RESOLVER: HOST,
    KONG_ROUTER_FLAVOR: flavor,
    KONG_NGINX_WORKER_PROCESSES: String(workers),
    KONG_UNTRUSTED_LUA: untrustedLua,
    KONG_ALLOW_DEBUG_HEADER: 'on',
    ...((options.companion ?? COMPANION_BY_DEFAULT) ? withCompanionIn(prefix, options.env) : options.env),
  };
  const kong = (command: string, more = {}): Promise<unknown> =>
    promisify(execFile)(bin, [command, '--prefix', prefix], { env: { ...env, ...more }, timeout: PATIENCE_MS });

  const pidFile = join(prefix, 'pids', 'nginx.pid');
  async function stop(): Promise<void> {
    // A Kong that fails to start leaves the file empty, and pid 0 is our own process group.
    const pid = existsSync(pidFile) && Number(await readFile(pidFile, 'utf8'));
    if (pid) {
      process.kill(pid, 'SIGTERM');
      await until('Kong to stop', async () => !existsSync(pidFile));
    }
    await rm(prefix, { recursive: true, force: true });
  }

  const adminUrl = `http://${HOST}:${admin}`;
  try {
    await kong('start');
    await until(`Kong's ${workers} worker(s) to start`, async () => (await workerCount(adminUrl)) >= workers);
  } catch (error) {
    await stop();
    throw error;
  }
  return {
    real: true,
    adminUrl,
    statusUrl: `http://${HOST}:${status}`,
    proxyUrl: `http://${HOST}:${proxy}`,
    proxyTlsUrl: `https://${HOST}:${proxyTls}`,
    grpcPort,
    ...(options.streams && { streamPorts: { tcp, tls, udp } }),
    kong,
    errorLog: () => readFile(join(prefix, 'logs', 'error.log'), 'utf8'),
    stop,
  };
}

async function workerCount(adminUrl: string): Promise<number> {
  try {
    const response = await fetch(adminUrl, { signal: AbortSignal.timeout(PATIENCE_MS) });
    const { pids } = (await response.json()) as { pids: { workers: unknown[] } };
    return pids.workers.filter(Boolean).length;
  } catch {
    return 0;
  }
}

async function until(what: string, done: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await done())) {
    if (Date.now() > deadline) throw new Error(`gave up waiting for ${what}`);
    await sleep(POLL_MS);
  }
}

/** From below the range that the kernel hands out, so that no other test's socket gets one before it is used. */
export async function freePorts(count: number): Promise<number[]> {
  const ports = new Set<number>();
  while (ports.size < count) {
    const port = randomInt(20_000, 32_000);
    const server = createServer().listen(port, HOST);
    if (!(await once(server, 'listening').catch(() => false))) continue;
    await once(server.close(), 'close');
    ports.add(port);
  }
  return [...ports];
}
