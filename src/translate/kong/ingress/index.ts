import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { digestOf } from '../../../model/digest.ts';
import { groupBy, partition } from '../../../model/group.ts';
import { describeKey } from '../../../model/keys.ts';
import type { Profile } from '../../../model/plan.ts';
import { oldestWins } from '../../oldest.ts';
import { isClosed } from '../../../model/routing-model.ts';
import type { IngressModel, RuleFault, RuleModel } from '../../../model/routing-model.ts';
import type { RouteRanking } from '../expressions.ts';
import { overlapBuckets } from '../overlap-buckets.ts';
import type { Placed, Placement } from '../placement.ts';
import { hostRank, tieBreakOf } from '../precedence.ts';
import { rankedMatch } from '../priorities.ts';
import type { PriorityOf, RankedMatch } from '../priorities.ts';
import { unlessThrown } from '../rule-faults.ts';
import type { Flavor } from '../traditional/kong-order.ts';
import { closed } from '../widening.ts';
import { expressionFields } from './expressions.ts';
import {
  compareCompetitors,
  competitorOf,
  conflictKeysOf,
  hostsOf,
  piecesOf,
  rankOfPiece,
  weightOf,
} from './pieces.ts';
import type { Competitor, PathPiece } from './pieces.ts';
import { isFixed, traditionalFields } from './traditional.ts';

// An Ingress gets the same Kong routes as with KIC: one per host and backend. A host or path gets a separate route
// only when sharing one would give it the wrong rank.

type Pieces = [PathPiece, ...PathPiece[]];

/** Other kinds' route names. An Ingress could produce one, in a namespace called `httproute` or `lockstep`. */
const RESERVED_NAME = /^((http|grpc|tcp|tls|udp)route\..*\.\d+\.\d+|lockstep\.unmatched-grpc)$/;

function wantedNames(ingress: IngressModel): (readonly [string, Competitor])[] {
  const { key, origin, entries } = ingress;
  return entries.map(({ name, role }, rule) => [
    `name ${name}`,
    { ...tieBreakOf(origin, rule, 0), route: key, grade: Number(role === 'challenge') },
  ]);
}

function rankedFor({ origin }: IngressModel, host: string, piece: PathPiece): RankedMatch {
  const { rule, match } = piece;
  return rankedMatch(host, match, rankOfPiece(host, piece, 'expressions'), tieBreakOf(origin, rule.index, match.index));
}

function bucketsFor(host: string, { scope, match }: PathPiece): ReturnType<typeof overlapBuckets> {
  const { kinds, headers } = weightOf(scope);
  return overlapBuckets(host, kinds > 0 ? `${kinds}.${headers}` : '', match.path);
}

function occupiedBy(pieces: readonly PathPiece[]): string[] {
  // These outrank nothing on their host.
  const rules = pieces.filter(({ scope }) => scope.role !== 'default' && scope.role !== 'reserved');
  return [
    ...new Set(rules.flatMap((piece) => hostsOf(piece.scope).flatMap((host) => bucketsFor(host, piece).occupied))),
  ];
}

export function ingressRankingOf(ingress: IngressModel): RouteRanking {
  const pieces = piecesOf(ingress).results;
  const matches = partition(pieces, ({ rule, match }) => [rule.index, match.index]);
  return {
    matches: matches.flatMap(([piece]) => hostsOf(piece.scope).map((host) => rankedFor(ingress, host, piece))),
    buckets: occupiedBy(pieces),
  };
}

function duplicateFault({ rule, match, scope }: PathPiece, self: Competitor, winner: Competitor): RuleFault {
  // An owner learns nothing about other namespaces.
  const other = winner.namespace === self.namespace ? describeKey(winner.route) : 'an older Ingress';
  const winnerName = winner.route === self.route ? 'an earlier path of this Ingress' : other;
  const what = scope.role === 'default' ? 'takes the requests that match nothing else' : 'has the same host and path';
  const message = `is not served, as ${winnerName} ${what}`;
  return { rule: rule.index, match: match.index, message, ...(winner.route !== self.route && { outranked: true }) };
}

/** The pieces that may share a Kong route: mostly those of one rule. */
function bundlesOf(pieces: readonly PathPiece[]): Pieces[] {
  // Kong's errors name a route, not a path. Each closed pattern gets its own, so only the bad one is removed.
  const isApart = ({ rule, match }: PathPiece): boolean =>
    match.written !== undefined || (isClosed(rule) && match.path.type === 'regex');
  const ordered = pieces.toSorted((a, b) => a.rule.index - b.rule.index || Number(isApart(a)) - Number(isApart(b)));
  return partition(ordered, (piece) => [piece.rule.index, isClosed(piece.rule), isApart(piece) && piece.match.index]);
}

/** One Kong route. */
interface RouteGroup {
  readonly hosts: readonly string[];
  readonly pieces: Pieces;
  readonly priority?: number;
}

/** Conflicts between Ingresses: over Kong route names, and over identical matches. */
export interface IngressConflicts {
  readonly withoutDuplicates: (
    ingress: IngressModel,
    pieces?: readonly PathPiece[],
  ) => { kept: PathPiece[]; lost: RuleFault[] };
  readonly nameOf: (ingress: IngressModel, rule: RuleModel) => string;
}

export function ingressConflicts(graph: Derivations, ingresses: Collection<IngressModel>): IngressConflicts {
  const wanted = graph.each('kong.ingress-wanted', ingresses, (ingress) =>
    unlessThrown(() => [
      ...wantedNames(ingress),
      ...piecesOf(ingress).results.flatMap((piece) =>
        conflictKeysOf(piece).map((key) => [key, competitorOf(ingress, piece)] as const),
      ),
    ]),
  );
  const { winnerOf } = oldestWins(graph, 'kong.ingress-conflicts', wanted, (list) => list, compareCompetitors);

  /** Removes each piece that loses to an identical one. */
  function withoutDuplicates(
    ingress: IngressModel,
    pieces: readonly PathPiece[] = piecesOf(ingress).results,
  ): { kept: PathPiece[]; lost: RuleFault[] } {
    const lost: RuleFault[] = [];
    const kept = pieces.filter((piece) => {
      const self = competitorOf(ingress, piece);
      const winner = conflictKeysOf(piece)
        .flatMap((key) => winnerOf(key) ?? [])
        .find((other) => compareCompetitors(other, self) < 0);
      if (!winner) return true;
      const leavesTheRest = piece.path.type === 'exact' && piece.match.path.type === 'prefix';
      const sameBackend = winner.route === self.route && winner.rule === self.rule;
      if (!leavesTheRest && !sameBackend) lost.push(duplicateFault(piece, self, winner));
      return false;
    });
    return { kept, lost };
  }

  /** Dots make names ambiguous, and the oldest keeps the name. */
  function nameOf({ key, entries }: IngressModel, { index }: RuleModel): string {
    const entry = entries[index];
    const name = entry?.name ?? '';
    const winner = winnerOf(`name ${name}`);
    const taken = RESERVED_NAME.test(name) || winner?.route !== key || winner.rule !== index;
    return taken ? `${name}~${digestOf([key, winner?.route === key ? index : entry]).slice(0, 8)}` : name;
  }

  return { withoutDuplicates, nameOf };
}

function placeGroups(
  ingress: IngressModel,
  { nameOf }: IngressConflicts,
  groups: RouteGroup[],
  flavor: Profile['flavor'],
) {
  return partition(groups, ({ pieces }) => pieces[0].rule.index).flatMap((ofRule) =>
    ofRule.map(({ hosts, pieces, priority = 0 }, position): Placement => {
      const [{ rule, match, scope: whole }] = pieces;
      const scope = { ...whole, hosts: hosts.filter(Boolean) };
      const matches = [...new Set(pieces.map((piece) => piece.match))];
      // Two that differ may be widened to the same path.
      const identity = [
        match.path,
        ...(match.written ? [match.index] : []),
        ...(hosts.length < whole.hosts.length ? hosts : []),
      ];
      const suffix = position > 0 ? `~${digestOf(identity.length > 1 ? identity : match.path).slice(0, 8)}` : '';
      return {
        name: nameOf(ingress, rule) + suffix,
        rules: [rule],
        match,
        // Blame the whole rule. Blaming its first match would remove that match even if it is valid.
        ...(matches.length > 1 && !isClosed(rule) && { part: String(rule.index) }),
        bindings: [],
        fields:
          flavor === 'expressions'
            ? expressionFields(scope, pieces, priority)
            : traditionalFields(flavor, scope, pieces),
        options: scope.options,
        serviceStem: '',
        matchesPrefix: true,
      };
    }),
  );
}

export interface Ranking {
  readonly priorityOf: PriorityOf;
  /** How many objects are in each overlap bucket. */
  readonly bucketCounts: Collection<number>;
}

/** A Kong route has the priority of its highest path. A lower path shares it only if no other rule overlaps. */
export function placeIngressByExpression(
  ingress: IngressModel,
  conflicts: IngressConflicts,
  { priorityOf, bucketCounts }: Ranking,
): Placed {
  const ownPriority = (host: string, piece: PathPiece): number =>
    priorityOf(rankedFor(ingress, host, piece), piece.match);
  const { results, ruleFaults } = piecesOf(ingress, (piece) => {
    for (const host of hostsOf(piece.scope)) ownPriority(host, piece);
  });
  const { kept, lost } = conflicts.withoutDuplicates(ingress, results);
  const bundles = bundlesOf(kept);
  const bundlesOn = groupBy(bundles.flatMap(occupiedBy), (bucket) => bucket);
  const ownBuckets = new Set(occupiedBy(results));

  const groups = bundles.flatMap((bundle) => {
    const occupied = new Set(occupiedBy(bundle));
    const hasOthers = (bucket: string): boolean =>
      (bundlesOn.get(bucket)?.length ?? 0) > Number(occupied.has(bucket)) ||
      (bucketCounts.get(bucket) ?? 0) > Number(ownBuckets.has(bucket));
    const rows = hostsOf(bundle[0].scope).flatMap((host) => {
      const cells = bundle.map((piece) => ({ piece, priority: ownPriority(host, piece) }));
      const highest = Math.max(...cells.map(({ priority }) => priority));
      const leaves = ({ piece, priority }: (typeof cells)[number]): boolean =>
        priority < highest && bucketsFor(host, piece).watched.some(hasOthers);
      const together = cells.filter((cell) => !leaves(cell)).map(({ piece }) => ({ piece, priority: highest }));
      const routes = [
        ...partition(together, () => ''),
        ...partition(cells.filter(leaves), ({ piece }) => piece.match.index),
      ];
      return routes.map(([{ piece, priority }, ...more]) => {
        const pieces: Pieces = [piece, ...more.map((cell) => cell.piece)];
        return { host, pieces, priority };
      });
    });
    return partition(rows, ({ pieces, priority }) => [priority, pieces.map(({ match }) => match.index)]).map(
      (alike): RouteGroup => ({
        hosts: alike.map(({ host }) => host),
        pieces: alike[0].pieces,
        priority: alike[0].priority,
      }),
    );
  });
  return { placements: placeGroups(ingress, conflicts, groups, 'expressions'), ruleFaults: [...ruleFaults, ...lost] };
}

/** `extra` comes from ordering it against all other routes: additional Kong routes, and excluded matches. */
export function placeIngressTraditionally(
  ingress: IngressModel,
  conflicts: IngressConflicts,
  flavor: Flavor,
  extra: Placed,
): Placed {
  const { results, ruleFaults } = piecesOf(ingress);
  const { kept, lost } = conflicts.withoutDuplicates(ingress, results);
  const excluded = new Set(extra.ruleFaults.map(({ rule, match }) => `${rule}.${match}`));
  const fixed = kept
    .filter((piece) => isFixed(flavor, piece))
    .flatMap((piece) => {
      const { rule, match, scope } = piece;
      if (!excluded.has(`${rule.index}.${match.index}`)) return [piece];
      const stays = rule.guards && match.path.type !== 'regex' && !scope.methods && scope.headers.length === 0;
      return stays ? [{ ...piece, rule: closed(rule) }] : [];
    });
  // Kong ranks a route by its widest host.
  const groups = bundlesOf(fixed).flatMap((pieces) =>
    partition(hostsOf(pieces[0].scope), hostRank).map((hosts): RouteGroup => ({ hosts, pieces })),
  );
  const scopes = new Map(kept.map(({ rule, match, scope }) => [`${rule.index}.${match.index}`, scope]));
  const further = extra.placements.map((placement): Placement => {
    const [rule] = placement.rules;
    return {
      ...placement,
      name: `${conflicts.nameOf(ingress, rule)}~${digestOf(placement.name).slice(0, 8)}`,
      options: scopes.get(`${rule.index}.${placement.match.index}`)?.options,
    };
  });
  return {
    placements: [...placeGroups(ingress, conflicts, groups, flavor), ...further],
    ruleFaults: [...ruleFaults, ...lost, ...extra.ruleFaults],
  };
}
