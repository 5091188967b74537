import type { Collection, Memo } from '../../model/derive/index.ts';
import { describeKey, objectKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { BackendTLSPolicy, Reference, TrustedCertificate } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Decision, Draft } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import { invalidField } from '../faults.ts';
import { hostnameProblem } from '../hostnames.ts';
import { entityId } from '../kong/index.ts';
import { ageOf, oldest } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import type { BackendTls } from '../routing-model.ts';

export interface TlsPolicyDraft extends Draft {
  /** The reason for `Accepted` when it has faults. */
  readonly reason: string;
  readonly unresolved: readonly Problem[];
  readonly authorities: readonly { readonly id: string; readonly cert: TrustedCertificate['pem'] }[];
  readonly tls: BackendTls;
}

/** A policy that targets a Service, or one of its ports. */
export interface Targeting extends KeyedAge {
  readonly sectionName?: string;
}

export interface TlsPolicies {
  readonly decisions: Memo<Decision<TlsPolicyDraft>>;
  /** By Service. */
  readonly targeting: Collection<readonly Targeting[]>;
  /** A tracked read of the decision on the policy that governs a Service's port, if one does. */
  readonly governing: (service: ObjectKey, portName: string) => Decision<TlsPolicyDraft> | undefined;
}

export function servicesOf({ namespace, targetRefs }: BackendTLSPolicy): (readonly [ObjectKey, string | undefined])[] {
  return targetRefs
    .filter(({ group, kind }) => group === '' && kind === 'Service')
    .map(({ name, sectionName }) => [objectKey('Service', namespace, name), sectionName]);
}

function certificatesIn(
  { store, overlay }: TranslationInputs,
  namespace: string,
  { group, kind, name }: Reference,
): readonly TrustedCertificate[] | Problem {
  if (group !== '' || kind !== 'ConfigMap') return { reason: 'InvalidKind', message: 'a CA must be in a ConfigMap' };
  const key = objectKey(kind, namespace, name);
  const refuse = (what: string): Problem => ({
    reason: 'InvalidCACertificateRef',
    message: `${describeKey(key)} ${what}`,
  });
  const owner = store.all(kind).get(key);
  if (!owner) return refuse('does not exist, or lacks the label of --configmap-label-selector');
  // Kong refuses a whole configuration that holds an expired CA.
  const certificates = owner.authority?.usable ? owner.authority.certificates : [];
  const usable = certificates.filter(({ isCa, notAfter }) => isCa && !overlay.hasPassed(notAfter));
  return usable.length > 0 ? usable : refuse('has no unexpired CA certificate in ca.crt');
}

function draftPolicy(inputs: TranslationInputs, policy: BackendTLSPolicy): TlsPolicyDraft {
  const { namespace, hostname, caCertificateRefs, wellKnownCACertificates, subjectAltNames } = policy;
  const found = caCertificateRefs.map((reference) => certificatesIn(inputs, namespace, reference));
  const authorities = found
    .flatMap((one) => ('reason' in one ? [] : one))
    .map(({ fingerprint, pem }) => ({ id: entityId('ca_certificates', fingerprint), cert: pem }));
  const unresolved = found.filter((one) => 'reason' in one);
  const otherNames = subjectAltNames.length > 0 && subjectAltNames.every((name) => name.hostname !== hostname);

  const checks: [message: string | false | undefined, reason: string, field: string][] = [
    [hostname.startsWith('*') ? 'cannot be a wildcard' : hostnameProblem(hostname), 'Invalid', 'hostname'],
    [wellKnownCACertificates && 'is not supported: name the CAs instead', 'Invalid', 'wellKnownCACertificates'],
    [otherNames && 'Kong verifies only the hostname: list it here, or remove these', 'Invalid', 'subjectAltNames'],
    [
      authorities.length === 0 && (unresolved[0]?.message ?? 'names no CA'),
      'NoValidCACertificate',
      'caCertificateRefs',
    ],
  ];
  const [message, reason = 'Invalid', field] = checks.find(([failed]) => failed) ?? [];
  return {
    faults: message ? [invalidField(policy, `spec.validation.${field}`, message)] : [],
    reason,
    unresolved,
    authorities,
    tls: { verify: true, serverName: hostname, authorities: sortedUnique(authorities.map(({ id }) => id)) },
  };
}

export function decideTlsPolicies(inputs: TranslationInputs): TlsPolicies {
  const { graph, store, overlay } = inputs;
  // Never retain an earlier version: it would keep trusting CAs that the owner has removed.
  const decisions = overlay.onDemand('tls-policy', { kinds: ['BackendTLSPolicy'], retention: 'never' }, (policy) =>
    draftPolicy(inputs, policy),
  );
  const targeting = graph.index('tls-policy.targeting', store.all('BackendTLSPolicy'), (policy) =>
    servicesOf(policy).map(([service, sectionName]) => [service, { ...ageOf(policy), sectionName }] as const),
  );
  function governing(service: ObjectKey, portName: string): Decision<TlsPolicyDraft> | undefined {
    const all = targeting.get(service);
    const found =
      oldest(all?.filter(({ sectionName }) => sectionName === portName)) ??
      oldest(all?.filter(({ sectionName }) => !sectionName));
    return found && decisions.get(found.key);
  }
  return { decisions, targeting, governing };
}
