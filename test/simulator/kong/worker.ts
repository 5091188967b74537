import { dequal } from 'dequal/lite';
import type { Profile } from '../../../src/model/plan.ts';
import {
  emptyConfig,
  type Config,
  type Plugin,
  type Route,
  type Service,
} from '../../../src/sandbox/gateway/config/schemas.ts';
import { buildRouter, type Router } from '../../../src/sandbox/gateway/router/router.ts';

export const NO_CONFIG = emptyConfig();

/** What a request would come to. */
export interface Answer {
  /** 200 when it gets to a target, had it passed the plugins. */
  readonly status: number;
  readonly route?: Route;
  readonly plugins: readonly Plugin[];
  readonly targets: readonly string[];
}

/** A router holds each route together with its service as it was then. */
interface Entry {
  readonly route: Route;
  readonly service: Service | undefined;
}

const NO_FIELDS = new Map<string, string[]>();

function entriesOf({ routes, services }: Config): Map<string, Entry> {
  const entries = routes.map((route) => ({ route, service: services.find(({ id }) => id === route.service?.id) }));
  return new Map(entries.filter(({ service }) => service?.enabled !== false).map((entry) => [entry.route.id, entry]));
}

/** One nginx worker, whose router, plugins and upstreams need not be of the same configuration. */
export class Worker {
  /** Where its plugins and upstreams are from. */
  loaded = NO_CONFIG;
  readonly #flavor: Profile['flavor'];
  #entries = new Map<string, Entry>();
  #router: Router | undefined;

  constructor(flavor: Profile['flavor']) {
    this.#flavor = flavor;
  }

  /** The edits that bring the live router to `config`, one route each, with removals last. */
  editsTowards(config: Config): (() => void)[] {
    const wanted = entriesOf(config);
    const changed = [...wanted.keys()].sort().filter((id) => !dequal(wanted.get(id), this.#entries.get(id)));
    const removed = [...this.#entries.keys()].filter((id) => !wanted.has(id));
    return [...changed, ...removed].map((id) => () => {
      const entry = wanted.get(id);
      if (entry) this.#entries.set(id, entry);
      else this.#entries.delete(id);
      this.#router = undefined;
    });
  }

  /** An upstream goes as soon as `stored` lacks it, but comes only with the rest of the reload. */
  answer(host: string, path: string, stored: Config): Answer {
    const routes = (): Route[] => [...this.#entries.values()].map((entry) => entry.route);
    this.#router ??= buildRouter({ ...NO_CONFIG, routes: routes() }, this.#flavor);
    const request = { host, path, method: 'GET', serverPort: 80, query: NO_FIELDS, headers: NO_FIELDS };
    const { route, service } = this.#entries.get(this.#router({ ...request, protocol: 'http' })?.route.id ?? '') ?? {};
    if (!route) return { status: 404, plugins: [], targets: [] };

    const applies = (scope: { id: string } | undefined, id: string | undefined): boolean => !scope || scope.id === id;
    const plugins = this.loaded.plugins.filter(
      (plugin) => plugin.enabled && applies(plugin.route, route.id) && applies(plugin.service, service?.id),
    );
    const failure = (status: number): Answer => ({ status, route, plugins, targets: [] });
    const termination = plugins.find(({ name }) => name === 'request-termination');
    if (termination) return failure(Number(termination.config['status_code']));
    if (!service) return failure(503);
    const upstream = this.loaded.upstreams.find(({ name }) => name === service.host);
    if (!upstream || !stored.upstreams.some(({ name }) => name === service.host)) return failure(500);
    const targets = this.loaded.targets.filter((target) => target.upstream.id === upstream.id && target.weight > 0);
    return targets.length > 0 ? { ...failure(200), targets: targets.map(({ target }) => target) } : failure(503);
  }
}
