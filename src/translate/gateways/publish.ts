import { GATEWAY_LABEL } from '../../model/fleets.ts';
import type { Service, ServicePort } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import { ownerOf } from '../../model/provisioned-objects.ts';
import { kongPortOf, OWN_PORTS } from '../../model/provisioning.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import type { Scheme, Transport } from '../../model/routing-model.ts';
import { portOf } from '../services.ts';
import type { ListenerDraft } from './listeners.ts';
import { provisionedClass, provisionedGateway } from './parameters.ts';
import { familyOf, isStream, transportOf } from './protocols.ts';

const MAX_ADDRESSES = 16;

type Socket = Pick<ListenerDraft, 'port' | 'scheme'>;

/** The Services in front of the fleet's proxy ports, less any that could not be read. */
function proxyServices(inputs: TranslationInputs, transport: Transport): Service[] {
  const { store, settings, gatewayServices } = inputs;
  const provisioned = provisionedGateway(inputs);
  const name = (transport === 'UDP' && settings.publishServiceUdp) || settings.publishService;
  const named = name ? store.all('Service').get(`Service/${name}`) : undefined;
  const labelled = gatewayServices().flatMap((service) => {
    const ports = service.ports.filter((port) => !settings.dedicated?.adminPortNames.includes(port.name));
    const isOthers = provisioned && service.name !== ownerOf(provisioned).objectName;
    return ports.length > 0 && !isOthers ? { ...service, ports } : [];
  });
  return (named ? [named] : labelled).filter(({ defect }) => !defect);
}

/** Undefined when there is no such Service. */
function publishedPorts(inputs: TranslationInputs, { scheme }: Socket): readonly ServicePort[] | undefined {
  const transport = transportOf(scheme);
  const services = proxyServices(inputs, transport);
  return services[0] && services.flatMap(({ ports }) => ports).filter(({ protocol }) => protocol === transport);
}

/** The port of Kong's that a listener's port leads to, where the Service gives it as a number or Lockstep has made the pods. */
export function targetPort(inputs: TranslationInputs, socket: Socket): number | undefined {
  if (provisionedClass(inputs)) return kongPortOf(socket.port, transportOf(socket.scheme));
  const found = portOf(publishedPorts(inputs, socket) ?? [], socket.port, transportOf(socket.scheme));
  return typeof found?.targetPort === 'string' ? undefined : (found?.targetPort ?? found?.port);
}

/** Kong's own port, and then the listener's, which `port_maps` or a `Host` header puts in its place. */
export function kongPorts(inputs: TranslationInputs, socket: Socket): number[] {
  const { port, scheme } = socket;
  const target = targetPort(inputs, socket) ?? port;
  const leadsToAnother = isStream(scheme) && publishedPorts(inputs, socket)?.some((other) => other.targetPort === port);
  return target === port || leadsToAnother || provisionedClass(inputs) ? [target] : [target, port];
}

export function unpublishedPort(inputs: TranslationInputs, socket: Socket): Problem | undefined {
  // That Service follows the listeners.
  if (provisionedClass(inputs)) {
    const isTaken = Object.values<number>(OWN_PORTS).includes(socket.port);
    return isTaken ? { reason: 'PortUnavailable', message: `Kong needs port ${socket.port} for itself` } : undefined;
  }
  const message = `The Service in front of Kong has no ${transportOf(socket.scheme)} port ${socket.port}`;
  return publishedPorts(inputs, socket)?.every(({ port }) => port !== socket.port)
    ? { reason: 'PortUnavailable', message }
    : undefined;
}

/** For status only. What nodes report changes as they come and go, so it must not affect the configuration. */
export function portNotListening(inputs: TranslationInputs, socket: Socket): Problem | undefined {
  const { port, scheme } = socket;
  const listening = inputs.fleet('listeners').map(({ port: number, ssl, stream }): Socket => {
    const plain: Scheme = stream ?? 'http';
    return { port: number, scheme: ssl ? ({ http: 'https', tcp: 'tls', udp: 'udp' } as const)[plain] : plain };
  });
  // A stream route matches by port, so it is not enough that Kong listens somewhere.
  const target = targetPort(inputs, socket) ?? (isStream(scheme) ? port : undefined);
  const candidates = listening.filter(
    (other) => (target ?? other.port) === other.port && transportOf(other.scheme) === transportOf(scheme),
  );
  if (listening.length === 0 || candidates.some((other) => other.scheme === familyOf(scheme))) return undefined;
  const where = target === undefined ? 'on any port' : `on port ${target}, where port ${port} leads`;
  const setting = isStream(scheme) ? 'stream_listen' : 'proxy_listen';
  return {
    reason: candidates.length > 0 ? 'UnsupportedProtocol' : 'PortUnavailable',
    message: `Kong does not listen for ${familyOf(scheme)?.toUpperCase()} ${where}: see its ${setting}`,
  };
}

/** Undefined when no flag says where to find them. */
export function fleetAddresses(inputs: TranslationInputs, transport: Transport = 'TCP'): string[] | undefined {
  const { settings } = inputs;
  const ownForUdp = transport === 'UDP' && (settings.publishServiceUdp || settings.publishAddressesUdp?.length);
  const given = (ownForUdp ? settings.publishAddressesUdp : settings.publishAddresses) ?? [];
  if (given.length > 0) return [...new Set(given)].slice(0, MAX_ADDRESSES);
  if (!ownForUdp && !settings.publishService && !settings.dedicated) return undefined;
  const services = proxyServices(inputs, transport);
  const balanced = services.filter(({ type }) => type === 'LoadBalancer');
  const addresses =
    balanced.length > 0
      ? balanced.flatMap(({ loadBalancer }) => loadBalancer)
      : services.flatMap(({ clusterIPs }) => clusterIPs);
  return sortedUnique(addresses.filter((address) => address !== 'None')).slice(0, MAX_ADDRESSES);
}

/** The fleet's addresses for the transports that a Gateway's listeners use. */
export function gatewayAddresses(inputs: TranslationInputs, listeners: readonly Socket[]): string[] | undefined {
  const transports = sortedUnique(listeners.map(({ scheme }) => transportOf(scheme)));
  const lists = (transports.length > 0 ? transports : [undefined]).map((one) => fleetAddresses(inputs, one));
  return lists.some(Boolean) ? [...new Set(lists.flatMap((list) => list ?? []))].slice(0, MAX_ADDRESSES) : undefined;
}

export function whyNoAddress(inputs: TranslationInputs): string {
  const { dedicated } = inputs.settings;
  return dedicated && !provisionedClass(inputs) && proxyServices(inputs, 'TCP').length === 0
    ? `No Service with a proxy port in this namespace is labelled ${GATEWAY_LABEL}=${dedicated.name}`
    : 'The Service in front of Kong has no address yet';
}
