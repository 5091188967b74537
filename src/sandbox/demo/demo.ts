import { setTimeout as sleep } from 'node:timers/promises';
import { COMPANION } from '../../model/companion.ts';
import type { Resource } from '../../model/kinds.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import { MemoryCluster } from '../cluster/index.ts';
import { startGateway } from '../gateway/index.ts';
import { sliceFor, startBackend, type Backend } from './backend.ts';
import { openProxyService, type ProxyService } from './proxy-service.ts';
import { GatewayPod } from './pods.ts';
import { readSamples } from './samples.ts';
import { Traffic } from './traffic.ts';
import { until } from './until.ts';

export const API_KEY = { apikey: 'sample-key' };

const SAMPLE_REQUESTS = [
  { path: '/shop', expected: 200 },
  { path: '/payments', headers: API_KEY, expected: 200 },
  { path: '/shop', expected: 200 },
  { path: '/payments', expected: 401 },
];

interface WeightedRoute extends RawObject {
  readonly spec: { readonly rules: readonly { readonly backendRefs: readonly { name: string; weight?: number }[] }[] };
}

/** A cluster with the samples in it, and the things that can be done to it. It lacks only a controller. */
export class Demo {
  readonly cluster = new MemoryCluster({ now: Date.now });
  readonly traffic = new Traffic(() => this.#pickPod(), SAMPLE_REQUESTS);
  /** How long a pod takes to start, to drain, and to be replaced once it is killed. */
  podDelayMs = 0;
  readonly #signal: AbortSignal;
  readonly #backends: Backend[] = [];
  readonly #pods = new Set<GatewayPod>();
  #proxyService: ProxyService | undefined;
  #podsStarted = 0;
  #closed = false;

  private constructor(signal: AbortSignal) {
    this.#signal = signal;
    // The cluster's log of writes is for tests, and here it would grow with every renewal of the Lease.
    this.cluster.onChange(() => (this.cluster.writes.length = 0));
  }

  /** Once `signal` fires, an action that is waiting throws. */
  static async open(samplesFolder: string, signal: AbortSignal): Promise<Demo> {
    const demo = new Demo(signal);
    demo.cluster.apply(readSamples(samplesFolder));
    for (const { metadata } of demo.cluster.all('Service')) {
      const backend = await startBackend(metadata.name);
      demo.#backends.push(backend);
      demo.cluster.apply(sliceFor(metadata.namespace ?? '', metadata.name, backend));
    }
    demo.#proxyService = await openProxyService(() => demo.#pickPod());
    return demo;
  }

  get url(): string {
    return this.#proxyService?.url ?? '';
  }

  /** Oldest first. */
  get pods(): GatewayPod[] {
    return [...this.#pods];
  }

  /** Starts an empty gateway, and waits until the controller has made it Ready. */
  async addGateway(): Promise<GatewayPod> {
    const name = `kong-${++this.#podsStarted}`;
    // Every other gateway has the companion plugin, so that both ways to reach a node can be watched.
    const customPlugins = this.#podsStarted % 2 === 0 ? [COMPANION] : [];
    const gateway = await startGateway({ adminTls: {}, workers: 2, customPlugins });
    const listen = gateway.hangAdmin();
    const pod = new GatewayPod(this.cluster, name, gateway);
    this.#pods.add(pod);
    // It may have been starting while the others were closed.
    if (this.#closed) await this.#remove(pod);
    await this.#delay().finally(listen);
    await until(`${name} to be Ready`, () => pod.ready, { signal: this.#signal });
    return pod;
  }

  /** As a Deployment does: each old pod goes once its replacement is Ready. */
  async roll(onReplaced?: (old: GatewayPod, fresh: GatewayPod) => void): Promise<void> {
    for (const old of this.pods) {
      const fresh = await this.addGateway();
      old.terminate();
      await Promise.all([this.traffic.drain(), this.#delay()]);
      await this.#remove(old);
      onReplaced?.(old, fresh);
    }
  }

  /** Ends the oldest pod without warning, and waits for its replacement. */
  async killOne(): Promise<GatewayPod> {
    const [victim] = this.pods;
    await victim?.kill();
    await this.#delay();
    if (victim) await this.#remove(victim);
    return this.addGateway();
  }

  /** The shop team moves all its traffic to one of its Services. */
  ship(service: string): void {
    const route = this.#read('HTTPRoute', 'shop', 'storefront') as WeightedRoute;
    for (const backend of route.spec.rules.flatMap((rule) => rule.backendRefs)) {
      backend.weight = backend.name === service ? 100 : 0;
    }
    this.cluster.apply(route);
  }

  /** The payments team misspells a field, for which Kong refuses the whole configuration. */
  breakPlugin(): void {
    this.#configurePlugin({ key_names: ['apikey'], hide_credential: true });
  }

  fixPlugin(): void {
    this.#configurePlugin({ key_names: ['apikey'], hide_credentials: true });
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.traffic.stop();
    this.#proxyService?.close();
    await Promise.all([...this.pods.map((pod) => pod.remove()), ...this.#backends.map((backend) => backend.close())]);
  }

  #delay(): Promise<void> {
    return sleep(this.podDelayMs, undefined, { signal: this.#signal });
  }

  #configurePlugin(config: object): void {
    this.cluster.apply({ ...this.#read('KongPlugin', 'payments', 'require-key'), config });
  }

  #read(resource: Resource, namespace: string, name: string): RawObject {
    const object = this.cluster.read(resource, namespace, name);
    if (!object) throw new Error(`the samples have no ${resource} ${namespace}/${name}`);
    return object;
  }

  #remove(pod: GatewayPod): Promise<void> {
    this.#pods.delete(pod);
    return pod.remove();
  }

  #pickPod(): GatewayPod | undefined {
    const ready = this.pods.filter((pod) => pod.ready);
    return ready[Math.floor(Math.random() * ready.length)];
  }
}
