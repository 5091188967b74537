import type { ObjectKey } from '../../../model/keys.ts';
import type {
  Binding,
  MatchModel,
  RouteModel,
  RuleFault,
  RuleModel,
  ValueCondition,
} from '../../../model/routing-model.ts';
import { bindingsByHost, lowerMatches } from '../placement.ts';
import { compareRanks, compareTieBreaks, rankOf, tieBreakOf } from '../precedence.ts';
import type { Rank, TieBreak } from '../precedence.ts';
import { upgradeStatus } from '../redirects.ts';
import { Inexpressible, USE_EXPRESSIONS } from '../rule-faults.ts';
import { literalPrefix, normalisePath } from '../text.ts';
import { pathAlone } from '../widening.ts';
import type { Flavor } from './kong-order.ts';
import { contains, containsApartFromPath, sortHeaders } from './region.ts';
import type { PathRegion, Region } from './region.ts';

/** The requests that one match asks for on one host. A segment prefix makes two: the path, and all below it. */
export interface Matcher extends Region, TieBreak {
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
  /** It comes from an Ingress, and always gets its Kong route. Kong orders the fixed matchers of one host by itself. */
  readonly fixed?: true;
  /** It is closed, and has the rank of a narrower match. */
  readonly widened?: true;
  /** Its path is removed for the backend, so the matches of one rule do not do the same. */
  readonly strips?: true;
  /** By default it is removed when its match is excluded. One that `activates` is inactive until then. */
  readonly ifExcluded?: 'stays' | 'activates';
}

/** One match, and its matchers. */
export interface ExpandedMatch {
  readonly rule: RuleModel;
  readonly match: MatchModel;
  readonly matchers: readonly Matcher[];
}

/** Whether it is active while no match is excluded. */
export function isActiveByDefault({ ifExcluded }: Matcher): boolean {
  return ifExcluded !== 'activates';
}

/** A reserved host's 404 is lowered as an Ingress too. */
export function isIngress({ kind }: Matcher): boolean {
  return kind === 'Ingress' || kind === 'Namespace';
}

/** Only a host and a literal path. Kong orders such matchers of one host as Gateway API does. */
export function isSimple({ path, method, headers, plainOnly, snis, widened }: Matcher): boolean {
  return path.type !== 'regex' && !method && headers.length === 0 && !plainOnly && !snis && !widened;
}

/** If a guarded match is excluded, it closes on its literal path alone, which any higher matcher can outrank. */
export function withClosedForm(expanded: ExpandedMatch, matchersFor: (wider: MatchModel) => Matcher[]): ExpandedMatch {
  const { rule, match, matchers } = expanded;
  if (!rule.guards) return expanded;
  const marked = (list: readonly Matcher[], ifExcluded: Matcher['ifExcluded']): Matcher[] =>
    list.map((matcher) => ({ ...matcher, ifExcluded }));
  const isBare = matchers.every(
    ({ path, method, headers }) => path.type !== 'regex' && !method && headers.length === 0,
  );
  return {
    ...expanded,
    matchers: isBare ? marked(matchers, 'stays') : [...matchers, ...marked(matchersFor(pathAlone(match)), 'activates')],
  };
}

/** Gateway API's order: the winner first. */
export function compareBySpec(a: Matcher, b: Matcher): number {
  return compareRanks(a.rank, b.rank) || compareTieBreaks(a, b);
}

/** A redirect to HTTPS that would also match HTTPS loses ties. The winner's route then does the redirect. */
function yieldsTies({ upgrade, plainOnly }: Matcher): number {
  return Number(upgrade !== undefined && !plainOnly);
}

/** The order that Kong is to follow. */
export function compareMatchers(a: Matcher, b: Matcher): number {
  return compareRanks(a.rank, b.rank) || yieldsTies(a) - yieldsTies(b) || compareTieBreaks(a, b);
}

export function sharesScheme(matcher: Matcher, region: Region): boolean {
  return !region.plainOnly || matcher.http.length > 0;
}

/** Whether a higher matcher leaves nothing of the region. */
export function hides(matcher: Matcher, region: Region): boolean {
  return sharesScheme(matcher, region) && contains(matcher, region);
}

/** Whether a higher matcher takes all of some paths within the region, so that they can be cut out of it. */
export function cutsInto(matcher: Matcher, region: Region): boolean {
  const within = region.path.type === 'prefix' && matcher.path.literal.startsWith(region.path.literal);
  return (
    within && matcher.path.type !== 'regex' && sharesScheme(matcher, region) && containsApartFromPath(matcher, region)
  );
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
export function expandRouteMatches(
  route: RouteModel,
  flavor: Flavor,
  servesHttps: (host: string) => boolean,
): { results: ExpandedMatch[]; ruleFaults: RuleFault[] } {
  const { snis, stripPath } = route.options ?? {};
  function matchersOf(rule: RuleModel, match: MatchModel): Matcher[] {
    if (match.query.length > 0) {
      throw new Inexpressible(`Kong's traditional routers cannot match query parameters; ${USE_EXPRESSIONS}`);
    }
    match.headers.forEach(checkHeader);
    const headers = sortHeaders(match.headers);
    const pathOnly = match.path.type !== 'regex' && !match.method && headers.length === 0;
    return [...bindingsByHost(route, rule)].flatMap(([host, bindings]) => {
      const [http, https] = [portsOf(bindings, 'http'), portsOf(bindings, 'https')];
      const upgrade = pathOnly ? upgradeStatus(rule, bindings) : undefined;
      return pathsOf(match.path).map((path): Matcher => ({
        ...tieBreakOf(route.origin, rule.index, match.index),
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
        ...(stripPath && { strips: true }),
        ...(rule.guards && { guarded: true }),
        ...(match.written && { widened: true }),
      }));
    });
  }
  return lowerMatches(route, (rule, match) => [
    withClosedForm({ rule, match, matchers: matchersOf(rule, match) }, (wider) => matchersOf(rule, wider)),
  ]);
}
