import { dequal } from 'dequal/lite';
import type { ObjectKey } from '../model/keys.ts';
import type { Fragment, Plan, Profile } from '../model/plan.ts';
import { EMPTY_TABLE, withChanges } from '../model/table.ts';
import type { Table } from '../model/table.ts';
import { ANY_PROFILE } from '../model/translation.ts';
import type { Lowered, Translation } from '../model/translation.ts';

export function fragmentFor(lowered: Lowered | undefined, profile: Profile): Fragment | undefined {
  return lowered?.[profile.id] ?? lowered?.[ANY_PROFILE];
}

/** Follows a translation's fragments into immutable plans, and counts which objects they use. */
export class PlanTables {
  readonly #translation: Translation;
  readonly #configChanges = new Map<string, Lowered | undefined>();
  readonly #targetChanges = new Map<string, Fragment | undefined>();
  readonly #used = new Map<ObjectKey, number>();
  readonly #usedByAll = new Map<ObjectKey, number>();
  readonly #empty = new Set<string>();
  #useChanges = new Set<ObjectKey>();
  #targets: Table<Fragment> = EMPTY_TABLE;
  #plans: Readonly<Record<string, Plan>> = {};

  constructor(translation: Translation) {
    this.#translation = translation;
    for (const collection of translation.config) {
      collection.onChange((key, lowered, previous) => {
        this.#configChanges.set(key, lowered);
        this.#noteEmpty(key, lowered);
        this.#count(Object.values(lowered ?? {}), 1);
        this.#count(Object.values(previous ?? {}), -1);
      });
    }
    translation.targets.onChange((key, fragment, previous) => {
      this.#targetChanges.set(key, fragment);
      if (fragment) this.#count([fragment], 1);
      if (previous) this.#count([previous], -1);
    });
  }

  /** A plan that did not change is the same object as before. */
  plans(profiles: readonly Profile[]): Readonly<Record<string, Plan>> {
    this.#targets = withChanges(this.#targets, this.#targetChanges, dequal);
    this.#plans = Object.fromEntries(profiles.map((profile) => [profile.id, this.#plan(profile)]));
    this.#configChanges.clear();
    this.#targetChanges.clear();
    return this.#plans;
  }

  get targets(): Table<Fragment> {
    return this.#targets;
  }

  uses(key: ObjectKey): boolean {
    return this.#used.has(key);
  }

  usesInEveryPlan(key: ObjectKey): boolean {
    return this.#usedByAll.has(key);
  }

  /** Whether the fragment of the object's own key has no entity under some profile. */
  isEmpty(key: ObjectKey): boolean {
    return this.#empty.has(key);
  }

  /** The objects that may have come into use, gone out of it, or turned empty or back, since this was last asked. */
  takeUseChanges(): Set<ObjectKey> {
    const changed = this.#useChanges;
    this.#useChanges = new Set();
    return changed;
  }

  #plan(profile: Profile): Plan {
    const before = this.#plans[profile.id];
    const lowered = before ? [...this.#configChanges] : this.#translation.config.flatMap((all) => [...all.entries()]);
    const changes = lowered.map(([key, each]) => [key, fragmentFor(each, profile)] as const);
    const config = withChanges(before?.config ?? EMPTY_TABLE, changes, dequal);
    return before?.config === config && before.targets === this.#targets
      ? before
      : { profile, config, targets: this.#targets };
  }

  #noteEmpty(key: string, lowered: Lowered | undefined): void {
    const empty = Object.values(lowered ?? {}).some(({ entities }) => entities.length === 0);
    if (empty !== this.#empty.has(key)) this.#useChanges.add(key as ObjectKey);
    if (empty) this.#empty.add(key);
    else this.#empty.delete(key);
  }

  /** `variants` are one fragment, as each profile has it. */
  #count(variants: readonly Fragment[], step: 1 | -1): void {
    for (const key of new Set(variants.flatMap(({ uses }) => uses))) {
      const byAll = variants.length === 1 || variants.every(({ uses }) => uses.includes(key));
      for (const counts of byAll ? [this.#used, this.#usedByAll] : [this.#used]) {
        const count = (counts.get(key) ?? 0) + step;
        if (count === 0) counts.delete(key);
        else counts.set(key, count);
        if (count === 0 || count === step) this.#useChanges.add(key);
      }
    }
  }
}
