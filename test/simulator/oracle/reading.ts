import { BACKENDS, GLOBAL_PLUGIN, NAMESPACE, PLUGINS } from '../manifests.ts';
import type { Probe } from '../probes.ts';
import { keyOf, lineage, type History, type Version } from './history.ts';
import { beats, canSay, compareMatches, reaches, takes, type Match } from './matches.ts';

/** What one match asks of a request. */
export interface Demand {
  readonly route: Version;
  readonly match: Match;
  /** By name: the route's, the rule's, the Service's and the global one. */
  readonly plugins: readonly string[];
  readonly guards: readonly string[];
}

/** What one version of the manifests says of one request. */
export interface Ruling {
  /** Every match that takes it. */
  readonly takers: readonly Demand[];
  /** Those that no other beats. None means 404. */
  readonly winners: readonly Demand[];
  /** Those of them, and the matches that may answer in their place because a route is broken. */
  readonly allowed: readonly Demand[];
}

const GLOBAL_KEY = keyOf('KongClusterPlugin', '', GLOBAL_PLUGIN);

export const guardsIn = (plugins: readonly string[]): string[] => plugins.filter((name) => PLUGINS[name]?.guard);
export const reachesAny = ({ matches }: Version, probe: Probe): boolean => matches.some((it) => reaches(it, probe));
const unbeaten = (all: readonly Demand[]): Demand[] => all.filter((one) => !all.some((other) => beats(other, one)));

/** One version of the manifests: of each kind, what was written up to some moment. */
export class Reading {
  /** Not the deleted ones. */
  readonly routes: readonly Version[];
  readonly global: Version | undefined;
  /** Kong refuses something and will not say what, so any edit may wait for its trial. */
  readonly inDoubt: boolean;
  /** Kong refuses something, whether or not it says what. */
  readonly hasRefused: boolean;
  readonly #history: History;
  readonly #objects: ReadonlyMap<string, Version>;
  readonly #rulings = new Map<string, Ruling>();

  constructor(history: History, versions: readonly Version[]) {
    this.#history = history;
    this.#objects = new Map(versions.map((version) => [version.key, version]));
    const objects = [...this.#objects.values()];
    this.routes = objects.filter(({ matches }) => matches.length > 0);
    this.global = objects.find(({ key, flaw }) => key === GLOBAL_KEY && flaw !== 'deleted');
    this.inDoubt = objects.some(({ flaw }) => flaw === 'unnamed');
    this.hasRefused = this.inDoubt || objects.some(({ flaw }) => flaw === 'named');
  }

  /** Whether something is broken in a way that can leave a replica with nothing safe to push. */
  get mayHoldPushes(): boolean {
    return this.inDoubt || this.global?.flaw !== undefined;
  }

  get(key: string): Version | undefined {
    return this.#objects.get(key);
  }

  demandOf(route: Version, match: Match): Demand {
    const ofService = this.get(keyOf('Service', BACKENDS[match.backend], match.backend))?.plugins ?? [];
    const plugins = [...match.plugins, ...ofService, ...(this.global && !this.global.flaw ? [GLOBAL_PLUGIN] : [])];
    return { route, match, plugins, guards: guardsIn(plugins) };
  }

  /** The versions of these plugins and of their Secrets. */
  partsOf(plugins: readonly string[]): Version[] {
    return plugins.flatMap((name) => {
      const namespace = PLUGINS[name]?.namespace ?? NAMESPACE;
      return ['KongPlugin', 'Secret'].flatMap((kind) => this.get(keyOf(kind, namespace, name)) ?? []);
    });
  }

  neededBy(route: Version): Version[] {
    return this.partsOf([...new Set(route.matches.flatMap((match) => this.demandOf(route, match).plugins))]);
  }

  /** A Secret is fetched after its watch has told of it, and so may be newer than this reading. */
  isBroken(part: Version): boolean {
    const known = part.kind === 'Secret' ? lineage(this.#history.latest(part.key)) : [part];
    return known.some(({ flaw, resourceVersion }) => flaw && resourceVersion >= part.resourceVersion);
  }

  /** Whether a node of this flavor can serve the route as written. */
  isSound(route: Version, flavor: string): boolean {
    if (route.flaw || !route.matches.every((match) => canSay(flavor, match))) return false;
    return !this.neededBy(route).some((part) => this.isBroken(part));
  }

  /** The routes that cannot be served as written, and of which some version comes near the request. */
  troubling(probe: Probe, flavor: string): Version[] {
    return this.routes.filter((it) => lineage(it).some((one) => reachesAny(one, probe)) && !this.isSound(it, flavor));
  }

  on(probe: Probe, flavor: string): Ruling {
    const key = `${probe.index} ${flavor}`;
    const ruling = this.#rulings.get(key) ?? this.#rule(probe, flavor);
    this.#rulings.set(key, ruling);
    return ruling;
  }

  #taking(route: Version, probe: Probe): Demand[] {
    return route.matches.filter((match) => takes(match, probe)).map((match) => this.demandOf(route, match));
  }

  #rule(probe: Probe, flavor: string): Ruling {
    const takers = this.routes.flatMap((route) => this.#taking(route, probe));
    const winners = unbeaten(takers);
    const heldBack = this.inDoubt ? this.routes : this.troubling(probe, flavor);
    // A match of a broken route may be left out, unless it has a guard of its own.
    const kept = takers.filter(
      (it) => !heldBack.includes(it.route) || it.guards.some((name) => name !== GLOBAL_PLUGIN),
    );
    const inPlace = takers.filter((one) => !kept.some((other) => beats(other, one)));
    // A retained version keeps the requests that it wins. It gains none because a guarded match is held back.
    const retained = heldBack
      .flatMap(({ previous }) => lineage(previous).filter(({ flaw }) => !flaw))
      .flatMap((earlier) => this.#taking(earlier, probe))
      .filter((old) =>
        kept.every((it) => (it.route.key === old.route.key ? compareMatches(old, it) >= 0 : !beats(it, old))),
      );
    // Where the broken version has the same match, the earlier one may keep its backend, but not its guards.
    const outranksOwn = (old: Demand): boolean =>
      kept.every((it) => it.route.key !== old.route.key || compareMatches(old, it) > 0);
    return { takers: [...takers, ...retained], winners, allowed: [...inPlace, ...retained.filter(outranksOwn)] };
  }
}
