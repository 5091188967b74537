// `trace`, `diff` and `check --expect`, on files.
import { execFileSync } from 'node:child_process';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { scratch } from '../adapters/files/scratch.ts';
import { lockstep } from '../journal/terminal.ts';
import { makeCertificate } from '../support/certificates.ts';
import * as make from '../support/manifests.ts';
import { yaml } from './checked.ts';

const PLATFORM = [
  make.GATEWAY_CLASS,
  make.gateway({ 'pay.test': 'tls' }),
  make.tlsSecret('tls', await makeCertificate({ names: ['pay.test'] })),
  ...['pay', 'shop', 'blog'].flatMap((team) => [
    make.service(`${team}/web`),
    make.service(`${team}/other`),
    make.plugin(`${team}/keys`, 'key-auth'),
  ]),
];
const at = (host: string, reference: string, options: make.RouteOptions = {}) =>
  make.route(reference, { hostnames: [host], parent: 'default/edge', ...options });
const CHARGES = at('pay.test', 'pay/charges', { plugins: 'keys' });
const OPEN_CHARGES = at('pay.test', 'pay/charges');

const folder = (...team: object[]): string => scratch({ 'platform.yaml': yaml(PLATFORM), 'team.yaml': yaml(team) }).dir;
const FLAVOR = '--router-flavor=expressions';

async function traced(team: object[], ...args: string[]) {
  const dir = folder(...team);
  const { status, stdout, stderr } = await lockstep('trace', '--manifests', dir, FLAVOR, ...args);
  return { status, stderr, text: stdout.replaceAll(`${dir}/`, '') };
}

async function diffed(before: object[], after: object[], ...args: string[]) {
  const { status, stdout, json } = await lockstep('diff', folder(...before), folder(...after), FLAVOR, ...args);
  return { status, stdout, json, lines: stdout.split('\n').filter((line) => /^[!? ] \S/.test(line)) };
}

describe('trace', () => {
  it('prints the listener, the rule, what it beat, the plugins and the request that the backend gets', async () => {
    const rewrite = {
      type: 'URLRewrite',
      urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/v2' } },
    };
    const rules = [{ ...make.rule({ path: '/charges', match: { method: 'POST' } }), filters: [rewrite] }];
    const team = [
      at('pay.test', 'pay/charges', { plugins: 'keys', rules }),
      at('pay.test', 'pay/rest', { path: '/' }),
      make.clusterPlugin('ids', 'correlation-id', {}, true),
    ];
    const { status, text } = await traced(team, '-X', 'POST', '-H', 'apikey: k', 'https://pay.test/charges/7?q=1');
    expect(status).toBe(0);
    expect(text.replace(/until \S+/, 'until then')).toMatchInlineSnapshot(`
      "Forwarded to pay/web:80, behind key-auth

      POST https://pay.test/charges/7?q=1
        fleet        default, with the expressions router
        listener     https-0 of Gateway default/edge: HTTPS on port 443 for pay.test
        certificate  Secret default/tls, for pay.test, until then

      Rule
        HTTPRoute pay/charges spec.rules[0].matches[0] (team.yaml:16): POST pay.test/charges

      It beats
        HTTPRoute pay/rest spec.rules[0].matches[0] (team.yaml:44): pay.test/; the winner has a longer path

      Plugins, in order
        correlation-id    KongClusterPlugin ids, global
        key-auth (guard)  KongPlugin pay/keys, on the route

      The backend gets, beside Kong's X-Forwarded headers
        POST /v2/7?q=1
        host: pay.test
        apikey: k

      Endpoints
        Service pay/web port 80  100%  the input has no endpoints
      "
    `);
  });

  it.each([
    [
      'a mistyped path',
      [CHARGES],
      'pay.test/charge',
      /^404: no rule matches\n[^]*pay\/charges.*it needs the path \/charges/,
    ],
    ['a mistyped host', [CHARGES], 'pai.test/charges', /^404[^]*it needs the host pay.test/],
    [
      'another method',
      [at('pay.test', 'pay/charges', { match: { method: 'PUT' } })],
      'pay.test/charges',
      /^404[^]*needs the method PUT/,
    ],
    [
      'a route that no listener takes',
      [at('pay.test', 'pay/charges', { parent: 'default/gone' })],
      'pay.test/charges',
      /^404[^]*pay\/charges.*it is not served/,
    ],
    [
      'a missing plugin',
      [at('pay.test', 'pay/charges', { plugins: 'gone' })],
      'pay.test/charges',
      /^500: HTTPRoute pay\/charges is closed: .*pay\/gone/,
    ],
    ['a missing Service', [at('pay.test', 'pay/charges', { backend: 'gone' })], 'pay.test/charges', /^500: .*gone/],
    [
      'no endpoints',
      [OPEN_CHARGES, make.endpointSlice('pay/web', 'web', 0)],
      'pay.test/charges',
      /^503: .*no ready endpoint for Service pay\/web/,
    ],
    ['no key', [CHARGES], 'pay.test/charges', /^Forwarded to pay\/web:80, behind key-auth\n.*key-auth answers 401/],
  ])('says first what becomes of %s, and exits with 0', async (_, team, url, expected) => {
    expect(await traced(team, url)).toMatchObject({ status: 0, text: expect.stringMatching(expected) });
  });

  it.each([
    ['v0', '/base/b/c'],
    ['v1', '/baseb/c'],
  ])(
    'strips a prefix that ends within a segment as Kong does under %s, beside a wildcard route too',
    async (handling, sent) => {
      const annotations = { 'strip-path': 'true', 'path-handling': handling };
      const team = [
        make.service('pay/based', { 'konghq.com/path': '/base' }),
        make.ingress('pay/a', { host: 'a.test', paths: { 'ImplementationSpecific /a': 'based' }, annotations }),
      ];
      for (const more of [[], [at('*.test', 'blog/ab')]]) {
        const { text } = await traced([...team, ...more], 'a.test/ab/c', '--router-flavor=traditional');
        expect(text).toContain(`  GET ${sent}\n`);
      }
    },
  );

  it('follows a connection to a TCP listener', async () => {
    const listeners = [{ name: 'db', port: 5432, protocol: 'TCP' }];
    const team = [
      { ...make.gateway(), metadata: { namespace: 'pay', name: 'db' }, spec: { gatewayClassName: 'kong', listeners } },
      make.route('pay/db', {
        kind: 'TCPRoute',
        parent: 'pay/db',
        rules: [{ backendRefs: [{ name: 'web', port: 80 }] }],
      }),
    ];
    expect((await traced(team, 'tcp://db.test:5432')).text).toMatch(/^Forwarded to pay\/web:80[^]*TCPRoute pay\/db/);
    expect((await diffed(team, team.slice(0, 1))).lines).toEqual(['  tcp://*:5432 is now refused']);
  });

  it('is what explain does with a URL', async () => {
    const dir = folder(CHARGES);
    const [one, other] = [
      await lockstep('trace', 'pay.test/charges', '--manifests', dir),
      await lockstep('explain', 'pay.test/charges', '--manifests', dir),
    ];
    expect(other.stdout).toBe(one.stdout);
    expect(one.stdout).toContain('HTTPRoute pay/charges');
  });

  it.each([
    [['/charges'], 'not a URL with a host'],
    [['https:/pay.test/'], 'not a URL with a host'],
    [['pay.test/%zz'], 'bad % escape'],
    [['ftp://pay.test/'], 'scheme must be one of'],
    [['pay.test/', '-H', 'hunter2'], 'header 1 is not of the form'],
    [['pay.test/', '--fleet', 'gone'], 'there is no fleet "gone"'],
  ])('refuses %j with status 2', async (args, cause) => {
    const { status, stderr } = await traced([CHARGES], ...args);
    expect([status, stderr]).toEqual([2, expect.stringContaining(cause)]);
    expect(stderr).not.toContain('hunter2');
  });
});

describe('diff', () => {
  const API = at('shop.test', 'shop/api');
  const weighted = (...weights: number[]) =>
    at('shop.test', 'shop/api', {
      rules: [
        {
          ...make.rule({ path: '/api' }),
          backendRefs: weights.map((weight, i) => ({ name: ['web', 'other'][i], port: 80, weight })),
        },
      ],
    });
  const limit = (minute: number) => make.plugin('shop/limit', 'rate-limiting', { config: { minute } });
  const LIMITED = at('shop.test', 'shop/api', { plugins: 'limit' });
  const grant = {
    apiVersion: 'gateway.networking.k8s.io/v1beta1',
    kind: 'ReferenceGrant',
    metadata: { namespace: 'pay', name: 'callers' },
    spec: {
      from: [{ group: 'configuration.konghq.com', kind: 'KongConsumer', namespace: 'shop' }],
      to: [{ group: 'gateway.networking.k8s.io', kind: 'HTTPRoute' }],
    },
  };
  const ANN = make.consumerWithKey('shop/ann', 'first');
  const anonymous = make.plugin('pay/maybe', 'key-auth', { config: { anonymous: 'guest' } });

  const UNJUDGED = expect.stringContaining('pay/charges may change, and fails on both sides');
  const guardedBy = (plugins: string) => at('pay.test', 'pay/charges', { plugins });
  const toBlog = (options = {}) =>
    at('pay.test', 'pay/charges', {
      ...options,
      rules: [{ backendRefs: [{ namespace: 'blog', name: 'web', port: 80 }] }],
    });
  const gatewayOf = (namespace: string, name: string, gatewayClassName: string) => ({
    ...make.gateway(),
    metadata: { namespace, name },
    spec: { ...(make.gateway()['spec'] as object), gatewayClassName },
  });
  const THEIRS = gatewayOf('default', 'theirs', 'istio');
  const DEDICATED = [
    { ...make.GATEWAY_CLASS, metadata: { name: 'own', annotations: { 'lockstep.internal/fleet': 'dedicated' } } },
    gatewayOf('pay', 'door', 'own'),
  ];
  const external = (externalName: string) => ({
    ...make.service('pay/far'),
    spec: { type: 'ExternalName', externalName },
  });
  const selecting = (app: string) => ({
    ...make.service('pay/some'),
    spec: { ports: [{ port: 80 }], selector: { app } },
  });

  it.each([
    ['a guard that is taken off', [CHARGES], [OPEN_CHARGES], 1, ['! pay.test/charges no longer needs key-auth']],
    ['a guard that is put on', [OPEN_CHARGES], [CHARGES], 0, ['  pay.test/charges now needs key-auth']],
    [
      'an open route within a guarded one',
      [CHARGES],
      [CHARGES, at('pay.test', 'pay/x', { path: '~/charges/[0-9]+/pdf' })],
      1,
      ['! pay.test ~/charges/[0-9]+/pdf no longer needs key-auth'],
    ],
    [
      'a guarded route that leaves its requests to an open one',
      [CHARGES, at('pay.test', 'pay/x', { path: '/' })],
      [at('pay.test', 'pay/x', { path: '/' })],
      1,
      ['! pay.test/charges no longer needs key-auth'],
    ],
    [
      'a guard that lets in anonymous callers',
      [CHARGES],
      [anonymous, at('pay.test', 'pay/charges', { plugins: 'maybe' })],
      1,
      [expect.stringContaining('anonymous callers')],
    ],
    [
      'a closed route that opens',
      [at('pay.test', 'pay/charges', { plugins: 'gone' })],
      [OPEN_CHARGES],
      1,
      ['! pay.test/charges now reaches pay/web:80, with no guard; no longer needs gone'],
    ],
    [
      'a grant to consumers',
      [CHARGES, ...ANN],
      [CHARGES, ...ANN, grant],
      1,
      ['! pay.test/charges now admits the consumers of shop'],
    ],
    [
      'a move to another namespace',
      [API],
      [at('shop.test', 'blog/app', { path: '/api' })],
      1,
      ['! shop.test/api passes from HTTPRoute shop/api to HTTPRoute blog/app; moves from shop/web to blog/web'],
    ],
    ['a newcomer that is alike, and loses by its age', [API], [API, at('shop.test', 'blog/api')], 0, []],
    ['a rename', [CHARGES], [at('pay.test', 'pay/new', { path: '/charges', plugins: 'keys' })], 0, []],
    [
      'an Ingress that becomes an HTTPRoute',
      [make.ingress('shop/api', { host: 'pay.test' })],
      [at('pay.test', 'shop/api')],
      0,
      [],
    ],
    [
      'other weights',
      [weighted(9, 1)],
      [weighted(1, 1)],
      0,
      ['  shop.test/api moves from shop/other (10%), shop/web (90%) to shop/other (50%), shop/web (50%)'],
    ],
    [
      "a plugin's settings",
      [LIMITED, limit(1)],
      [LIMITED, limit(2)],
      0,
      ['  shop.test/api has other settings for rate-limiting'],
    ],
    ['a deletion', [API], [], 0, ['  shop.test/api now gets 404']],
    [
      'a new key',
      ANN,
      make.consumerWithKey('shop/ann', 'second'),
      0,
      ['  KongConsumer shop/ann loses a credential; gains a credential'],
    ],
    [
      'an edit that a missing plugin hides',
      [at('pay.test', 'pay/charges', { plugins: 'gone,keys' })],
      [at('pay.test', 'pay/charges', { plugins: 'gone' })],
      2,
      [UNJUDGED],
    ],
    [
      'an edit that a missing grant hides',
      [toBlog({ plugins: 'keys' })],
      [toBlog()],
      2,
      ['  pay.test/ no longer needs key-auth', UNJUDGED],
    ],
    [
      'an edit to a route of another class',
      [at('pay.test', 'pay/charges', { plugins: 'keys', parent: 'default/theirs' }), THEIRS],
      [at('pay.test', 'pay/charges', { parent: 'default/theirs' }), THEIRS],
      2,
      [UNJUDGED],
    ],
    [
      'a guard that skips preflights',
      [CHARGES],
      [make.plugin('pay/some', 'key-auth', { config: { run_on_preflight: false } }), guardedBy('some')],
      1,
      ['! pay.test/charges no longer needs key-auth for OPTIONS'],
    ],
    [
      'a refusal that now needs a trigger',
      [make.plugin('pay/deny', 'request-termination'), guardedBy('deny')],
      [make.plugin('pay/deny', 'request-termination', { config: { trigger: 'x-go' } }), guardedBy('deny')],
      1,
      [expect.stringMatching(/^! pay.test\/charges .*request-termination/)],
    ],
    [
      'a guard that is lost in a move to another fleet',
      [CHARGES, ...DEDICATED],
      [at('pay.test', 'pay/charges', { parent: 'pay/door' }), ...DEDICATED],
      1,
      [
        '! pay.test/charges in fleet door.pay now reaches pay/web:80, with no guard; needed key-auth in fleet default',
        '  pay.test/charges now gets 404',
      ],
    ],
    [
      "an ExternalName that becomes another namespace's Service",
      [external('api.pay.svc.cluster.local'), at('pay.test', 'pay/charges', { backend: 'far' })],
      [external('web.blog.svc.cluster.local'), at('pay.test', 'pay/charges', { backend: 'far' })],
      1,
      [expect.stringMatching(/^! pay.test\/charges reaches other endpoints/)],
    ],
    [
      "a Service's selector",
      [selecting('a'), at('pay.test', 'pay/charges', { backend: 'some' })],
      [selecting('b'), at('pay.test', 'pay/charges', { backend: 'some' })],
      0,
      ['  Service pay/some selects other pods or ports'],
    ],
    ['weights in the same ratio', [weighted(9, 1)], [weighted(90, 10)], 0, []],
  ])('tells of %s', async (_, before, after, status, lines) => {
    expect(await diffed(before, after)).toMatchObject({ status, lines });
  });

  it('prints nothing at all for a rename', async () => {
    expect((await diffed([API], [at('shop.test', 'shop/new', { path: '/api' })])).stdout).toBe('');
  });

  it("keeps users' text in code spans in Markdown, and gives examples in JSON", async () => {
    const after = [
      CHARGES,
      at('pay.test', 'pay/x', { path: '~/charges/(a|b)', match: { headers: [{ name: 'x-to', value: '`@all`' }] } }),
    ];
    const [, , , , row] = (await diffed([CHARGES], after, '--markdown')).stdout.split('\n');
    expect(row).toContain('| `` pay.test ~/charges/(a\\|b) with x-to: `@all` `` | **`no longer needs key-auth`** |');
    const { result, lines } = (await diffed([CHARGES], after, '--json')).json();
    expect([result, lines[0].example]).toEqual([
      'risky',
      { url: 'https://pay.test/charges/a', method: 'GET', headers: ['x-to: `@all`'] },
    ]);
  });

  it('cannot judge a side that it cannot read', async () => {
    const { status, stdout } = await lockstep('diff', folder(CHARGES), scratch({ 'team.yaml': 'kind: [' }).dir);
    expect([status, stdout]).toEqual([2, expect.stringContaining('team.yaml:1: is not valid YAML')]);
  });

  it('reads git revisions, and leaves the repository as it was', async () => {
    const { dir, write, path } = scratch({
      'deploy/platform.yaml': yaml(PLATFORM),
      'deploy/team.yaml': yaml([CHARGES]),
    });
    const git = (...args: string[]) =>
      execFileSync('git', ['-c', 'user.name=t', '-c', 'user.email=t@t.invalid', ...args], {
        cwd: dir,
        encoding: 'utf8',
        stdio: 'pipe',
      });
    for (const args of [['init'], ['add', '.'], ['commit', '-m', 'first']]) git(...args);
    write('deploy/team.yaml', yaml([OPEN_CHARGES]));
    git('commit', '-am', 'second');
    vi.stubEnv('GIT_DIR', path('.git')).stubEnv('GIT_WORK_TREE', dir);
    onTestFinished(() => void vi.unstubAllEnvs());

    const { status, stdout } = await lockstep('diff', 'HEAD~1:deploy', 'HEAD');
    expect([status, stdout]).toEqual([
      1,
      expect.stringMatching(/no longer needs key-auth[^]*\(HEAD:deploy\/team.yaml:\d+\)/),
    ]);
    expect((await lockstep('diff', 'HEAD:deploy', path('deploy'))).status).toBe(0);
    expect((await lockstep('diff', 'nowhere', 'HEAD')).stderr).toContain(
      'nowhere is no file or folder, nor a git revision',
    );
    expect((await lockstep('diff', 'HEAD:gone', 'HEAD')).stderr).toContain('has no gone');
    expect(git('status', '--porcelain')).toBe('');
  });
});

describe('check --expect', () => {
  async function checked(expectations: string, more: object[] = []) {
    const { dir, path } = scratch({
      'all.yaml': yaml([...PLATFORM, CHARGES, at('shop.test', 'shop/api'), ...more]),
      'expect.yaml': expectations,
    });
    const { status, stdout } = await lockstep('check', dir, '--expect', path('expect.yaml'));
    return {
      status,
      lines: stdout
        .replaceAll(`${dir}/`, '')
        .split('\n')
        .filter((line) => /^(expect|Clean)/.test(line)),
    };
  }

  it('is clean when they hold, with the file among the manifests', async () => {
    const file = `\uFEFF- request: POST pay.test/charges\r\n  backend: pay/web:80\r\n  guards: [key-auth, keys]\r\n  status: 401\r\n- {request: shop.test/api, guards: [], status: 200}\r\n- {request: shop.test/, status: 404}\r\n`;
    expect(await checked(file)).toEqual({ status: 0, lines: [expect.stringContaining('and 3 expectations')] });
  });

  it('names the line of each that does not', async () => {
    const file =
      '- request: shop.test/api\n  guards: key-auth\n  backend: shop/other\n- request: pay.test/charges\n  headers: {apikey: k}\n  status: 401\n  guards: []\n';
    expect(await checked(file)).toEqual({
      status: 1,
      lines: [
        'expect.yaml:2: error: GET http://shop.test/api should need key-auth, and it has no guard. Forwarded to shop/web:80',
        'expect.yaml:3: error: GET http://shop.test/api should reach shop/other. Forwarded to shop/web:80',
        'expect.yaml:6: error: GET http://pay.test/charges should get 401. Forwarded to pay/web:80, behind key-auth',
        'expect.yaml:7: error: GET http://pay.test/charges should need no guard, and its guards are key-auth',
      ],
    });
  });

  it.each([
    ['{request: "http://shop.test:81/api", status: 200}', 'has no listener with that scheme and port'],
    ['{request: shop.test/half, status: 200}', 'should get 200'],
    ['{request: shop.test/half, backend: shop/web}', 'should reach shop/web'],
    ['{request: shop.test/maybe, guards: [key-auth]}', 'should need key-auth'],
    ['{request: shop.test/api, fleet: gone, status: 200}', 'there is no fleet gone'],
  ])('does not let %s hold', async (expectation, cause) => {
    const backendRefs = ['web', 'gone'].map((name) => ({ name, port: 80 }));
    const { status, lines } = await checked(`- ${expectation}`, [
      at('shop.test', 'shop/half', { rules: [{ ...make.rule({ path: '/half' }), backendRefs }] }),
      make.plugin('shop/maybe', 'key-auth', { config: { anonymous: 'guest' } }),
      at('shop.test', 'shop/maybe', { plugins: 'maybe' }),
    ]);
    expect([status, lines]).toEqual([1, expect.arrayContaining([expect.stringContaining(cause)])]);
  });

  it.each([
    ['- {request: a.test, headers: {x-v: 1.0}, status: 404}', 'put a number in quotes'],
    ['# nothing\n', 'expect.yaml: error: has no expectation'],
    ['- {request: a.test, status: 404}\n- request: a.test\n', 'expect.yaml:2: error: an expectation expects nothing'],
    ['- request: a.test\n  guard: [key-auth]\n', 'has guard; the fields are'],
    ['- request: a.test\n  backend: web\n', 'expect.yaml:2: error: backend must be a Service, as NAMESPACE/NAME'],
    ['- request: /api\n  status: 404\n', 'expect.yaml:1: error: that is not a URL with a host'],
  ])('refuses %j', async (file, cause) => {
    expect(await checked(file)).toEqual({ status: 2, lines: [expect.stringContaining(cause)] });
  });
});
