import { orderOn } from '../../model/brake.ts';
import { describeKey, parseKey, type ObjectKey } from '../../model/keys.ts';
import { KINDS, type Kind } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Settings } from '../../model/settings.ts';
import type { CoreView, FleetView } from '../../model/view.ts';
import { isFailing } from '../faults.ts';
import { count, firstAndCount } from '../text.ts';
import type { Explanation, NodeStanding } from '../types.ts';
import { describeCondition, describeFault, effectOfHold, fixFor } from '../wording.ts';
import type { Facts } from './facts.ts';

export type Summary = Pick<Explanation, 'standing' | 'verdict'> & { readonly fixes?: readonly string[] };

const NO_PARENT = 'none of its parentRefs names a Gateway of this controller';

const WHY_NOT_OURS: Partial<Record<Kind, string>> = {
  HTTPRoute: NO_PARENT,
  GRPCRoute: NO_PARENT,
  TCPRoute: NO_PARENT,
  TLSRoute: NO_PARENT,
  UDPRoute: NO_PARENT,
  BackendTLSPolicy: 'no HTTPRoute or GRPCRoute of this controller has one of its targets as a backend',
  ListenerSet: 'its parentRef names no Gateway of this controller',
  Gateway: "its GatewayClass is not this controller's, or --gateway-to-reconcile names another Gateway",
  GatewayClass: 'its controllerName is not that of --gateway-api-controller-name',
  Ingress: 'its class is not that of --ingress-class',
  KongVault: 'its kubernetes.io/ingress.class annotation is not that of --ingress-class',
  KongConsumer: 'its kubernetes.io/ingress.class annotation is not that of --ingress-class',
};

/** These are looked up as a group, so the graph does not tell which one of them is in use. */
const ALWAYS_IN_USE: readonly Kind[] = ['ReferenceGrant', 'IngressClass', 'Namespace'];

/** The state of an object, in one word and in one sentence. */
export function summarise(facts: Facts): Summary {
  const { key, view, fleet, fleetView, object, verdict, hold, output, conditions, nodes, holdsBack, isReferenced } =
    facts;
  const name = describeKey(key);
  if (!fleet.loaded) return stillLoading(view, name);
  if (view.pause?.heldEdits.includes(key)) {
    const verdict = `${name} has a paused edit: ${(orderOn(view.pause.orders, key) ?? view.pause).reason}`;
    return {
      standing: 'pending',
      verdict,
      fixes: ['Run "lockstep resume". Until then it is served as before the pause'],
    };
  }
  if (hold) {
    const causes = [...new Set(hold.faults.map((fault) => describeFault(fault, key)))];
    const fixes = hold.faults.flatMap((fault) => fixFor(fault) ?? []);
    return { standing: hold.state, verdict: `${name} ${effectOfHold(hold)}: ${firstAndCount(causes)}`, fixes };
  }
  if (!object) return absent(view, key, holdsBack.length > 0 || isReferenced);
  if (fleetView.revision === undefined && verdict) return rolloutOf(fleetView, name, []);
  if (nodes.some(({ serves }) => serves !== 'nothing') && output.fragments.length > 0)
    return rolloutOf(fleetView, name, nodes);
  const failing = conditions.find((each) => isFailing(each) && !each.scope?.startsWith('listener'));
  if (failing && !output.takesEffect)
    return { standing: 'refused', verdict: `${name} is not served: ${describeCondition(failing)}` };
  if (output.fragments.length > 0) return rolloutOf(fleetView, name, nodes);
  if (verdict?.status ?? (output.takesEffect || isReferenced || ALWAYS_IN_USE.includes(object.kind))) {
    return { standing: 'in-use', verdict: `${name} is in use, and nothing holds it back` };
  }
  if (listsGateways(fleet.settings, object)) {
    return { standing: 'in-use', verdict: `${name} is where this controller finds its gateways` };
  }
  const why = WHY_NOT_OURS[object.kind];
  const words = why ? `is not ours: ${why}` : 'is not in use: nothing that this controller serves refers to it';
  return { standing: 'unused', verdict: `${name} ${words}` };
}

function listsGateways({ fleet }: Settings, object: ClusterObject): boolean {
  if ('fixed' in fleet || object.namespace !== fleet.discovery.namespace) return false;
  const service = object.kind === 'EndpointSlice' ? object.serviceName : object.kind === 'Service' && object.name;
  return service === fleet.discovery.name;
}

function stillLoading({ readiness }: CoreView, name: string): Summary {
  const fixes = readiness.filter(({ ok }) => !ok).map((check) => `Wait for, or fix, ${check.name}: ${check.detail}`);
  return { standing: 'loading', verdict: `${name} has not been checked yet: the controller is still loading`, fixes };
}

function absent({ watches }: CoreView, key: ObjectKey, needed: boolean): Summary {
  const name = describeKey(key);
  const { kind } = parseKey(key);
  if (!watches.some(({ id }) => id.split('/')[0] === kind)) {
    return { standing: 'unknown', verdict: `${name} is unknown: this controller does not watch ${KINDS[kind].plural}` };
  }
  const verdict = `${name} is unknown: it does not exist, or lies outside what this controller watches`;
  return { standing: 'unknown', verdict, fixes: needed ? [`Create ${name}: something refers to it`] : [] };
}

function rolloutOf({ pushesHeld, gateways }: FleetView, name: string, nodes: readonly NodeStanding[]): Summary {
  const inService = nodes.filter(({ takesTraffic }) => takesTraffic);
  const behind = inService.filter(({ serves }) => serves !== 'current');
  const tally = `${inService.length - behind.length} of ${count(inService.length, 'gateway')}`;
  if (inService.length > 0 && behind.length === 0)
    return { standing: 'serving', verdict: `${name} is served as written by ${tally}` };

  const state =
    inService.length > 0
      ? `${tally} ${inService.length - behind.length === 1 ? 'serves' : 'serve'} it as written`
      : 'no gateway serves it yet';
  const withErrors = gateways.filter(({ lastError, activity }) => lastError && activity !== 'serving');
  const fixes = [
    ...(pushesHeld ? [`Unblock pushes: ${pushesHeld}`] : []),
    ...(gateways.length === 0 ? ['Start a gateway, or check --kong-admin-svc: none has been found'] : []),
    ...withErrors.map((gateway) => `Look at gateway ${gateway.name}: ${gateway.lastError?.message}`),
    ...gateways.flatMap(({ name: pod, podReady, gateError }) =>
      gateError && !podReady ? `Let the readiness gate of ${pod} be set: ${gateError}` : [],
    ),
  ];
  return { standing: 'pending', verdict: `${name} is accepted, but ${state}`, fixes };
}
