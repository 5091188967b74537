import type { Collection, Derivations, Memo } from '../../model/derive/index.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Ingress } from '../../model/objects/index.ts';
import type { Decision } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { hasOurClass } from '../ingress-class.ts';
import { rulesInEffect, waitingOf } from '../routes/closing.ts';
import type { NamingRoute } from '../routes/models.ts';
import type { RoutingDeps } from '../routing-deps.ts';
import type { IngressModel, RuleModel } from '../../model/routing-model.ts';
import type { HostRights } from '../tenants/host-rights.ts';
import { withoutHosts } from '../tenants/without-hosts.ts';
import { draftIngress, ingressInCommon, retainedIngress } from './draft.ts';
import type { IngressDraft } from './draft.ts';

export interface Ingresses {
  /** Those of our class. */
  readonly ours: Collection<Ingress>;
  readonly decisions: Memo<Decision<IngressDraft>>;
}

export function decideIngresses(inputs: TranslationInputs, deps: RoutingDeps): Ingresses {
  const { graph, store, overlay } = inputs;
  return {
    ours: graph.each('ingress.ours', store.all('Ingress'), (ingress) =>
      hasOurClass(inputs, ingress) ? ingress : undefined,
    ),
    decisions: overlay.onDemand(
      'ingress',
      { kinds: ['Ingress'], retention: 'allowed', retain: retainedIngress, inCommon: ingressInCommon },
      (ingress) => draftIngress(deps, ingress),
    ),
  };
}

/** The draft that takes effect, even if it only answers 500. */
export function draftInEffect({ mode, served, wanted }: Decision<IngressDraft>): IngressDraft | undefined {
  return mode === 'close' ? wanted : served;
}

export function ingressModels(
  graph: Derivations,
  { ours, decisions }: Ingresses,
  rights: HostRights,
): Collection<IngressModel & NamingRoute> {
  return graph.each('ingress.model', ours, (_, name) => {
    const key = name as ObjectKey;
    const decision = decisions.get(key);
    const draft = decision.served ?? decision.wanted;
    if (!draft || (decision.mode === 'omit' && !draft.guards)) return undefined;
    const { model, named } = draft;
    const wanted = decision.wanted?.model ?? model;
    const hostsOf = ({ index }: RuleModel): string[] => [
      wanted.entries[index]?.host ?? '',
      ...wanted.criteria.hostAliases,
    ];
    const whole = {
      ...model,
      key,
      rules: rulesInEffect(key, model.rules, decision),
      named,
      ...waitingOf(wanted.rules, decision, hostsOf),
    };
    return withoutHosts(whole, (host, isChallenge) => rights.whyNotIngress(model.origin.namespace, host, isChallenge));
  });
}
