import type { ObjectKey } from './keys.ts';
import type { Kind } from './kinds.ts';
import type { HeaderModifier, ObjectOf } from './objects/index.ts';
import type { SealedJson } from './sealed.ts';

// Every route kind is lowered to this model. It is valid and fully resolved, and knows nothing of router flavors.

/** Where an entity comes from: enough for its tags, its blame and its place in a conflict. */
export interface Origin extends Pick<
  ObjectOf<Kind>,
  'kind' | 'apiVersion' | 'namespace' | 'name' | 'uid' | 'createdAt'
> {
  /** From `konghq.com/tags`. */
  readonly tags: readonly string[];
}

export interface PluginModel {
  readonly origin: Origin;
  readonly type: string;
  readonly guard: boolean;
  /** An object, or one handle for all of it (`configFrom`). */
  readonly config: SealedJson;
  readonly enabled: boolean;
  readonly protocols: readonly string[];
  readonly instanceName?: string;
  /** When set, it applies to these consumers only, with one entity for each. */
  readonly consumers?: readonly { readonly key: ObjectKey; readonly id: string; readonly name: string }[];
}

/** By Kong's names for them. */
export type Scheme = 'http' | 'https' | 'tcp' | 'udp' | 'tls' | 'tls_passthrough';

export type Transport = 'TCP' | 'UDP';

/** What a request must show on one of a binding's listeners. */
export interface Entrance {
  /** The port of Kong's that the listener's leads to, where that is known. */
  readonly port?: number;
  /** The ids of the CAs, one of which must have signed the client's certificate. Absent if it needs none. */
  readonly authorities?: readonly string[];
}

/** One host name on which a route answers, on the listeners of one scheme. */
export interface Binding {
  /** Lower case. `*.a.com` covers one or more labels. Absent for any host. */
  readonly host?: string;
  readonly scheme: Scheme;
  /** The ports of the listeners it is attached to, sorted. For a stream, as Kong knows them. */
  readonly ports: readonly number[];
  /** The scheme's other listener ports in the fleet, and the Kong ports behind them: it should not answer there. */
  readonly otherPorts: readonly number[];
  /** Names within `host` that belong to a more specific listener of the same Gateway, to which it is not attached. */
  readonly otherHosts: readonly string[];
  /** Set on all of a route's bindings if any of its listeners needs a client certificate. */
  readonly entrances?: readonly Entrance[];
}

export interface ValueCondition {
  /** A header's is lower case. Names are distinct within a match. */
  readonly name: string;
  readonly value: string;
  readonly regex: boolean;
}

export interface MatchModel {
  /** Its place in the rule as written. Its entities' `part` is `<rule index>.<match index>`. */
  readonly index: number;
  /** A `prefix` matches whole segments, and has no trailing slash unless it is `/`. A `partial` one compares characters. */
  readonly path: { readonly type: 'exact' | 'prefix' | 'regex'; readonly value: string; readonly partial?: true };
  /** Among regular expressions, the higher wins. */
  readonly regexPriority?: number;
  readonly method?: string;
  readonly headers: readonly ValueCondition[];
  readonly query: readonly ValueCondition[];
  /** For gRPC, whose precedence goes by these lengths and not by `path`. */
  readonly grpc?: { readonly serviceLength: number; readonly methodLength: number };
  /** Set when it replaces a narrower match that cannot be served. It has that rank, and may be used only closed. */
  readonly written?: {
    readonly path: MatchModel['path'];
    readonly method: boolean;
    readonly headers: number;
    readonly query: number;
  };
  /** Kong has not accepted the match that it replaces. Its entities' `part` is that match's, followed by `.wider`. */
  readonly unvetted?: true;
}

export type PathChange = { readonly type: 'full' | 'prefix'; readonly value: string };

/** Text, and the numbers of the groups of a path's pattern to fill in. */
export type PathTemplate = readonly (string | number)[];

/** It counts only where the backend is spoken to over TLS. */
export interface BackendTls {
  readonly verify?: boolean;
  readonly verifyDepth?: number;
  /** Stock Kong has one variable for the server name and `Host`, so there this replaces both. */
  readonly serverName?: string;
  /** The certificate must have one of these, in place of `serverName`. */
  readonly names?: { readonly hostnames: readonly string[]; readonly uris: readonly string[] };
  /** The ids of the CA certificates to trust. */
  readonly authorities?: readonly string[];
  readonly clientCertificate?: { readonly id: string; readonly secret: ObjectKey };
}

/** How a Kubernetes Service asks to be called. A rule's backends agree on it. */
export interface ServiceOptions {
  readonly protocol: 'http' | 'https' | 'grpc' | 'grpcs' | 'ws' | 'wss' | 'tcp' | 'tls' | 'udp';
  /** The protocol is `grpc` only because that is how Kong speaks HTTP/2. */
  readonly h2c?: true;
  readonly path?: string;
  readonly retries?: number;
  readonly connectTimeoutMs?: number;
  readonly readTimeoutMs?: number;
  readonly writeTimeoutMs?: number;
  readonly tls?: BackendTls;
  readonly hostHeader?: string;
  /** The name of a KongUpstreamPolicy beside the Service. */
  readonly upstreamPolicy?: string;
}

export interface BackendModel {
  /** The Kubernetes Service. */
  readonly origin: Origin;
  readonly port: number;
  /** Set when an Ingress refers to the port by name. Kong entity names then use the name and not the number. */
  readonly portName?: string;
  /** A tenant's ExternalName. Whoever controls its DNS could point it at the gateway at any time. */
  readonly tenantsName?: string;
  /** TCP when absent. */
  readonly transport?: 'UDP';
  readonly weight: number;
}

export interface HeaderChanges {
  readonly requestHeaders?: HeaderModifier;
  readonly responseHeaders?: HeaderModifier;
}

export interface CorsModel {
  /** Lower case. A `*` stands for any origin, or for the first labels of a host name. */
  readonly origins: readonly string[];
  readonly methods: readonly string[];
  readonly headers: readonly string[];
  readonly exposed: readonly string[];
  readonly credentials: boolean;
  readonly maxAge: number;
}

/** A Service that gets a copy of `numerator` in `denominator` requests. */
export interface MirrorModel {
  readonly backend: BackendModel;
  readonly options: ServiceOptions;
  readonly numerator: number;
  readonly denominator: number;
}

export interface RetryModel {
  readonly codes: readonly number[];
  /** How often a request may be repeated. */
  readonly attempts: number;
  readonly backoffMs: number;
  /** No retry by status starts later than this after the request did. */
  readonly withinMs?: number;
}

export interface ForwardAction {
  readonly type: 'forward';
  /** At least one, each Service and port once. */
  readonly backends: readonly BackendModel[];
  /** Each valid backendRef with its filters, when any has one. */
  readonly shares?: readonly (HeaderChanges & { readonly backend: BackendModel })[];
  /** The summed weight of invalid references, whose share of the requests is answered with 500. */
  readonly invalidWeight: number;
  readonly options: ServiceOptions;
  /** Its backend is verified, and another rule reaches the same pods with other CAs or none. */
  readonly sharesPods?: true;
  /** From the Services' annotation. Types are distinct as in `RuleModel.plugins`. */
  readonly plugins: readonly PluginModel[];
  /** At least one. */
  readonly mirrors?: readonly MirrorModel[];
  readonly retry?: RetryModel;
  /** The stricter of the rule's two timeouts; 0 for no limit. */
  readonly timeoutMs?: number;
  readonly rewrite?: { readonly host?: string; readonly path?: PathChange; readonly template?: PathTemplate };
}

export interface RedirectAction {
  readonly type: 'redirect';
  readonly status: number;
  readonly scheme?: 'http' | 'https';
  readonly host?: string;
  readonly port?: number;
  readonly path?: PathChange;
}

/**
 * Answers 500 (gRPC: UNAVAILABLE). It is either `closed` by fallback or has no valid backend, for which an Ingress
 * gives 503.
 */
export interface FailAction {
  readonly type: 'fail';
  readonly closed: boolean;
  /** In place of 500. */
  readonly status?: number;
}

/** What a rule needs, beyond its `acl` plugin, to deny the consumers of other tenants. */
export interface ConsumerCheck {
  /** The groups, and the prefixes of groups, that consumers must be given for that `acl`. */
  readonly groups?: readonly string[];
  /** The requests that get past authentication without a consumer. */
  readonly exempt?: 'preflight' | 'all';
  /** Set when no `acl` can do the check. `because` names the user's own `acl`, if that is the reason. */
  readonly byLua?: { readonly namespaces: readonly string[]; readonly because?: string };
  /** The tenants whose consumers' groups the backend is told. */
  readonly showsGroupsOf?: readonly string[];
}

export interface RuleModel extends HeaderChanges {
  /** Its place in the route as written. */
  readonly index: number;
  readonly name?: string;
  readonly matches: readonly MatchModel[];
  /** Set when it holds on only some of the route's bindings. An empty name is any host. */
  readonly hosts?: readonly string[];
  readonly action: ForwardAction | RedirectAction | FailAction;
  readonly cors?: CorsModel;
  readonly check?: ConsumerCheck;
  /** The guards that it and its Services ask for, usable or not. With any, none of its matches may be dropped. */
  readonly guards?: readonly string[];
  /**
   * From the route's annotation and the rule's `ExtensionRef`s.
   * Each type is there once for all callers at most, and once for any consumer. Empty when closed.
   */
  readonly plugins: readonly PluginModel[];
}

/** What annotations set on each of an object's Kong routes. */
export interface RouteOptions {
  readonly stripPath?: boolean;
  readonly preserveHost?: boolean;
  readonly requestBuffering?: boolean;
  readonly responseBuffering?: boolean;
  readonly pathHandling?: 'v0' | 'v1';
  /** Sorted, and all of HTTP or all of gRPC. */
  readonly protocols?: readonly string[];
  readonly httpsRedirectStatus?: number;
  readonly snis?: readonly string[];
}

/** A header that must have one of these values. */
export interface HeaderChoice {
  readonly name: string;
  readonly values: readonly Omit<ValueCondition, 'name'>[];
}

/** What annotations add to each of an object's matches. */
export interface Criteria {
  readonly methods?: readonly string[];
  readonly headers: readonly HeaderChoice[];
  readonly hostAliases: readonly string[];
  readonly regexPriority?: number;
  /** Set when malformed ones were left out: all that were written. */
  readonly written?: { readonly methods: boolean; readonly snis: boolean; readonly headers: readonly string[] };
}

export interface RouteModel {
  readonly key: ObjectKey;
  readonly origin: Origin;
  /** A stream has one rule, whose one match takes everything. */
  readonly protocol: 'http' | 'grpc' | 'stream';
  /** At least one, except for an Ingress, which has no listeners. */
  readonly bindings: readonly Binding[];
  readonly rules: readonly RuleModel[];
  readonly options?: RouteOptions;
  /** What has been removed from it, or closed, under every router flavor. */
  readonly ruleFaults?: readonly RuleFault[];
}

/** What one rule of an Ingress's model stands for: the paths with one host and backend. */
export interface IngressEntry {
  /** Of its Kong route. */
  readonly name: string;
  /** Empty for any host. */
  readonly host: string;
  /** `default` is the default backend, `challenge` the answer to an ACME challenge, and `reserved` a reserved host's 404. */
  readonly role: 'rule' | 'default' | 'challenge' | 'reserved';
  /** In place of the Ingress's own, for a path that a retained version closes for the wanted one. */
  readonly criteria?: Omit<Criteria, 'hostAliases'>;
}

export interface IngressModel extends RouteModel {
  readonly options: RouteOptions;
  readonly criteria: Criteria;
  /** By the index of the rule. */
  readonly entries: readonly IngressEntry[];
  /** Marked as a canary for ingress-nginx, which sends it only a share of another Ingress's requests. */
  readonly isCanary?: true;
}

/** A rule that some node's router or plugins cannot express. There it is closed or dropped, never served wrongly. */
export interface RuleFault {
  readonly rule: number;
  /** Set when only this match is dropped or closed. Otherwise the whole rule is closed. */
  readonly match?: number;
  /** The match is valid, and is served once the object that outranks it is gone. */
  readonly outranked?: true;
  /** Only one of its hosts is refused, which the namespace may not use. */
  readonly host?: string;
  /** The rule is served, and its owner is warned. */
  readonly warning?: true;
  /** Says what cannot be done, and the remedy. */
  readonly message: string;
}

export function isIngressModel(route: RouteModel): route is IngressModel {
  return 'entries' in route;
}

export function isClosed({ action }: RuleModel): boolean {
  return action.type === 'fail' && action.closed;
}

export function bindingsFor({ bindings }: RouteModel, { hosts }: RuleModel): readonly Binding[] {
  return hosts ? bindings.filter(({ host = '' }) => hosts.includes(host)) : bindings;
}

export function servicePlugins({ action }: RuleModel): readonly PluginModel[] {
  return action.type === 'forward' ? action.plugins : [];
}

/** Its backends and mirrors. */
export function calledBy({ action }: RuleModel): BackendModel[] {
  return action.type === 'forward' ? [...action.backends, ...(action.mirrors ?? []).map(({ backend }) => backend)] : [];
}

/** Returns the same route when no rule changes, so that the two share memory. */
export function mapRules<M extends RouteModel>(route: M, change: (rule: RuleModel) => RuleModel): M {
  const rules = route.rules.map(change);
  return rules.every((rule, position) => rule === route.rules[position]) ? route : { ...route, rules };
}

/** The criteria as they were written, before any malformed one was left out. They decide the rank. */
export function writtenCriteria(
  { written, methods, headers }: Omit<Criteria, 'hostAliases'>,
  { snis }: RouteOptions = {},
): NonNullable<Criteria['written']> {
  return written ?? { methods: !!methods, snis: !!snis, headers: headers.map(({ name }) => name) };
}
