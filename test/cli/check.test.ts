import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import type { Report } from '../../src/cli/check/report.ts';
import { request } from '../../src/sandbox/demo/request.ts';
import { makeCertificate } from '../support/certificates.ts';
import { startTestGateway, type TestGateway } from '../support/gateway.ts';
import {
  clusterPlugin,
  consumer,
  consumerWithKey,
  gateway,
  GATEWAY_CLASS,
  ingress,
  plugin,
  route,
  rule,
  secret,
  service,
  tlsSecret,
} from '../support/manifests.ts';
import { checked, fromSecret, yaml } from './checked.ts';

describe('with no Kong', () => {
  it('passes what is clean, and says what it did not check', async () => {
    const report = await checked([route('shop', { plugins: 'auth' }), plugin('auth', 'key-auth')]);
    expect(report).toMatchObject({ result: 'clean', objects: 5, problems: [] });
    expect(report.text).toMatch(/Not checked:\n.*Plugins' settings.*--kong-admin-url/);
  });

  it('reports a cause once, at its line, with all that it takes down', async () => {
    const { result, text } = await checked([
      plugin('auth', 'key-auth', fromSecret('gone')),
      route('cart', { plugins: 'auth' }),
      route('till', { extension: 'auth' }),
      route('bystander'),
    ]);
    expect(result).toBe('refused');
    expect(text.split('\n\n')[0]?.split('\n')).toEqual([
      'team.yaml:7: error: KongPlugin default/auth: configFrom: Secret "gone" does not exist',
      '    also closes HTTPRoute default/cart (team.yaml:12)',
      '    also closes HTTPRoute default/till (team.yaml:33)',
      '    hint: if it is kept elsewhere, add its file to the paths, or give --assume secrets',
    ]);
  });

  it.each([
    ['a missing plugin', [route('a', { plugins: 'typo' })], 'konghq.com/plugins: typo', /default\/typo does not exist/],
    ['a missing Service', [route('a', { backend: 'typo' })], '- name: typo', /default\/typo does not exist/],
    ['a mistyped Gateway', [route('a', { parent: 'egde' })], '- namespace: default', /egde is not in the input/],
    ['a route with no parent', [{ ...route('a'), spec: {} }], 'spec: {}', /names no Gateway/],
    ['a Gateway with no class', [{ ...gateway(), metadata: { name: 'b' }, spec: {} }], 'spec: {}', /names no class/],
    ['a field of the wrong type', [route('a', { hostnames: 'shop.test' as never })], 'hostnames: shop.test', /./],
    ['a credential that is not there', [consumer('till')], 'credentials:', /till-key.* does not exist/],
    ['a plugin that nothing names yet', [plugin('a', 'cors', fromSecret('gone'))], 'configFrom:', /does not exist/],
    [
      'a mistyped group',
      [{ ...plugin('a', 'cors'), apiVersion: 'konghq.com/v1' }],
      'apiVersion: konghq.com/v1',
      /group/,
    ],
    [
      'a kind that only KIC serves',
      [{ apiVersion: 'configuration.konghq.com/v1beta1', kind: 'TCPIngress', metadata: { name: 'db' } }],
      'apiVersion: configuration.konghq.com/v1beta1',
      /use a TCPRoute/,
    ],
  ])('refuses %s', async (_, objects, at, message) => {
    expect(await checked(objects)).toMatchObject({
      result: 'refused',
      problems: [{ severity: 'error', at, message: expect.stringMatching(message) }],
    });
  });

  it('lays a clash at the door of one of the two', async () => {
    const { problems } = await checked([...consumerWithKey('a', 'same-key'), ...consumerWithKey('b', 'same-key')]);
    expect(problems).toMatchObject([{ severity: 'error', object: 'KongConsumer default/b' }]);
  });

  it('judges for the router that it is told of', async () => {
    const byQuery = [route('a', { match: { queryParams: [{ name: 'v', value: '2' }] } })];
    expect((await checked(byQuery)).problems).toMatchObject([{ message: expect.stringContaining('expressions') }]);
    expect((await checked(byQuery, { routerFlavor: 'expressions' })).result).toBe('clean');
  });

  it("judges a dedicated fleet's routes too, apart from the shared fleet's", async () => {
    const metadata = { name: 'own', annotations: { 'lockstep.internal/fleet': 'dedicated' } };
    const tenant = [
      { ...GATEWAY_CLASS, metadata },
      { ...gateway(), metadata: { name: 'own' }, spec: { ...(gateway()['spec'] as object), gatewayClassName: 'own' } },
      route('shared', { path: '/' }),
      route('fine', { parent: 'own', path: '/' }),
    ];
    const clean = await checked(tenant);
    expect(clean).toMatchObject({ result: 'clean', problems: [] });
    expect(clean.text).not.toContain('default/fine');
    const byQuery = route('query', { parent: 'own', match: { queryParams: [{ name: 'v', value: '2' }] } });
    expect((await checked([...tenant, byQuery])).problems).toMatchObject([{ object: 'HTTPRoute default/query' }]);
  });

  it('says when a broken global guard would hold every push', async () => {
    const from = { configFrom: { secretKeyRef: { namespace: 'default', name: 'gone', key: 'config' } } };
    const report = await checked([clusterPlugin('auth', 'key-auth', from, true), route('a')]);
    expect(report).toMatchObject({ result: 'refused', config: undefined });
    expect(report.text).toContain('No change would reach any gateway');
  });

  it('redacts every secret in the configuration, and quotes none in the report', async () => {
    const pair = await makeCertificate({ names: ['shop.test'] });
    const report = await checked(
      [
        ...consumerWithKey('till', 'hunter2'),
        secret('settings', { config: 'key_names: [hunter3]' }),
        plugin('auth', 'key-auth', fromSecret('settings')),
        plugin('inline', 'request-transformer', { config: { add: { headers: ['token:hunter4'] } } }),
        secret('torn', { config: '{"hunter5' }),
        plugin('broken', 'cors', fromSecret('torn')),
        tlsSecret('shop-tls', pair),
        route('shop', { plugins: 'auth,inline' }),
      ],
      { platform: yaml([GATEWAY_CLASS, gateway({ 'shop.test': 'shop-tls' }), service('web')]) },
    );
    const redacted = '{vault://redacted-value}';
    expect(report.config).toMatchObject({
      keyauth_credentials: [{ key: redacted }],
      certificates: [{ key: redacted }],
    });
    expect(report.problems).toMatchObject([{ object: 'KongPlugin default/broken' }]);
    expect(JSON.stringify(report)).not.toMatch(/hunter|PRIVATE KEY/);
  });
});

describe("a team's part of the whole", () => {
  const part = [
    route('shop', { plugins: 'auth,limit' }),
    plugin('limit', 'rate-limiting', fromSecret('limits')),
    consumer('till'),
  ];

  it('stands in for what it is told to assume, and lists it', async () => {
    const report = await checked(part, { platform: '# none', assume: ['secrets', 'services', 'plugins'] });
    expect(report).toMatchObject({ result: 'clean', problems: [] });
    expect(report.assumed).toEqual([
      'Gateway default/edge',
      'KongPlugin default/auth',
      'Secret default/limits',
      'Secret default/till-key',
      'Service default/web',
    ]);
  });

  it("stands in for a backend's CA, and for a plugin on a stream route", async () => {
    const trusting = service('web', {
      'konghq.com/protocol': 'https',
      'konghq.com/tls-verify': 'true',
      'konghq.com/ca-certificates-secrets': 'ca',
    });
    const rules = [{ backendRefs: [{ name: 'db', port: 80 }] }];
    const objects = [
      trusting,
      ingress('shop'),
      service('db'),
      route('db', { kind: 'TCPRoute', plugins: 'fence', rules }),
    ];
    const report = await checked(objects, { platform: '# none', assume: ['secrets', 'plugins'] });
    expect(report).toMatchObject({ result: 'clean', problems: [] });
  });

  it.each([undefined, 443])('takes two missing Gateways not to clash, when routes ask for port %s', async (port) => {
    const on = (name: string, parents: string[], backend = 'web') => {
      const { spec, ...rest } = route(name, { backend });
      return { ...rest, spec: { ...spec, parentRefs: parents.map((parent) => ({ name: parent, port })) } };
    };
    const platform = yaml([service('web')]);
    expect(await checked([on('a', ['inner', 'outer'])], { platform })).toMatchObject({ result: 'clean', problems: [] });
    const { problems } = await checked([on('a', ['inner']), on('b', ['outer'], 'typo')], { platform });
    expect(problems).toMatchObject([{ object: 'HTTPRoute default/b', at: '- name: typo' }]);
  });

  it("assumes the Secret of a Gateway's client certificate", async () => {
    const edge = gateway();
    const tls = { backend: { clientCertificateRef: { name: 'client' } } };
    const platform = yaml([GATEWAY_CLASS, { ...edge, spec: { ...edge.spec, tls } }, service('web')]);
    expect((await checked([route('a')], { platform })).result).toBe('refused');
    const report = await checked([route('a')], { platform, assume: ['secrets'] });
    expect(report).toMatchObject({ result: 'clean', assumed: ['Secret default/client'] });
  });

  it('assumes only the Gateway unasked', async () => {
    expect(await checked(part, { platform: '# none' })).toMatchObject({
      result: 'refused',
      assumed: ['Gateway default/edge'],
    });
  });

  it('does not call clean what it could not judge', async () => {
    const classless = { ...consumer('till', { credentials: [] }), metadata: { name: 'till' } };
    expect(await checked([classless])).toMatchObject({ result: 'incomplete', problems: [{ severity: 'unjudged' }] });
    const elsewhere = await checked([route('shop')], {
      flags: { 'gateway-api-controller-name': 'example.test/other' },
    });
    expect(elsewhere).toMatchObject({
      result: 'incomplete',
      problems: [{ hint: expect.stringContaining('--ingress-class') }],
    });
  });
});

describe('input', () => {
  const objects = [route('shop', { plugins: 'auth' }), plugin('auth', 'key-auth'), ...consumerWithKey('till', 'key')];
  const exported = objects.map((object) => ({
    ...object,
    metadata: { ...object.metadata, uid: 'from-a-cluster', resourceVersion: '7', generation: 3, managedFields: [{}] },
    status: { conditions: [] },
  }));
  const outcome = ({ result, config }: Pick<Report, 'result' | 'config'>) => ({ result, config });

  it.each([
    ['BOM and CRLF', `\uFEFF${yaml(objects).replaceAll('\n', '\r\n')}`],
    ['JSON', JSON.stringify(objects, undefined, '\t')],
    ['kubectl get -o yaml', stringify({ apiVersion: 'v1', items: exported, kind: 'List', metadata: {} })],
    ['no namespace', yaml(objects).replaceAll(/^ {2}namespace: default\n/gm, '')],
    [
      'helm template',
      [
        '',
        '# Source: empty.yaml\n',
        'apiVersion: apps/v1\nkind: Deployment\nmetadata: { name: web }\n',
        yaml(objects),
      ].join('---\n'),
    ],
  ])('gives the same for %s as for clean files', async (_, text) => {
    const clean = await checked(objects);
    expect(clean.result).toBe('clean');
    expect(outcome(await checked(text))).toEqual(outcome(clean));
  });

  it('judges nothing while a file cannot be read, as its objects would seem to be missing', async () => {
    const { result, text } = await checked(`${yaml([route('shop', { plugins: 'auth' })])}---\nkind: "KongPl`);
    expect(result).toBe('incomplete');
    expect(text).toMatch(/^team\.yaml:\d+: error: is not valid YAML.*\n\nNothing was checked/);
  });

  it('warns of an object that is defined twice, and refuses input with no object', async () => {
    expect(await checked([service('web')])).toMatchObject({ result: 'clean', problems: [{ severity: 'warning' }] });
    await expect(checked('# nothing', { platform: '' })).rejects.toThrow('there is no object');
  });
});

describe('with --kong-admin-url', () => {
  let kong: TestGateway;
  let flags: GivenFlags;
  beforeAll(async () => {
    kong = await startTestGateway({ flavor: 'traditional_compatible' });
    flags = { 'kong-admin-url': kong.adminUrl };
  });
  afterAll(() => kong.stop());

  it('finds what only Kong knows, and changes nothing there', async () => {
    const report = await checked(
      [
        plugin('limit', 'rate-limiting', { config: { minute: 'hunter2' } }),
        plugin('unused', 'no-such-plugin'),
        route('limited', { plugins: 'limit' }),
        route('odd', { rules: [rule({ path: '/odd' }), rule({ path: '~/x{2,1}' })] }),
        route('bystander'),
      ],
      { flags },
    );
    expect(report).toMatchObject({ result: 'refused', kong: { flavor: 'traditional_compatible' } });
    expect(report.problems).toMatchObject([
      { field: 'config.minute', at: 'minute: hunter2', takesDown: ['closed HTTPRoute default/limited'] },
      { field: 'plugin', at: 'plugin: no-such-plugin', takesDown: [] },
      { field: 'spec.rules[1].matches[0]', object: 'HTTPRoute default/odd' },
    ]);
    expect(report.text).not.toContain('hunter2');
    expect(JSON.parse((await request(`${kong.adminUrl}/status`)).body).configuration_hash).toMatch(/^0+$/);
  });

  it("names an Ingress's path as it is written", async () => {
    const paths = { '/a': 'web', '/b': 'web', 'ImplementationSpecific /~/x{2,1}': 'web' };
    const { problems } = await checked([ingress('shop', { paths })], { flags });
    expect(problems).toMatchObject([{ field: 'spec.rules[0].http.paths[2]', at: '- path: /~/x{2,1}' }]);
  });

  it("does not hold an assumed Secret's made-up content against a plugin", async () => {
    const objects = [plugin('limit', 'rate-limiting', fromSecret('limits')), route('a', { plugins: 'limit,other' })];
    const report = await checked(objects, { flags, assume: ['secrets', 'plugins'] });
    expect(report.result).toBe('clean');
    expect(report.text).toContain('Settings that come from an assumed Secret: KongPlugin default/limit');
  });

  it('cannot run against what is no Admin API, or has another router', async () => {
    await expect(checked([], { flags: { 'kong-admin-url': kong.proxyUrl } })).rejects.toThrow('cannot use Kong at');
    await expect(checked([], { flags, routerFlavor: 'expressions' })).rejects.toThrow('not expressions');
  });
});
