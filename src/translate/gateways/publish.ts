import type { Service } from '../../model/objects/index.ts';
import { sortedUnique } from '../../model/order.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import type { Problem } from '../conditions.ts';
import { tcpPort } from '../services.ts';
import type { ListenerDraft } from './listeners.ts';

const MAX_ADDRESSES = 16;

/** The Service in front of the fleet's proxy ports. One that could not be read says nothing of them. */
export function publishService({ store, settings }: TranslationInputs): Service | undefined {
  const service = settings.publishService ? store.all('Service').get(`Service/${settings.publishService}`) : undefined;
  return service?.defect ? undefined : service;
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
  const { publishAddresses, publishService: named } = inputs.settings;
  if (publishAddresses.length > 0) return [...new Set(publishAddresses)].slice(0, MAX_ADDRESSES);
  if (!named) return undefined;
  const service = publishService(inputs);
  const addresses = service?.type === 'LoadBalancer' ? service.loadBalancer : (service?.clusterIPs ?? []);
  return sortedUnique(addresses.filter((address) => address !== 'None')).slice(0, MAX_ADDRESSES);
}
