import { dequal } from 'dequal/lite';
import { fieldsOf } from '../../adapters/kong/loose-json.ts';
import { taggedObject } from '../../adapters/kong/tags.ts';
import { compareText } from '../../model/order.ts';
import { OWN_GROUPS } from '../../model/own-groups.ts';
import { CREDENTIAL_SECTIONS, SECTIONS } from '../../model/plan.ts';
import type { Entity, EntityBody, Section } from '../../model/plan.ts';
import type { KongEntity, Listing } from '../../model/ports/kong.ts';
import { matchesOf } from '../../model/route-match.ts';
import type { Survey } from '../../model/survey.ts';
import type { Vault } from '../../streams/index.ts';
import { classOf } from '../../translate/plugins/classes.ts';

/** Listed whole, so that an entity which is not listed is not there. */
const COMPLETE = new Set<Section>(['routes', 'services', 'plugins', 'upstreams', 'consumers', 'acls']);
/** Kong fills in the first three. SNIs are entities of their own, and the certificates of health checks are not read. */
const NOT_SENT = new Set([
  'created_at',
  'updated_at',
  'cert_digest',
  'certificates.snis',
  'upstreams.client_certificate',
]);
const REFERENCES = new Set(['service', 'route', 'consumer', 'upstream', 'client_certificate']);
const SECRETS = new Set(['config', 'key', 'key_alt', 'cert', 'cert_alt', 'healthchecks']);

/** The owner of entities that were found on a node. It names no object, so none is blamed for them. */
const NO_OWNER = 'Gateway//';
/** A staged push knows Lockstep's own groups by their owner's kind. */
const ANY_CONSUMER = 'KongConsumer//';

/** Compares what a node lists with the `planned` entities, by id. */
export function surveyOf(listing: Listing, planned: ReadonlyMap<string, Entity>, vault: Vault): Survey {
  const sections = SECTIONS.filter((section) => !CREDENTIAL_SECTIONS.includes(section));
  const listed = sections.flatMap((section) => (listing[section] ?? []).map((one) => entityOf(section, one, vault)));
  const same = new Set(listed.filter((one) => isAsPlanned(one, planned.get(one.body.id))).map(({ body }) => body.id));
  const guardOf = ({ body }: Entity): string => JSON.stringify([body['consumer'], body['name']]);
  const loaded = new Set(listed.filter(({ guard }) => guard).map(guardOf));
  const missing = [...planned.values()].filter((one) => one.guard && one.body['consumer'] && !loaded.has(guardOf(one)));
  const unguarded = new Set(missing.map(({ body }) => body['consumer']));
  const credentials = CREDENTIAL_SECTIONS.flatMap((section) =>
    (listing[section] ?? []).map(({ consumer }) => JSON.stringify([section, fieldsOf(consumer)['id']])),
  );
  const [present, consumers] = [new Set(credentials), new Set(listing.consumers?.map(({ id }) => id))];
  // Credentials cannot be compared, so any of a consumer whose guard the node lacks may be new.
  const mayLackCredential = ({ section, body: { consumer } }: Entity): boolean =>
    unguarded.has(consumer) ||
    !consumers.has(consumer) ||
    (section in listing && !present.has(JSON.stringify([section, consumer])));
  const mayLack = (entity: Entity): boolean =>
    COMPLETE.has(entity.section) || (CREDENTIAL_SECTIONS.includes(entity.section) && mayLackCredential(entity));
  return {
    others: listed
      .filter(({ section, body }) => section !== 'consumers' && !same.has(body.id))
      .sort((a, b) => compareText(a.body.id, b.body.id)),
    lacks: [...planned].flatMap(([id, entity]) => (mayLack(entity) && !same.has(id) ? id : [])),
  };
}

/** Kong lists entities with defaults filled in. A plugin's defaults are unknown here, so it never counts as the same. */
function isAsPlanned({ section, body }: Entity, planned: Entity | undefined): boolean {
  if (!planned || section === 'plugins') return false;
  if (section !== 'routes' && section !== 'services') return true;
  const sameFields = Object.entries(planned.body).every(([field, value]) => dequal(body[field], value));
  if (section === 'services') return sameFields && body['enabled'] !== false;
  return sameFields && body['service'] === planned.body['service'] && dequal(matchesOf(body), matchesOf(planned.body));
}

/** Converts an entity as Kong lists it to the form in which it can be posted again. */
function entityOf(section: Section, listed: KongEntity, vault: Vault): Entity {
  const fields = Object.entries(listed).flatMap(([field, value]): [string, unknown][] => {
    const isEmpty = value === null || (typeof value === 'object' && Object.keys(value ?? {}).length === 0);
    if (isEmpty || NOT_SENT.has(field) || NOT_SENT.has(`${section}.${field}`)) return [];
    if (field === 'group' && typeof value === 'string') return [[field, vault.seal(value)]];
    if (SECRETS.has(field)) return [[field, { ...vault.seal(JSON.stringify(value)), as: 'parsed' }]];
    return [[field, REFERENCES.has(field) ? fieldsOf(value)['id'] : value]];
  });
  const body = Object.fromEntries(fields.sort(([a], [b]) => compareText(a, b))) as EntityBody;
  const guard = section === 'plugins' && classOf(String(listed['name'])) === 'guard';
  const madeFor = section === 'routes' ? taggedObject(listed) : undefined;
  const isOwnGroup = section === 'acls' && String(listed['group']).startsWith(OWN_GROUPS);
  return {
    section,
    body,
    owner: isOwnGroup ? ANY_CONSUMER : NO_OWNER,
    ...(madeFor && { madeFor }),
    ...(guard && { guard }),
  };
}
