import type { LabelSelector, ObjectBase } from './base.ts';

/** Enum fields are plain strings: a newer CRD may bring values we do not know, and those are reported in status. */
export interface Reference {
  readonly group: string;
  readonly kind: string;
  readonly name: string;
  readonly namespace?: string;
}

export interface GatewayClass extends ObjectBase<'GatewayClass'> {
  readonly controllerName: string;
  readonly parametersRef?: Reference;
}

export interface NamespaceRule {
  readonly from: string;
  readonly selector?: LabelSelector;
}

export interface Listener {
  readonly name: string;
  readonly port: number;
  readonly protocol: string;
  readonly hostname?: string;
  readonly tls?: { readonly mode: string; readonly certificateRefs: readonly Reference[] };
  readonly allowedRoutes: {
    readonly namespaces: NamespaceRule;
    readonly kinds: readonly { readonly group: string; readonly kind: string }[];
  };
}

export interface FrontendValidation {
  readonly mode: string;
  readonly caCertificateRefs: readonly Reference[];
}

export interface Gateway extends ObjectBase<'Gateway'> {
  readonly gatewayClassName: string;
  readonly listeners: readonly Listener[];
  readonly addresses: readonly { readonly type: string; readonly value?: string }[];
  /** Its `namespaces`. */
  readonly allowedListeners?: NamespaceRule;
  /** From `infrastructure`. */
  readonly parametersRef?: Reference;
  readonly propagated?: Partial<Record<'labels' | 'annotations', Readonly<Record<string, string>>>>;
  readonly tls?: {
    readonly backend?: { readonly clientCertificateRef?: Reference };
    readonly frontend?: {
      readonly default: { readonly validation?: FrontendValidation };
      readonly perPort: readonly {
        readonly port: number;
        readonly tls: { readonly validation?: FrontendValidation };
      }[];
    };
  };
}

export interface ListenerSet extends ObjectBase<'ListenerSet'> {
  readonly parentRef: Reference;
  readonly listeners: readonly Listener[];
}

export interface BackendTLSPolicy extends ObjectBase<'BackendTLSPolicy'> {
  readonly targetRefs: readonly (Reference & { readonly sectionName?: string })[];
  /** These are from `validation`. */
  readonly hostname: string;
  readonly caCertificateRefs: readonly Reference[];
  readonly wellKnownCACertificates?: string;
  readonly subjectAltNames: readonly { readonly type: string; readonly hostname?: string; readonly uri?: string }[];
}

export interface ReferenceGrant extends ObjectBase<'ReferenceGrant'> {
  readonly from: readonly { readonly group: string; readonly kind: string; readonly namespace: string }[];
  readonly to: readonly { readonly group: string; readonly kind: string; readonly name?: string }[];
}
