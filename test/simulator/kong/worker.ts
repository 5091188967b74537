import { dequal } from 'dequal/lite';
import type { Profile } from '../../../src/model/plan.ts';
import { emptyConfig } from '../../../src/sandbox/gateway/config/schemas.ts';
import type { Config, Plugin, Route, Service } from '../../../src/sandbox/gateway/config/schemas.ts';
import type { Probe } from '../probes.ts';
import { LiveRouter } from './router.ts';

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

/** Changes one route of the live router, and says which requests may now have another answer. */
export type Edit = () => readonly Probe[];

/** Routes of a disabled service are left out, though their plugins load. */
function entriesOf({ routes, services }: Config): Map<string, Entry> {
  const entries = routes.map((route) => ({ route, service: services.find(({ id }) => id === route.service?.id) }));
  return new Map(entries.filter(({ service }) => service?.enabled !== false).map((entry) => [entry.route.id, entry]));
}

/** Of the plugins of one type, Kong runs the one with the highest. */
function narrowness({ consumer, route, service }: Plugin): number {
  const scopes = [consumer, route, service].map((scope) => Number(scope !== undefined));
  return scopes.reduce((sum, one) => sum + one) * 8 + parseInt(scopes.join(''), 2);
}

/** One nginx worker, whose router need not be of the same configuration as its plugins and upstreams. */
export class Worker {
  /** Where its plugins, consumers and upstreams are from. */
  loaded = NO_CONFIG;
  readonly #router: LiveRouter;
  readonly #entries = new Map<string, Entry>();

  constructor(flavor: Profile['flavor']) {
    this.#router = new LiveRouter(flavor);
  }

  /** The edits that bring the live router to `config`. */
  editsTowards(config: Config): { readonly puts: Edit[]; readonly removals: Edit[] } {
    const wanted = entriesOf(config);
    const changed = [...wanted].filter(([id, entry]) => !dequal(entry, this.#entries.get(id)));
    const removed = [...this.#entries.keys()].filter((id) => !wanted.has(id));
    return {
      puts: changed.map(([id, entry]) => () => {
        this.#entries.set(id, entry);
        return this.#router.set(id, entry.route);
      }),
      removals: removed.map((id) => () => {
        this.#entries.delete(id);
        return this.#router.set(id, undefined);
      }),
    };
  }

  /** Takes a delta, all at once. */
  switchTo(config: Config): void {
    const { puts, removals } = this.editsTowards(config);
    for (const edit of [...puts, ...removals]) edit();
    this.loaded = config;
  }

  /** An upstream goes as soon as `stored` lacks it, but comes only at the end of the reload. */
  answer(probe: Probe, stored: Config, consumer?: string): Answer {
    const { route, service } = this.#entries.get(this.#router.find(probe) ?? '') ?? {};
    if (!route) return { status: 404, plugins: [], targets: [] };

    const applies = (scope: { id: string } | undefined, id: string | undefined): boolean => !scope || scope.id === id;
    const inScope = this.loaded.plugins.filter(
      (plugin) =>
        applies(plugin.route, route.id) &&
        applies(plugin.service, service?.id) &&
        applies(plugin.consumer, consumer) &&
        plugin.enabled &&
        plugin.protocols.includes(probe.protocol),
    );
    const plugins = inScope.filter(
      (one) =>
        !inScope.some((other) => other !== one && other.name === one.name && narrowness(other) > narrowness(one)),
    );
    const failure = (status: number): Answer => ({ status, route, plugins, targets: [] });
    const termination = plugins.find(({ name }) => name === 'request-termination');
    if (termination) return failure(Number(termination.config['status_code']));
    if (!service) return failure(503);
    const { upstreams, targets: all } = this.loaded;
    const upstream = upstreams.find(({ name }) => name === service.host);
    if (!upstream || !stored.upstreams.some(({ name }) => name === service.host)) return failure(500);
    const targets = all.filter((target) => target.upstream.id === upstream.id && target.weight > 0);
    return targets.length > 0 ? { ...failure(200), targets: targets.map(({ target }) => target) } : failure(503);
  }
}
