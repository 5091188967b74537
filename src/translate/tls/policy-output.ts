import type { Collection } from '../../model/derive/index.ts';
import { keyOf, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { BackendTLSPolicy } from '../../model/objects/index.ts';
import type { Entity } from '../../model/plan.ts';
import { ANY_PROFILE } from '../../model/translation.ts';
import type { Lowered, TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { combine, describeFaults, positive, reportable } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { servicesOf } from './policies.ts';
import type { TlsPolicies } from './policies.ts';

/** A route's use of a BackendTLSPolicy under one Gateway, in a form that can be tallied. */
export function policyUse(policy: ObjectKey, gateway: ObjectKey): string {
  return JSON.stringify([policy, gateway]);
}

/** Why the policy governs nothing, if it does not. */
function idleness({ store }: TranslationInputs, policies: TlsPolicies, policy: BackendTLSPolicy): Problem | undefined {
  const targets = servicesOf(policy).filter(([service, section]) => {
    const ports = store.all('Service').get(service)?.ports;
    return ports && (!section || ports.some(({ name }) => name === section));
  });
  if (targets.length === 0) return { reason: 'TargetNotFound', message: 'No Service has the port that it names' };
  const wins = targets.some(([service, section]) => {
    return (
      policies.targeting.get(service)?.find(({ sectionName }) => sectionName === section)?.policy === keyOf(policy)
    );
  });
  return wins ? undefined : { reason: 'Conflicted', message: 'An older policy has the same target' };
}

/** The CAs and the status of the policies that some route uses. */
export function tlsPolicyOutput(
  inputs: TranslationInputs,
  policies: TlsPolicies,
  uses: Collection<unknown>,
): { fragments: Collection<Lowered>; verdicts: Collection<Verdict> } {
  const { graph, store } = inputs;
  const ancestors = graph.index('tls-policy.ancestors', uses, (_, use) => [JSON.parse(use) as [ObjectKey, ObjectKey]]);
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
  const fragments = graph.each('tls-policy.fragment', users, (copies, key): Lowered => ({
    [ANY_PROFILE]: { key, entities: copies.slice(0, 1), uses: [...new Set(copies.map(({ owner }) => owner))] },
  }));

  const verdicts = graph.each('tls-policy.verdict', ancestors, (gateways, name): Verdict | undefined => {
    const policy = store.all('BackendTLSPolicy').get(name);
    if (!policy) return undefined;
    const key = keyOf(policy);
    const { wanted, faults } = policies.decisions.get(key);
    const message = describeFaults(reportable(faults), key);
    const refusal = message ? { reason: wanted?.reason ?? 'Invalid', message } : undefined;
    const conditions = [
      positive('Accepted', idleness(inputs, policies, policy) ?? refusal),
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
