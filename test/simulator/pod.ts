import { READINESS_GATE } from '../../src/model/node.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { ModelNode } from './kong/node.ts';
import type { Scene } from './scene.ts';

export const ADMIN_SERVICE = { namespace: 'kong', name: 'kong-admin', portNames: ['admin'] } as const;

const SIDECAR_PROBE_MS = 150;

/** A gateway pod, kept as a kubelet and the EndpointSlice controller would. */
export class Pod {
  readonly node: ModelNode;
  /** Whether Services send it traffic. */
  ready = false;
  terminating = false;
  /** For a sidecar: whether the controller beside it passes its readiness probe. */
  controllerReady: () => boolean = () => true;
  onChange: () => void = () => {};
  readonly #scene: Scene;
  #uid: string | undefined;
  #gateOpen = false;
  #probing = false;

  constructor(scene: Scene, node: ModelNode) {
    this.#scene = scene;
    this.node = node;
    if (scene.setup.mode === 'sidecar') return;
    const { namespace } = ADMIN_SERVICE;
    const spec = scene.setup.gated ? { readinessGates: [{ conditionType: READINESS_GATE }] } : {};
    scene.cluster.apply({ apiVersion: 'v1', kind: 'Pod', metadata: { namespace, name: node.name }, spec });
    this.#uid = scene.cluster.read('Pod', namespace, node.name)?.metadata.uid;
    this.#publish();
  }

  /** Takes in a write to its Pod object. */
  written({ status }: RawObject): void {
    const { conditions = [] } = (status ?? {}) as { conditions?: { type: string; status: string }[] };
    this.#gateOpen = conditions.some((condition) => condition.type === READINESS_GATE && condition.status === 'True');
    this.#scene.tell(this.node.name, `has its gate ${this.#gateOpen ? 'open' : 'shut'}`);
    this.probe();
  }

  /** The kubelet sees at once that a container has ended, and by its next probe that one is ready. */
  probe(): void {
    const { clock, dice, setup } = this.#scene;
    if (this.ready && !this.#fit) this.#setReady(false);
    if (this.ready || this.#probing || !this.#fit) return;
    this.#probing = true;
    clock.after(dice.between(1, setup.mode === 'sidecar' ? SIDECAR_PROBE_MS : 30), () => {
      this.#probing = false;
      if (this.#fit && this.controllerReady()) this.#setReady(true);
      else this.probe();
    });
  }

  terminate(): void {
    this.terminating = true;
    this.ready = false;
    this.#publish();
  }

  remove(): void {
    this.node.stop();
    for (const kind of ['EndpointSlice', 'Pod'] as const) {
      this.#scene.cluster.remove(kind, ADMIN_SERVICE.namespace, this.node.name);
    }
  }

  get #fit(): boolean {
    const { mode, gated } = this.#scene.setup;
    return !this.terminating && this.node.stored.hash !== undefined && (mode === 'sidecar' || !gated || this.#gateOpen);
  }

  #setReady(ready: boolean): void {
    this.ready = ready;
    this.#scene.tell(this.node.name, ready ? 'is Ready' : 'is not Ready');
    this.#publish();
    this.onChange();
  }

  #publish(): void {
    if (!this.#uid) return;
    const { ready, terminating } = this;
    const { namespace, name: service, portNames } = ADMIN_SERVICE;
    const { name, url } = this.node;
    const { hostname, port } = new URL(url);
    this.#scene.cluster.apply({
      apiVersion: 'discovery.k8s.io/v1',
      kind: 'EndpointSlice',
      metadata: { namespace, name, labels: { 'kubernetes.io/service-name': service } },
      addressType: 'IPv4',
      ports: [{ name: portNames[0], port: Number(port), protocol: 'TCP' }],
      endpoints: [
        {
          addresses: [hostname],
          conditions: { ready, serving: ready, terminating },
          targetRef: { kind: 'Pod', namespace, name, uid: this.#uid },
        },
      ],
    });
  }
}
