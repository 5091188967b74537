import type { Collection, Derivations } from '../../model/derive/index.ts';
import { keyOf } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { distinctIndex } from '../indexes.ts';
import { trustOf } from '../kong/index.ts';
import type { EndpointsOf } from '../kong/index.ts';
import { mapRules } from '../../model/routing-model.ts';
import type { RouteModel, RuleModel } from '../../model/routing-model.ts';

/** How some rule connects over HTTPS. */
interface Handshake {
  readonly trust?: string;
  /** Absent when the client's `Host` decides. */
  readonly serverName?: string;
  readonly clientCertificate?: string;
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

/** Returns how to mark the verified rules for which Kong might reuse a connection made under other TLS settings. */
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
  const byPod = distinctIndex(graph, 'tls.handshakes-by-pod', calls, ({ handshake, pods }) =>
    pods.map((pod) => [pod, handshake]),
  );
  const exposed = graph.each('tls.exposed', calls, ({ handshake, pods }) => {
    const isShared = (pod: string): boolean => (byPod.get(pod) ?? []).some((other) => mayReuse(handshake, other));
    return handshake.trust && pods.some(isShared) ? true : undefined;
  });

  function mark(rule: RuleModel): RuleModel {
    const { action } = rule;
    const isExposed = action.type === 'forward' && callsOf(rule).some((call) => exposed.get(call));
    return isExposed ? { ...rule, action: { ...action, sharesPods: true } } : rule;
  }
  return (route) => mapRules(route, mark);
}
