import { filter, map, pairwise, pipe, startWith, type OperatorFunction } from 'rxjs';
import { z } from 'zod';
import { dedicatedFleetName } from '../model/fleets.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { provisionedKey, versionOf } from '../model/provisioned-objects.ts';
import type { ProvisionedChange } from '../model/provisioning.ts';
import type { FeedEvent } from './cache-updates.ts';
import { summarise } from './selections.ts';

type Versions = ReadonlyMap<string, ProvisionedChange>;

const ownersSchema = z.array(z.object({ kind: z.string(), name: z.string(), uid: z.string() })).catch([]);

export function gatewayOwning({ metadata }: RawObject): { name: string; uid: string } | undefined {
  return ownersSchema.parse(metadata['ownerReferences']).find(({ kind }) => kind === 'Gateway');
}

function entryOf(raw: RawObject): [string, ProvisionedChange][] {
  const owner = gatewayOwning(raw);
  if (!owner) return [];
  const [fleet, key] = [dedicatedFleetName({ ...owner, namespace: raw.metadata.namespace ?? '' }), provisionedKey(raw)];
  return [[`${fleet} ${key}`, { fleet, key, version: versionOf(raw) }]];
}

/** Tells which of one kind's provisioned objects have changed, and nothing of what they hold. */
export function provisionedChanges(): OperatorFunction<FeedEvent, ProvisionedChange[]> {
  return pipe(
    summarise(entryOf, (entries) => entries.flat()),
    map((entries): Versions => new Map(entries)),
    startWith<Versions>(new Map()),
    pairwise(),
    map(([before, now]) => [
      ...[...now].flatMap(([id, one]) => (before.get(id)?.version === one.version ? [] : one)),
      ...[...before].flatMap(([id, { fleet, key }]) => (now.has(id) ? [] : { fleet, key })),
    ]),
    filter((changes) => changes.length > 0),
  );
}
