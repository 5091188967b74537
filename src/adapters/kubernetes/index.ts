import { tap } from 'rxjs';
import { apiVersionOf, type Resource } from '../../model/kinds.ts';
import type { ClusterPort } from '../../model/ports/cluster.ts';
import { findConnection, type ConnectionOptions } from './kubeconfig.ts';
import { list } from './list.ts';
import { ObjectCalls } from './objects.ts';
import { TokenBucket } from './token-bucket.ts';
import { Transport } from './transport.ts';
import { watch } from './watch.ts';

export interface Timeouts {
  /** A call on one object. */
  readonly requestMs: number;
  /** One page of a list. */
  readonly pageMs: number;
  /** The longest that a watch lasts. */
  readonly watchMs: number;
  /** How long past its end a watch may stay open before it counts as stalled. */
  readonly watchGraceMs: number;
}

export interface KubernetesOptions extends ConnectionOptions {
  /** The limit on writes. Reads and Leases are not limited. */
  readonly qps: number;
  readonly burst: number;
  readonly timeouts?: Partial<Timeouts>;
}

const DEFAULT_TIMEOUTS: Timeouts = { requestMs: 15_000, pageMs: 65_000, watchMs: 45_000, watchGraceMs: 10_000 };

/** Opens no connection yet. Throws one line if the configuration is missing or unreadable. */
export function createKubernetesCluster(options: KubernetesOptions): ClusterPort {
  const { requestMs, pageMs, watchMs, watchGraceMs } = { ...DEFAULT_TIMEOUTS, ...options.timeouts };
  const transport = new Transport(findConnection(options));
  const objects = new ObjectCalls(transport, new TokenBucket(options.qps, options.burst), requestMs);
  const listedVersions = new Map<Resource, string>();

  return {
    list: (scope) =>
      list(transport, scope, pageMs).pipe(
        tap((event) => {
          if (event.type === 'listed' && event.result.ok) listedVersions.set(scope.resource, event.result.apiVersion);
        }),
      ),
    watch: (scope, from) => watch(transport, scope, from, { watchMs, watchGraceMs }),
    get: (address, signal) =>
      objects.get(address, listedVersions.get(address.resource) ?? apiVersionOf(address.resource), signal),
    create: (resource, object, signal) => objects.write('create', resource, object, signal),
    update: (resource, object, signal) => objects.write('update', resource, object, signal),
    updateStatus: (resource, object, signal) => objects.write('update status of', resource, object, signal),
    apply: (resource, object, signal) => objects.write('apply', resource, object, signal),
    remove: (address, signal) => objects.remove(address, signal),
    close: () => transport.close(),
  };
}
