import type { Load } from '../kong/node.ts';
import type { Worker } from '../kong/worker.ts';
import { ANCHOR } from '../manifests.ts';
import type { Pod } from '../pod.ts';
import type { Probe } from '../probes.ts';
import type { Scene } from '../scene.ts';
import { accountOf } from './account.ts';
import { unguardedCaller } from './callers.ts';
import type { History, Version } from './history.ts';
import type { InEffect } from './in-effect.ts';
import { sameRequests } from './matches.ts';
import type { Demand, Reading } from './reading.ts';
import { lacking, sight, spell, type Sighting } from './sightings.ts';
import { strangerLetIn } from './strangers.ts';

/** The controller waits a second for a gate to shut, and the call that it gave up on may be older. */
export const GATE_TROUBLE_MS = 5000;

/** Asks the workers of one pod each request, whenever its answer could have changed: P1, P3, P4 and P9. */
export class TrafficWatch {
  readonly inEffect: InEffect;
  /** Who last changed more than its targets. */
  configuredBy: string | undefined;
  readonly #scene: Scene;
  readonly #history: History;
  readonly #pod: Pod;
  /** For each probe, how it reached a backend when the last reload ended. */
  #served = new Map<Probe, Sighting>();
  /** The reload under way was not planned from what the node had: it is an outsider's, or its post landed late. */
  #unplanned = false;
  /** The pod may be Ready though it is not complete. */
  #gateExcused = false;
  #everComplete = false;
  #globalGuard: Version | undefined;
  /** The routes that the node had loaded, and lost to a restart or an outsider. */
  readonly #wiped = new Set<Version | undefined>();

  constructor(scene: Scene, history: History, pod: Pod, inEffect: InEffect) {
    this.inEffect = inEffect;
    this.#scene = scene;
    this.#history = history;
    this.#pod = pod;
  }

  /** Whether the node holds something that the replica of this name has not had the chance to see. */
  surprises(expected: string | undefined): boolean {
    return this.#unplanned || this.#pod.node.stored.hash !== expected;
  }

  get isNewAndUngated(): boolean {
    const { gated, mode } = this.#scene.setup;
    return !gated && mode === 'discovery' && !this.#everComplete;
  }

  /** A replica may have seen such a generation serve, and be late in writing so. */
  hasLost({ uid, generation }: Version): boolean {
    return [...this.#wiped].some((had) => had?.uid === uid && had?.generation === generation);
  }

  stored(replaced: Load, wasReloading: boolean): void {
    const { stored } = this.#pod.node;
    const { sender } = stored;
    if (!sender && !wasReloading)
      for (const route of replaced.config.routes) this.#wiped.add(this.#history.behind(route));
    const versionsIn = ({ config }: Load): string =>
      [...config.routes, ...config.plugins]
        .map(({ id, tags }) => `${id} ${tags?.join()}`)
        .sort()
        .join();
    if (!sender || versionsIn(stored) !== versionsIn(replaced)) this.configuredBy = sender?.name;
    this.#unplanned ||= !sender || sender.expects !== replaced.hash;
    this.#gateExcused ||= this.#unplanned || (replaced.hash === undefined && sender?.cutOff === true);
    this.inEffect.stored(stored, replaced);
  }

  /** Asks all workers all requests, unless fewer are given. */
  check(workers: readonly Worker[] = this.#pod.node.workers, probes: readonly Probe[] = this.#scene.probes): void {
    const { node, ready } = this.#pod;
    if (!ready || this.#unplanned) this.#served.clear();
    for (const worker of ready ? workers : []) {
      for (const probe of probes) this.#judge(worker, sight(this.#history, node, worker, probe));
    }
    if (!node.reloading) this.#settled();
  }

  /** At rest, no excuse is left but a broken object. */
  rested(): void {
    this.inEffect.rested();
    this.check();
  }

  #sightings(): Sighting[] {
    const { node } = this.#pod;
    return node.workers
      .slice(0, 1)
      .flatMap((worker) => this.#scene.probes.map((probe) => sight(this.#history, node, worker, probe)));
  }

  #judge(worker: Worker, now: Sighting): void {
    const { node } = this.#pod;
    const { mode, gated } = this.#scene.setup;
    const mixedByOthers = this.#unplanned && node.reloading;
    if (!mixedByOthers && this.#isOpen(now)) this.#violate('P4', now, 'which no version of the manifests allows');
    const readings = (): Reading[] => this.inEffect.for(now.probe).map(({ reading }) => reading);
    const stranger = !mixedByOthers && strangerLetIn(node, worker, now, readings);
    if (stranger) this.#violate('P9', now, `and takes the key of ${stranger}, who does not count there`);
    if (now.probe.index === 0 && !isComplete(now) && (gated || mode === 'sidecar') && !this.#gateExcused) {
      this.#violate('P1', now, 'though the pod is Ready');
    }
    const served = this.#served.get(now.probe);
    if (served && this.#isDisturbed(served, now)) {
      this.#violate('P3', now, `though it was served by ${served.by?.key}, which still takes it with the same guards`);
    }
  }

  /**
   * The request must have the guards that some version gave it. And where matches lead it to this backend, it must have
   * the guards of one of them.
   */
  #isOpen(now: Sighting): boolean {
    if (!now.backend) return false;
    const rulings = this.inEffect.for(now.probe).map(({ reading }) => reading.on(now.probe, this.#pod.node.sayable));
    const isMet = ({ guards }: Demand): boolean => lacking(now, guards).length === 0;
    if (!rulings.some(({ allowed }) => allowed.some(isMet))) return true;
    const leadsThere = ({ match }: Demand): boolean => match.backend === now.backend;
    return (
      !rulings.some(({ takers }) => takers.some((it) => leadsThere(it) && isMet(it))) &&
      rulings.some(({ takers }) => takers.some(leadsThere))
    );
  }

  /**
   * A request must not fail while every version in effect gives it to one sound route with the same guards. If they also
   * give it to the same match, no other route may take it.
   */
  #isDisturbed({ probe, by }: Sighting, now: Sighting): boolean {
    // Until a change has ended, the version before it may still answer.
    const sameRoute = now.by?.uid === by?.uid;
    if (sameRoute && (now.backend || (now.by?.resourceVersion ?? 0) < (by?.resourceVersion ?? 0))) return false;
    const flavor = this.#pod.node.sayable;
    const readings = this.inEffect.for(probe).map(({ reading }) => reading);
    const demands = readings.map((reading) => {
      const { allowed, winners } = reading.on(probe, flavor);
      const clear = allowed.length === 1 && reading.troubling(probe, flavor).length === 0;
      return clear && winners[0]?.route.uid === by?.uid ? winners[0] : undefined;
    });
    const [first] = demands;
    if (!first || !demands.every((it) => it?.guards.join() === first.guards.join())) return false;
    const sameMatch = demands.every((it) => it && sameRequests(it.match, first.match));
    // A trial closes a guarded match that an edit adds, even within one that guards the same.
    return sameMatch || (!now.backend && !readings.some(({ inDoubt }) => inDoubt));
  }

  #settled(): void {
    const { node, ready } = this.#pod;
    const sightings = this.#sightings();
    const complete = sightings[0] !== undefined && isComplete(sightings[0]);
    this.#everComplete = complete || (this.#everComplete && node.stored.hash !== undefined);
    this.#checkBeyondRoutes(sightings);
    this.#unplanned = false;
    if (complete || node.stored.hash === undefined) this.#gateExcused = false;
    this.inEffect.settled(sightings, new Set(node.stored.config.routes.map((route) => this.#history.behind(route))));
    this.#served = new Map(sightings.filter(({ backend }) => ready && backend).map((it) => [it.probe, it]));
  }

  #checkBeyondRoutes([anchor]: readonly Sighting[]): void {
    const { node, ready } = this.#pod;
    const { config } = node.stored;
    const before = this.#globalGuard;
    const versions = config.plugins.map((plugin) => this.#history.behind(plugin));
    this.#globalGuard = versions.find((version) => version?.kind === 'KongClusterPlugin');
    if (!ready || !anchor) return;
    const readings = this.inEffect.for(anchor.probe).map(({ reading }) => reading);
    const caller = unguardedCaller(this.#history, config, readings);
    if (caller) this.#violate('P4', anchor, `and ${caller} has a key without the guard that it names`);
    // A broken global guard is asked of no request, but one that is in effect stays.
    if (
      before &&
      !this.#globalGuard &&
      !this.#unplanned &&
      readings.every(({ global }) => global?.uid === before.uid)
    ) {
      this.#violate('P4', anchor, 'as the node has lost the global guard, which was not deleted');
    }
  }

  #violate(promise: string, now: Sighting, why: string): void {
    if (this.#scene.violation) return;
    this.#scene.violate(
      promise,
      `${spell(this.#pod.node, now)}, ${why}`,
      accountOf(this.#history, this.#pod.node, now.probe, this.inEffect.for(now.probe)),
    );
  }
}

function isComplete({ by, backend }: Sighting): boolean {
  return by?.name === ANCHOR && backend !== undefined;
}
