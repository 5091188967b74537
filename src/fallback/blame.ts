import type { ObjectKey } from '../model/keys.ts';
import type { Quarantined } from '../model/ledger.ts';
import { sortedUnique } from '../model/order.ts';
import { ALL_PARTS } from '../model/overlay.ts';
import type { Entity, Plan } from '../model/plan.ts';
import type { KongError } from '../model/ports/kong.ts';
import type { Compiled, InEffect } from '../model/revision.ts';
import { lookUp } from '../model/table.ts';
import type { Table } from '../model/table.ts';

export const NO_CULPRIT = 'Kong refuses the configuration, and no object could be found to blame';

const OBJECTIONS_KEPT = 8;
const CLASH = /unique|already declared/i;
const UNIQUE_FIELDS = ['id', 'name', 'instance_name', 'username', 'custom_id', 'key', 'client_id', 'prefix', 'cert'];

/** Maps what Kong objected to back to the snapshots behind it, by our own record of who yielded each entity. */
export function blame(
  objections: readonly KongError[],
  plan: Plan,
  snapshots: Table<InEffect>,
  signature: string,
): Quarantined[] {
  if (objections.length === 0) return [];
  const entities = entitiesById(plan, new Set(objections.map(({ entity }) => entity?.id)));
  const charges = new Map<ObjectKey, { objection: KongError; part: string | undefined }[]>();
  for (const objection of objections) {
    const entity = entities.get(objection.entity?.id ?? '');
    if (!entity) continue;
    const owner = entity.fieldOwners?.[objection.field?.split('.')[0] ?? ''] ?? entity.owner;
    const part = owner === entity.owner ? entity.part : undefined;
    charges.set(owner, [...(charges.get(owner) ?? []), { objection, part }]);
  }
  return sortedUnique(charges.keys()).flatMap((key) => {
    const row = lookUp(snapshots, key);
    const charged = charges.get(key) ?? [];
    const parts = charged.flatMap(({ part }) => part ?? []);
    const reasons = charged.map(({ objection }) => objection);
    const clashing = reasons.flatMap(
      ({ entity, message }) => (CLASH.test(message) && entities.get(entity?.id ?? '')) || [],
    );
    const conflictsWith = otherParties(clashing, plan)
      .flatMap((other) => (other === key ? [] : (lookUp(snapshots, other) ?? [])))
      .map((other) => ({ key: other.key, version: other.snapshot.object.version }));
    return row
      ? [{ ...quarantineEntry(row, signature, reasons, parts), ...(conflictsWith[0] && { conflictsWith }) }]
      : [];
  });
}

function quarantineEntry(
  { key, snapshot, closed }: InEffect,
  signature: string,
  objections: readonly KongError[],
  parts: readonly string[],
): Quarantined {
  // One bad plugin is refused once for each route it is on.
  const distinct = new Map(objections.map(({ field, message }) => [`${field}: ${message}`, { field, message }]));
  const reasons = sortedUnique(distinct.keys()).flatMap((text) => distinct.get(text) ?? []);
  return {
    key,
    fingerprint: snapshot.fingerprint,
    signature,
    objections: reasons
      .slice(0, OBJECTIONS_KEPT)
      .map(({ field, message }) => (field ? { field, message } : { message })),
    // If Kong refuses even the closed form and does not say where, none of it can stay.
    parts: closed && parts.length === 0 ? [ALL_PARTS] : sortedUnique(parts),
    mayConflict: objections.some(({ message }) => CLASH.test(message)),
  };
}

/** The owners of the entities that have one of these entities' unique values. */
function otherParties(clashing: readonly Entity[], { config }: Plan): ObjectKey[] {
  if (clashing.length === 0) return [];
  const valuesOf = ({ section, body }: Entity): string[] =>
    UNIQUE_FIELDS.filter((field) => body[field] !== undefined && (section !== 'plugins' || field !== 'name')).map(
      (field) => JSON.stringify([section, field, body[field]]),
    );
  const values = new Set(clashing.flatMap(valuesOf));
  const others = config
    .flat()
    .flatMap(({ entities }) => entities.filter((one) => valuesOf(one).some((value) => values.has(value))));
  return sortedUnique(others.map(({ owner }) => owner)).slice(0, OBJECTIONS_KEPT);
}

/** The routes that bring an object into a configuration. A rule of theirs that was hidden until now may be the real culprit. */
export function usersOf(key: ObjectKey, { plans, snapshots }: Compiled): ObjectKey[] {
  const fragments = Object.values(plans).flatMap(({ config }) =>
    config.flat().filter(({ uses }) => uses.includes(key)),
  );
  const users = fragments.flatMap((fragment) => lookUp(snapshots, fragment.key)?.key ?? []);
  return sortedUnique(users.filter((user) => user !== key)).slice(0, OBJECTIONS_KEPT);
}

function entitiesById(plan: Plan, ids: ReadonlySet<string | undefined>): Map<string, Entity> {
  const found = new Map<string, Entity>();
  for (const shard of [...plan.config, ...plan.targets]) {
    for (const { entities } of shard)
      for (const entity of entities) if (ids.has(entity.body.id)) found.set(entity.body.id, entity);
  }
  return found;
}
