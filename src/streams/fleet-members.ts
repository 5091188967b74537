import { isIPv6 } from 'node:net';
import { dequal } from 'dequal';
import { defer, mergeMap, type OperatorFunction } from 'rxjs';
import type { Member } from '../model/node.ts';
import { compareText } from '../model/order.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import { salvage } from './salvage.ts';
import { fullEndpointSlice } from './schemas/core.ts';
import type { WatchEvent } from './watch-event.ts';

export interface AdminService {
  readonly namespace: string;
  readonly name: string;
  /** Most preferred first. */
  readonly portNames: readonly string[];
}

/** The ways to reach a pod that each slice offers, by slice. */
type Offers = Map<string, readonly Member[]>;

function offersOf(raw: RawObject, service: AdminService): Member[] {
  if (raw.metadata.namespace !== service.namespace) return [];
  const slice = salvage(fullEndpointSlice, raw, () => {});
  if (slice.metadata.labels['kubernetes.io/service-name'] !== service.name) return [];
  const [port] = service.portNames.flatMap((name) => slice.ports.filter((offered) => offered.name === name));
  if (!port) return [];

  // Readiness plays no part: Kong only turns ready once it has been sent a configuration.
  return slice.endpoints.flatMap(({ addresses: [address], conditions, targetRef }) => {
    if (!address || targetRef?.kind !== 'Pod' || !targetRef.name) return [];
    const { name, namespace = service.namespace, uid } = targetRef;
    return {
      id: uid || `${namespace}/${name}`,
      name,
      url: `https://${isIPv6(address) ? `[${address}]` : address}:${port.port}`,
      serverName: `pod.${service.name}.${service.namespace}.svc`,
      ...(uid && { pod: { namespace, name, uid } }),
      serving: conditions.serving,
      terminating: conditions.terminating,
    };
  });
}

/** A pod keeps its URL for as long as that is offered. A new pod gets the first in text order, so IPv4 before IPv6. */
function membersOf(offers: Offers, before: readonly Member[]): Member[] {
  const earlierUrls = new Map(before.map((member) => [member.id, member.url]));
  const members = new Map<string, Member>();
  const sorted = [...offers.values()].flat().sort((a, b) => compareText(a.id, b.id) || compareText(a.url, b.url));
  for (const offer of sorted) {
    const kept = members.get(offer.id) ?? offer;
    members.set(offer.id, {
      ...(offer.url === earlierUrls.get(offer.id) ? offer : kept),
      serving: kept.serving || offer.serving,
      terminating: kept.terminating || offer.terminating,
    });
  }
  return [...members.values()];
}

/** Turns the one watch on the admin Service's EndpointSlices into members, sorted by id. */
export function fleetMembers(service: AdminService): OperatorFunction<WatchEvent, readonly Member[]> {
  return (events) =>
    defer(() => {
      let offers: Offers | undefined;
      let listing: Offers | undefined;
      let members: readonly Member[] = [];

      function note(into: Offers | undefined, raw: RawObject, deleted = false): void {
        const key = `${raw.metadata.namespace}/${raw.metadata.name}`;
        if (deleted) into?.delete(key);
        else into?.set(key, offersOf(raw, service));
      }

      function take(event: WatchEvent): (readonly Member[])[] {
        if (event.type === 'list-started') listing = new Map();
        if (event.type === 'page') for (const raw of event.items) note(listing, raw);
        if (event.type === 'list-finished') [offers, listing] = [listing ?? offers, undefined];
        if (event.type === 'event') {
          for (const into of [offers, listing]) note(into, event.object, event.action === 'DELETED');
        }
        if (!offers) return [];
        const before = members;
        members = membersOf(offers, before);
        return event.type === 'list-finished' || !dequal(before, members) ? [members] : [];
      }

      return events.pipe(mergeMap(take));
    });
}
