import type { ObjectKey } from '../model/keys.ts';
import { sortedUnique } from '../model/order.ts';
import type { Entity, Fragment, Profile } from '../model/plan.ts';
import { ANY_PROFILE } from '../model/translation.ts';
import type { Lowered } from '../model/translation.ts';

/** A fragment that every node gets. By default it uses the objects that own its entities. */
export function forAnyProfile(
  key: string,
  entities: readonly Entity[],
  uses = sortedUnique(entities.flatMap(ownersOf)),
): Lowered {
  return { [ANY_PROFILE]: { key, entities, uses } };
}

export function forEachProfile(profiles: readonly Profile[], fragmentOf: (profile: Profile) => Fragment): Lowered {
  return Object.fromEntries(profiles.map((profile) => [profile.id, fragmentOf(profile)]));
}

export function ownersOf({ owner, fieldOwners = {} }: Entity): ObjectKey[] {
  return [owner, ...Object.values(fieldOwners)];
}
