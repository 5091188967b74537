/** Values by name. Header names are in lower case. */
export type Fields = Map<string, string[]>;

/** What a router reads of a Kong route. A field that is left out has Kong's default. */
export interface Route {
  readonly id: string;
  readonly protocols: readonly string[];
  readonly hosts?: readonly string[];
  readonly paths?: readonly string[];
  readonly methods?: readonly string[];
  readonly headers?: Readonly<Record<string, readonly string[]>>;
  readonly snis?: readonly string[];
  readonly destinations?: readonly { readonly port?: number }[];
  readonly regex_priority?: number;
  readonly expression?: string;
  readonly priority?: number;
  readonly strip_path?: boolean;
  readonly path_handling?: 'v0' | 'v1';
}

/** What a router sees of a request. */
export interface RouteRequest {
  protocol: 'http' | 'https' | 'tcp' | 'tls' | 'udp';
  method: string;
  /** The Host header, in two parts. */
  host: string;
  hostPort?: number;
  serverPort: number;
  sni?: string;
  /** Normalised. */
  path: string;
  query: Fields;
  headers: Fields;
}

/** What matching learns about the path. */
export interface PathMatch {
  /** The part that `strip_path` removes. */
  prefix?: string;
  /** By number and by name. */
  captures: Map<string, string>;
}

export type Matcher = (request: RouteRequest, found: PathMatch) => boolean;

export interface Candidate<R extends Route> {
  route: R;
  matches: Matcher;
}

export type RouteMatch<R extends Route = Route> = PathMatch & { route: R };

export type Router<R extends Route> = (request: RouteRequest) => RouteMatch<R> | undefined;

export function firstMatch<R extends Route>(
  candidates: readonly Candidate<R>[],
  request: RouteRequest,
): RouteMatch<R> | undefined {
  const found: PathMatch = { captures: new Map() };
  for (const { route, matches } of candidates) {
    if (matches(request, found)) return { ...found, route };
    found.prefix = undefined;
    if (found.captures.size > 0) found.captures.clear();
  }
  return undefined;
}

/** The text that the regex matched, if any. Its groups go into `found`. */
export function capture(regex: RegExp, value: string, found: PathMatch): string | undefined {
  const result = regex.exec(value);
  if (!result) return undefined;
  for (const [key, text] of [...result.entries(), ...Object.entries(result.groups ?? {})]) {
    if (text !== undefined) found.captures.set(String(key), text);
  }
  return result[0];
}

/** Under the newer routers a field's underscores stand for dashes too. */
export function headerValues({ headers }: RouteRequest, field: string): string[] {
  return headers.get(field) ?? headers.get(field.replaceAll('_', '-')) ?? [];
}

/** For sorting, highest first. */
export function descending<T extends string | number | bigint>(a: T, b: T): number {
  return a < b ? 1 : a > b ? -1 : 0;
}
