import { isIP } from 'node:net';
import type { Collection } from '../../model/derive/index.ts';
import { parseKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { Gateway } from '../../model/objects/index.ts';
import type { Decision, Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Condition, ListenerVerdict, Verdict } from '../../model/verdict.ts';
import { ignoredAnnotations } from '../annotations/known.ts';
import { combine, heldBack, negative, notProgrammed, positive, problemOf } from '../conditions.ts';
import type { Problem } from '../conditions.ts';
import { invalidField } from '../faults.ts';
import { distinctBy } from '../values.ts';
import type { Certificates, ClientCertificate } from './certificates.ts';
import type { GatewayDraft } from './draft.ts';
import type { Provision } from './infrastructure.ts';
import { isolationProblem, NOT_ISOLATED, overlappingTls } from './isolation.ts';
import type { ListenerOwner } from './listeners.ts';
import { provisionedClass } from './parameters.ts';
import type { Gateways, PlacedGateway, PlacedListener } from './placement.ts';
import { gatewayAddresses, portNotListening, whyNoAddress } from './publish.ts';

export interface GatewayParts {
  readonly gateways: Gateways;
  readonly certificates: Certificates;
  readonly provisions: Collection<Provision>;
  readonly clients: Collection<ClientCertificate>;
  /** By listener id. */
  readonly attachedRoutes: Collection<number>;
}

interface ListenerStatus {
  readonly verdict: ListenerVerdict;
  readonly accepted: boolean;
  readonly working: boolean;
  readonly resolved: boolean;
  readonly pending: Problem | undefined;
  readonly warnings: readonly Fault[];
}

function awaitingPods({ port }: PlacedListener): Problem {
  return { reason: 'Pending', message: `Waiting for pods that listen on port ${port}` };
}

function listenerStatus(
  inputs: TranslationInputs,
  parts: GatewayParts,
  gateway: PlacedGateway,
  listener: PlacedListener,
): ListenerStatus {
  const certificate = parts.certificates.statusOf(gateway.owner.key, listener);
  const closedPort = portNotListening(inputs, listener);
  const pending = closedPort && listener.open && provisionedClass(inputs) ? awaitingPods(listener) : undefined;
  const notAccepted = listener.notAccepted ?? listener.conflict ?? (pending ? undefined : closedPort);
  const unresolved = combine(
    [certificate?.unresolved, listener.authoritiesProblem, listener.kindsProblem].flatMap((one) => one ?? []),
  );
  const failure =
    notAccepted ?? (certificate?.presented === false ? (certificate.conflict ?? certificate.unresolved) : undefined);
  const message =
    failure?.message ?? (gateway.served ? undefined : `The ${parseKey(gateway.owner.key).kind} is not served`);
  const reason = (gateway.owner.key !== gateway.gateway.key && listener.conflict?.reason) || 'Invalid';
  const conditions = [
    positive('Accepted', notAccepted),
    positive('ResolvedRefs', unresolved),
    ...notProgrammed(message === undefined ? pending : { reason, message }),
    ...negative('Conflicted', listener.conflict ?? certificate?.conflict),
    ...negative('OverlappingTLSConfig', overlappingTls(gateway, listener)),
    ...negative(NOT_ISOLATED, isolationProblem(inputs, parts.gateways, gateway, listener)),
  ];
  const verdict = {
    name: listener.name,
    supportedKinds: listener.kinds.map((kind) => ({ group: GATEWAY_GROUP, kind })),
    attachedRoutes: parts.attachedRoutes.get(listener.id) ?? 0,
    conditions,
  };
  return {
    verdict,
    accepted: !notAccepted,
    working: !failure,
    resolved: !unresolved,
    pending,
    warnings: certificate?.warnings ?? [],
  };
}

function namesOf(listeners: readonly ListenerStatus[]): string {
  return listeners.map(({ verdict }) => verdict.name).join(', ');
}

function acceptance(
  { owner: { key } }: PlacedGateway,
  decision: Decision<GatewayDraft>,
  listeners: readonly ListenerStatus[],
): Condition {
  const invalid = problemOf(decision.wanted?.reason ?? 'Invalid', decision.faults, key);
  if (!decision.served && invalid) return positive('Accepted', invalid);
  const broken = listeners.filter(({ working }) => !working);
  const problem = { reason: 'ListenersNotValid', message: `Listeners that do not work: ${namesOf(broken)}` };
  const judgement = positive('Accepted', broken.length > 0 ? problem : undefined);
  // DNS controllers act on a Gateway's condition, so a certificate that is being renewed must not clear it.
  const counts = ({ accepted, working }: ListenerStatus): boolean => (key.startsWith('Gateway/') ? accepted : working);
  const status = broken.length === 0 || listeners.some(counts) ? 'True' : 'False';
  const retained = invalid ? { observedGeneration: decision.snapshot?.object.generation } : {};
  return { ...judgement, status, ...retained };
}

function addressType(address: string): 'IPAddress' | 'Hostname' {
  return isIP(address) ? 'IPAddress' : 'Hostname';
}

function addressProblem(
  inputs: TranslationInputs,
  { addresses: requested }: Gateway,
  addresses: readonly string[] | undefined,
): Problem | undefined {
  const provisioned = provisionedClass(inputs);
  const values = requested.flatMap(({ value }) => value || []);
  const mayCome = provisioned && addresses?.length === 0 && values.length === 1 && isIP(values.join());
  const message = provisioned
    ? 'Only one IP address can be requested, and the load balancer must assign it'
    : "Addresses cannot be requested: the Gateway is served on those of the fleet's Service";
  if (!mayCome && values.some((value) => !addresses?.includes(value))) return { reason: 'AddressNotUsable', message };
  if (addresses?.length === 0) {
    return { reason: 'AddressNotAssigned', message: whyNoAddress(inputs) };
  }
  const lacking = requested.find(({ type, value }) => !value && !addresses?.some((one) => addressType(one) === type));
  return lacking && { reason: 'AddressNotAssigned', message: `The fleet has no address of the type ${lacking.type}` };
}

function unresolvedListeners(listeners: readonly ListenerStatus[]): Problem | undefined {
  const unresolved = listeners.filter(({ resolved }) => !resolved);
  const message = `Listeners with unresolved references: ${namesOf(unresolved)}`;
  return unresolved.length > 0 ? { reason: 'ListenersNotResolved', message } : undefined;
}

function insecureFallback({ tls }: Gateway): Problem | undefined {
  const settings = tls?.frontend ? [tls.frontend.default, ...tls.frontend.perPort.map((entry) => entry.tls)] : [];
  return settings.some(({ validation }) => validation?.mode === 'AllowInsecureFallback')
    ? { reason: 'ConfigurationChanged', message: 'spec.tls.frontend has the mode AllowInsecureFallback' }
    : undefined;
}

function warningsOf(owner: ListenerOwner, listeners: readonly ListenerStatus[]): Fault[] {
  const extraCertificates = owner.listeners.flatMap(({ tls }, index) => {
    const field = `spec.listeners[${index}].tls.certificateRefs`;
    const several = tls && tls.certificateRefs.length > 2;
    return several ? [invalidField(owner, field, 'only the first two certificates are served')] : [];
  });
  return distinctBy([
    ...listeners.flatMap(({ warnings }) => warnings),
    ...extraCertificates,
    ...ignoredAnnotations(owner),
  ]);
}

function unwatchedSets({ settings }: TranslationInputs, gateway: Gateway): Fault[] {
  const message = 'ListenerSets are not watched: run Lockstep with --enable-controller-gwapi-listenerset';
  return (gateway.allowedListeners?.from ?? 'None') !== 'None' && settings.kinds?.includes('ListenerSet') === false
    ? [invalidField(gateway, 'spec.allowedListeners', message)]
    : [];
}

function provisioningError({ fleet }: TranslationInputs): Problem | undefined {
  const [error] = fleet('provisioningErrors');
  return error
    ? { reason: 'NoResources', message: `Its pods and Services cannot be made or updated: ${error}` }
    : undefined;
}

function unpropagated(inputs: TranslationInputs, gateway: Gateway): Fault[] {
  const message = 'it has no effect: Lockstep creates pods and Services only for a provisioned class';
  const fields = provisionedClass(inputs) ? [] : Object.keys(gateway.propagated ?? {});
  return fields.map((field) => invalidField(gateway, `spec.infrastructure.${field}`, message));
}

interface SetVerdict extends Verdict {
  /** Its Gateway, if it is accepted. */
  readonly attachedTo: readonly string[];
}

function setVerdict(inputs: TranslationInputs, parts: GatewayParts, placed: PlacedGateway): SetVerdict | undefined {
  const { key } = placed.owner;
  const set = inputs.store.all('ListenerSet').get(key);
  if (!set) return undefined;
  const listeners = placed.listeners.map((listener) => listenerStatus(inputs, parts, placed, listener));
  const decision = placed.detached ? undefined : parts.gateways.decisions.get(key);
  const accepted = decision ? acceptance(placed, decision, listeners) : positive('Accepted', placed.detached);
  const fallback = decision && heldBack(key, decision, 'It is not served');
  const conditions = [accepted, ...notProgrammed(fallback ?? (accepted.status === 'True' ? undefined : accepted))];
  return {
    key,
    generation: set.generation,
    status: { shape: 'gateway', conditions, listeners: listeners.map(({ verdict }) => verdict) },
    warnings: warningsOf(set, listeners),
    attachedTo: accepted.status === 'True' ? [placed.gateway.key] : [],
  };
}

export function gatewayVerdicts(inputs: TranslationInputs, parts: GatewayParts): Collection<Verdict>[] {
  const { graph, store } = inputs;
  const sets = graph.each('listenerset.verdict', parts.gateways.placed, (placed) => setVerdict(inputs, parts, placed));
  const attachedSets = graph.tally('gateway.sets', sets, ({ attachedTo }) => attachedTo);

  const gateways = graph.each('gateway.verdict', parts.gateways.placed, (placed): Verdict | undefined => {
    const { key } = placed.owner;
    const gateway = store.all('Gateway').get(key);
    if (!gateway) return undefined;
    const decision = parts.gateways.decisions.get(key);
    const listeners = placed.listeners.map((listener) => listenerStatus(inputs, parts, placed, listener));
    const addresses = gatewayAddresses(inputs, placed.listeners);
    const { problem } = parts.provisions.get(key) ?? {};
    const noListener = listeners.some(({ working }) => working)
      ? undefined
      : { reason: 'Invalid', message: 'No listener works' };
    const conditions = [
      problem ? positive('Accepted', problem) : acceptance(placed, decision, listeners),
      positive('ResolvedRefs', parts.clients.get(key)?.unresolved ?? unresolvedListeners(listeners)),
      ...notProgrammed(
        heldBack(key, decision, 'It is not served') ??
          (problem && { ...problem, reason: 'Invalid' }) ??
          noListener ??
          provisioningError(inputs) ??
          addressProblem(inputs, gateway, addresses) ??
          listeners.find(({ pending }) => pending)?.pending,
      ),
      ...negative('InsecureFrontendValidationMode', insecureFallback(gateway)),
    ];
    return {
      key,
      generation: gateway.generation,
      status: {
        shape: 'gateway',
        conditions,
        listeners: listeners.map(({ verdict }) => verdict),
        addresses: (addresses ?? []).map((value) => ({ type: addressType(value), value })),
        ...(gateway.allowedListeners && { attachedListenerSets: attachedSets.get(key) ?? 0 }),
      },
      warnings: [
        ...warningsOf(gateway, listeners),
        ...unwatchedSets(inputs, gateway),
        ...unpropagated(inputs, gateway),
      ],
    };
  });
  return [gateways, sets];
}
