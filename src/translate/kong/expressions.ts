import type { Collection, Derivations } from '../../model/derive/index.ts';
import { digestOf } from '../../model/digest.ts';
import { sortedUnique } from '../../model/order.ts';
import { oldestWins } from '../oldest.ts';
import type { Binding, MatchModel, RouteModel, RuleModel, ValueCondition } from '../../model/routing-model.ts';
import { overlapBuckets } from './overlap-buckets.ts';
import { bindingsByHost, lowerMatches, stemOf } from './placement.ts';
import type { Placed, Placement } from './placement.ts';
import { compareTieBreaks, rankOf, tieBreakOf } from './precedence.ts';
import type { TieBreak } from './precedence.ts';
import { rankedMatch } from './priorities.ts';
import type { PriorityOf, RankedMatch } from './priorities.ts';
import { Inexpressible } from './rule-faults.ts';
import { escapeRegex } from './text.ts';
import { pathsOf } from './traditional/matchers.ts';
import type { PathRegion } from './traditional/region.ts';

const ESCAPES: Readonly<Record<string, string>> = { '\n': 'n', '\r': 'r', '\t': 't' };

function quote(text: string): string {
  return `"${text.replaceAll(/["\\\n\r\t]/g, (character) => `\\${ESCAPES[character] ?? character}`)}"`;
}

// Kong replaces this deprecated field name wherever it occurs in an expression, even inside a string.
const REWRITTEN = 'net.port';

function matchesRegex(field: string, pattern: string): string {
  return `${field} ~ ${quote(pattern.replaceAll(REWRITTEN, 'net.por\\x74'))}`;
}

export function compare(field: string, operator: '==' | '^=', text: string): string {
  if (!text.includes(REWRITTEN)) return `${field} ${operator} ${quote(text)}`;
  return matchesRegex(field, `^${escapeRegex(text)}${operator === '==' ? '$' : ''}`);
}

export function anyOf(terms: readonly string[]): string {
  return terms.length === 1 ? terms.join('') : `(${terms.map((term) => `(${term})`).join(' || ')})`;
}

export function hostTerm(host: string, field: 'http.host' | 'tls.sni' = 'http.host'): string {
  return `lower(${field}) ${host.startsWith('*') ? `=^ ${quote(host.slice(1))}` : `== ${quote(host)}`}`;
}

export function pathTerm({ type, literal, pattern }: PathRegion): string {
  if (pattern !== undefined) return matchesRegex('http.path', `^(?:${pattern})`);
  return compare('http.path', type === 'exact' ? '==' : '^=', literal);
}

export function valueTerm(source: 'headers' | 'queries', { name, value, regex }: ValueCondition): string {
  const field = source === 'headers' ? name.replaceAll('-', '_') : name;
  if (!/^\w+$/.test(field)) {
    const [what, allowed] = source === 'headers' ? ['header', '"-" and "_"'] : ['query parameter', 'and "_"'];
    throw new Inexpressible(
      `Kong cannot match the ${what} ${JSON.stringify(name)}; use a name of letters, digits, ${allowed}`,
    );
  }
  const subject = `any(http.${source}.${field})`;
  return regex ? matchesRegex(subject, value) : compare(subject, '==', value);
}

/** Ports are excluded, not required: Kong takes the port from `Host` when it has one, and that may be any number. */
function listenerTerms(bindings: readonly Binding[]): string[] {
  const exclusions = bindings.map(({ otherHosts, otherPorts }) => [
    ...otherHosts.map((host) => `!(${hostTerm(host)})`),
    ...otherPorts.map((port) => `net.dst.port != ${port}`),
  ]);
  const alike = new Set(exclusions.map((terms) => terms.join())).size === 1;
  if (alike && new Set(bindings.map(({ scheme }) => scheme)).size === 2) return exclusions[0] ?? [];
  const each = bindings.map(({ scheme }, i) => [`net.protocol == "${scheme}"`, ...(exclusions[i] ?? [])].join(' && '));
  return [anyOf(sortedUnique(each))];
}

function expressionOf(host: string, bindings: readonly Binding[], match: MatchModel): string {
  return [
    ...(host ? [hostTerm(host)] : []),
    anyOf(pathsOf(match.path).map(pathTerm)),
    ...(match.method ? [compare('http.method', '==', match.method)] : []),
    ...match.headers.map((header) => valueTerm('headers', header)),
    ...match.query.map((parameter) => valueTerm('queries', parameter)),
    ...listenerTerms(bindings),
  ].join(' && ');
}

function hostStem(route: RouteModel, host: string): string {
  return `${stemOf(route.origin)}.${host.replace('*', '_') || '_'}`;
}

function rankedFor({ origin }: RouteModel, host: string, rule: RuleModel, match: MatchModel): RankedMatch {
  return rankedMatch(host, match, rankOf(host, match), tieBreakOf(origin, rule.index, match.index));
}

/** What other routes need to know about a route to rank themselves against it. */
export interface RouteRanking {
  readonly matches: readonly RankedMatch[];
  readonly buckets: readonly string[];
  /** The Kong route names that it wants. Object names may contain dots, so two routes can want the same one. */
  readonly names?: readonly (readonly [string, TieBreak])[];
}

export function rankingOf(route: RouteModel): RouteRanking {
  const hosts = new Set(route.bindings.map(({ host = '' }) => host));
  const { results } = lowerMatches(route, (rule, match) =>
    [...bindingsByHost(route, rule).keys()].map((host) => ({
      ranked: rankedFor(route, host, rule, match),
      ...overlapBuckets(host, '', match.path),
    })),
  );
  return {
    matches: results.map(({ ranked }) => ranked),
    buckets: sortedUnique(results.flatMap(({ occupied }) => occupied)),
    names: [...hosts].map((host) => [hostStem(route, host), tieBreakOf(route.origin, 0, 0)]),
  };
}

/** A redirect that keeps the scheme needs a Kong route for each, since the `redirect` plugin's location is fixed. */
function splitByScheme({ action }: RuleModel, bindings: readonly Binding[]): (readonly Binding[])[] {
  if (action.type !== 'redirect' || action.scheme) return [bindings];
  const schemes = sortedUnique(bindings.map(({ scheme }) => scheme));
  return schemes.map((scheme) => bindings.filter((binding) => binding.scheme === scheme));
}

/** Declares which route gets each name, and returns how to place one. */
export function expressionPlacer(
  graph: Derivations,
  rankings: Collection<RouteRanking>,
  priorityOf: PriorityOf,
): (route: RouteModel) => Placed {
  const { winnerOf } = oldestWins(graph, 'kong.route-names', rankings, ({ names = [] }) => names, compareTieBreaks);

  return (route) => {
    const self = tieBreakOf(route.origin, 0, 0);
    function stemOn(host: string): string {
      const stem = hostStem(route, host);
      const taken = compareTieBreaks(winnerOf(stem) ?? self, self) < 0;
      return taken ? `${stem}~${digestOf(route.key).slice(0, 8)}` : stem;
    }
    const { results, ruleFaults } = lowerMatches(route, (rule, match) =>
      [...bindingsByHost(route, rule)].flatMap(([host, bindings]) => {
        const stem = stemOn(host);
        const priority = priorityOf(rankedFor(route, host, rule, match), match);
        return splitByScheme(rule, bindings).map((some, position): Placement => ({
          name: `${stem}.${rule.index}.${match.index}${position > 0 ? '~https' : ''}`,
          rules: [rule],
          match,
          bindings: some,
          fields: { expression: expressionOf(host, some, match), priority },
          serviceStem: route.protocol === 'grpc' ? stem : stemOf(route.origin),
          matchesPrefix: true,
        }));
      }),
    );
    return { placements: results, ruleFaults };
  };
}
