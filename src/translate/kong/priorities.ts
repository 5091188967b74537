import type { Collection, Derivations } from '../../model/derive/index.ts';
import type { MatchModel } from '../../model/routing-model.ts';
import {
  CLASSES,
  compareRanks,
  compareTieBreaks,
  FIRST_WILDCARD_RANK,
  PLAIN_HOST_RANK,
  spelling,
  writtenOf,
} from './precedence.ts';
import type { MatchClass, Rank, TieBreak } from './precedence.ts';
import { Inexpressible } from './rule-faults.ts';

// A priority under `expressions` has 31 bits, since Kong on arm64 keeps no more. That is too few for every rank, so a
// priority is a band and a place in it. The band follows from the match alone, and tells the usual ranks apart. The
// place orders the matches of one band that may overlap, by the rest of their rank and then by age.

/** The places in a band. The lowest is shared by all that find no room. */
const PLACES = 2 ** 12;

/** Wildcards with this many labels or more share a band. */
const WILDCARD_LABELS = 11;

/** How one part of a rank counts toward the band. */
interface Digit {
  readonly size: number;
  /** Its last value also covers all higher ones. The place in the band then orders the remaining parts of the rank. */
  readonly open?: true;
  /** It is the length of the path. */
  readonly length?: true;
}

const open = (size: number): Digit => ({ size, open: true });

/** Each multiplies out to `CLASS_BANDS`. */
const HTTP_DIGITS: readonly Digit[] = [{ ...open(256), length: true }, { size: 3 }, open(3), open(2)];
const DIGITS: Partial<Record<MatchClass, readonly Digit[]>> = {
  grpc: [open(64), open(24), open(3)],
  'ingress with criteria': [{ size: 3 }, open(4), { size: 2 }, { ...open(96), length: true }, { size: 2 }],
};
const CLASS_BANDS = 4608;
const HOST_BANDS = CLASSES.length * CLASS_BANDS;

/** One match on one host. */
export interface RankedMatch extends TieBreak {
  readonly rank: Rank;
  readonly band: number;
  /** Equal for those of a band that may overlap. */
  readonly group: string;
}

/** The host's first band. Where different hosts share it, `common` is the labels of all that may overlap. */
function hostBand(host: string, rank: number): { first: number; common?: string } {
  const labels = host.split('.');
  if (rank === 0) return { first: 0 };
  if (rank < FIRST_WILDCARD_RANK) return { first: HOST_BANDS, common: labels[0] };
  if (rank === PLAIN_HOST_RANK) return { first: (WILDCARD_LABELS + 2) * HOST_BANDS };
  if (labels.length <= WILDCARD_LABELS) return { first: labels.length * HOST_BANDS };
  return { first: (WILDCARD_LABELS + 1) * HOST_BANDS, common: labels.slice(-WILDCARD_LABELS).join('.') };
}

export function rankedMatch(host: string, match: MatchModel, rank: Rank, tieBreak: TieBreak): RankedMatch {
  const [ofHost = 0, ofClass = 0, ...within] = rank;
  const { first, common } = hostBand(host, ofHost);
  if (common !== undefined) return { ...tieBreak, rank, band: first, group: `${first} ${common}` };

  let inClass = 0;
  let exact = true;
  let knowsLength = false;
  for (const [position, digit] of (DIGITS[CLASSES[ofClass] ?? 'prefix'] ?? HTTP_DIGITS).entries()) {
    const value: number = exact ? Math.min(within[position] ?? 0, digit.size - 1) : 0;
    inClass = inClass * digit.size + value;
    exact &&= !digit.open || value < digit.size - 1;
    knowsLength ||= exact && digit.length === true;
  }
  const band = first + ofClass * CLASS_BANDS + inClass;
  // Literal paths of one length overlap only when they are equal.
  const { path } = writtenOf(match);
  const where = knowsLength && path.type !== 'regex' ? spelling(path) : '';
  return { ...tieBreak, rank, band, group: `${band} ${host} ${where}` };
}

function compareRanked(a: RankedMatch, b: RankedMatch): number {
  return compareRanks(a.rank, b.rank) || compareTieBreaks(a, b);
}

/** A tracked read. Throws `Inexpressible` if the band is full, unless the match is one that is closed instead. */
export type PriorityOf = (ranked: RankedMatch, match: MatchModel) => number;

export function prioritiser(
  graph: Derivations,
  rankings: Collection<{ readonly matches: readonly RankedMatch[] }>,
): PriorityOf {
  const groups = graph.index('kong.bands', rankings, ({ matches }) => matches.map((one) => [one.group, one]));
  return (ranked, match) => {
    const ahead = (groups.get(ranked.group) ?? []).filter((other) => compareRanked(other, ranked) < 0).length;
    const place = Math.max(PLACES - 1 - ahead, 0);
    if (place === 0 && !match.written) {
      throw new Inexpressible(`${PLACES - 1} matches that may overlap it rank ahead; give it another hostname or path`);
    }
    return ranked.band * PLACES + place;
  };
}
