import type { ObjectBase } from './base.ts';

export interface IngressBackend {
  /** Absent when the backend is a `resource`. */
  readonly service?: { readonly name: string; readonly port: { readonly name?: string; readonly number?: number } };
}

export interface IngressPath {
  readonly path: string;
  readonly pathType: string;
  readonly backend: IngressBackend;
}

export interface Ingress extends ObjectBase<'Ingress'> {
  readonly ingressClassName?: string;
  readonly defaultBackend?: IngressBackend;
  readonly tls: readonly { readonly hosts: readonly string[]; readonly secretName?: string }[];
  /** `host` is empty for any host. */
  readonly rules: readonly { readonly host: string; readonly paths: readonly IngressPath[] }[];
}

export interface IngressClass extends ObjectBase<'IngressClass'> {
  readonly controller: string;
  readonly parameters?: {
    readonly apiGroup: string;
    readonly kind: string;
    readonly name: string;
    readonly namespace?: string;
  };
}

export interface IngressClassParameters extends ObjectBase<'IngressClassParameters'> {
  readonly serviceUpstream: boolean;
  readonly enableLegacyRegexDetection: boolean;
}
