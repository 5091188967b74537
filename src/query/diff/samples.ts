// One request for each class of requests that two configurations cannot tell apart. Classes go by host, then by path, and
// then by the other conditions of each pair of routes that could win before and after.
import type { Entry, Routing } from '../../fallback/routing.ts';
import { countWhile } from '../../model/binary-search.ts';
import { groupBy } from '../../model/group.ts';
import { coversHost, patternsOf } from '../../model/hosts.ts';
import { sortedUnique } from '../../model/order.ts';
import { MARKER_HOST } from '../../model/plan.ts';
import type { Route } from '../../model/router/match.ts';
import { escapePath } from '../../model/router/paths.ts';
import type { AskedRequest } from '../../model/trace.ts';
import { DEFAULT_PORTS } from '../trace/request.ts';
import { ConditionReader, unquote } from './conditions.ts';
import { CannotJudge, wordsFor } from './words.ts';

export interface Sample {
  readonly request: AskedRequest;
  /** For each side, the ids of the routes that may match. */
  readonly candidates: readonly (readonly string[])[];
}

export interface Scope {
  readonly sides: readonly Routing[];
  /** The ids of the routes that differ in any way. */
  readonly changed: ReadonlySet<string>;
  /** The listeners' ports, by scheme. */
  readonly ports: Partial<Record<string, readonly number[]>>;
  /** Told of a class that cannot be sampled. */
  readonly onUnjudged: (requests: string, why: string) => void;
}

/** The values of a request's method, headers and query, by field. */
type Values = ReadonlyMap<string, string>;

const MOST_PER_PATH = 250_000;
const METHODS = ['GET', 'POST', 'PUT', 'DELETE', 'PATCH', 'HEAD', 'OPTIONS', 'PURGE'];
const DOT_SEGMENT = /\/\.{0,2}$/;

const routeOf = ({ route }: Entry): Route => route as unknown as Route;

/** A name that the pattern takes, and no narrower one of those `known`. */
export function nameFor(pattern: string, known: ReadonlySet<string>): string {
  const name = pattern.replace(/^\*?$/, '*.example').replace(/\*$/, 'example');
  if (!name.startsWith('*')) return name;
  let label = 'any';
  while (known.has(name.replace('*', label))) label += '-other';
  return name.replace('*', label);
}

function checkCount(combinations: number): void {
  if (combinations > MOST_PER_PATH)
    throw new CannotJudge('their methods, headers and queries make too many combinations');
}

function firstAtOrAfter(sorted: readonly string[], text: string): string | undefined {
  return sorted[countWhile(sorted, (one) => one < text)];
}

export class Sampler {
  readonly #scope: Scope;
  readonly #reader = new ConditionReader();
  readonly #words = new Map<string, string[]>();

  constructor(scope: Scope) {
    this.#scope = scope;
  }

  *samples(): Generator<Sample> {
    const { sides, changed } = this.#scope;
    const entriesOn = (pattern: string): Entry[] => sides.flatMap((side) => side.entriesOn(pattern).all);
    const patterns = new Set(sides.flatMap(({ hosts }) => hosts));
    const touched = new Set([...patterns].filter((one) => entriesOn(one).some(({ route }) => changed.has(route.id))));
    for (const host of this.#hosts(patterns, entriesOn)) {
      const covering = patternsOf(host);
      if (covering.some((pattern) => touched.has(pattern))) yield* this.#onHost(host, covering.flatMap(entriesOn));
    }
  }

  #hosts(patterns: ReadonlySet<string>, entriesOn: (pattern: string) => Entry[]): string[] {
    // A wildcard route may leave out some hosts, and Kong files `name.*` under any host.
    const wide = [...patterns].filter((one) => one === '' || one.startsWith('*'));
    const named = wide
      .flatMap(entriesOn)
      .flatMap((entry) => this.#tried(entry.host, () => this.#reader.of(routeOf(entry)).hosts));
    const known = new Set([...patterns, ...named].filter((one) => !one.includes(MARKER_HOST)));
    const ends = [...known].filter((one) => one.startsWith('*.'));
    const both = [...known]
      .filter((one) => one.endsWith('.*'))
      .flatMap((start) => ends.map((end) => start.slice(0, -1) + end.slice(2)));
    return sortedUnique([...known, ...both].map((pattern) => nameFor(pattern, known)));
  }

  *#onHost(host: string, entries: readonly Entry[]): Generator<Sample> {
    const { sides, changed } = this.#scope;
    const paths = sortedUnique(entries.map(({ path }) => path));
    const prefixes = new Set(entries.flatMap(({ path, exact }) => (exact ? [] : path)));
    for (const start of paths) {
      const reaching = sides.map((side) => side.entriesFor({ host, path: start, exact: true }));
      if (!reaching.flat().some(({ route }) => changed.has(route.id))) continue;
      yield* this.#tried(host + start, () =>
        this.#pathsUnder(start, reaching.flat(), paths, prefixes).flatMap((path) => {
          const matching = reaching.map((all) =>
            all.filter((one) => (!one.exact || one.path === path) && (this.#patternOf(one)?.test(path) ?? true)),
          );
          if (!matching.flat().some(({ route }) => changed.has(route.id))) return [];
          const routes = matching.map((all) => [...new Set(all.map(routeOf))]);
          const candidates = routes.map((all) => all.map(({ id }) => id));
          const requests = path.startsWith(':')
            ? this.#connections(path, routes.flat())
            : this.#requests(host, path, routes);
          return requests.map((request) => ({ request, candidates }));
        }),
      );
    }
  }

  #tried<T>(requests: string, find: () => readonly T[]): readonly T[] {
    try {
      return find();
    } catch (error) {
      if (!(error instanceof CannotJudge)) throw error;
      this.#scope.onUnjudged(requests, error.message);
      return [];
    }
  }

  #patternOf({ conditions, route }: Entry): RegExp | undefined {
    const source = conditions.find((one) => one.startsWith('~'))?.slice(1);
    return source === undefined
      ? undefined
      : this.#reader.pattern(`^(?:${route['expression'] ? unquote(source) : source})`);
  }

  /** `start` itself, and the paths below it that no longer literal path takes. */
  #pathsUnder(
    start: string,
    entries: readonly Entry[],
    paths: readonly string[],
    prefixes: ReadonlySet<string>,
  ): string[] {
    if (start.startsWith(':') || !prefixes.has(start)) return [start];
    const patterns = [...new Set(entries.flatMap((entry) => this.#patternOf(entry) ?? []))];
    const leadsToLiteral = (text: string): boolean => firstAtOrAfter(paths, text)?.startsWith(text) ?? false;
    if (patterns.length === 0 && !leadsToLiteral(`${start}x`)) return [`${start}x`, start];
    const below = wordsFor({
      patterns,
      start,
      contextOf(text) {
        // Kong takes out the query, and empty and dot segments, before it routes.
        if (text !== start && (prefixes.has(text) || /\/\.{0,2}\/$|[?#]$/.test(text))) return undefined;
        return leadsToLiteral(text) ? text : (DOT_SEGMENT.exec(text)?.[0].slice(1).concat('.') ?? '');
      },
      isWanted: (text) => firstAtOrAfter(paths, text) !== text && !/\/\.\.?$|%(?![\dA-F]{2})|%00/.test(text),
    });
    return [...below, start];
  }

  #serverNames(routes: readonly Route[]): string[] {
    const known = new Set(routes.flatMap((route) => this.#reader.of(route).serverNames));
    return known.size > 0 ? sortedUnique([...known, ''].map((pattern) => nameFor(pattern, known))) : [];
  }

  #connections(place: string, routes: readonly Route[]): AskedRequest[] {
    const schemes = sortedUnique(routes.flatMap(({ protocols }) => protocols.map((one) => one.slice(0, 3))));
    const names = this.#serverNames(routes);
    return schemes.flatMap((scheme) =>
      (scheme === 'tls' && names.length > 0 ? names : ['any.example']).map((name) => ({
        url: `${scheme}://${name}${place.slice(0, -1)}`,
      })),
    );
  }

  #requests(host: string, path: string, sides: readonly (readonly Route[])[]): AskedRequest[] {
    const names = this.#serverNames(sides.flat()).filter((name) => !coversHost(name, host));
    return this.#valuesFor(sides).flatMap((values) => {
      const of = (kind: string): [string, string][] =>
        [...values].flatMap(([field, value]) => (field.startsWith(kind) ? [[field.slice(kind.length), value]] : []));
      const query = of('query ')
        .map((pair) => pair.map(encodeURIComponent).join('='))
        .join('&');
      const headers = of('header ').map((pair) => pair.join(': '));
      return (this.#scope.ports['https'] ? ['https', 'http'] : ['http', 'https']).flatMap((scheme) =>
        [...new Set([...(this.#scope.ports[scheme] ?? []), DEFAULT_PORTS[scheme]])].flatMap((port) => {
          const authority = (name: string): string => (port === DEFAULT_PORTS[scheme] ? name : `${name}:${port}`);
          return [host, ...(scheme === 'https' ? names : [])].map((name) => ({
            url: `${scheme}://${authority(name)}${escapePath(path)}${query && `?${query}`}`,
            method: values.get('method'),
            headers: name === host ? headers : [`host: ${authority(host)}`, ...headers],
          }));
        }),
      );
    });
  }

  /** A request that two routes both match needs nothing beyond what they ask, and with less it only loses rivals. */
  #valuesFor(sides: readonly (readonly Route[])[]): Values[] {
    const asked = sides.flat().flatMap((route) => [...this.#reader.of(route).values]);
    const patterns = new Map(
      [...groupBy(asked, ([field]) => field)].map(([field, all]) => [
        field,
        [...new Set(all.flatMap(([, some]) => some))],
      ]),
    );
    const keyOf = (values: Values): string => sortedUnique([...values].map((pair) => JSON.stringify(pair))).join();
    function distinct(all: readonly Values[]): Values[] {
      checkCount(all.length);
      return [...new Map(all.map((values) => [keyOf(values), values])).values()];
    }
    const meeting = (route: Route): Values[] =>
      [...this.#reader.of(route).values].reduce<Values[]>(
        (sofar, [field, own]) => {
          const words = this.#wordsFor(patterns.get(field) ?? []).filter((word) =>
            own.some((pattern) => pattern.test(word)),
          );
          return distinct(sofar.flatMap((values) => words.map((word) => new Map(values).set(field, word))));
        },
        [new Map()],
      );
    const [before = [], after = []] = sides.map((routes) => distinct([new Map(), ...routes.flatMap(meeting)]));
    checkCount(before.length * after.length);
    const method = METHODS.find((one) => !patterns.get('method')?.some((pattern) => pattern.test(one))) ?? 'OTHER';
    return distinct(
      before.flatMap((one) =>
        after
          .filter((other) => [...other].every(([field, value]) => (one.get(field) ?? value) === value))
          .map((other) => new Map([['method', method], ...one, ...other])),
      ),
    );
  }

  #wordsFor(patterns: readonly RegExp[]): string[] {
    const key = patterns.join();
    const isWanted = (text: string): boolean => text !== '' && text === text.trim();
    const words =
      this.#words.get(key) ?? wordsFor({ patterns, start: '', contextOf: (text) => String(isWanted(text)), isWanted });
    this.#words.set(key, words);
    return words;
  }
}
