// What is revoked stays revoked: the changes that no pause or rollback keeps from the gateways.
import { sameVersion } from '../../model/history.ts';
import { parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { CREDENTIAL_LABEL } from '../../model/kinds.ts';
import type { Kind } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';

/** A Namespace has reservations, and the labels by which listeners admit routes. A ConfigMap has authorities. */
const FLOWING: readonly Kind[] = [
  'EndpointSlice',
  'KongConsumer',
  'ReferenceGrant',
  'Namespace',
  'ConfigMap',
  'KongLicense',
];

export const alwaysFlows = (key: ObjectKey): boolean => FLOWING.includes(parseKey(key).kind);

/** Of Secrets, only a plugin's can be paused, and only if its content was read while the cluster had it. */
export function isPausable(object: ClusterObject): boolean {
  if (object.kind !== 'Secret') return !FLOWING.includes(object.kind);
  const { content, labels } = object;
  return !!content && !content.certificate && !content.authority && !(CREDENTIAL_LABEL in labels);
}

export function isCertificate(object: ClusterObject | undefined): boolean {
  return object?.kind === 'Secret' && object.content?.certificate !== undefined;
}

/** The version to serve while an order asks for `earlier`. */
export function whilePaused(
  earlier: ClusterObject | undefined,
  latest: ClusterObject | undefined,
): ClusterObject | undefined {
  const either = earlier ?? latest;
  if (!either || sameVersion(earlier, latest)) return latest;
  if (either.kind !== 'Secret') return isPausable(either) ? earlier : latest;
  // A new Secret does nothing until an object names it.
  if (!earlier || (latest && CREDENTIAL_LABEL in latest.labels)) return latest;
  // A certificate is renewed, but stays if its Secret is deleted.
  if (isCertificate(earlier)) return latest ?? earlier;
  return isPausable(earlier) ? earlier : latest;
}
