import { dequal } from 'dequal/lite';
import { nextStep } from '../fallback/staging/index.ts';
import { digestOf } from '../model/digest.ts';
import type { Plan } from '../model/plan.ts';
import type { Build, Compiled, Revision } from '../model/revision.ts';
import { surveyedPlan } from '../model/survey.ts';
import type { Survey } from '../model/survey.ts';
import { differences, EMPTY_TABLE, lookUp, sameTable, withChanges } from '../model/table.ts';

/** Recent revisions stay, so that a standby can tell which one the leader has sent. */
const RECENT_REVISIONS = 8;

function samePlan(a: Plan, b: Plan | undefined): boolean {
  return a === b || (b !== undefined && sameShape(a, b) && sameTable(a.targets, b.targets, dequal));
}

function sameShape(a: Plan, b: Plan | undefined): boolean {
  return a.profile.id === b?.profile.id && sameTable(a.config, b.config, dequal);
}

/** Each upstream of `plan` with the targets that `newest` gives it, if it has it too. */
function withTargetsOf(newest: Plan, plan: Plan): Plan {
  const shared = differences(plan.targets, newest.targets, dequal).filter(({ key }) =>
    [plan, newest].every(({ config }) => lookUp(config, key)),
  );
  const changes = shared.map(({ key, after }) => [key, after] as const);
  return shared.length === 0 ? plan : { ...plan, targets: withChanges(plan.targets, changes) };
}

export interface RevisionsState {
  readonly revisions: readonly Revision[];
  readonly builds: readonly Build[];
  readonly latest: number;
  readonly latestInFull: number;
}

/** The revisions and builds that actors and commands name by number and id. */
export class Revisions {
  readonly #revisions = new Map<number, Revision>();
  readonly #builds = new Map<string, Build>();
  /** The steps that turned out to need no staging, so that each node does not work that out again. Only a cache. */
  readonly #direct = new WeakMap<Build['plan'], Set<string>>();
  #latest = 0;
  #latestInFull = 0;

  get latest(): number {
    return this.#latest;
  }

  get(number: number | undefined): Revision | undefined {
    return this.#revisions.get(number ?? 0);
  }

  build(id: string | undefined): Build | undefined {
    return this.#builds.get(id ?? '');
  }

  /** Plans equal to the latest revision's keep its number, unless the caller wants a `distinct` one. */
  add(compiled: Compiled, facts: Pick<Revision, 'at' | 'fallback' | 'trialOf'>, distinct = false): Revision {
    const last = facts.trialOf === undefined ? this.get(this.#latestInFull) : undefined;
    const all = (same: typeof samePlan): boolean =>
      Object.entries(compiled.plans).every(([id, plan]) => same(plan, last?.plans[id]));
    const number = this.#latest + 1;
    const revision: Revision =
      last?.number === this.#latest && !distinct && all(samePlan)
        ? { ...last, ...compiled, fallback: facts.fallback }
        : { ...compiled, ...facts, number, shape: last && all(sameShape) ? last.shape : number };
    this.#latest = revision.number;
    if (facts.trialOf === undefined) this.#latestInFull = revision.number;
    this.#revisions.set(revision.number, revision);
    for (const [profile, plan] of Object.entries(revision.plans)) {
      const id = `${revision.number}/${profile}`;
      this.#builds.set(id, { id, revision: revision.number, plan, withheld: [], step: 0 });
    }
    return revision;
  }

  /** The revision itself, for one profile. */
  whole(revision: number | undefined, profile: string | undefined): Build | undefined {
    return this.build(`${revision}/${profile}`);
  }

  /** Whether a node that has loaded `build` needs no push to be at `revision`. */
  amountsTo(build: string, revision: number | undefined): boolean {
    const plan = this.build(build)?.plan;
    return plan !== undefined && samePlan(plan, this.whole(revision, plan.profile.id)?.plan);
  }

  /**
   * The next push toward `goal` for a node that has `from`, or nothing, with the endpoints of the `newest` build.
   * Nodes at the same place share it.
   */
  stepAfter(from: Build | undefined, goal: Build, newest: Build): Build {
    const id = `${goal.id}/step-after-${digestOf([from?.id, newest.id]).slice(0, 8)}`;
    const known = this.#direct.get(goal.plan)?.has(id) ? goal : this.build(id);
    if (known) return known;
    const served = from?.plan ?? { ...goal.plan, config: EMPTY_TABLE, targets: EMPTY_TABLE };
    const { plan, withheld } = nextStep(served, withTargetsOf(newest.plan, goal.plan));
    if (plan === goal.plan) {
      this.#direct.set(plan, (this.#direct.get(plan) ?? new Set<string>()).add(id));
      return goal;
    }
    const step = from?.revision === goal.revision ? from.step + 1 : 1;
    const build = { id, revision: goal.revision, plan, withheld, step };
    this.#builds.set(id, build);
    return build;
  }

  /** Keeps what a node was found to have as a build of no revision, and gives its id. */
  addSurveyed(base: Build, survey: Survey): string {
    const id = `surveyed-${digestOf([base.id, survey])}`;
    if (!this.#builds.has(id))
      this.#builds.set(id, { id, revision: 0, plan: surveyedPlan(base.plan, survey), withheld: [], step: 0 });
    return id;
  }

  /** Newest first. */
  recentBuilds(profile: string): string[] {
    return [...this.#builds.values()]
      .filter(({ plan, revision }) => revision > 0 && plan.profile.id === profile)
      .sort((a, b) => b.revision - a.revision || a.step - b.step)
      .map(({ id }) => id);
  }

  /** Forgets all but the recent revisions and those that are named. */
  keepOnly(revisions: Iterable<number | undefined>, builds: ReadonlySet<string | undefined>): void {
    const named = new Set([...revisions, this.#latestInFull]);
    const wanted = (number: number): boolean =>
      named.has(number) || number > Math.max(0, this.#latest - RECENT_REVISIONS);
    const inUse = new Set([...builds].map((id) => this.build(id)?.revision));
    for (const { id, revision } of this.#builds.values())
      if (!wanted(revision) && !builds.has(id)) this.#builds.delete(id);
    for (const number of this.#revisions.keys())
      if (!wanted(number) && !inUse.has(number)) this.#revisions.delete(number);
  }

  save(): RevisionsState {
    return {
      revisions: [...this.#revisions.values()],
      builds: [...this.#builds.values()],
      latest: this.#latest,
      latestInFull: this.#latestInFull,
    };
  }

  restore({ revisions, builds, latest, latestInFull }: RevisionsState): void {
    for (const revision of revisions) this.#revisions.set(revision.number, revision);
    for (const build of builds) this.#builds.set(build.id, build);
    this.#latest = latest;
    this.#latestInFull = latestInFull;
  }
}
