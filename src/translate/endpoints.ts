import { isIP } from 'node:net';
import type { Collection } from '../model/derive/index.ts';
import { keyOf, objectKey } from '../model/keys.ts';
import { compareText } from '../model/order.ts';
import type { Fault } from '../model/overlay.ts';
import type { TranslationInputs } from '../model/translation.ts';
import type { ClassParameters } from './ingress-class.ts';
import type { EndpointsOf } from './kong/index.ts';
import type { RouteModel } from './routing-model.ts';
import { portOf } from './services.ts';
import type { Services } from './services.ts';
import { targetBounds } from './tenants/targets.ts';

/** 4 or 6; 0 for a host name, or an address with a zone, which means nothing to another host. */
function familyOf(address: string): number {
  return address.includes('%') ? 0 : isIP(address);
}

export function readyEndpoints(
  inputs: TranslationInputs,
  services: Services,
  parameters: ClassParameters,
  routes: readonly Collection<RouteModel>[],
): { endpointsOf: EndpointsOf; warnings: Collection<readonly Fault[]> } {
  const { graph, store, overlay, settings } = inputs;
  const slicesOf = graph.index('service.slices', store.all('EndpointSlice'), (slice) =>
    slice.serviceName ? [[objectKey('Service', slice.namespace, slice.serviceName), keyOf(slice)]] : [],
  );
  // Never retain an earlier EndpointSlice: its pods may be gone.
  const slices = overlay.onDemand('slice', { kinds: ['EndpointSlice'], retention: 'never' }, (slice) => ({
    faults: [],
    ports: slice.ports,
    addresses: slice.endpoints
      .flatMap(({ address, ready, terminating }) => {
        const [draining, family] = [terminating && settings.drainSupport === true, familyOf(address)];
        return (ready || draining) && family ? [{ address, family, draining }] : [];
      })
      .sort((a, b) => Number(a.draining) - Number(b.draining) || compareText(a.address, b.address)),
  }));
  const { subsetOf, warnings } = targetBounds(inputs, routes, (service) =>
    (slicesOf.get(service) ?? []).map((slice) => slices.get(slice).served?.addresses.length ?? 0),
  );

  const endpointsOf: EndpointsOf = (key, number, transport = 'TCP') => {
    const service = services.get(key).served;
    if (service?.externalName) return [{ address: service.externalName, port: number, source: key }];
    if (service && (service.byName || parameters.isOn('serviceUpstream'))) {
      const labels = [service.origin.name, service.origin.namespace, 'svc', settings.clusterDomain];
      return [{ address: labels.filter(Boolean).join('.'), port: number, source: key }];
    }
    // Use the Service's current ports even while an earlier version of it is served.
    const wanted =
      portOf(store.all('Service').get(key)?.ports ?? [], number, transport) ??
      portOf(service?.ports ?? [], number, transport);
    if (!wanted) return [];
    const endpoints = (slicesOf.get(key) ?? []).flatMap((slice) => {
      const { ports = [], addresses = [] } = slices.get(slice).served ?? {};
      const port = ports.find(({ name, protocol }) => name === wanted.name && protocol === transport)?.port;
      return port ? subsetOf(key, addresses).map((endpoint) => ({ ...endpoint, port, source: slice })) : [];
    });

    // A dual-stack pod is listed once per family, and would get twice its share.
    const present = new Set(endpoints.map(({ family }) => family));
    const family = [familyOf(service?.clusterIPs[0] ?? ''), 4, 6].find((candidate) => present.has(candidate));
    return endpoints
      .filter((endpoint) => endpoint.family === family)
      .sort((a, b) => compareText(a.address, b.address) || a.port - b.port || Number(a.draining) - Number(b.draining))
      .filter(({ address, port }, index, all) => all[index - 1]?.address !== address || all[index - 1]?.port !== port);
  };
  return { endpointsOf, warnings };
}
