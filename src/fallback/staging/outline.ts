import { digestOf } from '../../model/digest.ts';
import type { Entity, Fragment, Reach } from '../../model/plan.ts';

export function textField(entity: Entity | undefined, field: string): string | undefined {
  const value = entity?.body[field];
  return typeof value === 'string' ? value : undefined;
}

export function liveRoutes(fragment: Fragment | undefined): Entity[] {
  return fragment?.entities.filter(({ section, parked }) => section === 'routes' && !parked) ?? [];
}

/** One for each of its paths, since the traditional flavors merge rules into one route. Equal ones match the same requests. */
export function matchesOf({ body }: Entity): string[] {
  const { hosts, paths, methods, headers, snis, protocols, expression, sources, destinations } = body;
  const rest = digestOf([hosts, methods, headers, snis, protocols, expression, sources, destinations]);
  return Array.isArray(paths) && paths.length > 0 ? paths.map((path) => `${rest} ${JSON.stringify(path)}`) : [rest];
}

export function liveMatches(fragment: Fragment | undefined): Set<string> {
  return new Set(liveRoutes(fragment).flatMap(matchesOf));
}

/** Some fragments' entities, by what staging asks of them. */
export class Outline {
  readonly #entities = new Map<string, Entity>();
  readonly #plugins = new Map<string, Entity[]>();
  readonly #upstreams = new Set<string>();

  constructor(fragments: Iterable<Fragment | undefined>) {
    for (const fragment of fragments) for (const entity of fragment?.entities ?? []) this.#add(entity);
  }

  has(id: string | undefined): boolean {
    return id !== undefined && this.#entities.has(id);
  }

  isLive(id: string): boolean {
    return this.has(id) && !this.#entities.get(id)?.parked;
  }

  /** The plugins on a route or a service; without an id, those on neither. */
  pluginsOn(id = ''): readonly Entity[] {
    return this.#plugins.get(id) ?? [];
  }

  /** Where a route's traffic goes, if its service is among these fragments. */
  hostOf(route: Entity): string | undefined {
    return textField(this.#entities.get(textField(route, 'service') ?? ''), 'host');
  }

  clientCertificateOf(route: Entity): string | undefined {
    return textField(this.#entities.get(textField(route, 'service') ?? ''), 'client_certificate');
  }

  hasUpstream(name: string | undefined): boolean {
    return name !== undefined && this.#upstreams.has(name);
  }

  #add(entity: Entity): void {
    this.#entities.set(entity.body.id, entity);
    if (entity.section === 'upstreams') this.#upstreams.add(textField(entity, 'name') ?? '');
    if (entity.section !== 'plugins') return;
    const scope = textField(entity, 'route') ?? textField(entity, 'service') ?? '';
    const plugins = this.#plugins.get(scope);
    if (plugins) plugins.push(entity);
    else this.#plugins.set(scope, [entity]);
  }
}

export function mayOverlap(a: Reach | undefined, b: Reach | undefined): boolean {
  if (!a || !b) return true;
  if (!contains(a.path, b.path) && !contains(b.path, a.path)) return false;
  if (a.hosts.length === 0 || b.hosts.length === 0) return true;
  return a.hosts.some((one) => b.hosts.some((other) => covers(one, other) || covers(other, one)));
}

function contains(outer: string, inner: string): boolean {
  return inner.startsWith(outer) && (outer.endsWith('/') || (inner[outer.length] ?? '/') === '/');
}

function covers(pattern: string, host: string): boolean {
  return pattern === host || (pattern.startsWith('*') && host.endsWith(pattern.slice(1)));
}
