import type { Kind } from '../kinds.ts';
import type { ObjectBase } from './base.ts';
import type { Reference } from './gateway.ts';

export interface ParentReference extends Reference {
  readonly sectionName?: string;
  readonly port?: number;
}

export interface NameValue {
  readonly name: string;
  readonly value: string;
}

export interface ValueMatch extends NameValue {
  readonly type: string;
}

export interface HeaderModifier {
  readonly set: readonly NameValue[];
  readonly add: readonly NameValue[];
  readonly remove: readonly string[];
}

export interface PathModifier {
  readonly type: string;
  readonly replaceFullPath?: string;
  readonly replacePrefixMatch?: string;
}

export interface RouteFilter {
  readonly type: string;
  readonly requestHeaderModifier?: HeaderModifier;
  readonly responseHeaderModifier?: HeaderModifier;
  readonly requestRedirect?: {
    readonly scheme?: string;
    readonly hostname?: string;
    readonly path?: PathModifier;
    readonly port?: number;
    readonly statusCode: number;
  };
  readonly urlRewrite?: { readonly hostname?: string; readonly path?: PathModifier };
  readonly cors?: {
    readonly allowOrigins: readonly string[];
    readonly allowMethods: readonly string[];
    readonly allowHeaders: readonly string[];
    readonly exposeHeaders: readonly string[];
    readonly allowCredentials: boolean;
    readonly maxAge: number;
  };
  readonly requestMirror?: {
    readonly backendRef: Reference & { readonly port?: number };
    readonly percent?: number;
    readonly fraction?: { readonly numerator: number; readonly denominator: number };
  };
  readonly extensionRef?: Reference;
}

export interface BackendReference extends Reference {
  readonly port?: number;
  readonly weight: number;
  readonly filters: readonly RouteFilter[];
}

export interface RouteRule<Match> {
  readonly name?: string;
  /** An HTTPRoute rule has at least the default `PathPrefix /`. A GRPCRoute rule with none matches every call. */
  readonly matches: readonly Match[];
  readonly filters: readonly RouteFilter[];
  readonly backendRefs: readonly BackendReference[];
  readonly timeouts?: { readonly request?: string; readonly backendRequest?: string };
  readonly retry?: { readonly codes: readonly number[]; readonly attempts?: number; readonly backoff?: string };
}

export interface HTTPMatch {
  readonly path: { readonly type: string; readonly value: string };
  readonly method?: string;
  readonly headers: readonly ValueMatch[];
  readonly queryParams: readonly ValueMatch[];
}

export interface GRPCMatch {
  readonly method?: { readonly type: string; readonly service?: string; readonly method?: string };
  readonly headers: readonly ValueMatch[];
}

interface Route<K extends Kind, Match> extends ObjectBase<K> {
  readonly parentRefs: readonly ParentReference[];
  readonly hostnames: readonly string[];
  readonly rules: readonly RouteRule<Match>[];
}

export type HTTPRoute = Route<'HTTPRoute', HTTPMatch>;
export type GRPCRoute = Route<'GRPCRoute', GRPCMatch>;
/** Its rules have no matches and no filters. */
export type StreamRoute = Route<'TCPRoute', never> | Route<'TLSRoute', never> | Route<'UDPRoute', never>;
