import { CREDENTIAL_SECTIONS } from '../../model/plan.ts';
import type { Entity } from '../../model/plan.ts';
import { guardsOf, idsOf } from './outline.ts';
import type { Outline, Route } from './outline.ts';

// Kong finds credentials and groups as soon as they are stored, which is before it has loaded the same push's plugins.

function anyGuarded(routes: readonly Route[], side: Outline): boolean {
  return routes.some((route) => guardsOf(route, side)?.length);
}

/**
 * The new credentials that must wait for a later push: those of a consumer whose guard is not loaded yet, and a tenant's
 * first of their kind, which the `outgoing` routes had no need to keep out.
 */
export function earlyCredentials(outgoing: readonly Route[], had: Outline, wanted: Outline): Set<Entity> {
  const loaded = idsOf(had.all('plugins'));
  const missing = wanted.all('plugins').filter(({ guard, body }) => guard && body['consumer'] && !loaded.has(body.id));
  const unguarded = new Set(missing.map(({ body }) => body['consumer']));
  const unchecked = anyGuarded(outgoing, had);
  if (unguarded.size === 0 && !unchecked) return new Set();

  const known = idsOf(had.all('consumers', ...CREDENTIAL_SECTIONS));
  const kindOf = ({ tenant, section }: Entity): string => `${tenant} ${section}`;
  const kinds = new Set(had.all(...CREDENTIAL_SECTIONS).map(kindOf));
  const isNew = ({ body }: Entity): boolean => !known.has(body.id) || !known.has(body['consumer']);
  const isEarly = (one: Entity): boolean =>
    (unguarded.has(one.body['consumer']) && isNew(one)) || (unchecked && !!one.tenant && !kinds.has(kindOf(one)));
  return new Set(wanted.all(...CREDENTIAL_SECTIONS).filter(isEarly));
}

/** Those of Lockstep's own groups that go, which the consumer checks of `outgoing` routes may still ask for. */
export function groupsStillNamed(outgoing: readonly Route[], had: Outline, wanted: Outline): Entity[] {
  const own = had.all('acls').filter(({ owner }) => owner.startsWith('KongConsumer/'));
  if (own.length === 0 || !anyGuarded(outgoing, had)) return [];
  const staying = idsOf(wanted.all('consumers', 'acls'));
  return own.filter(({ body }) => !staying.has(body.id) && staying.has(body['consumer']));
}
