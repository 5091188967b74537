import type { Outcome } from '../../model/failure.ts';
import type { ClusterPort, ObjectAddress, RawObject } from '../../model/ports/cluster.ts';

/** A list with a name selector, for where RBAC allows no `get`. */
export async function readByName(
  cluster: ClusterPort,
  address: ObjectAddress,
  signal: AbortSignal,
): Promise<Outcome<{ readonly object?: RawObject }>> {
  const found: RawObject[] = [];
  const listed = await cluster.list(address, (items) => found.push(...items), signal);
  return listed.ok ? { ok: true, object: found[0] } : listed;
}
