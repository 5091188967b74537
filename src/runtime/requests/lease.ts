import type { Outcome } from '../../model/failure.ts';
import { apiVersionOf } from '../../model/kinds.ts';
import type { ObjectAddress, RawObject, Written } from '../../model/ports/cluster.ts';
import type { Lease } from '../../model/requests.ts';
import type { ShellDeps } from '../deps.ts';
import type { Handlers } from './handler.ts';
import { microTime } from './timestamps.ts';

interface LeaseSpec {
  readonly holderIdentity?: string;
  readonly leaseDurationSeconds?: number;
  readonly acquireTime?: string;
  readonly renewTime?: string;
  readonly leaseTransitions?: number;
}

interface RawLease extends RawObject {
  readonly spec?: LeaseSpec;
}

function leaseOf({ metadata, spec }: RawLease): Lease {
  return {
    holder: spec?.holderIdentity ?? '',
    durationMs: (spec?.leaseDurationSeconds ?? 0) * 1000,
    acquiredAt: Date.parse(spec?.acquireTime ?? '') || 0,
    renewedAt: Date.parse(spec?.renewTime ?? '') || 0,
    transitions: spec?.leaseTransitions ?? 0,
    resourceVersion: metadata.resourceVersion,
  };
}

function specOf(lease: Lease): LeaseSpec {
  return {
    holderIdentity: lease.holder,
    // Rounded up, so that no rival takes over sooner than this replica expects. The API refuses 0.
    leaseDurationSeconds: Math.max(1, Math.ceil(lease.durationMs / 1000)),
    acquireTime: microTime(lease.acquiredAt),
    renewTime: microTime(lease.renewedAt),
    leaseTransitions: lease.transitions,
  };
}

export function leaseRequests({ cluster, settings }: ShellDeps): Handlers<'read-lease' | 'write-lease'> {
  /** The Lease as last read or written, so that a write keeps the fields that others set. */
  let latest: RawLease | undefined;

  function address(): ObjectAddress {
    if (!settings.election) throw new Error('leader election is off');
    return { resource: 'Lease', namespace: settings.election.namespace, name: settings.election.name };
  }

  function remember(answer: Written): Outcome<{ lease: Lease }> {
    if (!answer.ok) return answer;
    latest = answer.object;
    return { ok: true, lease: leaseOf(latest) };
  }

  return {
    async 'read-lease'(_, signal) {
      const read = remember(await cluster.get(address(), signal));
      return !read.ok && read.reason === 'not-found' ? { ok: true } : read;
    },

    async 'write-lease'({ lease }, signal) {
      const { namespace, name } = address();
      const { resourceVersion } = lease;
      const kept = resourceVersion ? latest : undefined;
      const object = {
        ...kept,
        apiVersion: apiVersionOf('Lease'),
        kind: 'Lease',
        metadata: { ...kept?.metadata, namespace, name, resourceVersion },
        spec: { ...kept?.spec, ...specOf(lease) },
      };
      return remember(await cluster[resourceVersion ? 'update' : 'create']('Lease', object, signal));
    },
  };
}
