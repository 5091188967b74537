import { sleep, type Cluster, type Identity } from '../../harness/index.ts';

/** Longer than a probe interval and a Gateway's first rests, so that a loop would show. */
const QUIET_MS = 3000;

/** The writes, Lease renewals aside, made during `action` and a while after it. */
export async function writesDuring(
  cluster: Cluster,
  action: () => unknown = () => {},
  identity?: Identity,
): Promise<Record<string, number>> {
  const before = cluster.writes(identity);
  await action();
  await sleep(QUIET_MS);
  const added = Object.entries(cluster.writes(identity)).map(
    ([key, count]) => [key, count - (before[key] ?? 0)] as const,
  );
  return Object.fromEntries(added.filter(([key, count]) => key !== 'leases' && count > 0));
}
