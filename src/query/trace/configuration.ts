import { groupBy } from '../../model/group.ts';
import { memoised } from '../../model/memoised.ts';
import { upstreamKey } from '../../model/plan.ts';
import type { Entity, EntityBody, Fragment, Plan, Section } from '../../model/plan.ts';
import { routerOf } from '../../model/router/index.ts';
import type { PathMatch, Route, Router } from '../../model/router/match.ts';
import { lookUp } from '../../model/table.ts';
import { broaderHosts } from '../../translate/hostnames.ts';
import { literalPrefix, wildcardKey } from '../../translate/kong/index.ts';
import { isStream, type Request } from './request.ts';

export interface KongRoute extends Entity {
  readonly body: EntityBody & Route;
}

/** What a Kong route does with the requests that it takes. */
export interface Parts {
  readonly route: KongRoute;
  readonly service?: Entity;
  readonly upstream?: Entity;
  readonly targets?: Fragment;
  /** Those on the route, then on its service, then the global ones. */
  readonly plugins: readonly Entity[];
}

const isIngress = ({ owner }: KongRoute): boolean => owner.startsWith('Ingress/');

function wildcardEndOf({ body: { hosts: [host = ''] = [] } }: KongRoute): 'start' | 'end' | undefined {
  return host.startsWith('*') ? 'start' : host.endsWith('*') ? 'end' : undefined;
}

/** A plan, indexed for following requests through it. */
export class Configuration {
  readonly plan: Plan;
  readonly #sections: ReadonlyMap<Section, readonly Entity[]>;
  readonly #plugins: ReadonlyMap<unknown, readonly Entity[]>;
  readonly #byId = new Map<Section, ReadonlyMap<unknown, Entity>>();
  readonly #routers = new Map<string, Router<KongRoute['body']>>();
  readonly #wildcardOrders = new Map<string, KongRoute[]>();
  #serverNames: ReadonlyMap<unknown, unknown> | undefined;

  constructor(plan: Plan) {
    const entities: Entity[] = [];
    for (const fragment of plan.config.flat()) for (const entity of fragment.entities) entities.push(entity);
    this.plan = plan;
    this.#sections = groupBy(entities, ({ section }) => section);
    this.#plugins = groupBy(
      this.all('plugins').filter(({ body }) => body['enabled'] !== false),
      ({ body }) => body['route'] ?? body['service'] ?? (body['consumer'] && 'consumers'),
    );
  }

  all(section: Section): readonly Entity[] {
    return this.#sections.get(section) ?? [];
  }

  get routes(): readonly KongRoute[] {
    return this.all('routes') as readonly KongRoute[];
  }

  /** Those that follow a consumer to every route. */
  get consumerPlugins(): readonly Entity[] {
    return this.#plugins.get('consumers') ?? [];
  }

  find(section: Section, id: unknown): Entity | undefined {
    const byId = this.#byId.get(section) ?? new Map(this.all(section).map((entity) => [entity.body.id, entity]));
    this.#byId.set(section, byId);
    return byId.get(id);
  }

  readonly partsOf = memoised((route: KongRoute): Parts => {
    const service = this.find('services', route.body['service']);
    const key = upstreamKey(service?.body['host']);
    const scopes = [route.body.id, ...(service ? [service.body.id] : []), undefined];
    return {
      route,
      service,
      upstream: lookUp(this.plan.config, key)?.entities[0],
      targets: lookUp(this.plan.targets, key),
      plugins: scopes.flatMap((scope) => this.#plugins.get(scope) ?? []),
    };
  });

  /** The routes that match nothing, and yet decide which wildcard `traditional` tries first. */
  #wildcardOrder(host: string): KongRoute[] {
    if (this.plan.profile.flavor !== 'traditional') return [];
    const routes =
      this.#wildcardOrders.get(host) ??
      broaderHosts(host.toLowerCase(), '').flatMap(
        (wildcard) => (lookUp(this.plan.config, wildcardKey(wildcard))?.entities ?? []) as KongRoute[],
      );
    this.#wildcardOrders.set(host, routes);
    return routes;
  }

  /** The route that Kong picks. `candidates` must hold every one that matches. */
  route(request: Request, candidates: readonly KongRoute[]): (PathMatch & { route: KongRoute }) | undefined {
    const family = isStream(request) ? request.protocol : '(http|grpc|ws)';
    const bodies = [...new Set([...candidates, ...this.#wildcardOrder(request.host)])].map(({ body }) => body);
    const key = family + bodies.map(({ id }) => id).join();
    let router = this.#routers.get(key);
    if (!router) {
      const speaking = bodies.filter(({ protocols }) => protocols.some((one) => one.match(`^${family}`)));
      this.#routers.set(key, (router = routerOf(speaking, this.plan.profile.flavor)));
    }
    const found = router(request);
    return found && { ...found, route: this.find('routes', found.route.id) as KongRoute };
  }

  /**
   * A route that `traditional` may pick instead. It orders by itself the Ingresses of one host, and `*.name` against `name.*`,
   * and breaks ties by chance.
   */
  tiedWith(winner: KongRoute, request: Request, candidates: readonly KongRoute[]): KongRoute | undefined {
    if (this.plan.profile.flavor !== 'traditional' || !(candidates.length > 1 && candidates.some(isIngress)))
      return undefined;
    const losingTies = candidates.map((route) => ({ ...route.body, id: route === winner ? '' : route.body.id, route }));
    const end = wildcardEndOf(winner);
    const atOtherEnd = losingTies.filter(({ route }) => end && wildcardEndOf(route) && wildcardEndOf(route) !== end);
    const ruleOf = ({ owner, part = '' }: KongRoute): string => `${owner} ${Number.parseInt(part)}`;
    return [losingTies, atOtherEnd]
      .flatMap((routes) => routerOf(routes, 'traditional')(request)?.route.route ?? [])
      .find((other) => ruleOf(other) !== ruleOf(winner));
  }

  /** The exact name wins, then a wildcard for the first label, one for the last, and `*`. */
  certificateFor(name = ''): Entity | undefined {
    const names = (this.#serverNames ??= new Map(
      this.all('snis').map(({ body }) => [body['name'], body['certificate']]),
    ));
    const tried = [name, name.replace(/^[^.]+/, '*'), name.replace(/[^.]+$/, '*'), '*'];
    return this.find('certificates', tried.map((one) => names.get(one)).find(Boolean));
  }
}

const PATH_TERM = /http\.path (\S+) "([^"\\]*)/g;

/** The routes that may match. Thousands are ruled out by their text, as parsing them would take too long. */
export function candidatesFor({ routes }: Configuration, request: Request): KongRoute[] {
  const [host, path] = [request.host.toLowerCase(), request.path];
  function mayMatch({ hosts, paths, expression }: Route): boolean {
    if (expression === undefined) {
      const takesHost = hosts?.some((one) => one.includes('*') || one.startsWith(host)) ?? true;
      return (
        takesHost &&
        (paths?.some((one) => path.startsWith(one.startsWith('~') ? literalPrefix(one.slice(1)) : one)) ?? true)
      );
    }
    if (expression.startsWith('lower(http.host) == ') && !expression.includes(`"${host}"`)) return false;
    let term = PATH_TERM.exec(expression);
    if (!term) return true;
    while (term && term[1] !== '~' && !path.startsWith(term[2] ?? '')) term = PATH_TERM.exec(expression);
    PATH_TERM.lastIndex = 0;
    return term !== null;
  }
  return routes.filter(({ body }) => mayMatch(body));
}
