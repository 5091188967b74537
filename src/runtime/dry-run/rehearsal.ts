import { Compiler } from '../../machines/compiler.ts';
import { fragmentFor } from '../../machines/plan-tables.ts';
import type { Collection, Source } from '../../model/derive/index.ts';
import { keyOf, type ObjectKey } from '../../model/keys.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Plan, Profile } from '../../model/plan.ts';
import type { CompileSettings } from '../../model/settings.ts';
import { withChanges } from '../../model/table.ts';
import type { Lowered } from '../../model/translation.ts';
import type { Finding } from '../../model/verdict.ts';

/** What the compiler makes of some objects among all the others. */
export interface Reading {
  /** Of those objects, and of every other that they make a difference to. */
  readonly findings: readonly Finding[];
  /** Absent while no profile is known. Each plugin among the objects is in it, whether or not anything names it. */
  readonly plan?: Plan;
  /** Secrets that exist and are needed, but whose content was not at hand. */
  readonly unread: readonly ObjectKey[];
}

export const isPlugin = ({ kind }: { kind: string }): boolean => kind === 'KongPlugin' || kind === 'KongClusterPlugin';

/** A compiler of its own, on which objects are tried and taken back. Nothing is retained: what is broken is closed. */
export class Rehearsal {
  readonly #compiler: Compiler;
  readonly #triesAlone: (plugin: ClusterObject) => boolean;
  readonly #onTrial: Source<true>;
  readonly #specimens: Collection<Lowered>;
  readonly #secretsRead = new Set<string>();
  readonly #unread = new Set<ObjectKey>();

  /** `triesAlone` says whether a plugin that nothing names is this compiler's to judge. */
  constructor(settings: CompileSettings, triesAlone: (plugin: ClusterObject) => boolean = () => true) {
    this.#triesAlone = triesAlone;
    this.#compiler = new Compiler({ ...settings, fallback: 'exclude', settleMs: 0 });
    const { graph, translation, overlay } = this.#compiler;
    // A plugin is drafted only while something reads it.
    this.#onTrial = graph.source('rehearsal.plugin');
    this.#specimens = graph.each(
      'rehearsal.specimen',
      this.#onTrial,
      (_, key) => translation.specimens.get(key)?.lowered,
    );
    overlay.secrets.onChange((key, read) => {
      this.#secretsRead[read === undefined ? 'delete' : 'add'](key);
      this.#unread[read === 'unread' ? 'add' : 'delete'](key as ObjectKey);
    });
  }

  /** Changes what objects are tried among. `undefined` removes one. */
  update(objects: Iterable<readonly [ObjectKey, ClusterObject | undefined]>, now: number): void {
    for (const [key, object] of objects) this.#compiler.store.set(key, object);
    this.#compiler.compile(now);
    this.#compiler.takeFindings();
  }

  setProfile(profile: Profile): void {
    this.#compiler.setFleet({ profiles: [profile], listeners: [] });
  }

  /** Whether anything names this Secret, be it there or not. */
  needs(secret: ObjectKey): boolean {
    return this.#secretsRead.has(secret);
  }

  /** The Secrets whose content it holds. */
  fetchedSecrets(): ObjectKey[] {
    return [...this.#compiler.store.all('Secret').entries()].flatMap(([key, { content }]) =>
      content ? [key as ObjectKey] : [],
    );
  }

  /** Leaves everything as it was. `also` names further objects whose findings are wanted. */
  read(objects: readonly ClusterObject[], now: number, also: readonly ObjectKey[] = []): Reading {
    const compiler = this.#compiler;
    const before = objects.map(keyOf).map((key) => [key, compiler.store.get(key)] as const);
    const plugins = objects.filter(isPlugin).filter(this.#triesAlone).map(keyOf);
    try {
      for (const object of objects) compiler.store.set(keyOf(object), object);
      for (const key of plugins) this.#onTrial.set(key, true);
      const [plan] = Object.values(compiler.compile(now).plans);
      const keys = new Set([...objects.map(keyOf), ...also, ...compiler.takeFindings().map(({ key }) => key)]);
      return {
        findings: [...keys].map((key) => compiler.finding(key)),
        plan: plan && this.#withSpecimens(plan),
        unread: [...this.#unread],
      };
    } finally {
      for (const key of plugins) this.#onTrial.set(key, undefined);
      this.update(before, now);
    }
  }

  #withSpecimens(plan: Plan): Plan {
    const fragments = [...this.#specimens.entries()].flatMap(([, lowered]) => fragmentFor(lowered, plan.profile) ?? []);
    return {
      ...plan,
      config: withChanges(
        plan.config,
        fragments.map((fragment) => [fragment.key, fragment]),
      ),
    };
  }
}
