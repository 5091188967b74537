import { pausedBecause } from '../../src/model/brake.ts';
import type { Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { Verdict } from '../../src/sandbox/gateway/config/load.ts';
import { ModelNode } from './kong/node.ts';
import { judgeConfig } from './kong/validation.ts';
import { BRAKE } from './manifests.ts';
import { narrate } from './narration.ts';
import { Operator } from './operator.ts';
import { ConductWatch } from './oracle/conduct.ts';
import { History, keyOf, programmedIn } from './oracle/history.ts';
import { InEffect } from './oracle/in-effect.ts';
import { OrderWatch } from './oracle/orders.ts';
import { shortfall } from './oracle/status.ts';
import { TrafficWatch } from './oracle/traffic.ts';
import { Views } from './oracle/views.ts';
import { Pod } from './pod.ts';
import { Replica } from './replica.ts';
import { RouteEdits } from './route-edits.ts';
import type { Scene } from './scene.ts';
import { Tenants } from './tenants.ts';

/** The cluster, its gateway pods and the controller's replicas, each wired to its part of the oracle. */
export class World {
  readonly scene: Scene;
  readonly history: History;
  readonly views: Views;
  readonly orders: OrderWatch;
  readonly operator = new Operator(this);
  readonly tenants: Tenants;
  readonly routes: RouteEdits;
  /** Of the pods to come. */
  flavor: Profile['flavor'];
  readonly #pods = new Map<Pod, TrafficWatch>();
  readonly #replicas = new Map<Replica, ConductWatch>();
  readonly #verdicts = new Map<string, Verdict>();

  constructor(scene: Scene) {
    this.scene = scene;
    this.flavor = scene.setup.flavor;
    this.history = new History(scene);
    this.views = new Views(this.history);
    this.orders = new OrderWatch(scene, this.history, this.views);
    this.views.paused = () => this.#isPaused();
    scene.cluster.onChange((change) => {
      const { type, resource, object } = change;
      this.history.record(change);
      if (resource === 'Lease') this.#leaseWritten(object);
      if (resource !== 'Pod' || type !== 'MODIFIED') return;
      this.pods.find(({ node }) => node.name === object.metadata.name)?.written(object);
    });
    this.tenants = new Tenants(scene);
    this.routes = new RouteEdits(scene, this.tenants);
  }

  get pods(): Pod[] {
    return [...this.#pods.keys()].filter(({ terminating }) => !terminating);
  }

  get replicas(): Replica[] {
    return this.everyReplica.filter(({ state }) => state === 'running');
  }

  get everyReplica(): Replica[] {
    return [...this.#replicas.keys()];
  }

  get lastActiveAt(): number {
    return Math.max(...[...this.#replicas.values()].map((conduct) => conduct.lastActiveAt));
  }

  /** Those of the pods that are not terminating. */
  trafficOf(pod: Pod): TrafficWatch | undefined {
    return this.#pods.get(pod);
  }

  get traffic(): TrafficWatch[] {
    return this.pods.flatMap((pod) => this.#pods.get(pod) ?? []);
  }

  addPod(startMs: number): Pod {
    const { scene } = this;
    const number = this.#pods.size + 1;
    const takesDeltas = { none: false, some: number % 2 === 0, all: true }[scene.setup.companions];
    const node = new ModelNode(scene, `kong-${number}`, `https://127.0.0.${number}:8444`, this.flavor, takesDeltas);
    const pod = new Pod(scene, node);
    const others = [...this.#pods.values()].map(({ inEffect }) => inEffect);
    const traffic = new TrafficWatch(scene, this.history, pod, new InEffect(this.views, node, others));
    let wasReloading = false;
    this.#pods.set(pod, traffic);
    const traits = [node.flavor, takesDeltas && 'takes deltas', !node.markerReadable && 'with an unreadable marker'];
    scene.tell(node.name, `is created: ${traits.filter(Boolean).join(', ')}`);
    pod.onChange = () => traffic.check();
    node.onChange = (replaced) => {
      if (replaced) traffic.stored(replaced, wasReloading);
      wasReloading = node.reloading;
      pod.probe();
      traffic.check();
    };
    node.onEdit = (worker, probes) =>
      traffic.check(
        [worker],
        probes.filter((probe) => scene.probes.includes(probe)),
      );
    scene.clock.after(startMs, () => pod.terminating || node.running || node.start());
    return pod;
  }

  addReplica(sidecarOf?: ModelNode): Replica {
    const { scene } = this;
    const name = `lockstep-${this.#replicas.size + 1}`;
    const replica: Replica = new Replica(scene, name, sidecarOf, {
      nodeAt: (url) => [...this.#pods.keys()].find(({ node }) => node.url === url)?.node,
      judge: (node, hash, text) => this.#judge(node, hash, text),
      posting: (node, verdict) => {
        if (this.flavor !== scene.setup.flavor) conduct.forgetRefusals();
        // A pause holds what the replica that saved it had seen.
        for (const actor of this.#isPaused() ? this.everyReplica : [replica]) this.views.acting.add(actor.name);
        const { floors = [] } = [...this.#pods].find(([pod]) => pod.node === node)?.[1].inEffect ?? {};
        const pauses = [...this.#replicas.values()].map(({ pause }) => pause);
        return { sender: conduct.posting(node, verdict, pauses), basis: { moment: this.views.moment, floors } };
      },
    });
    const conduct = new ConductWatch(scene, this.history, replica);
    this.#replicas.set(replica, conduct);
    replica.onStep = (step) => {
      narrate(scene, name, step);
      conduct.stepped(step);
      if (scene.setup.brake) this.orders.stepped(replica, step);
    };
    replica.onEnd = () => this.views.ended(name);
    replica.link.onShow = () => replica.state !== 'ended' && this.views.shown(name, replica.link.seen);
    replica.link.onWrite = (resource, object) => {
      conduct.writing(resource, object);
      if (resource === 'HTTPRoute') this.#checkProgrammed(replica, conduct, object);
    };
    const beside = this.pods.find(({ node }) => node === sidecarOf);
    if (beside) beside.controllerReady = () => replica.ready;
    scene.tell(name, sidecarOf ? `starts beside ${sidecarOf.name}` : 'starts');
    scene.clock.soon(() => replica.start());
    return replica;
  }

  #judge({ flavor }: ModelNode, hash: string, text: string): Verdict {
    const verdict = this.#verdicts.get(flavor + hash) ?? judgeConfig(text, flavor);
    this.#verdicts.set(flavor + hash, verdict);
    return verdict;
  }

  #isPaused(): boolean {
    const brake = this.scene.cluster.read('ConfigMap', BRAKE.namespace, BRAKE.name);
    const isHeld = ([{ state }, { pause }]: [Replica, ConductWatch]): boolean => state !== 'ended' && !!pause.reason;
    return !!pausedBecause(brake?.metadata['annotations']) || [...this.#replicas].some(isHeld);
  }

  #leaseWritten(lease: RawObject): void {
    for (const conduct of this.#replicas.values()) conduct.leaseWritten(lease);
  }

  /** Judges a write that would turn `Programmed` True, against the nodes that its writer can vouch for. */
  #checkProgrammed({ name: writer, sidecarOf }: Replica, conduct: ConductWatch, write: RawObject): void {
    const { namespace = '', name, resourceVersion } = write.metadata;
    const stored = this.scene.cluster.read('HTTPRoute', namespace, name);
    const generation = programmedIn(write);
    this.scene.tell(writer, `writes the status of ${name}: Programmed for generation ${generation}`);
    const now = this.history.latest(keyOf('HTTPRoute', namespace, name));
    if (!now || !stored || stored.metadata.resourceVersion !== resourceVersion) return;
    if (generation !== stored.metadata['generation'] || generation === programmedIn(stored)) return;
    // What was True stays so as nodes come and go, even if the first write of it was lost.
    if (!conduct.vouchesAnew(`${stored.metadata.uid}@${generation}`)) return;
    const shortOn = (node: ModelNode): string | undefined =>
      shortfall(this.history, this.views.present, node, now, this.scene.probes);
    for (const [{ node, ready }, traffic] of this.#pods) {
      const vouches = sidecarOf ? node === sidecarOf : conduct.knownReady.has(node.name);
      if (!ready || !vouches || traffic.surprises(conduct.heard.get(node.url)) || traffic.hasLost(now)) continue;
      // With no gate, a pod can turn Ready half-loaded while the write for the others is on its way.
      const others = [...this.#pods].filter(([pod]) => pod.node !== node && !pod.terminating);
      const served = others.some(([pod, watch]) => (pod.ready && !shortOn(pod.node)) || watch.hasLost(now));
      if (traffic.isNewAndUngated && served) continue;
      const short = shortOn(node);
      if (short)
        this.scene.violate('P5', `${writer} calls generation ${generation} of ${name} Programmed, but ${short}`);
    }
  }
}
