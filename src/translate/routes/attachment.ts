import { coversHost } from '../../model/hosts.ts';
import { objectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP, STREAM_KINDS } from '../../model/kinds.ts';
import type { ObjectOf, ParentReference } from '../../model/objects/index.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { Store } from '../../model/store.ts';
import { hostAliasesOf } from '../annotations/route.ts';
import type { Problem } from '../conditions.ts';
import { admits } from '../gateways/namespaces.ts';
import type { Gateways, PlacedGateway, PlacedListener } from '../gateways/placement.ts';
import { isStream } from '../gateways/protocols.ts';
import { ANY_HOST, hostnameProblem, intersect } from '../hostnames.ts';
import type { Binding, Entrance } from '../../model/routing-model.ts';
import { reservedFor } from '../tenants/reservations.ts';
import type { Reservations } from '../tenants/reservations.ts';
import { idsOf } from '../tls/bundles.ts';
import { distinctBy, sortedNumbers } from '../values.ts';

export const ROUTE_KINDS = ['HTTPRoute', 'GRPCRoute', ...STREAM_KINDS] as const;

export type Route = ObjectOf<(typeof ROUTE_KINDS)[number]>;

/** A route on one listener. */
export interface ListenerAttachment {
  readonly listener: PlacedListener;
  /** The host names that the route and the listener have in common. */
  readonly hosts: readonly string[];
  /** Those among them whose connections go to an older route. */
  readonly taken?: readonly string[];
}

/** A parentRef that names a Gateway or ListenerSet of ours. It has either attachments or `notAccepted`. */
export interface Parent {
  readonly parentRef: ParentReference;
  readonly attachments: readonly ListenerAttachment[];
  readonly notAccepted?: Problem;
  /** The hosts that it would have there, were they not reserved for other namespaces. */
  readonly reserved?: readonly string[];
}

function attachmentOn(listener: PlacedListener, names: readonly string[]): ListenerAttachment {
  return { listener, hosts: sortedUnique(names.flatMap((name) => intersect(name, listener.host) ?? [])) };
}

export interface AttachContext {
  readonly store: Store;
  readonly gateways: Gateways;
  readonly reservations: Reservations;
}

function attachTo(
  { store, reservations }: AttachContext,
  gateway: PlacedGateway,
  parentRef: ParentReference,
  route: Route,
): Parent {
  const refuse = (reason: string, message: string): Parent => ({
    parentRef,
    attachments: [],
    notAccepted: { reason, message },
  });
  if (gateway.detached) return refuse('NoMatchingParent', 'The ListenerSet is not attached to its Gateway');
  const picked = gateway.listeners.filter(
    ({ name, port }) => (parentRef.sectionName ?? name) === name && (parentRef.port ?? port) === port,
  );
  if (picked.length === 0) return refuse('NoMatchingParent', 'No listener has this sectionName and port');
  const willing = picked.filter(
    ({ kinds, namespaces }) =>
      kinds.includes(route.kind) && admits(store, namespaces, gateway.owner.namespace, route.namespace),
  );
  if (willing.length === 0)
    return refuse('NotAllowedByListeners', `No listener allows ${route.kind}s of this namespace`);

  const written = [...route.hostnames, ...hostAliasesOf(route)];
  const names = written.length > 0 ? written.filter((name) => !hostnameProblem(name)) : [ANY_HOST];
  if (names.length === 0) return refuse('UnsupportedValue', hostnameProblem(route.hostnames[0] ?? '') ?? '');
  const attachments = willing.map((listener) => attachmentOn(listener, names)).filter(({ hosts }) => hosts.length > 0);
  if (attachments.length === 0)
    return refuse('NoMatchingListenerHostname', 'No listener has a hostname in common with the route');

  const named = attachments.filter(({ listener }) => listener.scheme !== 'tcp' && listener.scheme !== 'udp');
  const reserved = sortedUnique(named.flatMap(({ hosts }) => hosts)).filter(
    (host) => !reservations.allows(route.namespace, host),
  );
  const [first] = reserved;
  if (first === undefined) return { parentRef, attachments };
  const left = attachments
    .map((attachment) => ({ ...attachment, hosts: attachment.hosts.filter((host) => !reserved.includes(host)) }))
    .filter(({ hosts }) => hosts.length > 0);
  return {
    ...(left.length > 0
      ? { parentRef, attachments: left }
      : refuse('HostnameReserved', reservedFor(first, route.namespace))),
    reserved,
  };
}

export function attach(context: AttachContext, route: Route): Parent[] {
  return distinctBy(route.parentRefs).flatMap((parentRef) => {
    const { group, kind, namespace = route.namespace, name } = parentRef;
    if (group !== GATEWAY_GROUP || (kind !== 'Gateway' && kind !== 'ListenerSet')) return [];
    const gateway = context.gateways.placed.get(objectKey(kind, namespace, name));
    return gateway ? [attachTo(context, gateway, parentRef, route)] : [];
  });
}

/** A route whose parents could not be read may well be ours, and its owner needs to hear of it. */
export function isUnreadable({ defect, parentRefs }: Route): boolean {
  return defect !== undefined && parentRefs.length === 0;
}

export function attachmentsOf(parents: readonly Parent[]): ListenerAttachment[] {
  return parents.flatMap(({ attachments }) => attachments);
}

/** The names for which requests on this listener reach the route. */
export function answeredHosts({ listener: { open, narrower }, hosts, taken }: ListenerAttachment): readonly string[] {
  return open
    ? hosts.filter((host) => !taken?.includes(host) && !narrower.some((other) => coversHost(other.host, host)))
    : [];
}

function entranceOf({ targetPort, clients }: PlacedListener): Entrance {
  return {
    ...(targetPort && { port: targetPort }),
    ...(clients?.authorities && { authorities: idsOf(clients.authorities) }),
  };
}

/** Kong's port for a listener that cannot validate its clients stays open. The route must not answer there for another. */
function keptOffUnvalidated(binding: Binding, attachments: readonly ListenerAttachment[]): Binding {
  const unvalidated = attachments.filter(({ listener }) => listener.unvalidated);
  if (binding.scheme !== 'https' || unvalidated.length === 0) return binding;
  const inUse = attachments.flatMap(({ listener }) => (listener.open ? listener.kongPorts : []));
  const ports = unvalidated.flatMap(({ listener }) => listener.targetPort ?? []);
  const entrances = unvalidated
    .filter(({ hosts }) => hosts.some((host) => intersect(host, binding.host ?? ANY_HOST)))
    .map(({ listener }) => entranceOf(listener));
  return {
    ...binding,
    otherPorts: sortedNumbers([...binding.otherPorts, ...ports.filter((port) => !inUse.includes(port))]),
    ...(binding.entrances && { entrances: distinctBy([...binding.entrances, ...entrances]) }),
  };
}

/** One binding per host name and scheme. It excludes only the hosts and ports that all of its listeners exclude. */
export function bindingsOf(attachments: readonly ListenerAttachment[]): Binding[] {
  const attached = new Set(attachments.map(({ listener }) => listener.id));
  const bindings = new Map<string, Binding>();
  const isValidated = attachments.some(({ listener }) => listener.clients?.authorities);
  for (const attachment of attachments) {
    const { scheme, port, kongPorts, otherPorts, narrower } = attachment.listener;
    if (!scheme) continue;
    for (const host of answeredHosts(attachment)) {
      const foreign = narrower.filter((other) => !attached.has(other.id) && coversHost(host, other.host));
      const otherHosts = sortedUnique(foreign.map((other) => other.host));
      const earlier = bindings.get(`${host} ${scheme}`) ?? { ports: [], otherPorts, otherHosts, entrances: [] };
      bindings.set(`${host} ${scheme}`, {
        ...(host !== ANY_HOST && { host }),
        scheme,
        ports: sortedNumbers([...earlier.ports, ...(isStream(scheme) ? kongPorts : [port])]),
        otherPorts: otherPorts.filter((other) => earlier.otherPorts.includes(other)),
        otherHosts: otherHosts.filter((other) => earlier.otherHosts.includes(other)),
        ...(isValidated && { entrances: distinctBy([...(earlier.entrances ?? []), entranceOf(attachment.listener)]) }),
      });
    }
  }
  return [...bindings]
    .sort(([a], [b]) => compareText(a, b))
    .map(([, binding]) => keptOffUnvalidated(binding, attachments));
}
