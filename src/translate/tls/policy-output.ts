import type { Collection } from '../../model/derive/index.ts';
import { keyOf, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { BackendTLSPolicy } from '../../model/objects/index.ts';
import type { Entity } from '../../model/plan.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { combine, positive, problemOf } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { forAnyProfile } from '../fragments.ts';
import { distinctIndex } from '../indexes.ts';
import { oldest } from '../oldest.ts';
import { servicesOf } from './policies.ts';
import type { TlsPolicies } from './policies.ts';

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
): { fragments: Collection<Lowered>; verdicts: Collection<Verdict> } {
  const { graph, store } = inputs;
  const ancestors = distinctIndex(graph, 'tls-policy.ancestors', routes, (route) => route.policies);
  const served = graph.each(
    'tls-policy.served',
    ancestors,
    (_, key) => policies.decisions.get(key).served?.authorities,
  );
  const users = graph.index('tls-policy.authorities', served, (authorities, owner) =>
    authorities.map((body): [string, Entity] => [
      `policy-authority:${body.id}`,
      { section: 'ca_certificates', body, owner: owner as ObjectKey },
    ]),
  );
  const fragments = graph.each('tls-policy.fragment', users, (copies, key) =>
    forAnyProfile(key, copies.slice(0, 1), [...new Set(copies.map(({ owner }) => owner))]),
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
  return { fragments, verdicts };
}
