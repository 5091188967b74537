import { GATEWAY_LABEL } from '../../model/fleets.ts';
import type { Service } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import { tcpPort } from '../services.ts';
import type { ListenerDraft } from './listeners.ts';

const MAX_ADDRESSES = 16;

/** The Services in front of the fleet's proxy ports. One that could not be read says nothing of them. */
function proxyServices({ store, settings, gatewayServices }: TranslationInputs): Service[] {
  const named = settings.publishService ? store.all('Service').get(`Service/${settings.publishService}`) : undefined;
  const labelled = gatewayServices().flatMap((service) => {
    const ports = service.ports.filter(({ name }) => !settings.dedicated?.adminPortNames.includes(name));
    return ports.length > 0 ? { ...service, ports } : [];
  });
  return (named ? [named] : labelled).filter(({ defect }) => !defect);
}

/** Those Services as one. */
export function publishService(inputs: TranslationInputs): Service | undefined {
  const services = proxyServices(inputs);
  return services[0] && { ...services[0], ports: services.flatMap(({ ports }) => ports) };
}

/** The port of Kong's that a listener's port leads to, where the Service gives it as a number. */
export function kongPort(service: Service | undefined, port: number): number | undefined {
  const found = tcpPort(service?.ports ?? [], port);
  return typeof found?.targetPort === 'string' ? undefined : (found?.targetPort ?? found?.port);
}

export function unpublishedPort(service: Service | undefined, port: number): Problem | undefined {
  return service && !tcpPort(service.ports, port)
    ? { reason: 'PortUnavailable', message: `The Service in front of Kong has no TCP port ${port}` }
    : undefined;
}

/** For status only: what the nodes say comes and goes with them, and must not change what they are sent. */
export function unheardPort(inputs: TranslationInputs, { port, scheme }: ListenerDraft): Problem | undefined {
  const heard = inputs.fleet('listeners');
  const target = kongPort(publishService(inputs), port);
  const candidates = heard.filter((listener) => target === undefined || listener.port === target);
  if (heard.length === 0 || candidates.some(({ ssl }) => ssl === (scheme === 'https'))) return undefined;
  const where = target === undefined ? 'on any port' : `on port ${target}, where port ${port} leads`;
  return {
    reason: candidates.length > 0 ? 'UnsupportedProtocol' : 'PortUnavailable',
    message: `Kong does not listen for ${scheme?.toUpperCase()} ${where}: see its proxy_listen`,
  };
}

/** Undefined when Lockstep was told of no way to learn them. */
export function fleetAddresses(inputs: TranslationInputs): string[] | undefined {
  const { publishAddresses, publishService: named, dedicated } = inputs.settings;
  if (publishAddresses.length > 0) return [...new Set(publishAddresses)].slice(0, MAX_ADDRESSES);
  if (!named && !dedicated) return undefined;
  const services = proxyServices(inputs);
  const balanced = services.filter(({ type }) => type === 'LoadBalancer');
  const addresses =
    balanced.length > 0
      ? balanced.flatMap(({ loadBalancer }) => loadBalancer)
      : services.flatMap(({ clusterIPs }) => clusterIPs);
  return sortedUnique(addresses.filter((address) => address !== 'None')).slice(0, MAX_ADDRESSES);
}

export function whyNoAddress(inputs: TranslationInputs): string {
  const { dedicated } = inputs.settings;
  return dedicated && proxyServices(inputs).length === 0
    ? `No Service with a proxy port in this namespace is labelled ${GATEWAY_LABEL}=${dedicated.name}`
    : 'The Service in front of Kong has no address yet';
}
