import { daemonBundle } from './bundles.ts';
import type { Cluster } from './cluster.ts';
import { request, type Reply } from './http.ts';
import { DAEMON_PORTS, INSPECTOR_TOKEN } from './images.ts';
import { journalEnv } from './journals.ts';
import { Metrics } from './metrics.ts';
import { hostPort } from './network.ts';
import type { Pod } from './pod.ts';
import { Process, type Exit } from './process.ts';

export interface ControllerOptions {
  args?: string[];
  env?: Record<string, string>;
  /** From `cluster.serviceAccount` or `cluster.faultProxy`. By default that of `cluster.lockstep`. */
  kubeconfig?: string;
}

/** A JSON log line. Any other line is given as `{ msg, raw: true }`. */
export type LogLine = Record<string, any>;

// A default flag is left out when the test sets it, or one of these that stand in its place.
const REPLACED_BY: Record<string, string[]> = {
  'kong-admin-svc': ['kong-admin-url', 'manifests'],
  'kong-admin-tls-skip-verify': ['kong-admin-ca-cert', 'kong-admin-ca-cert-file'],
  'publish-service': ['manifests'],
  kubeconfig: ['manifests'],
};

/** Starts the daemon outside any pod, aimed at the default `deployGateways`. It does not wait: see `waitReady`. */
export async function startController(cluster: Cluster, options: ControllerOptions = {}): Promise<Controller> {
  const { args = [], env = {}, kubeconfig = cluster.lockstep.kubeconfig } = options;
  const address = cluster.newAddress();
  const defaults: Record<string, string[]> = {
    kubeconfig: [kubeconfig],
    'kong-admin-svc': ['default/kong-admin'],
    'kong-admin-tls-skip-verify': [],
    'publish-service': ['default/kong-proxy'],
    'log-format': ['json'],
    'inspector-token': [INSPECTOR_TOKEN],
    ...Object.fromEntries(
      Object.entries(DAEMON_PORTS).map(([name, port]) => [`${name}-bind-address`, [hostPort(address, port)]]),
    ),
  };
  const isSet = (flag: string): boolean =>
    args.some((arg) => arg.split('=')[0] === `--${flag}`) ||
    `CONTROLLER_${flag.toUpperCase().replaceAll('-', '_')}` in env;
  const flags = Object.entries(defaults)
    .filter(([flag]) => ![flag, ...(REPLACED_BY[flag] ?? [])].some(isSet))
    .flatMap(([flag, values]) => [`--${flag}`, ...values]);

  const name = env['POD_NAME'] ?? `lockstep-${address.replaceAll(/\W+/g, '-')}`;
  const daemon = new Process(name, {
    path: process.execPath,
    args: [await daemonBundle(), ...args, ...flags],
    env: { POD_NAME: name, POD_NAMESPACE: 'default', POD_IP: address, ...journalEnv(), ...env },
  });
  cluster.cleanups.add(() => daemon.kill());
  return new Controller(daemon, address);
}

/** The daemon now running in a pod's `lockstep` container. */
export function controllerIn(pod: Pod): Controller {
  return new Controller(pod.container('lockstep').process, pod.address);
}

export class Controller {
  readonly process: Process;
  readonly address: string;

  constructor(process: Process, address: string) {
    this.process = process;
    this.address = address;
  }

  get exited(): Promise<Exit> {
    return this.process.exited;
  }

  /** Every complete line on stderr so far. */
  logs(): LogLine[] {
    return this.process.stderr().split('\n').slice(0, -1).map(parseLine);
  }

  async waitForLog(match: RegExp | ((line: LogLine) => unknown)): Promise<LogLine> {
    const matches = match instanceof RegExp ? (line: LogLine) => match.test(JSON.stringify(line)) : match;
    return this.process.waitUntil(`to log ${String(match)}`, () => this.logs().find(matches));
  }

  healthz(): Promise<Reply> {
    return this.#get('health-probe', '/healthz?verbose');
  }

  readyz(): Promise<Reply> {
    return this.#get('health-probe', '/readyz?verbose');
  }

  inspector(path: string): Promise<Reply> {
    return this.#get('inspector', path, { authorization: `Bearer ${INSPECTOR_TOKEN}` });
  }

  async metrics(): Promise<Metrics> {
    return new Metrics((await this.#get('metrics', '/metrics')).body);
  }

  async waitLive(): Promise<void> {
    await this.process.waitUntil('to be live', async () => (await this.healthz()).status === 200);
  }

  async waitReady(): Promise<void> {
    await this.process.waitUntil('to be ready', async () => {
      const { status, body } = await this.readyz();
      if (status !== 200) throw new Error(body);
      return true;
    });
  }

  /** Resident memory in bytes, now and at its peak. */
  memory(): { rss: number; peakRss: number } {
    return this.process.memory();
  }

  signal(signal: NodeJS.Signals): void {
    this.process.signal(signal);
  }

  stop(signal: NodeJS.Signals = 'SIGTERM'): Promise<Exit> {
    this.signal(signal);
    return this.exited;
  }

  #get(listener: keyof typeof DAEMON_PORTS, path: string, headers: Record<string, string> = {}): Promise<Reply> {
    return request(`http://${hostPort(this.address, DAEMON_PORTS[listener])}${path}`, { headers });
  }
}

function parseLine(line: string): LogLine {
  try {
    return JSON.parse(line);
  } catch {
    return { msg: line, raw: true };
  }
}
