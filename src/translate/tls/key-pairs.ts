import type { Collection, Derivations, Memo } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Secret } from '../../model/objects/index.ts';
import type { Decision, Draft, Fault, Overlay } from '../../model/overlay.ts';
import type { Entity } from '../../model/plan.ts';
import { traitsOf } from '../../model/traits.ts';
import type { Lowered } from '../../model/translation.ts';
import { invalidField } from '../faults.ts';
import { forAnyProfile } from '../fragments.ts';
import { entityId, tagsOf } from '../kong/index.ts';
import { originOf, tagFaults } from '../origin.ts';

interface KeyPairDraft extends Draft {
  readonly usable?: {
    readonly entity: Entity;
    /** Equal when two Secrets hold the same certificate. */
    readonly token: string;
    readonly notAfter: number;
    readonly keyType?: string;
  };
}

/** Keyed by the key of a TLS Secret. */
export type KeyPairs = Memo<Decision<KeyPairDraft>>;

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

function draftKeyPair(secret: Secret): KeyPairDraft {
  const { values = {}, certificate: facts } = secret.content ?? {};
  const { 'tls.crt': cert, 'tls.key': key } = values;
  if (!facts?.usable || !cert || !key) {
    const problem = facts?.usable === false ? facts.problem : 'needs tls.crt and tls.key';
    return { faults: [invalidField(secret, 'data', problem)] };
  }
  // Text around a PEM block is ignored here, but Kong would take the whole for a reference.
  if (traitsOf([cert.sealed, key.sealed]).has('vault reference')) {
    return { faults: [invalidField(secret, 'data', 'must hold PEM, and not a {vault://...} reference')] };
  }
  const owner = keyOf(secret);
  // Manifests read from a folder may have no UID.
  const id = UUID.test(secret.uid) ? secret.uid : entityId('certificates', owner);
  const body = { id, cert: cert.sealed, key: key.sealed, tags: tagsOf(originOf(secret)) };
  const entity: Entity = { section: 'certificates', body, owner };
  const { notAfter, keyType } = facts;
  return { faults: tagFaults(secret), usable: { entity, token: cert.sealed.$sealed, notAfter, keyType } };
}

export function decideKeyPairs(overlay: Overlay): KeyPairs {
  return overlay.onDemand('certificate', { kinds: ['Secret'], retention: 'allowed' }, draftKeyPair);
}

export function expiryOf(overlay: Overlay, secret: ObjectKey, notAfter: number): Fault[] {
  const message = `the certificate expired at ${new Date(notAfter).toISOString()}, and is still served`;
  return overlay.hasPassed(notAfter) ? [{ culprit: secret, kind: 'invalid', message }] : [];
}

/** One certificate for each Secret that one of `users` names. */
export function keyPairFragments(
  graph: Derivations,
  keyPairs: KeyPairs,
  users: readonly Collection<ObjectKey>[],
): Collection<Lowered> {
  const inUse = graph.tally('certificate.users', users, (secret) => [secret]);
  return graph.each('certificate.fragment', inUse, (_, key): Lowered | undefined => {
    const entity = keyPairs.get(key).served?.usable?.entity;
    return entity && forAnyProfile(key, [entity]);
  });
}
