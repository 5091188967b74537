import type { Resource } from '../../src/model/kinds.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import * as make from './manifests.ts';
import { ANCHOR, BACKENDS, CATCH_ALL, CONSUMER, EDITED_ROUTES, FLAWS, GLOBAL_PLUGIN, NAMESPACE } from './manifests.ts';
import type { Flaw, RouteSpec, Rule, Stamp } from './manifests.ts';
import type { Scene } from './scene.ts';

const ROUTE_PLUGINS = ['keys', 'office', 'quota'];
const ROUTE_BACKENDS = BACKENDS.filter((name) => name !== CATCH_ALL);

function spell({ plugins, rules }: RouteSpec): string {
  const each = rules.map(({ path, backend, plugin }) => `${path} -> ${backend}${plugin ? ` +${plugin}` : ''}`);
  return each.join(', ') + (plugins.length > 0 ? `; all +${plugins.join()}` : '');
}

/** The teams that edit, break and delete objects. */
export class Tenants {
  readonly #scene: Scene;
  readonly #routes = new Map<string, RouteSpec>();
  /** How to mend each object that is broken or missing. */
  readonly #mends = new Map<string, () => void>();
  #edits = 0;

  constructor(scene: Scene) {
    const { cluster, dice, setup } = scene;
    this.#scene = scene;
    const stamp = { edit: 0 };
    const fixed = (name: string, rule: Rule): RawObject => make.route(name, { plugins: [], rules: [rule] }, stamp);
    cluster.apply([
      ...make.FOUNDATION,
      ...BACKENDS.map((backend) => make.endpoints(backend, stamp)),
      ...[...ROUTE_PLUGINS, 'badge', 'lock'].map((name) => make.plugin(name, stamp)),
      ...['office', 'lock'].map((name) => make.pluginSecret(name, stamp)),
      make.consumer(stamp),
      make.credential(stamp),
      fixed(ANCHOR, { path: '/a', backend: 'blue', plugin: 'lock' }),
      ...(setup.catchAll ? [fixed(CATCH_ALL, { path: '/', backend: CATCH_ALL })] : []),
    ]);
    for (const name of EDITED_ROUTES) if (dice.chance(0.6)) this.#putRoute(name, this.#newRoute());
    if (dice.chance(0.15)) this.#putPlugin(GLOBAL_PLUGIN);
  }

  editRoute(broken: boolean): void {
    const { dice } = this.#scene;
    const name = dice.pick(EDITED_ROUTES);
    const before = this.#routes.get(name);
    this.#putRoute(name, before ? this.#changed(before) : this.#newRoute(), broken ? dice.pick(FLAWS) : undefined);
  }

  deleteRoute(): void {
    const name = this.#scene.dice.pick(EDITED_ROUTES);
    this.#routes.delete(name);
    this.#delete('HTTPRoute', name);
  }

  editPlugin(broken: boolean): void {
    const { dice } = this.#scene;
    const name = dice.pick([...ROUTE_PLUGINS, 'badge', GLOBAL_PLUGIN]);
    const flaws = FLAWS.filter((flaw) => flaw !== 'named' || !make.PLUGINS[name]?.secret);
    this.#putPlugin(name, broken ? dice.pick(flaws) : undefined);
  }

  deletePlugin(): void {
    const name = this.#scene.dice.pick([...ROUTE_PLUGINS, GLOBAL_PLUGIN]);
    if (name === GLOBAL_PLUGIN) this.#delete('KongClusterPlugin', name);
    else this.#delete('KongPlugin', name, () => this.#putPlugin(name));
  }

  editSecret(broken: boolean): void {
    this.#putSecret(broken ? this.#scene.dice.pick(['local', 'named']) : undefined);
  }

  deleteSecret(): void {
    this.#delete('Secret', 'office', () => this.#putSecret());
  }

  rotateCredential(): void {
    this.#put(make.credential, undefined);
  }

  deleteCredential(): void {
    this.#delete('Secret', CONSUMER, () => this.rotateCredential());
  }

  moveEndpoints(): void {
    const backend = this.#scene.dice.pick(BACKENDS);
    this.#put((stamp) => make.endpoints(backend, stamp), undefined);
  }

  /** Says whether anything was broken. */
  mend(howMany: number): boolean {
    const mends = [...this.#mends.values()].slice(0, howMany);
    for (const mend of mends) mend();
    return mends.length > 0;
  }

  #newRule(taken: readonly Rule[]): Rule {
    const { dice } = this.#scene;
    const path = dice.pick(make.PATHS.filter((free) => !taken.some((rule) => rule.path === free)));
    return {
      path,
      backend: dice.pick(ROUTE_BACKENDS),
      plugin: dice.chance(0.3) ? dice.pick(ROUTE_PLUGINS) : undefined,
    };
  }

  #somePlugins(): string[] {
    return ROUTE_PLUGINS.filter(() => this.#scene.dice.chance(0.25));
  }

  #newRoute(): RouteSpec {
    return { plugins: this.#somePlugins(), rules: [this.#newRule([])] };
  }

  #changed({ plugins, rules }: RouteSpec): RouteSpec {
    const { dice } = this.#scene;
    const at = dice.between(0, rules.length - 1);
    const rule = rules[at] as Rule;
    const change = dice.pick(['insert', 'insert', 'remove', 'replace', 'backend', 'plugins', 'reverse']);
    if (change === 'plugins') return { plugins: this.#somePlugins(), rules };
    if (change === 'backend')
      return { plugins, rules: rules.with(at, { ...rule, backend: dice.pick(ROUTE_BACKENDS) }) };
    if (change === 'remove' && rules.length > 1) return { plugins, rules: rules.toSpliced(at, 1) };
    if (change === 'reverse' && rules.length > 1) return { plugins, rules: rules.toReversed() };
    if (change !== 'replace' && rules.length < make.PATHS.length) {
      return { plugins, rules: rules.toSpliced(dice.between(0, rules.length), 0, this.#newRule(rules)) };
    }
    return { plugins, rules: rules.with(at, this.#newRule(rules.toSpliced(at, 1))) };
  }

  #putRoute(name: string, spec: RouteSpec, flaw?: Flaw): void {
    this.#routes.set(name, spec);
    this.#put((stamp) => make.route(name, spec, stamp), flaw, spell(spec));
  }

  #putPlugin(name: string, flaw?: Flaw): void {
    this.#put((stamp) => make.plugin(name, stamp), flaw);
  }

  #putSecret(flaw?: Flaw): void {
    this.#put((stamp) => make.pluginSecret('office', stamp), flaw);
  }

  #put(build: (stamp: Stamp) => RawObject, flaw: Flaw | undefined, detail = ''): void {
    const edit = ++this.#edits;
    const object = build({ edit, flaw });
    const key = `${object.kind} ${object.metadata.name}`;
    if (flaw) this.#mends.set(key, () => this.#put(build, undefined, detail));
    else this.#mends.delete(key);
    this.#scene.tell('tenant', `edit ${edit}: ${key}${flaw ? `, broken (${flaw})` : ''}${detail && `: ${detail}`}`);
    this.#scene.cluster.apply(object);
  }

  #delete(kind: Resource, name: string, mend?: () => void): void {
    const key = `${kind} ${name}`;
    if (mend) this.#mends.set(key, mend);
    else this.#mends.delete(key);
    if (this.#scene.cluster.remove(kind, NAMESPACE, name)) this.#scene.tell('tenant', `deletes ${key}`);
  }
}
