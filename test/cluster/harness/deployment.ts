import { refOf, type KubeObject } from './api.ts';
import type { Cluster } from './cluster.ts';
import type { Pod } from './pod.ts';
import { Hopeless, waitFor } from './wait.ts';

export interface DeploymentOptions {
  name: string;
  namespace: string;
  replicas: number;
  podSpec: object;
  /** Made and removed together with it. They select its pods with `{ app: name }`. */
  services: KubeObject[];
}

export function envList(env: Record<string, string>): object[] {
  return Object.entries(env).map(([name, value]) => ({ name, value }));
}

/** A Deployment that never gives up a Ready pod before the next is Ready, with its Services. */
export class Deployment {
  readonly name: string;
  readonly namespace: string;
  readonly #cluster: Cluster;
  readonly #objects: KubeObject[];

  constructor(cluster: Cluster, { name, namespace, replicas, podSpec, services }: DeploymentOptions) {
    this.name = name;
    this.namespace = namespace;
    this.#cluster = cluster;
    const spec = {
      replicas,
      selector: { matchLabels: { app: name } },
      strategy: { rollingUpdate: { maxUnavailable: 0, maxSurge: 1 } },
      template: { metadata: { labels: { app: name } }, spec: podSpec },
    };
    this.#objects = [...services, { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name, namespace }, spec }];
  }

  async create(): Promise<void> {
    await this.#cluster.api.createAll(this.#objects);
  }

  /** Its pods that are not terminating, oldest first. */
  pods(): Pod[] {
    return this.#allPods().filter((pod) => !pod.terminating);
  }

  pod(index = 0): Pod {
    const pod = this.pods()[index];
    if (!pod) throw new Error(`Deployment ${this.name} has no pod ${index}`);
    return pod;
  }

  /** Waits until the wanted number of pods exist and all pass `check`, whether Ready or not. */
  waitForPods(what = 'to exist', check: (pod: Pod) => unknown = () => true): Promise<Pod[]> {
    return this.#waitFor(what, async ({ spec }) => {
      const pods = this.pods();
      return pods.length === spec.replicas && (await Promise.all(pods.map(check))).every(Boolean);
    });
  }

  /** Waits until every pod is of the newest template and Ready, and all others are gone. */
  waitReady(): Promise<Pod[]> {
    return this.#waitFor('to be Ready', ({ metadata, spec, status }) => {
      const counts = [status.replicas, status.updatedReplicas, status.readyReplicas, this.#allPods().length];
      return (
        status.observedGeneration === metadata['generation'] &&
        counts.every((count = 0) => count === spec.replicas) &&
        this.#allPods().every((pod) => pod.ready && !pod.terminating)
      );
    });
  }

  /** Starts replacing every pod. `env` changes variables of the first container. */
  async startRollout(env: Record<string, string> = {}): Promise<void> {
    const { spec, metadata } = await this.#cluster.api.get('Deployment', this.#ref);
    const containers = [{ name: spec.template.spec.containers[0].name, env: envList(env) }];
    const template = { metadata: { annotations: { rollout: String(metadata['generation']) } }, spec: { containers } };
    await this.#cluster.api.patch('Deployment', this.#ref, { spec: { template } }, { type: 'strategic-merge' });
  }

  async rollout(env: Record<string, string> = {}): Promise<Pod[]> {
    await this.startRollout(env);
    return this.waitReady();
  }

  /** Does not wait for the pods. */
  async scale(replicas: number): Promise<void> {
    await this.#cluster.api.patch('Deployment', this.#ref, { spec: { replicas } });
  }

  /** Removes it and its Services and kills its pods, so that the name can be used again. `scale(0)` is gentler. */
  async remove(): Promise<void> {
    const { api } = this.#cluster;
    const selector = { namespace: this.namespace, labelSelector: `app=${this.name}` };
    await api.deleteAll(this.#objects);
    await waitFor(`the pods of ${this.name} to go`, async () => {
      const replicaSets = await api.list('ReplicaSet', selector);
      await api.deleteAll([...replicaSets, ...(await api.list('EndpointSlice', selector))]);
      const pods = await api.list('Pod', selector);
      await Promise.all(this.#allPods().map((pod) => pod.kill()));
      await Promise.all(pods.map((pod) => api.delete('Pod', refOf(pod), { gracePeriodSeconds: 0 })));
      return replicaSets.length + pods.length + this.#allPods().length === 0;
    });
  }

  get #ref(): string {
    return `${this.namespace}/${this.name}`;
  }

  #allPods(): Pod[] {
    return this.#cluster.pods
      .all()
      .filter(({ object: { metadata } }) => metadata.namespace === this.namespace)
      .filter(({ object: { metadata } }) => metadata['labels']?.app === this.name);
  }

  #waitFor(what: string, check: (deployment: KubeObject) => boolean | Promise<boolean>): Promise<Pod[]> {
    const attempt = async (): Promise<Pod[] | false> => {
      const cause = this.pods()
        .flatMap((pod) => pod.containers)
        .find((container) => container.failure)?.failure;
      if (cause) throw new Hopeless(`A container of ${this.name} could not be started`, { cause });
      return (await check(await this.#cluster.api.get('Deployment', this.#ref))) && this.pods();
    };
    return waitFor(`the pods of ${this.name} ${what}`, attempt, { timeoutMs: 240_000, intervalMs: 100 });
  }
}
