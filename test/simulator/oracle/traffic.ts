import type { Load } from '../kong/node.ts';
import type { Worker } from '../kong/worker.ts';
import { GLOBAL_PLUGIN } from '../manifests.ts';
import type { Pod } from '../pod.ts';
import type { Scene } from '../scene.ts';
import { demandOf, guardsIn, rulesFor, type History, type Version } from './history.ts';
import { lacking, PROBES, sight, spell, type Sighting } from './sightings.ts';

/** The controller waits a second for a gate to shut, and the call that it gave up on may be older. */
export const GATE_TROUBLE_MS = 5000;

function isWhole({ route, by }: Sighting, all: readonly Sighting[]): boolean {
  return (
    by?.name !== route || all.every((other) => other.route !== route || !demandOf(by, other.path) || other.by === by)
  );
}

/** Asks every worker of one pod every request, whenever an answer could have changed: P1, P3 and P4. */
export class TrafficWatch {
  readonly #scene: Scene;
  readonly #history: History;
  readonly #pod: Pod;
  /** For each worker and probe: the last answer, and the last that reached a backend while the pod was Ready. */
  #memory = new Map<Worker, { last?: Sighting; served?: Sighting }[]>();
  /** The reload under way was not planned from what the node had. */
  #unplanned = false;
  /** The pod may be Ready though it is not complete. */
  #gateExcused = false;
  #handedOver = false;
  #everComplete = false;
  /** Who brought each route that came while Kong would not say what it refused. */
  readonly #broughtInDoubt = new Map<Version | undefined, string | undefined>();
  #globalGuard: Version | undefined;
  /** The routes that the node had loaded, and lost to a restart or an outsider. */
  readonly #wiped = new Set<Version | undefined>();

  constructor(scene: Scene, history: History, pod: Pod) {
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
  hasLost(name: string): boolean {
    const now = this.#history.of('HTTPRoute', name).at(-1);
    return [...this.#wiped].some((had) => had?.uid === now?.uid && had?.generation === now?.generation);
  }

  stored(replaced: Load, wasReloading: boolean): void {
    const { sender, config } = this.#pod.node.stored;
    for (const { tags } of this.#history.hasUnnamedFlaw && sender ? config.routes : []) {
      const version = this.#history.behind('HTTPRoute', tags);
      const isNew = !replaced.config.routes.some((old) => this.#history.behind('HTTPRoute', old.tags) === version);
      if (isNew && !this.#broughtInDoubt.has(version)) this.#broughtInDoubt.set(version, sender?.name);
    }
    if (!sender && !wasReloading) {
      for (const { tags } of replaced.config.routes) this.#wiped.add(this.#history.behind('HTTPRoute', tags));
    }
    this.#handedOver = sender?.name !== replaced.sender?.name;
    this.#unplanned ||= !sender || sender.expects !== replaced.hash || (this.#handedOver && wasReloading);
    this.#gateExcused ||= this.#unplanned || (replaced.hash === undefined && sender?.cutOff === true);
  }

  check(): void {
    const { node, ready } = this.#pod;
    let complete = true;
    for (const worker of node.workers) {
      const memory = this.#memory.get(worker) ?? [];
      this.#memory.set(worker, memory);
      const sightings = PROBES.map((probe) => sight(this.#history, node, worker, probe));
      sightings.forEach((now, i) => {
        const { last, served } = memory[i] ?? {};
        if (i === 0) complete &&= this.#checkComplete(now);
        if (ready && now.backend) this.#checkGuards(now, last);
        if (ready && served && !this.#unplanned) this.#checkStillServed(now, served);
        const kept = ready && !this.#unplanned && !this.#mayHaveGone(now, served) ? served : undefined;
        // What is served only in the middle of a reload is not live yet, and nor is an edit whose other rules are to come.
        const live = ready && now.backend && !this.#unplanned && !node.reloading && isWhole(now, sightings);
        memory[i] = { last: now, served: live ? now : kept };
      });
    }
    if (node.reloading) return;
    this.#everComplete ||= complete && node.running;
    this.#checkGlobalGuard();
    this.#unplanned = false;
    if (complete || node.stored.hash === undefined) this.#gateExcused = false;
  }

  #checkComplete(anchor: Sighting): boolean {
    const { mode, gated } = this.#scene.setup;
    const complete = anchor.by?.name === anchor.route && anchor.backend !== undefined;
    if (!complete && this.#pod.ready && (gated || mode === 'sidecar') && !this.#gateExcused) {
      this.#scene.violate('P1', `the pod is Ready, but ${spell(this.#pod.node, anchor)}`);
    }
    return complete;
  }

  /** While a guard is being added, a request that got through a moment ago may still do so. */
  #checkGuards(now: Sighting, last: Sighting | undefined): void {
    const { node } = this.#pod;
    const demand = demandOf(now.by, now.path);
    const missing = lacking(now, guardsIn(demand?.plugins ?? []));
    if (demand?.backend === now.backend && missing.length === 0) return;
    const wasOpen = last?.backend !== undefined && lacking(last, missing).length === missing.length;
    const asBefore = wasOpen && last.backend === now.backend;
    // Rules enter and leave a live router one by one, so a broader one may answer. That must open nothing that stays
    // guarded, though a replica that does not know the node's rules has no say in the order in which they leave.
    const stored = node.stored.config.routes.map(({ tags }) => this.#history.behind('HTTPRoute', tags));
    const opens = (version: Version | undefined): boolean =>
      version?.name === now.route &&
      lacking(now, guardsIn(demandOf(version, now.path)?.plugins ?? missing)).length === 0;
    const leaving = !stored.includes(now.by) && (this.#handedOver || stored.some(opens));
    const bySibling =
      (missing.length === 0 || wasOpen || leaving) &&
      rulesFor(now.by, now.path).some(
        ({ backend, plugins }) => backend === now.backend && lacking(now, guardsIn(plugins)).length === 0,
      );
    if (node.reloading ? asBefore || bySibling || this.#unplanned : bySibling && missing.length === 0) return;
    const asked = `${demand?.backend} through [${demand?.plugins.join(', ')}]`;
    this.#scene.violate('P4', `${spell(node, now)}, which asks for ${asked}`);
  }

  #checkStillServed(now: Sighting, served: Sighting): void {
    const { node } = this.#pod;
    const sameRoute = now.by?.name === served.by?.name;
    if (now.backend && (sameRoute || now.by?.name === now.route)) return;
    if (this.#mayHaveGone(now, served)) return;
    this.#scene.violate(now.backend ? 'P4' : 'P3', `${spell(node, now)}, where before ${spell(node, served)}`);
  }

  /** Whether there is a reason why a request that was served no longer is, or is left to the catch-all. */
  #mayHaveGone(now: Sighting, served: Sighting | undefined): boolean {
    if (!served?.by) return true;
    const { node } = this.#pod;
    const { sender } = node.stored;
    // A new leader hunts for a culprit from the last state that it saw accepted.
    if ((this.#broughtInDoubt.get(served.by) ?? sender?.name) !== sender?.name) return true;
    const since = served.by.name === now.route ? served.by.resourceVersion : 0;
    const behind = (sender?.seen.get('HTTPRoute') ?? 0) < since;
    const later = this.#history
      .of('HTTPRoute', now.route)
      .filter((version) => behind || version.resourceVersion >= since);
    if (now.by?.name !== now.route) {
      // A replica that does not know the node's matches cannot keep them apart while they change ids.
      const changingHands = this.#handedOver && node.reloading && later.length > 1;
      const unmatched =
        behind || changingHands || later.some((version) => !demandOf(version, now.path) || version.flaw === 'named');
      // A route that lacks something is left out until it has been served, which one node's late post does not make it.
      const waiting = !this.#history.everProgrammed(served.by) && later.some((one) => this.#history.everUnsound(one));
      return since > 0 && (unmatched || waiting) && (now.backend !== undefined || now.status === 404);
    }
    // A replica that does not know the node's matches keeps a route shut until its guards are loaded.
    const awaitsGuards = now.status === 503 && this.#handedOver;
    // Nor can it keep the upstream of a route that has gone, or load that of a new one ahead.
    const changed = since === 0 || later.length > 1;
    const awaitsUpstream = now.status === 500 && this.#handedOver && node.reloading && changed;
    return (
      awaitsGuards ||
      awaitsUpstream ||
      later.some((version) => version.flaw !== 'deleted' && this.#history.everUnsound(version))
    );
  }

  #checkGlobalGuard(): void {
    const { node, ready } = this.#pod;
    const { config, sender } = node.stored;
    const before = this.#globalGuard;
    const versions = config.plugins.map(({ tags }) => this.#history.behind('KongClusterPlugin', tags));
    this.#globalGuard = versions.find((version) => version !== undefined);
    if (!before || this.#globalGuard || !ready || this.#unplanned) return;
    const now = this.#history.of('KongClusterPlugin', GLOBAL_PLUGIN).at(-1);
    const known = (sender?.seen.get('KongClusterPlugin') ?? 0) >= before.resourceVersion;
    if (known && now?.uid === before.uid && now?.flaw !== 'deleted') {
      this.#scene.violate('P4', `${node.name} has lost the global guard, which was not deleted`);
    }
  }
}
