import type { Fleet } from '../machines/fleet.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';

export interface Expiry {
  readonly fleet: string;
  /** A Secret or ConfigMap. */
  readonly key: ObjectKey;
  /** Of a bundle of CAs, the one that lasts longest. */
  readonly notAfter: number;
}

function notAfterOf(object: ClusterObject): number | undefined {
  const content = object.kind === 'Secret' ? object.content : undefined;
  if (content?.certificate?.usable) return content.certificate.notAfter;
  const authority = object.kind === 'ConfigMap' ? object.authority : content?.authority;
  return authority?.usable ? Math.max(...authority.certificates.map(({ notAfter }) => notAfter)) : undefined;
}

/** Of the certificates in the wanted revision, which has the last good one in place of a broken renewal. */
export function expiriesIn({ name: fleet, revisions, rollout }: Fleet): Expiry[] {
  const { snapshots = [] } = revisions.get(rollout.context.wanted) ?? {};
  return snapshots.flat().flatMap(({ key, snapshot }) => {
    const notAfter = notAfterOf(snapshot.object);
    return notAfter === undefined ? [] : [{ fleet, key, notAfter }];
  });
}
