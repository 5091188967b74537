import { partition } from '../../../model/group.ts';
import type { SealedObject } from '../../../model/sealed.ts';
import { isPlainHost } from '../../hostnames.ts';
import { writtenCriteria } from '../../../model/routing-model.ts';
import type { HeaderChoice, IngressModel } from '../../../model/routing-model.ts';
import { tieBreakOf } from '../precedence.ts';
import { escapeRegex } from '../text.ts';
import { challengeFields, MAX_REGEX_PRIORITY, overflows } from '../traditional/kong-order.ts';
import type { Flavor } from '../traditional/kong-order.ts';
import { pathsOf, withClosedForm } from '../traditional/matchers.ts';
import type { ExpandedMatch, Matcher } from '../traditional/matchers.ts';
import { kongPath } from '../traditional/paths.ts';
import { sortHeaders } from '../traditional/region.ts';
import type { HeaderCondition, Region } from '../traditional/region.ts';
import { hostsOf, rankOfPiece } from './pieces.ts';
import type { IngressScope, PathPiece } from './pieces.ts';

/** An Ingress answers on both schemes, whatever the listeners. */
const PORTS = { http: [80], https: [443] };

/** Kong reads `~*` as the start of a pattern only in a header's sole value, so several become one pattern. */
function headerPattern({ values }: HeaderChoice): string {
  const patterns = values.map(({ value, regex }) => (regex ? value : `^${escapeRegex(value.toLowerCase())}$`));
  return patterns.length > 1 ? patterns.map((pattern) => `(?:${pattern})`).join('|') : patterns.join('');
}

function headerValues(header: HeaderChoice): string[] {
  const { values } = header;
  return values.every(({ regex }) => !regex) ? values.map(({ value }) => value) : [`~*${headerPattern(header)}`];
}

function headerCondition(header: HeaderChoice): HeaderCondition {
  const { name, values } = header;
  const [only] = values;
  if (only && values.length === 1 && !only.regex) return { name, ...only };
  return { name, value: headerPattern(header), regex: true, keepsCase: true };
}

/** Beyond this range, `traditional_compatible` might put the route ahead of a narrower host's. */
function regexPriorityOf(flavor: Flavor, host: string, { regexPriority = 0 }: IngressScope): number {
  if (flavor === 'traditional' || isPlainHost(host)) return regexPriority;
  return Math.min(Math.max(regexPriority, 0), MAX_REGEX_PRIORITY - 1);
}

function regionOf(flavor: Flavor, host: string, { scope, path }: PathPiece): Region {
  const { snis } = scope.options;
  return {
    host,
    path,
    headers: sortHeaders(scope.headers.map(headerCondition)),
    plainOnly: false,
    ...(snis && { snis }),
    ...(path.type !== 'prefix' && { regexPriority: regexPriorityOf(flavor, host, scope) }),
  };
}

/**
 * Whether a piece gets the Kong route that KIC would make. Kong ranks one with four kinds of criteria at random, so that
 * is placed like a Gateway API match, without the paths of those above it.
 */
export function isFixed(flavor: Flavor, piece: PathPiece): boolean {
  const { hosts, methods } = piece.scope;
  return (
    !piece.match.written && !overflows(flavor, { ...regionOf(flavor, hosts[0] ?? '', piece), method: methods?.[0] })
  );
}

/** The scope's hosts must all rank alike. */
export function traditionalFields(flavor: Flavor, scope: IngressScope, pieces: readonly PathPiece[]): SealedObject {
  const { role, hosts, methods, headers } = scope;
  const [host = ''] = hosts;
  const regexPriority = regexPriorityOf(flavor, host, scope);
  return {
    ...(hosts.length > 0 && { hosts }),
    paths: pieces.map((piece) => kongPath(flavor, regionOf(flavor, host, piece), [])),
    ...(methods && { methods }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers.map((one) => [one.name, headerValues(one)])) }),
    ...(regexPriority && { regex_priority: regexPriority }),
    ...(role === 'challenge' && isPlainHost(host) && challengeFields(flavor)),
  };
}

/** Turns an Ingress's pieces into matchers, so that they can be ordered against all other routes. */
export function expandIngressMatches(
  ingress: IngressModel,
  pieces: readonly PathPiece[],
  flavor: Flavor,
): ExpandedMatch[] {
  const matchersOf = (piece: PathPiece): Matcher[] =>
    hostsOf(piece.scope).flatMap((host) =>
      (piece.scope.methods ?? [undefined]).map((method) => ({
        ...tieBreakOf(ingress.origin, piece.rule.index, piece.match.index),
        ...regionOf(flavor, host, piece),
        ...(method && { method }),
        ...PORTS,
        flavor,
        route: ingress.key,
        rank: rankOfPiece(host, piece, flavor),
        grpc: ingress.protocol === 'grpc',
        ...(piece.match.written && { widened: true as const }),
        ...(isFixed(flavor, piece) && { fixed: true as const }),
        ...(piece.scope.options.stripPath && { strips: true as const }),
        ...(piece.rule.guards && { guarded: true as const }),
      })),
    );
  return partition(pieces, ({ rule, match }) => [rule.index, match.index]).map((own) => {
    const [{ rule, match, scope }] = own;
    const { methods: _, ...rest } = scope;
    const bare: IngressScope = { ...rest, headers: [], written: writtenCriteria(scope, scope.options) };
    return withClosedForm({ rule, match, matchers: own.flatMap(matchersOf) }, (wider) =>
      pathsOf(wider.path).flatMap((path) => matchersOf({ rule, match: wider, scope: bare, path })),
    );
  });
}
