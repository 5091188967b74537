import { alternativesOf } from './expression.ts';
import { memoised } from './memoised.ts';
import type { EntityBody } from './plan.ts';

/** One of the alternatives that a Kong route matches. */
export interface Match {
  /** A name, `*.suffix`, or empty for any. */
  readonly host: string;
  /** Every path that it matches starts with this. A stream's port stands here as `:port/`, which no path does. */
  readonly path: string;
  readonly exact: boolean;
  /** Whatever else must hold. Equal texts are the same condition, and nothing more is read into them. */
  readonly conditions: readonly string[];
  /** The higher rank wins, and then the higher `routerIdOf`. */
  readonly rank: number;
  /** Counted from 1, where Kong splits the route by its paths. */
  readonly part?: number;
}

/** All requests to a host whose path starts with this. */
export type Prefix = Pick<Match, 'host' | 'path'>;

type Unranked = Omit<Match, 'rank'>;

/** The fields of a route that decide which requests it takes. */
export const MATCH_FIELDS = [
  'protocols',
  'hosts',
  'paths',
  'methods',
  'headers',
  'snis',
  'sources',
  'destinations',
  'regex_priority',
  'expression',
  'priority',
] as const;

interface RouteBody {
  readonly protocols?: readonly string[];
  readonly hosts?: readonly string[];
  readonly paths?: readonly string[];
  readonly methods?: readonly string[];
  readonly headers?: Readonly<Record<string, readonly string[]>>;
  readonly snis?: readonly string[];
  readonly sources?: readonly object[];
  readonly destinations?: readonly { readonly ip?: string; readonly port?: number }[];
  readonly regex_priority?: number;
  readonly expression?: string;
  readonly priority?: number;
}

const ABOVE_CLASSIC = 2 ** 34;
const HOST = /^http\.host (?:== "([^"\\*]+)"|=\^ "(\.[^"\\]+)")$/;
const PATH = /^http\.path (==|\^=) "(\/[^"\\]*)"$/;
const PLACE = /^(http\.(host|path)|net\.(protocol|dst\.port)) /;
const PATH_PATTERN = /^http\.path ~ "\^(.*)"$/s;
const PORT = /^net\.dst\.port == (\d+)$/;
/** The characters that a pattern starts with, less the last if a quantifier follows. */
const LITERAL_START = /^\/[\w/-]*(?![?*{])/;

/** Reads a route as Kong 3.9 does under `expressions` and `traditional_compatible`. */
export const matchesOf = memoised((body: EntityBody): readonly Match[] => {
  const route = body as RouteBody;
  const protocols = (route.protocols ?? ['http', 'https']).toSorted();
  const path = protocols.some((protocol) => /^(?:http|grpc)/.test(protocol)) ? '/' : ':';
  const any = { host: '', path, exact: false, conditions: [protocols.join()] };
  return route.expression === undefined ? classicMatches(route, any) : expressionMatches(route, any);
});

function expressionMatches({ expression = '', priority = 0 }: RouteBody, any: Unranked): Match[] {
  return alternativesOf(expression, PLACE).map((conditions) => {
    let match = any;
    for (const condition of conditions) {
      const [host, path, pattern, port] = [HOST, PATH, PATH_PATTERN, PORT].map((form) => form.exec(condition));
      const anyPath = match.path === any.path && !match.exact;
      if (host && !match.host) match = { ...match, host: host[1] ?? `*${host[2]}` };
      else if (path && anyPath) match = { ...match, path: path[2] ?? '', exact: path[1] === '==' };
      else if (pattern && anyPath) match = withPattern(match, pattern[1] ?? '');
      else if (port && match.path === ':') match = { ...match, path: `:${port[1]}/` };
      else match = provided(match, condition);
    }
    return { ...match, rank: ABOVE_CLASSIC + priority };
  });
}

function classicMatches(route: RouteBody, any: Unranked): Match[] {
  const { hosts, paths, methods, headers = {}, snis, sources, destinations } = route;
  const criteria = Object.entries({ methods, snis, sources, ...prefixed(headers) }).filter(([, values]) => values);
  const base = provided(any, ...criteria.map((criterion) => JSON.stringify(criterion)).sort());
  const atPorts = destinations?.map(({ ip, port }) => provided({ ...base, path: port ? `:${port}/` : ':' }, ip));
  const parts = [...new Set(paths?.map(partKeyOf))];
  return (hosts ?? ['']).flatMap((host) =>
    (paths ?? ['']).flatMap((path) =>
      (atPorts ?? [base]).map((match) => ({
        ...withPath(withHost(match, host), path),
        rank: classicRank(route, path),
        ...(parts.length > 1 && { part: parts.indexOf(partKeyOf(path)) + 1 }),
      })),
    ),
  );
}

/** Kong makes one part of the patterns, and one of each length of prefix. */
function partKeyOf(path: string): number {
  return path.startsWith('~') ? 0 : bytesIn(path);
}

function bytesIn(path: string): number {
  return new TextEncoder().encode(path).length;
}

function prefixed(headers: NonNullable<RouteBody['headers']>): typeof headers {
  return Object.fromEntries(Object.entries(headers).map(([name, values]) => [`header ${name}`, values]));
}

/** Kong shifts the counts within 32 bits, where they overlap the regex priority. */
function classicRank({ hosts, paths, methods, headers, snis, regex_priority = 0 }: RouteBody, path: string): number {
  const regex = path.startsWith('~');
  const criteria = [hosts, paths, methods, headers, snis].filter(Boolean).length;
  const counts = (criteria << 29) | (Object.keys(headers ?? {}).length << 20);
  const plainHosts = hosts?.every((host) => !host.includes('*')) ?? false;
  const low = (counts | (regex ? regex_priority << 19 : bytesIn(path))) >>> 0;
  return Number(plainHosts) * 2 ** 33 + Number(regex) * 2 ** 32 + low;
}

function withHost(match: Unranked, written: string): Unranked {
  const [name = ''] = written.split(':');
  const host = name.endsWith('*') ? '' : name;
  return provided({ ...match, host }, host === written ? undefined : written);
}

function withPath(match: Unranked, path: string): Unranked {
  return path.startsWith('~') ? withPattern(match, path.slice(1)) : { ...match, path: path || match.path };
}

/** The pattern is anchored at its start. */
function withPattern(match: Unranked, pattern: string): Unranked {
  const path = (!pattern.includes('|') && LITERAL_START.exec(pattern)?.[0]) || '/';
  if (pattern === path) return { ...match, path };
  return pattern === `${path}$` ? { ...match, path, exact: true } : provided({ ...match, path }, `~${pattern}`);
}

function provided(match: Unranked, ...conditions: (string | undefined)[]): Unranked {
  return { ...match, conditions: [...match.conditions, ...conditions.filter((one) => one !== undefined)] };
}
