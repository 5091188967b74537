import type { Fleet } from '../../machines/fleet.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isKind } from '../../model/kinds.ts';
import type { Hold } from '../../model/verdict.ts';
import type { Fate } from '../api.ts';

export const isRoute = (key: ObjectKey): boolean => /Route$|^Ingress$/.test(parseKey(key).kind);

/** Only routes and consumers have a closed form. Anything else that is closed is simply left out. */
export function fateOfHold({ key, state }: Hold): Fate {
  if (state === 'retained') return state;
  return state === 'closed' && (isRoute(key) || parseKey(key).kind === 'KongConsumer') ? state : 'dropped';
}

export function isObjectKey(text: string): text is ObjectKey {
  const [kind = '', , name, ...rest] = text.split('/');
  return isKind(kind) && Boolean(name) && rest.length === 0 && !text.includes(' ');
}

/** Goes by the holds that are reported, so that it agrees with the verdict and with status. */
export function fatesIn(fleets: readonly Fleet[]): (key: ObjectKey) => Fate {
  const held = new Map(fleets.flatMap(({ reporter }) => reporter.holds()).map((hold) => [hold.key, fateOfHold(hold)]));
  return (key) => held.get(key) ?? (fleets.some(({ store }) => store.get(key)) ? 'serving' : 'missing');
}
