import { groupBy } from '../../model/group.ts';
import { closed, compareRanks, literalAround, rankOf, writtenOf } from '../kong/index.ts';
import { isIngressModel, writtenCriteria } from '../../model/routing-model.ts';
import type { IngressModel, MatchModel, RouteModel, RuleModel } from '../../model/routing-model.ts';
import { LIMITS } from './limits.ts';

// Some routes are too large even to close match by match. Their guarded requests must still not reach other routes, so
// a few wider matches are closed instead. Unguarded matches are dropped.

const MOST_MATCHES = 256;
const MOST_SEGMENTS = 8;
const MOST_CHARACTERS = 128;

function segmentsOf({ path }: MatchModel): string[] {
  const { value } = literalAround({ ...path, value: path.value.slice(0, MOST_CHARACTERS) });
  return value.split('/');
}

/** It ranks as the highest of the matches that it stands for. */
function matchAround(start: string, matches: readonly [MatchModel, ...MatchModel[]], index: number): MatchModel {
  const highest = matches.reduce((a, b) => (compareRanks(rankOf('', b), rankOf('', a)) < 0 ? b : a));
  const { grpc, regexPriority } = highest;
  const path = { type: 'prefix', value: start, partial: true } as const;
  return {
    index,
    path,
    headers: [],
    query: [],
    written: writtenOf(highest),
    ...(grpc && { grpc }),
    ...(regexPriority && { regexPriority }),
  };
}

/** One closed rule for each group of guarded rules that share their hosts, of which each has `hosts`. */
export function closeOversizedRules(
  rules: readonly RuleModel[],
  hosts: number,
  hostOf: (rule: RuleModel) => string = () => '',
): RuleModel[] {
  const guarded = rules.filter(({ guards, matches }) => guards && matches.length > 0);
  // Each host needs its own match, so allow as many groups as the limit on matches does.
  const mostGroups = Math.max(1, Math.floor(LIMITS.matches.most / hosts));
  const groups = [...groupBy(guarded, hostOf).values()].slice(0, mostGroups);
  const most = Math.max(1, MOST_MATCHES / hosts / groups.length);
  return groups.map((group) => {
    const all = group.flatMap(({ matches }) => matches);
    const starts = new Map(all.map((match) => [match, segmentsOf(match)]));
    const byStart = (segments: number): Map<string, [MatchModel, ...MatchModel[]]> =>
      groupBy(
        all,
        (match) =>
          starts
            .get(match)
            ?.slice(0, segments + 1)
            .join('/') || '/',
      );
    let segments = MOST_SEGMENTS;
    while (segments > 0 && byStart(segments).size > most) segments--;
    const matches = [...byStart(segments)].map(([start, within], index) => matchAround(start, within, index));
    return closed({ ...group[0], matches, hosts: undefined });
  });
}

export function closeOversizedIngress<M extends Omit<IngressModel, 'key'>>(model: M): M {
  const { rules, entries, criteria, options } = model;
  const hostOf = ({ index }: RuleModel): string => `${entries[index]?.host} ${entries[index]?.role}`;
  const { hostAliases, regexPriority } = criteria;
  return {
    ...model,
    rules: closeOversizedRules(rules, 1 + hostAliases.length, hostOf),
    // These take any request, and rank as the written ones.
    criteria: {
      headers: [],
      hostAliases,
      written: writtenCriteria(criteria, options),
      ...(regexPriority && { regexPriority }),
    },
    options: {},
  };
}

export function hostCountOf(route: RouteModel): number {
  if (isIngressModel(route)) return 1 + route.criteria.hostAliases.length;
  return new Set(route.bindings.map(({ host }) => host)).size;
}

export function closeOversizedRoute<M extends RouteModel>(route: M): M {
  if (isIngressModel(route)) return closeOversizedIngress(route);
  const bindings = route.bindings.slice(0, MOST_MATCHES);
  return {
    ...route,
    bindings,
    options: {},
    rules: closeOversizedRules(route.rules, hostCountOf({ ...route, bindings })),
  };
}
