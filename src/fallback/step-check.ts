import { dequal } from 'dequal/lite';
import { groupBy } from '../model/group.ts';
import type { EntityBody, Plan } from '../model/plan.ts';
import { narrowingFor } from './narrowing.ts';
import { appliesWith, byPrecedence, requestsAtStake, Routing } from './routing.ts';
import type { Entry } from './routing.ts';

// A second opinion on each push. It checks requests, where the planner works on routes. The two share only the choice of
// the routes that a change can affect.

/** An entry and the guards that run on it. It has none if it refuses its requests, which is as safe as having all. */
interface Answer extends Entry {
  readonly guards: ReadonlySet<string> | undefined;
}

/** The versions that one route may be in at some stage of a reload. An empty one means that it is absent. */
type Versions = readonly (readonly Answer[])[];

/** Which entry of one side wins a request. None means that it gets 404. */
type Outcome = readonly [side: readonly Answer[], winner: Answer | undefined];

/**
 * Whether every request, in every state that a worker can be in from `served` up to and including `step`, is refused, or
 * meets the guards that `served` gives it, or meets those that `wanted` gives it.
 */
export function isSafeStep(served: Plan, step: Plan, wanted: Plan): boolean {
  // This flavor swaps its router and plugins whole, so a worker is in no state between.
  return isSafe(served, step, wanted, step.profile.flavor === 'traditional');
}

/** The same for `mixture` alone, however a node gets there. */
export function isSafeMixture(served: Plan, mixture: Plan, wanted: Plan): boolean {
  return isSafe(served, mixture, wanted, true);
}

function isSafe(served: Plan, step: Plan, wanted: Plan, isAtomic: boolean): boolean {
  if (isAtomic && step === wanted) return true;
  const narrow = narrowingFor(served, step, wanted);
  const [before, after] = [new Routing(narrow(served)), new Routing(narrow(step))];
  const goal = step === wanted ? after : new Routing(narrow(wanted));

  const known = new Map([before, after, goal].map((config) => [config, new Map<Entry, Answer>()]));
  function answerOf(entry: Entry, plugins: Routing): Answer {
    const answer = known.get(plugins)?.get(entry) ?? {
      ...entry,
      guards: plugins.guardsOn(entry.route, after.consumers),
    };
    known.get(plugins)?.set(entry, answer);
    return answer;
  }

  return requestsAtStake(served, step, [before, after, goal]).every((request) => {
    const answers = (router: Routing, plugins: Routing): Answer[] =>
      router.entriesFor(request).map((entry) => answerOf(entry, plugins));
    const [old, loading, loaded] = [answers(before, before), answers(after, before), answers(after, after)];
    const byRoute = (all: Answer[]): Map<string, Answer[]> => groupBy(all, ({ route }) => route.id);
    const [olds, news] = [byRoute(old), byRoute(loading)];

    const adding: Versions[] = [];
    const removing: Versions[] = [];
    for (const id of new Set([...olds.keys(), ...news.keys()])) {
      const [was, is] = [olds.get(id) ?? [], news.get(id) ?? []];
      const removed = !after.routes.has(id);
      adding.push(
        removed ? [was] : [was, is, ...(isEditedInParts(before.routes.get(id), after.routes.get(id)) ? [[]] : [])],
      );
      removing.push(removed ? [was, []] : [is]);
    }
    const swapped = [...byRoute(loaded).values()].map((version) => [version]);
    const stages = isAtomic ? [swapped] : [adding, removing, swapped];
    const sides = [old, answers(goal, goal)] as const;
    return stages.every((router) => {
      const all = router.flat(2);
      const plainlySafe = sides.map((side) => asOn(side, router));
      return all.every((answer) => plainlySafe.some((test) => test(answer)) || !opens(answer, router, sides));
    });
  });
}

/** Kong splits a route by its paths, and numbers the parts. */
function isEditedInParts(was: EntityBody | undefined, is: EntityBody | undefined): boolean {
  const lists = [was?.['paths'], is?.['paths']];
  return !dequal(lists[0], lists[1]) && lists.some((paths) => Array.isArray(paths) && paths.length > 1);
}

/** Whether a side's `winner` would stop a request that `answer` lets through. */
function asksMore(winner: Answer | undefined, { guards }: Answer): boolean {
  return guards !== undefined && (!winner?.guards || [...winner.guards].some((guard) => !guards.has(guard)));
}

/**
 * A fast path that avoids `opens`. An answer is safe if one side has it too, and that side's higher entries with more
 * guards stay in the router throughout.
 */
function asOn(side: readonly Answer[], router: readonly Versions[]): (answer: Answer) => boolean {
  const steady = new Set<string>();
  for (const [first = [], ...others] of router) {
    const keys = others.map((version) => new Set(version.map(({ key }) => key)));
    for (const { key } of first) if (keys.every((version) => version.has(key))) steady.add(key);
  }
  const mayWin = new Map<string, readonly Answer[]>();
  let unsteady: readonly Answer[] = [];
  for (const entry of side) {
    if (!mayWin.has(entry.key)) mayWin.set(entry.key, [...unsteady, entry]);
    const isNew = !steady.has(entry.key) && !unsteady.some((other) => !asksMore(entry, other));
    if (isNew) unsteady = [...unsteady, entry];
  }
  return (answer) => mayWin.get(answer.key)?.every((winner) => !asksMore(winner, answer)) ?? false;
}

/** Whether `answer` can win a request for which both sides ask more than it does. */
function opens(answer: Answer, router: readonly Versions[], sides: readonly [Answer[], Answer[]]): boolean {
  if (!answer.guards) return false;
  /** A request that meets these entries' conditions and no others has the fewest rivals, so it is the one to try. */
  const happens = (...outcomes: readonly Outcome[]): boolean => {
    const applies = appliesWith(answer, ...outcomes.flatMap(([, winner]) => winner ?? []));
    const beats = (other: Entry): boolean =>
      other.route.id !== answer.route.id && byPrecedence(other, answer) < 0 && applies(other);
    return (
      outcomes.every(([side, winner]) => side.find(applies) === winner) &&
      !router.some((versions) => versions.every((version) => version.some(beats)))
    );
  };
  /** Nothing wins that ranks below an entry which matches all that `answer` does. */
  const demandsOf = (side: Answer[]): Outcome[] => {
    const last = side.findIndex(appliesWith(answer));
    return (last < 0 ? [...side, undefined] : side.slice(0, last + 1))
      .filter((winner) => asksMore(winner, answer))
      .map((winner) => [side, winner]);
  };
  if (!happens()) return false;
  const [old = [], wanted = []] = sides.map(demandsOf);
  const possible = old.length > 0 ? wanted.filter((outcome) => happens(outcome)) : [];
  return possible.length > 0 && old.some((one) => happens(one) && possible.some((other) => happens(one, other)));
}
