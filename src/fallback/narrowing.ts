import { dequal } from 'dequal/lite';
import { countWhile } from '../model/binary-search.ts';
import { sortedUnique } from '../model/order.ts';
import { objectOf, ROUTING_SECTIONS } from '../model/plan.ts';
import type { Entity, Fragment, Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import type { Prefix } from '../model/route-match.ts';
import { changesBetween, differences, withChanges } from '../model/table.ts';

const isRoute = ({ section }: Entity): boolean => section === 'routes';

const isGlobalPlugin = ({ section, body }: Entity): boolean =>
  section === 'plugins' && !body['route'] && !body['service'] && !body['consumer'];

/** A test of whether a text starts with one of `texts`, or one of them starts with it. */
function sharesStartWith(texts: readonly string[]): (text: string) => boolean {
  // Where no text starts with another, only the two neighbours in sorted order can pass.
  const shortest: string[] = [];
  for (const text of sortedUnique(texts)) {
    const last = shortest.at(-1);
    if (last === undefined || !text.startsWith(last)) shortest.push(text);
  }
  return (text) => {
    const next = countWhile(shortest, (one) => one < text);
    return shortest.slice(Math.max(next - 1, 0), next + 1).some((one) => text.startsWith(one) || one.startsWith(text));
  };
}

/** Read from its end, a wildcard is a prefix of the names that it covers. A space ends a name, so that it is no prefix. */
function reversed(host: string): string {
  const suffix = host === '' || host.startsWith('*') ? host.slice(1) : ` ${host}`;
  return suffix.split('').reverse().join('');
}

/** Hosts and paths are looked up apart, so it may report an overlap where there is none. It misses none. */
function mayOverlapAny(prefixes: readonly Prefix[]): (prefix: Prefix) => boolean {
  const pathOverlaps = sharesStartWith(prefixes.map(({ path }) => path));
  const hostOverlaps = sharesStartWith(sortedUnique(prefixes.map(({ host }) => host)).map(reversed));
  return ({ host, path }) => pathOverlaps(path) && hostOverlaps(reversed(host));
}

/**
 * A function that takes out of any of these plans the route objects that are the same in all, and share no request with
 * a route that differs. They have no bearing on a step between the plans, and in a large cluster they are nearly all.
 * A global plugin that differs affects every route.
 */
export function narrowingFor(first: Plan, ...others: readonly Plan[]): (plan: Plan) => Plan {
  const changed = others
    .flatMap(({ config }) => differences(first.config, config, dequal))
    .flatMap(({ before, after }) => [...(before?.entities ?? []), ...(after?.entities ?? [])]);
  if (changed.some(isGlobalPlugin)) return (plan) => plan;

  const touched = new Set<unknown>(
    changed.map(({ section, body }) => (section === 'plugins' && (body['route'] ?? body['service'])) || body.id),
  );
  const routes = changed.filter(isRoute);
  for (const { entities } of first.config.flat())
    for (const one of entities)
      if (isRoute(one) && (touched.has(one.body.id) || touched.has(one.body['service']))) routes.push(one);
  // The planner asks whether an object has routes on the node at all, so all of an affected object's routes stay.
  const objects = new Set(routes.map(objectOf));
  // An affected route needs its service, whichever fragment holds it.
  const services = new Set<unknown>(routes.map(({ body }) => body['service']));
  const mayOverlap = mayOverlapAny(routes.flatMap(({ body }) => matchesOf(body)));

  const isAffected = (entity: Entity): boolean =>
    isRoute(entity)
      ? objects.has(objectOf(entity)) || matchesOf(entity.body).some(mayOverlap)
      : !ROUTING_SECTIONS.has(entity.section) || isGlobalPlugin(entity) || services.has(entity.body.id);
  const isUnaffected = ({ entities }: Fragment): boolean => entities.some(isRoute) && !entities.some(isAffected);
  const kept = first.config.map((shard) => shard.filter((one) => !isUnaffected(one)));
  return (plan) => ({ ...plan, config: withChanges(kept, changesBetween(first.config, plan.config, dequal)) });
}
