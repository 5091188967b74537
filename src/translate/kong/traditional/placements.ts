import { digestOf } from '../../../model/digest.ts';
import { partition } from '../../../model/group.ts';
import { MARKER_HOST } from '../../../model/plan.ts';
import type { SealedObject } from '../../../model/sealed.ts';
import { isPlainHost } from '../../hostnames.ts';
import type { MatchModel, RouteModel, RuleModel } from '../../routing-model.ts';
import { answersChallenge } from '../challenges.ts';
import { stemOf } from '../placement.ts';
import type { Placement } from '../placement.ts';
import { foreignPorts } from '../ports.ts';
import { escapeRegex } from '../text.ts';
import type { Claim } from './claims.ts';
import { challengeFields } from './kong-order.ts';
import type { HeaderCondition, Region } from './region.ts';

/** One host and path of a Kong route. */
export interface Piece {
  readonly claim: Claim;
  readonly region: Region;
  readonly path: string;
  /** Whether its path is all of the claim's. */
  readonly whole: boolean;
  /** The status with which it redirects plain HTTP to HTTPS. */
  readonly upgrade?: number;
}

function headerValue({ value, regex, keepsCase }: HeaderCondition): string {
  if (regex) return `~*${keepsCase ? value : value.toLowerCase()}`;
  return value.startsWith('~*') ? `~*^${escapeRegex(value.toLowerCase())}$` : value;
}

/** All fields but hosts and paths. */
function sharedFields({ claim, region, upgrade }: Piece): SealedObject {
  const { method, headers, plainOnly, snis, regexPriority } = region;
  const httpsOnly = upgrade !== undefined || claim.http.length === 0;
  const protocols = claim.grpc ? ['grpc', 'grpcs'] : ['http', 'https'];
  return {
    ...((httpsOnly || claim.grpc) && { protocols: protocols.slice(Number(httpsOnly)) }),
    ...(upgrade && { https_redirect_status_code: upgrade }),
    ...(method && { methods: [method] }),
    ...(headers.length > 0 && { headers: Object.fromEntries(headers.map((h) => [h.name, [headerValue(h)]])) }),
    ...(snis && { snis }),
    ...(plainOnly && { snis: [`plain.${MARKER_HOST}`] }),
    ...(regexPriority && { regex_priority: regexPriority }),
  };
}

export interface Source {
  readonly rule: RuleModel;
  readonly match: MatchModel;
}

function dependsOnPath({ action }: RuleModel): boolean {
  return action.type === 'redirect' || (action.type === 'forward' && action.rewrite?.path?.type === 'prefix');
}

/** Like KIC, matches that differ only in path share a route, unless Kong may refuse one or the path shapes the action. */
function families(sources: readonly Source[]): [Source, ...Source[]][] {
  const rules = new Set(sources.map(({ rule }) => rule));
  const behaviours = new Map(
    [...rules].map((rule) => [
      rule,
      digestOf([rule.action, rule.requestHeaders, rule.responseHeaders, rule.cors, rule.plugins, rule.check]),
    ]),
  );
  return partition(sources, ({ rule, match }) =>
    match.written || match.grpc || match.path.type === 'regex' || dependsOnPath(rule) || answersChallenge(match)
      ? [rule.index, match.index]
      : [behaviours.get(rule), match.method, match.headers],
  );
}

function isFrom({ claim }: Piece, { rule, match }: Source): boolean {
  return claim.rule === rule.index && claim.match === match.index;
}

/** Joins pieces into as few Kong routes as keep each piece's rank. A family's first route has KIC's name. */
export function placePieces(route: RouteModel, sources: readonly Source[], pieces: readonly Piece[]): Placement[] {
  if (pieces.length === 0) return [];
  const stem = stemOf(route.origin);
  return families(sources).flatMap((family) => {
    const [{ rule, match }] = family;
    const shape = (piece: Piece): unknown => [
      sharedFields(piece),
      // One wildcard among its hosts lowers a route's rank. A redirect's location may depend on the host.
      rule.action.type === 'redirect' ? piece.region.host : [piece.region.host === '', isPlainHost(piece.region.host)],
      dependsOnPath(rule) && piece.whole,
      ...foreignPorts(route.bindings.filter(({ host = '' }) => host === piece.region.host)),
      // Kong would strip all of such a piece's path, where only its match's prefix is to go.
      ...(route.options?.stripPath && !piece.whole ? [piece.claim.rule, piece.claim.match] : []),
    ];
    const members = pieces.filter((piece) => family.some((source) => isFrom(piece, source)));
    const rows = partition(members, (piece) => [shape(piece), piece.path]).map((row) => ({
      row,
      hosts: [...new Set(row.map(({ region }) => region.host))].sort(),
    }));

    return partition(rows, ({ row, hosts }) => [shape(row[0]), hosts]).map((group, position): Placement => {
      const [{ row, hosts }] = group;
      const [first] = row;
      const present = family.filter((source) => group.some((each) => each.row.some((piece) => isFrom(piece, source))));
      const [lead = { rule, match }, ...rest] = present;
      const isChallengeRoute = answersChallenge(match) && isPlainHost(first.region.host) && !first.region.method;
      const suffix = position > 0 ? `~${digestOf([shape(first), hosts]).slice(0, 8)}` : '';
      return {
        name: `${stem}.${rule.index}.${match.index}${suffix}`,
        rules: [lead.rule, ...new Set(rest.map((source) => source.rule).filter((other) => other !== lead.rule))],
        match: lead.match,
        bindings: route.bindings.filter(({ host }) => hosts.includes(host ?? '')),
        fields: {
          ...(first.region.host && { hosts }),
          paths: group.map((each) => each.row[0].path),
          ...sharedFields(first),
          ...(isChallengeRoute && challengeFields(first.claim.flavor)),
        },
        serviceStem: stem,
        matchesPrefix: first.whole,
        ...(first.claim.upgrade !== undefined && { upgradeOnly: true }),
      };
    });
  });
}
