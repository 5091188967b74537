import type { ObjectKey } from '../../../model/keys.ts';
import type { Binding, MatchModel, Refusal, RouteModel, RuleModel, ValueCondition } from '../../routing-model.ts';
import { bindingsByHost, lowerMatches } from '../placement.ts';
import { compareRanks, compareSeniority, rankOf, seniorityOf } from '../precedence.ts';
import type { Rank, Seniority } from '../precedence.ts';
import { upgradeStatus } from '../redirects.ts';
import { Inexpressible, USE_EXPRESSIONS } from '../refusal.ts';
import { literalPrefix, normalisePath } from '../text.ts';
import { pathAlone } from '../widening.ts';
import type { Flavor } from './kong-order.ts';
import { contains, containsApartFromPath, sortHeaders } from './region.ts';
import type { PathRegion, Region } from './region.ts';

/** The requests that one match asks for on one host. A segment prefix makes two: the path, and all below it. */
export interface Claim extends Region, Seniority {
  readonly flavor: Flavor;
  readonly route: ObjectKey;
  readonly rank: Rank;
  readonly grpc: boolean;
  /** Its listeners' ports. */
  readonly http: readonly number[];
  readonly https: readonly number[];
  /** The status, when all it does is redirect plain HTTP to HTTPS. */
  readonly upgrade?: number;
  readonly guarded?: true;
  /** An Ingress's, which has its Kong route whatever other claims there are. On one host, Kong orders these itself. */
  readonly fixed?: true;
  /** It is closed, and has the rank of a narrower match. */
  readonly widened?: true;
  /** What it does when its match is evicted, if not leave. One that `enters` does not stand until then. */
  readonly onEviction?: 'stays' | 'enters';
}

/** One match, and its claims. */
export interface Claimant {
  readonly rule: RuleModel;
  readonly match: MatchModel;
  readonly claims: readonly Claim[];
}

/** A reserved host's 404 is lowered as one too. */
export function isIngress({ kind }: Claim): boolean {
  return kind === 'Ingress' || kind === 'Namespace';
}

/** Only a host and a literal path. Kong orders such claims of one host as Gateway API does. */
export function isSimple({ path, method, headers, plainOnly, snis, widened }: Claim): boolean {
  return path.type !== 'regex' && !method && headers.length === 0 && !plainOnly && !snis && !widened;
}

/** A guarded match that is evicted closes on its literal path alone, which any higher claim can outrank. */
export function withStandIn(claimant: Claimant, claimsFor: (wider: MatchModel) => Claim[]): Claimant {
  const { rule, match, claims } = claimant;
  if (!rule.guards) return claimant;
  const marked = (list: readonly Claim[], onEviction: Claim['onEviction']): Claim[] =>
    list.map((claim) => ({ ...claim, onEviction }));
  const isBare = claims.every(({ path, method, headers }) => path.type !== 'regex' && !method && headers.length === 0);
  return {
    ...claimant,
    claims: isBare ? marked(claims, 'stays') : [...claims, ...marked(claimsFor(pathAlone(match)), 'enters')],
  };
}

/** Gateway API's order: the winner first. */
export function compareBySpec(a: Claim, b: Claim): number {
  return compareRanks(a.rank, b.rank) || compareSeniority(a, b);
}

/** A redirect to HTTPS that would match HTTPS too loses ties, and the winner then redirects in its stead. */
function yieldsTies({ upgrade, plainOnly }: Claim): number {
  return Number(upgrade !== undefined && !plainOnly);
}

/** The order that Kong is to follow. */
export function compareClaims(a: Claim, b: Claim): number {
  return compareRanks(a.rank, b.rank) || yieldsTies(a) - yieldsTies(b) || compareSeniority(a, b);
}

export function sharesScheme(claim: Claim, region: Region): boolean {
  return !region.plainOnly || claim.http.length > 0;
}

/** Whether a higher claim leaves nothing of the region. */
export function hides(claim: Claim, region: Region): boolean {
  return sharesScheme(claim, region) && contains(claim, region);
}

/** Whether a higher claim takes all of some paths within the region, so that they can be cut out of it. */
export function cutsInto(claim: Claim, region: Region): boolean {
  const within = region.path.type === 'prefix' && claim.path.literal.startsWith(region.path.literal);
  return within && claim.path.type !== 'regex' && sharesScheme(claim, region) && containsApartFromPath(claim, region);
}

export function pathsOf({ type, value, partial }: MatchModel['path']): PathRegion[] {
  if (type === 'regex') return [{ type, literal: literalPrefix(value), pattern: value }];
  const literal = normalisePath(value);
  if (type === 'exact' || partial || literal === '/') return [{ type, literal }];
  return [
    { type: 'exact', literal },
    { type: 'prefix', literal: `${literal}/` },
  ];
}

function checkHeader({ name, value, regex }: ValueCondition): void {
  if (name === 'host' || !/^[\w-]+$/.test(name)) {
    throw new Inexpressible(
      `Kong cannot match the header ${JSON.stringify(name)}; use hostnames, or a name of letters, digits, "-" and "_"`,
    );
  }
  if (regex && /\\[A-Z]/.test(value.replaceAll('\\\\', ''))) {
    throw new Inexpressible(
      `Kong's traditional routers match headers in lower case, which changes the pattern for ${name}; ` +
        `write it without upper-case escapes, or ${USE_EXPRESSIONS}`,
    );
  }
}

function portsOf(bindings: readonly Binding[], scheme: Binding['scheme']): number[] {
  return bindings.flatMap((binding) => (binding.scheme === scheme ? binding.ports : []));
}

/** `servesHttps` says whether any route serves HTTPS on a host, or on a broader one. */
export function routeClaimants(
  route: RouteModel,
  flavor: Flavor,
  servesHttps: (host: string) => boolean,
): { results: Claimant[]; refusals: Refusal[] } {
  const { snis } = route.options ?? {};
  const hosts = [...bindingsByHost(route)];
  function claimsOf(rule: RuleModel, match: MatchModel): Claim[] {
    if (match.query.length > 0) {
      throw new Inexpressible(`Kong's traditional routers cannot match query parameters; ${USE_EXPRESSIONS}`);
    }
    match.headers.forEach(checkHeader);
    const headers = sortHeaders(match.headers);
    const pathOnly = match.path.type !== 'regex' && !match.method && headers.length === 0;
    return hosts.flatMap(([host, bindings]) => {
      const [http, https] = [portsOf(bindings, 'http'), portsOf(bindings, 'https')];
      const upgrade = pathOnly ? upgradeStatus(rule, bindings) : undefined;
      return pathsOf(match.path).map((path): Claim => ({
        ...seniorityOf(route.origin, rule.index, match.index),
        flavor,
        route: route.key,
        rank: rankOf(host, match),
        grpc: route.protocol === 'grpc',
        http,
        https,
        host,
        path,
        headers,
        plainOnly: flavor === 'traditional_compatible' && https.length === 0 && servesHttps(host),
        ...(match.method && { method: match.method }),
        ...(path.type !== 'prefix' && { regexPriority: Number(path.type === 'regex') }),
        ...(upgrade && { upgrade }),
        ...(snis && { snis }),
        ...(rule.guards && { guarded: true }),
        ...(match.written && { widened: true }),
      }));
    });
  }
  return lowerMatches(route, (rule, match) => [
    withStandIn({ rule, match, claims: claimsOf(rule, match) }, (wider) => claimsOf(rule, wider)),
  ]);
}
