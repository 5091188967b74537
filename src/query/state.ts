import type { Fleet } from '../machines/fleet.ts';
import { parseKey, type ObjectKey } from '../model/keys.ts';
import type { Hold } from '../model/verdict.ts';
import { isRoute } from './keys.ts';
import type { ObjectState } from './types.ts';

/** Only routes and consumers have a closed form. Anything else that is closed is left out. */
function stateOfHold({ key, state }: Hold): ObjectState {
  if (state === 'retained') return state;
  return state === 'closed' && (isRoute(key) || parseKey(key).kind === 'KongConsumer') ? state : 'dropped';
}

/** Uses the holds that have been reported, so that it agrees with status. */
export function objectStatesIn(fleets: readonly Fleet[]): (key: ObjectKey) => ObjectState {
  const held = new Map(fleets.flatMap(({ reporter }) => reporter.holds()).map((hold) => [hold.key, stateOfHold(hold)]));
  return (key) => held.get(key) ?? (fleets.some(({ store }) => store.get(key)) ? 'serving' : 'missing');
}
