import type { Dice } from './dice.ts';
import { BACKENDS, CATCH_ALL, CONSUMERS, FLAWS, NAMESPACE, NARROWINGS, OTHER_NAMESPACE, PATHS } from './manifests.ts';
import { ROUTE_KINDS, type Flaw, type RouteSpec, type Rule } from './manifests.ts';
import { SHARED_HOSTS } from './probes.ts';
import type { Scene, Setup } from './scene.ts';
import type { Tenants } from './tenants.ts';

type Spec = RouteSpec & Required<Pick<RouteSpec, 'kind' | 'namespace' | 'hosts'>>;

const NAMES = ['cart', 'pay', 'search', 'admin', 'news'];
const CHANGES = ['insert', 'insert', 'remove', 'replace', 'backend', 'plugins', 'reverse', 'hosts', 'guard'] as const;

const guardsOf = (namespace: string): string[] => (namespace === NAMESPACE ? ['keys', 'office'] : ['pass']);
const sameMatch = (a: Rule, b: Rule): boolean => a.path === b.path && a.narrowing === b.narrowing;

/** Only an HTTPRoute has plugins on its rules, and only an Ingress has methods for all of them. */
function asKind(kind: Spec['kind'], { namespace, hosts, plugins, rules }: Spec): Spec {
  const lifted = kind === 'Ingress' ? rules.flatMap(({ plugin }) => plugin ?? []) : [];
  const plain = rules.map(({ path, backend, plugin }) => ({ path, backend, ...(kind === 'HTTPRoute' && { plugin }) }));
  return { kind, namespace, hosts, plugins: [...new Set([...plugins, ...lifted])], rules: distinct(plain) };
}

function distinct(rules: readonly Rule[]): Rule[] {
  return rules.filter((rule, i) => rules.findIndex((other) => sameMatch(rule, other)) === i);
}

/** What teams do to their routes. An edit of several objects keeps its guards at each write, unless it is careless. */
export class RouteEdits {
  readonly #dice: Dice;
  readonly #setup: Setup;
  readonly #tenants: Tenants;
  readonly #specs = new Map<string, Spec>();
  /** Few in one run, so that routes meet. */
  readonly #hostChoices: readonly (readonly string[])[];

  constructor({ dice, setup }: Scene, tenants: Tenants) {
    this.#dice = dice;
    this.#setup = setup;
    this.#tenants = tenants;
    const choices = [...SHARED_HOSTS.map((host) => [host]), [], SHARED_HOSTS.slice(0, 2)];
    const usual = [dice.pick(SHARED_HOSTS.slice(0, 2))];
    this.#hostChoices = [usual, usual, ...choices.filter(() => dice.chance(0.35))];
  }

  create(): void {
    this.#put(this.#freeName(), this.#newRoute());
  }

  edit(broken: boolean): void {
    const [name, spec] = this.#some();
    const flaw = broken ? this.#dice.pick(FLAWS) : undefined;
    if (spec && this.#dice.chance(0.8)) this.#put(name, this.#changed(spec), flaw);
    else this.#put(this.#freeName(), this.#newRoute(), flaw);
  }

  delete(): void {
    this.#remove(this.#some()[0]);
  }

  /** Now and then the new one is of the other kind. */
  rename(): void {
    const [name, spec] = this.#some();
    if (!spec) return;
    const converted = this.#setup.ingresses && this.#dice.chance(0.2);
    const [next, same] = [this.#freeName(name), converted ? asKind(this.#dice.pick(ROUTE_KINDS), spec) : spec];
    this.#inOrder(
      () => this.#put(next, same, this.#slip()),
      () => this.#remove(name),
    );
  }

  /** A rule moves into a route of its own. */
  split(): void {
    const [name, spec] = this.#some(({ rules }) => rules.length > 1);
    if (!spec) return this.edit(false);
    const at = this.#dice.between(0, spec.rules.length - 1);
    const next = this.#freeName(name);
    const plugins = this.#dice.chance(0.3) ? [] : spec.plugins;
    this.#inOrder(
      () => this.#put(next, { ...spec, rules: spec.rules.slice(at, at + 1) }, this.#slip()),
      () => this.#put(name, { ...spec, plugins, rules: spec.rules.toSpliced(at, 1) }),
    );
  }

  /** One route takes over the rules of another. */
  merge(): void {
    const [name, spec] = this.#some();
    const [otherName, other] = this.#some(
      (it) => it !== spec && it.kind === spec?.kind && it.namespace === spec.namespace,
    );
    if (!spec || !other) return this.create();
    const guard = other.plugins.find((plugin) => guardsOf(other.namespace).includes(plugin));
    const onRules = spec.kind === 'HTTPRoute';
    const taken = other.rules.map((rule) => (onRules ? { ...rule, plugin: rule.plugin ?? guard } : rule));
    const plugins = onRules ? spec.plugins : [...new Set([...spec.plugins, ...other.plugins])];
    this.#inOrder(
      () => this.#put(name, { ...spec, plugins, rules: distinct([...taken, ...spec.rules]) }, this.#slip()),
      () => this.#remove(otherName),
    );
  }

  /** A guarded route, and then an open one that covers it. Or they go, the open one first. */
  applyTogether(): void {
    const { plugins: _, ...spec } = this.#newRoute();
    const [inner, outer] = [this.#newRule(spec), this.#newRule(spec)];
    const guarded = this.#freeName();
    const open = this.#freeName(guarded);
    const plugins = [this.#dice.pick(guardsOf(spec.namespace))];
    this.#put(
      guarded,
      { ...spec, plugins, rules: [{ ...inner, path: this.#dice.pick(PATHS.slice(1)) }] },
      this.#slip(),
    );
    this.#put(open, { ...spec, methods: undefined, plugins: [], rules: [{ path: '/', backend: outer.backend }] });
  }

  deleteTogether(): void {
    const guardCount = ([, { plugins, rules }]: [string, Spec]): number =>
      plugins.length + rules.filter(({ plugin }) => plugin).length;
    const going = [...this.#specs].filter(() => this.#dice.chance(0.6));
    for (const [name] of going.sort((a, b) => guardCount(a) - guardCount(b))) this.#remove(name);
  }

  /** From a route to its Service, or back. */
  moveGuardToService(): void {
    const [name, spec] = this.#some(({ namespace }) => namespace === NAMESPACE);
    const backend = spec?.rules[0]?.backend;
    if (!spec || !backend) return;
    const toService = !this.#tenants.isGuarded(backend);
    const steps = [
      () => this.#tenants.putService(backend, toService),
      () => this.#put(name, { ...spec, plugins: toService ? [] : ['keys'] }),
    ] as const;
    if (toService) this.#inOrder(steps[0], steps[1]);
    else this.#inOrder(steps[1], steps[0]);
  }

  #inOrder(first: () => void, second: () => void): void {
    for (const step of this.#dice.chance(0.9) ? [first, second] : [second, first]) step();
  }

  #slip(): Flaw | undefined {
    return this.#dice.chance(0.08) ? this.#dice.pick(FLAWS) : undefined;
  }

  #some(fits: (spec: Spec) => boolean = () => true): [string, Spec | undefined] {
    return this.#dice.pick([...this.#specs].filter(([, spec]) => fits(spec))) ?? ['', undefined];
  }

  /** When all are taken, the route of that name is replaced. */
  #freeName(except?: string): string {
    const names = NAMES.filter((name) => name !== except);
    return this.#dice.pick(names.filter((name) => !this.#specs.has(name))) ?? this.#dice.pick(names);
  }

  #backend(namespace: string): string {
    return this.#dice.pick(Object.keys(BACKENDS).filter((name) => name !== CATCH_ALL && BACKENDS[name] === namespace));
  }

  #newRule({ kind, namespace }: Pick<Spec, 'kind' | 'namespace'>): Rule {
    const dice = this.#dice;
    const plugins = [...guardsOf(namespace), ...(namespace === NAMESPACE ? ['quota'] : [])];
    return {
      path: dice.pick(PATHS),
      backend: this.#backend(namespace),
      ...(this.#setup.narrowMatches && dice.chance(0.35) && { narrowing: dice.pick(NARROWINGS[kind]) }),
      ...(kind === 'HTTPRoute' && dice.chance(0.35) && { plugin: dice.pick(plugins) }),
    };
  }

  #somePlugins(namespace: string): string[] {
    const limits = namespace === NAMESPACE ? ['quota', ...(this.#setup.consumers ? Object.values(CONSUMERS) : [])] : [];
    return [...guardsOf(namespace), ...limits].filter(() => this.#dice.chance(0.3));
  }

  #newRoute(): Spec {
    const dice = this.#dice;
    const { ingresses, namespaces, narrowMatches, tls } = this.#setup;
    const kind = ingresses ? dice.pick(ROUTE_KINDS) : 'HTTPRoute';
    const namespace = namespaces > 1 && dice.chance(0.35) ? OTHER_NAMESPACE : NAMESPACE;
    const rules = distinct(Array.from({ length: dice.between(1, 2) }, () => this.#newRule({ kind, namespace })));
    const common = {
      kind,
      namespace,
      hosts: dice.pick(this.#hostChoices),
      plugins: this.#somePlugins(namespace),
      rules,
    };
    if (kind === 'HTTPRoute') return common;
    const methods = narrowMatches && dice.chance(0.3) ? dice.pick(['POST', 'GET POST']) : undefined;
    return { ...common, methods, tls: tls && namespace === NAMESPACE && dice.chance(0.5) };
  }

  #changed(spec: Spec): Spec {
    const dice = this.#dice;
    const { rules, namespace } = spec;
    const at = dice.between(0, rules.length - 1);
    const rule = rules[at] as Rule;
    const change = dice.pick(CHANGES);
    if (change === 'plugins') return { ...spec, plugins: this.#somePlugins(namespace) };
    if (change === 'hosts') return { ...spec, hosts: dice.pick(this.#hostChoices) };
    if (change === 'backend') return { ...spec, rules: rules.with(at, { ...rule, backend: this.#backend(namespace) }) };
    if (change === 'remove' && rules.length > 1) return { ...spec, rules: rules.toSpliced(at, 1) };
    if (change === 'reverse' && rules.length > 1) return { ...spec, rules: rules.toReversed() };
    if (change === 'guard' && spec.kind === 'HTTPRoute') {
      // The route's guard and a rule's change places.
      const [first, ...rest] = spec.plugins;
      const plugins = [...new Set([...rest, ...(rule.plugin ? [rule.plugin] : [])])];
      return { ...spec, plugins, rules: rules.with(at, { ...rule, plugin: first }) };
    }
    const grows = change !== 'replace' && rules.length < PATHS.length;
    return { ...spec, rules: distinct(rules.toSpliced(at, grows ? 0 : 1, this.#newRule(spec))) };
  }

  #put(name: string, written: Spec, flaw?: Flaw): void {
    // The flaw stands for a fault in every rule, which Kong would not see in one that a router cannot say.
    const sayable = written.rules.filter(
      ({ narrowing }) => !narrowing?.endsWith('query') && narrowing !== 'look-ahead',
    );
    const spec = flaw === 'unnamed' && sayable.length > 0 ? { ...written, rules: sayable } : written;
    const before = this.#specs.get(name);
    if (before && (before.kind !== spec.kind || before.namespace !== spec.namespace)) this.#remove(name);
    this.#specs.set(name, spec);
    this.#tenants.putRoute(name, spec, flaw);
  }

  #remove(name: string): void {
    const spec = this.#specs.get(name);
    this.#specs.delete(name);
    if (spec) this.#tenants.deleteRoute(name, spec);
  }
}
