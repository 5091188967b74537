import { isIP } from 'node:net';
import type { Collection } from '../model/derive/index.ts';
import { keyOf, objectKey } from '../model/keys.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { EndpointSlice } from '../model/objects/index.ts';
import { compareText } from '../model/order.ts';
import type { Fault } from '../model/overlay.ts';
import type { TranslationInputs } from '../model/translation.ts';
import { externalNameProblem } from './external-names.ts';
import type { ClassParameters } from './ingress-class.ts';
import type { EndpointsOf } from './kong/index.ts';
import type { RouteModel } from '../model/routing-model.ts';
import { portOf } from './services.ts';
import type { Services } from './services.ts';
import { targetBounds } from './tenants/targets.ts';
import { isTrusted, trustRemedy } from './tenants/trust.ts';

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
  const { graph, store, overlay, settings, localAddressOf } = inputs;
  const slicesOf = graph.index('service.slices', store.all('EndpointSlice'), (slice) =>
    slice.serviceName ? [[objectKey('Service', slice.namespace, slice.serviceName), keyOf(slice)]] : [],
  );
  function problemWith({ namespace, addressType }: EndpointSlice, address: string): string | undefined {
    if (familyOf(address)) return undefined;
    if (addressType !== 'FQDN') return 'is not an IP address';
    const allowLocal = settings.allowLocalExternalNames === true;
    // Endpoints reach a node without their routes, and so without the check of where a tenant's name leads.
    if (!allowLocal && !isTrusted(settings, namespace))
      return `is a name: use an ExternalName Service, or ${trustRemedy(namespace)}`;
    return externalNameProblem(address, allowLocal, localAddressOf);
  }
  // Never retain an earlier EndpointSlice: its pods may be gone.
  const slices = overlay.onDemand('slice', { kinds: ['EndpointSlice'], retention: 'never' }, (slice) => {
    const judged = slice.endpoints.flatMap(({ address, ready, terminating }) => {
      const draining = terminating && settings.drainSupport === true;
      return ready || draining ? [{ address, draining, problem: problemWith(slice, address) }] : [];
    });
    return {
      faults: [],
      ports: slice.ports,
      addresses: judged
        .flatMap(({ address, draining, problem }) =>
          problem ? [] : [{ address, family: familyOf(address), draining }],
        )
        .sort((a, b) => Number(a.draining) - Number(b.draining) || compareText(a.address, b.address)),
      leftOut: judged.flatMap(({ address, problem }) =>
        problem ? `${address} gets no traffic, as it ${problem}` : [],
      ),
    };
  });
  const servedSlices = (service: string) =>
    (slicesOf.get(service) ?? []).flatMap((slice) => slices.get(slice).served ?? []);
  const {
    subsetOf,
    inUse,
    warnings: overLimit,
  } = targetBounds(inputs, routes, (service) => servedSlices(service).map(({ addresses }) => addresses.length));
  const warnings = graph.each('service.endpoint-warnings', inUse, (_, service) => {
    const leftOut = servedSlices(service).flatMap((slice) => slice.leftOut);
    const faults = leftOut.map((message): Fault => ({
      culprit: service as ObjectKey,
      kind: 'invalid',
      message: `its endpoint ${message}`,
    }));
    const all = [...(overLimit.get(service) ?? []), ...faults];
    return all.length > 0 ? all : undefined;
  });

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
    const family = [familyOf(service?.clusterIPs[0] ?? '') || 4, 4, 6].find((candidate) => present.has(candidate));
    return endpoints
      .filter((endpoint) => endpoint.family === family || endpoint.family === 0)
      .sort((a, b) => compareText(a.address, b.address) || a.port - b.port || Number(a.draining) - Number(b.draining))
      .filter(({ address, port }, index, all) => all[index - 1]?.address !== address || all[index - 1]?.port !== port);
  };
  return { endpointsOf, warnings };
}
