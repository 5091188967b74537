import { blame } from '../fallback/blame.ts';
import type { Collection, Source } from '../model/derive/index.ts';
import type { ObjectKey } from '../model/keys.ts';
import type { ClusterObject } from '../model/objects/index.ts';
import type { Plan, Profile } from '../model/plan.ts';
import type { KongError } from '../model/ports/kong.ts';
import type { Compiled } from '../model/revision.ts';
import type { CompileSettings } from '../model/settings.ts';
import { EMPTY_TABLE, withChanges } from '../model/table.ts';
import type { KeptOut, Lowered } from '../model/translation.ts';
import type { Finding } from '../model/verdict.ts';
import { Compiler, type Translated } from './compiler.ts';
import { fragmentFor } from './plan-tables.ts';

/** The version to use of each object, EndpointSlices included. `undefined` leaves one out. */
export type Versions = ReadonlyMap<ObjectKey, ClusterObject | undefined>;

export interface WhatIfOptions {
  /** Plugins to put in the plan on a route that matches nothing, so that Kong can validate them while unused. */
  readonly validatePlugins?: readonly ObjectKey[];
  /** Further objects whose findings are wanted. */
  readonly alsoReport?: readonly ObjectKey[];
}

export interface WhatIf {
  /** Of the objects that were tried, and of every other that they affect. */
  readonly findings: readonly Finding[];
  /** Absent while no profile is set. */
  readonly plan?: Plan;
  /** Secrets that exist and are needed, but whose content is not loaded. */
  readonly unread: readonly ObjectKey[];
}

/** Compiles chosen versions of objects, apart from the live core. Nothing is retained: what is broken is closed. */
export class Preview {
  readonly #compiler: Compiler;
  readonly #pluginsToValidate: Source<true>;
  readonly #validationRoutes: Collection<Lowered>;
  readonly #secretsRead = new Set<string>();
  readonly #unread = new Set<ObjectKey>();
  readonly #held = new Set<ObjectKey>();
  #compiled: Compiled = { plans: {}, snapshots: EMPTY_TABLE, endpoints: EMPTY_TABLE };

  constructor(settings: CompileSettings) {
    this.#compiler = new Compiler({ ...settings, fallback: 'exclude', settleMs: 0 });
    const { graph, translation, overlay } = this.#compiler;
    // A plugin is translated only while some derivation reads it.
    this.#pluginsToValidate = graph.source('preview.plugin');
    this.#validationRoutes = graph.each(
      'preview.validation-route',
      this.#pluginsToValidate,
      (_, key) => translation.validationRoutes.get(key)?.lowered,
    );
    overlay.secrets.onChange((key, read) => {
      this.#secretsRead[read === undefined ? 'delete' : 'add'](key);
      this.#unread[read === 'unread' ? 'add' : 'delete'](key as ObjectKey);
    });
  }

  /** Takes effect with the next compilation. */
  setProfile(profile: Profile): void {
    this.#compiler.setFleet({ profiles: [profile], listeners: [] });
  }

  /** Compiles with these versions, and keeps them. */
  update(versions: Versions, now: number): void {
    this.#compile(versions, now);
  }

  /** Compiles with these versions, and then puts back the ones from before. */
  whatIf(versions: Versions, now: number, { validatePlugins = [], alsoReport = [] }: WhatIfOptions = {}): WhatIf {
    try {
      return this.#compiler.whatIf(() => {
        for (const key of validatePlugins) this.#pluginsToValidate.set(key, true);
        const keys = new Set([...versions.keys(), ...alsoReport, ...this.#compile(versions, now)]);
        const { plan } = this;
        return {
          findings: [...keys].map((key) => this.finding(key)),
          plan: plan && this.#withValidationRoutes(plan),
          unread: [...this.#unread],
        };
      });
    } finally {
      this.#compile(new Map(), now);
    }
  }

  /** Holds back the objects behind Kong's errors about `plan`. False if that changes nothing. */
  quarantine(errors: readonly KongError[], now: number): boolean {
    const { ledger } = this.#compiler;
    const culprits = this.plan ? blame(errors, this.plan, this.#compiled.snapshots, '') : [];
    if (!culprits.some((entry) => ledger.isNews(entry))) return false;
    for (const entry of culprits) ledger.quarantine(entry);
    this.#compile(new Map(), now);
    return true;
  }

  /** Absent while no profile is set. */
  get plan(): Plan | undefined {
    return Object.values(this.#compiled.plans)[0];
  }

  get translated(): Translated {
    return this.#compiler;
  }

  finding(key: ObjectKey): Finding {
    return this.#compiler.finding(key);
  }

  /** The objects that are not served as written. */
  held(): ObjectKey[] {
    return [...this.#held];
  }

  keptOut(): KeptOut[] {
    return this.#compiler.translation.keptOut();
  }

  whyPushesAreBlocked(): string | undefined {
    return this.#compiler.lostGlobalGuard(undefined);
  }

  /** Whether anything refers to this Secret, even if it does not exist. */
  needs(secret: ObjectKey): boolean {
    return this.#secretsRead.has(secret);
  }

  /** The Secrets whose content is loaded. */
  fetchedSecrets(): ObjectKey[] {
    return [...this.#compiler.store.all('Secret').entries()].flatMap(([key, { content }]) =>
      content ? [key as ObjectKey] : [],
    );
  }

  /** Returns the objects whose findings may have changed. */
  #compile(versions: Versions, now: number): ObjectKey[] {
    for (const [key, object] of versions) this.#compiler.store.set(key, object);
    this.#compiled = this.#compiler.compile(now);
    const findings = this.#compiler.takeFindings();
    for (const { key, hold } of findings) this.#held[hold ? 'add' : 'delete'](key);
    return findings.map(({ key }) => key);
  }

  #withValidationRoutes(plan: Plan): Plan {
    const rows = [...this.#validationRoutes.entries()]
      .flatMap(([, lowered]) => fragmentFor(lowered, plan.profile) ?? [])
      .map((fragment) => [fragment.key, fragment] as const);
    return { ...plan, config: withChanges(plan.config, rows) };
  }
}
