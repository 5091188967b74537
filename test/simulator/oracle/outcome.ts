import type { MemoryCluster } from '../../../src/sandbox/cluster/index.ts';
import { CATCH_ALL, CONSUMER, GLOBAL_PLUGIN, NAMESPACE, PLANTED_SECRET } from '../manifests.ts';
import type { Pod } from '../pod.ts';
import { demandOf, guardsIn, programmedIn, type History, type Version } from './history.ts';
import { wronglyClosed, wronglyRetained } from './retention.ts';
import { lacking, PROBES, sight, spell, type Sighting } from './sightings.ts';
import { shortfall } from './status.ts';

/** What becomes of a broken object that was served before. It is `unsure` where a restart may have lost that version. */
export type Fallback = keyof typeof RETENTION;

const RETENTION = { retain: wronglyClosed, exclude: wronglyRetained, unsure: () => undefined };

/** What must hold once the machinery works again and all has come to rest, whatever objects are still broken. */
export class Outcome {
  readonly #cluster: MemoryCluster;
  readonly #history: History;

  constructor(cluster: MemoryCluster, history: History) {
    this.#cluster = cluster;
    this.#history = history;
  }

  /** The first thing amiss with what a pod serves. */
  amissOn({ node, ready }: Pod, fallback: Fallback): string | undefined {
    if (!ready) return `${node.name} is not Ready`;
    for (const worker of node.workers) {
      for (const probe of PROBES) {
        const sighting = sight(this.#history, node, worker, probe);
        const why =
          this.#amissWithRoute(sighting) ??
          RETENTION[fallback](this.#history, sighting) ??
          this.#amissBeyondRoute(sighting);
        if (why) return `${spell(node, sighting)}, but ${why}`;
      }
    }
    const credential = this.#history.of('Secret', CONSUMER).at(-1);
    const keys = node.stored.config.keyauth_credentials.map(({ key }) => key).join();
    const valid = credential?.flaw ? '' : `${PLANTED_SECRET}-${credential?.edit}`;
    return keys === valid ? undefined : `${node.name} has the keys [${keys}] in place of [${valid}]`;
  }

  /** `pods` are those that the leader vouches for. */
  amissInStatus(pods: readonly Pod[], { pushesHeld }: { pushesHeld: boolean }): string | undefined {
    for (const route of this.#cluster.all('HTTPRoute')) {
      const { name, generation } = route.metadata;
      const now = this.#history.of('HTTPRoute', name).at(-1);
      const programmed = programmedIn(route) === generation;
      if (!programmed && !pushesHeld && now && this.#isSound(now)) return `the sound route ${name} is not Programmed`;
      const short = programmed && pods.map(({ node }) => shortfall(this.#history, node, name)).find(Boolean);
      if (short) return `${name} is Programmed, but ${short}`;
    }
    return undefined;
  }

  /** Whether an object is broken in a way that can leave a replica with nothing safe to push. */
  mayHoldPushes(names: readonly (readonly [string, string])[]): boolean {
    return names.some(([kind, name]) => {
      const flaw = this.#history.of(kind, name).at(-1)?.flaw;
      return flaw === 'unnamed' || (name === GLOBAL_PLUGIN && flaw !== undefined && flaw !== 'deleted');
    });
  }

  #isSound({ flaw, rules }: Version): boolean {
    return !flaw && this.#history.flawsOf(rules.flatMap(({ plugins }) => plugins)).length === 0;
  }

  /** The fallback table. */
  #amissWithRoute(sighting: Sighting): string | undefined {
    const { route, path, by, backend, status } = sighting;
    const now = this.#history.of('HTTPRoute', route).at(-1);
    const demand = demandOf(now, path);
    const own = by?.name === route;
    if (!now || now.flaw === 'deleted') return own ? 'the route is deleted' : undefined;
    if (this.#isSound(now)) {
      if (!demand) return own ? 'no rule matches that' : undefined;
      const asWritten = by === now && backend === demand.backend && lacking(sighting, demand.plugins).length === 0;
      return asWritten ? undefined : `edit ${now.edit} is sound`;
    }

    if (own && by.uid !== now.uid) return 'that route was deleted';
    if (own && backend) {
      const served = demandOf(by, path)?.plugins ?? [];
      if (this.#history.flawsOf(served).includes('deleted'))
        return 'a plugin or its Secret has been missing for too long';
      const sameMatch =
        demand && demand === demandOf(now, path) && this.#matchOf(by, path) === this.#matchOf(now, path);
      const missing = sameMatch ? lacking(sighting, guardsIn(demand.plugins)) : [];
      return missing.length > 0 ? `edit ${now.edit} asks for ${missing.join(', ')}` : undefined;
    }
    if (own) return status === 500 ? undefined : 'a closed route answers 500';
    // An earlier version may lack the match, and one that Kong named has to go.
    const versions = this.#history.of('HTTPRoute', route).filter(({ uid }) => uid === now.uid);
    const mayLack = now.flaw === 'named' || versions.some((version) => !demandOf(version, path));
    return mayLack ? undefined : 'a broken route is closed or retained';
  }

  #matchOf(version: Version, path: string): string | undefined {
    return version.rules.find((rule) => rule === demandOf(version, path))?.path;
  }

  #amissBeyondRoute(sighting: Sighting): string | undefined {
    const { backend, addresses, by } = sighting;
    if (!backend) return by?.name === CATCH_ALL ? 'the catch-all is sound' : undefined;
    const slice = this.#cluster.read('EndpointSlice', NAMESPACE, backend);
    const today = (slice?.['endpoints'] as { addresses: string[] }[] | undefined)?.flatMap((one) => one.addresses);
    if (addresses.join() !== today?.join()) return `its endpoints are ${today?.join()}, not ${addresses.join()}`;
    const global = this.#history.of('KongClusterPlugin', GLOBAL_PLUGIN).at(-1);
    const applied = lacking(sighting, [GLOBAL_PLUGIN]).length === 0;
    if (global && !global.flaw && !applied) return 'the global guard is sound';
    return global?.flaw === 'deleted' && applied ? 'the global guard is deleted' : undefined;
  }
}
