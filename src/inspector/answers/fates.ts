import type { Fleet } from '../../machines/fleet.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isKind } from '../../model/kinds.ts';
import type { Fate } from '../api.ts';

const OF_HOLD = { retained: 'retained', closed: 'closed', waiting: 'dropped' } as const;

export function isObjectKey(text: string): text is ObjectKey {
  const [kind = '', , name, ...rest] = text.split('/');
  return isKind(kind) && Boolean(name) && rest.length === 0 && !text.includes(' ');
}

/** Goes by the holds that are reported, so that it agrees with the verdict and with status. */
export function fatesIn(fleets: readonly Fleet[]): (key: ObjectKey) => Fate {
  const held = new Map(
    fleets.flatMap(({ reporter }) => reporter.holds()).map(({ key, state }) => [key, OF_HOLD[state]]),
  );
  return (key) => held.get(key) ?? (fleets.some(({ bench }) => bench.compiler.store.get(key)) ? 'serving' : 'missing');
}
