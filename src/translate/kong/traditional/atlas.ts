import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { foldersOf } from '../../folders.ts';
import { broaderHosts, isPlainHost } from '../../hostnames.ts';
import { presence } from '../../indexes.ts';
import type { RouteModel } from '../../routing-model.ts';
import { isSimple } from './claims.ts';
import type { Claim } from './claims.ts';
import type { Flavor } from './kong-order.ts';
import { overlaps } from './region.ts';
import type { PathRegion, Region } from './region.ts';

/** Finds claims by host and path. Every lookup is a tracked read. */
export interface Atlas {
  /** Claims of exactly this host whose path may cover the given one. */
  above(flavor: Flavor, host: string, path: PathRegion): Claim[];
  /** Claims of exactly this host whose path may lie within the given one. */
  below(flavor: Flavor, host: string, path: PathRegion): readonly Claim[];
  /** The claims that may cover the region, on its own host or a broader one. */
  around(flavor: Flavor, region: Region): Claim[];
  /** The overlapping claims, among them all that rank lower and could be in the claim's way. */
  rivals(claim: Claim): Claim[];
  /** Whether all claims on the host are fixed, and Kong is sure to rank them above those of every broader host. */
  isSettled(host: string): boolean;
}

/** The patterns in use that cover some host, and whether all their claims are simple. */
interface Lineage {
  readonly hosts: readonly string[];
  readonly simple: boolean;
}

export function httpsHosts(graph: Derivations, routes: Collection<RouteModel>): (host: string) => boolean {
  const secure = presence(graph, 'kong.https-hosts', routes, ({ bindings }) =>
    bindings.flatMap(({ scheme, host }) => (scheme === 'https' ? [host ?? ''] : [])),
  );
  return (host) => [host, ...broaderHosts(host, '')].some((each) => secure.get(each));
}

/** The shelves from the root down to the one that a path is filed on. */
function shelvesOf(path: PathRegion): string[] {
  return path.type === 'exact' ? [...foldersOf(path.literal), `=${path.literal}`] : foldersOf(path.literal);
}

export function createAtlas(
  graph: Derivations,
  claims: Collection<readonly Claim[]>,
  servesHttps: (host: string) => boolean,
): Atlas {
  const traitsInUse = presence(graph, 'kong.claimed-hosts', claims, (list) =>
    list.flatMap((claim) => {
      const { host, path, fixed } = claim;
      // On a plain host, only a claim that is not fixed can bring about an eviction.
      if (claim.onEviction === 'enters' && isPlainHost(host)) return [];
      const simple = isSimple(claim);
      const traits = {
        any: true,
        intricate: !simple,
        deep: path.type !== 'prefix' || path.literal !== '/',
        movable: !fixed,
        fixed,
      };
      const own = Object.entries(traits).flatMap(([trait, holds]) => (holds ? [`${trait} ${host}`] : []));
      return host.endsWith('*') ? [...own, 'trailing'] : own;
    }),
  );
  const has = (trait: string): boolean => traitsInUse.get(trait) === true;
  const shelves = graph.index('kong.claims-by-path', claims, (list) =>
    list.flatMap((claim) =>
      shelvesOf(claim.path).map((shelf, depth, all) => {
        const place = depth === all.length - 1 ? 'on' : 'under';
        return [`${claim.flavor} ${claim.host} ${place} ${shelf}`, claim] as const;
      }),
    ),
  );
  // Keyed by the narrowest pattern, so that sibling hosts share one cell.
  const lineages = graph.memo('kong.host-lineages', (host): Lineage => {
    const hosts = [host, ...broaderHosts(host, '')].filter((each) => has(`any ${each}`));
    return { hosts, simple: !hosts.some((each) => has(`intricate ${each}`)) };
  });
  function broaderThan(host: string): Lineage {
    if (host === '') return { hosts: [], simple: true };
    const lineage = lineages.get(broaderHosts(host, '')[0] ?? '');
    if (!isPlainHost(host) || !has('trailing')) return lineage;
    const trailing = [...host.matchAll(/\./g)]
      .map(({ index }) => `${host.slice(0, index)}.*`)
      .filter((each) => has(`any ${each}`));
    return { hosts: [...lineage.hosts, ...trailing], simple: lineage.simple && trailing.length === 0 };
  }

  const above: Atlas['above'] = (flavor, host, path) =>
    shelvesOf(path).flatMap((shelf) => shelves.get(`${flavor} ${host} on ${shelf}`) ?? []);
  const below: Atlas['below'] = (flavor, host, path) =>
    path.type === 'exact' ? [] : (shelves.get(`${flavor} ${host} under ${foldersOf(path.literal).at(-1)}`) ?? []);
  const around: Atlas['around'] = (flavor, { host, path }) =>
    [host, ...broaderThan(host).hosts].flatMap((each) => above(flavor, each, path));

  function rivals(claim: Claim): Claim[] {
    const { flavor, host, path } = claim;
    const broader = broaderThan(host);
    // Kong already ranks a plain host above simple routes without one, of which there may be thousands.
    const clear = (): boolean => isPlainHost(host) && broader.simple && (claim.https.length > 0 || !servesHttps(''));
    // On its own host, a longer path ranks lower only against these.
    const own = claim.grpc || path.type === 'regex' || claim.widened || (claim.fixed && !isSimple(claim)) ? [host] : [];
    const deeper = [...own, ...broader.hosts.filter((each) => each !== '' || !clear())];
    const found = [...around(flavor, claim), ...deeper.flatMap((each) => below(flavor, each, path))];
    return found.filter((other) => overlaps(claim, other));
  }

  function isSettled(host: string): boolean {
    const { hosts, simple } = broaderThan(host);
    const plain = isPlainHost(host);
    // Where an Ingress meets another route, one of them may get a pattern with which to outrank the other.
    const mayHavePattern = (each: string): boolean =>
      has(`deep ${each}`) || (has(`fixed ${each}`) && has(`movable ${each}`));
    const isBelow = (broader: string): boolean =>
      broader === '' ? plain || !mayHavePattern('') : plain && !mayHavePattern(broader);
    return simple && !has(`movable ${host}`) && hosts.every(isBelow);
  }

  return { above, below, around, rivals, isSettled };
}
