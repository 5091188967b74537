import type { FleetParameters } from '../provisioning.ts';
import type { Sealed } from '../sealed.ts';
import type { ObjectBase } from './base.ts';

export type Namespace = ObjectBase<'Namespace'>;

export interface ServicePort {
  /** Empty for an unnamed port. */
  readonly name: string;
  readonly port: number;
  readonly protocol: string;
  readonly targetPort?: number | string;
  readonly appProtocol?: string;
}

export interface Service extends ObjectBase<'Service'> {
  readonly type: string;
  readonly ports: readonly ServicePort[];
  readonly clusterIPs: readonly string[];
  readonly externalName?: string;
  /** The IPs and host names of `status.loadBalancer`. */
  readonly loadBalancer: readonly string[];
}

export interface Endpoint {
  readonly address: string;
  readonly ready: boolean;
  readonly serving: boolean;
  readonly terminating: boolean;
}

export interface EndpointSlice extends ObjectBase<'EndpointSlice'> {
  /** From the label `kubernetes.io/service-name`; empty without it. */
  readonly serviceName: string;
  readonly addressType: string;
  readonly ports: readonly { readonly name: string; readonly port: number; readonly protocol: string }[];
  /** Each endpoint's first address, sorted. */
  readonly endpoints: readonly Endpoint[];
}

export interface SecretValue {
  readonly sealed: Sealed;
  /** What the text is when read as JSON, or else as YAML. */
  readonly shape: 'empty' | 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null' | 'unparsable';
}

/** What may be known of `tls.crt` and `tls.key`. */
export type CertificateFacts =
  | { readonly usable: true; readonly names: readonly string[]; readonly notAfter: number; readonly keyType?: string }
  | { readonly usable: false; readonly problem: string };

/** One certificate of a CA bundle. */
export interface TrustedCertificate {
  /** Sealed when it comes from a Secret. */
  readonly pem: Sealed | string;
  /** Its SHA-256, in hexadecimal. */
  readonly fingerprint: string;
  readonly isCa: boolean;
  readonly notAfter: number;
}

/** What may be known of the key `cert`, or else `ca.crt`. `id` is the key of that name, if it holds a UUID. */
export type AuthorityFacts =
  | { readonly usable: true; readonly id?: string; readonly certificates: readonly TrustedCertificate[] }
  | { readonly usable: false; readonly problem: string };

export interface SecretContent {
  readonly values: Readonly<Record<string, SecretValue>>;
  /** Present when the Secret has either TLS key. */
  readonly certificate?: CertificateFacts;
  /** Present when the Secret has `cert` or `ca.crt`. */
  readonly authority?: AuthorityFacts;
}

/** Its `version` is its resourceVersion. */
export interface Secret extends ObjectBase<'Secret'> {
  /** Absent until the Secret has been fetched, which means unknown and not empty. */
  readonly content?: SecretContent;
}

/** Of its data, only CA certificates are kept. */
export interface ConfigMap extends ObjectBase<'ConfigMap'> {
  /** For a provisioned fleet, or why they cannot be read. */
  readonly parameters?: Partial<FleetParameters> | string;
  readonly authority?: AuthorityFacts;
}
