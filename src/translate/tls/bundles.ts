import type { Collection, Derivations } from '../../model/derive/index.ts';
import { describeKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { TrustedCertificate } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Entity } from '../../model/plan.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import { forAnyProfile } from '../fragments.ts';
import { entityId } from '../kong/index.ts';

// The CAs in the ConfigMaps that BackendTLSPolicies and Gateways name.

/** Its id follows from its content. */
export type BundledAuthority = { readonly id: string; readonly cert: TrustedCertificate['pem'] };

export function authoritiesIn({ store, overlay }: TranslationInputs, key: ObjectKey): BundledAuthority[] | Problem {
  const refuse = (what: string): Problem => ({
    reason: 'InvalidCACertificateRef',
    message: `${describeKey(key)} ${what}`,
  });
  const owner = store.all('ConfigMap').get(key);
  if (!owner) return refuse('does not exist, or lacks the label of --configmap-label-selector');
  // Kong refuses a whole configuration that holds an expired CA.
  const certificates = owner.authority?.usable ? owner.authority.certificates : [];
  const usable = certificates.filter(({ isCa, notAfter }) => isCa && !overlay.hasPassed(notAfter));
  if (usable.length === 0) return refuse('has no unexpired CA certificate in ca.crt');
  return usable.map(({ fingerprint, pem }) => ({ id: entityId('ca_certificates', fingerprint), cert: pem }));
}

export function idsOf(authorities: readonly BundledAuthority[]): string[] {
  return sortedUnique(authorities.map(({ id }) => id));
}

/** One fragment for each CA. The collections are keyed by the objects that name them. */
export function bundleFragments(
  graph: Derivations,
  named: readonly Collection<readonly BundledAuthority[]>[],
): Collection<Lowered> {
  const users = graph.index('tls-policy.authorities', named, (authorities, owner) =>
    authorities.map((body): [string, Entity] => [
      `policy-authority:${body.id}`,
      { section: 'ca_certificates', body, owner: owner as ObjectKey },
    ]),
  );
  return graph.each('tls-policy.fragment', users, (copies, key) =>
    forAnyProfile(key, copies.slice(0, 1), [...new Set(copies.map(({ owner }) => owner))]),
  );
}
