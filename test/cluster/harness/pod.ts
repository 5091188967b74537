import { ApiError, refOf, type Api, type KubeObject } from './api.ts';
import { Container } from './container.ts';
import { hostPort } from './network.ts';
import { sleep } from './wait.ts';

export const NODE_NAME = 'node';

export interface PodHost {
  api: Api;
  address: string;
  kubeconfig: string;
  isHeld: (pod: KubeObject, container: string) => boolean;
}

/** The entry of this type in `status.conditions`. */
export function condition(object: KubeObject, type: string): Record<string, any> | undefined {
  return object['status']?.conditions?.find((each: { type: string }) => each.type === type);
}

/** One pod's containers, and the status the API server is told about them. */
export class Pod {
  readonly name: string;
  readonly address: string;
  readonly containers: Container[];
  /** As last seen on the API server. */
  object: KubeObject;
  readonly #api: Api;
  #reported = '';
  #syncing = false;
  #dirty = false;
  #bound: boolean;
  #phase: 'running' | 'terminating' | 'stopped' | 'gone' = 'running';

  constructor(object: KubeObject, { api, address, kubeconfig, isHeld }: PodHost) {
    this.name = object.metadata.name;
    this.address = address;
    this.object = object;
    this.#api = api;
    this.#bound = Boolean(object['spec'].nodeName);
    const host = {
      api,
      pod: object,
      address,
      kubeconfig,
      isHeld: (container: string) => isHeld(this.object, container),
      onChange: () => void this.#sync(),
    };
    this.containers = object['spec'].containers.map((spec: object) => new Container(spec, host));
    this.update(object);
  }

  get ready(): boolean {
    return condition(this.object, 'Ready')?.['status'] === 'True';
  }

  get terminating(): boolean {
    return Boolean(this.object.metadata['deletionTimestamp']);
  }

  url(port: number, path = '', scheme = 'http'): string {
    return `${scheme}://${hostPort(this.address, port)}${path}`;
  }

  /** The named container, or the first. */
  container(name?: string): Container {
    const found = this.containers.find((each) => name === undefined || each.name === name);
    if (!found) throw new Error(`Pod ${this.name} has no container ${name}`);
    return found;
  }

  update(object: KubeObject): void {
    this.object = object;
    if (this.terminating && this.#phase === 'running') void this.#terminate();
    void this.#sync();
  }

  /** Ends the containers at once and reports nothing more, as when a node vanishes. */
  async kill(): Promise<void> {
    this.#phase = 'gone';
    await Promise.all(this.containers.map((container) => container.kill()));
  }

  async #terminate(): Promise<void> {
    this.#phase = 'terminating';
    const grace = this.object.metadata['deletionGracePeriodSeconds'];
    await Promise.all(this.containers.map((container) => container.terminate(grace)));
    if (this.#phase === 'terminating') this.#phase = 'stopped';
    await this.#sync();
  }

  /** Writes one at a time, and keeps trying while the API server is away. */
  async #sync(): Promise<void> {
    this.#dirty = true;
    if (this.#syncing) return;
    this.#syncing = true;
    while (this.#dirty && this.#phase !== 'gone') {
      this.#dirty = false;
      await this.#write().catch(async (error: unknown) => {
        if (error instanceof ApiError && [400, 422].includes(error.status)) console.error(error.message);
        this.#dirty = true;
        await sleep(200);
      });
    }
    this.#syncing = false;
  }

  async #write(): Promise<void> {
    const { name, namespace, uid } = this.object.metadata;
    const ref = refOf(this.object);
    if (this.#phase === 'stopped')
      return this.#api.delete('Pod', ref, { gracePeriodSeconds: 0, preconditions: { uid } });
    if (!this.#bound && !this.object['spec'].nodeName) {
      const binding = { metadata: { name, uid }, target: { kind: 'Node', name: NODE_NAME } };
      await this.#api.call('POST', `/api/v1/namespaces/${namespace}/pods/${name}/binding`, binding);
      this.#bound = true;
    }

    const containersReady = this.containers.every((container) => container.ready);
    const gatesOpen = (this.object['spec'].readinessGates ?? []).every(
      (gate: { conditionType: string }) => condition(this.object, gate.conditionType)?.['status'] === 'True',
    );
    const wanted = { Initialized: true, ContainersReady: containersReady, Ready: containersReady && gatesOpen };
    const containerStatuses = this.containers.map((container) => container.status());
    const report = JSON.stringify([wanted, containerStatuses]);
    if (report === this.#reported) return;

    const conditions = Object.entries(wanted).map(([type, holds]) => {
      const status = holds ? 'True' : 'False';
      const moved = condition(this.object, type)?.['status'] !== status;
      return { type, status, ...(moved && { lastTransitionTime: new Date().toISOString() }) };
    });
    const podIP = this.address;
    const status = { phase: 'Running', podIP, podIPs: [{ ip: podIP }], conditions, containerStatuses };
    // A strategic merge joins conditions by type, so those that others own are left alone.
    await this.#api.patch(
      'Pod',
      ref,
      { metadata: { uid }, status },
      { type: 'strategic-merge', subresource: 'status' },
    );
    this.#reported = report;
  }
}
