import { dequal } from 'dequal/lite';
import { failure } from '../../model/failure.ts';
import type { Outcome } from '../../model/failure.ts';
import { GATEWAY_LABEL } from '../../model/fleets.ts';
import type { Resource } from '../../model/kinds.ts';
import type { ObjectAddress, RawObject } from '../../model/ports/cluster.ts';
import { versionOf } from '../../model/provisioned-objects.ts';
import { PROVISIONER_LABEL } from '../../model/provisioning.ts';
import type { ResultOf } from '../../model/requests.ts';
import { gatewayOwning } from '../../streams/index.ts';
import { renewalAt, tlsOf } from '../certificates/generations.ts';
import type { Issued } from '../certificates/generations.ts';
import { savedIn, withIssued, withTls } from '../certificates/objects.ts';
import { nextIssued } from '../certificates/renewal.ts';
import type { ShellDeps } from '../deps.ts';
import type { Handlers } from './handler.ts';

type Found = Outcome<{ readonly object?: RawObject }>;

/** How often a renewal looks whether the pods have been replaced. */
const RENEWAL_POLL_MS = 3000;

function addressOf({ kind, metadata: { namespace = '', name } }: RawObject): ObjectAddress {
  return { resource: kind as Resource, namespace, name };
}

/** Either mark will do, so that the other is repaired. */
function isOurs(found: RawObject, manifest: RawObject): boolean {
  const labelOf = ({ metadata }: RawObject, key: string): unknown =>
    (metadata['labels'] as Record<string, string> | undefined)?.[key];
  return (
    gatewayOwning(found)?.uid === gatewayOwning(manifest)?.uid ||
    [GATEWAY_LABEL, PROVISIONER_LABEL].every((key) => labelOf(found, key) === labelOf(manifest, key))
  );
}

function contentOf({ metadata: { labels, annotations = {}, ownerReferences }, data }: RawObject): unknown {
  return [labels, annotations, ownerReferences, data];
}

/** A tenant can write this Secret, and what cannot be read is replaced like any other drift. */
function readable(secret: RawObject | undefined): Issued | undefined {
  try {
    return savedIn(secret);
  } catch {
    return undefined;
  }
}

export function provisionRequests(deps: ShellDeps): Handlers<'certify' | 'provision' | 'remove'> {
  const { core, cluster, kong, clock, pluginFiles } = deps;
  /** By domain. When a Secret is deleted, a renewal goes on from here. */
  const known = new Map<
    string,
    { readonly fleet: string; readonly uid: string | undefined; readonly issued: Issued }
  >();

  function forgetEndedFleets(): void {
    const live = new Set(core.fleets.map(({ name }) => name));
    for (const [domain, { fleet }] of known)
      if (!live.has(fleet) && known.delete(domain)) kong.useTls(`pod.${domain}`, undefined);
  }

  async function find(address: ObjectAddress, signal: AbortSignal): Promise<Found> {
    const read = await cluster.get(address, signal);
    return !read.ok && read.reason === 'not-found' ? { ok: true } : read;
  }

  async function findOurs(manifest: RawObject, signal: AbortSignal): Promise<Found> {
    const found = await find(addressOf(manifest), signal);
    if (!found.ok || !found.object || isOurs(found.object, manifest)) return found;
    return failure('conflict', `a ${manifest.kind} named ${manifest.metadata.name} exists, and is not this Gateway's`);
  }

  async function apply(
    manifest: RawObject,
    before: RawObject | undefined,
    signal: AbortSignal,
  ): Promise<ResultOf<'provision'>> {
    const { resource, namespace } = addressOf(manifest);
    const { name = '', uid } = gatewayOwning(manifest) ?? {};
    // Kubernetes may be deleting it with its Gateway, before we have heard of that.
    const owner = before ? undefined : await find({ resource: 'Gateway', namespace, name }, signal);
    if (owner && !owner.ok) return owner;
    if (owner && (owner.object?.metadata.uid !== uid || owner.object?.metadata['deletionTimestamp']))
      return failure('absent', `Gateway ${namespace}/${name} has been deleted`);
    const written = await cluster.apply(resource, manifest, signal);
    if (!written.ok) return written;
    const version = versionOf(written.object);
    return {
      ok: true,
      version,
      ...(!before ? { wrote: 'created' } : versionOf(before) !== version && { wrote: 'updated' }),
    };
  }

  return {
    async provision({ manifest }, signal) {
      const found = await findOurs(manifest, signal);
      const whole = manifest.kind === 'ConfigMap' ? { ...manifest, data: pluginFiles } : manifest;
      return found.ok ? apply(whole, found.object, signal) : found;
    },

    async remove({ address }, signal) {
      const removed = await cluster.remove(address, signal);
      return !removed.ok && removed.reason === 'not-found' ? { ok: true } : removed;
    },

    async certify({ fleet, manifest, domain, mayWrite }, signal) {
      forgetEndedFleets();
      const uid = gatewayOwning(manifest)?.uid;
      const remember = (issued: Issued): void => {
        known.set(domain, { fleet, uid, issued });
        kong.useTls(`pod.${domain}`, tlsOf(issued, 'controller'));
      };
      const found = await findOurs(manifest, signal);
      if (!found.ok) return found;
      const saved = readable(found.object);
      if (saved) remember(saved);
      if (!mayWrite) return { ok: true, version: found.object && versionOf(found.object) };

      const deployment = await find({ ...addressOf(manifest), resource: 'Deployment' }, signal);
      if (!deployment.ok) return deployment;
      const remembered = known.get(domain);
      const issued = await nextIssued({
        saved,
        remembered: remembered?.uid === uid ? remembered?.issued : undefined,
        deployment: deployment.object,
        mayHaveStarted: deployment.object !== undefined,
        hosts: { gateway: `*.${domain}`, controller: 'lockstep' },
        now: clock.now(),
      });
      const whole = withIssued(withTls(manifest, issued, 'gateway'), issued);
      // A renewal asks again and again while the pods are replaced.
      const result =
        found.object && dequal(contentOf(found.object), contentOf(whole))
          ? { ok: true as const, version: versionOf(found.object) }
          : await apply(whole, found.object, signal);
      if (!result.ok) return result;
      remember(issued);
      const renewAt = issued.generations.length > 1 ? clock.now() + RENEWAL_POLL_MS : renewalAt(issued.generations[0]);
      return { ...result, restart: issued.restart, renewAt };
    },
  };
}
