import { describe, expect, it } from 'vitest';
import { stepFromKnown } from '../../src/fallback/staging/from-known.ts';
import { NOTHING_LOADED, stepFromUnknown } from '../../src/fallback/staging/from-unknown.ts';
import { digestOf } from '../../src/model/digest.ts';
import type { Plan, Profile } from '../../src/model/plan.ts';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { routeDigest } from '../../src/model/route-digest.ts';
import { CompileBench, entitiesOf, profileOf } from '../support/compile.ts';
import { clusterPlugin, consumer, FOUNDATION, plugin, route, rule, service } from '../support/manifests.ts';

const COMMON = [
  ...FOUNDATION,
  service('web'),
  service('other'),
  plugin('auth', 'key-auth'),
  plugin('limit', 'rate-limiting'),
];

function planOf(objects: RawObject[], flavor: Profile['flavor'] = 'expressions'): Plan {
  const profile = profileOf(flavor);
  return new CompileBench({ profiles: [profile] }).apply(...COMMON, ...objects).compile()[profile.id]!;
}

/** A plan in a line: each route as `path>backend+plugins`, in brackets when parked, and then the upstreams. */
function sketch(plan: Plan): string {
  const entities = entitiesOf(plan);
  const ids = entities.map(({ body }) => body.id);
  const byId = new Map(entities.map(({ body }) => [body.id, body]));
  expect(byId.size, 'no id twice').toBe(ids.length);
  for (const { body } of entities) {
    for (const field of ['service', 'route', 'consumer', 'upstream'])
      if (body[field]) expect(ids).toContain(body[field]);
  }
  const short = (name): string => String(name).split('.')[0]!;
  const routes = entities
    .filter(({ section }) => section === 'routes')
    .map(({ body, parked }) => {
      const path = /\/\w+/.exec(JSON.stringify(body.expression ?? body.paths))?.[0] ?? '/';
      const plugins = entities
        .filter((other) => other.body.route === body.id)
        .map((other) => `+${short(other.body.name)}`);
      if (parked) return `(${path}${plugins.join('')})`;
      return `${path}>${body.service ? short(byId.get(body.service)?.host) : 'nowhere'}${plugins.join('')}`;
    });
  const upstreams = entities.filter(({ section }) => section === 'upstreams').map(({ body }) => short(body.name));
  return `${routes.sort().join(' ')} | ${upstreams.sort().join(' ')}`.trim();
}

function pushes(from: Plan, wanted: Plan): string[] {
  const steps: Plan[] = [];
  for (let at = from; at !== wanted && steps.length < 6; steps.push(at)) at = stepFromKnown(at, wanted).plan;
  return steps.map(sketch);
}

function surveyOf(plan: Plan) {
  const column = (section: string, entry) =>
    Object.fromEntries(entitiesOf(plan).flatMap((one) => (one.section === section ? [entry(one.body)] : [])));
  return {
    pluginIds: [],
    upstreamIds: column('upstreams', ({ name, id }) => [name, id]),
    serviceHosts: column('services', ({ id, host }) => [id, host]),
    serviceSources: column('services', ({ id, tags }) => [id, digestOf(tags)]),
    routes: column('routes', (body) => [body.id, routeDigest(body)]),
  };
}

const between = (before: RawObject[], after: RawObject[], flavor?: Profile['flavor']): string[] =>
  pushes(planOf(before, flavor), planOf(after, flavor));

describe('from a known configuration', () => {
  it('takes one push for a new plain route, or a plugin on a route that stays', () => {
    expect(between([route('a')], [route('a'), route('b', { backend: 'other' })])).toEqual([
      '/a>web /b>other | other web',
    ]);
    expect(between([route('a')], [route('a', { plugins: 'auth' })])).toEqual(['/a>web+key-auth | web']);
  });

  it('loads the plugins of a new route first, except where the router is swapped whole', () => {
    const after = [route('a'), route('b', { plugins: 'auth' })];
    expect(between([route('a')], after)).toEqual(['(/b+key-auth) /a>web | web', '/a>web /b>web+key-auth | web']);
    expect(between([route('a')], after, 'traditional')).toHaveLength(1);
  });

  it('loads a new global guard before a route that comes with it', () => {
    const guard = clusterPlugin('gate', 'key-auth', {}, true);
    expect(between([route('a')], [route('a'), route('b'), guard])).toEqual([
      '(/b) /a>web | web',
      '/a>web /b>web | web',
    ]);
  });

  it('loads the upstream first when a new route takes over live traffic', () => {
    const narrower = route('b', { path: '/a/b', backend: 'other' });
    expect(between([route('a')], [route('a'), narrower])).toEqual([
      '(/a) /a>web | other web',
      '/a>other /a>web | other web',
    ]);
  });

  it('has both upstreams while a route moves from one to the other', () => {
    const [before, after] = [[route('a')], [route('a', { backend: 'other' })]];
    expect(between(before, after)).toEqual(['/a>web | other web', '/a>other | other web', '/a>other | other']);
    expect(between(before, after, 'traditional')).toEqual(['/a>other | other web', '/a>other | other']);
    expect(between(before, [])).toEqual(['| web', '|']);
  });

  it('lets twins carry the traffic while an inserted rule shifts the ids', () => {
    const [open, guarded] = [rule({ path: '/open' }), rule({ path: '/safe', extension: 'auth' })];
    expect(between([route('a', { rules: [open] })], [route('a', { rules: [guarded, open] })])).toEqual([
      '(/open) (/safe+key-auth) /open>web | web',
      '(/open) (/safe+key-auth) /open>web /safe>web+key-auth | web',
      '/open>web /safe>web+key-auth | web',
    ]);
  });

  it('lets twins carry the requests that one rule gives up and a broader one begins to take', () => {
    const site = (...paths: string[]) => [route('a', { rules: paths.map((path) => rule({ path })) })];
    expect(between(site('/a/deep'), site('/b', '/a'))).toEqual([
      '(/a) (/b) /a>web /b>web | web',
      '/a>web /b>web | web',
    ]);
    expect(between(site('/a/deep'), site('/b', '/c'))).toHaveLength(1);
  });

  it('never lets an open rule serve without the guarded rule below it', () => {
    const rules = [rule({ path: '/' }), rule({ path: '/admin', extension: 'auth' })];
    const site = [route('a', { rules })];
    expect(between([], site)).toEqual([
      '(/) (/admin+key-auth) | web',
      '(/) /admin>web+key-auth | web',
      '/>web /admin>web+key-auth | web',
    ]);
    expect(between(site, [])).toEqual(['(/) /admin>web+key-auth | web', '| web', '|']);
    expect(between([], site, 'traditional')).toHaveLength(1);
  });

  it('does so too when the guarded rule is merged with a shallower one', () => {
    const guarded = ['/shop/admin', '/b'].map((path) => rule({ path, extension: 'auth' }));
    const [first, second] = between(
      [],
      [route('a', { rules: [...guarded, rule({ path: '/shop' })] })],
      'traditional_compatible',
    );
    expect(first).not.toContain('>');
    expect(second).toMatch(/^\(\/shop\) \/\w+>web\+key-auth \| web$/);
  });

  it('leaves no plugin behind for a consumer that goes meanwhile', () => {
    const before = [route('a', { plugins: 'limit' }), consumer('alice', { plugins: 'limit', credentials: [] })];
    expect(between(before, [route('a', { backend: 'other' })])[0]).toBe('(/a) /a>web | other web');
  });
});

describe('from an unknown configuration', () => {
  const wanted = planOf([route('a'), route('b', { plugins: 'auth' })]);
  const idsOf = (section: string): string[] =>
    entitiesOf(wanted).flatMap((one) => (one.section === section ? one.body.id : []));

  it('gives a route no service until the node has its guards', () => {
    const { plan, withheld } = stepFromUnknown(NOTHING_LOADED, wanted);
    expect([sketch(plan), ...pushes(plan, wanted)]).toEqual([
      '/a>web /b>nowhere+key-auth | web',
      '/a>web /b>web+key-auth | web',
    ]);
    expect(withheld).toEqual(['HTTPRoute/default/b']);
    expect(stepFromUnknown({ ...NOTHING_LOADED, pluginIds: idsOf('plugins') }, wanted).plan).toBe(wanted);
  });

  it('leaves a route serving that only gains a guard', () => {
    const served = entitiesOf(planOf([route('a'), route('b')]));
    const column = (section: string, read): Record<string, string> =>
      Object.fromEntries(served.filter((one) => one.section === section).map(({ body }) => [body.id, read(body)]));
    const survey = { routes: column('routes', routeDigest), serviceHosts: column('services', ({ host }) => host) };
    expect(stepFromUnknown({ ...NOTHING_LOADED, ...survey }, wanted).plan).toBe(wanted);
  });

  it('gives a new open rule no service until the guarded rule below it is in the router', () => {
    const site = planOf([route('a', { rules: [rule({ path: '/' }), rule({ path: '/admin', extension: 'auth' })] })]);
    expect(sketch(stepFromUnknown(NOTHING_LOADED, site).plan)).toBe('/>nowhere /admin>nowhere+key-auth | web');
  });

  it('keeps a rule shut while a guarded one is added below it', () => {
    const [broad, narrow] = [rule({ path: '/', extension: 'auth' }), rule({ path: '/admin', extension: 'fence' })];
    const site = (...rules: object[]): Plan => planOf([plugin('fence', 'basic-auth'), route('a', { rules })]);
    expect(pushes(stepFromUnknown(NOTHING_LOADED, site(broad)).plan, site(broad, narrow)).slice(1)).toEqual([
      '/>nowhere+key-auth /admin>web+basic-auth | web',
      '/>web+key-auth /admin>web+basic-auth | web',
    ]);
  });

  describe("beside KIC's names for upstreams", () => {
    const settings = { upstreamPerService: true };
    const likeKic = new CompileBench({ settings }).apply(...COMMON, route('a')).compile()['expressions']!;
    const shared = planOf([route('a')]);

    it('keeps them for one push however the matches are spelt, unless the backend is another', () => {
      const survey = { ...surveyOf(likeKic), routes: {} };
      expect(sketch(stepFromUnknown(survey, shared).plan)).toBe('/a>httproute | httproute web');
      const moved = planOf([route('a', { backend: 'other' })]);
      expect(stepFromUnknown(survey, moved).plan).toBe(moved);
    });

    it('takes them on one push after they are loaded', () => {
      const { plan } = stepFromUnknown({ ...surveyOf(shared), serviceSources: {} }, likeKic);
      expect([sketch(plan), ...pushes(plan, likeKic)]).toEqual([
        '/a>web | httproute web',
        '/a>httproute | httproute web',
      ]);
    });
  });

  it('keeps the name of an upstream until the new one is loaded', () => {
    const serviceHosts = Object.fromEntries(idsOf('services').map((id) => [id, 'old']));
    const upstreamIds = { old: '11111111-1111-4111-8111-111111111111' };
    const survey = { pluginIds: idsOf('plugins'), serviceHosts, upstreamIds };
    expect(stepFromUnknown({ ...survey, routes: {} }, wanted).plan, 'not for new matches').toBe(wanted);
    const routes = Object.fromEntries(entitiesOf(wanted).map(({ body }) => [body.id, routeDigest(body)]));
    const { plan } = stepFromUnknown({ ...survey, routes }, wanted);
    expect([sketch(plan), ...pushes(plan, wanted)]).toEqual([
      '/a>old /b>old+key-auth | old web',
      '/a>web /b>web+key-auth | old web',
      '/a>web /b>web+key-auth | web',
    ]);
  });

  it('moves traffic off a kept name before an upstream of that name comes back', () => {
    const [old, moved] = [planOf([route('a')]), planOf([route('a', { backend: 'other' })])];
    const { plan } = stepFromUnknown({ ...surveyOf(old), serviceSources: {} }, moved);
    expect([sketch(plan), ...pushes(plan, planOf([route('a', { backend: 'other' }), route('b')]))]).toEqual([
      '/a>web | other web',
      '/a>other | other web',
      '(/b) /a>other | other web',
      '/a>other /b>web | other web',
    ]);
  });
});
