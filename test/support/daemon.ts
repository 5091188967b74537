// The real daemon, in this process, on an in-memory cluster and loopback gateways.
import { once } from 'node:events';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { createServer } from 'node:tls';
import { onTestFinished } from 'vitest';
import { configure } from '../../src/cli/configure.ts';
import { readFlags, type GivenFlags } from '../../src/cli/flags/index.ts';
import type { Command } from '../../src/model/commands.ts';
import type { Input } from '../../src/model/inputs.ts';
import type { Note } from '../../src/model/notes.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { KongPort } from '../../src/model/ports/kong.ts';
import type { RequestOf, RequestType } from '../../src/model/requests.ts';
import type { Settings } from '../../src/model/settings.ts';
import type { CoreView, FleetView } from '../../src/model/view.ts';
import { startDaemon, type Daemon, type LogLine } from '../../src/runtime/index.ts';
import { MemoryCluster, type MemoryClusterOptions } from '../../src/sandbox/cluster/index.ts';
import { sliceFor, startBackend, type Backend } from '../../src/sandbox/demo/backend.ts';
import { ADMIN_SERVICE, GatewayPod, type Container, type PodOptions } from '../../src/sandbox/demo/pods.ts';
import { request, type Reply } from '../../src/sandbox/demo/request.ts';
import { until } from '../../src/sandbox/demo/until.ts';
import { startGateway, type EmbeddedGateway, type GatewayOptions } from '../../src/sandbox/gateway/index.ts';
import { selfSigned } from '../../src/sandbox/gateway/self-signed.ts';
import { startTestGateway, type TestGateway, type TestGatewayOptions } from './gateway.ts';

export { ADMIN_SERVICE, GatewayPod, request, sliceFor, until };

/** The Lease is `kong/lockstep`, and the ledger `kong/lockstep-ledger`. */
const TEST_FLAGS: GivenFlags = {
  'kong-admin-tls-skip-verify': 'true',
  'election-id': 'lockstep',
  'probe-interval': '200ms',
  'election-retry-period': '400ms',
  'health-probe-bind-address': '127.0.0.1:0',
  'metrics-bind-address': '127.0.0.1:0',
  'inspector-bind-address': '127.0.0.1:0',
  'log-level': 'debug',
  'log-format': 'json',
};

export interface ReplicaOptions {
  /** As on the command line. With `kong-admin-url`, it pushes to those and discovers nothing. */
  flags?: GivenFlags;
  /** Over what the flags come to. */
  settings?: Partial<Settings>;
  /** To watch or spoil its calls to gateways. For the cluster, there is `cluster.intercept`. */
  wrapKong?: (port: KongPort) => KongPort;
  /** The folder of the inspector's page and thread, in place of the one in `dist`. */
  assets?: string;
}

export interface Replica extends Daemon {
  /** Its `client` in `cluster.writes` and `cluster.intercept`, and its pod's name. */
  readonly name: string;
  readonly settings: Settings;
  readonly steps: { input: Input; commands: readonly Command[] }[];
  readonly inputs: Input[];
  readonly commands: Command[];
  readonly logs: LogLine[];
  view(): CoreView;
  fleet(): FleetView;
  notes<W extends Note['what']>(what: W): Extract<Note, { what: W }>[];
  requests<T extends RequestType>(type: T): RequestOf<T>[];
  /** A path on whichever of its three servers has it. */
  get(path: string, headers?: Record<string, string>): Promise<Reply>;
  /** Waits until every readiness check passes. */
  ready(): Promise<void>;
  /** Stops it, or with `abrupt` kills it, and starts another with the same options. */
  restart(how?: { abrupt?: boolean }): Promise<Replica>;
}

/** Everything in it ends with the test, which fails if a replica crashed. */
export class World {
  readonly cluster: MemoryCluster;
  readonly replicas: Replica[] = [];
  readonly #pods: GatewayPod[] = [];
  readonly #closers: (() => Promise<unknown>)[] = [];

  constructor(options: MemoryClusterOptions = {}) {
    this.cluster = new MemoryCluster(options);
    onTestFinished(() => this.#close());
  }

  /** Those that have not been removed. */
  get pods(): GatewayPod[] {
    return this.#pods.filter((pod) => !pod.gone);
  }

  /** A pod behind the admin Service, with an embedded gateway. */
  async addPod({ gated, service, ...options }: GatewayOptions & PodOptions = {}): Promise<GatewayPod<EmbeddedGateway>> {
    return this.adopt(await startGateway({ adminTls: {}, ...options }), { gated, service });
  }

  /** The same with `startTestGateway`, which is real Kong when `KONG_BIN` is set. */
  async addTestPod(options: TestGatewayOptions & PodOptions): Promise<GatewayPod<TestGateway & Container>> {
    return this.adopt(await withAdminTls(await startTestGateway(options)), options);
  }

  adopt<C extends Container>(gateway: C, options?: PodOptions): GatewayPod<C> {
    const pod = new GatewayPod(this.cluster, `kong-${this.#pods.length + 1}`, gateway, options);
    this.#pods.push(pod);
    return pod;
  }

  /** An embedded gateway in no pod, for `kong-admin-url`. */
  async addGateway(options?: GatewayOptions): Promise<EmbeddedGateway> {
    const gateway = await startGateway(options);
    this.#closers.push(() => gateway.close());
    return gateway;
  }

  /** A server that answers `{ backend: name, path }`, behind a Service of that name on port 80. */
  async addBackend(name: string, namespace = 'default'): Promise<Backend> {
    const backend = await startBackend(name);
    this.#closers.push(() => backend.close());
    const spec = { ports: [{ name: 'http', port: 80, targetPort: backend.port }] };
    this.cluster.apply([
      { apiVersion: 'v1', kind: 'Service', metadata: { namespace, name }, spec },
      sliceFor(namespace, name, backend),
    ]);
    return backend;
  }

  /** Does not wait for it to be ready. */
  async addReplica(options: ReplicaOptions = {}): Promise<Replica> {
    const name = `lockstep-${this.replicas.length + 1}`;
    const discovery = options.flags?.['kong-admin-url'] ? '' : `${ADMIN_SERVICE.namespace}/${ADMIN_SERVICE.name}`;
    const flags = readFlags({ ...TEST_FLAGS, 'kong-admin-svc': discovery, ...options.flags }, {});
    const logs: LogLine[] = [];
    const steps: Replica['steps'] = [];
    const env = { POD_NAME: name, POD_NAMESPACE: ADMIN_SERVICE.namespace };
    const configured = configure(flags, env, (line) => logs.push(JSON.parse(line)));
    const settings = { ...configured.settings, ...options.settings };
    const daemon = await startDaemon({
      ...configured,
      settings,
      inspector: { ...configured.inspector, assets: options.assets },
      cluster: this.cluster.port(name),
      kong: (unsealer) => (options.wrapKong ?? ((port) => port))(configured.kong(unsealer)),
      observers: [(input, commands) => steps.push({ input, commands })],
    });
    const replica: Replica = {
      ...daemon,
      name,
      settings,
      steps,
      logs,
      get inputs() {
        return steps.map(({ input }) => input);
      },
      get commands() {
        return steps.flatMap(({ commands }) => commands);
      },
      view: () => daemon.core.view(),
      fleet: () => daemon.core.view().fleets[0]!,
      notes: (what) =>
        replica.commands.flatMap((one) => (one.type === 'note' && one.note.what === what ? [one.note as never] : [])),
      requests: (type) =>
        replica.commands.flatMap((one) =>
          one.type === 'request' && one.request.type === type ? [one.request as never] : [],
        ),
      get(path, headers) {
        const server = /^\/(healthz|readyz)/.test(path) ? 'probes' : path === '/metrics' ? 'metrics' : 'inspector';
        return request(`${daemon.urls[server]}${path}`, headers);
      },
      async ready() {
        await until(`${name} to be ready`, () => {
          const failing = replica.view().readiness.filter(({ ok }) => !ok);
          if (failing.length > 0) throw new Error(JSON.stringify(failing));
          return true;
        });
      },
      restart: async ({ abrupt } = {}) => {
        await (abrupt ? daemon.abort() : daemon.stop());
        return this.addReplica(options);
      },
    };
    this.replicas.push(replica);
    return replica;
  }

  /** Waits until every pod is Ready. */
  async podsReady(): Promise<void> {
    await until('every pod to be Ready', () => this.pods.every((pod) => pod.ready));
  }

  /** Asks each pod, Ready or not. */
  ask(path: string, headers?: Record<string, string>): Promise<Reply[]> {
    return Promise.all(this.pods.map((pod) => request(pod.gateway.proxyUrl + path, headers)));
  }

  /** Waits until every pod answers with this status. */
  async answers(path: string, status: number, headers?: Record<string, string>): Promise<void> {
    await until(`every pod to answer ${path} with ${status}`, async () => {
      const statuses = (await this.ask(path, headers)).map((reply) => reply.status);
      if (statuses.some((other) => other !== status)) throw new Error(`they answer ${statuses.join(', ')}`);
      return statuses.length > 0;
    });
  }

  async #close(): Promise<void> {
    const endings = await Promise.all(this.replicas.map((replica) => replica.abort()));
    await Promise.all([...this.#pods.map((pod) => pod.remove()), ...this.#closers.map((close) => close())]);
    const crashed = this.replicas[endings.indexOf('crashed')];
    if (crashed) throw new Error(`${crashed.name} crashed: ${String(crashed.logs.at(-1)?.['stack'])}`);
  }
}

export interface WorldOptions extends ReplicaOptions {
  /** How many embedded gateways to start as pods: 1 unless given. */
  pods?: number;
  gateway?: Parameters<World['addPod']>[0];
  /** In the cluster before the daemon starts. */
  objects?: readonly RawObject[];
  cluster?: MemoryClusterOptions;
}

/** The usual start of a test. It waits for nothing. */
export async function startWorld(
  options: WorldOptions = {},
): Promise<{ world: World; cluster: MemoryCluster; daemon: Replica; pods: GatewayPod<EmbeddedGateway>[] }> {
  const world = new World(options.cluster);
  world.cluster.apply(options.objects ?? []);
  const pods = [];
  for (let count = 0; count < (options.pods ?? 1); count++) pods.push(await world.addPod(options.gateway));
  return { world, cluster: world.cluster, daemon: await world.addReplica(options), pods };
}

/** Discovery speaks only TLS, and a test gateway's Admin API only plain HTTP. */
async function withAdminTls(gateway: TestGateway): Promise<TestGateway & Container> {
  const { hostname, port } = new URL(gateway.adminUrl);
  const sockets = new Set<Socket>();
  const front = createServer(selfSigned(), (outer) => {
    const inner = connect(Number(port), hostname);
    for (const [from, to] of [
      [outer, inner],
      [inner, outer],
    ] as const) {
      sockets.add(from);
      from.on('error', () => to.destroy()).on('close', () => sockets.delete(from));
      from.setNoDelay().pipe(to);
    }
  });
  await once(front.listen(0, hostname), 'listening');
  return {
    ...gateway,
    adminUrl: `https://${hostname}:${(front.address() as AddressInfo).port}`,
    async close() {
      front.close();
      for (const socket of sockets) socket.destroy();
      await gateway.stop();
    },
  };
}
