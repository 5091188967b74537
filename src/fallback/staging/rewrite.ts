import { uuid5 } from '../../model/digest.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Entity, EntityBody, Fragment } from '../../model/plan.ts';
import { matchesOf, textField } from './outline.ts';

const PARKING_ID = '6b1d7c1e-52f4-5c0b-9d0e-0f3f6a1c8e42';
export const PARKING_KEY = 'parking';

const REFERENCES = ['service', 'route', 'consumer', 'upstream', 'client_certificate'];

/** Kong's router leaves out the routes of a disabled service, yet loads their plugins. */
export function parkingLot(owner: ObjectKey): Fragment {
  const body = { id: PARKING_ID, name: 'lockstep.parking', host: 'lockstep.invalid', enabled: false };
  return { key: PARKING_KEY, uses: [], entities: [{ section: 'services', body, owner, parked: true }] };
}

export function withFields(entity: Entity, fields: Partial<EntityBody>): Entity {
  const entries = Object.entries({ ...entity.body, ...fields }).filter(([, value]) => value !== undefined);
  return { ...entity, body: Object.fromEntries(entries) as EntityBody };
}

export function shut(route: Entity): Entity {
  return { ...withFields(route, { service: undefined }), shut: true };
}

function park(entity: Entity): Entity {
  return { ...(entity.section === 'routes' ? withFields(entity, { service: PARKING_ID }) : entity), parked: true };
}

/** Leaves the routes with these ids only the `kept` matches. One that has none is parked, with its plugins loaded. */
export function narrowed(fragment: Fragment, ids: ReadonlySet<string>, kept: ReadonlySet<string>): Fragment {
  const parked = new Set<string>();
  const entities = fragment.entities.map((entity) => {
    if (!ids.has(entity.body.id)) return entity;
    const [matches, { paths }] = [matchesOf(entity), entity.body];
    const left = Array.isArray(paths) ? paths.filter((_, i) => kept.has(matches[i] ?? '')) : [];
    if (left.length === 0) parked.add(entity.body.id);
    return left.length > 0 ? withFields(entity, { paths: left }) : entity;
  });
  const goes = (entity: Entity): boolean => parked.has(textField(entity, 'route') ?? entity.body.id);
  return { ...fragment, entities: entities.map((entity) => (goes(entity) ? park(entity) : entity)) };
}

/** `live` as it serves, with whatever `coming` has under other ids loaded beside it. */
export function withParked(live: Fragment | undefined, coming: Fragment): Fragment {
  const serving = live?.entities.filter(({ parked }) => !parked) ?? [];
  const taken = new Set(serving.map(({ body }) => body.id));
  const scopeTaken = (entity: Entity): boolean =>
    entity.section === 'plugins' && taken.has(textField(entity, 'route') ?? textField(entity, 'service') ?? '');
  const parked = coming.entities.filter((entity) => !taken.has(entity.body.id) && !scopeTaken(entity)).map(park);
  return { ...coming, entities: [...serving, ...parked] };
}

/** The same fragment under other ids and names, which can take its traffic while the real ids change meaning. */
export function twinOf(fragment: Fragment): Fragment {
  const ids = new Map(fragment.entities.map(({ body }) => [body.id, uuid5(PARKING_ID, body.id)]));
  const entities = fragment.entities.map((entity) => {
    const renamed = ['id', ...REFERENCES].flatMap((field) => {
      const twin = ids.get(textField(entity, field) ?? '');
      return twin ? [[field, twin] as const] : [];
    });
    const name = textField(entity, 'name');
    const naming = entity.section === 'plugins' ? { instance_name: undefined } : { name: name && `${name}~` };
    return withFields(entity, { ...Object.fromEntries(renamed), ...naming });
  });
  return { ...fragment, entities };
}

/** Leaves out the entities for which `goes` holds, and then whatever refers to one of them or to one that is `gone`. */
export function pruned(fragment: Fragment, goes: (entity: Entity) => boolean, gone: (id: string) => boolean): Fragment {
  const dropped = new Set(fragment.entities.filter(goes).map(({ body }) => body.id));
  const own = new Set(fragment.entities.map(({ body }) => body.id));
  const dangles = (id: string | undefined): boolean => id !== undefined && (own.has(id) ? dropped.has(id) : gone(id));
  for (const section of ['services', 'routes', 'plugins']) {
    for (const entity of fragment.entities) {
      if (entity.section !== section) continue;
      if (REFERENCES.some((field) => dangles(textField(entity, field)))) dropped.add(entity.body.id);
    }
  }
  return { ...fragment, entities: fragment.entities.filter(({ body }) => !dropped.has(body.id)) };
}
