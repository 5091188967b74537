import { objectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { GRPCRoute, HTTPRoute, LabelSelector, ParentReference, StringMap } from '../../model/objects/index.ts';
import { compareText, sortedUnique } from '../../model/order.ts';
import type { Store } from '../../model/store.ts';
import { hostAliasesOf } from '../annotations/route.ts';
import type { Problem } from '../conditions.ts';
import type { Gateways, PlacedGateway, PlacedListener } from '../gateways/placement.ts';
import { ANY_HOST, covers, hostnameProblem, intersect } from '../hostnames.ts';
import type { Binding } from '../routing-model.ts';

export type Route = HTTPRoute | GRPCRoute;

/** A route on one listener. */
export interface Seat {
  readonly listener: PlacedListener;
  /** The names that they have in common. */
  readonly hosts: readonly string[];
  /** The listeners of its Gateway and port that take some of its names, being more specific. */
  readonly narrower: readonly Pick<PlacedListener, 'id' | 'host'>[];
}

/** A parentRef that names a Gateway of ours. It has either seats or a refusal. */
export interface Parent {
  readonly parentRef: ParentReference;
  readonly seats: readonly Seat[];
  readonly refusal?: Problem;
}

function selects({ matchLabels = {}, matchExpressions = [] }: LabelSelector, labels: StringMap): boolean {
  const terms = Object.entries(matchLabels).map(([key, value]) => ({ key, operator: 'In', values: [value] }));
  return [...terms, ...matchExpressions].every(({ key, operator, values = [] }) => {
    const exists = Object.hasOwn(labels, key);
    const listed = exists && values.includes(labels[key] ?? '');
    return { In: listed, NotIn: !listed, Exists: exists, DoesNotExist: !exists }[operator] === true;
  });
}

function allows(store: Store, gateway: PlacedGateway, { kinds, namespaces }: PlacedListener, route: Route): boolean {
  if (!kinds.includes(route.kind)) return false;
  if (namespaces.from === 'Same') return route.namespace === gateway.namespace;
  if (namespaces.from !== 'Selector') return namespaces.from === 'All';
  // Labels that are not known could be the ones that a `NotIn` is there to keep out.
  const namespace = store.find('Namespace', '', route.namespace);
  return !!namespaces.selector && !!namespace && !namespace.defect && selects(namespaces.selector, namespace.labels);
}

function seatOn(gateway: PlacedGateway, listener: PlacedListener, names: readonly string[]): Seat {
  const { port, scheme, host } = listener;
  const narrower = gateway.listeners
    .filter(
      (other) => other.port === port && other.scheme === scheme && other.host !== host && covers(host, other.host),
    )
    .map((other) => ({ id: other.id, host: other.host }));
  return { listener, hosts: sortedUnique(names.flatMap((name) => intersect(name, host) ?? [])), narrower };
}

function attachTo(store: Store, gateway: PlacedGateway, parentRef: ParentReference, route: Route): Parent {
  const refuse = (reason: string, message: string): Parent => ({ parentRef, seats: [], refusal: { reason, message } });
  const picked = gateway.listeners.filter(
    ({ name, port }) => (parentRef.sectionName ?? name) === name && (parentRef.port ?? port) === port,
  );
  if (picked.length === 0) return refuse('NoMatchingParent', 'No listener has this sectionName and port');
  const willing = picked.filter((listener) => allows(store, gateway, listener, route));
  if (willing.length === 0)
    return refuse('NotAllowedByListeners', `No listener allows ${route.kind}s of this namespace`);

  const written = [...route.hostnames, ...hostAliasesOf(route)];
  const names = written.length > 0 ? written.filter((name) => !hostnameProblem(name)) : [ANY_HOST];
  if (names.length === 0) return refuse('UnsupportedValue', hostnameProblem(route.hostnames[0] ?? '') ?? '');
  const seats = willing.map((listener) => seatOn(gateway, listener, names)).filter(({ hosts }) => hosts.length > 0);
  return seats.length > 0
    ? { parentRef, seats }
    : refuse('NoMatchingListenerHostname', 'No listener has a hostname in common with the route');
}

export function attach(store: Store, gateways: Gateways, route: Route): Parent[] {
  const distinct = new Map(route.parentRefs.map((parentRef) => [JSON.stringify(parentRef), parentRef]));
  return [...distinct.values()].flatMap((parentRef) => {
    if (parentRef.group !== GATEWAY_GROUP || parentRef.kind !== 'Gateway') return [];
    const gateway = gateways.placed.get(objectKey('Gateway', parentRef.namespace ?? route.namespace, parentRef.name));
    return gateway ? [attachTo(store, gateway, parentRef, route)] : [];
  });
}

/** A route whose parents could not be read may well be ours, and its owner needs to hear of it. */
export function isUnreadable({ defect, parentRefs }: Route): boolean {
  return defect !== undefined && parentRefs.length === 0;
}

export function seatsOf(parents: readonly Parent[]): Seat[] {
  return parents.flatMap(({ seats }) => seats);
}

/** The names for which requests on this listener reach the route. */
export function answeredHosts({ listener, hosts, narrower }: Seat): readonly string[] {
  return listener.open ? hosts.filter((host) => !narrower.some((other) => covers(other.host, host))) : [];
}

/** One binding for each name and scheme. It keeps out only what all of its listeners keep out. */
export function bindingsOf(seats: readonly Seat[]): Binding[] {
  const attached = new Set(seats.map(({ listener }) => listener.id));
  const bindings = new Map<string, Binding>();
  for (const seat of seats) {
    const { scheme, port, otherPorts } = seat.listener;
    if (!scheme) continue;
    for (const host of answeredHosts(seat)) {
      const foreign = seat.narrower.filter((other) => !attached.has(other.id) && covers(host, other.host));
      const otherHosts = sortedUnique(foreign.map((other) => other.host));
      const earlier = bindings.get(`${host} ${scheme}`) ?? { ports: [], otherPorts, otherHosts };
      bindings.set(`${host} ${scheme}`, {
        ...(host !== ANY_HOST && { host }),
        scheme,
        ports: [...new Set([...earlier.ports, port])].sort((a, b) => a - b),
        otherPorts: otherPorts.filter((other) => earlier.otherPorts.includes(other)),
        otherHosts: otherHosts.filter((other) => earlier.otherHosts.includes(other)),
      });
    }
  }
  return [...bindings].sort(([a], [b]) => compareText(a, b)).map(([, binding]) => binding);
}
