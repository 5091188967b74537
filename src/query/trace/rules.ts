// The rules as their owners wrote them, whatever Kong routes were made of them.
import type { Translated } from '../../machines/compiler.ts';
import { partition } from '../../model/group.ts';
import { coversHost } from '../../model/hosts.ts';
import type { ObjectKey } from '../../model/keys.ts';
import type { Profile } from '../../model/plan.ts';
import { headerValues } from '../../model/router/match.ts';
import { compileRegex } from '../../model/router/regex.ts';
import { isIngressModel } from '../../model/routing-model.ts';
import type { Binding, HeaderChoice, MatchModel, RouteModel, RuleModel } from '../../model/routing-model.ts';
import type { TracedRule } from '../../model/trace.ts';
import { MAX_MATCHES } from '../../translate/annotations/matches.ts';
import * as kong from '../../translate/kong/index.ts';
import type { KongRoute } from './configuration.ts';
import { isStream, type Request } from './request.ts';

/** One match of a rule, on one host. */
export interface Rule {
  readonly route: RouteModel;
  readonly rule: RuleModel;
  readonly match: MatchModel;
  /** Empty for any. */
  readonly host: string;
  /** None for an Ingress. */
  readonly bindings: readonly Binding[];
  readonly methods: readonly string[];
  readonly headers: readonly HeaderChoice[];
  readonly rank: kong.Rank;
}

export function modelOf({ translation }: Translated, key: ObjectKey): RouteModel | undefined {
  return translation.routes.map((models) => models.get(key)).find(Boolean);
}

export function hostsOf(route: RouteModel): string[] {
  if (!isIngressModel(route)) return route.bindings.map(({ host = '' }) => host);
  return [...route.entries.map(({ host }) => host), ...route.criteria.hostAliases];
}

/** Those for this host. */
export function rulesOf(route: RouteModel, name: string, flavor: Profile['flavor']): Rule[] {
  const covers = (host: string): boolean => coversHost(host, name.toLowerCase());
  if (isIngressModel(route)) {
    return partition(kong.piecesOf(route).results, ({ rule, match }) => [rule.index, match.index]).flatMap(
      ([piece]) => {
        const { rule, match, scope } = piece;
        const { methods = [], headers } = scope;
        const hosts = kong.hostsOf(scope).filter(covers);
        return hosts.map((host) => ({
          route,
          rule,
          match,
          host,
          bindings: [],
          methods,
          headers,
          rank: kong.rankOfPiece(host, piece, flavor),
        }));
      },
    );
  }
  return route.rules.flatMap((rule) =>
    [...kong.bindingsByHost(route, rule)].flatMap(([host, bindings]) =>
      (covers(host) ? rule.matches : []).map((match) => {
        const methods = match.method ? [match.method] : [];
        const headers = match.headers.map(({ name: header, ...value }) => ({ name: header, values: [value] }));
        return { route, rule, match, host, bindings, methods, headers, rank: kong.rankOf(host, match) };
      }),
    ),
  );
}

export const tieBreakOf = ({ route, rule, match }: Rule): kong.TieBreak =>
  kong.tieBreakOf(route.origin, rule.index, match.index);

export function byPrecedence(a: Rule, b: Rule): number {
  return kong.compareRanks(a.rank, b.rank) || kong.compareTieBreaks(tieBreakOf(a), tieBreakOf(b));
}

function finds(pattern: string, text: string): boolean {
  try {
    return compileRegex(pattern, 'pcre').test(text);
  } catch {
    return false;
  }
}

export function takesPath({ path }: MatchModel, asked: string): boolean {
  if (path.type === 'regex')
    return asked.startsWith(kong.literalPrefix(path.value)) && finds(`^(?:${path.value})`, asked);
  // This spares thousands of rules the decoding.
  if (!path.value.includes('%') && !asked.startsWith(path.value)) return false;
  const spelt = kong.spelling(path);
  return path.type === 'exact' ? asked === spelt : (path.partial ? asked : `${asked}/`).startsWith(spelt);
}

function describePath({ type, value }: MatchModel['path']): string {
  return { prefix: value, exact: `${value} (exactly)`, regex: ` ~${value}` }[type];
}

function describeChoice({ name, values }: HeaderChoice, sign: string): string {
  return name + sign + values.map(({ value, regex }) => (regex ? `~${value}` : value)).join(' or ');
}

const queriesOf = ({ match }: Rule): HeaderChoice[] =>
  match.query.map(({ name, ...value }) => ({ name, values: [value] }));

/** What the request lacks, each to follow "it needs". */
export function unmetBy(rule: Rule, request: Request, flavor: Profile['flavor']): string[] {
  const { route, match, methods, headers, bindings } = rule;
  const listeners = [
    ...new Set(bindings.flatMap(({ scheme, ports }) => ports.map((port) => `${scheme} on port ${port}`))),
  ];
  const speaks = ({ scheme }: Binding): boolean => scheme.replace('_passthrough', '') === request.protocol;
  if (route.protocol === 'stream' || isStream(request)) {
    const isThere = bindings.some((one) => speaks(one) && one.ports.includes(request.serverPort));
    return isThere ? [] : [listeners.join(' or ') || 'HTTP'];
  }
  const lacks = ({ values }: HeaderChoice, sent: readonly string[] = []): boolean => {
    const cased = (text: string): string => (flavor === 'expressions' ? text : text.toLowerCase());
    return !values.some(({ value, regex }) =>
      sent.some((one) => (regex ? finds(cased(value), cased(one)) : cased(one) === cased(value))),
    );
  };
  // The traditional routers cannot tell listeners apart.
  const listens = (binding: Binding): boolean =>
    speaks(binding) &&
    !binding.otherPorts.includes(request.hostPort ?? request.serverPort) &&
    !binding.otherHosts.some((other) => coversHost(other, request.host.toLowerCase()));
  const hosts = listeners.length > 0 && bindings.some(speaks) ? ", and a host that is no other listener's" : '';
  return [
    ...(takesPath(match, request.path) ? [] : [`the path ${describePath(match.path).trim()}`]),
    ...(methods.length === 0 || methods.includes(request.method) ? [] : [`the method ${methods.join(' or ')}`]),
    ...headers.flatMap((one) =>
      lacks(one, headerValues(request, one.name.replaceAll('-', '_'))) ? `the header ${describeChoice(one, ': ')}` : [],
    ),
    ...queriesOf(rule).flatMap((one) =>
      lacks(one, request.query.get(one.name)) ? `the query ${describeChoice(one, '=')}` : [],
    ),
    ...(flavor !== 'expressions' || bindings.length === 0 || bindings.some(listens)
      ? []
      : [listeners.join(' or ') + hosts]),
  ];
}

/** Why this match is not in Kong's configuration as it is written. */
export function faultOf({ translation }: Translated, { route, rule, match }: Rule): string | undefined {
  const faults = translation.ruleFaults.get(route.key) ?? [];
  return faults.find((one) => one.rule === rule.index && one.match === match.index && !one.warning && !one.host)
    ?.message;
}

function widest(rule: Rule): Rule {
  return {
    ...rule,
    methods: [],
    headers: [],
    match: { ...rule.match, path: kong.literalAround(rule.match.path), query: [] },
  };
}

/** The rule that a Kong route stands for, on this request. One Kong route may stand for several that do the same. */
export function ruleBehind(
  translated: Translated,
  { owner, part = '' }: KongRoute,
  request: Request,
  flavor: Profile['flavor'],
): Rule | undefined {
  const model = modelOf(translated, owner);
  const rules = model
    ? rulesOf(model, request.sni && isStream(request) ? request.sni : request.host, flavor).sort(byPrecedence)
    : [];
  const isNamed = ({ rule, match }: Rule): boolean => `${part}.`.startsWith(`${rule.index}.${match.index}.`);
  // A match that is closed in place of a narrower one takes requests that its rule does not.
  const widened = rules.find((one) => isNamed(one) && faultOf(translated, one));
  const taker = rules.find((one) => unmetBy(one, request, flavor).length === 0 && !faultOf(translated, one));
  return (
    (widened && widest(widened)) ??
    taker ??
    rules.find(isNamed) ??
    rules.find(({ rule }) => rule.index === Number.parseInt(part))
  );
}

/** The requests that all these rules take, such as `POST shop.test/api with x-canary: 1`. */
export function describeRequests(rules: readonly [Rule, ...Rule[]]): string {
  const narrowest = (score: (rule: Rule) => number): Rule => rules.reduce((a, b) => (score(b) > score(a) ? b : a));
  const { host } = narrowest((one) => kong.hostRank(one.host));
  const { route, match, bindings } = narrowest(({ match: { path } }) =>
    path.type === 'exact'
      ? Infinity
      : path.type === 'regex'
        ? kong.literalPrefix(path.value).length + 0.5
        : path.value.length,
  );
  if (route.protocol === 'stream')
    return [
      ...new Set(
        bindings.flatMap(({ scheme, ports }) => ports.map((port) => `${scheme.slice(0, 3)}://${host || '*'}:${port}`)),
      ),
    ].join(', ');
  const named = rules.flatMap(({ methods }) => methods);
  const methods = new Set(
    named.filter((one) => rules.every(({ methods: own }) => own.length === 0 || own.includes(one))),
  );
  const conditions = new Set([
    ...rules.flatMap(({ headers }) => headers.map((one) => describeChoice(one, ': '))),
    ...rules.flatMap(queriesOf).map((one) => `?${describeChoice(one, '=')}`),
  ]);
  const place = `${[...methods].join(' or ')} ${host || '*'}${describePath(match.path)}`.trim();
  return conditions.size > 0 ? `${place} with ${[...conditions].join(', ')}` : place;
}

function fieldOf({ store }: Translated, { route, rule, match }: Rule): string | undefined {
  if (route.protocol === 'stream') return `spec.rules[${rule.index}]`;
  if (!isIngressModel(route)) return `spec.rules[${rule.index}].matches[${match.index % MAX_MATCHES}]`;
  const entry = route.entries[rule.index];
  if (entry?.role === 'default') return 'spec.defaultBackend';
  const bare = (path: string): string => path.replace(/^\/~/, '').replace(/\/+$/, '');
  const written = store.find('Ingress', route.origin.namespace, route.origin.name)?.rules ?? [];
  const [field] = written.flatMap(({ host, paths }, index) => {
    const place = paths.findIndex(
      ({ path, pathType }) =>
        bare(path) === bare(match.path.value) && (pathType === 'Exact') === (match.path.type === 'exact'),
    );
    return host === entry?.host && place >= 0 ? `spec.rules[${index}].http.paths[${place}]` : [];
  });
  return field;
}

export function showRule(translated: Translated, rule: Rule): TracedRule {
  return {
    object: rule.route.key,
    field: fieldOf(translated, rule),
    host: rule.host || undefined,
    matches: describeRequests([rule]),
  };
}
