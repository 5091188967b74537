import { describe, expect, it } from 'vitest';
import { nextStep } from '../../../src/fallback/staging/index.ts';
import { isSafeStep } from '../../../src/fallback/step-check.ts';
import type { Plan, Profile } from '../../../src/model/plan.ts';
import type { RawObject } from '../../../src/model/ports/cluster.ts';
import { withChanges } from '../../../src/model/table.ts';
import { makeCertificate } from '../../support/certificates.ts';
import { entitiesOf } from '../../support/compile.ts';
import {
  authority,
  clusterPlugin,
  consumer,
  consumerWithKey,
  ingress,
  plugin,
  route,
  rule,
  service,
  times,
} from '../../support/manifests.ts';
import { planOf, sketch, stepsBetween } from './support.ts';

const between = (before: RawObject[], after: RawObject[], flavor?: Profile['flavor']): string[] =>
  stepsBetween(planOf(before, flavor), planOf(after, flavor)).map(sketch);

const open = route('site', { path: '/' });
const admin = (name: string) => route(name, { path: '/admin', plugins: 'auth' });

/** Kong adds routes before it removes any, so the second push can do both. */
const HANDED_OVER = ['(/admin+key-auth) />web /admin>web+key-auth | web', '/>web /admin>web+key-auth | web'];

it('withholds a route that is loaded already, for as long as one that is leaving takes its requests', () => {
  const [heir, leaving] = [route('heir', { path: '/b' }), route('leaving', { path: '/b/x' })];
  const { plan, withheld } = nextStep(
    planOf([heir, leaving, route('apart')]),
    planOf([heir, admin('new'), route('apart')]),
  );
  expect(sketch(plan)).toContain('/b/x>web');
  expect(withheld).toContain('HTTPRoute/default/heir');
  expect(withheld).not.toContain('HTTPRoute/default/apart');
});

it('withholds a hidden route while one that is leaving may take its requests', () => {
  const after = [admin('first'), admin('hidden')];
  const { withheld } = nextStep(
    planOf([route('leaving', { path: '/admin' })], 'traditional_compatible'),
    planOf(after, 'traditional_compatible'),
  );
  expect(withheld).toContain('HTTPRoute/default/hidden');
});

it('removes old routes path by path when each has a path that outranks one of the other', () => {
  const paths = (...all: string[]) => all.map((path) => rule({ path }));
  const outer = route('outer', { plugins: 'auth', rules: paths('/a/deep', '/') });
  const [before, after] = [
    [outer, route('inner', { plugins: 'fence', path: '/a' })],
    [route('outer', { plugins: 'auth', path: '/' })],
  ];
  expect(between(before, after, 'traditional_compatible').join('\n')).not.toContain('nowhere');
});

describe('from old routes that tie, as a plan that turned on its way leaves them', () => {
  const tied = (...routes: RawObject[]): Plan => {
    const [first, ...others] = routes.map((one) => planOf([one]));
    const added = others.flatMap(({ config }) => config.flat().map((fragment) => [fragment.key, fragment] as const));
    return { ...first!, config: withChanges(first!.config, added) };
  };
  const at = (name: string, plugins?: string) => route(name, { path: '/a', plugins });
  // Ids break the tie, so each order of the names is tried.
  const orders = ['abc', 'acb', 'bac', 'bca', 'cab', 'cba'].map((names) => names.split('') as [string, string, string]);

  it.for(orders)(
    'a guarded one outlasts the open one that would beat its successor: %s %s %s',
    ([old, stray, heir]) => {
      const steps = stepsBetween(tied(at(old, 'auth'), at(stray)), planOf([at(heir, 'auth')]));
      expect(steps.map(sketch).join('\n')).not.toContain('nowhere');
    },
  );

  it.for(orders)('the one that loses goes first, if it has another backend: %s %s', ([one, other]) => {
    const from = tied(at(one), route(other, { path: '/a', backend: 'other' }));
    const [first] = stepsBetween(from, planOf([]));
    const idsIn = (plan: Plan) =>
      entitiesOf(plan).flatMap(({ section, body }) => (section === 'routes' ? body.id : []));
    expect(idsIn(first!)).toEqual(idsIn(from).sort().slice(-1));
  });

  it.for(orders)('the one that stays gets its guard before the other goes: %s %s', ([old, heir]) => {
    const steps = stepsBetween(tied(at(old, 'auth'), at(heir, 'fence')), planOf([at(heir, 'auth')]));
    expect(steps.map(sketch).join('\n')).not.toContain('nowhere');
  });
});

describe('one route', () => {
  it('takes one push if it is new and plain, or only gains a plugin', () => {
    expect(between([route('a')], [route('a'), route('b', { backend: 'other' })])).toEqual([
      '/a>web /b>other | other web',
    ]);
    expect(between([route('a')], [route('a', { plugins: 'auth' })])).toEqual(['/a>web+key-auth | web']);
  });

  it('has its plugins loaded first, except where the router is swapped whole', () => {
    const after = [route('a'), route('b', { plugins: 'auth' })];
    expect(between([route('a')], after)).toEqual(['(/b+key-auth) /a>web | web', '/a>web /b>web+key-auth | web']);
    expect(between([route('a')], after, 'traditional')).toHaveLength(1);
  });

  it('waits for a global guard that comes with it', () => {
    const guard = clusterPlugin('gate', 'key-auth', {}, true);
    expect(between([route('a')], [route('a'), route('b'), guard])).toEqual([
      '(/b) /a>web | web',
      '/a>web /b>web | web',
    ]);
  });

  it('waits for one that is enabled with it', () => {
    const gate = (disabled: boolean) => clusterPlugin('gate', 'key-auth', { disabled }, true);
    expect(between([route('a'), gate(true)], [route('a'), route('b'), gate(false)])).toEqual([
      '(/b) /a>web | web',
      '/a>web /b>web | web',
    ]);
  });

  it('is never sent again with a CA that is no longer wanted, which may have expired', async () => {
    const id = '11111111-1111-4111-8111-111111111111';
    const ca = authority('Secret', 'ca', (await makeCertificate({ names: ['ca'], ca: true })).cert, id);
    const annotations = { protocol: 'https', 'tls-verify': 'true', 'ca-certificates-secrets': 'ca' };
    const verified = service(
      'tls',
      Object.fromEntries(Object.entries(annotations).map(([key, value]) => [`konghq.com/${key}`, value])),
    );
    const from = planOf([ca, verified, route('a', { backend: 'tls' })]);
    const steps = stepsBetween(from, planOf([verified, route('a', { backend: 'tls' }), admin('new')]));
    expect([from, ...steps].map((plan) => JSON.stringify(plan).includes(id))).toEqual([
      true,
      ...steps.map(() => false),
    ]);
    expect(steps.length).toBeGreaterThan(1);
  });

  it('has its upstream loaded first if it takes over live traffic', () => {
    const narrower = route('b', { path: '/a/b', backend: 'other' });
    expect(between([route('a')], [route('a'), narrower])).toEqual([
      '(/a/b) /a>web | other web',
      '/a/b>other /a>web | other web',
    ]);
  });

  it('has both upstreams while it moves from one to the other', () => {
    const [before, after] = [[route('a')], [route('a', { backend: 'other' })]];
    expect(between(before, after)).toEqual(['/a>web | other web', '/a>other | other web', '/a>other | other']);
    expect(between(before, after, 'traditional')).toEqual(['/a>other | other web', '/a>other | other']);
    expect(between(before, [])).toEqual(['| web', '|']);
  });

  it('has twins carry its traffic while an inserted rule shifts the ids', () => {
    const [plain, guarded] = [rule({ path: '/open' }), rule({ path: '/safe', extension: 'auth' })];
    expect(between([route('a', { rules: [plain] })], [route('a', { rules: [guarded, plain] })])).toEqual([
      '(/safe+key-auth) /open>web /open>web | web',
      '(/safe+key-auth) /open>web /safe>web+key-auth | web',
      '/open>web /safe>web+key-auth | web',
    ]);
  });
});

describe('routes that share a host', () => {
  it('keeps a renamed guarded route until its successor serves', () => {
    expect(between([open, admin('old')], [open, admin('new')])).toEqual(HANDED_OVER);
  });

  it('keeps a guarded rule until the route that it moves to serves', () => {
    const both = route('site', { rules: [rule({ path: '/' }), rule({ path: '/admin', extension: 'auth' })] });
    expect(between([both], [open, admin('admin')])).toEqual(HANDED_OVER);
  });

  it('never lets an open route serve without the guarded one within it', () => {
    const site = [
      ingress('admin', { host: 'a.test', paths: { '/admin': 'web' }, annotations: { plugins: 'auth' } }),
      ingress('site', { host: 'a.test', paths: { '/': 'web' } }),
    ];
    expect(between([], site)).toEqual([
      '(/) (/admin+key-auth) | web',
      '(/) /admin>web+key-auth | web',
      '/>web /admin>web+key-auth | web',
    ]);
    expect(between(site, [])).toEqual(['/admin>web+key-auth | web', '| web', '|']);
    expect(between([], site, 'traditional')).toHaveLength(1);
  });
});

describe('no plan ends in an unsafe push', () => {
  const isSafeWay = (from: Plan, steps: Plan[]): boolean =>
    steps.every((step, i) => isSafeStep(steps[i - 1] ?? from, step, steps.at(-1)!));

  it('however many steps it takes', () => {
    const nested = times(10, (depth) =>
      route(`level-${depth}`, { path: '/a'.repeat(depth + 1), plugins: depth % 2 ? 'auth' : 'fence' }),
    );
    const [from, to] = [planOf([]), planOf([open, ...nested])];
    const steps = stepsBetween(from, to);
    expect([steps.length, isSafeWay(from, steps), isSafeStep(from, to, to)]).toEqual([12, true, false]);
  });

  it("when the node's profile has changed", () => {
    const [from, to] = [planOf([open, admin('old')], 'traditional_compatible'), planOf([open, admin('new')])];
    const steps = stepsBetween(from, to);
    expect([isSafeWay(from, steps), isSafeStep(from, to, to)]).toEqual([true, false]);
  });
});

describe('consumers', () => {
  it('leaves no plugin behind for one that goes meanwhile', () => {
    const before = [route('a', { plugins: 'limit' }), consumer('alice', { plugins: 'limit', credentials: [] })];
    expect(between(before, [route('a', { backend: 'other' })])[0]).toBe('(/a) /a>web+rate-limiting | other web');
  });

  it('withholds the credential of a new one until its guards are loaded', () => {
    const site = [route('a', { plugins: 'auth' })];
    const alice = [...consumerWithKey('alice', 'k', { plugins: 'office' }), plugin('office', 'ip-restriction')];
    const [before, after] = [planOf(site), planOf([...site, ...alice])];
    const keys = stepsBetween(before, after).map(
      (plan) => entitiesOf(plan).filter(({ section }) => section === 'keyauth_credentials').length,
    );
    expect(keys).toEqual([0, 1]);
    expect(nextStep(before, after).withheld).toEqual(['KongConsumer/default/alice']);
  });
});
