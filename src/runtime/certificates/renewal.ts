import { randomUUID } from 'node:crypto';
import type { RawObject } from '../../model/ports/cluster.ts';
import { expiryOf, newGeneration, renewalAt } from './generations.ts';
import type { Issued, Side } from './generations.ts';
import { hasRestarted } from './objects.ts';

export interface Situation {
  /** What the Secret holds. */
  readonly saved: Issued | undefined;
  /** What it held when this process last read it. So deleting the Secret asks for a renewal. */
  readonly remembered: Issued | undefined;
  /** The gateways'. */
  readonly deployment: RawObject | undefined;
  /** Whether some pod may have read other certificates. At the first install each waits for its Secret. */
  readonly mayHaveStarted: boolean;
  readonly hosts: Readonly<Record<Side, string>>;
  readonly now: number;
}

/** Kong reads its certificates only as it starts. So a renewal adds a generation, and retires the old once no pod has it. */
export async function nextIssued(situation: Situation): Promise<Issued> {
  const { saved, remembered, deployment, mayHaveStarted, hosts, now } = situation;
  const known = saved ?? remembered;
  const [old, next] = known?.generations.filter((one) => expiryOf(one) > now) ?? [];
  const restart = randomUUID();
  // There is nothing to go on from.
  if (!known || !old)
    return { generations: [await newGeneration(hosts, now)], ...((known ?? mayHaveStarted) && { restart }) };
  // A renewal is under way.
  if (next) return !deployment || hasRestarted(deployment, known) ? { generations: [next], restart } : known;
  // One begins.
  if (!saved || now >= renewalAt(old)) return { generations: [old, await newGeneration(hosts, now)], restart };
  const hasExpired = known.generations.length > 1;
  return hasExpired ? { generations: [old], restart } : known;
}
