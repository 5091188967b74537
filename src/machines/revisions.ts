import { dequal } from 'dequal/lite';
import { nextStep } from '../fallback/staging/index.ts';
import { digestOf } from '../model/digest.ts';
import { memoised } from '../model/memoised.ts';
import type { Fragment, Plan, UpstreamBackends } from '../model/plan.ts';
import type { Build, Compiled, Revision } from '../model/revision.ts';
import { surveyedPlan } from '../model/survey.ts';
import type { Survey } from '../model/survey.ts';
import { differences, EMPTY_TABLE, lookUp, sameTable, withChanges } from '../model/table.ts';
import type { Shard, Table } from '../model/table.ts';

/** Recent revisions stay, so that a standby can tell which one the leader has sent. */
const RECENT_REVISIONS = 8;
const WITH_ENDPOINTS = '/endpoints-';

/** The key in `Compiled.endpoints` of an upstream that the plans no longer have. */
export function retiredKey(upstream: UpstreamBackends): string {
  return `retired:${digestOf(upstream)}`;
}

// Revisions share their unchanged tables and shards, so naming one costs what changed in it.
const idOfShard = memoised((shard: Shard<Fragment>) => (shard.length > 0 ? digestOf(shard) : ''));
const idOf = memoised((table: Table<Fragment>) => digestOf(table.map(idOfShard).join()));

export function contentIdsOf({ plans }: Pick<Compiled, 'plans'>): Pick<Revision, 'configId' | 'endpointsId'> {
  const all = Object.values(plans);
  return {
    configId: digestOf([Object.keys(plans), all.map(({ config }) => idOf(config))]),
    endpointsId: digestOf(all.map(({ targets }) => idOf(targets))),
  };
}

export interface RevisionsState {
  readonly revisions: readonly Revision[];
  readonly builds: readonly Build[];
  readonly latest: number;
  readonly desired: number;
}

/** The revisions and builds that actors and commands name by number and id. */
export class Revisions {
  readonly #revisions = new Map<number, Revision>();
  readonly #builds = new Map<string, Build>();
  /** The steps that turned out to need no staging, so that each node does not work that out again. Only a cache. */
  readonly #direct = new WeakMap<Plan, Set<string>>();
  /** Guards ask for a build's current form at every event. Only a cache. */
  readonly #current = new WeakMap<Build, { readonly endpoints: Table<Fragment>; readonly build: Build }>();
  #latest = 0;
  #desired = 0;

  /** The highest number so far, which may be a trial's. */
  get latest(): number {
    return this.#latest;
  }

  /** The newest revision that is no trial. */
  get desired(): Revision | undefined {
    return this.get(this.#desired);
  }

  get(number: number | undefined): Revision | undefined {
    return this.#revisions.get(number ?? 0);
  }

  build(id: string | undefined): Build | undefined {
    return this.#builds.get(id ?? '');
  }

  /** The same content as the latest revision's keeps its number, unless the caller wants a `distinct` one. */
  add(compiled: Compiled, facts: Pick<Revision, 'at' | 'fallback' | 'trialOf'>, distinct: boolean): Revision {
    const { configId, endpointsId } = contentIdsOf(compiled);
    const last = this.desired;
    const isSame = last?.number === this.#latest && last.configId === configId && last.endpointsId === endpointsId;
    const { number, at } = isSame && !distinct ? last : { number: this.#latest + 1, at: facts.at };
    const revision: Revision = { ...compiled, ...facts, number, at, configId, endpointsId };
    this.#latest = number;
    if (facts.trialOf === undefined) this.#desired = number;
    this.#revisions.set(number, revision);
    for (const [profile, plan] of Object.entries(revision.plans))
      this.keep({ id: `${number}/${profile}`, revision: number, plan, withheld: [], step: 0 });
    return revision;
  }

  /** Lets a request name the build by its id. */
  keep(build: Build): Build {
    this.#builds.set(build.id, build);
    return build;
  }

  /** The revision itself, for one profile. */
  whole(revision: number | undefined, profile: string | undefined): Build | undefined {
    return this.build(`${revision}/${profile}`);
  }

  /**
   * The build with today's targets, which is itself if it has them. Every push takes this path. An edit can give an
   * upstream's name to other backends, so targets are matched by both.
   */
  withEndpoints(build: Build): Build {
    const { plan } = build;
    const { endpoints = plan.targets } = this.desired ?? {};
    const cached = this.#current.get(build);
    if (cached?.endpoints === endpoints) return cached.build;

    const changes = differences(plan.targets, endpoints, dequal).flatMap(({ key, before, after }) => {
      if (!before?.upstream) return [];
      const today = dequal(before.upstream, after?.upstream) ? after : lookUp(endpoints, retiredKey(before.upstream));
      return today && !dequal(before.entities, today.entities) ? [[key, { ...today, key }] as const] : [];
    });
    const targets = withChanges(plan.targets, changes);
    const idWith = (): string => `${build.id.split(WITH_ENDPOINTS)[0]}${WITH_ENDPOINTS}${idOf(targets).slice(0, 8)}`;
    const current = changes.length === 0 ? build : { ...build, id: idWith(), plan: { ...plan, targets } };
    this.#current.set(build, { endpoints, build: current });
    return current;
  }

  /** Whether a node that has loaded `build` needs no push to serve `revision` with today's targets. */
  amountsTo(build: string, revision: number | undefined): boolean {
    const plan = this.build(build)?.plan;
    const goal = this.whole(revision, plan?.profile.id);
    if (!plan || !goal || !sameTable(plan.config, goal.plan.config, dequal)) return false;
    return sameTable(plan.targets, this.withEndpoints(goal).plan.targets, (a, b) => dequal(a.entities, b.entities));
  }

  /** The next push toward `goal` for a node that has `from`, or nothing. Nodes at the same place share it. */
  stepAfter(from: Build | undefined, goal: Build): Build {
    const served = from ? this.withEndpoints(from) : undefined;
    const id = `${goal.id.split(WITH_ENDPOINTS)[0]}/step-after-${digestOf([served?.id, goal.id]).slice(0, 8)}`;
    const known = this.#direct.get(goal.plan)?.has(id) ? goal : this.build(id);
    if (known) return known;
    const empty = { ...goal.plan, config: EMPTY_TABLE, targets: EMPTY_TABLE };
    const { plan, withheld } = nextStep(served?.plan ?? empty, goal.plan);
    if (plan === goal.plan) {
      this.#direct.set(plan, (this.#direct.get(plan) ?? new Set<string>()).add(id));
      return goal;
    }
    const step = from?.revision === goal.revision ? from.step + 1 : 1;
    return { id, revision: goal.revision, plan, withheld, step };
  }

  /** Keeps what a node was found to have as a build of revision 0, which status never counts as serving, and gives its id. */
  addSurveyed(base: Build, survey: Survey): string {
    const id = `surveyed-${digestOf([base.id, survey])}`;
    if (!this.build(id))
      this.keep({ id, revision: 0, plan: surveyedPlan(base.plan, survey), withheld: ['*'], step: 0 });
    return id;
  }

  get surveyed(): Build[] {
    return [...this.#builds.values()].filter(({ revision }) => revision === 0);
  }

  /** Those toward any later revision. */
  stepsAfter(number: number): Build[] {
    return [...this.#builds.values()].filter(({ revision, step }) => revision > number && step > 0);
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
    const named = new Set([...revisions, this.#desired]);
    const isRecent = (number: number): boolean => number > Math.max(0, this.#latest - RECENT_REVISIONS);
    const inUse = new Set([...builds].map((id) => this.build(id)?.revision));
    for (const { id, revision, plan } of this.#builds.values()) {
      // A revision that stays for long gathers a build for each change of endpoints.
      const isNamed = named.has(revision) && id === `${revision}/${plan.profile.id}`;
      if (!isRecent(revision) && !isNamed && !builds.has(id)) this.#builds.delete(id);
    }
    for (const number of this.#revisions.keys())
      if (!isRecent(number) && !named.has(number) && !inUse.has(number)) this.#revisions.delete(number);
  }

  save(): RevisionsState {
    return {
      revisions: [...this.#revisions.values()],
      builds: [...this.#builds.values()],
      latest: this.#latest,
      desired: this.#desired,
    };
  }

  restore({ revisions, builds, latest, desired }: RevisionsState): void {
    for (const revision of revisions) this.#revisions.set(revision.number, revision);
    for (const build of builds) this.keep(build);
    this.#latest = latest;
    this.#desired = desired;
  }
}
