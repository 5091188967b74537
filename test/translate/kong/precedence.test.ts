import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { MatchModel, RouteModel, RuleModel, ValueCondition } from '../../../src/model/routing-model.ts';
import { both, FLAVORS, http, https, match, redirect, route, rule } from './models.ts';
import type { Lowering } from './models.ts';
import { Rig } from './rig.ts';
import type { Call } from './rig.ts';

const SETS = Number(process.env['LOCKSTEP_ROUTE_SETS'] ?? (process.env['KONG_BIN'] ? 8 : 3));
const REQUESTS = 60;

type Request = Required<Call> & { readonly headers: Readonly<Record<string, string>> };

interface Candidate {
  readonly route: RouteModel;
  readonly rule: RuleModel;
  readonly match: MatchModel;
  readonly host: string;
  readonly scheme: string;
}

// A plain reading of Gateway API, which shares no code with the translation.

function fits({ host, match: { path, method, headers, query } }: Candidate, request: Request): boolean {
  const url = new URL(request.path, 'http://localhost');
  const name = request.host.replace(/:\d+$/, '');
  const holds = ({ value, regex }: ValueCondition, actual: string | null | undefined): boolean =>
    typeof actual === 'string' && (regex ? new RegExp(value).test(actual) : value === actual);
  const pathFits = {
    exact: () => url.pathname === path.value,
    prefix: () => path.value === '/' || `${url.pathname}/`.startsWith(`${path.value}/`),
    regex: () => new RegExp(`^(?:${path.value})`).test(url.pathname),
  }[path.type]();
  return (
    pathFits &&
    (host === '' || host === name || (host.startsWith('*.') && name.endsWith(host.slice(1)))) &&
    (!method || method === request.method) &&
    headers.every((header) => holds(header, request.headers[header.name])) &&
    query.every((parameter) => holds(parameter, url.searchParams.get(parameter.name)))
  );
}

const PRECEDENCE: readonly ((candidate: Candidate) => number)[] = [
  ({ host }) => (host.startsWith('*') ? 0 : host.length),
  ({ host }) => host.length,
  ({ match: { path } }) => Number(path.type === 'exact'),
  ({ match: { path } }) => Number(path.type === 'regex'),
  ({ match: { path } }) => path.value.length,
  ({ match: { method } }) => Number(Boolean(method)),
  ({ match: { headers } }) => headers.length,
  ({ match: { query } }) => query.length,
  (candidate) => -Date.parse(candidate.route.origin.createdAt),
  (candidate) => -Number(candidate.route.origin.name.slice(1)),
  (candidate) => -candidate.rule.index,
];

function answerOf(candidates: readonly Candidate[], request: Request): string {
  let best = candidates;
  for (const score of PRECEDENCE) {
    const top = Math.max(...best.map(score));
    best = best.filter((candidate) => score(candidate) === top);
  }
  const action = best[0]?.rule.action;
  if (action?.type === 'redirect') return `301 https://${request.host.replace(/:\d+$/, '')}${request.path}`;
  return action?.type === 'forward' ? (action.backends[0]?.origin.name ?? '') : '404';
}

/** One answer, but for the two ways in which the traditional routers are documented not to tell schemes apart. */
function allowedAnswers(standing: readonly Candidate[], request: Request, seesScheme: boolean): string[] {
  const fitting = standing.filter((candidate) => fits(candidate, request));
  const own = fitting.filter(({ scheme }) => scheme === request.scheme);
  const answer = answerOf(own, request);
  const foreign = fitting.filter((one) => !own.some((other) => other.match === one.match && other.host === one.host));
  if (seesScheme || foreign.length === 0) return [answer];
  if (request.scheme === 'https')
    return own.length > 0 ? [answer] : [answer, ...foreign.map((c) => answerOf([c], request))];
  return [answer, '426', ...own.filter((c) => c.rule.action.type === 'redirect').map((c) => answerOf([c], request))];
}

function standingOf(routes: readonly RouteModel[], lowering: Lowering): Candidate[] {
  const refusals = lowering.refusals();
  expect(
    refusals.filter((refusal) => refusal.match === undefined),
    'no rule is closed',
  ).toEqual([]);
  return routes.flatMap((each) =>
    each.rules.flatMap((ofRule) =>
      ofRule.matches
        .filter(
          ({ index }) => !refusals.some((r) => r.key === each.key && r.rule === ofRule.index && r.match === index),
        )
        .flatMap((ofMatch) =>
          each.bindings.map(({ host = '', scheme }) => ({ route: each, rule: ofRule, match: ofMatch, host, scheme })),
        ),
    ),
  );
}

const PATHS = ['/', '/', '/a', '/a', '/a/b', '/ab', '/a/b/c', '=/', '=/a', '=/a/', '=/a/b'];
const HOSTS = ['', 'a.test', 'a.test', 'x.b.test', '*.test'];
const NO_VALUES: Record<string, string>[] = [{}, {}, {}];

interface Mix {
  readonly hosts: readonly string[];
  readonly paths: readonly string[];
  readonly methods: readonly (string | undefined)[];
  readonly headers: readonly Record<string, string>[];
  readonly queries: readonly Record<string, string>[];
  readonly schemes: readonly ('both' | 'http' | 'https' | 'upgrade')[];
  /** The share of matches that a traditional flavor may refuse, so that it cannot pass by refusing. */
  readonly refusable: number;
}

const PLAIN: Mix = {
  hosts: HOSTS,
  paths: PATHS,
  methods: [undefined],
  headers: [{}],
  queries: [{}],
  schemes: ['both'],
  refusable: 0,
};
const METHODS = [undefined, undefined, undefined, 'GET', 'POST'];
const HEADERS = [...NO_VALUES, { x: '1' }, { x: '2' }, { y: '1' }, { x: '1', y: '1' }];

const MIXES: Record<string, Mix> = {
  'hosts and paths': PLAIN,
  'with methods': { ...PLAIN, methods: METHODS },
  'with headers': { ...PLAIN, headers: HEADERS },
  'with methods and headers': { ...PLAIN, methods: METHODS, headers: HEADERS, refusable: 0.35 },
  'with schemes': { ...PLAIN, schemes: ['both', 'both', 'https', 'https', 'http', 'upgrade'], refusable: 0.35 },
  'with everything': {
    hosts: [...HOSTS, '*.b.test'],
    paths: [...PATHS, '~/a/[bx]', '~/a.*c$', '~/ab|/x'],
    methods: METHODS,
    headers: [...HEADERS, { x: '~^[12]$' }],
    queries: [...NO_VALUES, ...NO_VALUES, ...NO_VALUES, { q: '1' }],
    schemes: ['both', 'both', 'both', 'both', 'both', 'https', 'http', 'upgrade'],
    refusable: 0.5,
  },
};

function routeSets(mix: Mix): fc.Arbitrary<RouteModel[]> {
  const matches = fc
    .tuple(
      fc.constantFrom(...mix.paths),
      fc.constantFrom(...mix.methods),
      fc.constantFrom(...mix.headers),
      fc.constantFrom(...mix.queries),
    )
    .map(([path, method, headers, query]) => match(path, { method, headers, query }));
  const spec = fc.record({
    hosts: fc.uniqueArray(fc.constantFrom(...mix.hosts), { minLength: 1, maxLength: 2 }),
    schemes: fc.constantFrom(...mix.schemes),
    age: fc.nat(3),
    rules: fc.array(fc.array(matches, { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 2 }),
  });
  return fc.array(spec, { minLength: 2, maxLength: 6 }).map((specs) =>
    specs.map(({ hosts, schemes, age, rules }, n) => {
      const bindings = hosts.flatMap((host) =>
        schemes === 'both' ? both(host) : schemes === 'https' ? https(host) : http(host),
      );
      const upgrade = [
        rule(rules[0]?.[0]?.path.value === '/a' ? '/a' : '/', redirect({ scheme: 'https', status: 301 })),
      ];
      return route(
        `r${n}`,
        bindings,
        schemes === 'upgrade' ? upgrade : rules.map((list, i) => rule(list, `b${n}-${i}`)),
        { age },
      );
    }),
  );
}

const requests: fc.Arbitrary<Request> = fc.record({
  scheme: fc.constantFrom('http', 'https'),
  host: fc.constantFrom('a.test', 'a.test', 'a.test:1234', 'x.b.test', 'y.b.test', 'c.test', 'other.example'),
  path: fc
    .tuple(
      fc.constantFrom('/', '/a', '/a/', '/ab', '/a/b', '/a/bc', '/a/b/', '/a/b/c', '/a/x', '/x'),
      fc.constantFrom('', '?q=1'),
    )
    .map((parts) => parts.join('')),
  method: fc.constantFrom('GET', 'POST', 'PUT'),
  headers: fc.constantFrom<Record<string, string>>(
    {},
    { x: '1' },
    { x: '2' },
    { y: '1' },
    { x: '1', y: '1' },
    { x: '2', y: '1' },
  ),
});

describe.each(FLAVORS)('under %s, the backend that Gateway API picks answers', (flavor) => {
  const rig = new Rig(flavor);

  test.for(Object.entries(MIXES))('%s', { timeout: 60_000 + SETS * 2_000 }, async ([, mix], { annotate }) => {
    const counts = { requests: 0, matches: 0, refused: 0 };
    for (const [seed, routes] of fc.sample(routeSets(mix), { seed: 4, numRuns: SETS, unbiased: true }).entries()) {
      const lowering = await rig.serve(routes);
      const standing = standingOf(routes, lowering);
      const matches = routes.flatMap(({ rules }) => rules.flatMap((each) => each.matches)).length;
      counts.matches += matches;
      counts.refused += matches - new Set(standing.map((candidate) => candidate.match)).size;
      for (const request of fc.sample(requests, { seed, numRuns: REQUESTS, unbiased: true })) {
        const allowed = allowedAnswers(standing, request, flavor === 'expressions');
        const outcome = await rig.outcome(request);
        const detail = allowed.includes(outcome)
          ? ''
          : JSON.stringify({ seed, request, routes, kong: lowering.bodies('routes') });
        expect(allowed, detail).toContain(outcome);
        counts.requests++;
      }
    }
    await annotate(JSON.stringify(counts));
    expect(counts.refused / counts.matches).toBeLessThanOrEqual(flavor === 'expressions' ? 0 : mix.refusable);
  });
});
