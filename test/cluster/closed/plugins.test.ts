import { once } from 'node:events';
import { connect } from 'node:http2';
import { createServer } from 'node:https';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { makeCertificate, type KeyPair } from '../../support/certificates.ts';
import { ingress } from '../../support/manifests.ts';
import { needRealKong } from '../../support/needs.ts';
import {
  deployGateways,
  hostPort,
  namespace,
  serviceFor,
  startController,
  startEcho,
  usesRealKong,
  waitFor,
  type Cluster,
  type Controller,
  type Gateways,
  type KubeObject,
} from '../harness/index.ts';
import {
  annotated,
  answers,
  applyForTest,
  clusterPlugin,
  consumer,
  credential,
  fleetOf,
  plugin,
  route,
  routeCondition,
  served,
  settled,
  startWebCluster,
  times,
  warningsOn,
} from '../support/index.ts';

// The stand-in gateway routes alike under every flavor, so only real Kong is worth three runs.
const FLAVORS = usesRealKong
  ? (['traditional', 'traditional_compatible', 'expressions'] as const)
  : (['expressions'] as const);
const LEASE = 'lockstep';
const HOST = 'shop.test';
const GRPC_PORT = 9080;
const GATEWAY_API = 'gateway.networking.k8s.io/v1';
const NGINX = 'nginx.ingress.kubernetes.io';

const as = (caller?: string) => ({ headers: { host: HOST, ...(caller && { apikey: caller }) } });
const onHost: typeof route = (ref, options) => route(ref, { hostnames: [HOST], ...options });
const limit = (minute: number | string) => ({ minute, policy: 'local' });
/** Refuses every address, with a status that tells which plugin ran. */
const fence = (status: number) => ({ deny: ['0.0.0.0/0'], status, message: `fence ${status}` });

function anIngress(name: string, annotations: Record<string, string>, backend = 'web'): KubeObject {
  return ingress(name, { host: HOST, paths: { [`/${name}`]: backend }, annotations }) as KubeObject;
}

/** Its key is its name. */
function caller(ref: string, plugins = ''): KubeObject[] {
  const name = ref.split('/').at(-1) ?? '';
  const account = annotated(consumer(ref, [`${name}-key`]), { 'konghq.com/plugins': plugins });
  return [credential(`${ref}-key`, 'key-auth', { key: name }), account];
}

describe.each(FLAVORS)('under %s', (flavor) => {
  let cluster: Cluster;
  let gateways: Gateways;
  let controller: Controller;

  async function start(): Promise<Controller> {
    const args = [`--election-id=${LEASE}`, '--election-retry-period=200ms', '--trusted-namespaces=blog'];
    const started = await startController(cluster, { args });
    await started.waitReady();
    return started;
  }

  beforeAll(async () => {
    cluster = await startWebCluster(usesRealKong ? ['backendtlspolicies'] : []);
    const env = { KONG_PROXY_LISTEN: `0.0.0.0:8000, 0.0.0.0:8443 ssl, 0.0.0.0:${GRPC_PORT} http2` };
    gateways = await deployGateways(cluster, { flavor, ...(usesRealKong && { env }) });
    await cluster.api.applyAll([namespace('blog'), plugin('auth', 'key-auth'), ...caller('carol')]);
    await cluster.api.apply(onHost('open', { path: '/' }));
    controller = await start();
    await gateways.waitReady();
  });
  afterAll(() => cluster.stop());

  async function limitOf(path: string, name: string): Promise<number> {
    const { headers } = await gateways.proxy(gateways.pod(), path, as(name));
    return Number(headers['x-ratelimit-limit-minute']);
  }

  async function expectLimits(path: string, wanted: Record<string, number>): Promise<void> {
    const entries = () => Promise.all(Object.keys(wanted).map(async (name) => [name, await limitOf(path, name)]));
    await expect.poll(async () => Object.fromEntries(await entries()), { message: path }).toEqual(wanted);
  }

  /** An HTTPRoute, an Ingress and a Service that each name the plugins, and the paths that lead to them. */
  async function onEveryKind(name: string, plugins: string): Promise<{ objects: KubeObject[]; paths: string[] }> {
    const annotations = { 'konghq.com/plugins': plugins };
    const objects = [
      onHost(`${name}-route`, { plugins }),
      anIngress(`${name}-ingress`, annotations),
      ...serviceFor(await startEcho(cluster, 'web'), { name, annotations }),
      onHost(`${name}-service`, { backends: [name] }),
    ];
    return { objects, paths: ['route', 'ingress', 'service'].map((kind) => `/${name}-${kind}`) };
  }

  it('gives each consumer the limit that it names, and the other callers one too', async () => {
    const [tiers, mixed] = [
      await onEveryKind('tiers', 'auth,silver,bronze'),
      await onEveryKind('mixed', 'auth,silver,free'),
    ];
    await applyForTest(cluster, [
      ...Object.entries({ silver: 3000, bronze: 2000, free: 1000 }).map(([name, minute]) =>
        plugin(name, 'rate-limiting', limit(minute)),
      ),
      ...caller('alice', 'silver'),
      ...caller('bob', 'bronze'),
      ...tiers.objects,
      ...mixed.objects,
    ]);
    for (const path of tiers.paths) await expectLimits(path, { alice: 3000, bob: 2000, carol: 3000 });
    for (const path of mixed.paths) await expectLimits(path, { alice: 3000, bob: 1000, carol: 1000 });
  });

  it('gives a consumer its own guard, and the other callers theirs', async () => {
    const { objects, paths } = await onEveryKind('fenced', 'auth,partner,office');
    const calls = {
      ...route('calls', { plugins: 'auth,partner,office', hostnames: ['calls.test'] }),
      kind: 'GRPCRoute',
    };
    calls['spec'].rules = [{ backendRefs: [{ name: 'web', port: 80 }] }];
    await applyForTest(cluster, [
      plugin('partner', 'ip-restriction', fence(451)),
      plugin('office', 'ip-restriction', fence(403)),
      ...caller('dave', 'partner'),
      ...objects,
      calls,
    ]);
    for (const path of paths) {
      await served(gateways, path, 451, as('dave'));
      await served(gateways, path, 403, as('carol'));
      await served(gateways, path, 401, as());
    }
    if (!usesRealKong) return;

    // Kong words a refused call by its status alone.
    async function refusalOfCall(apikey: string): Promise<unknown> {
      const session = connect(`http://${hostPort(gateways.pod().address, GRPC_PORT)}`);
      const headers = { ':method': 'POST', ':authority': 'calls.test', ':path': '/shop.Till/Pay', apikey };
      const [reply] = await once(session.request({ ...headers, 'content-type': 'application/grpc' }).end(), 'response');
      session.destroy();
      return reply['grpc-message'];
    }
    await expect
      .poll(() => Promise.all(['dave', 'carol'].map(refusalOfCall)))
      .toEqual(['InvalidArgument', 'PermissionDenied']);
  });

  it("keeps a route's limit when consumers of another namespace name it, valid or not", async () => {
    await applyForTest(cluster, [
      clusterPlugin('gold', 'rate-limiting', limit(9000)),
      clusterPlugin('standard', 'rate-limiting', limit(1000)),
      ...caller('erin', 'gold'),
      onHost('single', { plugins: 'auth,standard' }),
      anIngress('tiered', { plugins: 'auth,gold,standard' }),
    ]);
    await expectLimits('/tiered', { erin: 9000, carol: 1000 });
    const impostor = annotated(consumer('blog/impostor', []), { 'konghq.com/plugins': 'standard' });
    await applyForTest(cluster, [{ ...impostor, username: 'carol' }]);
    await cluster.api.waitFor(
      'KongConsumer',
      'blog/impostor',
      ({ status }) => status?.conditions?.[0]?.status === 'False',
    );
    await settled(controller, gateways);
    expect([await limitOf('/single', 'carol'), await limitOf('/tiered', 'carol')]).toEqual([1000, 1000]);

    await applyForTest(cluster, caller('blog/reader', 'standard'));
    await expectLimits('/tiered', { reader: 1000, erin: 9000, carol: 1000 });
    await expectLimits('/single', { reader: 1000, carol: 1000 });
  });

  it("closes an Ingress with another controller's access control until it has a guard", async () => {
    const asked = {
      'auth-type': ['basic', 'basic-auth'],
      'auth-url': ['http://127.0.0.1/check', 'jwt'],
      'whitelist-source-range': ['127.0.0.1/32', 'ip-restriction'],
      'auth-tls-verify-client': ['on', 'mtls-auth'],
    };
    const ingresses = Object.entries(asked).map(([name, [value = '']]) =>
      anIngress(name, { [`${NGINX}/${name}`]: value }),
    );
    await applyForTest(cluster, ingresses);
    for (const [name, [, remedy]] of Object.entries(asked)) {
      await served(gateways, `/${name}`, 500, as());
      await expect
        .poll(async () => (await warningsOn(cluster, 'Ingress', name)).map((event) => event['message']).join())
        .toMatch(new RegExp(`${NGINX}/${name}.*${remedy}`));
    }
    await cluster.api.applyAll(ingresses.map((one) => annotated(one, { 'konghq.com/plugins': 'auth' })));
    for (const name of Object.keys(asked)) {
      await served(gateways, `/${name}`, 401, as());
      await served(gateways, `/${name}`, 'web', as('carol'));
    }
  });

  it('closes a route, Service or consumer whose guard is under a misspelt annotation', async () => {
    const annotations = { 'konghq.com/plugin': 'auth' };
    await applyForTest(cluster, [plugin('barred', 'ip-restriction', fence(403)), ...caller('frank')]);
    await applyForTest(cluster, [
      onHost('keyed', { plugins: 'auth' }),
      onHost('typo-route', { annotations }),
      anIngress('typo-ingress', annotations),
      ...serviceFor(await startEcho(cluster, 'typo'), { name: 'typo', annotations }),
      onHost('typo-service', { backends: ['typo'] }),
    ]);
    for (const kind of ['route', 'ingress', 'service']) await served(gateways, `/typo-${kind}`, 500, as());
    const { message } = await routeCondition(cluster, 'typo-route', 'Programmed', 'False');
    expect(message).toContain('konghq.com/plugin]');

    await served(gateways, '/keyed', 401, as());
    await served(gateways, '/keyed', 'web', as('frank'));
    await cluster.api.apply(annotated(consumer('frank', ['frank-key']), { 'konghq.com/plugin': 'barred' }));
    await served(gateways, '/keyed', 401, as('frank'));
  });

  it('verifies each Service as its policy says, though they share pods and a hostname', async (context) => {
    needRealKong(context);
    const [ca, stranger] = await Promise.all([
      makeCertificate({ names: ['ca'], ca: true }),
      makeCertificate({ names: ['stranger'], ca: true }),
    ]);
    const pair = await makeCertificate({ names: [HOST], issuer: ca });
    const connections = new Set();
    const server = createServer({ ...pair, keepAliveTimeout: 0 }, (_, response) => response.end('{"pod":"secure"}'));
    const backend = { address: cluster.newAddress(), port: 8443 };
    await once(
      server.on('request', ({ socket }) => connections.add(socket)).listen(backend.port, backend.address),
      'listening',
    );
    onTestFinished(() => server.close().closeAllConnections());

    const trusting = (name: string, { cert }: KeyPair): KubeObject => {
      const metadata = { name, namespace: 'default', labels: { 'konghq.com/configmap': 'true' } };
      return { apiVersion: 'v1', kind: 'ConfigMap', metadata, data: { 'ca.crt': cert } };
    };
    const policy = (name: string): KubeObject => ({
      apiVersion: GATEWAY_API,
      kind: 'BackendTLSPolicy',
      metadata: { name, namespace: 'default' },
      spec: {
        targetRefs: [{ group: '', kind: 'Service', name }],
        validation: { hostname: HOST, caCertificateRefs: [{ group: '', kind: 'ConfigMap', name }] },
      },
    });
    await applyForTest(cluster, [trusting('right', ca), trusting('wrong', stranger), policy('right'), policy('wrong')]);
    await applyForTest(
      cluster,
      ['unverified', 'right', 'wrong'].flatMap((name) => [
        ...serviceFor(backend, { name, annotations: { 'konghq.com/protocol': 'https' } }),
        onHost(name, { backends: [name] }),
      ]),
    );
    for (const name of ['unverified', 'right']) await served(gateways, `/${name}`, 'secure', as());
    await routeCondition(cluster, 'wrong', 'Programmed', 'True');
    await settled(controller, gateways);

    const rounds = 20;
    connections.clear();
    for (let round = 0; round < rounds; round++) {
      const seen = [];
      for (const name of ['unverified', 'right', 'wrong']) seen.push(await answers(gateways, `/${name}`, as()));
      expect(seen).toEqual([['secure'], ['secure'], [502]]);
    }
    expect(connections.size, 'connections are still reused').toBeLessThan(rounds);

    await cluster.api.apply(trusting('right', stranger));
    await served(gateways, '/right', 502, as());
  });

  it('keeps retained plugins when it is stopped before Kong has judged their second broken edit', async () => {
    const names = times(50, (index) => `limit-${index}`);
    const limits = (minute: number | string) => names.map((name) => plugin(name, 'rate-limiting', limit(minute)));
    const retained = async () => (await fleetOf(controller)).holds.filter(({ state }) => state === 'retained').length;
    const limitsServed = async () => new Set(await Promise.all(names.map((name) => limitOf(`/${name}`, 'carol'))));
    await applyForTest(cluster, limits(1000));
    await applyForTest(
      cluster,
      names.map((name) => onHost(name, { plugins: name })),
    );
    await expect.poll(limitsServed).toEqual(new Set([1000]));
    await settled(controller, gateways);
    await cluster.api.applyAll(limits('many'));
    await cluster.api.waitFor('ConfigMap', `${LEASE}-ledger`, ({ data }) =>
      names.every((name) => data['record.json'].includes(`/${name}"`)),
    );
    await settled(controller, gateways);

    gateways.pod().container().freeze();
    await cluster.api.applyAll(limits('more'));
    await expect.poll(retained).toBe(0);
    // The record loses the first edits in the same save that could lose the good versions.
    await cluster.api.waitFor('ConfigMap', `${LEASE}-ledger`, ({ data }) => !data['record.json'].includes('/limit-'));
    await controller.stop();
    gateways.pod().container().thaw();

    controller = await start();
    await waitFor('every plugin to be judged', async () => (await fleetOf(controller)).holds.length >= names.length);
    await settled(controller, gateways);
    expect(await retained()).toBe(names.length);
    expect(await limitsServed()).toEqual(new Set([1000]));
  });

  it('keeps a global guard when the default IngressClass is deleted, also after a failover', async () => {
    const byDefault = { 'ingressclass.kubernetes.io/is-default-class': 'true' };
    const guard = { ...clusterPlugin('all', 'key-auth'), metadata: { name: 'all', labels: { global: 'true' } } };
    await cluster.api.applyAll([
      guard,
      {
        apiVersion: 'networking.k8s.io/v1',
        kind: 'IngressClass',
        metadata: { name: 'kong', annotations: byDefault },
        spec: { controller: 'ingress-controllers.konghq.com/kong' },
      },
    ]);
    await served(gateways, '/', 401, as());
    await cluster.api.waitFor('ConfigMap', `${LEASE}-ledger`, ({ data }) => data['record.json'].includes('//all'));

    await cluster.api.delete('IngressClass', 'kong');
    await expect.poll(() => warningsOn(cluster, 'KongClusterPlugin', 'all')).not.toEqual([]);
    await settled(controller, gateways);
    expect(await answers(gateways, '/', as())).toEqual([401]);

    const [former, standby] = [controller, await start()];
    await former.stop();
    controller = standby;
    await applyForTest(cluster, [onHost('later')]);
    await routeCondition(cluster, 'later', 'Programmed', 'True');
    expect(await answers(gateways, '/', as())).toEqual([401]);

    await cluster.api.apply(annotated(guard, { 'kubernetes.io/ingress.class': 'other' }));
    await served(gateways, '/', 'web', as());
  });
});
