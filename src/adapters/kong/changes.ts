import { dequal } from 'dequal/lite';
import type { EntityChange } from '../../model/companion.ts';
import { digestOf } from '../../model/digest.ts';
import type { Plan } from '../../model/plan.ts';
import { differences } from '../../model/table.ts';
import { fieldsOf } from './loose-json.ts';
import { markerEntities, type Placed } from './marker.ts';
import { filled, type Fill } from './render.ts';

// What a node must put and remove in order to have a plan.

export interface Marked {
  readonly plan: Plan;
  readonly marker: string;
}

const keyOf = (section: string, id: string): string => `${section}/${id}`;

function put({ section, body }: Placed, fill: Fill): EntityChange {
  const entity = filled(body, fill);
  return { section, id: body.id, digest: digestOf(entity), entity };
}

/** Looks only at the shards that the plans do not share, and opens no secret of the `base`. */
export function* changesSince(base: Marked, goal: Marked, fill: Fill): Generator<EntityChange> {
  const changed = (['config', 'targets'] as const).flatMap((table) =>
    differences(base.plan[table], goal.plan[table], Object.is),
  );
  const entitiesOf = ({ plan, marker }: Marked, side: 'before' | 'after'): Placed[] => [
    ...changed.flatMap((difference) => difference[side]?.entities ?? []),
    ...markerEntities(plan.profile, marker),
  ];
  const held = new Map(entitiesOf(base, 'before').map((one) => [keyOf(one.section, one.body.id), one]));
  for (const entity of entitiesOf(goal, 'after')) {
    const key = keyOf(entity.section, entity.body.id);
    if (!dequal(held.get(key)?.body, entity.body)) yield put(entity, fill);
    held.delete(key);
  }
  for (const { section, body } of held.values()) yield { section, id: body.id };
}

/** `digests` is a node's inventory, by section and id. Whatever it lists beyond the `wanted` entities is removed. */
export function* changesFrom(digests: unknown, wanted: readonly Placed[], fill: Fill): Generator<EntityChange> {
  const kept = new Set<string>();
  for (const entity of wanted) {
    const change = put(entity, fill);
    kept.add(keyOf(change.section, change.id));
    if (fieldsOf(fieldsOf(digests)[change.section])[change.id] !== change.digest) yield change;
  }
  for (const [section, ids] of Object.entries(fieldsOf(digests))) {
    for (const id of Object.keys(fieldsOf(ids))) if (!kept.has(keyOf(section, id))) yield { section, id };
  }
}
