import { digestOf } from '../../../model/digest.ts';
import { partition } from '../../../model/group.ts';
import { MARKER_HOST } from '../../../model/plan.ts';
import type { SealedObject } from '../../../model/sealed.ts';
import { isPlainHost } from '../../hostnames.ts';
import type { MatchModel, RouteModel, RuleModel } from '../../../model/routing-model.ts';
import { answersChallenge } from '../challenges.ts';
import { stemOf } from '../placement.ts';
import type { Placement } from '../placement.ts';
import { foreignPorts } from '../ports.ts';
import { escapeRegex } from '../text.ts';
import { challengeFields } from './kong-order.ts';
import type { Matcher } from './matchers.ts';
import type { HeaderCondition, Region } from './region.ts';

/** One host and path of a Kong route. */
export interface HostPath {
  readonly matcher: Matcher;
  readonly region: Region;
  readonly path: string;
  /** Whether its path is all of the matcher's. */
  readonly whole: boolean;
  /** The status with which it redirects plain HTTP to HTTPS. */
  readonly upgrade?: number;
}

function headerValue({ value, regex, keepsCase }: HeaderCondition): string {
  if (regex) return `~*${keepsCase ? value : value.toLowerCase()}`;
  return value.startsWith('~*') ? `~*^${escapeRegex(value.toLowerCase())}$` : value;
}

/** All fields but hosts and paths. */
function sharedFields({ matcher, region, upgrade }: HostPath): SealedObject {
  const { method, headers, plainOnly, snis, regexPriority } = region;
  const httpsOnly = upgrade !== undefined || matcher.http.length === 0;
  const protocols = matcher.grpc ? ['grpc', 'grpcs'] : ['http', 'https'];
  return {
    ...((httpsOnly || matcher.grpc) && { protocols: protocols.slice(Number(httpsOnly)) }),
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
function mergeableMatches(sources: readonly Source[]): [Source, ...Source[]][] {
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

function isFrom({ matcher }: HostPath, { rule, match }: Source): boolean {
  return matcher.rule === rule.index && matcher.match === match.index;
}

/** Joins host paths into the fewest Kong routes that keep every rank. The first of each set has KIC's name. */
export function placeHostPaths(
  route: RouteModel,
  sources: readonly Source[],
  hostPaths: readonly HostPath[],
): Placement[] {
  if (hostPaths.length === 0) return [];
  const stem = stemOf(route.origin);
  return mergeableMatches(sources).flatMap((mergeable) => {
    const [{ rule, match }] = mergeable;
    const shape = (hostPath: HostPath): unknown => [
      sharedFields(hostPath),
      // One wildcard among its hosts lowers a route's rank. A redirect's location may depend on the host.
      rule.action.type === 'redirect'
        ? hostPath.region.host
        : [hostPath.region.host === '', isPlainHost(hostPath.region.host)],
      dependsOnPath(rule) && hostPath.whole,
      ...foreignPorts(route.bindings.filter(({ host = '' }) => host === hostPath.region.host)),
      // Kong would strip this whole path, when only the match's prefix should go.
      ...(route.options?.stripPath && !hostPath.whole ? [hostPath.matcher.rule, hostPath.matcher.match] : []),
    ];
    const members = hostPaths.filter((hostPath) => mergeable.some((source) => isFrom(hostPath, source)));
    const rows = partition(members, (hostPath) => [shape(hostPath), hostPath.path]).map((row) => ({
      row,
      hosts: [...new Set(row.map(({ region }) => region.host))].sort(),
    }));

    return partition(rows, ({ row, hosts }) => [shape(row[0]), hosts]).map((group, position): Placement => {
      const [{ row, hosts }] = group;
      const [first] = row;
      const present = mergeable.filter((source) =>
        group.some((each) => each.row.some((hostPath) => isFrom(hostPath, source))),
      );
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
          ...(isChallengeRoute && challengeFields(first.matcher.flavor)),
        },
        serviceStem: stem,
        matchesPrefix: first.whole,
        ...(first.matcher.upgrade !== undefined && { upgradeOnly: true }),
      };
    });
  });
}
