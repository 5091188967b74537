import type { Collection, Derivations } from '../../../model/derive/index.ts';
import { digestOf } from '../../../model/digest.ts';
import { describeKey } from '../../../model/keys.ts';
import type { Profile } from '../../../model/plan.ts';
import type { IngressModel, RuleModel } from '../../routing-model.ts';
import { reachOf } from '../placement.ts';
import type { Placed, Placement } from '../placement.ts';
import { seniorityOf } from '../precedence.ts';
import { unlessThrown } from '../refusal.ts';
import type { KongRefusal } from '../refusal.ts';
import { foldersOf } from '../traditional/atlas.ts';
import { groupBy } from '../traditional/placements.ts';
import { expressionFields, pathRank } from './expressions.ts';
import { compareContenders, contenderOf, criteriaDigest, piecesOf, tiesOf } from './pieces.ts';
import type { Contender, Piece } from './pieces.ts';
import { traditionalFields } from './traditional.ts';

// An Ingress gets the Kong routes that KIC gives it, one for each host and backend, and Kong's own order among them.
// Only where that order is left to chance, or puts a shorter path first, is anything done about it.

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

/** The folders that a piece lies in, from the root down, for each of its hosts. */
function shelvesOf({ scope, path }: Piece): string[][] {
  const criteria = criteriaDigest(scope);
  const hosts = scope.hosts.length > 0 ? scope.hosts : [''];
  return hosts.map((host) => foldersOf(path).map((folder) => `${host} ${criteria} ${folder}`));
}

function lossOf({ rule, match, scope }: Piece, self: Contender, winner: Contender): KongRefusal {
  // An owner learns nothing about other namespaces.
  const other = winner.namespace === self.namespace ? describeKey(winner.route) : 'an older Ingress';
  const rival = winner.route === self.route ? 'an earlier path of this Ingress' : other;
  const what = scope.role === 'default' ? 'takes the requests that match nothing else' : 'has the same host and path';
  const message = `is not served, as ${rival} ${what}`;
  return { rule: rule.index, match: match.index, message, ...(winner.route !== self.route && { outranked: true }) };
}

function isClosed({ action }: RuleModel): boolean {
  return action.type === 'fail' && action.closed;
}

/** A rule's pieces by Kong route: one for most, and one for each match that has to be apart. */
function split(own: Pieces, outranking: ReadonlySet<Piece>): Pieces[] {
  // Kong names only the route that it refuses. While closed each pattern has its own, so that just the bad one goes.
  const leaves = (piece: Piece): boolean =>
    outranking.has(piece) || (isClosed(piece.rule) && piece.path.type === 'regex');
  const leaving = new Set(own.filter(leaves).map(({ match }) => match));
  const apart = own.filter(({ match }) => leaving.has(match));
  const together = own.filter(({ match }) => !leaving.has(match));
  return [...groupBy(together, () => ''), ...groupBy(apart, ({ match }) => match.index)];
}

/** Declares what Ingresses need to know of each other, and returns how to place one. */
export function ingressPlacer(
  graph: Derivations,
  ingresses: Collection<IngressModel>,
  ranksByPriority: () => boolean,
): (ingress: IngressModel, flavor: Profile['flavor']) => Placed {
  const stakes = graph.each('kong.ingress-stakes', ingresses, (ingress) =>
    unlessThrown(() => {
      const pieces = piecesOf(ingress).results;
      const ties = pieces.flatMap((piece) => tiesOf(piece).map((tie) => [tie, contenderOf(ingress, piece)] as const));
      const shelves = ranksByPriority() ? pieces.flatMap((piece) => shelvesOf(piece).flat()) : [];
      return { contests: [...nameContests(ingress), ...ties], shelves };
    }),
  );
  const contests = graph.index('kong.ingress-contests', stakes, (stake) => stake.contests);
  const occupants = graph.tally('kong.ingress-shelves', stakes, ({ shelves }) => shelves);
  const winnerOf = (contest: string): Contender | undefined => contests.get(contest)?.toSorted(compareContenders)[0];

  /** Takes out each piece that another, which matches the very same requests, wins from. */
  function standing(ingress: IngressModel, pieces: readonly Piece[]): { kept: Piece[]; lost: KongRefusal[] } {
    const lost: KongRefusal[] = [];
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

  /** A route has one priority, that of its longest path. A shorter one must leave it if another rule has paths within. */
  function findOutranking(rules: readonly Pieces[]): Set<Piece> {
    const rulesOn = new Map<string, number>();
    for (const shelf of rules.flatMap((own) => [...new Set(own.flatMap((piece) => shelvesOf(piece).flat()))])) {
      rulesOn.set(shelf, (rulesOn.get(shelf) ?? 0) + 1);
    }
    const isShared = (shelf = ''): boolean => (rulesOn.get(shelf) ?? 0) > 1 || (occupants.get(shelf) ?? 0) > 1;
    return new Set(
      rules.flatMap((own) => {
        const highest = Math.max(...own.map(pathRank));
        const shorter = own.filter((piece) => piece.path.type !== 'exact' && pathRank(piece) < highest);
        return shorter.filter((piece) => shelvesOf(piece).some((shelves) => isShared(shelves.at(-1))));
      }),
    );
  }

  /** Dots make names ambiguous, and the oldest keeps the name. */
  function nameOf({ key, entries }: IngressModel, { index }: RuleModel): string {
    const entry = entries[index];
    const name = entry?.name ?? '';
    const holder = winnerOf(`name ${name}`);
    const taken = RESERVED_NAME.test(name) || holder?.route !== key || holder.rule !== index;
    return taken ? `${name}~${digestOf([key, holder?.route === key ? index : entry]).slice(0, 8)}` : name;
  }

  return (ingress, flavor) => {
    const { results, refusals } = piecesOf(ingress);
    const { kept, lost } = standing(ingress, results);
    const rules = groupBy(kept, ({ rule }) => rule.index);
    const outranking = findOutranking(flavor === 'expressions' ? rules : []);
    const placements = rules.flatMap((own) =>
      split(own, outranking).map((pieces, position): Placement => {
        const [{ rule, match, scope }] = pieces;
        const matches = [...new Set(pieces.map((piece) => piece.match))];
        return {
          name: nameOf(ingress, rule) + (position > 0 ? `~${digestOf(match.path).slice(0, 8)}` : ''),
          rules: [rule],
          match,
          // Were the first match blamed for all, it would be left out though it is sound.
          ...(matches.length > 1 && !isClosed(rule) && { part: String(rule.index) }),
          bindings: [],
          fields: flavor === 'expressions' ? expressionFields(scope, pieces) : traditionalFields(flavor, scope, pieces),
          options: scope.options,
          reach: reachOf(scope.hosts.some((host) => host.endsWith('*')) ? [] : scope.hosts, matches),
          serviceStem: '',
          matchesPrefix: true,
        };
      }),
    );
    return { placements, refusals: [...refusals, ...lost] };
  };
}
