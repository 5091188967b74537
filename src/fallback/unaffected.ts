import { dequal } from 'dequal/lite';
import { patternsOf } from '../model/hosts.ts';
import { objectOf, ROUTING_SECTIONS } from '../model/plan.ts';
import type { Entity, Fragment, Plan } from '../model/plan.ts';
import { matchesOf } from '../model/route-match.ts';
import type { Prefix } from '../model/route-match.ts';
import { changesBetween, differences, withChanges } from '../model/table.ts';

const isRoute = ({ section }: Entity): boolean => section === 'routes';

const isGlobalPlugin = ({ section, body }: Entity): boolean =>
  section === 'plugins' && !body['route'] && !body['service'] && !body['consumer'];

/** Hosts and paths are looked up apart, so that the cost does not grow with `prefixes`. That errs toward yes. */
function mayOverlapAny(prefixes: readonly Prefix[]): (prefix: Prefix) => boolean {
  const hosts = new Set(prefixes.map(({ host }) => host));
  const widerHosts = new Set([...hosts].flatMap(patternsOf));
  const paths = new Set(prefixes.map(({ path }) => path));
  const lengths = [...new Set([...paths].map(({ length }) => length))];
  const starts = new Map<number, Set<string>>();
  function startsOne(path: string): boolean {
    const cut = starts.get(path.length) ?? new Set([...paths].map((one) => one.slice(0, path.length)));
    starts.set(path.length, cut);
    return cut.has(path);
  }
  return ({ host, path }) =>
    (startsOne(path) || lengths.some((length) => paths.has(path.slice(0, length)))) &&
    (widerHosts.has(host) || patternsOf(host).some((pattern) => hosts.has(pattern)));
}

/**
 * A function that takes out of any of these plans the route objects that are the same in all, and share no request with
 * a route that differs. They have no bearing on a step between the plans, and in a large cluster they are nearly all.
 */
export function withoutUnaffected(first: Plan, ...others: readonly Plan[]): (plan: Plan) => Plan {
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
  const objects = new Set(routes.map(objectOf));
  const services = new Set<unknown>(routes.map(({ body }) => body['service']));
  const mayOverlap = mayOverlapAny(routes.flatMap(({ body }) => matchesOf(body)));

  const isAffected = (entity: Entity): boolean =>
    isRoute(entity)
      ? objects.has(objectOf(entity)) || matchesOf(entity.body).some(mayOverlap)
      : !ROUTING_SECTIONS.has(entity.section) || isGlobalPlugin(entity) || services.has(entity.body.id);
  const isUnaffected = ({ entities }: Fragment): boolean => entities.some(isRoute) && !entities.some(isAffected);
  const affected = first.config.map((shard) => shard.filter((one) => !isUnaffected(one)));
  return (plan) => ({ ...plan, config: withChanges(affected, changesBetween(first.config, plan.config, dequal)) });
}
