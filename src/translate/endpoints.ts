import { isIP } from 'node:net';
import { keyOf, objectKey } from '../model/keys.ts';
import { compareText } from '../model/order.ts';
import type { TranslationInputs } from '../model/translation.ts';
import type { ClassParameters } from './ingress-class.ts';
import type { EndpointsOf } from './kong/index.ts';
import { portOf } from './services.ts';
import type { Services } from './services.ts';

/** 4 or 6; 0 for a host name, or an address with a zone, which means nothing to another host. */
function familyOf(address: string): number {
  return address.includes('%') ? 0 : isIP(address);
}

export function readyEndpoints(
  { graph, store, overlay, settings }: TranslationInputs,
  services: Services,
  parameters: ClassParameters,
): EndpointsOf {
  const slicesOf = graph.index('service.slices', store.all('EndpointSlice'), (slice) =>
    slice.serviceName ? [[objectKey('Service', slice.namespace, slice.serviceName), keyOf(slice)]] : [],
  );
  // Yesterday's pods are no stand-in for today's.
  const slices = overlay.onDemand('slice', { kinds: ['EndpointSlice'], retention: 'never' }, (slice) => ({
    faults: [],
    ports: slice.ports,
    addresses: slice.endpoints.flatMap(({ address, ready, terminating }) => {
      const draining = terminating && settings.drainSupport === true;
      return (ready || draining) && familyOf(address) ? [{ address, draining }] : [];
    }),
  }));

  return (key, number, transport = 'TCP') => {
    const service = services.get(key).served;
    if (service?.externalName) return [{ address: service.externalName, port: number, source: key }];
    if (service && (service.byName || parameters.isOn('serviceUpstream'))) {
      const labels = [service.origin.name, service.origin.namespace, 'svc', settings.clusterDomain];
      return [{ address: labels.filter(Boolean).join('.'), port: number, source: key }];
    }
    // A Service whose annotations are retained still has today's ports.
    const wanted =
      portOf(store.all('Service').get(key)?.ports ?? [], number, transport) ??
      portOf(service?.ports ?? [], number, transport);
    if (!wanted) return [];
    const endpoints = (slicesOf.get(key) ?? []).flatMap((slice) => {
      const { ports = [], addresses = [] } = slices.get(slice).served ?? {};
      const port = ports.find(({ name, protocol }) => name === wanted.name && protocol === transport)?.port;
      return port ? addresses.map((endpoint) => ({ ...endpoint, port, source: slice })) : [];
    });

    // A dual-stack pod is listed once per family, and would get twice its share.
    const present = new Set(endpoints.map(({ address }) => familyOf(address)));
    const family = [familyOf(service?.clusterIPs[0] ?? ''), 4, 6].find((candidate) => present.has(candidate));
    return endpoints
      .filter(({ address }) => familyOf(address) === family)
      .sort((a, b) => compareText(a.address, b.address) || a.port - b.port || Number(a.draining) - Number(b.draining))
      .filter(({ address, port }, index, all) => all[index - 1]?.address !== address || all[index - 1]?.port !== port);
  };
}
