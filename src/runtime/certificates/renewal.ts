import { randomUUID } from 'node:crypto';
import type { RawObject } from '../../model/ports/cluster.ts';
import { expiryOf, newGeneration, renewalAt } from './generations.ts';
import type { Issued, Side } from './generations.ts';
import { hasPods, hasRestarted } from './objects.ts';

export interface Situation {
  /** What the Secret holds. */
  readonly saved: Issued | undefined;
  /** What it held when this process last read it. So deleting the Secret asks for a renewal. */
  readonly remembered: Issued | undefined;
  /** The gateways'. */
  readonly deployment: RawObject | undefined;
  readonly hosts: Readonly<Record<Side, string>>;
  readonly now: number;
}

/** Kong reads its certificates only as it starts. So a renewal adds a generation, and retires the old once no pod has it. */
export async function nextIssued({ saved, remembered, deployment, hosts, now }: Situation): Promise<Issued> {
  const known = saved ?? remembered;
  const [old, next] = known?.generations.filter((one) => expiryOf(one) > now) ?? [];
  const restart = randomUUID();
  if (!known || !old) {
    // At the first install no pod has started, as each waits for its Secret.
    const mustRestart = known ?? (deployment && hasPods(deployment));
    return { generations: [await newGeneration(hosts, now)], ...(mustRestart && { restart }) };
  }
  if (next) return !deployment || hasRestarted(deployment, known) ? { generations: [next], restart } : known;
  if (!saved || now >= renewalAt(old)) return { generations: [old, await newGeneration(hosts, now)], restart };
  return known.generations.length > 1 ? { generations: [old], restart } : known;
}
