import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { request } from './http.ts';
import { hostPort, newAddress, newFolder } from './network.ts';
import { program } from './prerequisites.ts';
import { Process } from './process.ts';

export interface Identity {
  /** The name under which the API server knows it, and `writes` counts it. */
  user: string;
  token: string;
  /** The path of a kubeconfig file. */
  kubeconfig: string;
}

const USERS = ['admin', 'controller-manager', 'lockstep'] as const;
const CONTROLLERS = 'deployment,replicaset,endpointslice,namespace,garbagecollector,serviceaccount';
// Memory is cheaper than CPU here: collecting less often starts the servers sooner.
const GO_ENV = { GOGC: '400', GOMEMLIMIT: '2GiB' };
// Each kind costs a cache and a connection to etcd at every start.
const UNUSED_APIS = ['autoscaling/v1', 'batch/v1', 'certificates.k8s.io/v1', 'flowcontrol.apiserver.k8s.io/v1'];
const AUDIT_POLICY = {
  apiVersion: 'audit.k8s.io/v1',
  kind: 'Policy',
  omitStages: ['RequestReceived'],
  rules: [
    { level: 'None', users: ['admin', 'controller-manager', 'system:apiserver'] },
    { level: 'Metadata', verbs: ['create', 'update', 'patch', 'delete', 'deletecollection'] },
  ],
};

/** etcd, kube-apiserver and kube-controller-manager, on one address of their own. */
export class ControlPlane {
  readonly address: string;
  readonly url: string;
  readonly #ipv6: boolean;
  readonly #folder = newFolder();
  readonly #secret = randomUUID();
  #apiServer: Process | undefined;
  #others: Process[] = [];

  constructor(ipv6: boolean) {
    this.#ipv6 = ipv6;
    this.address = newAddress(ipv6);
    this.url = `https://${hostPort(this.address, 6443)}`;
  }

  async start(): Promise<void> {
    const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'prime256v1' });
    this.file('sa.key', privateKey.export({ type: 'sec1', format: 'pem' }).toString());
    this.file('tokens.csv', USERS.map((user) => `${this.#token(user)},${user},${user},system:masters\n`).join(''));
    this.file('audit-policy.json', JSON.stringify(AUDIT_POLICY));
    this.file('audit.log', '');

    const etcd = this.#run('etcd', {
      'data-dir': this.#path('etcd'),
      'listen-client-urls': this.#etcdUrl,
      'advertise-client-urls': this.#etcdUrl,
      'listen-peer-urls': `http://${hostPort(this.address, 2380)}`,
      'unsafe-no-fsync': true,
      'heartbeat-interval': 20,
      'election-timeout': 200,
      'quota-backend-bytes': 8 * 2 ** 30,
      // Without this an old etcd sends a quiet watch no bookmarks.
      'experimental-watch-progress-notify-interval': '5s',
      logger: 'zap',
      'log-level': 'error',
    });
    this.#others.push(etcd);
    await etcd.waitUntil('to listen', () => request(`${this.#etcdUrl}/version`));
    await this.startApiServer();
    this.#others.push(
      this.#run('kube-controller-manager', {
        kubeconfig: this.identity('controller-manager').kubeconfig,
        controllers: CONTROLLERS,
        'leader-elect': false,
        'secure-port': 0,
        'feature-gates': 'WatchListClient=false',
        'kube-api-qps': 500,
        'kube-api-burst': 1000,
      }),
    );
  }

  async startApiServer(): Promise<void> {
    if (this.#apiServer && !this.#apiServer.exit) throw new Error('The API server is already running');
    this.#apiServer = this.#run('kube-apiserver', {
      'etcd-servers': this.#etcdUrl,
      'cert-dir': this.#folder,
      'bind-address': this.address,
      'advertise-address': this.address,
      'service-cluster-ip-range': this.#ipv6 ? 'fd00:10:96::/112' : '10.96.0.0/16',
      'token-auth-file': this.#path('tokens.csv'),
      'service-account-issuer': 'https://kubernetes.default.svc',
      'service-account-key-file': this.#path('sa.key'),
      'service-account-signing-key-file': this.#path('sa.key'),
      'authorization-mode': 'RBAC',
      // Nothing routes a Service's address, so a webhook is called at one of its endpoints.
      'enable-aggregator-routing': true,
      'disable-admission-plugins': 'ServiceAccount',
      // With an old etcd, streaming lists break every watch that names no resourceVersion.
      'feature-gates': 'WatchList=false,SizeBasedListCostEstimate=false',
      'runtime-config': UNUSED_APIS.map((api) => `${api}=false`).join(),
      'enable-priority-and-fairness': false,
      'audit-policy-file': this.#path('audit-policy.json'),
      'audit-log-path': this.#path('audit.log'),
      'audit-log-maxsize': 4096,
    });
    const headers = { authorization: `Bearer ${this.#token('admin')}` };
    await this.#apiServer.waitUntil('to be ready', async () => {
      return (await request(`${this.url}/readyz`, { headers })).status === 200;
    });
  }

  /** Kills it, as a graceful stop waits a minute for open watches. */
  async stopApiServer(): Promise<void> {
    await this.#apiServer?.kill();
  }

  async stop(): Promise<void> {
    await Promise.all([this.stopApiServer(), ...this.#others.map((each) => each.kill())]);
  }

  /** The serving certificate, which includes its own CA, and the key. */
  tls(): { cert: string; key: string } {
    const read = (name: string): string => readFileSync(this.#path(name), 'utf8');
    return { cert: read('apiserver.crt'), key: read('apiserver.key') };
  }

  identity(user: string, token = this.#token(user), server = this.url): Identity {
    const cluster = { server, 'certificate-authority': this.#path('apiserver.crt') };
    const config = {
      apiVersion: 'v1',
      kind: 'Config',
      clusters: [{ name: 'test', cluster }],
      users: [{ name: 'test', user: { token } }],
      contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
      'current-context': 'test',
    };
    return { user, token, kubeconfig: this.file(`kubeconfig-${randomUUID()}`, JSON.stringify(config)) };
  }

  /** A user's write requests so far, refused ones included, by resource: `{ leases: 4, 'httproutes/status': 2 }`. */
  writes(user: string): Record<string, number> {
    const counts: Record<string, number> = {};
    for (const line of readFileSync(this.#path('audit.log'), 'utf8').split('\n').slice(0, -1)) {
      const event = JSON.parse(line);
      if (event.user.username !== user || !event.objectRef) continue;
      const key = [event.objectRef.resource, event.objectRef.subresource].filter(Boolean).join('/');
      counts[key] = (counts[key] ?? 0) + 1;
    }
    return counts;
  }

  /** Writes a file that lasts for the run, and returns its path. */
  file(name: string, content: string): string {
    writeFileSync(this.#path(name), content);
    return this.#path(name);
  }

  get #etcdUrl(): string {
    return `http://${hostPort(this.address, 2379)}`;
  }

  #token(user: string): string {
    return `${user}-${this.#secret}`;
  }

  #path(name: string): string {
    return join(this.#folder, name);
  }

  #run(name: string, flags: Record<string, string | number | boolean>): Process {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    return new Process(name, { path: program(name), args, env: GO_ENV, chatty: true });
  }
}
