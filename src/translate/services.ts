import type { Memo } from '../model/derive/index.ts';
import type { Service, ServicePort } from '../model/objects/index.ts';
import type { Decision, Draft, Fault } from '../model/overlay.ts';
import type { TranslationInputs } from '../model/translation.ts';
import { annotationField, faultOf, originOf, tagFaults } from './origin.ts';
import type { Attached, PluginAttacher } from './plugins/attach.ts';
import type { Origin, ServiceOptions } from './routing-model.ts';

export interface ServiceDraft extends Draft {
  readonly origin: Origin;
  readonly ports: readonly ServicePort[];
  readonly clusterIPs: readonly string[];
  /** What its annotations ask for. */
  readonly options: Partial<ServiceOptions>;
  readonly attached: Attached;
}

export type Services = Memo<Decision<ServiceDraft>>;

const PROTOCOLS: readonly ServiceOptions['protocol'][] = ['http', 'https', 'grpc', 'grpcs'];
const MAX_RETRIES = 32_767;
const MAX_TIMEOUT_MS = 2 ** 31 - 2;

function readOptions(service: Service): { options: Partial<ServiceOptions>; faults: Fault[] } {
  const faults: Fault[] = [];
  function read<T>(name: string, expected: string, parse: (text: string) => T | undefined): T | undefined {
    const annotation = `konghq.com/${name}`;
    const text = service.annotations[annotation];
    const value = text ? parse(text) : undefined;
    if (text && value === undefined) {
      faults.push(faultOf(service, 'invalid', annotationField(annotation), `must be ${expected}`));
    }
    return value;
  }
  const whole = (name: string, least: number, most: number): number | undefined =>
    read(name, `a whole number from ${least} to ${most}`, (text) =>
      /^\d+$/.test(text) && Number(text) >= least && Number(text) <= most ? Number(text) : undefined,
    );

  const options = {
    protocol: read('protocol', `one of ${PROTOCOLS.join(', ')}`, (text) => PROTOCOLS.find((known) => known === text)),
    path: read('path', 'a path that starts with "/"', (text) => (text.startsWith('/') ? text : undefined)),
    retries: whole('retries', 0, MAX_RETRIES),
    connectTimeoutMs: whole('connect-timeout', 1, MAX_TIMEOUT_MS),
    readTimeoutMs: whole('read-timeout', 1, MAX_TIMEOUT_MS),
    writeTimeoutMs: whole('write-timeout', 1, MAX_TIMEOUT_MS),
  };
  return { options: Object.fromEntries(Object.entries(options).filter(([, value]) => value !== undefined)), faults };
}

export function decideServices({ overlay }: TranslationInputs, attach: PluginAttacher): Services {
  return overlay.onDemand('service', { kinds: ['Service'], retention: 'allowed' }, (service): ServiceDraft => {
    const { options, faults } = readOptions(service);
    const attached = attach.byAnnotation(service);
    return {
      faults: [...faults, ...tagFaults(service), ...attached.faults],
      guards: { '*': attached.guards },
      origin: originOf(service),
      ports: service.ports,
      clusterIPs: service.clusterIPs,
      options,
      attached,
    };
  });
}

/** A Service may use one number for TCP and UDP both. */
export function tcpPort(ports: readonly ServicePort[], port: number | undefined): ServicePort | undefined {
  return ports.find((candidate) => candidate.port === port && candidate.protocol === 'TCP');
}
