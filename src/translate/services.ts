import { isIP } from 'node:net';
import type { Collection, Derivations, Memo } from '../model/derive/index.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { Service, ServicePort } from '../model/objects/index.ts';
import type { Decision, Draft, Fault } from '../model/overlay.ts';
import type { TranslationInputs } from '../model/translation.ts';
import { ignoredAnnotations } from './annotations/known.ts';
import { AnnotationReader } from './annotations/reader.ts';
import { externalNameProblem } from './external-names.ts';
import { invalidField, reportable } from './faults.ts';
import { mergeFindings } from './findings.ts';
import type { Findings } from './findings.ts';
import { originOf, tagFaults } from './origin.ts';
import type { Attached, PluginAttacher } from './plugins/attach.ts';
import type { FailAction, ForwardAction, Origin, ServiceOptions, Transport } from '../model/routing-model.ts';
import { isTrusted } from './tenants/trust.ts';
import { readBackendTls } from './tls/backend.ts';
import type { TlsContext } from './tls/backend.ts';
import { definedFields } from './values.ts';

export interface ServiceDraft extends Draft {
  readonly origin: Origin;
  readonly ports: readonly ServicePort[];
  readonly clusterIPs: readonly string[];
  readonly externalName?: string;
  /** See `BackendModel.tenantsName`. */
  readonly tenantsName?: string;
  /** Whether it asks to be reached by its name, and not by its endpoints. */
  readonly byName?: boolean;
  /** What its annotations ask for. */
  readonly options: Partial<ServiceOptions>;
  readonly attached: Attached;
  readonly warnings: readonly Fault[];
}

export type Services = Memo<Decision<ServiceDraft>>;

/** Only Kong Enterprise takes `ws` and `wss`. */
const PROTOCOLS: readonly ServiceOptions['protocol'][] = [
  'http',
  'https',
  'grpc',
  'grpcs',
  'ws',
  'wss',
  'tcp',
  'tls',
  'udp',
];
const MAX_RETRIES = 32_767;
const MAX_TIMEOUT_MS = 2 ** 31 - 2;

function readOptions(reader: AnnotationReader): Partial<ServiceOptions> {
  const matching = (pattern: RegExp) => (text: string) => (pattern.test(text) ? text : undefined);
  return definedFields({
    protocol: reader.oneOf('protocol', PROTOCOLS),
    path: reader.value('path', 'a path that starts with "/"', matching(/^\//)),
    retries: reader.whole('retries', 0, MAX_RETRIES),
    connectTimeoutMs: reader.whole('connect-timeout', 1, MAX_TIMEOUT_MS),
    readTimeoutMs: reader.whole('read-timeout', 1, MAX_TIMEOUT_MS),
    writeTimeoutMs: reader.whole('write-timeout', 1, MAX_TIMEOUT_MS),
    hostHeader: reader.value(
      'host-header',
      'a host, with or without a port',
      matching(/^([\w.-]+|\[[\da-f:]+\])(:\d+)?$/i),
    ),
    upstreamPolicy: reader.value('upstream-policy', 'the name of a KongUpstreamPolicy', matching(/^[a-z\d.-]+$/)),
  });
}

export function decideServices(
  { overlay, settings, localAddressOf }: TranslationInputs,
  attach: PluginAttacher,
  tlsContext: TlsContext,
): Services {
  function draftService(service: Service): ServiceDraft {
    const [strict, lenient] = [new AnnotationReader(service), new AnnotationReader(service)];
    const options = readOptions(strict);
    const byName = lenient.flag('ingress.kubernetes.io/service-upstream');
    const { tls, ...ofTls } = readBackendTls(tlsContext, service);
    const attached = attach.byAnnotation(service);

    const externalName = service.type === 'ExternalName' ? (service.externalName ?? '') : undefined;
    const allowLocal = settings.allowLocalExternalNames === true;
    const whyNot = externalName !== undefined && externalNameProblem(externalName, allowLocal, localAddressOf);
    const isTenants = externalName && !isIP(externalName) && !allowLocal && !isTrusted(settings, service.namespace);
    return {
      faults: [
        ...strict.faults,
        ...ofTls.faults,
        ...(whyNot ? [invalidField(service, 'spec.externalName', whyNot)] : []),
        ...tagFaults(service),
        ...attached.faults,
      ],
      guards: { '*': attached.guards },
      origin: originOf(service),
      ports: service.ports,
      clusterIPs: service.clusterIPs,
      ...definedFields({ externalName, byName, tenantsName: isTenants ? externalName : undefined }),
      options: { ...options, ...(tls && { tls }) },
      attached,
      warnings: [...lenient.faults, ...ofTls.warnings, ...ignoredAnnotations(service)],
    };
  }
  return overlay.onDemand('service', { kinds: ['Service'], retention: 'allowed' }, draftService);
}

/** What a Service needs beyond its Kong service. Most need nothing, and have no entry. */
export interface ServiceNeeds {
  readonly clientCertificate?: ObjectKey;
  readonly authorities?: readonly string[];
  readonly upstreamPolicy?: string;
  readonly warnings: readonly Fault[];
}

export function serviceNeeds(graph: Derivations, services: Services): Collection<ServiceNeeds> {
  const withNeeds = graph.index('service.with-needs', services, ({ served, wanted }, key) => {
    const { tls, upstreamPolicy } = served?.options ?? {};
    const needs = definedFields({
      clientCertificate: tls?.clientCertificate?.secret,
      authorities: tls?.authorities,
      upstreamPolicy,
    });
    const warnings = wanted?.warnings ?? [];
    return warnings.length + Object.keys(needs).length > 0 ? [[key, { ...needs, warnings }]] : [];
  });
  return graph.each('service.needs', withNeeds, ([needs]) => needs);
}

/** A Service may use one number for TCP and UDP both. */
export function portOf(
  ports: readonly ServicePort[],
  port: number | undefined,
  transport: Transport = 'TCP',
): ServicePort | undefined {
  return ports.find((candidate) => candidate.port === port && candidate.protocol === transport);
}

/** What a rule takes on from a Service that it names. `awaits` says why the served version lacks a wanted guard. */
export function serviceFindings({ served, wanted, faults }: Decision<ServiceDraft>): Findings {
  const { named, guards } = mergeFindings([wanted?.attached ?? [], served?.attached ?? []].flat());
  if (!served) return { named, guards, faults, warnings: [] };
  const awaits = guards.every((guard) => served.attached.guards.includes(guard)) ? [] : faults;
  return { named, guards, faults: [], awaits, warnings: [...reportable(faults), ...served.attached.warnings] };
}

/** Where a rule sends its requests, and what its Services ask for. */
export interface Destination extends Findings {
  readonly action: ForwardAction | FailAction;
}

export const NO_BACKEND: FailAction = { type: 'fail', closed: false };
