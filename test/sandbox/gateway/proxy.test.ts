// With KONG_BIN set these run on real Kong, which shows that they ask of the fake Kong only what Kong does.
import { once } from 'node:events';
import { connect } from 'node:tls';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { makeCertificate } from '../../support/certificates.ts';
import { freePorts, startTestGateway, type TestGateway } from '../../support/gateway.ts';
import { backend, call, post, serve, fakeKong, type CallOptions, uuidOf } from './helpers.ts';

let gateway: TestGateway;
beforeAll(async () => void (gateway = await startTestGateway({ flavor: 'expressions' })));
afterAll(() => gateway.stop());

const get = (path: string, options: CallOptions = {}) => call(gateway.proxyUrl, { path, ...options });
const route = (name: string, fields: object = {}) => ({ name, service: 'svc', paths: [`/${name}`], ...fields });

test.for<[string, string, CallOptions['headers'], boolean]>([
  ['http.path =^ ".png" && http.path contains "img"', '/img/a.png', {}, true],
  ['http.path ~ r#"^/v\\d+$"# && !(http.path == "/v1")', '/v1', {}, false],
  ['http.path ~ "^/(?i)v\\\\d$"', '/V2', {}, true],
  ['http.path == "/a" || http.path == "/b" && http.method == "POST"', '/a', {}, false],
  ['http.path == "/" && http.headers.x_a != "no"', '/', {}, false],
  ['any(lower(http.headers.x_a)) == "q\\"#"', '/', { 'x-a': ['other', 'Q"#'] }, true],
  ['http.queries.v == "a b"', '/?v=a%20b', {}, true],
  ['http.path == "/" && net.dst.port > 80 && net.dst.port < 82', '/', { host: 'a.test:81' }, true],
  ['net.protocol == "https" || tls.sni == "a.test"', '/', {}, false],
])('%s on %s with %j matches: %s', async ([expression, path, headers, matches]) => {
  await serve(gateway, { services: [(await backend()).service], routes: [{ service: 'svc', expression }] });
  expect((await get(path, { headers })).status).toBe(matches ? 200 : 404);
});

test.for(['http.path == "/" &&', 'http.path > 1', '!http.path == "/"', 'http.path == "\\d"', 'http.path ~ "(?=a)"'])(
  '%s is refused',
  async (expression) => expect((await post(gateway, { routes: [{ expression }] })).status).toBe(400),
);

test('the narrowest instance of a plugin is the only one that runs, even after another ended the request', async () => {
  const mark = (value: string, scope: object) => ({
    name: 'response-transformer',
    config: { append: { headers: [`x-mark:${value}`] } },
    ...scope,
  });
  const { service } = await backend();
  await serve(gateway, {
    services: [service],
    routes: [route('plain'), route('own'), route('guarded')],
    consumers: [{ username: 'ann' }],
    keyauth_credentials: [{ consumer: 'ann', key: 'k' }],
    plugins: [
      { name: 'key-auth', route: 'guarded' },
      mark('global', {}),
      mark('service', { service: 'svc' }),
      mark('own', { route: 'own' }),
      mark('guarded', { route: 'guarded' }),
      mark('ann', { consumer: 'ann' }),
    ],
  });
  const answers = await Promise.all(
    ['/none', '/plain', '/own', '/guarded', '/guarded?apikey=k'].map((path) => get(path)),
  );
  expect(answers.map(({ status, headers }) => `${status} ${String(headers['x-mark'])}`)).toEqual([
    '404 global',
    '200 service',
    '200 own',
    '401 guarded',
    '200 ann',
  ]);
});

test('guards admit only whom they should', async () => {
  await serve(gateway, {
    services: [(await backend()).service],
    routes: ['staff', 'near', 'far', 'token', 'limited'].map((name) => route(name)),
    consumers: [{ username: 'ann' }, { username: 'bob' }],
    basicauth_credentials: ['ann', 'bob'].map((username) => ({ consumer: username, username, password: 'pw' })),
    acls: [{ consumer: 'ann', group: 'staff' }],
    plugins: [
      { name: 'basic-auth', route: 'staff' },
      { name: 'acl', route: 'staff', config: { allow: ['staff'] } },
      { name: 'ip-restriction', route: 'near', config: { allow: ['127.0.0.0/8'] } },
      { name: 'ip-restriction', route: 'far', config: { allow: ['::1'] } },
      { name: 'jwt', route: 'token' },
      { name: 'rate-limiting', route: 'limited', config: { year: 1 } },
    ],
  });
  const statuses = [];
  for (const auth of ['ann:pw', 'bob:pw', 'ann:wrong']) statuses.push((await get('/staff', { auth })).status);
  for (const path of ['/near', '/far', '/token', '/limited', '/limited']) statuses.push((await get(path)).status);
  expect(statuses).toEqual([200, 403, 401, 200, 403, 401, 200, 429]);
});

const TEMPLATED = {
  routes: [route('old', { paths: ['~/old(/.+)?$'] })],
  plugins: [
    {
      name: 'request-transformer',
      route: 'old',
      config: {
        replace: { uri: '$(uri_captures[1] == nil and "/" or "/new" .. uri_captures[1])' },
        add: { headers: ['x-a:$("$")(1+1)', "x-b:$('\\58\\x28')é", 'x-c:$(headers["x-in"] or "none")'] },
      },
    },
  ],
};

test('templates read captures and headers, and can spell out text', async () => {
  await serve(gateway, { services: [(await backend()).service], ...TEMPLATED });
  expect((await get('/old')).body).toMatchObject({ path: '/', headers: { 'x-c': 'none' } });
  expect((await get('/old/x', { headers: { 'x-in': 'in' } })).body).toMatchObject({
    path: '/new/x',
    headers: { 'x-a': '$(1+1)', 'x-b': Buffer.from(':(é').toString('latin1'), 'x-c': 'in' },
  });
});

test('the fake Kong can refuse templates, as Kong does without Lua', async () => {
  const strict = await fakeKong({ refuseTemplates: true });
  await serve(strict, { services: [(await backend()).service], ...TEMPLATED });
  expect((await call(`${strict.proxyUrl}/old`)).status).toBe(500);
});

test('a body is retried past a dead target, and the connection to the live one is kept', async () => {
  const [{ target }, [dead]] = await Promise.all([backend(), freePorts(1)]);
  await serve(gateway, {
    services: [{ name: 'svc', host: 'pool.svc' }],
    routes: [route('pool')],
    upstreams: [{ name: 'pool.svc' }],
    targets: [`127.0.0.1:${dead}`, target].map((address) => ({ upstream: 'pool.svc', target: address })),
  });
  const first = (await get('/pool', { method: 'POST', body: 'one' })).body;
  const second = (await get('/pool', { method: 'POST', body: 'two' })).body;
  expect([first.body, second.body, second.from]).toEqual(['one', 'two', first.from]);
});

test('a silent backend is a 504, and a POST is not sent to it twice', async () => {
  const methods: unknown[] = [];
  const { service } = await backend('silent', ({ method }) => void methods.push(method));
  await serve(gateway, { services: [{ ...service, read_timeout: 200, retries: 1 }], routes: [route('slow')] });
  for (const method of ['POST', 'GET']) expect((await get('/slow', { method })).status).toBe(504);
  await expect.poll(() => methods, { timeout: 30_000 }).toEqual(['POST', 'GET', 'GET']);
});

test('certificates are chosen by SNI', async () => {
  const names = ['a.example.test', '*.example.test'];
  await serve(gateway, {
    certificates: await Promise.all(
      names.map(async (name) => ({ id: uuidOf(name), ...(await makeCertificate({ names: [name] })) })),
    ),
    snis: names.map((name) => ({ name, certificate: uuidOf(name) })),
  });
  async function commonName(servername: string) {
    const port = Number(new URL(gateway.proxyTlsUrl).port);
    const socket = connect({ host: '127.0.0.1', port, servername, rejectUnauthorized: false });
    await once(socket, 'secureConnect');
    const { subject } = socket.getPeerCertificate();
    socket.destroy();
    return subject.CN;
  }
  const presented = await Promise.all(['a.example.test', 'b.example.test', 'other.test'].map(commonName));
  expect(presented).toEqual([...names, 'localhost']);
});
