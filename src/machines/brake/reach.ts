// Which requests an object may bear on, read from the objects alone. It errs on the wide side, and only says what to compile.
import { meansPlugins } from '../../model/guard-annotations.ts';
import { objectKey, parseKey } from '../../model/keys.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Kind } from '../../model/kinds.ts';
import type { ClusterObject, GRPCRoute, HTTPRoute, Ingress, StreamRoute } from '../../model/objects/index.ts';
import { EVERYWHERE, overlap } from '../../model/overlap.ts';
import type { Prefix } from '../../model/route-match.ts';

type Route = HTTPRoute | GRPCRoute | StreamRoute | Ingress;

const DECIDE_ATTACHMENT: readonly Kind[] = [
  'GatewayClass',
  'Gateway',
  'ListenerSet',
  'IngressClass',
  'IngressClassParameters',
];
const WIDEN_MATCHES = ['konghq.com/host-aliases', 'konghq.com/regex-prefix'];

export const isRoute = (object: ClusterObject): object is Route => 'rules' in object;

/** A prefix also matches its path without the last slash. Anything but a plain path may be a pattern. */
const prefixOf = (path: string): string => (/^[\w/-]*$/.test(path) ? path.replace(/\/+$/, '') : '');

export function reachOfRoute(route: Route): Prefix[] {
  if (route.defect !== undefined || WIDEN_MATCHES.some((key) => key in route.annotations)) return [EVERYWHERE];
  if (route.kind === 'Ingress') {
    const ofRules = route.rules.flatMap(({ host, paths }) => paths.map(({ path }) => ({ host, path: prefixOf(path) })));
    return route.defaultBackend ? [EVERYWHERE] : ofRules;
  }
  const paths =
    route.kind === 'HTTPRoute'
      ? route.rules.flatMap(({ matches }) => matches.map(({ path }) => prefixOf(path.value)))
      : [route.kind === 'GRPCRoute' ? '' : ':'];
  return (route.hostnames.length > 0 ? route.hostnames : ['']).flatMap((host) => paths.map((path) => ({ host, path })));
}

export function pluginsNamedBy(object: ClusterObject): string[] {
  const annotated = Object.entries(object.annotations).flatMap(([key, value]) =>
    meansPlugins(key) ? value.split(',') : [],
  );
  const filters = 'parentRefs' in object ? object.rules.flatMap((rule) => rule.filters) : [];
  return [
    ...annotated.map((name) => name.trim()),
    ...filters.map(({ extensionRef }) => extensionRef?.name ?? ''),
  ].filter(Boolean);
}

export function servicesNamedBy(route: Route): string[] {
  if (route.kind !== 'Ingress') {
    return route.rules.flatMap(({ backendRefs, filters }) =>
      [...backendRefs, ...filters.flatMap(({ requestMirror }) => requestMirror?.backendRef ?? [])].map(
        ({ name }) => name,
      ),
    );
  }
  const backends = [route.defaultBackend, ...route.rules.flatMap(({ paths }) => paths.map(({ backend }) => backend))];
  return backends.flatMap((backend) => backend?.service?.name ?? []);
}

export function secretsNamedBy(object: ClusterObject): ObjectKey[] {
  if (!('configPatches' in object)) return [];
  const references = [object.configFrom ?? [], object.configPatches.map(({ valueFrom }) => valueFrom)].flat();
  return references.map(({ namespace = object.namespace, name }) => objectKey('Secret', namespace, name));
}

/** The names of the Services, plugins and Secrets that it refers to, of whatever namespace. */
export function namesIn(object: ClusterObject): string[] {
  const secrets = secretsNamedBy(object).map((key) => parseKey(key).name);
  return [...secrets, ...pluginsNamedBy(object), ...(isRoute(object) ? servicesNamedBy(object) : [])];
}

export function bearsOnAll({ kind, labels }: ClusterObject): boolean {
  return DECIDE_ATTACHMENT.includes(kind) || (kind === 'KongClusterPlugin' && 'global' in labels);
}

/** `others` are the objects that may refer to these. */
export function reachOf(objects: readonly ClusterObject[], others: () => readonly ClusterObject[]): Prefix[] {
  const reached = new Set(objects);
  // From a Secret to a plugin, to a Service, to a route.
  for (let added = objects.filter((object) => !isRoute(object)); added.length > 0;) {
    const names = new Set(added.map(({ name }) => name));
    const referrers = others().filter((other) => !reached.has(other) && namesIn(other).some((name) => names.has(name)));
    for (const referrer of referrers) reached.add(referrer);
    added = referrers.filter((object) => !isRoute(object));
  }
  return [...reached].some(bearsOnAll) ? [EVERYWHERE] : [...reached].filter(isRoute).flatMap(reachOfRoute);
}

export function meet(some: readonly Prefix[], others: readonly Prefix[]): boolean {
  return some.some((one) => others.some((other) => overlap(one, other)));
}
