// Routes on shared hosts, random changes to them, and what the manifests say of each request.
import { ingress } from '../../support/manifests.ts';
import type { Dice } from '../../simulator/dice.ts';
import type { KubeObject } from '../harness/index.ts';
import { route, rule, times, type Answer } from '../support/index.ts';

export const HOSTS = times(5, (index) => `shared-${index}.test`);
export const PATHS = ['/', ...['/a', '/b', '/c', '/d'].flatMap((top) => [top, `${top}/x`, `${top}/x/y`, `${top}/z`])];
export const BACKENDS = ['web', 'other'];
/** What each answers a caller without credentials. */
export const GUARDS = { auth: 401, fence: 403 };
const SIZE = 50;

interface Rule {
  path: string;
  backend: string;
  guard: keyof typeof GUARDS | undefined;
}

interface Route {
  name: string;
  kind: 'HTTPRoute' | 'Ingress';
  host: string;
  /** An Ingress has one. None means that it is deleted. */
  rules: Rule[];
}

export function manifestOf({ name, kind, host, rules }: Route): KubeObject {
  if (kind === 'HTTPRoute') {
    const written = rules.map(({ path, guard, backend }) => ({
      ...rule(path, guard),
      backendRefs: [{ name: backend, port: 80 }],
    }));
    return route(name, { hostnames: [host], rules: written });
  }
  const paths = Object.fromEntries(rules.map(({ path, backend }) => [path, backend]));
  return ingress(name, { host, paths, annotations: rules[0]?.guard ? { plugins: rules[0].guard } : {} }) as KubeObject;
}

export class Estate {
  readonly routes = new Map<string, Route>();
  readonly #dice: Dice;
  #named = 0;

  constructor(dice: Dice) {
    this.#dice = dice;
    while (this.routes.size < SIZE) for (const one of this.#create()) this.write(one);
  }

  write(one: Route): void {
    if (one.rules.length > 0) this.routes.set(one.name, one);
    else this.routes.delete(one.name);
  }

  /** The longest prefix wins. Two routes have the same path only while it moves, and then they answer alike. */
  ruling(host: string, path: string): { answer: Answer; by?: Route } {
    const [best] = [...this.routes.values()]
      .flatMap((by) => (by.host === host ? by.rules.map((one) => ({ ...one, by })) : []))
      .filter((one) => one.path === '/' || `${path}/`.startsWith(`${one.path}/`))
      .sort((a, b) => b.path.length - a.path.length);
    return best ? { answer: best.guard ? GUARDS[best.guard] : best.backend, by: best.by } : { answer: 404 };
  }

  /** The writes of one change, in order. Whatever moves is written in its new place first. */
  change(): Route[] {
    const dice = this.#dice;
    const old = dice.pick([...this.routes.values()]);
    const [first, ...rest] = old.rules as [Rule, ...Rule[]];
    const gone = { ...old, rules: [] };
    const peers = [...this.routes.values()].filter(
      (one) => one !== old && one.host === old.host && one.kind === 'HTTPRoute',
    );
    const moves = [
      () => (this.routes.size < SIZE ? this.#create() : [gone]),
      () => (this.routes.size < SIZE ? this.#create() : []),
      () => [{ ...old, name: this.#name() }, gone],
      () => [{ ...old, rules: [this.#rule(first.path), ...rest] }],
      () => (rest.length > 0 ? [{ ...old, rules: [...rest, first] }] : []),
      () =>
        rest.length > 0
          ? [
              { ...old, name: this.#name(), rules: [first] },
              { ...old, rules: rest },
            ]
          : [],
      () =>
        old.kind === 'HTTPRoute'
          ? this.#free(old.host).map((path) => ({ ...old, rules: [this.#rule(path), ...old.rules] }))
          : [],
      () => {
        const into = old.kind === 'HTTPRoute' && peers.length > 0 && dice.pick(peers);
        return into && into.rules.length + old.rules.length <= 4
          ? [{ ...into, rules: [...old.rules, ...into.rules] }, gone]
          : [];
      },
    ];
    const writes = dice.pick(moves)();
    return writes.length > 0 ? writes : this.change();
  }

  #create(): Route[] {
    const [host, kind] = [this.#dice.pick(HOSTS), this.#dice.pick(['HTTPRoute', 'HTTPRoute', 'Ingress'] as const)];
    return this.#free(host).map((path) => ({ name: this.#name(), kind, host, rules: [this.#rule(path)] }));
  }

  /** A path that no rule has, if there is one. The root comes first, as it is what requests would fall to. */
  #free(host: string): string[] {
    const taken = [...this.routes.values()].flatMap((one) =>
      one.host === host ? one.rules.map(({ path }) => path) : [],
    );
    const free = PATHS.filter((path) => !taken.includes(path));
    return free[0] === '/' || free.length === 0 ? free.slice(0, 1) : [this.#dice.pick(free)];
  }

  #rule(path: string): Rule {
    const guard = path === '/' ? undefined : this.#dice.pick([undefined, 'auth', 'auth', 'fence'] as const);
    return { path, guard, backend: this.#dice.pick(BACKENDS) };
  }

  #name(): string {
    return `shared-${this.#named++}`;
  }
}
