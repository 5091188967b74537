import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MARKER_PRIORITY } from '../../../src/model/plan.ts';
import { entityId, pluginEntities, tagsOf } from '../../../src/translate/kong/index.ts';
import { endpointWeights } from '../../../src/translate/kong/weights.ts';
import {
  both,
  FLAVORS,
  forward,
  http,
  https,
  Lowering,
  match,
  origin,
  plugin,
  profile,
  redirect,
  route,
  rule,
} from './models.ts';

const COMPATIBLE = profile('traditional_compatible');
const EXPRESSIONS = profile('expressions');
const HOST = both('a.test');
const HEADER = { set: [{ name: 'x', value: '1' }], add: [], remove: [] };

const names = (lowering: Lowering, section: 'routes' | 'services' | 'upstreams') =>
  lowering.bodies(section).map(({ name }) => name);

describe('names, ids and tags', () => {
  const sample = route('httproute-testing', both(), [
    rule('/split', forward({ httpbin: 75, nginx: 25 })),
    rule('/echo', 'httpbin', { name: 'echo' }),
    rule([match('/content'), match('~/c+')], 'httpbin', { name: 'content' }),
  ]);
  const stem = 'httproute.default.httproute-testing';

  test("are KIC's under the traditional flavors, where only literal paths share a route", () => {
    const lowering = new Lowering(COMPATIBLE, sample);
    expect(names(lowering, 'services')).toEqual([`${stem}.0`, `${stem}.1`]);
    expect(names(lowering, 'routes')).toEqual([`${stem}.0.0`, `${stem}.1.0`, `${stem}.2.1`]);
    expect(lowering.entities().find(({ body }) => body['name'] === `${stem}.1.0`)).toEqual({
      section: 'routes',
      owner: sample.key,
      part: '1.0',
      body: {
        id: '4deff45c-4095-55d2-80ab-aea40c0ac7bd',
        name: `${stem}.1.0`,
        service: '672dc964-a7f8-5a80-a518-96fc39500cc8',
        protocols: ['http', 'https'],
        paths: ['~/echo$', '/echo/', '~/content$', '/content/'],
        preserve_host: true,
        strip_path: false,
        tags: [
          'k8s-name:httproute-testing',
          'k8s-namespace:default',
          'k8s-kind:HTTPRoute',
          'k8s-group:gateway.networking.k8s.io',
          'k8s-version:v1',
          'k8s-named-route-rule:echo',
          'k8s-named-route-rule:content',
        ],
      },
    });
  });

  test("are KIC's under expressions", () => {
    const grpc = route('g', both('*.a.test'), [rule('/a.Svc', 'b')], { protocol: 'grpc' });
    const lowering = new Lowering(EXPRESSIONS, sample, grpc);
    expect(names(lowering, 'services')).toEqual(['grpcroute.default.g._.a.test.0', `${stem}.0`, `${stem}.1`]);
    expect(names(lowering, 'routes')).toEqual([
      'grpcroute.default.g._.a.test.0.0',
      ...['0.0', '1.0', '2.0', '2.1'].map((end) => `${stem}._.${end}`),
    ]);
    expect(lowering.bodies('routes')[2]?.id).toBe('88d36cfe-fbb0-5d7a-93c1-df18d1db3a12');
  });

  test('a name that two routes spell alike stays with the older', () => {
    const [newer, older] = [
      route('a', both('b.test'), [rule('/', 'x')]),
      route('a.b', both('test'), [rule('/', 'y')], { age: 1 }),
    ];
    const lowering = new Lowering(EXPRESSIONS, newer, older);
    expect(names(lowering, 'routes')).toEqual([
      expect.stringMatching(/^httproute\.default\.a\.b\.test~\w{8}\.0\.0$/),
      'httproute.default.a.b.test.0.0',
    ]);
    lowering.routes.set(older.key, undefined);
    expect(names(lowering, 'routes')).toEqual(['httproute.default.a.b.test.0.0']);
  });

  test('tags leave out what is empty, and end with those of the user', () => {
    expect(tagsOf({ ...origin('KongClusterPlugin', 'p'), namespace: '', uid: 'u', tags: ['mine'] })).toEqual([
      'k8s-name:p',
      'k8s-kind:KongClusterPlugin',
      'k8s-uid:u',
      'k8s-version:v1',
      'mine',
    ]);
  });

  test('a plugin yields an entity for each consumer, who is blamed for the reference', () => {
    const consumers = ['a', 'b'].map((name) => ({ key: `KongConsumer/default/${name}` as const, id: name, name }));
    const entities = pluginEntities(plugin('acl', {}, { guard: true, instanceName: 'mine', consumers }), {
      route: { id: 'r', name: 'r' },
    });
    expect(entities).toMatchObject(
      consumers.map(({ key, name }) => ({
        owner: 'KongPlugin/default/acl',
        guard: true,
        fieldOwners: { consumer: key },
        body: { id: entityId('plugins', `acl:route/r:consumer/${name}`), route: 'r', consumer: name },
      })),
    );
    expect(new Set(entities.map(({ body }) => body['instance_name'])).size).toBe(2);
  });

  test('the highest rank stays below the marker', () => {
    const headers = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`h${i}`, '1']));
    const most = { ...match('=/a', { headers }), grpc: { serviceLength: 5000, methodLength: 5000 } };
    const [body] = new Lowering(EXPRESSIONS, route('r', HOST, [rule(most, 'b')], { protocol: 'grpc' })).bodies(
      'routes',
    );
    expect(body?.['priority']).toBeLessThan(MARKER_PRIORITY);
  });
});

test('a route with four criteria has only regex paths, since any other can wedge traditional_compatible', () => {
  const four = route('r', both('*.test'), [rule(match('/a', { method: 'GET', headers: { x: '1' } }), 'b')]);
  expect(new Lowering(COMPATIBLE, four).bodies('routes')).toMatchObject([{ paths: ['~/a$', '~/a/'] }]);
});

describe('upstreams', () => {
  const split = (...weights: Record<string, number>[]) =>
    route(
      'r',
      HOST,
      weights.map((each, i) => rule(`/${i}`, forward(each))),
    );

  test("one Service and port is shared, and a split's name follows its backends but not its weights", () => {
    const nameOf = (weights: Record<string, number>) => names(new Lowering(COMPATIBLE, split(weights)), 'upstreams');
    expect(
      names(
        new Lowering(COMPATIBLE, split({ a: 1 }), route('other', HOST, [rule('/x', forward({ a: 7 }))])),
        'upstreams',
      ),
    ).toEqual(['a.default.80.svc']);
    expect(nameOf({ a: 1, b: 0 })).toEqual(nameOf({ b: 9, a: 1 }));
    expect(nameOf({ a: 1, b: 1 })).not.toEqual(nameOf({ a: 1, c: 1 }));
    expect(
      names(new Lowering(COMPATIBLE, split({ a: 1, b: 1 }, { a: 1, b: 2 }, { a: 1, b: 1 })), 'upstreams'),
    ).toHaveLength(2);
  });

  test('weights and endpoints change only targets', () => {
    const lowering = new Lowering(COMPATIBLE, split({ a: 1, b: 1 }));
    lowering.endpoints.set('a', [{ address: '::1', port: 1 }]);
    lowering.endpoints.set('b', [{ address: '127.0.0.1', port: 1 }]);
    const config = () => lowering.entities().filter(({ section }) => section !== 'targets');
    const before = config();
    lowering.apply(split({ a: 1, b: 3 }));
    lowering.endpoints.set('b', [
      { address: '127.0.0.1', port: 1 },
      { address: '::1', port: 1 },
    ]);
    expect(config()).toEqual(before);
    expect(lowering.bodies('targets')).toMatchObject([
      { target: '127.0.0.1:1', weight: 3 },
      { target: '[::1]:1', weight: 5 },
    ]);
  });

  test('shares are exact where they fit, and close otherwise', () => {
    const pools = (maxWeight: number, maxSize: number) =>
      fc.array(
        fc.record({ weight: fc.integer({ min: 1, max: maxWeight }), size: fc.integer({ min: 1, max: maxSize }) }),
        { minLength: 2, maxLength: 3 },
      );
    const holds = (tolerance: number) => (some: { weight: number; size: number }[]) => {
      const weights = endpointWeights(some);
      const got = some.map(({ size }, i) => size * (weights[i] ?? 0));
      const sum = (values: number[]) => values.reduce((a, b) => a + b);
      expect(sum(weights)).toBeLessThanOrEqual(65_535);
      expect(Math.min(...weights)).toBeGreaterThan(0);
      for (const [i, { weight }] of some.entries()) {
        expect(Math.abs((got[i] ?? 0) / sum(got) - weight / sum(some.map((pool) => pool.weight)))).toBeLessThan(
          tolerance,
        );
      }
    };
    fc.assert(fc.property(pools(100, 12), holds(1e-12)), { seed: 1 });
    fc.assert(fc.property(pools(1_000_000, 300), holds(0.005)), { seed: 1 });
  });
});

describe('refusals', () => {
  test.for([
    ['traditional', match('/q', { query: { a: '1' } }), 'router_flavor=expressions'],
    ['traditional_compatible', match('/q', { headers: { a: '~\\D' } }), 'upper-case escapes'],
    ['traditional', match('/q', { headers: { 'a.b': '1' } }), 'the header "a.b"'],
    ['expressions', match('/q', { query: { 'a-b': '1' } }), 'the query parameter "a-b"'],
    ['expressions', match('/%ff'), 'UTF-8'],
  ] as const)('%s drops only the match that it cannot express (%#)', ([flavor, bad, remedy]) => {
    const lowering = new Lowering(profile(flavor), route('r', HOST, [rule([bad, match('/good')], 'b')]));
    expect(lowering.refusals()).toMatchObject([{ rule: 0, match: 0, message: expect.stringContaining(remedy) }]);
    expect(lowering.entities().flatMap(({ part }) => part ?? [])).toEqual(['0.1']);
  });

  test.for([
    [
      'traditional_compatible',
      HOST,
      match('/', { method: 'GET', headers: { x: '1' } }),
      HOST,
      match('/a', { headers: { y: '1' } }),
      'order',
    ],
    [
      'traditional_compatible',
      [http('a.test')],
      match('/'),
      [http('a.test', { ports: [81] })],
      match('/'),
      'listeners',
    ],
    ['traditional', HOST, match('/', { headers: { x: 'a' } }), HOST, match('/', { headers: { x: 'A' } }), 'case'],
  ] as const)(
    '%s drops the newer of two that it cannot order (%#)',
    ([flavor, hostsA, matchA, hostsB, matchB, word]) => {
      for (const [age, newer] of [
        [1, 'b'],
        [-1, 'a'],
      ] as const) {
        const lowering = new Lowering(
          profile(flavor),
          route('a', hostsA, [rule(matchA, 'a')], { age }),
          route('b', hostsB, [rule(matchB, 'b')]),
        );
        expect(lowering.refusals()).toMatchObject([
          { key: `HTTPRoute/default/${newer}`, message: expect.stringContaining(word) },
        ]);
        expect(
          lowering
            .entities()
            .filter(({ section }) => section === 'routes')
            .map(({ owner }) => owner),
        ).not.toContain(`HTTPRoute/default/${newer}`);
      }
    },
  );

  test('a redirect to HTTPS goes too when the route that hid it is dropped', () => {
    const lowering = new Lowering(
      profile('traditional'),
      route('secure', [https('*.test')], [rule('/', 'b')], { age: 3 }),
      route('port', [http('other.example', { ports: [81] })], [rule('/', 'b')], { age: 2 }),
      route('hider', [...HOST, ...both('other.example')], [rule('/', 'b')], { age: 1 }),
      route('upgrade', [http('a.test')], [rule('/', redirect({ scheme: 'https' }))]),
    );
    expect(names(lowering, 'routes')).toEqual(['httproute.default.port.0.0', 'httproute.default.secure.0.0']);
    expect(lowering.refusals().map(({ key }) => key)).toContain('HTTPRoute/default/upgrade');
  });

  test('the number of extra routes is bounded, at the cost of the newest', () => {
    const routes = Array.from({ length: 12 }, (_, i) =>
      route(`r${i}`, HOST, [rule(match('/', { headers: { [`h${i}`]: '1' } }), 'b')], { age: -i }),
    );
    const lowering = new Lowering(profile('traditional'), ...routes);
    const refused = lowering.refusals().map(({ key }) => Number(key.replace(/\D/g, '')));
    expect(refused.sort((a, b) => a - b)).toEqual([9, 10, 11]);
    expect(lowering.bodies('routes').length).toBeLessThan(512);
  });

  const opaque = plugin('request-transformer', { $sealed: 'handle', as: 'parsed' });
  test.for([
    ['an opaque plugin of the same type', rule('/', 'b', { requestHeaders: HEADER, plugins: [opaque] })],
    ['a template', rule('/', 'b', { requestHeaders: { ...HEADER, set: [{ name: 'x', value: '$(1)' }] } })],
    [
      'two new paths',
      rule('/', forward('b', { rewrite: { path: { type: 'full', value: '/a' } } }), {
        plugins: [plugin('request-transformer', { replace: { uri: { $sealed: 'handle' } } })],
      }),
    ],
    ['a redirect that replaces a prefix', rule('/', redirect({ path: { type: 'prefix', value: '/a' } }))],
    [
      'a redirect beside an unknown guard',
      rule('/', redirect({ scheme: 'https' }), { plugins: [plugin('custom', {}, { guard: true })] }),
    ],
  ] as const)('%s needs Lua, and without it closes the rule', ([, needy]) => {
    expect(new Lowering(EXPRESSIONS, route('r', HOST, [needy])).refusals()).toEqual([]);
    const lowering = new Lowering(profile('expressions', false), route('r', [http('a.test')], [needy]));
    expect(lowering.refusals()).toMatchObject([{ rule: 0, message: expect.stringContaining('untrusted_lua') }]);
    expect(lowering.bodies('services')).toEqual([]);
    expect(lowering.bodies('plugins')).toMatchObject([{ name: 'request-termination', config: { status_code: 500 } }]);
  });

  test.for(FLAVORS)('under %s a throw closes one route and no other', (flavor) => {
    const poisoned = {
      ...forward('b'),
      backends: [{ origin: { ...origin('Service', 'b'), name: Symbol() as never }, port: 80, weight: 1 }],
    };
    const lowering = new Lowering(
      profile(flavor),
      route('bad', HOST, [rule('/bad', poisoned)]),
      route('good', HOST, [rule('/', 'b')]),
    );
    expect(lowering.refusals()).toMatchObject([{ key: 'HTTPRoute/default/bad', rule: 0 }]);
    expect(names(lowering, 'services')).toEqual(['httproute.default.good.0']);
    expect(lowering.bodies('plugins')).toMatchObject([
      { name: 'request-termination', route: lowering.bodies('routes')[0]?.id },
    ]);
  });

  test('a merged plugin keeps its sealed strings, and its owner is used and blamed', () => {
    const lowering = new Lowering(EXPRESSIONS, route('r', HOST, [rule('/', 'b', { requestHeaders: HEADER })]));
    lowering.globals.set('all', [plugin('request-transformer', { add: { headers: [{ $sealed: 'handle' }] } })]);
    expect(lowering.entities().filter(({ section }) => section === 'plugins')).toMatchObject([
      {
        owner: 'KongPlugin/default/request-transformer',
        body: { config: { add: { headers: [{ $sealed: 'handle' }, 'x:1'] } } },
      },
    ]);
    expect(lowering.lowered.fragments.get('HTTPRoute/default/r')?.[EXPRESSIONS.id]?.uses).toEqual([
      'HTTPRoute/default/r',
      'KongPlugin/default/request-transformer',
      'Service/default/b',
    ]);
  });
});

describe.each(FLAVORS)('work under %s', (flavor) => {
  test('an edit recomputes only the routes that it can meet', () => {
    const routes = Array.from({ length: 50 }, (_, i) =>
      route(`r${i}`, both(i % 2 ? 'a.test' : `${i}.test`), [rule(`/${i}`, 'b')]),
    );
    const reads = new Set<string>();
    const watched = routes.map((each) =>
      Object.freeze({
        ...each,
        get rules() {
          reads.add(each.origin.name);
          return each.rules;
        },
      }),
    );
    const lowering = new Lowering(profile(flavor), ...watched);
    reads.clear();
    lowering.endpoints.set('b', [{ address: '127.0.0.1', port: 1 }]);
    lowering.apply(route('new', HOST, [rule('/7', 'c')], { age: 1 }));
    expect([...reads]).toEqual(['r7']);
  });

  test('after any edits the result is the one from scratch, and no id appears twice', () => {
    const matches = fc
      .tuple(
        fc.constantFrom('/', '/a', '=/a', '/a/b', '~/a.*'),
        fc.constantFrom({}, {}, { method: 'GET' }, { headers: { x: '1' } }),
      )
      .map(([path, more]) => match(path, more));
    const actions = fc.constantFrom(
      forward('a'),
      forward({ a: 1, b: 2 }),
      redirect({ scheme: 'https' }),
      redirect({ port: 1 }),
    );
    const edit = fc.record({
      name: fc.constantFrom('a', 'a.b', 'c', 'd'),
      age: fc.nat(2),
      bindings: fc.constantFrom(
        both(),
        both('b.test'),
        both('test'),
        [http('b.test')],
        [...both('*.test'), ...both('b.test')],
      ),
      rules: fc.array(fc.tuple(fc.array(matches, { minLength: 1, maxLength: 2 }), actions), { maxLength: 2 }),
    });
    fc.assert(
      fc.property(fc.array(edit, { minLength: 3, maxLength: 10 }), (edits) => {
        const lowering = new Lowering(profile(flavor));
        for (const { name, age, bindings, rules } of edits) {
          const model = route(
            name,
            bindings,
            rules.map(([list, action]) => rule(list, action)),
            { age },
          );
          lowering.routes.set(model.key, rules.length > 0 ? model : undefined);
          lowering.apply();
        }
        const fresh = new Lowering(
          profile(flavor),
          ...[...lowering.routes.entries()].map(([, model]) => model).reverse(),
        );
        expect(JSON.stringify([lowering.entities(), lowering.refusals()])).toBe(
          JSON.stringify([fresh.entities(), fresh.refusals()]),
        );
        const ids = fresh.entities().map(({ body }) => body.id);
        expect(new Set(ids).size).toBe(ids.length);
      }),
      { seed: 2, numRuns: 80 },
    );
  });
});
