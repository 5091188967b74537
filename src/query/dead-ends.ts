// Where a plan takes requests that no backend will answer. A plan shares most of its shards with the last, so each shard
// is read once.
import { parseKey, type ObjectKey } from '../model/keys.ts';
import { runsFilters, type Entity, type Fragment, type Plan } from '../model/plan.ts';
import type { Store } from '../model/store.ts';
import type { Shard } from '../model/table.ts';
import { isObjectKey, isRoute } from './keys.ts';

export interface EmptyBackend {
  readonly service: ObjectKey;
  readonly port: number;
  /** Other backends of its upstream have endpoints, so only its share fails. */
  readonly shared: boolean;
}

export interface DeadEnds {
  /** The routes with a match that leads to no service, and that neither a redirect nor a user's plugin answers. */
  readonly unforwarded: ReadonlySet<ObjectKey>;
  /** The routes whose every request a user's `request-termination` answers, so that they need no backend. */
  readonly answered: ReadonlySet<ObjectKey>;
  /** For each route, its backends that have no ready endpoint. */
  readonly empty: ReadonlyMap<ObjectKey, readonly EmptyBackend[]>;
}

interface ShardIndex {
  readonly unforwarded: ObjectKey[];
  readonly answered: ObjectKey[];
  readonly services: { readonly id: string; readonly upstream: unknown }[];
  readonly forwards: { readonly route: ObjectKey; readonly service: unknown }[];
}

const shardIndexes = new WeakMap<Shard<Fragment>, ShardIndex>();
const emptyUpstreams = new WeakMap<Shard<Fragment>, (readonly [string, EmptyBackend[]])[]>();
const plans = new WeakMap<Plan, DeadEnds>();

function cached<K extends object, V>(cache: WeakMap<K, V>, key: K, compute: (key: K) => V): V {
  const value = cache.get(key) ?? compute(key);
  cache.set(key, value);
  return value;
}

const configOf = ({ body }: Entity): Readonly<Record<string, unknown>> =>
  (body['config'] ?? {}) as Record<string, unknown>;

function terminatesAll(entity: Entity): boolean {
  const { name, enabled, consumer } = entity.body;
  return name === 'request-termination' && enabled !== false && !consumer && !configOf(entity)['trigger'];
}

function indexRoute(key: ObjectKey, entities: readonly Entity[], index: ShardIndex): void {
  const plugins = entities.filter(({ section }) => section === 'plugins');
  const terminations = new Map(
    plugins.filter(terminatesAll).map((one) => [one.body['route'] ?? one.body['service'], one]),
  );
  const routes = entities.filter(({ section }) => section === 'routes');
  let answered = 0;
  for (const { body } of routes) {
    const { id, service } = body;
    const termination = terminations.get(id) ?? terminations.get(service);
    if (termination && termination.owner !== key) answered++;
    else if (service) index.forwards.push({ route: key, service });
    else if (termination ? Number(configOf(termination)['status_code']) >= 500 : plugins.length === 0)
      index.unforwarded.push(key);
  }
  if (answered > 0 && answered === routes.length) index.answered.push(key);
}

function indexShard(shard: Shard<Fragment>): ShardIndex {
  const index: ShardIndex = { unforwarded: [], answered: [], services: [], forwards: [] };
  for (const { key, entities } of shard) {
    for (const { section, body } of entities)
      if (section === 'services') index.services.push({ id: body.id, upstream: body['host'] });
    if (isObjectKey(key) && isRoute(key)) indexRoute(key, entities, index);
  }
  return index;
}

function emptyBackendsOf({ upstream, entities, uses }: Fragment, store: Store): EmptyBackend[] {
  const backends = upstream?.backends.filter(({ weight }) => weight > 0) ?? [];
  const shared = entities.some(({ body }) => body['weight'] !== 0);
  const isSourceOf = (service: ObjectKey, source: ObjectKey): boolean => {
    const slice = store.get(source);
    // A slice that has been deleted since may have been any Service's.
    return (
      source === service || !slice || (slice.kind === 'EndpointSlice' && slice.serviceName === parseKey(service).name)
    );
  };
  if (shared && backends.length === 1) return [];
  return backends
    .filter(({ service }) => !shared || !uses.some((source) => isSourceOf(service, source)))
    .map(({ service, port }) => ({ service, port, shared }));
}

export function deadEndsOf(plan: Plan, store: Store): DeadEnds {
  return cached(plans, plan, () => {
    const indexes = plan.config.map((shard) => cached(shardIndexes, shard, indexShard));
    const emptyIn = (shard: Shard<Fragment>): (readonly [string, EmptyBackend[]])[] =>
      shard
        .map((targets) => [targets.upstream?.name ?? '', emptyBackendsOf(targets, store)] as const)
        .filter(([, backends]) => backends.length > 0);
    // Without Lua, the backends that have endpoints take the share of those that have none.
    const fails = ({ shared }: EmptyBackend): boolean => !shared || runsFilters(plan.profile);
    const byUpstream = new Map<unknown, EmptyBackend[]>(
      plan.targets.flatMap((shard) => cached(emptyUpstreams, shard, emptyIn)).filter(([, all]) => all.every(fails)),
    );

    const byService = new Map<unknown, EmptyBackend[]>();
    const empty = new Map<ObjectKey, EmptyBackend[]>();
    for (const { services } of byUpstream.size > 0 ? indexes : []) {
      for (const { id, upstream } of services) {
        const backends = byUpstream.get(upstream);
        if (backends) byService.set(id, backends);
      }
    }
    for (const { forwards } of byService.size > 0 ? indexes : []) {
      for (const { route, service } of forwards) {
        const backends = byService.get(service);
        if (backends) empty.set(route, [...new Set([...(empty.get(route) ?? []), ...backends])]);
      }
    }
    return {
      unforwarded: new Set(indexes.flatMap(({ unforwarded }) => unforwarded)),
      answered: new Set(indexes.flatMap(({ answered }) => answered)),
      empty,
    };
  });
}
