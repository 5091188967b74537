// The rules that a request did not go to: those that lost, and those that nearly matched.
import type { Translated } from '../../machines/compiler.ts';
import { coversHost } from '../../model/hosts.ts';
import { keyOf, type ObjectKey } from '../../model/keys.ts';
import { ALL_KINDS } from '../../model/kinds.ts';
import type { ClusterObject } from '../../model/objects/index.ts';
import type { Profile } from '../../model/plan.ts';
import type { RouteModel } from '../../model/routing-model.ts';
import { isWithin } from '../../model/spelling.ts';
import type { Trace } from '../../model/trace.ts';
import { CLASSES } from '../../translate/kong/index.ts';
import { faultsOf } from '../faults.ts';
import { isRoute } from '../keys.ts';
import { describeFault } from '../wording.ts';
import { isStream, type Request } from './request.ts';
import { byPrecedence, faultOf, hostsOf, modelOf, rulesOf, showRule, takesPath, unmetBy, type Rule } from './rules.ts';

const MOST_BEATEN = 20;
const MOST_MISSES = 5;
const TYPING_MISTAKES = 2;

const CLASS_WORDS: Readonly<Record<(typeof CLASSES)[number], string>> = {
  'default backend': 'a default backend',
  prefix: 'a prefix',
  pattern: 'a pattern',
  'prioritised pattern': 'a pattern with a regex-priority',
  exact: 'an exact path',
  grpc: 'a gRPC method',
  'ingress with criteria': 'an Ingress that asks for methods, headers or server names',
  challenge: 'an ACME challenge',
};

/** By the place in a `Rank`, after the host and the class. */
const WITHIN_CLASS = ['a longer path', 'a method', 'more headers', 'more query parameters'];

function whyLost(winner: Rule, loser: Rule): string {
  if (byPrecedence(winner, loser) > 0) return "Kong's router puts the winner first";
  const place = winner.rank.findIndex((value, index) => value !== loser.rank[index]);
  const [own = 'prefix', other = 'prefix'] = [winner, loser].map(({ rank }) => CLASSES[rank[1] ?? 0]);
  if (place === 0) return 'the winner names the host more closely';
  if (place === 1) return `${CLASS_WORDS[own]} comes before ${CLASS_WORDS[other]}`;
  if (place === 2 && own === 'prioritised pattern') return 'the winner has a higher regex-priority';
  if (place > 0)
    return /prefix|pattern|exact/.test(own)
      ? `the winner has ${WITHIN_CLASS[place - 2]}`
      : 'the winner is more specific';
  if (winner.route.key === loser.route.key) return 'the winner is written first';
  const isAsOld = winner.route.origin.createdAt === loser.route.origin.createdAt;
  return isAsOld
    ? 'they are alike and as old, and the winner comes first by name'
    : 'they are alike, and the winner is older';
}

function sharedLength(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

function writtenHosts(object: ClusterObject): readonly string[] {
  if (object.kind === 'Ingress') return object.rules.map(({ host }) => host);
  return 'hostnames' in object && object.hostnames.length > 0 ? object.hostnames : [''];
}

/** Every rule for a request's host. */
export class Rivals {
  readonly #translated: Translated;
  readonly #request: Request;
  readonly #flavor: Profile['flavor'];
  readonly #routes: RouteModel[] = [];
  readonly #host: string;
  /** Those for its path too. */
  readonly #matching: readonly Rule[];

  constructor(translated: Translated, request: Request, flavor: Profile['flavor']) {
    this.#translated = translated;
    this.#request = request;
    this.#flavor = flavor;
    this.#host = request.host.toLowerCase();
    for (const models of translated.translation.routes) {
      for (const [, route] of models.entries())
        if (this.#isOfKind(route) && hostsOf(route).some((host) => coversHost(host, this.#host)))
          this.#routes.push(route);
    }
    this.#matching = this.#routes
      .filter(({ rules }) => rules.some(({ matches }) => matches.some((one) => takesPath(one, request.path))))
      .flatMap((route) => rulesOf(route, this.#host, flavor));
  }

  /** The headers and query parameters on whose values they depend. */
  get reads(): string[] {
    const names = this.#matching.flatMap(({ headers, match }) => [...headers, ...match.query]);
    return [...new Set(names.map(({ name }) => name.toLowerCase()))];
  }

  beatenBy(winner: Rule): Trace['beaten'] {
    const isWinner = ({ route, rule, match }: Rule): boolean =>
      route === winner.route && rule.index === winner.rule.index && match.index === winner.match.index;
    const losers = this.#matching.filter(
      (one) => !isWinner(one) && unmetBy(one, this.#request, this.#flavor).length === 0,
    );
    return losers
      .sort(byPrecedence)
      .slice(0, MOST_BEATEN)
      .map((loser) => {
        const fault = byPrecedence(winner, loser) > 0 ? faultOf(this.#translated, loser) : undefined;
        return { ...showRule(this.#translated, loser), why: fault ?? whyLost(winner, loser) };
      });
  }

  misses(): Trace['misses'] {
    const { path } = this.#request;
    function nearness({ rules }: RouteModel): number {
      let most = -1;
      for (const { matches } of rules)
        for (const one of matches)
          most = Math.max(most, takesPath(one, path) ? Infinity : sharedLength(one.path.value, path));
      return most;
    }
    const nearest = this.#routes
      .map((route) => ({ route, near: nearness(route) }))
      .sort((a, b) => b.near - a.near || 0);
    const rules = nearest.slice(0, 4 * MOST_MISSES).flatMap(({ route }) => rulesOf(route, this.#host, this.#flavor));
    const scored = rules.map((rule) => ({
      rule,
      unmet: unmetBy(rule, this.#request, this.#flavor),
      shared: takesPath(rule.match, path) ? path.length + 1 : sharedLength(rule.match.path.value, path),
    }));
    const onHost = scored
      .sort((a, b) => b.shared - a.shared || a.unmet.length - b.unmet.length)
      .slice(0, MOST_MISSES)
      .map(({ rule, unmet }) => ({
        ...showRule(this.#translated, rule),
        why:
          unmet.length > 0
            ? `it needs ${unmet.join(', and ')}`
            : (faultOf(this.#translated, rule) ?? 'it is for another listener or server name'),
      }));
    const all = [...this.#unserved(), ...onHost];
    return all.length > 0 ? all : this.#onSimilarHosts();
  }

  #isOfKind({ protocol, origin }: RouteModel): boolean {
    return (protocol === 'stream') === isStream(this.#request) && origin.kind !== 'Namespace';
  }

  /** The objects that name the host, and are not served on it. */
  #unserved(): Trace['misses'] {
    const translated = this.#translated;
    const served = new Set(this.#routes.map(({ key }) => key));
    const kinds = ALL_KINDS.filter(
      (kind) => isRoute(`${kind}//`) && /^(TCP|TLS|UDP)/.test(kind) === isStream(this.#request),
    );
    const objects = kinds.flatMap((kind) =>
      [...translated.store.all(kind).entries()]
        .filter(([key]) => !served.has(key as ObjectKey))
        .map(([, object]) => object),
    );
    const misses = objects.flatMap((object) => {
      const host = writtenHosts(object).find((one) => coversHost(one, this.#host));
      const key = keyOf(object);
      if (host === undefined) return [];
      const finding = translated.finding(key);
      const fault = faultsOf(finding).find(({ effect }) => effect !== 'none');
      const why = fault
        ? describeFault(fault, key)
        : finding.verdict
          ? 'no listener of its Gateway has this host'
          : "it is not this fleet's";
      return host || (fault && !modelOf(translated, key))
        ? [{ object: key, matches: host || '*', why: `it is not served: ${why}` }]
        : [];
    });
    return misses.slice(0, MOST_MISSES);
  }

  #onSimilarHosts(): Trace['misses'] {
    const misses = new Map<string, Trace['misses'][number]>();
    for (const [, route] of this.#translated.translation.routes.flatMap((models) => [...models.entries()])) {
      const host = hostsOf(route).find(
        (one) => isWithin(TYPING_MISTAKES, one, this.#host) || one.endsWith(`.${this.#host}`),
      );
      if (host && this.#isOfKind(route))
        misses.set(host, { object: route.key, matches: host, why: `it needs the host ${host}` });
      if (misses.size === MOST_MISSES) break;
    }
    return [...misses.values()];
  }
}
