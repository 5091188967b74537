import { firstValueFrom, takeUntil, toArray } from 'rxjs';
import { whenAborted } from '../../model/abort.ts';
import { failure, type Outcome } from '../../model/failure.ts';
import type { ClusterPort, ObjectAddress, RawObject } from '../../model/ports/cluster.ts';

/** A list with a name selector, for where RBAC allows no `get`. */
export async function readByName(
  cluster: ClusterPort,
  address: ObjectAddress,
  signal: AbortSignal,
): Promise<Outcome<{ readonly object?: RawObject }>> {
  const events = await firstValueFrom(cluster.list(address).pipe(takeUntil(whenAborted(signal)), toArray()));
  const [object] = events.flatMap((event) => (event.type === 'page' ? event.items : []));
  const last = events.at(-1);
  if (last?.type !== 'listed') return failure('interrupted', `list ${address.resource} ${address.name}: abandoned`);
  return last.result.ok ? { ok: true, object } : last.result;
}
