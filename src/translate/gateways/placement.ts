import type { Collection, Memo } from '../../model/derive/index.ts';
import { coversHost } from '../../model/hosts.ts';
import { keyOf, objectKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { GATEWAY_GROUP } from '../../model/kinds.ts';
import type { Gateway, ListenerSet } from '../../model/objects/index.ts';
import { compareAge } from '../../model/order.ts';
import type { Decision } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import type { MayRefer } from '../grants.ts';
import { ANY_HOST } from '../hostnames.ts';
import { ageOf } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import { reservedFor } from '../tenants/reservations.ts';
import type { Reservations } from '../tenants/reservations.ts';
import { distinctBy, sortedNumbers } from '../values.ts';
import { isOurGateway } from './classes.ts';
import { clientValidation } from './client-validation.ts';
import { draftGateway } from './draft.ts';
import type { GatewayDraft } from './draft.ts';
import { clash, socketOf } from './listeners.ts';
import type { ListenerDraft, ListenerOwner } from './listeners.ts';
import { admits } from './namespaces.ts';
import { provisionedClass } from './parameters.ts';
import { familyOf, isStream } from './protocols.ts';
import { kongPorts, targetPort, unpublishedPort } from './publish.ts';

export interface PlacedListener extends ListenerDraft {
  /** The Gateway that it belongs to, directly or through a ListenerSet. */
  readonly gateway: ObjectKey;
  /** Whether routes answer on it. A bad certificate does not change this: it only fails the handshake. */
  readonly open: boolean;
  /** The numbers by which Kong may know its port. */
  readonly kongPorts: readonly number[];
  /** For HTTPS, the port of Kong's that its own leads to, where a Service gives the number. */
  readonly targetPort?: number;
  /** See `Binding.otherPorts`. */
  readonly otherPorts: readonly number[];
  /** The listeners of its Gateway and port that take some of its names, being more specific. */
  readonly narrower: readonly Pick<ListenerDraft, 'id' | 'host'>[];
}

/** The object that declares some listeners, and their Gateway. For a Gateway's own listeners, the two are the same. */
export interface Ownership {
  readonly owner: KeyedAge;
  readonly gateway: KeyedAge;
}

/** A Gateway or ListenerSet of ours, after its listeners' conflicts across the fleet are resolved. */
export interface PlacedGateway<L = PlacedListener> extends Ownership {
  readonly served: boolean;
  /** Why a ListenerSet is no part of its Gateway. It then has no listeners. */
  readonly detached?: Problem;
  readonly listeners: readonly L[];
}

export interface PortListener extends Pick<ListenerDraft, 'id' | 'port' | 'scheme' | 'host'>, Ownership {}

export interface Gateways {
  readonly decisions: Memo<Decision<GatewayDraft>>;
  /** Keyed by the key of the Gateway or ListenerSet. */
  readonly placed: Collection<PlacedGateway>;
  /** The listeners that are open, by scheme. */
  readonly open: Collection<readonly PortListener[]>;
}

const isSet = ({ owner, gateway }: Ownership): boolean => owner.key !== gateway.key;

/** The older Gateway first; within one, its own listeners, and then those of the oldest ListenerSet. */
function comparePrecedence(a: Ownership, b: Ownership): number {
  return compareAge(a.gateway, b.gateway) || Number(isSet(a)) - Number(isSet(b)) || compareAge(a.owner, b.owner);
}

/** Among one port's listeners, the first decides the protocol. For a reserved host, one that `mayUse` it wins. */
function withoutClashes(
  listenersByPort: readonly PortListener[],
  mayUse: (candidate: PortListener) => boolean,
): PortListener[] {
  const ranked = listenersByPort.toSorted(comparePrecedence);
  const byHost = new Map<string, PortListener>();
  for (const candidate of ranked) {
    if (familyOf(candidate.scheme) !== familyOf(ranked[0]?.scheme)) continue;
    const earlier = byHost.get(candidate.host);
    if (!earlier || (!mayUse(earlier) && mayUse(candidate))) byHost.set(candidate.host, candidate);
  }
  return [...byHost.values()];
}

/** Names no object, as the winner may be another tenant's. */
function lostTo(listener: ListenerDraft, { gateway }: Ownership, winner: PortListener): Problem | undefined {
  const sibling = winner.gateway.key === gateway.key;
  const other = sibling
    ? 'An earlier listener of the Gateway'
    : 'A listener of an older Gateway on the same Kong fleet';
  return clash(listener, winner, other);
}

const SHARED_WITH_TCP: Problem = {
  reason: 'PortUnavailable',
  message: "Kong's router confuses TCP and UDP on one port: give this listener another targetPort in the Service",
};

export function placeGateways(inputs: TranslationInputs, mayRefer: MayRefer, reservations: Reservations): Gateways {
  const { graph, store, overlay } = inputs;
  const decisions = overlay.onDemand('gateway', { kinds: ['Gateway', 'ListenerSet'], retention: 'allowed' }, (owner) =>
    draftGateway(owner, mayRefer, provisionedClass(inputs) !== undefined),
  );

  function listenersOf(
    owner: ListenerOwner,
    gateway: Gateway,
    refuse: (listener: ListenerDraft) => Problem | undefined = () => undefined,
  ): Pick<PlacedGateway<ListenerDraft>, 'served' | 'listeners'> {
    const { served, wanted } = decisions.get(keyOf(owner));
    const versions = [gateway, (decisions.get(keyOf(gateway)).snapshot?.object ?? gateway) as Gateway];
    const listeners = ((served ?? wanted)?.listeners ?? []).map((draft): ListenerDraft => {
      const listener = { ...clientValidation(inputs, mayRefer, versions, draft), ...draft };
      const notAccepted = listener.notAccepted ?? refuse(listener) ?? unpublishedPort(inputs, listener);
      return notAccepted ? { ...listener, notAccepted } : listener;
    });
    return { served: served !== undefined, listeners };
  }

  function parentOf(set: ListenerSet): Gateway | undefined {
    // If the parentRef cannot be read, use that of the served version.
    const { parentRef } = set.parentRef.name
      ? set
      : ((decisions.get(keyOf(set)).snapshot?.object ?? set) as ListenerSet);
    if (parentRef.group !== GATEWAY_GROUP || parentRef.kind !== 'Gateway') return undefined;
    const parent = store.all('Gateway').get(objectKey('Gateway', parentRef.namespace ?? set.namespace, parentRef.name));
    return parent && isOurGateway(inputs, parent) ? parent : undefined;
  }

  /** A ListenerSet may not use a host reserved for others, as it would take it from the Gateway's wider listeners. */
  function reserved({ namespace }: ListenerSet, { host }: ListenerDraft): Problem | undefined {
    if (host === ANY_HOST || reservations.allows(namespace, host)) return undefined;
    return { reason: 'HostnameReserved', message: reservedFor(host, namespace) };
  }

  const own = graph.each('gateway.ours', store.all('Gateway'), (gateway): PlacedGateway<ListenerDraft> | undefined =>
    isOurGateway(inputs, gateway)
      ? { owner: ageOf(gateway), gateway: ageOf(gateway), ...listenersOf(gateway, gateway) }
      : undefined,
  );
  const sets = graph.each(
    'listenerset.ours',
    store.all('ListenerSet'),
    (set): PlacedGateway<ListenerDraft> | undefined => {
      const parent = parentOf(set);
      if (!parent) return undefined;
      const ownership = { owner: ageOf(set), gateway: ageOf(parent) };
      const detach = (reason: string, message: string): PlacedGateway<ListenerDraft> => ({
        ...ownership,
        served: false,
        detached: { reason, message },
        listeners: [],
      });
      const { served, snapshot } = decisions.get(keyOf(parent));
      const inEffect = (snapshot?.object ?? parent) as Gateway;
      // A permission that was taken back is gone, even while an earlier version of the Gateway serves.
      const { allowedListeners = { from: 'None' } } = parent.defect && served ? inEffect : parent;
      if (!admits(store, allowedListeners, parent.namespace, set.namespace)) {
        return detach('NotAllowed', "The Gateway's allowedListeners does not admit ListenerSets of this namespace");
      }
      if (!served) return detach('ParentNotAccepted', 'The Gateway is not served');
      return { ...ownership, ...listenersOf(set, parent, (listener) => reserved(set, listener)) };
    },
  );

  const listenersByPort = graph.index('port.listeners', [own, sets], ({ owner, gateway, served, listeners }) =>
    listeners
      .filter(({ notAccepted, conflict }) => served && !notAccepted && !conflict)
      .map(({ id, port, scheme, host }): [string, PortListener] => [
        socketOf({ port, scheme }),
        { id, port, scheme, host, owner, gateway },
      ]),
  );
  const winners = graph.each('port.winners', listenersByPort, (all) =>
    withoutClashes(all, ({ owner, host }) => reservations.allows(owner.namespace, host)),
  );
  const open = graph.index('scheme.listeners', winners, (won) =>
    won.map((candidate) => [candidate.scheme ?? '', candidate]),
  );
  const portsInUse = graph.each('scheme.ports', open, (listeners) => {
    const onePerPort = distinctBy(listeners, ({ port }) => String(port));
    return onePerPort.flatMap((listener) => kongPorts(inputs, listener));
  });

  function place(gateway: PlacedGateway<ListenerDraft>, listener: ListenerDraft): PlacedListener {
    const { id, scheme, host } = listener;
    const notServed = {
      ...listener,
      gateway: gateway.gateway.key,
      ...(scheme === 'https' && { targetPort: targetPort(inputs, listener) }),
      open: false,
      kongPorts: [],
      otherPorts: [],
      narrower: [],
    };
    if (!gateway.served || !scheme || listener.notAccepted || listener.conflict) return notServed;
    const won = winners.get(socketOf(listener)) ?? [];
    if (!won.some((winner) => winner.id === id)) {
      return { ...notServed, conflict: won.map((winner) => lostTo(listener, gateway, winner)).find(Boolean) };
    }

    const ports = kongPorts(inputs, listener);
    const usedBy = (other: string): readonly number[] => portsInUse.get(other) ?? [];
    if (scheme === 'udp' && ['tcp', 'tls', 'tls_passthrough'].flatMap(usedBy).includes(ports[0] ?? 0)) {
      return { ...notServed, notAccepted: SHARED_WITH_TCP };
    }
    const siblings = [
      ...gateway.listeners.filter(
        (other) => other.port === listener.port && familyOf(other.scheme) === familyOf(scheme),
      ),
      ...won.filter((other) => other.gateway.key === gateway.gateway.key && other.owner.key !== gateway.owner.key),
    ];
    const others = isStream(scheme) ? [] : usedBy(scheme).filter((port) => !ports.includes(port));
    return {
      ...notServed,
      open: true,
      kongPorts: ports,
      otherPorts: sortedNumbers(others),
      narrower: siblings
        .filter((other) => other.host !== host && coversHost(host, other.host))
        .map((other) => ({ id: other.id, host: other.host })),
    };
  }

  const placed = graph.each('gateway.placed', [own, sets], (gateway): PlacedGateway => ({
    ...gateway,
    listeners: gateway.listeners.map((listener) => place(gateway, listener)),
  }));
  return { decisions, placed, open };
}
