import { dequal } from 'dequal/lite';
import { mayOverlapAny } from '../model/overlap.ts';
import { objectOf, ROUTING_SECTIONS } from '../model/plan.ts';
import type { Entity, Fragment, Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import { changesBetween, differences, withChanges } from '../model/table.ts';

const isRoute = ({ section }: Entity): boolean => section === 'routes';

const isGlobalPlugin = ({ section, body }: Entity): boolean =>
  section === 'plugins' && !body['route'] && !body['service'] && !body['consumer'];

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
