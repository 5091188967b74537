import { isIPv6 } from 'node:net';
import type { OperatorFunction } from 'rxjs';
import { GATEWAY_LABEL } from '../model/fleets.ts';
import type { Member } from '../model/node.ts';
import { compareText } from '../model/order.ts';
import type { RawObject } from '../model/ports/cluster.ts';
import type { Discovery } from '../model/settings.ts';
import type { FeedEvent } from './cache-updates.ts';
import { isRecord } from './plain-data.ts';
import { parseLeniently } from './parse-leniently.ts';
import { fullEndpointSlice } from './schemas/core.ts';
import { summarise } from './selections.ts';

function candidatesIn(raw: RawObject, service: Discovery): Member[] {
  if (raw.metadata.namespace !== service.namespace) return [];
  const slice = parseLeniently(fullEndpointSlice, raw, () => {});
  const serviceName = slice.metadata.labels['kubernetes.io/service-name'];
  const gatewayName = isRecord(raw.metadata['labels']) ? raw.metadata['labels'][GATEWAY_LABEL] : undefined;
  const tenant = service.byGatewayLabel;
  if (!serviceName || (tenant ? gatewayName : serviceName) !== service.name) return [];
  const [port] = service.portNames.flatMap((name) => slice.ports.filter((offered) => offered.name === name));
  if (!port) return [];

  // Readiness plays no part: Kong only turns ready once it has been sent a configuration.
  return slice.endpoints.flatMap(({ addresses: [address], conditions, targetRef }) => {
    if (!address || targetRef?.kind !== 'Pod' || !targetRef.name) return [];
    const { name, namespace = service.namespace, uid } = targetRef;
    if (tenant && namespace !== service.namespace) return [];
    return {
      id: uid || `${namespace}/${name}`,
      name,
      url: `https://${isIPv6(address) ? `[${address}]` : address}:${port.port}`,
      serverName: `pod.${serviceName}.${service.namespace}.svc`,
      ...(tenant && { tenant }),
      ...(uid && { pod: { namespace, name, uid } }),
      serving: conditions.serving,
      terminating: conditions.terminating,
    };
  });
}

/** A pod keeps its URL for as long as a slice lists it. A new pod gets the first in text order, so IPv4 before IPv6. */
function membersOf(candidates: readonly Member[][], before: readonly Member[]): Member[] {
  const earlierUrls = new Map(before.map((member) => [member.id, member.url]));
  const members = new Map<string, Member>();
  const sorted = candidates.flat().sort((a, b) => compareText(a.id, b.id) || compareText(a.url, b.url));
  for (const candidate of sorted) {
    const kept = members.get(candidate.id) ?? candidate;
    members.set(candidate.id, {
      ...(candidate.url === earlierUrls.get(candidate.id) ? candidate : kept),
      serving: kept.serving || candidate.serving,
      terminating: kept.terminating || candidate.terminating,
    });
  }
  return [...members.values()];
}

/** Turns the one watch on the admin Service's EndpointSlices into members, sorted by id. */
export function fleetMembers(service: Discovery): OperatorFunction<FeedEvent, readonly Member[]> {
  return summarise(
    (raw) => candidatesIn(raw, service),
    (candidates, before: readonly Member[] = []) => membersOf(candidates, before),
  );
}
