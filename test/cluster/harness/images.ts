import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { daemonBundle, standInBundle } from './bundles.ts';
import { confined } from './confinement.ts';
import { ECHO_PORT, listenEcho } from './echo.ts';
import { journalEnv } from './journals.ts';
import { hostPort } from './network.ts';
import { Process, signalIfAlive, type Command } from './process.ts';
import { apiServerOf, outsidePath, SERVICE_ACCOUNT_PATH, type Mount } from './volumes.ts';

/** What an image is started with. */
export interface Launch {
  label: string;
  pod: { name: string; namespace: string; address: string };
  args: string[];
  env: Record<string, string>;
  port: number | undefined;
  /** Stands for the container's file system. */
  folder: string;
  mounts: Mount[];
  kubeconfig: string;
}

export interface Running {
  /** Absent for `echo`, which is a server inside the test process. */
  process?: Process;
  exited: Promise<unknown>;
  /** Asks it to finish its work and end. */
  terminate(): void;
  kill(): void;
}

export const DAEMON_PORTS = { 'health-probe': 10254, metrics: 10255, inspector: 10256 };
export const INSPECTOR_TOKEN = 'inspector-test-token';

export const usesRealKong = Boolean(process.env['KONG_BIN']);

const KONG_DEFAULTS = {
  KONG_DATABASE: 'off',
  KONG_ANONYMOUS_REPORTS: 'off',
  KONG_ADMIN_GUI_LISTEN: 'off',
  KONG_PROXY_LISTEN: '0.0.0.0:8000, 0.0.0.0:8443 ssl',
  KONG_ADMIN_LISTEN: '0.0.0.0:8444 ssl',
  KONG_STATUS_LISTEN: '0.0.0.0:8100',
  KONG_DNS_RESOLVER: '127.0.0.1',
  KONG_NGINX_DAEMON: 'off',
  KONG_NGINX_WORKER_PROCESSES: '2',
  KONG_NGINX_ADMIN_CLIENT_MAX_BODY_SIZE: '100m',
  KONG_NGINX_ADMIN_CLIENT_BODY_BUFFER_SIZE: '100m',
  KONG_LOG_LEVEL: 'warn',
  KONG_PROXY_ACCESS_LOG: 'off',
  KONG_ADMIN_ACCESS_LOG: 'off',
  KONG_PROXY_ERROR_LOG: '/dev/stderr',
  KONG_ADMIN_ERROR_LOG: '/dev/stderr',
  KONG_STATUS_ERROR_LOG: '/dev/stderr',
  // Workers would otherwise become `nobody`, who cannot enter the run's folder.
  ...(process.getuid?.() === 0 && { KONG_NGINX_USER: 'root root' }),
};

/** Pods share one network, so "any address" and "loopback" both have to mean this pod's address. */
function atAddress(listen: string, address: string): string {
  const anyOrLoopback = /(?:0\.0\.0\.0|127\.0\.0\.1|\[::1?\]|(?<=^|=)):(\d+)/g;
  return listen.replaceAll(anyOrLoopback, (_, port) => hostPort(address, Number(port)));
}

/** For a pod that names a ServiceAccount. It is given nothing but what a kubelet would, and its own address. */
async function runAsInACluster({ label, pod, args, env, mounts, kubeconfig }: Launch): Promise<Running> {
  const { hostname, port } = apiServerOf(kubeconfig).url;
  const own = (name: string, value: string): string => (/listen/i.test(name) ? atAddress(value, pod.address) : value);
  const command = {
    args: args.map((arg) => own(arg, arg)),
    env: {
      KUBERNETES_SERVICE_HOST: hostname.replaceAll(/[[\]]/g, ''),
      KUBERNETES_SERVICE_PORT: port,
      CONTROLLER_DIAGNOSTIC_SERVER_PORT: '0',
      ...bindAddresses(pod.address),
      ...Object.fromEntries(Object.entries(env).map(([name, value]) => [name, own(name, value)])),
    },
  };
  return run(label, confined(await daemonBundle(), mounts, command));
}

function bindAddresses(address: string): Record<string, string> {
  return {
    CONTROLLER_HEALTH_PROBE_BIND_ADDRESS: hostPort(address, DAEMON_PORTS['health-probe']),
    CONTROLLER_METRICS_BIND_ADDRESS: hostPort(address, DAEMON_PORTS.metrics),
  };
}

const IMAGES: Record<string, (launch: Launch) => Promise<Running>> = {
  async kong({ label, pod, env: given, folder, mounts }) {
    const env: Record<string, string> = { ...KONG_DEFAULTS, ...given, KONG_PREFIX: folder };
    for (const [name, value] of Object.entries(env)) {
      if (name.endsWith('_LISTEN')) env[name] = [...new Set(atAddress(value, pod.address).split(/, */))].join(', ');
      else if (name in given && name !== 'KONG_PREFIX') env[name] = outsidePath(value, mounts);
    }
    const kong = process.env['KONG_BIN'];
    if (!kong) return run(label, { path: process.execPath, args: [await standInBundle()], env });

    const running = run(label, { path: kong, args: ['start'], env });
    // As in Kong's image, the stop signal is SIGQUIT, sent to nginx and not to the scripts around it.
    const terminate = (): void => {
      const file = join(folder, 'pids/nginx.pid');
      const nginx = existsSync(file) ? Number(readFileSync(file, 'utf8')) : 0;
      if (nginx > 0 && !running.process?.exit) signalIfAlive(nginx, 'SIGQUIT');
      else running.kill();
    };
    return { ...running, terminate };
  },

  async lockstep(launch) {
    const { label, pod, args, env, mounts, kubeconfig } = launch;
    if (mounts.some(({ path }) => path === SERVICE_ACCOUNT_PATH)) return runAsInACluster(launch);
    const defaults = {
      POD_NAME: pod.name,
      POD_NAMESPACE: pod.namespace,
      POD_IP: pod.address,
      CONTROLLER_KUBECONFIG: kubeconfig,
      CONTROLLER_LOG_FORMAT: 'json',
      ...bindAddresses(pod.address),
      CONTROLLER_INSPECTOR_BIND_ADDRESS: hostPort(pod.address, DAEMON_PORTS.inspector),
      CONTROLLER_INSPECTOR_TOKEN: INSPECTOR_TOKEN,
      ...journalEnv(),
    };
    return run(label, { path: process.execPath, args: [await daemonBundle(), ...args], env: { ...defaults, ...env } });
  },

  async echo({ pod, port = ECHO_PORT }) {
    const server = await listenEcho(pod.name, pod.address, port);
    let close: (abruptly: boolean) => void;
    const exited = new Promise<void>((resolve) => (close = (abruptly) => void server.close(abruptly).then(resolve)));
    return { exited, terminate: () => close(false), kill: () => close(true) };
  },
};

export function addImage(name: string, start: (launch: Launch) => Promise<Running>): void {
  IMAGES[name] = start;
}

/** Starts the program that an image such as `kong:3.9` stands for. */
export async function startImage(image: string, launch: Launch): Promise<Running> {
  const start = IMAGES[image.replace(/^.*\//, '').replace(/[:@].*/, '')];
  if (!start) throw new Error(`No image is called ${image}. There are: ${Object.keys(IMAGES).join(', ')}`);
  return start(launch);
}

export function run(label: string, command: Command): Running {
  const process = new Process(label, command);
  return {
    process,
    exited: process.exited,
    terminate: () => process.signal('SIGTERM'),
    kill: () => process.signal('SIGKILL'),
  };
}
