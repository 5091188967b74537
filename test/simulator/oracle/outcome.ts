import type { ModelNode } from '../kong/node.ts';
import type { Worker } from '../kong/worker.ts';
import { BACKENDS, CERTIFICATE, CONSUMERS, GLOBAL_PLUGIN, NAMESPACE } from '../manifests.ts';
import type { Pod } from '../pod.ts';
import type { Scene } from '../scene.ts';
import { amissWithKeys, amissWithLimit, callersIn, unguardedCaller } from './callers.ts';
import { keyOf, lineage, programmedIn, type History, type Version } from './history.ts';
import { beats, canSay, sameRequests } from './matches.ts';
import { guardsIn, type Reading } from './reading.ts';
import { wronglyClosed, wronglyRetained } from './retention.ts';
import { answering, lacking, sight, spell, type Sighting } from './sightings.ts';
import { shortfall } from './status.ts';
import { amissWithStrangers } from './strangers.ts';

/** What becomes of a broken object that was served before. It is `unsure` where a restart may have lost that version. */
export type Fallback = keyof typeof RETENTION;

const RETENTION = { retain: wronglyClosed, exclude: wronglyRetained, unsure: () => undefined };
const OWN_LIMITS = Object.values(CONSUMERS);

/** What must hold once the machinery works again and all has come to rest, whatever objects are still broken. */
export class Outcome {
  readonly #scene: Scene;
  readonly #history: History;
  readonly #present: Reading;

  constructor(scene: Scene, history: History, present: Reading) {
    this.#scene = scene;
    this.#history = history;
    this.#present = present;
  }

  /** The first thing amiss with what a pod serves. At rest its workers are alike. */
  amissOn({ node, ready }: Pod, fallback: Fallback): string | undefined {
    const [worker] = node.workers;
    if (!ready || !worker || node.reloading) return `${node.name} is not Ready, or reloads`;
    for (const probe of this.#scene.probes) {
      const sighting = sight(this.#history, node, worker, probe);
      const troubled = this.#present.troubling(probe, node.sayable).length > 0;
      const why =
        (troubled ? this.#amissInFallback(node, sighting) : this.#unlikeWritten(node, worker, sighting)) ??
        RETENTION[fallback](this.#history, this.#present, sighting) ??
        this.#amissBeyondRoute(sighting) ??
        amissWithStrangers(node, worker, sighting, this.#present);
      if (why) return `${spell(node, sighting)}, but ${why}`;
    }
    const unguarded = unguardedCaller(this.#history, node.stored.config, [this.#present]);
    if (unguarded) return `on ${node.name}, ${unguarded} has a key without the guard that it names`;
    const why = amissWithKeys(this.#present, node.stored.config) ?? this.#amissWithCertificate(node);
    return why && `on ${node.name}, ${why}`;
  }

  /** For a pod that edits do not reach. */
  amissInEndpoints({ node }: Pod): string | undefined {
    const sightings = node.workers.flatMap((worker) =>
      this.#scene.probes.map((probe) => sight(this.#history, node, worker, probe)),
    );
    const stale = sightings.find((sighting) => this.#staleEndpoints(sighting));
    return stale && `${spell(node, stale)}, but ${this.#staleEndpoints(stale)}`;
  }

  /** `pods` gives those on which the leader vouches for a route, and `flavors` are those of its fleet. */
  amissInStatus(
    pods: (route: Version) => readonly Pod[],
    flavors: readonly string[],
    pushesHeld: boolean,
  ): string | undefined {
    for (const route of this.#scene.cluster.all('HTTPRoute')) {
      const { namespace, name, generation } = route.metadata;
      const now = this.#present.get(keyOf('HTTPRoute', namespace, name));
      if (!now) continue;
      const programmed = programmedIn(route) === generation;
      const sound = flavors.every((flavor) => this.#present.isSound(now, flavor));
      if (!programmed && !pushesHeld && sound) return `the sound ${now.key} is not Programmed`;
      const shortOn = ({ node }: Pod): string | undefined =>
        shortfall(this.#history, this.#present, node, now, this.#scene.probes);
      const short = programmed && pods(now).map(shortOn).find(Boolean);
      if (short) return `${now.key} is Programmed, but ${short}`;
    }
    return undefined;
  }

  /** For a request that no broken route comes near. */
  #unlikeWritten(node: ModelNode, worker: Worker, sighting: Sighting): string | undefined {
    const { probe, by, backend } = sighting;
    const { winners } = this.#present.on(probe, node.sayable);
    if (winners.length === 0) return by && 'no rule matches that';
    const demand = winners.find(({ route, match, plugins }) => {
      const forEveryone = plugins.filter((name) => !OWN_LIMITS.includes(name));
      const others = lacking({ ...sighting, plugins: [...plugins, GLOBAL_PLUGIN] }, sighting.plugins);
      return route === by && match.backend === backend && lacking(sighting, forEveryone).length + others.length === 0;
    });
    if (!demand)
      return `it belongs to ${winners.map(({ route }) => `${route.key}@${route.edit}`).join(' or ')}, as written`;
    return [{ id: undefined, name: undefined }, ...callersIn(node.stored.config)]
      .map(({ id, name }) => amissWithLimit(demand, name, sight(this.#history, node, worker, probe, id)))
      .find(Boolean);
  }

  /** The fallback table. */
  #amissInFallback({ sayable: flavor }: ModelNode, sighting: Sighting): string | undefined {
    const { probe, by, backend, status } = sighting;
    const present = this.#present;
    const now = by && present.get(by.key);
    if (by && (now?.flaw === 'deleted' || by.uid !== now?.uid)) return 'that route was deleted';
    const rules = answering(this.#history, sighting);

    // An earlier version may lack the match, and an open one that Kong names or cannot say has to go.
    const lost = present.on(probe, flavor).takers.find((demand) => {
      const { route, match, guards } = demand;
      if (route !== present.get(route.key) || route.key === by?.key) return false;
      const versions = lineage(route).filter(({ uid }) => uid === route.uid);
      const alwaysHad =
        canSay(flavor, match) && versions.every(({ matches }) => matches.some((it) => sameRequests(it, match)));
      const mayGo =
        guards.every((name) => name === GLOBAL_PLUGIN) &&
        versions.some(
          ({ flaw, matches }) => flaw === 'named' || (flaw && matches.some(({ methods }) => methods?.length === 2)),
        );
      const outranks = !by || rules.every((rule) => beats(demand, rule));
      return outranks && (present.isSound(route, flavor) || (alwaysHad && !mayGo));
    });
    if (lost) return `${lost.route.key} comes first, and is sound, closed or retained`;
    if (!by || !now) return undefined;
    if (present.isSound(now, flavor)) return by === now && backend ? undefined : `edit ${now.edit} is sound`;
    if (!backend) return status === 500 ? undefined : 'a closed route answers 500';

    const served = rules.map(({ match }) => match).filter((match) => match.backend === backend);
    const lacksPart = served.every((match) =>
      present.partsOf(present.demandOf(by, match).plugins).some(({ flaw }) => flaw === 'deleted'),
    );
    if (lacksPart) return 'a plugin or its Secret has been missing for too long';
    const missing = served.map((old) => {
      const match = now.matches.find((it) => sameRequests(it, old));
      return lacking(sighting, guardsIn(match?.plugins ?? []));
    });
    return missing.every(({ length }) => length > 0)
      ? `edit ${now.edit} asks for ${missing[0]?.join(', ')}`
      : undefined;
  }

  #staleEndpoints({ backend, addresses }: Sighting): string | undefined {
    if (!backend) return undefined;
    const slice = this.#scene.cluster.read('EndpointSlice', BACKENDS[backend] ?? '', backend);
    const today = (slice?.['endpoints'] as { addresses: string[] }[] | undefined)?.flatMap((one) => one.addresses);
    return addresses.join() === today?.join()
      ? undefined
      : `its endpoints are ${today?.join()}, not ${addresses.join()}`;
  }

  #amissBeyondRoute(sighting: Sighting): string | undefined {
    const { backend, plugins } = sighting;
    const stale = this.#staleEndpoints(sighting);
    if (!backend || stale) return stale;
    const { global } = this.#present;
    const applied = plugins.includes(GLOBAL_PLUGIN);
    if (global && !global.flaw && !applied) return 'the global guard is sound';
    return !global && applied ? 'the global guard is deleted' : undefined;
  }

  #amissWithCertificate({ stored: { config } }: ModelNode): string | undefined {
    const now = this.#present.get(keyOf('Secret', NAMESPACE, CERTIFICATE));
    const shown = config.snis.map(({ certificate }) => config.certificates.find(({ id }) => id === certificate.id));
    const current =
      shown.length > 0 && shown.every((certificate) => certificate && this.#history.behind(certificate) === now);
    return !now || current ? undefined : `the certificate is not that of edit ${now.edit}`;
  }
}
