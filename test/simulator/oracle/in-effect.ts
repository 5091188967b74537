import type { Load, ModelNode } from '../kong/node.ts';
import { PROBES, type Probe } from '../probes.ts';
import type { Version } from './history.ts';
import type { Demand } from './reading.ts';
import type { Sighting } from './sightings.ts';
import type { View, Views } from './views.ts';

/** A node finishes one plan and then follows the next, and with four levels of paths each may take six pushes, and two more for twins. */
const MOST_PUSHES_BEHIND = 16;

function isExactly({ route, match, guards }: Demand, { by, backend, plugins }: Sighting): boolean {
  return route === by && match.backend === backend && guards.every((name) => plugins.includes(name));
}

/**
 * Which views may still be in effect on one node, for each request. An earlier one stops counting once the node has
 * answered by a later one, or has had enough pushes to do so, or has come to rest. A broken object, a search for a
 * culprit and a pause each put that off, for as long as they last.
 */
export class InEffect {
  /** For each probe, the earliest moment that counts. */
  floors: readonly number[];
  readonly #views: Views;
  readonly #node: ModelNode;
  #ceiling = 0;
  /** The moments at which one replica sent the latest loads, since one landed out of order. */
  #pushes: number[] = [];
  #cache: (View[] | undefined)[] = [];

  /** A new node may be given anything that another has. */
  constructor(views: Views, node: ModelNode, others: readonly InEffect[]) {
    this.#views = views;
    this.#node = node;
    this.floors = PROBES.map(({ index }) =>
      others.length > 0 ? Math.min(...others.map(({ floors }) => floors[index] ?? 0)) : 0,
    );
  }

  for(probe: Probe): View[] {
    return (this.#cache[probe.index] ??= this.#views.between(this.floors[probe.index] ?? 0, this.#ceiling));
  }

  /** A post that lands late, or an outsider's copy of an old one, brings back what counted when it was sent. */
  stored({ basis, sender }: Load, replaced: Load): void {
    if (!basis) return;
    this.#ceiling = Math.max(this.#ceiling, basis.moment);
    const follows = sender?.name === replaced.sender?.name && basis.moment >= (this.#pushes.at(-1) ?? 0);
    this.#pushes = follows ? [...this.#pushes, basis.moment] : [basis.moment];
    this.#move((floor, { index }) => Math.min(floor, basis.floors[index] ?? 0));
  }

  /** Takes in the answers of a node that has finished reloading, and the routes that it has `loaded`. */
  settled(sightings: readonly Sighting[], loaded: ReadonlySet<Version | undefined>): void {
    if (this.#views.paused()) return void (this.#pushes = []);
    const overdue = this.#pushes.at(-MOST_PUSHES_BEHIND) ?? 0;
    this.#move((floor, probe) => {
      const views = this.for(probe);
      const sighting = sightings.find((it) => it.probe === probe);
      // A new leader's search starts from the last state that it saw accepted.
      if (!sighting || views.some(({ reading }) => reading.inDoubt)) return floor;
      const shown = views.find(({ reading }) =>
        reading.on(probe, this.#node.sayable).winners.some((it) => isExactly(it, sighting)),
      );
      // A step may answer as a later view does by chance, while a route of an earlier one is still on its way in.
      const routesIn = (view?: View): Version[] =>
        view?.reading.on(probe, this.#node.sayable).takers.map(({ route }) => route) ?? [];
      const known = new Set([...routesIn(views[0]), ...routesIn(shown)]);
      const arriving = views.find((view) => routesIn(view).some((route) => loaded.has(route) && !known.has(route)));
      const reached = Math.min(shown?.from ?? 0, arriving?.from ?? Infinity);
      const excused = overdue > floor && views.some((view) => view.until >= overdue && this.#isHeld(view, probe));
      return Math.max(floor, reached, excused ? 0 : overdue);
    });
  }

  /** All faults are over, and every replica has seen the manifests as they are. */
  rested(): void {
    const { moment, present: reading } = this.#views;
    this.#ceiling = moment;
    this.#move((floor, probe) => (this.#isHeld({ reading }, probe) ? floor : moment));
  }

  #isHeld({ reading }: Pick<View, 'reading'>, probe: Probe): boolean {
    return reading.mayHoldPushes || reading.troubling(probe, this.#node.sayable).length > 0;
  }

  #move(to: (floor: number, probe: Probe) => number): void {
    this.floors = PROBES.map((probe) => to(this.floors[probe.index] ?? 0, probe));
    this.#cache = [];
  }
}
