import type { Collection } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Verdict } from '../../model/verdict.ts';
import { heldBack, notProgrammed } from '../conditions.ts';
import { faultOf } from '../faults.ts';
import { pluginsNamedBy } from '../findings.ts';
import type { LoweringFindings } from '../findings.ts';
import { fleetAddresses } from '../gateways/publish.ts';
import { distinctBy } from '../values.ts';
import { draftInEffect } from './index.ts';
import type { Ingresses } from './index.ts';
import { tlsWarnings } from './tls.ts';
import type { TlsParts } from './tls.ts';

export interface IngressVerdict extends Verdict {
  readonly plugins: readonly ObjectKey[];
}

export function ingressVerdicts(
  inputs: TranslationInputs,
  { ours, decisions, ...tls }: Ingresses & TlsParts,
  { ruleFaults, overlaps }: LoweringFindings,
): Collection<IngressVerdict> {
  const { graph, overlay } = inputs;
  const published = graph.memo('ingress.addresses', () => fleetAddresses(inputs) ?? []);
  return graph.each('ingress.verdict', ours, (ingress): IngressVerdict => {
    const key = keyOf(ingress);
    const decision = decisions.get(key);
    const { wanted } = decision;
    const inEffect = draftInEffect(decision);
    const refused = (ruleFaults.get(key) ?? []).map(({ rule, match = 0, message, outranked, warning }) => ({
      ...faultOf(ingress, outranked ? 'conflict' : 'invalid', inEffect?.fields[rule]?.[match] ?? 'spec.rules', message),
      ...(!warning && { rules: [rule] }),
    }));
    // Publish no address for a reserved host, or a DNS controller would create a record for it.
    const ofHost = ruleFaults.get(key)?.find(({ host }) => host !== undefined);
    const reserved = ofHost && { reason: 'HostnameReserved', message: `A host ${ofHost.message}` };
    const refusedParts = decision.faults
      .flatMap(({ culprit, parts = [] }) => (culprit === key ? parts : []))
      .flatMap((part) => {
        const [rule, match = 0] = part.split('.').map(Number);
        const field = wanted?.fields[rule ?? 0]?.[match];
        return field ? [[part, field] as const] : [];
      });
    const conditions = notProgrammed(
      heldBack(key, decision, 'The paths at fault answer 500, or are left out') ?? reserved,
    );
    return {
      key,
      generation: ingress.generation,
      status: { shape: 'ingress', conditions, addresses: published.get('') },
      warnings: distinctBy([
        ...(wanted?.warnings ?? []),
        ...(inEffect?.tls ?? []).flatMap((name) => tlsWarnings(overlay, tls, key, name)),
        ...refused,
        ...(overlaps.get(key) ?? []),
      ]),
      ...(refusedParts.length > 0 && { partFields: Object.fromEntries(refusedParts) }),
      plugins: pluginsNamedBy(decision),
    };
  });
}
