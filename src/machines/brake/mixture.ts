// A pause of some objects mixes versions that never stood together. A guard may be moving from one object to another.
import { isSafeMixture } from '../../fallback/step-check.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Prefix } from '../../model/route-match.ts';
import type { Fleet } from '../fleet.ts';
import type { Versions } from '../preview.ts';
import { Excerpt } from './excerpt.ts';
import type { HeldEdit } from './held-edits.ts';
import { meet, reachOf } from './reach.ts';

/** The core waits for the answer, so this bounds what is compiled, and how often. What is beyond it stays paused. */
const MOST_SLICES = 4;
const MOST_TRIED_ALONE = 16;

export interface Mixture {
  readonly fleets: readonly Fleet[];
  /** What the fleets have, or are about to be given. */
  readonly served: () => readonly ClusterObject[];
  /** The edits that an order pauses. */
  readonly paused: readonly HeldEdit[];
}

const versionsIn = (edits: readonly HeldEdit[]): ClusterObject[] =>
  edits.flatMap(({ served, latest }) => [served ?? [], latest ?? []].flat());

const applied = (edits: readonly HeldEdit[]): Versions => new Map(edits.map(({ key, latest }) => [key, latest]));

/** Those of the edits that must stay paused too: without the paused ones, they would let a request past its guards. */
export function unsafeAmong(edits: readonly HeldEdit[], { fleets, served, paused }: Mixture, now: number): ObjectKey[] {
  if (edits.length === 0 || paused.length === 0) return [];
  let all: ClusterObject[] | undefined;
  const others = (): ClusterObject[] => (all ??= [...served(), ...versionsIn([...paused, ...edits])]);

  // An edit near a paused one is suspect, and so is one that is near a suspect.
  const reaches = new Map(edits.map((edit) => [edit, reachOf(versionsIn([edit]), others)]));
  const ofPaused = reachOf(versionsIn(paused), others);
  const suspects: HeldEdit[] = [];
  const ofSuspects: Prefix[] = [];
  for (let near = ofPaused; near.length > 0;) {
    const found = [...reaches].filter(([edit, reach]) => !suspects.includes(edit) && meet(reach, near));
    suspects.push(...found.map(([edit]) => edit));
    near = found.flatMap(([, reach]) => reach);
    ofSuspects.push(...near);
  }
  if (suspects.length === 0 || !fleets[0]?.loaded) return suspects.map(({ key }) => key);

  const harmless = edits.filter((edit) => !suspects.includes(edit));
  const testerOf = (includes: (reach: readonly Prefix[]) => boolean): Tester | undefined =>
    tester(fleets, includes, served(), { before: harmless, wanted: [...suspects, ...paused] }, now);
  // Away from the paused edits, all the suspects together give what the cluster has.
  if (testerOf((reach) => meet(reach, ofSuspects) && meet(reach, ofPaused))?.(suspects)) return [];

  const isSafe = suspects.length > 1 && testerOf((reach) => meet(reach, ofSuspects));
  const passing: HeldEdit[] = [];
  for (const edit of suspects.slice(0, MOST_TRIED_ALONE)) if (isSafe && isSafe([...passing, edit])) passing.push(edit);
  return suspects.filter((edit) => !passing.includes(edit)).map(({ key }) => key);
}

type Tester = (edits: readonly HeldEdit[]) => boolean;

/** Nothing if too many routes are concerned. */
function tester(
  fleets: readonly Fleet[],
  includes: (reach: readonly Prefix[]) => boolean,
  served: readonly ClusterObject[],
  { before, wanted }: Record<'before' | 'wanted', readonly HeldEdit[]>,
  now: number,
): Tester | undefined {
  const testers: Tester[] = [];
  for (const fleet of fleets) {
    const excerpt = new Excerpt(fleet, includes);
    const { preview } = excerpt;
    const slices = excerpt.slicesOf(served);
    if (slices.length > MOST_SLICES) return undefined;
    for (const slice of [...slices, excerpt.select(applied(before))]) preview.update(slice, now);
    const [from, to] = [preview.plan, preview.whatIf(excerpt.select(applied(wanted)), now).plan];
    testers.push((edits) => {
      const { plan, findings } = preview.whatIf(excerpt.select(applied(edits)), now);
      // A route that is closed until a Secret has been read does not show what it will let through.
      const unsure = findings.some(({ hold }) => hold?.faults.some(({ kind }) => kind === 'unread'));
      return !!from && !!plan && !!to && !unsure && isSafeMixture(from, plan, to);
    });
  }
  return (edits) => testers.every((isSafe) => isSafe(edits));
}
