import { dequal } from 'dequal/lite';
import { sortedUnique } from '../../model/order.ts';
import { objectOf, ROUTING_SECTIONS, upstreamKey } from '../../model/plan.ts';
import type { Entity, Fragment } from '../../model/plan.ts';
import type { Build } from '../../model/revision.ts';
import { isSealed } from '../../model/sealed.ts';
import { lookUp, withChanges } from '../../model/table.ts';
import { withFields } from './copies.ts';
import { earlyCredentials, groupsStillNamed } from './consumers.ts';
import { overlapping } from './order.ts';
import { idsOf } from './outline.ts';
import type { Outline, Route } from './outline.ts';

/** Its plan is the wanted one itself when nothing is left to do afterwards. */
export type Step = Pick<Build, 'plan' | 'withheld'>;

export interface Draft {
  /** Where two have the same route or service id, the first keeps it. */
  readonly routes: readonly Route[];
  /** The plugins on no route or service. */
  readonly globals: readonly Entity[];
  /** Routes in the node's router that change or go. The backends that they name stay for this push. */
  readonly outgoing: readonly Route[];
  /** Routes that keep their objects, and those whose requests they may take, from being served as wanted. */
  readonly lagging: readonly Route[];
}

/** The fragment for whatever a step has and the wanted configuration does not. */
const STAGED = 'staged';

/** The wanted configuration with the draft's routes and plugins in place of its own. */
export function assemble(draft: Draft, had: Outline, wanted: Outline): Step {
  const backends = backendsStillNamed(draft.outgoing, had, wanted);
  const groups = groupsStillNamed(draft.outgoing, had, wanted);
  const staged = new Map(
    [...routingOf(draft, wanted), ...backends, ...groups].map((entity) => [entity.body.id, entity]),
  );
  const early = earlyCredentials(draft.outgoing, had, wanted);
  const crowded = draft.lagging.length > 0 ? overlapping([...wanted.routes.values()], draft.lagging) : [];
  const withheld: string[] = [...draft.lagging, ...crowded].map(({ entity }) => objectOf(entity));
  const isKept = (entity: Entity): boolean =>
    ROUTING_SECTIONS.has(entity.section)
      ? dequal(entity.body, staged.get(entity.body.id)?.body) && staged.delete(entity.body.id)
      : !early.has(entity);

  const changes = new Map<string, Fragment>();
  for (const fragment of wanted.plan.config.flat()) {
    // A hidden route has no Kong route by which to tell whether an old one still takes its requests.
    if (fragment.entities.length === 0 && draft.lagging.length > 0) withheld.push(fragment.key);
    const entities = fragment.entities.filter(isKept);
    if (entities.length === fragment.entities.length) continue;
    changes.set(fragment.key, { ...fragment, entities });
    if (draft.lagging.length > 0 || fragment.entities.some((entity) => early.has(entity))) withheld.push(fragment.key);
  }
  if (changes.size + staged.size === 0) return { plan: wanted.plan, withheld: [] };

  const config = withChanges(wanted.plan.config, changes);
  const others = config.flat().flatMap(({ entities }) => entities);
  const entities = withUniqueNames(staged.values(), others);
  const plan = {
    profile: wanted.plan.profile,
    config: withChanges(config, [[STAGED, { key: STAGED, uses: [], entities }]]),
    targets: withChanges(
      wanted.plan.targets,
      backends.flatMap(({ section, body }) => {
        const key = upstreamKey(body['name']);
        return section === 'upstreams' ? [[key, lookUp(had.plan.targets, key)] as const] : [];
      }),
    ),
  };
  return { plan, withheld: sortedUnique(withheld) };
}

function routingOf({ routes, globals }: Draft, wanted: Outline): Entity[] {
  const scopes = new Map<string, readonly Entity[]>();
  const add = (scope: Entity | undefined, plugins: readonly Entity[]): void => {
    if (scope && !scopes.has(scope.body.id)) scopes.set(scope.body.id, [scope, ...plugins]);
  };
  for (const { entity, plugins, service, servicePlugins } of routes.map(withWantedAuthorities(wanted))) {
    add(entity, plugins);
    add(service, servicePlugins);
  }
  for (const entity of wanted.all('services', 'routes')) add(entity, wanted.pluginsOn(entity.body.id));
  const consumers = idsOf(wanted.all('consumers'));
  return [...[...scopes.values()].flat(), ...globals].filter(
    ({ body }) => !body['consumer'] || consumers.has(body['consumer']),
  );
}

/** Kong refuses a CA that has expired, so none that is not wanted is sent again. An old route gets the new CAs, or shuts. */
function withWantedAuthorities(wanted: Outline): (route: Route) => Route {
  const authorities = idsOf(wanted.all('ca_certificates'));
  const services = new Map(wanted.all('services').map(({ body }) => [body.id, body]));
  return (route) => {
    const { entity, service } = route;
    const named = service?.body['ca_certificates'];
    if (!service || !Array.isArray(named) || named.every((id) => authorities.has(id))) return route;
    const successor = services.get(service.body.id)?.['ca_certificates'];
    if (successor) return { ...route, service: withFields(service, { ca_certificates: successor }) };
    return { ...route, entity: withFields(entity, { service: undefined }), service: undefined };
  };
}

/** A service names its upstream and certificate in fields. A weighted split names upstreams in Lua, which a survey seals. */
function backendsStillNamed(outgoing: readonly Route[], had: Outline, wanted: Outline): Entity[] {
  const text = JSON.stringify(outgoing.map(({ service, plugins }) => [service?.body, plugins.map(({ body }) => body)]));
  const named = new Set<unknown>(text.match(/[\w.-]+/g));
  const isSealedLua = ({ body: { name, config } }: Entity): boolean => name === 'post-function' && isSealed(config);
  if (outgoing.some(({ plugins }) => plugins.some(isSealedLua)))
    for (const { body } of had.all('upstreams')) named.add(body['name']);
  const sections = ['upstreams', 'certificates'] as const;
  const nameOf = ({ body }: Entity): unknown => body['name'] ?? body.id;
  for (const entity of wanted.all(...sections)) named.delete(nameOf(entity));
  return had.all(...sections).filter((entity) => named.has(nameOf(entity)));
}

/** Kong wants names unique, and a twin or a route that is leaving may share one with another. */
function withUniqueNames(entities: Iterable<Entity>, others: readonly Entity[]): Entity[] {
  const fieldOf = ({ section }: Entity): string => (section === 'plugins' ? 'instance_name' : 'name');
  const nameOf = (entity: Entity): string => JSON.stringify([entity.section, entity.body[fieldOf(entity)]]);
  const taken = new Set(others.map(nameOf));
  return [...entities].map((entity) => {
    const [name, clashes] = [entity.body[fieldOf(entity)], taken.has(nameOf(entity))];
    taken.add(nameOf(entity));
    const unique = typeof name === 'string' && clashes && `${name}~${entity.body.id.slice(-6)}`;
    return unique ? withFields(entity, { [fieldOf(entity)]: unique }) : entity;
  });
}
