import { once } from 'node:events';
import { connect, createServer } from 'node:http2';
import type { IncomingHttpHeaders } from 'node:http2';
import type { AddressInfo } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { entityId, pluginEntities, validationRouteOf } from '../../../src/translate/kong/index.ts';
import type { PathChange, RedirectAction } from '../../../src/model/routing-model.ts';
import { needRealKong } from '../../support/needs.ts';
import { both, FLAVORS, forward, http, https, match, plugin, redirect, route, rule } from './models.ts';
import type { MatchSpec } from './models.ts';
import { Rig } from './rig.ts';

const HOST = both('a.test');
const NO_LUA = { lua: false };
const KEY_AUTH = plugin('key-auth', {}, { guard: true });
const ALICE = { key: 'KongConsumer/default/alice', id: entityId('consumers', 'alice'), name: 'alice' } as const;
const ALICE_ENTITIES = [
  { section: 'consumers', body: { id: ALICE.id, username: 'alice' } },
  { section: 'keyauth_credentials', body: { id: entityId('keys', 'alice'), consumer: ALICE.id, key: 'open' } },
] as const;

const HOSTILE = [
  '$(error("ran"))',
  '{vault://env/HOME}',
  '"]] .. error("ran") --',
  '" || http.path ^= "/',
  '"#) || (http.path ^= r#"/',
  'back\\slash\\',
  'net.port == 1',
  '~*.*',
  ':colon',
  '%s %1 #x',
];

function set(name: string, value: string) {
  return { set: [{ name, value }], add: [], remove: [] };
}

describe.each(FLAVORS)('traffic under %s', (flavor) => {
  const rig = new Rig(flavor);
  const outcomes = (paths: readonly string[], call = {}) =>
    Promise.all(paths.map((path) => rig.outcome({ ...call, path })));

  describe('matching', () => {
    test('a longer path beats a method and a header, also where their overlap has four criteria', async () => {
      const rules = [
        rule(match('/', { headers: { x: '1' } }), 'header'),
        rule(match('/api', { method: 'GET' }), 'get'),
        rule('/api/v2', 'v2'),
        rule(match('/api/v3', { method: 'GET' }), 'v3'),
      ];
      const lowering = await rig.serve([route('r', HOST, rules)]);
      expect(lowering.refusals()).toEqual([]);
      const paths = ['/x', '/api', '/api/', '/api/v', '/api/v2', '/api/v2/x', '/api/v22', '/api/v3/x'];
      expect(await outcomes(paths, { headers: { x: '1' } })).toEqual([
        'header',
        'get',
        'get',
        'get',
        'v2',
        'v2',
        'get',
        'v3',
      ]);
    });

    test('any value of a repeated header matches', async () => {
      await rig.serve([route('r', HOST, [rule(match('/', { headers: { 'x-v': 'two' } }), 'two')])]);
      expect(await rig.outcome({ headers: { 'X-V': ['one', 'two'] } })).toBe('two');
    });

    test('a regular expression is anchored at the start only, in every alternative', async () => {
      await rig.serve([route('r', HOST, [rule('~^/a+|/b', 'ab'), rule('~.*\\.png$', 'png')])]);
      expect(await outcomes(['/aax', '/b', '/x/b', '/x/y.png'])).toEqual(['ab', 'ab', '404', 'png']);
    });

    test('text in paths and header values stays text', async () => {
      const literal = (value: string): MatchSpec => ({ ...match('/h'), headers: [{ name: 'x', value, regex: false }] });
      const paths = ['/a.b', '/(a)+$', '/net.port=1', '/a%20b', '/%7Ea'];
      const rules = [
        ...HOSTILE.map((value, i) => rule(literal(value), `h${i}`)),
        ...paths.map((path, i) => rule(path, `p${i}`)),
      ];
      expect((await rig.serve([route('r', HOST, rules)])).refusals()).toEqual([]);
      for (const [i, x] of HOSTILE.entries()) expect(await rig.outcome({ path: '/h', headers: { x } })).toBe(`h${i}`);
      expect(await outcomes(paths)).toEqual(paths.map((_, i) => `p${i}`));
      expect(await outcomes(['/h', '/axb', '/aa'], { headers: { x: 'other' } })).toEqual(['404', '404', '404']);
    });

    test.for([false, true])('plain HTTP is redirected beside HTTPS routes (Lua: %s)', async (lua, context) => {
      if (lua) needRealKong(context);
      const routes = [
        route('upgrade', [http()], [rule('/', redirect({ scheme: 'https', status: 301 }))], { age: 9 }),
        route('own', [http('b.test')], [rule('/', redirect({ scheme: 'https', status: 308 }))], { age: 9 }),
        route('site', [https('a.test'), https('b.test')], [rule('/', 'site'), rule('/app', 'app')]),
      ];
      expect((await rig.serve(routes, { lua })).refusals()).toEqual([]);
      const paths = ['/', '/app', '/app/x?y=1'];
      expect(await outcomes(paths)).toEqual(paths.map((path) => `301 https://a.test${path}`));
      expect(await outcomes(paths, { host: 'b.test' })).toEqual(paths.map((path) => `308 https://b.test${path}`));
      for (const host of ['a.test', 'b.test']) {
        expect(await outcomes(paths, { scheme: 'https', host })).toEqual(['site', 'app', 'app']);
      }
      expect(await rig.outcome({ host: 'c.test' })).toBe('301 https://c.test/');
    });

    test('a route for plain HTTP alone never takes HTTPS from another', async () => {
      const routes = [
        route('site', [https('a.test')], [rule('/', 'site')], { age: 9 }),
        route('token', [http('a.test')], [rule('=/token', 'token')]),
      ];
      const refusals = (await rig.serve(routes)).refusals();
      expect(await rig.outcome({ scheme: 'https', path: '/token' })).toBe('site');
      expect(await rig.outcome({ path: '/token' })).toBe(flavor === 'traditional' ? '426' : 'token');
      expect(refusals.map(({ key }) => key)).toEqual(flavor === 'traditional' ? ['HTTPRoute/default/token'] : []);
    });

    test('only expressions ignore the case of Host, and keep out other listeners', async () => {
      const port = Number(new URL(rig.gateway.proxyUrl).port);
      const bindings = [
        http('*.test', { otherHosts: ['*.b.test', 'c.test'], otherPorts: [8080] }),
        http('d.example', { otherPorts: [port] }),
      ];
      await rig.serve([route('r', bindings, [rule('/', 'r')])]);
      const hosts = ['a.test:1234', 'A.TEST', 'x.b.test', 'c.test', 'a.test:8080', 'd.example'];
      // Only real Kong runs the port check, which is Lua.
      const onOtherPort = rig.gateway.real ? '404' : 'r';
      expect(await Promise.all(hosts.map((host) => rig.outcome({ host })))).toEqual(
        flavor === 'expressions' ? ['r', 'r', '404', '404', '404', '404'] : ['r', '404', 'r', 'r', 'r', onOtherPort],
      );
    });

    test('a specimen is accepted and matches nothing', async () => {
      const specimen = Object.values(validationRouteOf(plugin('request-termination', { status_code: 418 })));
      await rig.post(specimen.flatMap(({ entities }) => entities));
      expect(await rig.outcome({ host: 'specimen.lockstep.invalid' })).toBe('404');
    });
  });

  describe('backends', () => {
    test('shares follow the weights, whatever the number of endpoints', async () => {
      const big = await Promise.all(['big1', 'big2', 'big3'].map((name) => rig.backend(name)));
      await rig.serve([route('r', HOST, [rule('/', forward({ big: 1, small: 1, off: 0 }))])], { endpoints: { big } });
      expect(await rig.tally(60, {})).toEqual({ big1: 10, big2: 10, big3: 10, small: 30 });
    });

    test('no endpoints give 503, and no backend 500 even above a broader route', async () => {
      const rules = [
        rule('/', 'broad'),
        rule('/empty', 'empty'),
        rule('/none', { type: 'fail', closed: false }),
        rule('/closed', { type: 'fail', closed: true }),
        rule('/zero', forward({ broad: 0 })),
        rule('/partly', forward('broad', { invalidWeight: 1 })),
      ];
      const lowering = await rig.serve([route('r', HOST, rules)], { ...NO_LUA, endpoints: { empty: [] } });
      expect(await outcomes(['/empty', '/none', '/closed', '/zero', '/partly'])).toEqual([
        '503',
        '500',
        '500',
        '500',
        '500',
      ]);
      expect(lowering.refusals()).toMatchObject([{ rule: 5, message: expect.stringContaining('untrusted_lua') }]);
    });

    test('invalid and empty backends fail their own shares, after the guards', async (context) => {
      needRealKong(context);
      const action = forward({ up: 2, empty: 1 }, { invalidWeight: 1 });
      const rules = [rule('/', action), rule('/guarded', action, { plugins: [KEY_AUTH] })];
      await rig.serve([route('r', HOST, rules)], { endpoints: { empty: [] } });
      const counts = await rig.tally(400, {});
      for (const [outcome, share] of Object.entries({ up: 200, 500: 100, 503: 100 })) {
        expect(Math.abs((counts[outcome] ?? 0) - share), JSON.stringify(counts)).toBeLessThan(55);
      }
      expect(await rig.tally(20, { path: '/guarded' })).toEqual({ 401: 20 });
    });

    test("a user's request-termination answers for a rule without backends, and 500 when it does not", async (context) => {
      needRealKong(context);
      const none = { type: 'fail', closed: false } as const;
      const teapot = (config: object) => ({
        plugins: [plugin('request-termination', { status_code: 418, ...config })],
      });
      await rig.serve([
        route('r', HOST, [rule('/always', none, teapot({})), rule('/asked', none, teapot({ trigger: 'tea' }))]),
      ]);
      expect(await outcomes(['/always', '/asked?tea=1', '/asked'])).toEqual(['418', '418', '500']);
    });

    test('a backend that outlasts the timeout gives 504', async () => {
      await rig.serve([
        route('r', HOST, [
          rule('/', forward('slow', { timeoutMs: 100 })),
          rule('/no', forward('slow', { timeoutMs: 0 })),
        ]),
      ]);
      expect(await outcomes(['/hang', '/no'])).toEqual(['504', 'slow']);
    });

    test('gRPC calls reach the backend that Gateway API picks', async (context) => {
      needRealKong(context);
      const frame = Buffer.from([0, 0, 0, 0, 2, 8, 1]);
      const names = ['method', 'service', 'header', 'anywhere'];
      const endpoints: Record<string, { address: string; port: number }[]> = {};
      for (const name of names) {
        const server = createServer((request, response) => {
          response.writeHead(200, {
            'content-type': 'application/grpc',
            backend: name,
            got: request.headers['x-set'] ?? '',
          });
          response.addTrailers({ 'grpc-status': '0' });
          request.pipe(response);
        });
        await once(server.listen(0, '127.0.0.1'), 'listening');
        onTestFinished(() => void server.close());
        endpoints[name] = [{ address: '127.0.0.1', port: (server.address() as AddressInfo).port }];
      }
      const to = (name: string) => forward(name, { options: { protocol: 'grpc' } });
      const grpc = (spec: MatchSpec, serviceLength: number, methodLength: number) => ({
        ...spec,
        grpc: { serviceLength, methodLength },
      });
      const rules = [
        rule(grpc(match('~/[^/]+/Get$'), 0, 3), to('anywhere')),
        rule(grpc(match('/a.Svc'), 5, 0), to('service')),
        rule(grpc(match('/a.Svc', { headers: { x: '1' } }), 5, 0), to('header')),
        rule(grpc(match('=/a.Svc/Put'), 5, 3), to('method'), { requestHeaders: set('x-set', 'yes') }),
        rule(grpc(match('/b.Svc'), 5, 0), { type: 'fail', closed: false }),
      ];
      expect((await rig.serve([route('r', HOST, rules, { protocol: 'grpc' })], { endpoints })).refusals()).toEqual([]);

      const session = connect(`http://127.0.0.1:${rig.gateway.grpcPort}`);
      onTestFinished(() => session.destroy());
      const call = async (path: string, headers = {}): Promise<string> => {
        const stream = session.request({
          ':method': 'POST',
          ':path': path,
          ':authority': 'a.test',
          'content-type': 'application/grpc',
          te: 'trailers',
          ...headers,
        });
        const reply: IncomingHttpHeaders = {};
        for (const event of ['response', 'trailers'])
          stream.on(event, (more: IncomingHttpHeaders) => Object.assign(reply, more));
        const body = Buffer.concat(await stream.end(frame).toArray());
        return [reply['grpc-status'], reply['backend'], reply['got'], body.equals(frame) ? 'echoed' : '']
          .filter(Boolean)
          .join(' ');
      };
      expect(await call('/a.Svc/Put', { x: '1' })).toBe('0 method yes echoed');
      expect(await call('/a.Svc/Get')).toBe('0 service echoed');
      expect(await call('/a.Svc/Get', { x: '1' })).toBe('0 header echoed');
      expect(await call('/c.Svc/Get')).toBe('0 anywhere echoed');
      expect(await call('/b.Svc/Get')).toBe('14');
      expect(await call('/c.Svc/Put'), "Kong's own NOT_FOUND").toBe('5');
    });
  });

  describe('filters', () => {
    const opaque = (type: string) => plugin(type, { $sealed: 'all of it', as: 'parsed' });

    test.for([false, true])('headers are set, added and removed (by Lua: %s)', async (lua, context) => {
      if (lua) needRealKong(context);
      const modifier = {
        set: [
          { name: 'X-Old', value: 'new' },
          { name: 'X-New', value: lua ? ':$(new)' : 'a:b' },
        ],
        add: [{ name: 'X-Echo', value: 'more' }],
        remove: ['X-Gone'],
      };
      await rig.serve([route('r', HOST, [rule('/', 'b', { requestHeaders: modifier, responseHeaders: modifier })])], {
        lua,
      });
      const { headers, seen } = await rig.send({ headers: { 'x-old': 'old', 'x-echo': 'b', 'x-gone': 'here' } });
      for (const changed of [headers, seen?.headers]) {
        expect(changed).toMatchObject({ 'x-old': 'new', 'x-new': modifier.set[1]?.value, 'x-echo': 'b, more' });
        expect(changed).not.toHaveProperty('x-gone');
      }
    });

    test('text in filters stays text', async (context) => {
      needRealKong(context);
      const path = { type: 'full', value: '/$(error(1))/"]]\r\nx: y' } as const;
      const encoded = '/$(error(1))/%22%5D%5D%0D%0Ax:%20y';
      const rules = [
        ...HOSTILE.map((value, i) =>
          rule(`/${i}`, 'b', { requestHeaders: set('x-v', value), responseHeaders: set('x-v', value) }),
        ),
        rule('/full', forward('b', { rewrite: { path } })),
        rule('/prefix', forward('b', { rewrite: { path: { ...path, type: 'prefix' } } })),
        rule('/redirect', redirect({ path })),
      ];
      expect((await rig.serve([route('r', HOST, rules)])).refusals()).toEqual([]);
      for (const [i, value] of HOSTILE.entries()) {
        const { headers, seen } = await rig.send({ path: `/${i}` });
        expect([headers['x-v'], seen?.headers['x-v']]).toEqual([value, value]);
      }
      expect((await rig.send({ path: '/full' })).seen?.url).toBe(encoded);
      expect((await rig.send({ path: '/prefix/x' })).seen?.url).toBe(`${encoded}/x`);
      expect(await rig.outcome({ path: '/redirect' })).toBe(`302 http://a.test${encoded}`);
    });

    const REWRITES: readonly [prefix: string, change: PathChange, asked: string, sent: string][] = [
      ['/foo', { type: 'full', value: '/one' }, '/foo/bar?q=1', '/one?q=1'],
      ['/foo', { type: 'prefix', value: '/xyz' }, '/foo/bar?q=1', '/xyz/bar?q=1'],
      ['/foo', { type: 'prefix', value: '/xyz/' }, '/foo/a%20b%2Fc', '/xyz/a%20b%2Fc'],
      ['/foo', { type: 'prefix', value: '/xyz' }, '/foo', '/xyz'],
      ['/foo', { type: 'prefix', value: '/xyz' }, '/foo/', '/xyz/'],
      ['/foo', { type: 'prefix', value: '' }, '/foo/bar', '/bar'],
      ['/foo', { type: 'prefix', value: '/' }, '/foo', '/'],
      ['/foo', { type: 'prefix', value: '/' }, '/foo/', '/'],
      ['/', { type: 'prefix', value: '/xyz' }, '/bar', '/xyz/bar'],
      ['/', { type: 'prefix', value: '/xyz' }, '/', '/xyz'],
    ];

    test('hosts and paths are rewritten without Lua', async () => {
      const routes = REWRITES.map(([prefix, path], i) =>
        route(`r${i}`, both(`${i}.test`), [rule(prefix, forward('b', { rewrite: { host: 'new.test', path } }))]),
      );
      await rig.serve(routes, NO_LUA);
      for (const [i, [, , path, url]] of REWRITES.entries()) {
        expect((await rig.send({ host: `${i}.test`, path })).seen).toMatchObject({
          url,
          headers: { host: 'new.test' },
        });
      }
    });

    test("a prefix is replaced as well where it overlaps another route's path", async (context) => {
      needRealKong(context);
      const rewriting = rule('/foo', forward('b', { rewrite: { path: { type: 'prefix', value: '/xyz' } } }));
      await rig.serve([
        route('r', both('*.test'), [rewriting]),
        route('other', both(), [rule(match('=/foo/a%20b', { method: 'GET', headers: { x: '1' } }), 'other')]),
      ]);
      expect((await rig.send({ path: '/foo/a%20b?q=1', headers: { x: '1' } })).seen?.url).toBe('/xyz/a%20b?q=1');
    });

    test('redirects change paths as rewrites do', async (context) => {
      needRealKong(context);
      await rig.serve(
        REWRITES.map(([prefix, path], i) => route(`r${i}`, both(`${i}.test`), [rule(prefix, redirect({ path }))])),
      );
      for (const [i, [, , path, url]] of REWRITES.entries()) {
        expect(await rig.outcome({ host: `${i}.test`, path })).toBe(`302 http://${i}.test${url}`);
      }
    });

    test.for(['a.test', '*.test'])(
      "a redirect's port is the filter's, its scheme's or the listener's (%s)",
      async (host, context) => {
        // Only Lua can keep a host that is not known beforehand.
        const lua = host.startsWith('*') && Boolean(needRealKong(context));
        const cases: [Partial<RedirectAction>, string][] = [
          [{}, '302 http://a.test:8080'],
          [{ host: 'b.test', status: 301 }, '301 http://b.test:8080'],
          [{ scheme: 'https', status: 303 }, '303 https://a.test'],
          [{ scheme: 'http', status: 307 }, '307 http://a.test'],
          [{ port: 80, status: 308 }, '308 http://a.test'],
          [{ port: 443 }, '302 http://a.test:443'],
          [{ scheme: 'https', port: 8443 }, '302 https://a.test:8443'],
        ];
        await rig.serve(
          [
            route(
              'r',
              [http(host, { ports: [8080] })],
              cases.map(([action], i) => rule(`/${i}`, redirect(action))),
            ),
          ],
          { lua },
        );
        const paths = cases.map((_, i) => `/${i}/x?q=1`);
        expect(await outcomes(paths, { host: 'a.test:1234' })).toEqual(cases.map(([, start], i) => start + paths[i]));
      },
    );

    test('a redirect keeps the scheme and the port of the listener that was used', async (context) => {
      needRealKong(context);
      await rig.serve([
        route('r', [http('a.test', { ports: [80, 8080] }), https('a.test')], [rule('/', redirect({ host: 'b.test' }))]),
      ]);
      expect(await rig.outcome({})).toBe('302 http://b.test/');
      expect(await rig.outcome({ host: 'a.test:8080' })).toBe('302 http://b.test:8080/');
      expect(await rig.outcome({ scheme: 'https' })).toBe('302 https://b.test/');
    });

    test('a redirect comes after every guard, however late that runs', async (context) => {
      needRealKong(context);
      const late = plugin(
        'post-function',
        { access: ['if not kong.request.get_header("pass") then kong.response.exit(403) end'] },
        { guard: true },
      );
      const away = redirect({ scheme: 'https' });
      await rig.serve([
        route(
          'r',
          [http('a.test')],
          [rule('/key', away, { plugins: [KEY_AUTH] }), rule('/late', away, { plugins: [late] })],
        ),
      ]);
      expect(await outcomes(['/key', '/late'])).toEqual(['401', '403']);
      expect(await rig.outcome({ path: '/late', headers: { pass: '1' } })).toBe('302 https://a.test/late');
    });

    test("a filter and a user's plugin of its type both take effect, wherever that is attached", async () => {
      const adds = (value: string, more = {}) =>
        plugin('request-transformer', { add: { headers: [`x-user:${value}`] } }, more);
      const filter = { requestHeaders: set('x-filter', 'yes') };
      const rules = [
        rule('/global', 'b', filter),
        rule('/service', forward('b', { plugins: [adds('service')] }), filter),
        rule('/route', forward('b', { plugins: [adds('service')] }), { ...filter, plugins: [adds('route')] }),
        rule('/disabled', 'b', { ...filter, plugins: [adds('route', { enabled: false })] }),
        rule('/pair', 'b', { ...filter, plugins: [KEY_AUTH, adds('pair', { consumers: [ALICE] })] }),
        rule('/consumer', 'b', { ...filter, plugins: [KEY_AUTH] }),
      ];
      const globals = [adds('global'), adds('consumer', { consumers: [ALICE] })];
      await rig.serve([route('r', HOST, rules)], { ...NO_LUA, globals, extra: ALICE_ENTITIES });
      for (const place of ['global', 'service', 'route', 'disabled', 'pair', 'consumer']) {
        const { seen } = await rig.send({ path: `/${place}`, headers: { apikey: 'open' } });
        expect(seen?.headers).toMatchObject({ 'x-filter': 'yes', 'x-user': place.replace('disabled', 'global') });
      }
    });

    test('beside a plugin whose config is opaque, Lua carries the filter', async (context) => {
      needRealKong(context);
      const routes = [route('r', HOST, [rule('/', 'b', { responseHeaders: set('x-filter', 'yes') })])];
      const lowering = await rig.serve(routes);
      lowering.globals.set('all', [opaque('response-transformer')]);
      const unsealed = plugin('response-transformer', { add: { headers: ['x-user:yes'] } });
      await rig.post([...lowering.entities(), ...pluginEntities(unsealed, {})]);
      expect((await rig.send({})).headers).toMatchObject({ 'x-filter': 'yes', 'x-user': 'yes' });
    });
  });
});
