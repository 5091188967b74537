import type { Collection, Derivations } from '../../model/derive/index.ts';
import { digestOf } from '../../model/digest.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { EndpointsOf } from '../kong/upstreams.ts';
import type { RouteModel, RuleModel, ServiceOptions } from '../routing-model.ts';

/** How some rule connects over HTTPS. */
interface Handshake {
  readonly trust?: string;
  /** Absent when the client's `Host` decides. */
  readonly serverName?: string;
  readonly clientCertificate?: string;
}

/** Equal for backends that may use each other's connections. Absent for one that is not verified. */
export function trustOf({ protocol, tls }: ServiceOptions): string | undefined {
  if (protocol !== 'https' || !tls?.verify) return undefined;
  return digestOf([tls.authorities, tls.verifyDepth, tls.clientCertificate?.id]);
}

/** Each Service and port with its handshake, in a form that can be tallied. */
function callsOf({ action }: RuleModel): string[] {
  if (action.type !== 'forward' || action.options.protocol !== 'https') return [];
  const { serverName, clientCertificate } = action.options.tls ?? {};
  const handshake: Handshake = { trust: trustOf(action.options), serverName, clientCertificate: clientCertificate?.id };
  return action.backends.map(({ origin, port }) => JSON.stringify([keyOf(origin), port, handshake]));
}

function mayReuse(own: Handshake, other: Handshake): boolean {
  const sameName = !own.serverName || !other.serverName || own.serverName === other.serverName;
  return own.trust !== other.trust && own.clientCertificate === other.clientCertificate && sameName;
}

/** Returns how to mark the verified rules that Kong, left to itself, could give a connection verified otherwise. */
export function sharedPods(
  graph: Derivations,
  routes: readonly Collection<RouteModel>[],
  endpointsOf: EndpointsOf,
): <R extends RouteModel>(route: R) => R {
  const counts = graph.tally('tls.calls', routes, ({ rules }) => rules.flatMap(callsOf));
  const calls = graph.each('tls.call', counts, (_, call) => {
    const [service, port, handshake] = JSON.parse(call) as [ObjectKey, number, Handshake];
    return { handshake, pods: endpointsOf(service, port).map((pod) => `${pod.address} ${pod.port}`) };
  });
  // Counted by content first, so that the cost is the same however many Services reach a pod alike.
  const distinct = graph.tally('tls.handshakes', calls, ({ handshake, pods }) =>
    pods.map((pod) => JSON.stringify([pod, handshake])),
  );
  const byPod = graph.index('tls.handshakes-by-pod', distinct, (_, text) => [JSON.parse(text) as [string, Handshake]]);
  const exposed = graph.each('tls.exposed', calls, ({ handshake, pods }) => {
    const isShared = (pod: string): boolean => (byPod.get(pod) ?? []).some((other) => mayReuse(handshake, other));
    return handshake.trust && pods.some(isShared) ? true : undefined;
  });

  function mark(rule: RuleModel): RuleModel {
    const { action } = rule;
    const isExposed = action.type === 'forward' && callsOf(rule).some((call) => exposed.get(call));
    return isExposed ? { ...rule, action: { ...action, sharesPods: true } } : rule;
  }
  return (route) => {
    const rules = route.rules.map(mark);
    return rules.every((rule, position) => rule === route.rules[position]) ? route : { ...route, rules };
  };
}
