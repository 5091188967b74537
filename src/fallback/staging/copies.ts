import { digestOf, uuid5 } from '../../model/digest.ts';
import type { Entity, EntityBody } from '../../model/plan.ts';
import { MATCH_FIELDS, matchesOf } from '../../model/route-match.ts';
import { routerIdOf } from '../../model/router-id.ts';
import { typeOf } from './outline.ts';
import type { Route } from './outline.ts';

const PARKING_ID = '6b1d7c1e-52f4-5c0b-9d0e-0f3f6a1c8e42';
/** Kong gives a tie to the higher id. */
const SHUT_ID_START = 'ffffffff-ffff-4fff-bfff-';

export function withFields(entity: Entity, fields: Partial<EntityBody>): Entity {
  return { ...entity, body: { ...entity.body, ...fields } };
}

/** Kong's router leaves out the routes of a disabled service, yet loads their plugins. */
export function parked(route: Route): Route {
  const body = { id: PARKING_ID, name: 'lockstep.parking', host: 'lockstep.invalid', enabled: false };
  const service = { section: 'services', body, owner: route.entity.owner } as const;
  return { ...route, entity: withFields(route.entity, { service: PARKING_ID }), service, servicePlugins: [] };
}

/** Another id that sorts as this one does, so that most ties hold. */
const nearId = (id: string, seed: unknown): string => id.slice(0, -12) + digestOf(seed).slice(0, 12);
const twinId = (id: string): string => nearId(id, id);

/** The same route under other ids, to serve while its own mean something else. */
export function twinOf({ id, entity, plugins, service, servicePlugins }: Route): Route {
  const twin = (one: Entity, fields = {}): Entity => withFields(one, { id: twinId(one.body.id), ...fields });
  const onService = service && { service: twinId(service.body.id) };
  return {
    id: twinId(id),
    entity: twin(entity, onService),
    plugins: plugins.map((plugin) => twin(plugin, { route: twinId(id) })),
    service: service && twin(service),
    servicePlugins: servicePlugins.map((plugin) => twin(plugin, onService)),
  };
}

function pathsOf({ entity: { body } }: Route): (string[] | undefined)[] {
  return Array.isArray(body['paths']) ? body['paths'].map((path: string) => [path]) : [undefined];
}

export function hasParts(route: Route): boolean {
  return pathsOf(route).length > 1;
}

/** A twin for each path, on the route's own service. Each has one rank, so no two of them can depend on each other. */
export function partsOf(route: Route): Route[] {
  return pathsOf(route).map((paths) => {
    const [own] = matchesOf({ ...route.entity.body, paths });
    const part = matchesOf(route.entity.body).find(({ path, rank }) => path === own?.path && rank === own.rank);
    const id = nearId(part ? routerIdOf(route.id, part) : route.id, [route.id, paths]);
    const plugins = route.plugins.map((plugin) => withFields(plugin, { id: uuid5(id, plugin.body.id), route: id }));
    return { ...route, id, entity: withFields(route.entity, { id, paths }), plugins };
  });
}

/** Gives a route its own copy of these global plugins, so that it runs them whichever globals the node has. */
export function withGlobals(route: Route, globals: readonly Entity[]): Route {
  const own = new Set([...route.plugins, ...route.servicePlugins].map(typeOf));
  const copies = globals
    .filter((plugin) => route.service && !own.has(typeOf(plugin)))
    .map((plugin) => withFields(plugin, { id: uuid5(route.id, plugin.body.id), route: route.id }));
  return { ...route, plugins: [...route.plugins, ...copies] };
}

/** Routes with no service that take exactly this one's requests from it. One per path, or Kong would make up their ids. */
export function shutCopiesOf(route: Route): Route[] {
  const { entity } = route;
  return pathsOf(route).map((paths) => {
    const match = { ...Object.fromEntries(MATCH_FIELDS.map((field) => [field, entity.body[field]])), paths };
    const id = SHUT_ID_START + digestOf(match).slice(0, 12);
    const copy = { section: 'routes', body: { id, ...match }, owner: entity.owner } as const;
    return { id, entity: copy, plugins: [], service: undefined, servicePlugins: [] };
  });
}

export function isShutCopy({ id }: Route): boolean {
  return id.startsWith(SHUT_ID_START);
}
