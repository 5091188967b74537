import { describe, expect, it } from 'vitest';
import { stringify } from 'yaml';
import type { RawObject } from '../../src/model/ports/cluster.ts';
import { clusterPlugin, consumer, consumerWithKey, ingress, plugin } from '../support/manifests.ts';
import { route, rule, secret, service } from '../support/manifests.ts';
import { Platform, type PlatformOptions } from './platform.ts';

type Row = [what: string, type: string, config: object];

const LUA = { access: ['return'] };
const VAULTED = '{vault://env/example}';
const AWS = { aws_key: 'id', aws_secret: 'secret', aws_region: 'eu-west-1', function_name: 'f' };
const AWS_AUTH = { aws_access_key_id: 'id', aws_secret_access_key: 'secret' };
const LOGGERS = ['http-log', 'tcp-log', 'udp-log', 'syslog', 'loggly'];

const header = (value: string) => ({ add: { headers: [`x-value:${value}`] } });
const model = (provider: string, options: object = {}, auth: object = {}) => ({ auth, model: { provider, options } });
const bedrockIn = (region: string) => model('bedrock', { bedrock: { aws_region: region } }, AWS_AUTH);

const PRIVILEGED: Row[] = [
  ['Lua', 'pre-function', LUA],
  ['Lua', 'post-function', LUA],
  ...LOGGERS.map((type): Row => ['Lua fields', type, { custom_fields_by_lua: { x: 'return 1' } }]),
  ['a call in a template', 'request-transformer', header('$(tostring(1))')],
  ['a method of a lookup', 'request-transformer', header('$(headers.host:upper())')],
  ['a call after a lookup', 'request-transformer', header('$(headers.a) $(type "")')],
  ['a template over several lines', 'request-transformer', header('$(headers.a or\n(function() end)())')],
  ["other plugins' data", 'request-transformer', { replace: { uri: '/$(shared.value)' } }],
  ['a file', 'file-log', { path: '/tmp/log' }],
  ['storage and certificates', 'acme', { account_email: 'a@example.test' }],
  ['a file', 'grpc-gateway', { proto: 'a.proto' }],
  ['a file', 'grpc-web', { proto: 'a.proto' }],
  ['a vault', 'http-log', { http_endpoint: VAULTED }],
  ['a vault in a map', 'http-log', { http_endpoint: 'http://logs.test', headers: { token: VAULTED } }],
  ['a vault in a record', 'rate-limiting', { minute: 1, redis: { password: VAULTED } }],
  ['a vault in a list', 'custom', { tokens: [VAULTED] }],
  ["the gateway's log", 'opentelemetry', { logs_endpoint: 'http://logs.test' }],
  ['other shared memory', 'proxy-cache', { strategy: 'memory', memory: { dictionary_name: 'kong_secrets' } }],
  ['the Admin API', 'http-log', { http_endpoint: 'http://127.0.0.1:8001/' }],
  ['the Admin API by name', 'zipkin', { http_endpoint: 'https://user@LocalHost:8444' }],
  ['the Admin API by IPv6', 'opentelemetry', { traces_endpoint: 'https://[::1]:8444/' }],
  ['the Admin API with its port in hex', 'http-log', { http_endpoint: 'http://127.0.0.1:0x1f41/' }],
  ['the Admin API with its port as a fraction', 'http-log', { http_endpoint: 'http://127.0.0.1:8001.0/' }],
  ["the gateway's role", 'aws-lambda', { function_name: 'f' }],
  ["the gateway's role, by null keys", 'aws-lambda', { ...AWS, aws_key: null, aws_secret: null }],
  ['any host', 'aws-lambda', { ...AWS, host: 'other.test' }],
  ['any proxy', 'aws-lambda', { ...AWS, proxy_url: 'http://other.test' }],
  ['any token service', 'aws-lambda', { ...AWS, aws_sts_endpoint_url: 'http://other.test' }],
  ['any domain', 'azure-functions', { appname: 'a', hostdomain: 'other.test' }],
  ['an address as the app', 'azure-functions', { appname: 'other.test:81' }],
  ["the gateway's role", 'ai-proxy', model('bedrock')],
  ["the gateway's secret key", 'ai-proxy', model('bedrock', {}, { aws_access_key_id: 'id' })],
  ["the gateway's account", 'ai-proxy', model('gemini', {}, { gcp_use_service_account: true })],
  ['any URL', 'ai-proxy', model('openai', { upstream_url: 'http://other.test' })],
  ['any endpoint', 'ai-proxy', model('gemini', { gemini: { api_endpoint: 'other.test' } })],
  ['an address as the instance', 'ai-proxy', model('azure', { azure_instance: 'other.test/' })],
  ['an instance that the caller picks', 'ai-proxy', model('azure', { azure_instance: '$(headers.instance)' })],
  ['an address as the region', 'ai-proxy', bedrockIn('a@other.test/')],
  ["the gateway's role", 'ai-request-transformer', { llm: model('bedrock') }],
  ['any proxy', 'ai-request-transformer', { llm: model('openai'), http_proxy_host: 'other.test' }],
  ['any proxy', 'ai-response-transformer', { llm: model('openai'), https_proxy_host: 'other.test' }],
];

const ORDINARY: Row[] = [
  ['plain text', 'request-transformer', header('costs $5 (net)')],
  ['a header', 'request-transformer', header('$(headers.host)')],
  ['a default', 'request-transformer', header('$(headers["x-user"] or query_params.user or \'nobody\')')],
  ['captures', 'request-transformer', { replace: { uri: "/v2/$(uri_captures[1])/$(uri_captures['id'])" } }],
  ['what only looks like a template', 'response-transformer', header('$(date())')],
  ['the mention of a vault', 'request-termination', { message: `write ${VAULTED}` }],
  ['a collector', 'http-log', { http_endpoint: 'http://logs.test:8001/', custom_fields_by_lua: {} }],
  ['a sidecar', 'opentelemetry', { traces_endpoint: 'http://localhost:4318/v1/traces', logs_endpoint: null }],
  ['a collector', 'tcp-log', { host: 'logs.test', port: 514 }],
  ["a developer's origin", 'cors', { origins: ['http://localhost:8001'] }],
  ["a developer's machine", 'redirect', { location: 'http://localhost:8001/callback' }],
  ['Redis', 'rate-limiting', { minute: 1, policy: 'redis', redis: { host: 'redis.test', password: 'p' } }],
  ['the usual memory', 'proxy-cache', { strategy: 'memory', memory: { dictionary_name: 'kong_db_cache' } }],
  ['no file', 'grpc-web', {}],
  ['keys of its own', 'aws-lambda', AWS],
  ['an app', 'azure-functions', { appname: 'my-app', hostdomain: 'azurewebsites.net' }],
  ['a key of its own', 'ai-proxy', model('openai', {}, { header_value: 'Bearer x', gcp_use_service_account: false })],
  ['an instance', 'ai-proxy', model('azure', { azure_instance: 'my-team' })],
  ['keys of its own', 'ai-proxy', bedrockIn('eu-west-1')],
  ['anything', 'custom', { host: 'other.test', path: '/a', proto: 'tcp' }],
];

const fromSecret = { secretKeyRef: { name: 'settings', key: 'value' } };
const inline = (config: object) => [{ config }];

/** Each way to write a configuration: the plugin's fields, and then the Secret that they need. */
const SOURCES: Record<string, (config: object) => object[]> = {
  inline,
  'configFrom in JSON': (config) => [{ configFrom: fromSecret }, { value: JSON.stringify(config) }],
  'configFrom in YAML': (config) => [{ configFrom: fromSecret }, { value: stringify(config) }],
  configPatches: (config) => {
    const leaves = leavesOf(config, '');
    const configPatches = leaves.map(([path], index) => ({
      path,
      valueFrom: { secretKeyRef: { name: 'settings', key: `k${index}` } },
    }));
    return [
      { configPatches },
      Object.fromEntries(leaves.map(([, leaf], index) => [`k${index}`, JSON.stringify(leaf)])),
    ];
  },
};

function leavesOf(value: unknown, path: string): [string, unknown][] {
  const children = typeof value === 'object' && value !== null ? Object.entries(value) : [];
  if (children.length === 0) return path ? [[path, value]] : [];
  return children.flatMap(([key, child]) => leavesOf(child, `${path}/${key}`));
}

function using(namespace: string, name: string, type: string, [fields, values]: object[]): RawObject[] {
  const own = JSON.parse(JSON.stringify(fields).replaceAll('"settings"', `"${name}"`)) as object;
  return [
    ...(values ? [secret(`${namespace}/${name}`, { ...values })] : []),
    plugin(`${namespace}/${name}`, type, own),
    route(`${namespace}/${name}`, { plugins: name, hostnames: [`${namespace}.test`] }),
  ];
}

function inEveryWay(type: string, config: object) {
  const ways = Object.entries(SOURCES).map(([way, write], index) => ({ way, name: `p${index}`, parts: write(config) }));
  const platform = new Platform([
    ...['red', 'kong'].flatMap((namespace) => ways.flatMap(({ name, parts }) => using(namespace, name, type, parts))),
    clusterPlugin('offered', type, { config }),
    route('blue/shop', { plugins: 'offered' }),
  ]);
  const servedIn = (namespace: string) =>
    ways.filter(({ name }) => platform.pluginsFrom(`KongPlugin/${namespace}/${name}`).length > 0).map(({ way }) => way);
  return { platform, servedIn };
}

describe("a tenant's plugin", () => {
  it.each(PRIVILEGED)('may not have %s in %s, which the platform may use and offer', (_, type, config) => {
    const { platform, servedIn } = inEveryWay(type, config);
    expect(servedIn('red')).toEqual([]);
    expect(platform.told('KongPlugin/red/p0')).toMatch(/KongClusterPlugin.*add red to --trusted-namespaces/);
    expect(servedIn('kong')).toEqual(Object.keys(SOURCES));
    expect(platform.pluginsFrom('KongClusterPlugin//offered')).toEqual([type]);
  });

  it.each(ORDINARY)('may have %s in %s', (_, type, config) => {
    const { platform, servedIn } = inEveryWay(type, config);
    expect(platform.told('KongPlugin/red/p0')).toBe('');
    expect(servedIn('red')).toEqual(Object.keys(SOURCES));
  });

  it.each([
    ['JSON escapes', '{"http_endpoint": "\\u007bvault://env/example}"}'],
    ['YAML escapes', 'http_endpoint: "\\x7bvault://env/example}"'],
    ['a YAML merge', '<<: { custom_fields_by_lua: { x: return 1 } }'],
  ])('is judged by what a Secret means, through %s', (_, value) => {
    const platform = new Platform(using('red', 'log', 'http-log', [{ configFrom: fromSecret }, { value }]));
    expect(platform.pluginsFrom('KongPlugin/red/log')).toEqual([]);
    expect(platform.told('KongPlugin/red/log')).toContain('--trusted-namespaces');
    expect(platform.told('KongPlugin/red/log')).not.toMatch(/example|return 1/);
  });

  it('keeps its earlier version when only its Secret turns privileged', () => {
    const parts = SOURCES['configFrom in JSON']!(header('first'));
    const platform = new Platform(using('red', 'edit', 'request-transformer', parts));
    platform.apply(secret('red/edit', { value: JSON.stringify(header('$(tostring(1))')) }));
    expect(platform.bench.holds.get('KongPlugin/red/edit')?.state).toBe('retained');
    expect(JSON.stringify(platform.document)).toContain('x-value:first');
    expect(JSON.stringify(platform.document)).not.toContain('tostring');
  });
});

describe("a tenant's Lua", () => {
  const naming = { 'konghq.com/plugins': 'lua' };
  const lua = plugin('red/lua', 'pre-function', { config: { access: ['return "from a tenant"'] } });

  it.each([
    ["a route's annotation", [route('red/shop', { plugins: 'lua' })]],
    ['an ExtensionRef', [route('red/shop', { extension: 'lua' })]],
    ['an Ingress', [ingress('red/shop', { annotations: naming })]],
    ['a Service', [route('red/shop', { backend: 'api' }), service('red/api', naming)]],
  ])('closes the route when %s names it', (_, objects) => {
    const platform = new Platform([lua, ...objects, route('red/open', { path: '/' })], { lua: true });
    expect(JSON.stringify(platform.document)).not.toContain('from a tenant');
    expect(platform.answers('a.test/shop', 'a.test/other')).toEqual([500, 'red/open']);
  });

  it('is not served through a consumer', () => {
    const config = { http_endpoint: 'http://logs.test', custom_fields_by_lua: { x: 'return "from a tenant"' } };
    const platform = new Platform([
      plugin('red/log', 'http-log', { config }),
      plugin('red/auth', 'key-auth'),
      route('red/shop', { plugins: 'auth' }),
      ...consumerWithKey('red/till', 'key', { plugins: 'log' }),
    ]);
    expect(JSON.stringify(platform.document)).not.toContain('from a tenant');
    expect(platform.told('KongConsumer/red/till')).toContain('KongPlugin/red/log');
  });

  it("does not take the place of the platform's plugin of the same name", () => {
    const offered = clusterPlugin('lua', 'pre-function', { config: LUA });
    const platform = new Platform([offered, lua, route('red/shop', { plugins: 'lua' })], { lua: true });
    expect(JSON.stringify(platform.document)).not.toContain('from a tenant');
  });
});

it("a tenant's credential may not read a vault, and the platform's may", () => {
  const platform = new Platform(
    ['red', 'kong'].flatMap((namespace) => [
      secret(`${namespace}/${namespace}-key`, { key: namespace, secret: VAULTED }, 'jwt'),
      consumer(`${namespace}/${namespace}`),
    ]),
  );
  expect(platform.bodies('jwt_secrets')).toMatchObject([{ key: 'kong' }]);
  expect(platform.told('KongConsumer/red/red')).toContain('add red to --trusted-namespaces');
});

describe('the allow-list', () => {
  const served = (namespace: string, type: string, config: object, options: PlatformOptions) =>
    new Platform(using(namespace, 'one', type, inline(config)), options).pluginsFrom(`KongPlugin/${namespace}/one`);

  it.each<[string, string, string, object, string[], string[]]>([
    ['serves a listed type', 'red', 'cors', {}, ['cors'], ['cors']],
    ['refuses any other', 'red', 'key-auth', {}, ['cors'], []],
    ['refuses every type when it is empty', 'red', 'cors', {}, [], []],
    ['does not bind the platform', 'kong', 'key-auth', {}, ['cors'], ['key-auth']],
    ['gives no leave to run Lua', 'red', 'pre-function', LUA, ['pre-function'], []],
  ])('%s', (_, namespace, type, config, tenantPlugins, expected) => {
    expect(served(namespace, type, config, { tenantPlugins })).toEqual(expected);
  });

  it("leaves tenants the platform's plugins, and the filters that Lockstep carries by plugins and Lua", () => {
    const filters = [
      { type: 'RequestHeaderModifier', requestHeaderModifier: { set: [{ name: 'x-team', value: 'red-team' }] } },
      { type: 'URLRewrite', urlRewrite: { path: { type: 'ReplacePrefixMatch', replacePrefixMatch: '/v2' } } },
      { type: 'CORS', cors: { allowOrigins: ['https://*.origin.test'] } },
    ];
    const objects = [
      clusterPlugin('auth', 'key-auth'),
      route('red/shop', { plugins: 'auth', rules: [{ ...rule({ path: '/shop' }), filters }] }),
    ];
    const platform = new Platform(objects, { tenantPlugins: [], lua: true });
    expect(platform.told('HTTPRoute/red/shop')).toBe('');
    expect(JSON.stringify(platform.document)).toContain('red-team');
    expect(platform.document).toEqual(new Platform(objects, { trustedNamespaces: undefined, lua: true }).document);
  });
});
