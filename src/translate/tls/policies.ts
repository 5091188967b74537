import type { Collection, Memo } from '../../model/derive/index.ts';
import { keyOf, objectKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { BackendTLSPolicy, Reference } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { Decision, Draft } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { combine, positive, problemOf } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { extensionReach, INSTALL_COMPANION } from '../extensions.ts';
import { invalidField } from '../faults.ts';
import { hostnameProblem } from '../hostnames.ts';
import { distinctIndex } from '../indexes.ts';
import { ageOf, oldest } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import type { BackendTls } from '../../model/routing-model.ts';
import { authoritiesIn, idsOf } from './bundles.ts';
import type { BundledAuthority } from './bundles.ts';

export interface TlsPolicyDraft extends Draft {
  /** The reason for `Accepted` when it has faults. */
  readonly reason: string;
  readonly unresolved: readonly Problem[];
  readonly authorities: readonly BundledAuthority[];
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

function servicesOf({ namespace, targetRefs }: BackendTLSPolicy): (readonly [ObjectKey, string | undefined])[] {
  return targetRefs
    .filter(({ group, kind }) => group === '' && kind === 'Service')
    .map(({ name, sectionName }) => [objectKey('Service', namespace, name), sectionName]);
}

function certificatesIn(
  inputs: TranslationInputs,
  namespace: string,
  { group, kind, name }: Reference,
): BundledAuthority[] | Problem {
  if (group !== '' || kind !== 'ConfigMap') return { reason: 'InvalidKind', message: 'a CA must be in a ConfigMap' };
  return authoritiesIn(inputs, objectKey(kind, namespace, name));
}

function alternativeNameProblem({
  type,
  hostname,
  uri,
}: BackendTLSPolicy['subjectAltNames'][number]): string | undefined {
  if (type === 'URI') return uri ? undefined : 'a name of the type URI needs a uri';
  if (type !== 'Hostname') return 'the type must be Hostname or URI';
  return hostname === undefined ? 'a name of the type Hostname needs a hostname' : hostnameProblem(hostname);
}

/** Undefined where to verify the `hostname` comes to the same. */
function namesOf({ hostname, subjectAltNames }: BackendTLSPolicy): BackendTls['names'] {
  const hostnames = sortedUnique(subjectAltNames.flatMap((one) => (one.type === 'Hostname' && one.hostname) || []));
  const uris = sortedUnique(subjectAltNames.flatMap((one) => (one.type === 'URI' && one.uri) || []));
  return uris.length > 0 || hostnames.some((other) => other !== hostname) ? { hostnames, uris } : undefined;
}

function draftPolicy(inputs: TranslationInputs, policy: BackendTLSPolicy): TlsPolicyDraft {
  const { namespace, hostname, caCertificateRefs, wellKnownCACertificates, subjectAltNames } = policy;
  const found = caCertificateRefs.map((reference) => certificatesIn(inputs, namespace, reference));
  const authorities = found.flatMap((one) => ('reason' in one ? [] : one));
  const unresolved = found.filter((one) => 'reason' in one);
  const names = namesOf(policy);
  const isBeyondKong =
    names && !names.hostnames.includes(hostname) && extensionReach(inputs.fleet('profiles')) !== 'all';

  const checks: [message: string | false | undefined, reason: string, field: string][] = [
    [hostname.startsWith('*') ? 'cannot be a wildcard' : hostnameProblem(hostname), 'Invalid', 'hostname'],
    [wellKnownCACertificates && 'is not supported: name the CAs instead', 'Invalid', 'wellKnownCACertificates'],
    [
      isBeyondKong && `Kong verifies only the hostname: list it here, or ${INSTALL_COMPANION}`,
      'Invalid',
      'subjectAltNames',
    ],
    [subjectAltNames.map(alternativeNameProblem).find(Boolean), 'Invalid', 'subjectAltNames'],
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
    tls: { verify: true, serverName: hostname, authorities: idsOf(authorities), ...(names && { names }) },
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

/** A route's use of a BackendTLSPolicy under one Gateway. */
export type PolicyUse = readonly [policy: ObjectKey, gateway: ObjectKey];

/** Why the policy governs nothing, if it does not. */
function whyUnused({ store }: TranslationInputs, policies: TlsPolicies, policy: BackendTLSPolicy): Problem | undefined {
  const targets = servicesOf(policy).filter(([service, section]) => {
    const ports = store.all('Service').get(service)?.ports;
    return ports && (!section || ports.some(({ name }) => name === section));
  });
  if (targets.length === 0) return { reason: 'TargetNotFound', message: 'No Service has the port that it names' };
  const wins = targets.some(([service, section]) => {
    const onPort = policies.targeting.get(service)?.filter(({ sectionName }) => sectionName === section);
    return oldest(onPort)?.key === keyOf(policy);
  });
  return wins ? undefined : { reason: 'Conflicted', message: 'An older policy has the same target' };
}

/** The CAs and the status of the policies that some route uses. */
export function tlsPolicyOutput(
  inputs: TranslationInputs,
  policies: TlsPolicies,
  routes: Collection<{ readonly policies: readonly PolicyUse[] }>,
): { authorities: Collection<readonly BundledAuthority[]>; verdicts: Collection<Verdict> } {
  const { graph, store } = inputs;
  const ancestors = distinctIndex(graph, 'tls-policy.ancestors', routes, (route) => route.policies);
  const served = graph.each(
    'tls-policy.served',
    ancestors,
    (_, key) => policies.decisions.get(key).served?.authorities,
  );

  const verdicts = graph.each('tls-policy.verdict', ancestors, (gateways, name): Verdict | undefined => {
    const policy = store.all('BackendTLSPolicy').get(name);
    if (!policy) return undefined;
    const key = keyOf(policy);
    const { wanted, faults } = policies.decisions.get(key);
    const notAccepted = problemOf(wanted?.reason ?? 'Invalid', faults, key);
    const conditions = [
      positive('Accepted', whyUnused(inputs, policies, policy) ?? notAccepted),
      positive('ResolvedRefs', combine(wanted?.unresolved ?? [])),
    ];
    const entries = gateways.map((gateway) => ({
      parentRef: { group: GATEWAY_GROUP, ...parseKey(gateway) },
      conditions,
    }));
    return { key, generation: policy.generation, status: { shape: 'policy', ancestors: entries }, warnings: [] };
  });
  return { authorities: served, verdicts };
}
