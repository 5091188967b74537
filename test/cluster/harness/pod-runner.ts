import type { Server } from 'node:https';
import type { Api, KubeObject, Watch, WatchEvent } from './api.ts';
import { KUBELET_PORT, serveLogs } from './logs.ts';
import { newAddress } from './network.ts';
import { NODE_NAME, Pod } from './pod.ts';
import { waitFor } from './wait.ts';

type Hold = (pod: KubeObject, container: string) => boolean;

/** Scheduler and kubelet in one: it runs every Pod in the cluster. See `images.ts` for what can be run. */
export class PodRunner {
  readonly #api: Api;
  readonly #options: { ipv6: boolean; kubeconfig: string };
  readonly #pods = new Map<string, Pod>();
  readonly #holds = new Set<Hold>();
  #watch: Watch | undefined;
  #logs: Server | undefined;

  constructor(api: Api, options: { ipv6: boolean; kubeconfig: string }) {
    this.#api = api;
    this.#options = options;
  }

  async start(): Promise<void> {
    const address = newAddress(this.#options.ipv6);
    this.#logs = await serveLogs(address, () => this.all());
    const status = {
      addresses: [{ type: 'InternalIP', address }],
      daemonEndpoints: { kubeletEndpoint: { Port: KUBELET_PORT } },
    };
    // Pods on a node that does not exist are left out of Services.
    await this.#api.create({ apiVersion: 'v1', kind: 'Node', metadata: { name: NODE_NAME }, status });
    this.#watch = await this.#api.watch('Pod', {}, (type, object) => this.#onEvent(type, object));
  }

  /** Every pod that exists, terminating ones included, oldest first. */
  all(): Pod[] {
    return [...this.#pods.values()];
  }

  /** Waits until a pod of this name is known. */
  get(name: string, namespace = 'default'): Promise<Pod> {
    return waitFor(`pod ${namespace}/${name}`, () =>
      this.all().find((pod) => pod.name === name && pod.object.metadata.namespace === namespace),
    );
  }

  /** Keeps matching containers from starting or restarting until the returned function is called. Pods still get addresses. */
  holdStart(hold: Hold = () => true): () => void {
    this.#holds.add(hold);
    return () => void this.#holds.delete(hold);
  }

  async stop(): Promise<void> {
    this.#watch?.stop();
    this.#logs?.close().closeAllConnections();
    await Promise.all(this.all().map((pod) => pod.kill()));
  }

  #onEvent(type: WatchEvent, object: KubeObject): void {
    const { uid } = object.metadata;
    const known = this.#pods.get(uid);
    if (type === 'DELETED') {
      this.#pods.delete(uid);
      void known?.kill();
    } else if (known) {
      known.update(object);
    } else {
      const { ipv6, kubeconfig } = this.#options;
      const isHeld: Hold = (pod, container) => [...this.#holds].some((hold) => hold(pod, container));
      this.#pods.set(uid, new Pod(object, { api: this.#api, address: newAddress(ipv6), kubeconfig, isHeld }));
    }
  }
}
