import { groupBy } from '../../model/group.ts';
import { SECTIONS, type Section } from '../../model/plan.ts';
import type { KongError } from '../../model/ports/kong.ts';
import type { Unsealer } from '../../model/sealed.ts';
import { fieldsOf, itemsOf, textOf } from './loose-json.ts';
import type { Placed } from './marker.ts';
import { filled } from './render.ts';
import { Scrubber } from './scrub.ts';

/** An error as Kong worded it. It may quote secrets, so it must be scrubbed before it is shown. */
interface RawError {
  readonly about?: Placed;
  readonly field?: string;
  readonly message: string;
}

/** The field by which Kong names an entity in `fields`, where that is not `name`. */
const NAMING_FIELD: Partial<Record<Section, string>> = {
  targets: 'target',
  consumers: 'username',
  keyauth_credentials: 'key',
  basicauth_credentials: 'username',
  hmacauth_credentials: 'username',
  jwt_secrets: 'key',
  oauth2_credentials: 'client_id',
  plugins: 'instance_name',
};

/** Errors that name no entity are costly to scrub, against every secret of the plan, and lead to no object. */
const MAX_UNATTRIBUTED = 5;
/** Kong can give an error for every item of a list, and each is scrubbed against all the items. */
const MAX_PER_ENTITY = 8;

/** The messages at the leaves of Kong's nested errors. Positions count from 1, as in its flattened form. */
function leaves(errors: unknown, path: readonly string[] = []): RawError[] {
  if (typeof errors === 'string') return [{ ...(path.length > 0 && { field: path.join('.') }), message: errors }];
  return Object.entries(fieldsOf(errors)).flatMap(([key, child]) => {
    const aboutWhole = key === '@entity' || (Array.isArray(errors) && path.length === 0);
    if (aboutWhole) return (typeof child === 'string' ? [child] : itemsOf(child)).flatMap((one) => leaves(one, path));
    return leaves(child, [...path, Array.isArray(errors) ? String(Number(key) + 1) : key]);
  });
}

function flattenedRawErrors(items: unknown, sent: readonly Placed[]): RawError[] {
  const byId = new Map(sent.map((entity) => [`${entity.section}/${entity.body.id}`, entity]));
  return itemsOf(items).flatMap((item) => {
    const { entity_type: type, entity_id: id, entity, errors } = fieldsOf(item);
    const about = byId.get(`${textOf(type)}s/${textOf(id) ?? textOf(fieldsOf(entity)['id'])}`);
    return itemsOf(errors).map((error) => {
      const { field, message } = fieldsOf(error);
      return { about, field: textOf(field), message: textOf(message) ?? 'is not valid' };
    });
  });
}

/**
 * Kong gives a section's errors as a list by position, or as an object whose keys mix positions, ids and names. A key
 * is used only if it fits exactly one entity.
 */
function sectionRawErrors(section: Section, errors: unknown, sent: readonly Placed[], open: Unsealer): RawError[] {
  if (typeof errors === 'string') return [{ field: section, message: errors }];
  const entities = sent.filter((entity) => entity.section === section);
  const byKey = new Map<unknown, Placed | undefined>();
  entities.forEach((entity, position) => {
    const name = filled(entity.body[NAMING_FIELD[section] ?? 'name'] ?? null, (sealed) => open.open(sealed));
    const keys = Array.isArray(errors) ? [String(position)] : [String(position + 1), entity.body.id, name];
    for (const key of new Set(keys)) byKey.set(key, byKey.has(key) ? undefined : entity);
  });
  // The key itself is never shown: it may be an API key.
  return Object.entries(fieldsOf(errors)).flatMap(([key, nested]) =>
    leaves(nested).map((rawError) => ({ ...rawError, about: byKey.get(key) })),
  );
}

function scrubbed(rawErrors: readonly RawError[], sent: readonly Placed[], unsealer: Unsealer): KongError[] {
  const scrubbers = new Map<unknown, Scrubber>();
  const unattributed = rawErrors.filter(({ about }) => !about).slice(0, MAX_UNATTRIBUTED);
  const byEntity = groupBy(
    rawErrors.filter(({ about }) => about),
    ({ about }) => about,
  );
  const attributed = [...byEntity.values()].flatMap((all) => all.slice(0, MAX_PER_ENTITY));
  return [...attributed, ...unattributed].map(({ about, field, message }) => {
    // The copies of a plugin share their configuration.
    const secrets = about && ((about.section === 'plugins' && about.body['config']) || about.body);
    const scrubber = scrubbers.get(secrets) ?? new Scrubber(secrets ?? sent.map(({ body }) => body), unsealer);
    scrubbers.set(secrets, scrubber);
    return {
      ...(about && { entity: { section: about.section, id: about.body.id } }),
      ...(field && { field: scrubber.field(field, about?.body) }),
      message: scrubber.message(message),
    };
  });
}

/** Reads the body of a 400 from `/config`. `sent` is the plan's entities, in the order they were written. */
export function configErrors(reply: unknown, sent: readonly Placed[], unsealer: Unsealer): KongError[] {
  const { flattened_errors: flattened, fields } = fieldsOf(reply);
  const left = Object.entries(fieldsOf(fields)).flatMap(([key, errors]) => {
    const section = SECTIONS.find((known) => known === key);
    return section ? sectionRawErrors(section, errors, sent, unsealer) : leaves({ [key]: errors });
  });
  return scrubbed([...flattenedRawErrors(flattened, sent), ...left], sent, unsealer);
}

/** Reads the body of a 400 from a schema's `validate`. */
export function schemaErrors(reply: unknown, about: Placed, unsealer: Unsealer): KongError[] {
  const { fields, message } = fieldsOf(reply);
  const found = leaves(fields);
  const rawErrors = found.length > 0 ? found : [{ message: textOf(message) ?? 'is not valid' }];
  return scrubbed(
    rawErrors.map((rawError) => ({ ...rawError, about })),
    [about],
    unsealer,
  );
}

/** Reads the body of a 400 from the companion plugin. */
export function deltaErrors(reply: unknown, sent: readonly Placed[], unsealer: Unsealer): KongError[] {
  const byId = new Map(sent.map((entity) => [`${entity.section}/${entity.body.id}`, entity]));
  const rawErrors = itemsOf(fieldsOf(reply)['errors']).flatMap((item) => {
    const { section, id, fields } = fieldsOf(item);
    const about = byId.get(`${textOf(section)}/${textOf(id)}`);
    return leaves(fields).map((rawError) => ({ ...rawError, about }));
  });
  return scrubbed(rawErrors, sent, unsealer);
}
