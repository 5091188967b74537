import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import { BUILDING_BLOCKS } from '../../model/plan.ts';
import type { Profile } from '../../model/plan.ts';
import type { Prefix } from '../../model/route-match.ts';
import type { Fleet } from '../fleet.ts';
import { concerns } from '../fleets/dedicated.ts';
import { Preview } from '../preview.ts';
import type { Versions } from '../preview.ts';
import { isRoute, pluginsNamedBy, reachOfRoute } from './reach.ts';

const ROUTES_IN_A_SLICE = 100;
/** Until a node has described itself. */
const ANY_PROFILE: Profile = { id: 'any', flavor: 'expressions', lua: true, plugins: BUILDING_BLOCKS };

/** A preview of one fleet that has only some of its routes and consumers, which are what takes time to compile. */
export class Excerpt {
  readonly preview: Preview;
  readonly #fleet: Fleet;
  readonly #plugins: ReadonlySet<string>;
  readonly #includes: (reach: readonly Prefix[]) => boolean;

  /** It has the routes whose reach it `includes`, and the consumers that name one of the `plugins`. */
  constructor(fleet: Fleet, includes: (reach: readonly Prefix[]) => boolean, plugins: readonly string[] = []) {
    this.#plugins = new Set(plugins);
    this.#fleet = fleet;
    this.#includes = includes;
    this.preview = new Preview(fleet.settings);
    this.preview.setProfile(fleet.compiler.fleetFact('profiles')[0] ?? ANY_PROFILE);
  }

  /** The versions as this preview takes them: one that it has no use for is left out. */
  select(versions: Iterable<readonly [ObjectKey, ClusterObject | undefined]>): Versions {
    return new Map([...versions].map(([key, object]) => [key, object && this.#takes(object) ? object : undefined]));
  }

  /** The updates that load these objects, each a small piece of work. Routes come last, or they would be redone. */
  slicesOf(objects: readonly ClusterObject[]): Versions[] {
    const taken = objects.filter((object) => this.#takes(object));
    const routes = taken.filter(isRoute);
    const slices = Array.from({ length: Math.ceil(routes.length / ROUTES_IN_A_SLICE) }, (_, place) =>
      routes.slice(place * ROUTES_IN_A_SLICE, (place + 1) * ROUTES_IN_A_SLICE),
    );
    return [taken.filter((object) => !isRoute(object)), ...slices].map(
      (slice) => new Map(slice.map((object) => [keyOf(object), object])),
    );
  }

  #takes(object: ClusterObject): boolean {
    const { dedicated } = this.#fleet.settings;
    if (object.kind === 'EndpointSlice') return false;
    if (object.kind === 'KongConsumer') return pluginsNamedBy(object).some((name) => this.#plugins.has(name));
    return (!dedicated || concerns(dedicated, object)) && (!isRoute(object) || this.#includes(reachOfRoute(object)));
  }
}
