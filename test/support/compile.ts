import { Compiler } from '../../src/machines/compiler.ts';
import { keyOf } from '../../src/model/keys.ts';
import type { ObjectKey } from '../../src/model/keys.ts';
import { BUILDING_BLOCKS, SECTIONS } from '../../src/model/plan.ts';
import type { Entity, Plan, Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import type { CompileSettings } from '../../src/model/settings.ts';
import type { FleetFacts } from '../../src/model/translation.ts';
import type { Hold, Verdict } from '../../src/model/verdict.ts';
import { readObject, Vault } from '../../src/streams/index.ts';

export const START = Date.parse('2026-01-01T00:00:00Z');

export const COMPILE_SETTINGS: CompileSettings = {
  controllerName: 'konghq.com/kic-gateway-controller',
  ingressClass: 'kong',
  publishAddresses: [],
  onMissingPlugin: 'close',
  fallback: 'retain',
  settleMs: 30_000,
};

export function profileOf(flavor: Profile['flavor'], lua = true): Profile {
  return { id: lua ? flavor : `${flavor}-no-lua`, flavor, lua, plugins: [...BUILDING_BLOCKS] };
}

export function entitiesOf(plan: Plan): Entity[] {
  const entities = [...plan.config.flat(), ...plan.targets.flat()].flatMap((fragment) => fragment.entities);
  return SECTIONS.flatMap((section) => entities.filter((entity) => entity.section === section));
}

export interface BenchOptions extends Partial<FleetFacts> {
  settings?: Partial<CompileSettings>;
  vault?: Vault;
}

/** The compiler on its own: manifests in; plans, verdicts and holds out. Secrets arrive already fetched. */
export class CompileBench {
  readonly compiler: Compiler;
  readonly vault: Vault;
  readonly verdicts = new Map<ObjectKey, Verdict>();
  readonly holds = new Map<ObjectKey, Hold>();
  now = START;
  #compiled: ReturnType<Compiler['compile']> | undefined;

  constructor({ settings, vault, profiles = [profileOf('expressions')], listeners = [] }: BenchOptions = {}) {
    this.vault = vault ?? new Vault(new Uint8Array(32));
    this.compiler = new Compiler({ ...COMPILE_SETTINGS, ...settings });
    this.compiler.setFleet({ profiles, listeners });
  }

  /** Manifests bring their own `uid`, `generation` and `creationTimestamp` where those matter. */
  apply(...manifests: RawObject[]): this {
    for (const manifest of manifests) {
      const object = readObject(manifest, this.vault);
      this.compiler.store.set(keyOf(object), object);
    }
    return this;
  }

  remove(...keys: ObjectKey[]): this {
    for (const key of keys) this.compiler.store.set(key, undefined);
    return this;
  }

  /** The first call is a fresh start. */
  compile(): Readonly<Record<string, Plan>> {
    this.#compiled = this.compiler.compile(this.now, { fresh: !this.#compiled });
    for (const { key, verdict, hold } of this.compiler.takeFindings()) {
      if (verdict) this.verdicts.set(key, verdict);
      else this.verdicts.delete(key);
      if (hold) this.holds.set(key, hold);
      else this.holds.delete(key);
    }
    return this.#compiled.plans;
  }

  /** As if a node had taken what was compiled last. */
  accept(): this {
    if (this.#compiled) this.compiler.ledger.accept(this.#compiled.snapshots);
    return this;
  }

  /** As if Kong had refused the snapshot of `key` that was compiled last. */
  reject(key: ObjectKey, message: string, parts: string[] = []): this {
    const fingerprint = this.compiler.overlay.inEffect(key)?.snapshot.fingerprint;
    if (!fingerprint) throw new Error(`${key} is not in effect`);
    this.compiler.ledger.quarantine({
      key,
      fingerprint,
      signature: '',
      objections: [{ message }],
      parts,
      mayConflict: false,
    });
    return this;
  }

  wait(ms: number): this {
    this.now += ms;
    return this;
  }
}
