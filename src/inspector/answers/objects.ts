import type { Core } from '../../machines/core.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareText } from '../../model/order.ts';
import { explain, objectStatesIn, type History } from '../../query/index.ts';
import type { Listing, ObjectDetail, ObjectSummary } from '../api.ts';
import { firstOf } from './listing.ts';

const MATCHES_LISTED = 50;
const PARTS_LISTED = 100;

/** Those whose key has every word of `query`, in any case. Objects that are held back come first. */
export function searchObjects(core: Core, query: string): Listing<ObjectSummary> {
  const words = query.toLowerCase().split(/\s+/);
  const paused = new Set(core.view().pause?.heldEdits);
  const keys = new Set(paused);
  for (const { store } of core.fleets) for (const object of store.objects()) keys.add(keyOf(object));
  const stateOf = objectStatesIn(core.fleets);
  const matches = [...keys]
    .filter((key) => words.every((word) => key.toLowerCase().includes(word)))
    .map((key): ObjectSummary => ({ key, fate: paused.has(key) ? 'paused' : stateOf(key) }));
  const rank = ({ fate }: ObjectSummary): number => Number(fate === 'serving');
  return firstOf(
    matches.sort((a, b) => rank(a) - rank(b) || compareText(a.key, b.key)),
    MATCHES_LISTED,
  );
}

export function objectDetail(core: Core, history: History, key: ObjectKey): ObjectDetail {
  const { entities, holdsBack, nodes: _, ...explanation } = explain(core, history, key);
  const editHeld = core.view().pause?.heldEdits.includes(key) ?? false;
  return {
    ...explanation,
    editHeld,
    entities: firstOf(entities, PARTS_LISTED),
    holdsBack: firstOf(holdsBack, PARTS_LISTED),
  };
}
