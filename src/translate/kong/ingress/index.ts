import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { digestOf } from '../../../model/digest.ts';
import { groupBy, partition } from '../../../model/group.ts';
import { describeKey } from '../../../model/keys.ts';
import type { Profile } from '../../../model/plan.ts';
import { oldestWins } from '../../oldest.ts';
import { isClosed } from '../../routing-model.ts';
import type { IngressModel, Refusal, RuleModel } from '../../routing-model.ts';
import type { Stakes } from '../expressions.ts';
import type { Placed, Placement } from '../placement.ts';
import { hostRank, seniorityOf } from '../precedence.ts';
import { entrantOf } from '../priorities.ts';
import type { Entrant, PriorityOf } from '../priorities.ts';
import { unlessThrown } from '../refusal.ts';
import { shelvesOf } from '../shelves.ts';
import type { Flavor } from '../traditional/kong-order.ts';
import { closed } from '../widening.ts';
import { expressionFields } from './expressions.ts';
import { compareContenders, contenderOf, hostsOf, piecesOf, rankOfPiece, tiesOf, weightOf } from './pieces.ts';
import type { Contender, Piece } from './pieces.ts';
import { traditionalFields } from './traditional.ts';

// An Ingress gets the Kong routes that KIC gives it, one for each host and backend. A host or a path leaves its route
// only where it would otherwise have the rank of another.

type Pieces = [Piece, ...Piece[]];

/** The names of other kinds of route. A namespace may be called `httproute` or `lockstep`. */
const RESERVED_NAME = /^((http|grpc|tcp|tls|udp)route\..*\.\d+\.\d+|lockstep\.unmatched-grpc)$/;

function nameContests(ingress: IngressModel): (readonly [string, Contender])[] {
  const { key, origin, entries } = ingress;
  return entries.map(({ name, role }, rule) => [
    `name ${name}`,
    { ...seniorityOf(origin, rule, 0), route: key, grade: Number(role === 'challenge') },
  ]);
}

function entrantFor({ origin }: IngressModel, host: string, piece: Piece): Entrant {
  const { rule, match } = piece;
  return entrantOf(host, match, rankOfPiece(host, piece, 'expressions'), seniorityOf(origin, rule.index, match.index));
}

function shelvesFor(host: string, { scope, match }: Piece): ReturnType<typeof shelvesOf> {
  const { kinds, headers } = weightOf(scope);
  return shelvesOf(host, kinds > 0 ? `${kinds}.${headers}` : '', match.path);
}

function occupiedBy(pieces: readonly Piece[]): string[] {
  // These outrank nothing on their host.
  const rules = pieces.filter(({ scope }) => scope.role !== 'default' && scope.role !== 'reserved');
  return [
    ...new Set(rules.flatMap((piece) => hostsOf(piece.scope).flatMap((host) => shelvesFor(host, piece).occupied))),
  ];
}

export function ingressStakesOf(ingress: IngressModel): Stakes {
  const pieces = piecesOf(ingress).results;
  const matches = partition(pieces, ({ rule, match }) => [rule.index, match.index]);
  return {
    entrants: matches.flatMap(([piece]) => hostsOf(piece.scope).map((host) => entrantFor(ingress, host, piece))),
    shelves: occupiedBy(pieces),
  };
}

function lossOf({ rule, match, scope }: Piece, self: Contender, winner: Contender): Refusal {
  // An owner learns nothing about other namespaces.
  const other = winner.namespace === self.namespace ? describeKey(winner.route) : 'an older Ingress';
  const rival = winner.route === self.route ? 'an earlier path of this Ingress' : other;
  const what = scope.role === 'default' ? 'takes the requests that match nothing else' : 'has the same host and path';
  const message = `is not served, as ${rival} ${what}`;
  return { rule: rule.index, match: match.index, message, ...(winner.route !== self.route && { outranked: true }) };
}

/** The pieces that may share a Kong route: mostly those of one rule. */
function bundlesOf(pieces: readonly Piece[]): Pieces[] {
  // Kong names only the route that it refuses. While closed each pattern has its own, so that just the bad one goes.
  const isApart = ({ rule, match }: Piece): boolean =>
    match.written !== undefined || (isClosed(rule) && match.path.type === 'regex');
  const ordered = pieces.toSorted((a, b) => a.rule.index - b.rule.index || Number(isApart(a)) - Number(isApart(b)));
  return partition(ordered, (piece) => [piece.rule.index, isClosed(piece.rule), isApart(piece) && piece.match.index]);
}

/** One Kong route. */
interface Share {
  readonly hosts: readonly string[];
  readonly pieces: Pieces;
  readonly priority?: number;
}

/** What Ingresses settle among themselves: names, and who gets the very same requests. */
export interface IngressContests {
  readonly standing: (ingress: IngressModel, pieces?: readonly Piece[]) => { kept: Piece[]; lost: Refusal[] };
  readonly nameOf: (ingress: IngressModel, rule: RuleModel) => string;
}

export function ingressContests(graph: Derivations, ingresses: Collection<IngressModel>): IngressContests {
  const stakes = graph.each('kong.ingress-stakes', ingresses, (ingress) =>
    unlessThrown(() => [
      ...nameContests(ingress),
      ...piecesOf(ingress).results.flatMap((piece) =>
        tiesOf(piece).map((tie) => [tie, contenderOf(ingress, piece)] as const),
      ),
    ]),
  );
  const { winnerOf } = oldestWins(graph, 'kong.ingress-conflicts', stakes, (list) => list, compareContenders);

  /** Takes out each piece that another, which matches the very same requests, wins from. */
  function standing(
    ingress: IngressModel,
    pieces: readonly Piece[] = piecesOf(ingress).results,
  ): { kept: Piece[]; lost: Refusal[] } {
    const lost: Refusal[] = [];
    const kept = pieces.filter((piece) => {
      const self = contenderOf(ingress, piece);
      const winner = tiesOf(piece)
        .flatMap((tie) => winnerOf(tie) ?? [])
        .find((other) => compareContenders(other, self) < 0);
      if (!winner) return true;
      const leavesTheRest = piece.path.type === 'exact' && piece.match.path.type === 'prefix';
      const sameBackend = winner.route === self.route && winner.rule === self.rule;
      if (!leavesTheRest && !sameBackend) lost.push(lossOf(piece, self, winner));
      return false;
    });
    return { kept, lost };
  }

  /** Dots make names ambiguous, and the oldest keeps the name. */
  function nameOf({ key, entries }: IngressModel, { index }: RuleModel): string {
    const entry = entries[index];
    const name = entry?.name ?? '';
    const holder = winnerOf(`name ${name}`);
    const taken = RESERVED_NAME.test(name) || holder?.route !== key || holder.rule !== index;
    return taken ? `${name}~${digestOf([key, holder?.route === key ? index : entry]).slice(0, 8)}` : name;
  }

  return { standing, nameOf };
}

function placeShares(ingress: IngressModel, { nameOf }: IngressContests, shares: Share[], flavor: Profile['flavor']) {
  return partition(shares, ({ pieces }) => pieces[0].rule.index).flatMap((ofRule) =>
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
        // Were the first match blamed for all, it would be left out though it is sound.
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
  /** How many objects are on each shelf. */
  readonly occupants: Collection<number>;
}

/** A route has one priority, that of its highest path. A lower one shares it only where no other rule could tell. */
export function placeIngressByExpression(
  ingress: IngressModel,
  contests: IngressContests,
  { priorityOf, occupants }: Ranking,
): Placed {
  const ownPriority = (host: string, piece: Piece): number => priorityOf(entrantFor(ingress, host, piece), piece.match);
  const { results, refusals } = piecesOf(ingress, (piece) => {
    for (const host of hostsOf(piece.scope)) ownPriority(host, piece);
  });
  const { kept, lost } = contests.standing(ingress, results);
  const bundles = bundlesOf(kept);
  const bundlesOn = groupBy(bundles.flatMap(occupiedBy), (shelf) => shelf);
  const ownShelves = new Set(occupiedBy(results));

  const shares = bundles.flatMap((bundle) => {
    const occupied = new Set(occupiedBy(bundle));
    const hasOthers = (shelf: string): boolean =>
      (bundlesOn.get(shelf)?.length ?? 0) > Number(occupied.has(shelf)) ||
      (occupants.get(shelf) ?? 0) > Number(ownShelves.has(shelf));
    const rows = hostsOf(bundle[0].scope).flatMap((host) => {
      const cells = bundle.map((piece) => ({ piece, priority: ownPriority(host, piece) }));
      const highest = Math.max(...cells.map(({ priority }) => priority));
      const leaves = ({ piece, priority }: (typeof cells)[number]): boolean =>
        priority < highest && shelvesFor(host, piece).watched.some(hasOthers);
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
      (alike): Share => ({
        hosts: alike.map(({ host }) => host),
        pieces: alike[0].pieces,
        priority: alike[0].priority,
      }),
    );
  });
  return { placements: placeShares(ingress, contests, shares, 'expressions'), refusals: [...refusals, ...lost] };
}

/** `extra` is what the contest with all other routes made of it: further routes, and the matches that had to go. */
export function placeIngressTraditionally(
  ingress: IngressModel,
  contests: IngressContests,
  flavor: Flavor,
  extra: Placed,
): Placed {
  const { results, refusals } = piecesOf(ingress);
  const { kept, lost } = contests.standing(ingress, results);
  const evicted = new Set(extra.refusals.map(({ rule, match }) => `${rule}.${match}`));
  const fixed = kept
    .filter(({ match }) => !match.written)
    .flatMap((piece) => {
      const { rule, match, scope } = piece;
      if (!evicted.has(`${rule.index}.${match.index}`)) return [piece];
      const stays = rule.guards && match.path.type !== 'regex' && !scope.methods && scope.headers.length === 0;
      return stays ? [{ ...piece, rule: closed(rule) }] : [];
    });
  // Kong ranks a route by its widest host.
  const shares = bundlesOf(fixed).flatMap((pieces) =>
    partition(hostsOf(pieces[0].scope), hostRank).map((hosts): Share => ({ hosts, pieces })),
  );
  const scopes = new Map(kept.map(({ rule, match, scope }) => [`${rule.index}.${match.index}`, scope]));
  const further = extra.placements.map((placement): Placement => {
    const [rule] = placement.rules;
    return {
      ...placement,
      name: `${contests.nameOf(ingress, rule)}~${digestOf(placement.name).slice(0, 8)}`,
      options: scopes.get(`${rule.index}.${placement.match.index}`)?.options,
    };
  });
  return {
    placements: [...placeShares(ingress, contests, shares, flavor), ...further],
    refusals: [...refusals, ...lost, ...extra.refusals],
  };
}
