import type { Fleet } from '../machines/fleet.ts';
import { parseKey, type ObjectKey } from '../model/keys.ts';
import type { Hold } from '../model/verdict.ts';
import { isDeferred, type DatedHold } from '../status/complaints.ts';
import { isRoute } from './keys.ts';
import type { ObjectState } from './types.ts';

/** Only routes and consumers have a closed form. Anything else that is closed is left out. */
function stateOfHold({ key, state }: Hold): ObjectState {
  if (state === 'retained') return state;
  return state === 'closed' && (isRoute(key) || parseKey(key).kind === 'KongConsumer') ? state : 'dropped';
}

/**
 * What is held back, by key. Status waits until a revision is vetted, so this adds the findings that wait with it: an
 * object counts as held from the moment that it is refused. Every view reads holds from here, so that they agree.
 */
export function holdsIn({ reporter, reporting, revisions }: Fleet): Map<ObjectKey, DatedHold> {
  const holds = new Map(reporter.holds().map((hold) => [hold.key, hold]));
  for (const { revision, findings } of reporting.context.unvetted) {
    const at = revisions.get(revision)?.at ?? revisions.desired?.at ?? 0;
    for (const finding of findings) {
      const { key, hold } = finding;
      if (!hold) holds.delete(key);
      else if (!isDeferred(finding)) holds.set(key, { ...hold, since: holds.get(key)?.since ?? at });
    }
  }
  return holds;
}

export function objectStatesIn(fleets: readonly Fleet[]): (key: ObjectKey) => ObjectState {
  const held = new Map(fleets.flatMap((fleet) => [...holdsIn(fleet)]));
  return (key) => {
    const hold = held.get(key);
    return hold ? stateOfHold(hold) : fleets.some(({ store }) => store.get(key)) ? 'serving' : 'missing';
  };
}
