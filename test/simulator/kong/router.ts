import type { Profile } from '../../../src/model/plan.ts';
import { emptyConfig, type Route } from '../../../src/sandbox/gateway/config/schemas.ts';
import type { RouteRequest } from '../../../src/model/router/match.ts';
import { buildRouter, type Router } from '../../../src/sandbox/gateway/router.ts';
import { PROBES, type Probe } from '../probes.ts';

const EMPTY = emptyConfig();
const MOST_REMEMBERED = 20_000;

const REQUESTS = PROBES.map(({ protocol, method, host, path, query }): RouteRequest => ({
  protocol,
  method,
  host,
  path,
  serverPort: protocol === 'https' ? 443 : 80,
  ...(protocol === 'https' && { sni: host }),
  query: new Map(query.map((name) => [name, ['1']])),
  headers: new Map(),
}));

/** The probes that a match takes when it is alone. Runs share it, as the same few matches recur. */
const taken = new Map<string, readonly Probe[]>();

/** A router that is edited one route at a time. The embedded gateway's does the matching, and gives ties to the higher id. */
export class LiveRouter {
  readonly #flavor: Profile['flavor'];
  readonly #routes = new Map<string, { readonly route: Route; readonly probes: readonly Probe[] }>();
  readonly #winners = new Map<Probe, string | undefined>();
  /** By the ids of their routes. */
  readonly #built = new Map<string, Router>();

  constructor(flavor: Profile['flavor']) {
    this.#flavor = flavor;
  }

  /** Returns the probes that the route took or takes. */
  set(id: string, route: Route | undefined): readonly Probe[] {
    const probes = route ? this.#takenBy(route) : [];
    const touched = [...new Set([...(this.#routes.get(id)?.probes ?? []), ...probes])];
    if (route) this.#routes.set(id, { route, probes });
    else this.#routes.delete(id);
    // Under `traditional`, a route can change the order of others on requests that it does not match.
    for (const probe of this.#flavor === 'traditional' ? PROBES : touched) this.#winners.delete(probe);
    this.#built.clear();
    return touched;
  }

  /** The id of the route that takes the request. */
  find(probe: Probe): string | undefined {
    if (!this.#winners.has(probe)) this.#winners.set(probe, this.#search(probe));
    return this.#winners.get(probe);
  }

  #search(probe: Probe): string | undefined {
    const all = [...this.#routes.values()];
    const takers = all.filter(({ probes }) => probes.includes(probe));
    if (takers.length <= 1) return takers[0]?.route.id;
    const routes = (this.#flavor === 'traditional' ? all : takers).map(({ route }) => route);
    const key = routes.map(({ id }) => id).join();
    const router = this.#built.get(key) ?? buildRouter({ ...EMPTY, routes }, this.#flavor);
    this.#built.set(key, router);
    return router(REQUESTS[probe.index] as RouteRequest)?.route.id;
  }

  #takenBy(route: Route): readonly Probe[] {
    const { expression, protocols, hosts, paths, methods, headers, snis } = route;
    const key = JSON.stringify([this.#flavor, expression, protocols, hosts, paths, methods, headers, snis]);
    const known = taken.get(key);
    if (known) return known;
    const router = buildRouter({ ...EMPTY, routes: [route] }, this.#flavor);
    const probes = PROBES.filter(({ index }) => router(REQUESTS[index] as RouteRequest));
    if (taken.size >= MOST_REMEMBERED) taken.clear();
    taken.set(key, probes);
    return probes;
  }
}
