import type { Collection } from '../../model/derive/index.ts';
import { coversHost } from '../../model/hosts.ts';
import type { ObjectKey } from '../../model/keys.ts';
import { compareAge } from '../../model/order.ts';
import type { Fault } from '../../model/overlay.ts';
import type { TranslationInputs } from '../../model/translation.ts';
import { foldersAbove } from '../folders.ts';
import { hostKeys, overlapKeys } from '../hostnames.ts';
import { distinctIndex } from '../indexes.ts';
import { compareRanks } from '../kong/index.ts';
import { ageOf } from '../oldest.ts';
import type { KeyedAge } from '../oldest.ts';
import type { RouteModel } from '../../model/routing-model.ts';
import { distinctBy } from '../values.ts';
import { HOSTNAMES_ANNOTATION } from './reservations.ts';
import { hostsOfRoute, scopesOf } from './scopes.ts';
import type { MatchScope } from './scopes.ts';
import { PLATFORM, tenantOf } from './trust.ts';

// Hosts are shareable by path, so one tenant's route can take requests from another's. Both get a warning.

interface TenantScope extends MatchScope, KeyedAge {
  readonly tenant: string;
}

const MOST_NAMESPACES_NAMED = 3;
const MOST_STEM_CHARACTERS = 32;

/** Whether its path may end within a segment, as the literal start of a regex does. */
const isStem = ({ exact, path }: MatchScope): boolean => !exact && !path.endsWith('/');

/** The part of its path by which it is indexed. */
function indexKeyOf(scope: MatchScope): string {
  return isStem(scope) ? scope.path.slice(0, MOST_STEM_CHARACTERS) : (foldersAbove(scope.path).at(-1) ?? '/');
}

/** Whether `upper`, whose path is the same or shorter, may match some of the other's requests. */
function mayOverlap(upper: TenantScope, lower: TenantScope): boolean {
  if (upper.tenant === lower.tenant) return false;
  const [wide, narrow] = coversHost(upper.host, lower.host) ? [upper, lower] : [lower, upper];
  // The platform's catch-all is meant for what nobody else takes.
  const isCatchAll = wide.host !== narrow.host && wide.tenant === PLATFORM;
  const paths = upper.exact
    ? [upper.path, `${upper.path}/`].includes(lower.path)
    : !isStem(upper) || lower.path.startsWith(upper.path);
  const methods = !upper.method || !lower.method || upper.method === lower.method;
  return !isCatchAll && paths && methods;
}

/** Keyed by the route's key. */
export function overlapWarnings(
  { graph, settings }: TranslationInputs,
  routes: readonly Collection<RouteModel>[],
): Collection<readonly Fault[]> {
  const tenantIn = ({ origin }: RouteModel): string => tenantOf(settings, origin.namespace);

  const tenants = distinctIndex(graph, 'host.tenants', routes, (route) => {
    const hosts = settings.trustedNamespaces && route.protocol !== 'stream' ? hostsOfRoute(route) : [];
    return hosts.flatMap(hostKeys).map((place) => [place, tenantIn(route)]);
  });
  // Most hosts have one tenant, and then no path is looked at.
  const shared = graph.each('route.shared-scopes', routes, (route): TenantScope[] | undefined => {
    if (!settings.trustedNamespaces) return undefined;
    const tenant = tenantIn(route);
    const hosts = hostsOfRoute(route).filter((host) =>
      overlapKeys(host).some((place) => tenants.get(place)?.some((other) => other !== tenant)),
    );
    if (hosts.length === 0) return undefined;
    const owner = { ...ageOf(route.origin), key: route.key, tenant };
    const highestLast = scopesOf(route).sort((a, b) => compareRanks(b.rank, a.rank));
    return distinctBy(highestLast, ({ host, path, exact, method }) => `${host} ${path} ${exact} ${method}`)
      .filter(({ host }) => hosts.includes(host))
      .map((scope) => ({ ...scope, ...owner }));
  });
  const byPath = graph.index('host.paths', shared, (all) =>
    all.flatMap((one) => hostKeys(one.host).map((place) => [`${place} ${indexKeyOf(one)}`, one] as const)),
  );
  const stemLengths = distinctIndex(graph, 'host.stems', shared, (all) =>
    all.filter(isStem).flatMap((one) => hostKeys(one.host).map((place) => [place, indexKeyOf(one).length] as const)),
  );
  const indexKeysAbove = (place: string, path: string): string[] => [
    ...foldersAbove(path),
    ...(stemLengths.get(place) ?? []).flatMap((length) => (length <= path.length ? path.slice(0, length) : [])),
  ];
  const found = graph.each('route.overlaps', shared, (all) => {
    const notices = new Set<string>();
    for (const lower of all) {
      const keys = overlapKeys(lower.host).flatMap((place) =>
        indexKeysAbove(place, lower.path).map((start) => `${place} ${start}`),
      );
      for (const upper of keys.flatMap((key) => byPath.get(key) ?? []).filter((other) => mayOverlap(other, lower))) {
        const takes = (compareRanks(lower.rank, upper.rank) || compareAge(lower, upper)) < 0;
        notices.add(`${lower.key} ${upper.namespace} ${takes}`).add(`${upper.key} ${lower.namespace} ${!takes}`);
      }
    }
    return [...notices];
  });
  const byRoute = distinctIndex(graph, 'route.overlap-notices', found, (notices) =>
    notices.map((notice) => {
      const [route = '', other = '', takes] = notice.split(' ');
      return [route, { other, takes: takes === 'true' }];
    }),
  );
  return graph.each('route.overlap-warnings', byRoute, (notices, key) =>
    [true, false].flatMap((takes) => {
      const others = notices.filter((notice) => notice.takes === takes).map(({ other }) => other);
      const more = others.length > MOST_NAMESPACES_NAMED ? ' and others' : '';
      const whose = `namespace ${others.slice(0, MOST_NAMESPACES_NAMED).join(', ')}${more}`;
      const message = takes
        ? `it takes requests that a route of ${whose} matches too`
        : `a route of ${whose} takes some of its requests: to prevent that, reserve the host in the Namespace's annotation ${HOSTNAMES_ANNOTATION}`;
      return others.length > 0 ? [{ culprit: key as ObjectKey, kind: 'conflict' as const, message }] : [];
    }),
  );
}
