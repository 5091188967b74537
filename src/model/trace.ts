// What `trace` is asked, and what it answers. Plain JSON.
import type { ObjectKey } from './keys.ts';

/** As curl is given it. */
export interface AskedRequest {
  readonly url: string;
  readonly method?: string;
  /** Each as `Name: value`. */
  readonly headers?: readonly string[];
  /** By default, the fleet that has a rule for the request. */
  readonly fleet?: string;
}

export interface TracedRule {
  readonly object: ObjectKey;
  /** Such as `spec.rules[0].matches[1]`. */
  readonly field?: string;
  /** The name or wildcard that it is for, if any. */
  readonly host?: string;
  /** Such as `POST shop.test/api with x-canary: 1`. */
  readonly matches: string;
  /** `file:line`, for manifests. */
  readonly place?: string;
}

export interface TracedPlugin {
  readonly type: string;
  readonly guard: boolean;
  readonly scope: 'global' | 'service' | 'route' | 'consumer';
  /** Absent for one that Lockstep adds by itself. */
  readonly source?: ObjectKey;
  /** Set if it runs only for so many consumers. */
  readonly consumers?: number;
  /** Where it comes from, in words. */
  readonly text: string;
}

export interface TracedBackend {
  readonly service: ObjectKey;
  readonly port: number;
  /** Its share of the requests. */
  readonly percent: number;
  /** The ready ones, at most 100. Absent where the input has no endpoints at all. */
  readonly endpoints?: readonly string[];
}

export interface Trace {
  readonly request: string;
  /** One sentence, which starts with the status if the gateway answers by itself. */
  readonly summary: string;
  /** The gateway's own answer, to a request that passes the guards. Absent if it is forwarded. */
  readonly status?: number;
  readonly location?: string;
  /** The type of a guard that answers 401 first, as the request has no credentials. */
  readonly unauthorized?: string;
  /** The types of the guards that it must satisfy, in order. */
  readonly guards: readonly string[];
  readonly fleet: string;
  /** Those that have a rule for it too. */
  readonly otherFleets?: readonly string[];
  readonly flavor: string;
  readonly revision?: number;
  readonly listener?: {
    readonly object: ObjectKey;
    readonly name: string;
    readonly protocol: string;
    readonly port: number;
    readonly hostname?: string;
  };
  /** The rule's Gateway has no listener for the scheme and port, though Kong would serve the request. */
  readonly lacksListener?: true;
  /** For TLS. Without a `secret`, it is Kong's default certificate. */
  readonly certificate?: {
    readonly secret?: ObjectKey;
    readonly names?: readonly string[];
    readonly notAfter?: number;
  };
  readonly rule?: TracedRule;
  /** An object with a rule that Kong's `traditional` router may pick instead, by chance. */
  readonly tiedWith?: ObjectKey;
  /** The other rules that match, best first, and at most 20. */
  readonly beaten: readonly (TracedRule & { readonly why: string })[];
  /** For a 404: what came nearest. */
  readonly misses: readonly (TracedRule & { readonly why: string })[];
  readonly plugins: readonly TracedPlugin[];
  /** The request as the backend gets it, less the headers that Kong adds to every one. */
  readonly forwarded?: {
    readonly protocol: string;
    readonly method: string;
    /** With the query. */
    readonly path: string;
    /** Absent if it is the endpoint's address. */
    readonly host?: string;
    readonly headers: readonly string[];
  };
  readonly backends: readonly TracedBackend[];
  readonly notes: readonly string[];
  /** The headers and query parameters on whose values the rules for this host depend, in lower case. */
  readonly reads: readonly string[];
}
