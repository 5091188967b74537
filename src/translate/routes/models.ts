import type { Collection, Derivations } from '../../model/derive/index.ts';
import { coversHost } from '../../model/hosts.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { isStreamKind } from '../../model/kinds.ts';
import type { Waiting } from '../../model/translation.ts';
import type { ClientCertificate } from '../gateways/certificates.ts';
import { ANY_HOST } from '../hostnames.ts';
import type { Binding, RouteModel, RuleModel, ServiceOptions } from '../../model/routing-model.ts';
import { attachmentsOf, bindingsOf } from './attachment.ts';
import type { ListenerAttachment } from './attachment.ts';
import { rulesInEffect, waitingOf, withAddedHosts } from './closing.ts';
import type { RouteDraft } from './draft.ts';
import { outcomeOf } from './outcome.ts';
import type { RouteParts } from './outcome.ts';

export interface NamingRoute extends RouteModel {
  /** The plugins that it or its Services name, also while it is closed. */
  readonly named: readonly ObjectKey[];
  readonly waiting?: Waiting;
}

/** A Gateway's certificate is shown to the backends that a policy verifies, unless their Service names its own. */
function withClientCertificate(rule: RuleModel, clientCertificate: ClientCertificate['shown']): RuleModel {
  const { action } = rule;
  if (!clientCertificate || action.type !== 'forward') return rule;
  const shown = <T extends { readonly options: ServiceOptions }>(to: T): T =>
    to.options.tls?.serverName
      ? { ...to, options: { ...to.options, tls: { clientCertificate, ...to.options.tls } } }
      : to;
  return { ...rule, action: { ...shown(action), ...(action.mirrors && { mirrors: action.mirrors.map(shown) }) } };
}

function namedBindings({ hosts }: RouteDraft, attachments: readonly ListenerAttachment[]): Binding[] {
  return bindingsOf(attachments).filter(({ host = ANY_HOST }) => hosts.some((named) => coversHost(named, host)));
}

export function routeModels(
  graph: Derivations,
  parts: RouteParts & { readonly clients: Collection<ClientCertificate> },
): Collection<NamingRoute> {
  return graph.each('route.model', parts.attached.candidates, (candidate): NamingRoute | undefined => {
    const { decision, attachments, parents } = outcomeOf(parts, candidate);
    const draft = decision?.served ?? decision?.wanted;
    if (!decision || !draft || (decision.mode === 'omit' && !draft.guards)) return undefined;
    const key = keyOf(candidate.route);
    const own = { rules: rulesInEffect(key, draft.rules, decision), bindings: namedBindings(draft, attachments) };
    const edit = decision.mode === 'substitute' ? decision.wanted : decision.edit;
    const { rules, bindings } = edit
      ? withAddedHosts(own, { rules: edit.rules, bindings: namedBindings(edit, attachmentsOf(parents)) })
      : own;
    if (bindings.length === 0) return undefined;

    // A Kong service has one client certificate, so the first Gateway's is used.
    const client = attachments.map(({ listener }) => parts.clients.get(listener.gateway)?.shown).find(Boolean);
    return {
      key,
      origin: draft.origin,
      protocol: isStreamKind(candidate.route.kind) ? 'stream' : candidate.route.kind === 'GRPCRoute' ? 'grpc' : 'http',
      bindings,
      rules: rules.map((rule) => withClientCertificate(rule, client)),
      ...(draft.options && { options: draft.options }),
      named: draft.named,
      ...waitingOf((decision.wanted ?? draft).rules, decision, () => bindings.map(({ host = '' }) => host)),
    };
  });
}
