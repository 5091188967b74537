import { KONG_GROUP } from '../model/kinds.ts';

export interface UnsupportedKind {
  readonly apiVersion: string;
  readonly plural: string;
  /** What to do instead. */
  readonly advice: string;
}

const ENTERPRISE = 'it needs Kong Enterprise';

/** The kinds that KIC serves and Lockstep does not: those that are deprecated, or need Kong Enterprise. */
export const UNSUPPORTED_KINDS = {
  TCPIngress: { apiVersion: `${KONG_GROUP}/v1beta1`, plural: 'tcpingresses', advice: 'use a TCPRoute or TLSRoute' },
  UDPIngress: { apiVersion: `${KONG_GROUP}/v1beta1`, plural: 'udpingresses', advice: 'use a UDPRoute' },
  KongIngress: { apiVersion: `${KONG_GROUP}/v1`, plural: 'kongingresses', advice: 'use a KongUpstreamPolicy' },
  KongConsumerGroup: { apiVersion: `${KONG_GROUP}/v1beta1`, plural: 'kongconsumergroups', advice: ENTERPRISE },
  KongCustomEntity: { apiVersion: `${KONG_GROUP}/v1alpha1`, plural: 'kongcustomentities', advice: ENTERPRISE },
  KongServiceFacade: {
    apiVersion: 'incubator.ingress-controller.konghq.com/v1alpha1',
    plural: 'kongservicefacades',
    advice: 'name the Service itself',
  },
} satisfies Record<string, UnsupportedKind>;

export type UnsupportedKindName = keyof typeof UNSUPPORTED_KINDS;

export const isUnsupportedKind = (kind: string): kind is UnsupportedKindName => Object.hasOwn(UNSUPPORTED_KINDS, kind);

export const whyUnsupported = (kind: UnsupportedKindName): string =>
  `${kind} is not supported: ${UNSUPPORTED_KINDS[kind].advice}`;
