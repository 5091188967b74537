// A plain reading of Gateway API and Ingress: what a route's matches take, and which of two wins.
import type { RawObject } from '../../../src/model/ports/cluster.ts';
import { METHODS_ANNOTATION, PLUGINS_ANNOTATION } from '../manifests.ts';
import type { Probe } from '../probes.ts';

/** One match of a route, on one host. */
export interface Match {
  /** Empty for any. */
  readonly host: string;
  /** For a pattern, the prefix that it lies within. */
  readonly path: string;
  readonly exact: boolean;
  readonly pattern?: RegExp;
  readonly methods?: readonly string[];
  readonly query?: string;
  readonly backend: string;
  /** The route's and the rule's, by name. */
  readonly plugins: readonly string[];
}

/** A match, with what settles a tie. */
export interface Contender {
  readonly match: Match;
  readonly route: {
    readonly kind: string;
    readonly namespace: string;
    readonly name: string;
    readonly created: string;
  };
}

interface HttpRouteSpec {
  readonly hostnames: readonly string[];
  readonly rules: readonly {
    readonly matches: readonly {
      readonly path: { readonly type: string; readonly value: string };
      readonly method?: string;
      readonly queryParams?: readonly { readonly name: string }[];
    }[];
    readonly backendRefs: readonly { readonly name: string }[];
    readonly filters: readonly { readonly extensionRef: { readonly name: string } }[];
  }[];
}

interface IngressPath {
  readonly path: string;
  readonly pathType: string;
  readonly backend: { readonly service: { readonly name: string } };
}

interface IngressSpec {
  readonly rules: readonly { readonly host?: string; readonly http: { readonly paths: readonly IngressPath[] } }[];
}

export function listIn({ metadata }: RawObject, annotation: string): string[] {
  return (metadata['annotations'] as Record<string, string> | undefined)?.[annotation]?.split(',') ?? [];
}

function ofHttpRoute(route: RawObject): Match[] {
  const { hostnames, rules } = route['spec'] as HttpRouteSpec;
  return (hostnames.length > 0 ? hostnames : ['']).flatMap((host) =>
    rules.flatMap(({ matches, backendRefs, filters }) =>
      matches.map(({ path, method, queryParams }) => ({
        host,
        path: path.value,
        exact: path.type === 'Exact',
        methods: method ? [method] : undefined,
        query: queryParams?.[0]?.name,
        backend: backendRefs[0]?.name ?? '',
        plugins: [...listIn(route, PLUGINS_ANNOTATION), ...filters.map(({ extensionRef }) => extensionRef.name)],
      })),
    ),
  );
}

/** Methods with a space between them are malformed, but it is plain which requests they mean. */
function ofIngress(ingress: RawObject): Match[] {
  const methods = listIn(ingress, METHODS_ANNOTATION).flatMap((text) => text.split(' '));
  return (ingress['spec'] as IngressSpec).rules.flatMap(({ host = '', http }) =>
    http.paths.map(({ path, pathType, backend }) => {
      const pattern = path.startsWith('/~') ? new RegExp(`^${path.slice(2)}`) : undefined;
      return {
        host,
        path: pattern ? path.slice(2, path.indexOf('/(')) || '/' : path,
        exact: pathType === 'Exact',
        pattern,
        methods: methods.length > 0 ? methods : undefined,
        backend: backend.service.name,
        plugins: listIn(ingress, PLUGINS_ANNOTATION),
      };
    }),
  );
}

export function matchesOf(object: RawObject): Match[] {
  return object.kind === 'HTTPRoute' ? ofHttpRoute(object) : object.kind === 'Ingress' ? ofIngress(object) : [];
}

/** Whether the request is on the match's host and below its path, where it may be closed in the match's place. */
export function reaches({ host, path }: Match, probe: Probe): boolean {
  const onHost = host === '' || host === probe.host || (host.startsWith('*') && probe.host.endsWith(host.slice(1)));
  return onHost && (path === '/' || (probe.path.startsWith(path) && (probe.path[path.length] ?? '/') === '/'));
}

export function takes(match: Match, probe: Probe): boolean {
  const { path, exact, pattern, methods, query } = match;
  return (
    reaches(match, probe) &&
    (!exact || path === probe.path) &&
    (!pattern || pattern.test(probe.path)) &&
    (!methods || methods.includes(probe.method)) &&
    (!query || probe.query.includes(query))
  );
}

export function sameRequests(a: Match, b: Match): boolean {
  return (['host', 'path', 'exact', 'pattern', 'methods', 'query'] as const).every(
    (field) => String(a[field]) === String(b[field]),
  );
}

export function canSay(flavor: string, { pattern, query }: Match): boolean {
  return pattern ? flavor === 'traditional' : !query || (flavor === 'expressions' && !query.includes('-'));
}

const hostRank = ({ host }: Match): number => (host === '' ? 0 : host.startsWith('*') ? 1 : 2);

/** Above 0 if the first wins. It is 0 for a tie, and for an order that the specifications leave to each implementation. */
export function compareMatches({ match: a, route: first }: Contender, { match: b, route: second }: Contender): number {
  const byHost = hostRank(a) - hostRank(b);
  const ingressMethods = (first.kind === 'Ingress' && a.methods) || (second.kind === 'Ingress' && b.methods);
  if (byHost !== 0 || a.pattern || b.pattern || ingressMethods) return byHost;
  const byPath = Number(a.exact) - Number(b.exact) || a.path.length - b.path.length;
  if (byPath !== 0 || first.kind !== second.kind) return byPath;
  return Number(!!a.methods) - Number(!!b.methods) || Number(!!a.query) - Number(!!b.query);
}

export function beats(a: Contender, b: Contender): boolean {
  const order = compareMatches(a, b);
  if (order !== 0 || a.route.kind !== b.route.kind) return order > 0;
  const criteria = ({ match }: Contender): string => [match.pattern, match.methods, match.query].join();
  const seniority = ({ route }: Contender): string => `${route.created} ${route.namespace}/${route.name}`;
  return (
    criteria(a) === criteria(b) &&
    !a.match.pattern &&
    seniority(a) < seniority(b) &&
    a.match.path === b.match.path &&
    a.match.exact === b.match.exact
  );
}

export function spellMatch({ host, path, exact, pattern, methods, query, backend, plugins }: Match): string {
  const where = `${host || '(any host)'}${pattern ? ` ${pattern.source.replaceAll('\\/', '/')}` : path}${exact ? '$' : ''}`;
  const request = [methods?.join('|'), `${where}${query ? `?${query}=1` : ''}`].filter(Boolean).join(' ');
  return `${request} -> ${backend}${plugins.map((name) => ` +${name}`).join('')}`;
}
