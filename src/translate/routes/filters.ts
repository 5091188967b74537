import type { HeaderModifier, NameValue, PathModifier, RouteFilter } from '../../model/objects/index.ts';
import { hostnameProblem } from '../hostnames.ts';
import type { CorsModel, ForwardAction, HeaderChanges, PathChange, RedirectAction } from '../../model/routing-model.ts';
import type { Route } from './attachment.ts';
import { InvalidRule, oneLine, oneOf, token } from './invalid.ts';

export type Rule = Route['rules'][number];

/** What a rule's filters and timeouts ask for, apart from plugins and mirrors. */
export interface RuleFilters {
  readonly headers: HeaderChanges;
  /** One for each backendRef, when any has a filter. */
  readonly backendHeaders?: readonly HeaderChanges[];
  readonly cors?: CorsModel;
  readonly redirect?: RedirectAction;
  readonly forward: Pick<ForwardAction, 'rewrite' | 'timeoutMs'>;
}

const HEADER_FILTERS = ['RequestHeaderModifier', 'ResponseHeaderModifier'];
const FILTERS: Partial<Record<Route['kind'], readonly string[]>> = {
  GRPCRoute: [...HEADER_FILTERS, 'ExtensionRef'],
  HTTPRoute: ['RequestRedirect', 'URLRewrite', 'CORS', 'RequestMirror', ...HEADER_FILTERS, 'ExtensionRef'],
};
const REPEATABLE = ['ExtensionRef', 'RequestMirror'];
const ORIGIN = /^(\*|https?:\/\/(\*|(\*\.)?[a-z\d-]+(\.[a-z\d-]+)*)(:\d{1,5})?)$/;
const UNIT_MS: Readonly<Record<string, number>> = { h: 3_600_000, m: 60_000, s: 1000, ms: 1 };

function readHeaders(field: string, modifier: HeaderModifier): HeaderModifier {
  for (const name of modifier.remove) token(field, name);
  for (const { name, value } of [...modifier.set, ...modifier.add]) oneLine(`${field}.${token(field, name)}`, value);
  return modifier;
}

/** A request has one host, so adding one replaces it. */
function withOneHost({ set, add, remove }: HeaderModifier): HeaderModifier {
  const isHost = ({ name }: NameValue): boolean => name.toLowerCase() === 'host';
  return { set: [...set, ...add.filter(isHost)], add: add.filter((header) => !isHost(header)), remove };
}

function readHost(field: string, host: string | undefined): { host?: string } {
  if (host === undefined) return {};
  const problem = host.startsWith('*') ? 'cannot be a wildcard' : hostnameProblem(host);
  if (problem) throw new InvalidRule(`${field}.hostname`, problem);
  return { host };
}

function readPathChange(parent: string, rule: Rule, modifier: PathModifier | undefined): { path?: PathChange } {
  if (!modifier) return {};
  const field = `${parent}.path`;
  const full = oneOf(`${field}.type`, modifier.type, ['ReplaceFullPath', 'ReplacePrefixMatch']) === 'ReplaceFullPath';
  const value = full ? modifier.replaceFullPath : modifier.replacePrefixMatch;
  if (value === undefined) throw new InvalidRule(field, `has no value for ${modifier.type}`);
  if (!full && !rule.matches.every((match) => 'path' in match && match.path.type === 'PathPrefix')) {
    throw new InvalidRule(field, 'ReplacePrefixMatch needs a match of the type PathPrefix');
  }
  if (value !== '' && !value.startsWith('/')) throw new InvalidRule(field, 'must start with "/"');
  return { path: { type: full ? 'full' : 'prefix', value: oneLine(field, value) || '/' } };
}

function readRedirect(
  field: string,
  redirect: NonNullable<RouteFilter['requestRedirect']>,
  rule: Rule,
): RedirectAction {
  const { statusCode, scheme, hostname, port, path } = redirect;
  if (port !== undefined && (port < 1 || port > 65_535)) throw new InvalidRule(`${field}.port`, 'is not a port');
  return {
    type: 'redirect',
    status: oneOf(`${field}.statusCode`, statusCode, [301, 302, 303, 307, 308]),
    ...(scheme !== undefined && { scheme: oneOf(`${field}.scheme`, scheme, ['http', 'https'] as const) }),
    ...readHost(field, hostname),
    ...(port !== undefined && { port }),
    ...readPathChange(field, rule, path),
  };
}

/** As a browser would send it: in lower case, and without the scheme's default port. */
function readOrigin(field: string, written: string): string {
  const origin = written.toLowerCase();
  if (!ORIGIN.test(origin))
    throw new InvalidRule(field, `${JSON.stringify(written)} is not an origin such as https://*.a.com`);
  return origin.replace(/^(http:.*):80$|^(https:.*):443$/, '$1$2');
}

function readCors(field: string, cors: NonNullable<RouteFilter['cors']>): CorsModel {
  const tokens = (name: 'allowMethods' | 'allowHeaders' | 'exposeHeaders'): string[] =>
    cors[name].map((item) => token(`${field}.${name}`, item));
  if (cors.maxAge < 1) throw new InvalidRule(`${field}.maxAge`, 'must be at least 1');
  return {
    origins: cors.allowOrigins.map((origin) => readOrigin(`${field}.allowOrigins`, origin)),
    methods: tokens('allowMethods'),
    headers: tokens('allowHeaders'),
    exposed: tokens('exposeHeaders'),
    credentials: cors.allowCredentials,
    maxAge: cors.maxAge,
  };
}

/** A duration of GEP-2257, in milliseconds. */
export function readDuration(field: string, text: string | undefined): number | undefined {
  if (text === undefined) return undefined;
  if (!/^(\d{1,5}(h|ms|m|s)){1,4}$/.test(text))
    throw new InvalidRule(field, `"${text}" is not a duration such as 1m30s`);
  const parts = [...text.matchAll(/(\d+)(\D+)/g)];
  return parts.reduce((sum, [, count, unit = '']) => sum + Number(count) * (UNIT_MS[unit] ?? 0), 0);
}

function readTimeout({ timeouts }: Rule): { timeoutMs?: number } {
  const request = readDuration('timeouts.request', timeouts?.request);
  const backend = readDuration('timeouts.backendRequest', timeouts?.backendRequest);
  if (request && backend && backend > request) {
    throw new InvalidRule('timeouts.backendRequest', 'cannot be longer than timeouts.request');
  }
  return request === undefined && backend === undefined ? {} : { timeoutMs: backend || request || 0 };
}

/** Checks a list of filters, and returns how to read the settings of one type. */
function filterReader(field: string, filters: readonly RouteFilter[], allowed: readonly string[] | undefined) {
  if (!allowed && filters.length > 0) throw new InvalidRule(field, 'do not exist for this kind of route');
  const types = filters.map(({ type }, index) => oneOf(`${field}[${index}].type`, type, allowed ?? []));
  const repeated = types.find((type, index) => !REPEATABLE.includes(type) && types.indexOf(type) < index);
  if (repeated) throw new InvalidRule(field, `${repeated} cannot be repeated`, 'IncompatibleFilters');

  return <F extends Exclude<keyof RouteFilter, 'type'>, T>(
    type: string,
    name: F,
    parse: (at: string, settings: NonNullable<RouteFilter[F]>) => T,
  ): T | undefined => {
    const index = types.indexOf(type);
    if (index < 0) return undefined;
    const settings = filters[index]?.[name];
    if (!settings) throw new InvalidRule(`${field}[${index}].${name}`, `is required for ${type}`);
    return parse(`${field}[${index}].${name}`, settings);
  };
}

function readHeaderChanges(read: ReturnType<typeof filterReader>): HeaderChanges {
  const requestHeaders = read('RequestHeaderModifier', 'requestHeaderModifier', readHeaders);
  const responseHeaders = read('ResponseHeaderModifier', 'responseHeaderModifier', readHeaders);
  return {
    ...(requestHeaders && { requestHeaders: withOneHost(requestHeaders) }),
    ...(responseHeaders && { responseHeaders }),
  };
}

/** Throws `InvalidRule`. */
export function readFilters(kind: Route['kind'], rule: Rule): RuleFilters {
  const read = filterReader('filters', rule.filters, FILTERS[kind]);
  const has = (type: string): boolean => rule.filters.some((filter) => filter.type === type);
  if (has('RequestRedirect') && (has('URLRewrite') || rule.backendRefs.length > 0)) {
    throw new InvalidRule('filters', 'RequestRedirect cannot go with URLRewrite or backendRefs', 'IncompatibleFilters');
  }
  const backendHeaders = rule.backendRefs.map(({ filters }, index) =>
    readHeaderChanges(filterReader(`backendRefs[${index}].filters`, filters, FILTERS[kind] && HEADER_FILTERS)),
  );
  const headers = readHeaderChanges(read);
  const redirect = read('RequestRedirect', 'requestRedirect', (field, settings) => readRedirect(field, settings, rule));
  const rewrite = read('URLRewrite', 'urlRewrite', (field, { hostname, path }) => ({
    ...readHost(field, hostname),
    ...readPathChange(field, rule, path),
  }));
  const cors = read('CORS', 'cors', readCors);
  return {
    headers,
    ...(rule.backendRefs.some(({ filters }) => filters.length > 0) && { backendHeaders }),
    ...(cors && { cors }),
    ...(redirect && { redirect }),
    forward: { ...(rewrite && { rewrite }), ...readTimeout(rule) },
  };
}
