import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { Api, type KubeObject } from './api.ts';
import { Cleanups, fileCleanups } from './cleanup.ts';
import { ControlPlane, type Identity } from './control-plane.ts';
import { CRD_SETS, readCrds } from './crds.ts';
import { FaultProxy } from './fault-proxy.ts';
import { newAddress, newFolder } from './network.ts';
import { PodRunner } from './pod-runner.ts';
import { program } from './prerequisites.ts';
import { applyServiceAccount, type ServiceAccountOptions } from './rbac.ts';
import { waitFor } from './wait.ts';

export interface ClusterOptions {
  /** Sets (`gateway-api`, `kong`) or single plurals (`httproutes`). Both sets by default; fewer start sooner. */
  crds?: string[];
  /** Gives the API server, pods and Services IPv6 addresses only. */
  ipv6?: boolean;
}

/** Starts a cluster, which ends with the test file. */
export async function startCluster({ crds = CRD_SETS, ipv6 = false }: ClusterOptions = {}): Promise<Cluster> {
  const plane = new ControlPlane(ipv6);
  await plane.start();
  const cluster = new Cluster(plane, ipv6);
  await Promise.all([cluster.installCrds(crds), cluster.pods.start()]);
  return cluster;
}

export class Cluster {
  readonly ipv6: boolean;
  /** Acts as `admin`. */
  readonly api: Api;
  readonly pods: PodRunner;
  /** The tests' own identity. Its writes are not counted. */
  readonly admin: Identity;
  /** What controllers run as unless told otherwise. It may do anything. */
  readonly lockstep: Identity;
  readonly cleanups = new Cleanups();
  readonly #plane: ControlPlane;
  readonly #home = newFolder();

  constructor(plane: ControlPlane, ipv6: boolean) {
    this.#plane = plane;
    this.ipv6 = ipv6;
    this.admin = plane.identity('admin');
    this.lockstep = plane.identity('lockstep');
    this.api = new Api(plane.url, plane.tls().cert, this.admin.token);
    this.pods = new PodRunner(this.api, { ipv6, kubeconfig: this.lockstep.kubeconfig });
    this.cleanups.add(() => plane.stop());
    this.cleanups.add(() => this.api.close());
    this.cleanups.add(() => this.pods.stop());
    fileCleanups.add(() => this.stop());
  }

  newAddress(): string {
    return newAddress(this.ipv6);
  }

  /** Writes a file for a process to read, and returns its path. */
  file(name: string, content: string): string {
    return this.#plane.file(name, content);
  }

  /** Returns what kubectl printed, or rejects with its error. It runs as `admin` unless `args` has `--kubeconfig`. */
  async kubectl(args: string[], stdin = ''): Promise<string> {
    const env = { HOME: this.#home, KUBECONFIG: this.admin.kubeconfig };
    const run = promisify(execFile)(program('kubectl'), args, { env, timeout: 180_000, maxBuffer: 2 ** 28 });
    // kubectl may end without reading its input; the exit code tells the story.
    run.child.stdin?.on('error', () => {}).end(stdin);
    return (await run).stdout;
  }

  /** Takes the same names as the `crds` option, and waits until the kinds are served. */
  async installCrds(names: string[] = CRD_SETS): Promise<void> {
    await this.applyCrds(await readCrds(names));
  }

  async applyCrds(crds: KubeObject[]): Promise<void> {
    await this.api.applyAll(crds);
    await waitFor('the CRDs to be served', async () => {
      const served = await this.api.discover();
      return crds.every((crd) => served.includes(crd['spec'].names.plural));
    });
  }

  stopApiServer(): Promise<void> {
    return this.#plane.stopApiServer();
  }

  startApiServer(): Promise<void> {
    return this.#plane.startApiServer();
  }

  async restartApiServer(): Promise<void> {
    await this.stopApiServer();
    await this.startApiServer();
  }

  /** A ServiceAccount with just these rights. Call it again under the same name to change them. */
  async serviceAccount(options: ServiceAccountOptions): Promise<Identity> {
    const { user, token } = await applyServiceAccount(this.api, options);
    return this.#plane.identity(user, token);
  }

  /** Write requests so far, refused ones included, by resource: `{ leases: 4, 'httproutes/status': 2 }`. */
  writes({ user }: Identity = this.lockstep): Record<string, number> {
    return this.#plane.writes(user);
  }

  async faultProxy(identity: Identity = this.lockstep): Promise<FaultProxy> {
    const proxy = new FaultProxy(this.#plane);
    this.cleanups.add(() => proxy.close());
    await proxy.start(identity);
    return proxy;
  }

  /** Ends the cluster and all that was started on it, ahead of the end of the file. */
  stop(): Promise<void> {
    return this.cleanups.run();
  }
}
