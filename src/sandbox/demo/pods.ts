import { setTimeout as sleep } from 'node:timers/promises';
import { READINESS_GATE } from '../../model/node.ts';
import type { RawObject } from '../../model/ports/cluster.ts';
import type { MemoryCluster } from '../cluster/index.ts';
import { request } from './request.ts';

export const ADMIN_SERVICE = { namespace: 'kong', name: 'kong-admin' } as const;

/** A running Kong node, or a fake one. */
export interface Container {
  /** Discovery expects TLS here. */
  readonly adminUrl: string;
  readonly statusUrl: string;
  readonly proxyUrl: string;
  close(): Promise<void>;
}

interface Condition {
  readonly type: string;
  readonly status: string;
}

export interface PodOptions {
  /** Lists Lockstep's readiness gate. Without it, Kong's `/status/ready` alone makes the pod Ready. */
  readonly gated?: boolean;
  /** The Service that it is behind. */
  readonly service?: { readonly namespace: string; readonly name: string; readonly labels?: Record<string, string> };
}

const PROBE_PERIOD_MS = 50;

/** A gateway's Pod and its entry behind the admin Service, kept as a kubelet and the EndpointSlice controller would. */
export class GatewayPod<C extends Container = Container> {
  readonly name: string;
  readonly gateway: C;
  readonly #cluster: MemoryCluster;
  readonly #gated: boolean;
  readonly #service: NonNullable<PodOptions['service']>;
  #phase: 'running' | 'terminating' | 'killed' | 'gone' = 'running';
  #ready = false;

  constructor(
    cluster: MemoryCluster,
    name: string,
    gateway: C,
    { gated = true, service = ADMIN_SERVICE }: PodOptions = {},
  ) {
    this.name = name;
    this.gateway = gateway;
    this.#cluster = cluster;
    this.#gated = gated;
    this.#service = service;
    cluster.apply({
      apiVersion: 'v1',
      kind: 'Pod',
      metadata: { namespace: this.#service.namespace, name },
      spec: gated ? { readinessGates: [{ conditionType: READINESS_GATE }] } : {},
    });
    this.#publish();
    void this.#probe();
  }

  /** Whether a Service would send it traffic. */
  get ready(): boolean {
    return this.#ready && this.#phase === 'running';
  }

  get gone(): boolean {
    return this.#phase === 'gone';
  }

  /** Its gateway has ended. */
  get ended(): boolean {
    return this.#phase === 'killed' || this.gone;
  }

  get gateOpen(): boolean {
    return this.#conditions().some(({ type, status }) => type === READINESS_GATE && status === 'True');
  }

  /** The first half of a deletion: it gets no new traffic, but still runs. */
  terminate(): void {
    if (this.#phase !== 'running') return;
    this.#phase = 'terminating';
    this.#publish();
  }

  /** Ends the gateway without warning. The pod stays, and is not Ready. */
  async kill(): Promise<void> {
    if (this.ended) return;
    this.#phase = 'killed';
    this.#ready = false;
    this.#publish();
    await this.gateway.close();
  }

  /** Ends the gateway, and with it any request under way. */
  async remove(): Promise<void> {
    if (this.gone) return;
    const { ended } = this;
    this.#phase = 'gone';
    this.#cluster.remove('EndpointSlice', this.#service.namespace, this.name);
    this.#cluster.remove('Pod', this.#service.namespace, this.name);
    if (!ended) await this.gateway.close();
  }

  async #probe(): Promise<void> {
    while (!this.ended) {
      const { status } = await request(`${this.gateway.statusUrl}/status/ready`);
      const ready = status === 200 && !this.ended && (!this.#gated || this.gateOpen);
      if (ready !== this.#ready) {
        this.#ready = ready;
        this.#publish();
      }
      await sleep(PROBE_PERIOD_MS, undefined, { ref: false });
    }
  }

  #object(): RawObject | undefined {
    return this.#cluster.read('Pod', this.#service.namespace, this.name);
  }

  #conditions(): readonly Condition[] {
    return (this.#object()?.['status'] as { conditions?: Condition[] } | undefined)?.conditions ?? [];
  }

  /** Each pod has a slice to itself, as a slice has one set of ports and on loopback these differ. */
  #publish(): void {
    const pod = this.#object();
    if (!pod) return;
    const { namespace, name, labels } = this.#service;
    const { hostname, port } = new URL(this.gateway.adminUrl);
    const address = hostname.replace(/^\[(.*)\]$/, '$1');
    const conditions = [
      ...this.#conditions().filter(({ type }) => type !== 'Ready'),
      { type: 'Ready', status: this.#ready ? 'True' : 'False' },
    ];
    this.#cluster.apply([
      { ...pod, status: { phase: 'Running', podIP: address, conditions } },
      {
        apiVersion: 'discovery.k8s.io/v1',
        kind: 'EndpointSlice',
        metadata: { namespace, name: this.name, labels: { ...labels, 'kubernetes.io/service-name': name } },
        addressType: address === hostname ? 'IPv4' : 'IPv6',
        ports: [{ name: 'kong-admin-tls', port: Number(port), protocol: 'TCP' }],
        endpoints: [
          {
            addresses: [address],
            conditions: { ready: this.ready, serving: this.#ready, terminating: this.#phase === 'terminating' },
            targetRef: { kind: 'Pod', namespace, name: this.name, uid: pod.metadata.uid },
          },
        ],
      },
    ]);
  }
}
