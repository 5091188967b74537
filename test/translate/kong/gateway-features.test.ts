// What the stand-in cannot show: streams, TLS to backends, and the filters that Lua carries. From manifests, on real Kong.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { createServer } from 'node:https';
import * as net from 'node:net';
import { text } from 'node:stream/consumers';
import * as tls from 'node:tls';
import { beforeEach, describe, expect, onTestFinished, test } from 'vitest';
import { isSealed } from '../../../src/model/sealed.ts';
import { makeCertificate } from '../../support/certificates.ts';
import { CompileBench, entitiesOf, profileOf } from '../../support/compile.ts';
import { GATEWAY_CLASS, tlsSecret } from '../../support/manifests.ts';
import { needRealKong } from '../../support/needs.ts';
import { Registry } from '../scene.ts';
import { FLAVORS } from './models.ts';
import { Rig } from './rig.ts';

const LOOPBACK = '127.0.0.1';
const PATIENCE = { timeout: 20_000 };

const object = (kind, name, spec, annotations = {}) => ({ kind, metadata: { name, annotations }, spec });
const edge = (...listeners) =>
  object('Gateway', 'edge', {
    gatewayClassName: GATEWAY_CLASS.metadata.name,
    listeners: listeners.map((listener, index) => ({ name: `l${index}`, ...listener })),
  });
const route = (kind, name, rule, { hostnames = [] as string[], plugins = '' } = {}) =>
  object(kind, name, { parentRefs: [{ name: 'edge' }], hostnames, rules: [rule] }, { 'konghq.com/plugins': plugins });
const to = (...names: string[]) => ({ backendRefs: names.map((name) => ({ name, port: 80 })) });

function serviceAt(name: string, port: number, protocol = 'TCP') {
  const labels = { 'kubernetes.io/service-name': name };
  const slice = { addressType: 'IPv4', ports: [{ port, protocol }], endpoints: [{ addresses: [LOOPBACK] }] };
  return [
    object('Service', name, { ports: [{ port: 80, protocol }] }),
    { kind: 'EndpointSlice', metadata: { name, labels }, ...slice },
  ];
}

/** A Service whose backend says its name and hangs up. */
async function greeter(name: string, secure = false) {
  const greet = (socket: net.Socket) => void socket.on('error', () => {}).end(name);
  const server = secure ? tls.createServer(await makeCertificate({ names: [name] }), greet) : net.createServer(greet);
  await once(server.listen(0, LOOPBACK), 'listening');
  onTestFinished(() => void server.close());
  return serviceAt(name, (server.address() as net.AddressInfo).port);
}

async function hear(port: number, servername?: string): Promise<string> {
  const socket = servername
    ? tls.connect({ host: LOOPBACK, port, servername, rejectUnauthorized: false })
    : net.connect(port, LOOPBACK);
  return (await text(socket).catch(() => '')) || 'closed';
}

describe.each(FLAVORS)('under %s', (flavor) => {
  const rig = new Rig(flavor, { streams: true });
  let ports: { tcp: number; tls: number; udp: number };
  beforeEach((context) => {
    needRealKong(context);
    ports = rig.gateway.streamPorts!;
  });

  async function serve(...manifests): Promise<void> {
    const bench = new CompileBench({ profiles: [profileOf(flavor)], settings: { rewriteUris: true } });
    const registry = new Registry();
    bench.apply(...[GATEWAY_CLASS, ...manifests.flat()].map((manifest) => registry.admit(manifest)));
    const filled = JSON.stringify(entitiesOf(bench.compile()[flavor]!), (_, value) =>
      isSealed(value) ? bench.vault.open(value) : value,
    );
    await rig.post(JSON.parse(filled));
  }

  test('a TCP port goes to the oldest route, past its guard, and is closed when the guard cannot run', async () => {
    const common = [edge({ port: ports.tcp, protocol: 'TCP' }), await greeter('old'), await greeter('new')];
    const routes = (plugins = '') => [
      route('TCPRoute', 'z', to('old'), { plugins }),
      route('TCPRoute', 'a', to('new')),
    ];
    const guard = (plugin, config = {}) => ({ kind: 'KongPlugin', metadata: { name: 'guard' }, plugin, config });
    const steps = [
      ['old', routes()],
      ['closed', [routes('guard'), guard('key-auth')].flat()],
      ['old', [routes('guard'), guard('ip-restriction', { allow: [LOOPBACK] })].flat()],
      [/^(?!old|new)/, [routes('guard'), guard('ip-restriction', { deny: [LOOPBACK] })].flat()],
      ['new', routes().slice(1)],
    ] as const;
    for (const [heard, manifests] of steps) {
      await serve(...common, manifests);
      await expect.poll(() => hear(ports.tcp), PATIENCE).toMatch(heard);
    }
  });

  test('TLS is passed through or terminated, by server name', async () => {
    const certificateRefs = [{ name: 'pair' }];
    await serve(
      tlsSecret('pair', await makeCertificate({ names: ['end.test'] })),
      edge(
        { port: ports.tls, protocol: 'TLS', hostname: '*.pass.test', tls: { mode: 'Passthrough' } },
        { port: ports.tls, protocol: 'TLS', hostname: 'end.test', tls: { mode: 'Terminate', certificateRefs } },
      ),
      await greeter('secure', true),
      await greeter('rest', true),
      await greeter('plain'),
      route('TLSRoute', 'rest', to('rest'), { hostnames: ['*.pass.test'] }),
      route('TLSRoute', 'pass', to('secure'), { hostnames: ['a.pass.test'] }),
      route('TLSRoute', 'broken', to('missing'), { hostnames: ['b.pass.test'] }),
      route('TLSRoute', 'end', to('plain'), { hostnames: ['end.test'] }),
    );
    const names = ['a.pass.test', 'b.pass.test', 'c.pass.test', 'end.test', 'other.test'];
    await expect
      .poll(() => Promise.all(names.map((name) => hear(ports.tls, name))), PATIENCE)
      .toEqual(['secure', 'closed', flavor === 'expressions' ? 'rest' : 'closed', 'plain', 'closed']);
  });

  test('a datagram is answered', async () => {
    const [server, client] = [createSocket('udp4'), createSocket('udp4')];
    onTestFinished(() => [server, client].forEach((socket) => socket.close()));
    server.on('message', (message, { port }) => server.send(`got ${String(message)}`, port, LOOPBACK));
    await once(server.bind(0, LOOPBACK), 'listening');
    await once(client.bind(0, LOOPBACK), 'listening');
    const backend = serviceAt('dns', server.address().port, 'UDP');
    await serve(edge({ port: ports.udp, protocol: 'UDP' }), backend, route('UDPRoute', 'dns', to('dns')));
    async function ask(): Promise<string> {
      client.send('it', ports.udp, LOOPBACK);
      return String((await once(client, 'message', { signal: AbortSignal.timeout(1000) }))[0]);
    }
    await expect.poll(ask, PATIENCE).toBe('got it');
  });

  const HTTP = edge({ port: 80, protocol: 'HTTP' });
  const web = async (name: string) => serviceAt(name, (await rig.backend(name)).port);

  test('CORS answers a preflight ahead of a guard, and only the origins listed', async () => {
    const cors = { allowOrigins: ['https://*.a-b.test:443'], allowMethods: ['*'], exposeHeaders: ['*'] };
    const rule = { ...to('web'), filters: [{ type: 'CORS', cors: { ...cors, allowCredentials: true } }] };
    const auth = { kind: 'KongPlugin', metadata: { name: 'auth' }, plugin: 'key-auth' };
    await serve(HTTP, await web('web'), auth, route('HTTPRoute', 'r', rule, { plugins: 'auth' }));
    async function ask(method: string, origin: string) {
      const { status, headers } = await rig.send({
        method,
        headers: { origin, 'access-control-request-method': 'PUT' },
      });
      return [status, headers['access-control-allow-origin'], headers['access-control-allow-methods']];
    }
    expect(await ask('OPTIONS', 'https://x.y.a-b.test')).toEqual([204, 'https://x.y.a-b.test', 'PUT']);
    expect(await ask('GET', 'https://x.a-b.test')).toEqual([401, 'https://x.a-b.test', undefined]);
    for (const other of [
      'https://a-b.test',
      'https://x.a-bxtest',
      'https://x.a-b.test.other.test',
      'http://x.a-b.test',
    ]) {
      expect(await ask('OPTIONS', other)).toEqual([204, undefined, undefined]);
    }
  });

  test("a backend is reached only if the policy's CA and hostname fit its certificate", async () => {
    const [ca, stranger] = await Promise.all(
      ['ca', 'other'].map((name) => makeCertificate({ names: [name], ca: true })),
    );
    const pair = await makeCertificate({ names: ['inner.test'], issuer: ca });
    // Kong would reuse an open connection without verifying it again.
    const server = createServer(pair, (_, response) => response.writeHead(200, { connection: 'close' }).end());
    await once(server.listen(0, LOOPBACK), 'listening');
    onTestFinished(() => void server.close());
    const backend = serviceAt('inner', (server.address() as net.AddressInfo).port);
    const steps = [
      [ca, 'inner.test', 200],
      [stranger, 'inner.test', 502],
      [ca, 'other.test', 502],
    ] as const;
    for (const [trusted, hostname, status] of steps) {
      const validation = { hostname, caCertificateRefs: [{ kind: 'ConfigMap', name: 'ca' }] };
      await serve(
        HTTP,
        backend,
        { kind: 'ConfigMap', metadata: { name: 'ca' }, data: { 'ca.crt': trusted!.cert } },
        object('BackendTLSPolicy', 'inner', { targetRefs: [{ kind: 'Service', name: 'inner' }], validation }),
        route('HTTPRoute', 'r', to('inner')),
      );
      await expect.poll(async () => (await rig.send({})).status, PATIENCE).toBe(status);
    }
  });

  const filtered = async (...filters) =>
    serve(HTTP, await web('web'), route('HTTPRoute', 'r', { ...to('web'), filters }));
  const fullPath = (replaceFullPath: string) => ({ path: { type: 'ReplaceFullPath', replaceFullPath } });
  const urlSeen = async (path: string) => (await rig.send({ path })).seen?.url;

  test("a rewrite's query goes before the request's own", async () => {
    await filtered({ type: 'URLRewrite', urlRewrite: fullPath('/search?type=red shoe') });
    expect(await urlSeen('/')).toBe('/search?type=red%20shoe');
    expect(await urlSeen('/?size=9%269')).toBe('/search?type=red%20shoe&size=9%269');

    const backend = { service: { name: 'web', port: { number: 80 } } };
    const paths = [{ path: '/~/find/(.*)', pathType: 'ImplementationSpecific', backend }];
    const spec = { ingressClassName: 'kong', rules: [{ http: { paths } }] };
    await serve(await web('web'), object('Ingress', 'i', spec, { 'konghq.com/rewrite': '/all/$1?type=shoe' }));
    expect(await urlSeen('/find/a%3Fb?size=9')).toBe('/all/a%3Fb?type=shoe&size=9');
  });

  test('a redirect keeps its query and fragment', async () => {
    const filters = [{ type: 'RequestRedirect', requestRedirect: fullPath('/help?topic=a#top') }];
    await serve(HTTP, route('HTTPRoute', 'r', { filters }));
    expect(await rig.outcome({})).toBe('302 http://a.test/help?topic=a#top');
    expect(await rig.outcome({ path: '/?b=c' })).toBe('302 http://a.test/help?topic=a&b=c#top');
  });

  test('the X-Forwarded headers and Host can be changed', async () => {
    const requestHeaderModifier = {
      set: [
        { name: 'X-Forwarded-Proto', value: 'https' },
        { name: 'X-Forwarded-User', value: 'ann' },
      ],
      add: [
        { name: 'x-forwarded-for', value: '127.0.0.9' },
        { name: 'Host', value: 'inner.test' },
      ],
      remove: ['X-Forwarded-Port'],
    };
    await filtered({ type: 'RequestHeaderModifier', requestHeaderModifier });
    const { headers } = (await rig.send({})).seen!;
    expect(headers).toMatchObject({
      'x-forwarded-proto': 'https',
      'x-forwarded-user': 'ann',
      'x-forwarded-for': '127.0.0.1, 127.0.0.9',
      host: 'inner.test',
    });
    expect(headers).not.toHaveProperty('x-forwarded-port');
  });

  test('a policy spreads sessions by a header with dashes, and a split does without it', async () => {
    const [[service, one], [, two]] = [await web('one'), await web('two')];
    const carts = [
      object('KongUpstreamPolicy', 'carts', { algorithm: 'consistent-hashing', hashOn: { header: 'X-Cart-Id' } }),
      object('Service', 'one', service.spec, { 'konghq.com/upstream-policy': 'carts' }),
      one,
    ];
    const ask = (cart: number) => rig.outcome({ headers: { 'X-Cart-Id': `cart-${cart}` } });
    const askAll = () => Promise.all(Array.from({ length: 40 }, (_, cart) => ask(cart)));
    await serve(
      HTTP,
      carts,
      { ...two, metadata: { ...one.metadata, name: 'two' } },
      route('HTTPRoute', 'r', to('one')),
    );
    await expect.poll(async () => new Set(await askAll()), PATIENCE).toEqual(new Set(['one', 'two']));
    expect(await askAll()).toEqual(await askAll());

    await serve(HTTP, carts, await web('three'), route('HTTPRoute', 'r', to('one', 'three')));
    await expect.poll(async () => new Set(await askAll()), PATIENCE).toEqual(new Set(['one', 'three']));
  });

  test('each backend gets the header changes of its own backendRef', async () => {
    const backendRefs = ['one', 'two'].map((name) => {
      const change = { set: [{ name: 'x-for', value: `${name} "]] $(error())` }] };
      const filters = [
        { type: 'RequestHeaderModifier', requestHeaderModifier: change },
        { type: 'ResponseHeaderModifier', responseHeaderModifier: change },
      ];
      return { name, port: 80, filters };
    });
    await serve(HTTP, await web('one'), await web('two'), route('HTTPRoute', 'r', { backendRefs }));
    const answers = await Promise.all(Array.from({ length: 40 }, () => rig.send({})));
    const lines = answers.map(({ seen, headers }) => [seen?.backend, seen?.headers['x-for'], headers['x-for']].join());
    expect([...new Set(lines)].sort()).toEqual(
      ['one', 'two'].map((name) => `${name},${name} "]] $(error()),${name} "]] $(error())`),
    );
  });
});
