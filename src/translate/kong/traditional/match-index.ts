import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { foldersOf } from '../../folders.ts';
import { broaderHosts, isPlainHost } from '../../hostnames.ts';
import { presence } from '../../indexes.ts';
import type { RouteModel } from '../../../model/routing-model.ts';
import type { Flavor } from './kong-order.ts';
import { isSimple } from './matchers.ts';
import type { Matcher } from './matchers.ts';
import { overlaps } from './region.ts';
import type { PathRegion, Region } from './region.ts';

/** Finds matchers by host and path. Every lookup is a tracked read. */
export interface MatchIndex {
  /** Matchers of exactly this host whose path may cover the given one. */
  above(flavor: Flavor, host: string, path: PathRegion): Matcher[];
  /** Matchers of exactly this host whose path may lie within the given one. */
  below(flavor: Flavor, host: string, path: PathRegion): readonly Matcher[];
  /** The matchers that may cover the region, on its own host or a broader one. */
  around(flavor: Flavor, region: Region): Matcher[];
  /** The overlapping matchers. They include every lower-ranked one that Kong might prefer. */
  overlapping(matcher: Matcher): Matcher[];
  /** Whether all matchers on the host are fixed, and Kong is sure to rank them above those of every broader host. */
  isOrderedByKong(host: string): boolean;
}

/** The patterns in use that cover some host, and whether all their matchers are simple. */
interface CoveringHosts {
  readonly hosts: readonly string[];
  readonly simple: boolean;
}

export function httpsHosts(graph: Derivations, routes: Collection<RouteModel>): (host: string) => boolean {
  const secure = presence(graph, 'kong.https-hosts', routes, ({ bindings }) =>
    bindings.flatMap(({ scheme, host }) => (scheme === 'https' ? [host ?? ''] : [])),
  );
  return (host) => [host, ...broaderHosts(host, '')].some((each) => secure.get(each));
}

/** The buckets from the root down to the path's own. */
function bucketsOf(path: PathRegion): string[] {
  return path.type === 'exact' ? [...foldersOf(path.literal), `=${path.literal}`] : foldersOf(path.literal);
}

export function matchIndex(
  graph: Derivations,
  matchers: Collection<readonly Matcher[]>,
  servesHttps: (host: string) => boolean,
): MatchIndex {
  const traitsInUse = presence(graph, 'kong.host-traits', matchers, (list) =>
    list.flatMap((matcher) => {
      const { host, path, fixed } = matcher;
      // On a plain host, only a matcher that is not fixed can cause an exclusion.
      if (matcher.ifExcluded === 'activates' && isPlainHost(host)) return [];
      const simple = isSimple(matcher);
      const traits = {
        any: true,
        complex: !simple,
        deep: path.type !== 'prefix' || path.literal !== '/',
        movable: !fixed,
        fixed,
      };
      const own = Object.entries(traits).flatMap(([trait, holds]) => (holds ? [`${trait} ${host}`] : []));
      return host.endsWith('*') ? [...own, 'trailing'] : own;
    }),
  );
  const has = (trait: string): boolean => traitsInUse.get(trait) === true;
  const buckets = graph.index('kong.matchers-by-path', matchers, (list) =>
    list.flatMap((matcher) =>
      bucketsOf(matcher.path).map((bucket, depth, all) => {
        const place = depth === all.length - 1 ? 'on' : 'under';
        return [`${matcher.flavor} ${matcher.host} ${place} ${bucket}`, matcher] as const;
      }),
    ),
  );
  // Keyed by the narrowest wildcard, so that sibling hosts share one cell.
  const coveringHosts = graph.memo('kong.covering-hosts', (host): CoveringHosts => {
    const hosts = [host, ...broaderHosts(host, '')].filter((each) => has(`any ${each}`));
    return { hosts, simple: !hosts.some((each) => has(`complex ${each}`)) };
  });
  function broaderThan(host: string): CoveringHosts {
    if (host === '') return { hosts: [], simple: true };
    const covering = coveringHosts.get(broaderHosts(host, '')[0] ?? '');
    if (!isPlainHost(host) || !has('trailing')) return covering;
    const trailing = [...host.matchAll(/\./g)]
      .map(({ index }) => `${host.slice(0, index)}.*`)
      .filter((each) => has(`any ${each}`));
    return { hosts: [...covering.hosts, ...trailing], simple: covering.simple && trailing.length === 0 };
  }

  const above: MatchIndex['above'] = (flavor, host, path) =>
    bucketsOf(path).flatMap((bucket) => buckets.get(`${flavor} ${host} on ${bucket}`) ?? []);
  const below: MatchIndex['below'] = (flavor, host, path) =>
    path.type === 'exact' ? [] : (buckets.get(`${flavor} ${host} under ${foldersOf(path.literal).at(-1)}`) ?? []);
  const around: MatchIndex['around'] = (flavor, { host, path }) =>
    [host, ...broaderThan(host).hosts].flatMap((each) => above(flavor, each, path));

  function overlapping(matcher: Matcher): Matcher[] {
    const { flavor, host, path } = matcher;
    const broader = broaderThan(host);
    // Kong already ranks a plain host above simple routes without one, of which there may be thousands.
    const clear = (): boolean => isPlainHost(host) && broader.simple && (matcher.https.length > 0 || !servesHttps(''));
    // On its own host, a longer path ranks lower only against these.
    const own =
      matcher.grpc || path.type === 'regex' || matcher.widened || (matcher.fixed && !isSimple(matcher)) ? [host] : [];
    const deeper = [...own, ...broader.hosts.filter((each) => each !== '' || !clear())];
    const found = [...around(flavor, matcher), ...deeper.flatMap((each) => below(flavor, each, path))];
    return found.filter((other) => overlaps(matcher, other));
  }

  function isOrderedByKong(host: string): boolean {
    const { hosts, simple } = broaderThan(host);
    const plain = isPlainHost(host);
    // Where an Ingress meets another route, one of them may get a pattern with which to outrank the other.
    const mayHavePattern = (each: string): boolean =>
      has(`deep ${each}`) || (has(`fixed ${each}`) && has(`movable ${each}`));
    const isBelow = (broader: string): boolean =>
      broader === '' ? plain || !mayHavePattern('') : plain && !mayHavePattern(broader);
    return simple && !has(`movable ${host}`) && hosts.every(isBelow);
  }

  return { above, below, around, overlapping, isOrderedByKong };
}
